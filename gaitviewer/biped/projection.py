"""How the camera sees the body in each frame, to first order in the body's depth."""

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, CROP_WIDTH, GROUND_Y, Walk

# Columns of a view. FORWARD and LATERAL: crop x for a unit forwards and a unit to the walker's right.
# TOP_RAY and RAY_PER_ROW: how steeply the camera looks down at a row of the crop.
# SAGITTAL_SHARE: the squared cosine of the angle between the line of sight and the side view.
FORWARD, LATERAL, SIN_HEADING, COS_HEADING, TOP_RAY, RAY_PER_ROW, ROLL, SAGITTAL_SHARE = range(8)

SAGITTAL_WITHIN_DEG = 58.0  # of the side; beyond this, foreshortening more than doubles an angle's error
FRONTAL_FROM_DEG = 62.0
TILTS_SHOW_BELOW = 0.5  # of SAGITTAL_SHARE

_LEVELLING_TRAVEL = 1.0  # body heights of path from which its slope is half believed
_LEVELLING_VIEW_DEG = 12.0  # past this a sloping path is perspective, not a tilted camera
_LEAST_TRAVEL = 0.1
_MOST_ROLL = 0.3
_GENTLE_SLOPE, _USUAL_TILT = np.tan(np.radians([5, 1]))  # people differ in their tilt by as much as the first
_TILT_FRAMES = 64


def compute_views(walk: Walk) -> Floats:
    """Return one row for each frame."""
    width, height = walk.picture_size
    heading = np.radians(walk.headings_deg)
    across = walk.facing * (walk.origins[:, 0] - width / 2) / walk.focal_px
    views = np.empty((len(walk), SAGITTAL_SHARE + 1))
    views[:, FORWARD] = np.cos(heading) + across * np.sin(heading)
    views[:, LATERAL] = across * np.cos(heading) - np.sin(heading)
    views[:, SIN_HEADING], views[:, COS_HEADING] = np.sin(heading), np.cos(heading)
    views[:, TOP_RAY] = (walk.origins[:, 1] - GROUND_Y * walk.scales - height / 2) / walk.focal_px
    views[:, RAY_PER_ROW] = walk.scales / walk.focal_px
    views[:, ROLL] = estimate_roll(walk)
    views[:, SAGITTAL_SHARE] = views[:, FORWARD] ** 2 / (1 + across**2)
    return views


def measure_obliquity_deg(views: Floats) -> Floats:
    """Return how far each frame's line of sight is from the walker's side."""
    return np.degrees(np.arccos(np.sqrt(views[:, SAGITTAL_SHARE]).clip(0, 1)))


def split_shift(views: Floats, dx: Floats) -> tuple[Floats, Floats]:
    """Return the least move forwards and rightwards that shifts points (n, k) by `dx` in the crop."""
    forward, lateral = views[:, [FORWARD]], views[:, [LATERAL]] * (views[:, [SAGITTAL_SHARE]] < TILTS_SHOW_BELOW)
    per_px = dx / (forward**2 + lateral**2)
    return forward * per_px, lateral * per_px


def estimate_roll(walk: Walk) -> float:
    """Return the slope, in the crop, of a level line: that of the path, less what coming closer or a hill explains."""
    path = walk.origins - walk.camera_shifts
    if not np.isfinite(path).all():
        return 0.0
    # The point of the body that is level with the camera neither rises nor falls as the walker comes closer.
    level = (walk.origins[:, 1].mean() - walk.picture_size[1] / 2) / walk.scales.mean()
    x, y = walk.facing * path[:, 0], path[:, 1] - level * walk.scales
    travel = np.ptp(x) / (BODY_PX * walk.scales.mean())
    if travel < _LEAST_TRAVEL:
        return 0.0
    belief = 1 / (1 + (_LEVELLING_TRAVEL / travel) ** 4) / (1 + (walk.view_deg / _LEVELLING_VIEW_DEG) ** 4)
    roll = float(np.clip(belief * np.polyfit(x, y, 1)[0], -_MOST_ROLL, _MOST_ROLL))
    # A rolled camera tilts the body with the path. On a hill, people stay upright.
    return 0.0 if abs(roll) > _GENTLE_SLOPE and _measure_tilt(walk) / roll < 0.5 else roll


def _measure_tilt(walk: Walk) -> float:
    """Return the slope at which the body's upper half lies ahead of its lower half, beyond what is usual."""
    masks, middle = walk.masks[:: len(walk) // _TILT_FRAMES + 1], round(GROUND_Y - BODY_PX / 2)
    upper, lower = (
        np.average(np.arange(CROP_WIDTH), weights=half.sum(axis=(0, 1)) + 1e-9)
        for half in (masks[:, :middle], masks[:, middle:])
    )
    return float(upper - lower) / (BODY_PX / 2) - _USUAL_TILT
