"""From which side the camera sees a walker."""

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, LANDMARKS
from gaitviewer.video.clip import Size

STEEPEST_DEG = 60.0  # 45° is promised, and the angle rests on an assumed lens

_FOCAL = 1.0  # of the picture's longer side: 53° across, between a phone's main camera and a camcorder
_SHOULDERS = 0.2  # body heights between the network's two shoulders, seen from the front


def assumed_focal_px(size: Size) -> float:
    return _FOCAL * max(size)


def path_through_room(x: Floats, heights: Floats, camera_shifts: Floats, size: Size) -> tuple[float, float]:
    """Body heights gone to the picture's right and towards the camera, by someone at these places in the picture."""
    focal_px = assumed_focal_px(size)
    distances = focal_px / heights
    pan = (camera_shifts[:, 0] - camera_shifts[:, 0].mean()) / focal_px
    aside = (x - size[0] / 2) / focal_px
    across, depth = distances * (aside * np.cos(pan) - np.sin(pan)), distances * (np.cos(pan) + aside * np.sin(pan))
    return float(across[-1] - across[0]), float(depth[0] - depth[-1])


def turn_deg(landmarks: Floats, facing: int) -> float:
    """The view of someone whose path tells nothing, from how far apart their shoulders appear."""
    left, right = (landmarks[:, LANDMARKS.index(f"{side}_shoulder"), 0] for side in ("left", "right"))
    if np.isnan(left).all():
        return 0.0
    return float(np.degrees(np.arcsin(np.clip(facing * np.nanmedian(left - right) / BODY_PX / _SHOULDERS, -1, 1))))
