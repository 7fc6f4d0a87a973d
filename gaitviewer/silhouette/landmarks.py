"""What a source of landmarks must do, and what landmarks tell about a track."""

from collections.abc import Callable

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.detection.passes import Feet
from gaitviewer.detection.tracks import Track
from gaitviewer.silhouette.walk import BODY_PX, LANDMARKS, Walk

# From a walk with its pictures to a new value of `Walk.landmarks`, whichever source made the masks.
LandmarkSource = Callable[[Walk], Floats | None]

_SHOULDERS = 0.2  # body heights between the network's two shoulders, seen from the front


def keep_landmarks(walk: Walk) -> Floats | None:
    """Return the landmarks that came with the masks, if any. This source costs nothing."""
    return walk.landmarks


def measure_feet(track: Track) -> Feet:
    """Return how the feet stand in a track whose detections have landmarks."""
    x = dict(zip(LANDMARKS, np.array([detection.landmarks for detection in track])[..., 0].T, strict=True))
    toes = x["left_toe"] - x["left_heel"] + x["right_toe"] - x["right_heel"]
    return Feet(toes, np.abs(x["left_ankle"] - x["right_ankle"]))


def estimate_view_deg(landmarks: Floats, facing: int) -> float:
    """Return the view angle of someone whose path tells nothing, from how far apart their shoulders appear."""
    left, right = (landmarks[:, LANDMARKS.index(f"{side}_shoulder"), 0] for side in ("left", "right"))
    if np.isnan(left).all():
        return 0.0
    return float(np.degrees(np.arcsin(np.clip(facing * np.nanmedian(left - right) / BODY_PX / _SHOULDERS, -1, 1))))
