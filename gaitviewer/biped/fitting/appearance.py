"""The appearance model: a colour for each kind of part, and where in the crop each can be."""

import numpy as np

from gaitviewer.biped.fitting import outline
from gaitviewer.biped.fitting.bands import BAND_Y
from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y

NO_COLOURS = np.zeros((0, 4))

_LEAST_SPREAD = 12.0  # levels; shading alone changes a plain cloth by this much

# Trunk, thighs, shanks and feet: their parts, and the heights between which their colour counts. These overlap
# widely, because a shirt does not end at the hip nor shorts at the knee, and a hem must not move a joint.
_KINDS = (
    ((outline.TRUNK,), 0.38, 0.80),
    ((outline.NEAR_THIGH, outline.FAR_THIGH), 0.15, 0.66),
    ((outline.NEAR_SHANK, outline.FAR_SHANK), -1, 0.44),
    ((outline.NEAR_FOOT, outline.FAR_FOOT), -1, 0.50),
)
_HEIGHTS = (GROUND_Y - BAND_Y) / BODY_PX
_IN_BAND = np.array([[low < height < high for _, low, high in _KINDS] for height in _HEIGHTS])
_IN_TABLE = np.array([[outline.TABLE_OF_PART[parts[0]] == table for parts, _, _ in _KINDS] for table in (0, 1)])
CANDIDATES = _IN_BAND[:, None] & _IN_TABLE  # (band, table, kind)


def estimate_colours(painted: Pixels, masks: Pixels, pictures: Pixels) -> Floats:
    """For each kind its median colour and the robust spread about it, (kind, 4). A spread of 0 means unseen."""
    parts = np.where(masks > 127, painted, 0)
    shown = np.nonzero(parts)
    parts, pixels = parts[shown], pictures.transpose(0, 2, 3, 1)[shown].astype(np.float32)
    colours = np.zeros((len(_KINDS), 4))
    for colour, (own, _, _) in zip(colours, _KINDS, strict=True):
        alone = pixels[parts & (255 - sum(1 << part for part in own)) == 0]
        if len(alone):
            colour[:3] = np.median(alone, axis=0)
            colour[3] = max(1.4826 * np.median(np.linalg.norm(alone - colour[:3], axis=1)), _LEAST_SPREAD)
    return colours
