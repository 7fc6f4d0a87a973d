"""Which parts of the body a walk's pictures hide, so that their angles would be the model's guess."""

from collections.abc import Iterable

import numpy as np

from gaitviewer.common.arrays import Bools
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk
from gaitviewer.skeleton import SEGMENTS

# The lowest and the highest point that must show for a segment's direction to be seen, in body heights.
_NEEDED = {"trunk": (0.5, 0.76), "thigh": (0.2, 0.45), "shank": (0.14, 0.28), "foot": (0.0, 0.05)}
_COVERED = {"": (), "skirt": ("thigh", "shank"), "band": ("thigh", "shank"), "company": tuple(_NEEDED)}


def find_hidden_segments(walk: Walk, pinned: Iterable[int] = ()) -> Bools:
    """Return (n, len(SEGMENTS)). In the rows that the user has pinned, they have seen through what covers the limbs."""
    hidden = np.tile([part.kind in _COVERED[walk.obstruction] for part in SEGMENTS], (len(walk), 1))
    hidden[list(pinned)] = False
    if walk.in_sight is not None:
        lowest, highest = GROUND_Y - BODY_PX * np.array([_NEEDED[part.kind] for part in SEGMENTS]).T
        hidden |= (walk.in_sight[:, :1] > highest) | (walk.in_sight[:, 1:] < lowest)
        hidden |= walk.is_cut[:, 1:] & [part.kind == "foot" for part in SEGMENTS]
    return hidden
