"""The appearance model: a colour for each kind of part, and where in the crop each can be."""

import numpy as np

from gaitviewer.biped.fitting.bands import BAND_Y
from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y
from gaitviewer.skeleton import PARTS

NO_COLOURS = np.zeros((0, 4))

_MAD_TO_SD = 1.4826
_LEAST_SPREAD = 12.0  # levels; shading alone changes a plain cloth by this much

# Trunk, thighs, shanks and feet: the heights between which their colour counts. These overlap
# widely, because a shirt does not end at the hip nor shorts at the knee, and a hem must not move a joint.
_KINDS = {"trunk": (0.38, 0.80), "thigh": (0.15, 0.66), "shank": (-1, 0.44), "foot": (-1, 0.50)}
_BITS = [sum(1 << index for index, part in enumerate(PARTS) if part.kind == kind) for kind in _KINDS]
_HEIGHTS = (GROUND_Y - BAND_Y) / BODY_PX
_IN_BAND = np.array([[low < height < high for low, high in _KINDS.values()] for height in _HEIGHTS])
_IN_TABLE = np.array([[(kind == "foot") == table for kind in _KINDS] for table in (0, 1)])
CANDIDATES = _IN_BAND[:, None] & _IN_TABLE  # (band, table, kind)


def estimate_colours(rendered: Pixels, masks: Pixels, pictures: Pixels) -> Floats:
    """Return for each kind its median colour and the robust spread about it, (kind, 4). A spread of 0 means unseen."""
    colours = np.zeros((len(_KINDS), 4))
    for colour, pixels in zip(colours, _gather_pixels(np.where(masks > 127, rendered, 0), pictures), strict=True):
        if len(pixels):
            colour[:3] = np.median(pixels, axis=0)
            colour[3] = max(_MAD_TO_SD * np.median(np.linalg.norm(pixels - colour[:3], axis=1)), _LEAST_SPREAD)
    return colours


def rescale_colours(colours: Floats, rendered: Pixels, pictures: Pixels) -> Floats:
    """Return the colours with the one scale of the paper's equation 9, from the residuals under a rendered body."""
    own = zip(_gather_pixels(rendered, pictures), colours, strict=True)
    residuals = np.concatenate([np.linalg.norm(pixels - colour[:3], axis=1) for pixels, colour in own])
    scale = _MAD_TO_SD * np.median(residuals) if residuals.any() else _LEAST_SPREAD
    return np.column_stack([colours[:, :3], scale * (colours[:, 3] > 0)])


def _gather_pixels(rendered: Pixels, pictures: Pixels) -> list[Floats]:
    """Return for each kind the pixels that no other kind covers."""
    shown = np.nonzero(rendered)
    parts, pixels = rendered[shown], pictures.transpose(0, 2, 3, 1)[shown].astype(np.float32)
    return [pixels[parts | bits == bits] for bits in _BITS]
