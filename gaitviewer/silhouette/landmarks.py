"""What a source of landmarks must do."""

from collections.abc import Callable

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import Walk

# From a walk with its pictures to a new value of `Walk.landmarks`, whichever source made the masks.
LandmarkSource = Callable[[Walk], Floats | None]


def keep_landmarks(walk: Walk) -> Floats | None:
    """Return the landmarks that came with the masks, if any. This source costs nothing."""
    return walk.landmarks
