"""Partial coverage of the pixels on a mask's outline."""

import numpy as np
from numba import njit

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import CROP_HEIGHT, CROP_WIDTH

_OUTLINE_WEIGHT = 0.03  # in the body's colour; pixels on the outline are mixed, and count only in a thin limb


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def estimate_alpha(picture: Pixels, plate: Pixels, solid: Pixels, around: Pixels, noise: Floats) -> Pixels:
    """Return the coverage. A pixel on the outline mixes background and body, and its colour gives the proportion."""
    mask = np.zeros((CROP_HEIGHT, CROP_WIDTH), np.uint8)
    contrast = np.zeros(3)
    for y in range(CROP_HEIGHT):
        for x in range(CROP_WIDTH):
            if around[y, x] == 0 or noise[y, x] == 0:
                continue
            if around[y, x] == 9:
                mask[y, x] = 255
                continue
            contrast[:] = 0
            total = 1e-9
            for v in range(max(y - 2, 0), min(y + 3, CROP_HEIGHT)):
                for u in range(max(x - 2, 0), min(x + 3, CROP_WIDTH)):
                    if solid[v, u]:
                        weight = 1.0 if around[v, u] == 9 else _OUTLINE_WEIGHT
                        total += weight
                        for channel in range(3):
                            contrast[channel] += weight * picture[v, u, channel]
            along, length = 0.0, 0.0
            for channel in range(3):
                difference = contrast[channel] / total - plate[y, x, channel]
                along += difference * (float(picture[y, x, channel]) - float(plate[y, x, channel]))
                length += difference**2
            # With little contrast the colours say nothing, and the outline is merely smoothed.
            vagueness = 10 * noise[y, x] ** 2
            share = (along + vagueness * (around[y, x] / 9 + solid[y, x]) / 2) / (length + vagueness)
            mask[y, x] = 255 * min(max(share, 0.0), 1.0 if solid[y, x] else 0.5)
    return mask
