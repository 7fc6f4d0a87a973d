"""How the camera sees the sagittal plane in each frame, to first order in the body's depth."""

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk

# Columns of a view. FORWARD and LATERAL: crop x for a unit forwards and a unit towards the camera.
# TOP_RAY and RAY_PER_ROW: how steeply the camera looks down at a row of the crop.
FORWARD, LATERAL, SIN_YAW, COS_YAW, TOP_RAY, RAY_PER_ROW, ROLL = range(7)

_LEAST_FORWARD = 0.35  # more foreshortening than this would turn noise into angles
_LEVELLING_TRAVEL = 1.0  # body heights of path from which its slope is half believed
_LEVELLING_YAW_DEG = 12.0  # past this a sloping path is perspective, not a tilted camera
_MOST_ROLL = 0.3


def compute_views(walk: Walk) -> Floats:
    """One row for each frame."""
    width, height = walk.picture_size
    yaw = np.radians(walk.view_deg)
    across = walk.facing * (walk.origins[:, 0] - width / 2) / walk.focal_px
    views = np.empty((len(walk), 7))
    views[:, FORWARD] = np.maximum(np.cos(yaw) + across * np.sin(yaw), _LEAST_FORWARD)
    views[:, LATERAL] = across * np.cos(yaw) - np.sin(yaw)
    views[:, SIN_YAW], views[:, COS_YAW] = np.sin(yaw), np.cos(yaw)
    views[:, TOP_RAY] = (walk.origins[:, 1] - GROUND_Y * walk.scales - height / 2) / walk.focal_px
    views[:, RAY_PER_ROW] = walk.scales / walk.focal_px
    views[:, ROLL] = estimate_roll(walk)
    return views


def estimate_roll(walk: Walk) -> float:
    """The slope, in the crop, of a level line: that of the path, less what coming closer explains."""
    path = walk.origins - walk.camera_shifts
    if not np.isfinite(path).all():
        return 0.0
    # The point of the body that is level with the camera neither rises nor falls as the walker comes closer.
    level = (walk.origins[:, 1].mean() - walk.picture_size[1] / 2) / walk.scales.mean()
    x, y = walk.facing * path[:, 0], path[:, 1] - level * walk.scales
    travel = np.ptp(x) / (BODY_PX * walk.scales.mean())
    if travel < 0.1:
        return 0.0
    belief = 1 / (1 + (_LEVELLING_TRAVEL / travel) ** 4) / (1 + (walk.view_deg / _LEVELLING_YAW_DEG) ** 4)
    return float(np.clip(belief * np.polyfit(x, y, 1)[0], -_MOST_ROLL, _MOST_ROLL))
