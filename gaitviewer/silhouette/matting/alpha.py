"""Partial coverage of the pixels on a mask's outline."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.kernels import kernel

_OUTLINE_WEIGHT = 0.03  # in the body's colour; pixels on the outline are mixed, and count only in a thin limb


def estimate_alpha(picture: Pixels, plate: Pixels, solid: Pixels, noise: Floats) -> Pixels:
    """Return the coverage. A pixel on the outline mixes background and body, and its colour gives the proportion."""
    mask = np.zeros_like(solid)
    _unmix(picture, plate, solid, cv2.boxFilter(solid, -1, (3, 3), normalize=False), noise, mask)
    return mask


@kernel
def _unmix(picture: Pixels, plate: Pixels, solid: Pixels, around: Pixels, noise: Floats, mask: Pixels) -> None:
    height, width = solid.shape
    for y in range(height):
        for x in range(width):
            if around[y, x] == 0 or noise[y, x] == 0:
                continue
            if around[y, x] == 9:
                mask[y, x] = 255
                continue
            total, luma, red, blue = 1e-9, 0.0, 0.0, 0.0
            for v in range(np.uint64(max(y - 2, 0)), np.uint64(min(y + 3, height))):
                for u in range(np.uint64(max(x - 2, 0)), np.uint64(min(x + 3, width))):
                    weight = solid[v, u] * (1.0 if around[v, u] == 9 else _OUTLINE_WEIGHT)
                    total, luma = total + weight, luma + weight * picture[v, u, 0]
                    red, blue = red + weight * picture[v, u, 1], blue + weight * picture[v, u, 2]
            along, length = 0.0, 0.0
            for channel in range(3):
                difference = (luma, red, blue)[channel] / total - plate[y, x, channel]
                along += difference * (float(picture[y, x, channel]) - float(plate[y, x, channel]))
                length += difference**2
            # With little contrast the colours say nothing, and the outline is merely smoothed.
            vagueness = 10 * noise[y, x] ** 2
            share = (along + vagueness * (around[y, x] / 9 + solid[y, x]) / 2) / (length + vagueness)
            mask[y, x] = 255 * min(max(share, 0.0), 1.0 if solid[y, x] else 0.5)
