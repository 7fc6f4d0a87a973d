"""The direction of a path through the room, which gives the view angle."""

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.video.clip import Size

STEEPEST_DEG = 60.0  # 45° is promised, and the angle rests on an assumed lens

_FOCAL = 1.0  # of the picture's longer side: 53° across, between a phone's main camera and a camcorder


def assume_focal_px(size: Size) -> float:
    return _FOCAL * max(size)


def measure_displacement(x: Floats, heights: Floats, camera_shifts: Floats, size: Size) -> tuple[float, float]:
    """Return the body heights gone to the right and towards the camera by someone at these places in the picture."""
    focal_px = assume_focal_px(size)
    distances = focal_px / heights
    pan = (camera_shifts[:, 0] - camera_shifts[:, 0].mean()) / focal_px
    aside = (x - size[0] / 2) / focal_px
    across, depth = distances * (aside * np.cos(pan) - np.sin(pan)), distances * (np.cos(pan) + aside * np.sin(pan))
    return float(across[-1] - across[0]), float(depth[0] - depth[-1])
