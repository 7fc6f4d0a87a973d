"""Ready-made silhouettes that stay on the spot, as data sets publish them. Only their shapes tell facing and view."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.silhouette.step_signals import measure_leg_spread
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk

_LONGEST_DRIFT, _MOST_GROWTH = 0.3, 1.1  # body heights across, and the largest height over the smallest
_CHEST = slice(round(GROUND_Y - 0.81 * BODY_PX), round(GROUND_Y - 0.69 * BODY_PX))
_FEET = slice(round(GROUND_Y - 0.09 * BODY_PX), round(GROUND_Y))
_FOOT_BLUR_PX = 3
# The swing of the legs' spread over the chest's width, at these angles from the side.
_SWING_RATIOS, _VIEWS_DEG = (0.015, 0.065, 0.105, 0.15, 0.2), (90, 72, 54, 33, 0)
_LEAST_RATIO = 0.035  # for the feet to show which way they go
_MEASURABLE_DEG = 45  # no angle is corrected for so rough a view
_SIDE_ON_SLIDE = 0.32  # short steps swing little too, but from the side their feet still plainly slide
_TINY = 1e-9


def is_pathless(walk: Walk) -> bool:
    drift = np.ptp(walk.origins[:, 0]) / (BODY_PX * walk.scales.mean())
    return bool(
        walk.source == "given" and drift < _LONGEST_DRIFT and walk.scales.max() < _MOST_GROWTH * walk.scales.min()
    )


def estimate_pathless_view_deg(masks: Pixels) -> float:
    """Return the angle from the side, 0 to 90, to about 15°: off the side, strides close and the chest widens."""
    return float(np.interp(_measure_swing_ratio(masks), _SWING_RATIOS, _VIEWS_DEG))


def hides_angles(walk: Walk) -> bool:
    """Return whether a walk has no path and is seen from too far off the side to be measured."""
    if not is_pathless(walk) or estimate_pathless_view_deg(masks := walk.masks[walk.seen]) <= _MEASURABLE_DEG:
        return False
    return abs(_measure_slide(masks)) < _SIDE_ON_SLIDE


def faces_left(masks: Pixels) -> bool:
    """Return whether the foot on the ground slides to the right, as it does under someone who walks to the left."""
    return _measure_swing_ratio(masks) > _LEAST_RATIO and _measure_slide(masks) < 0


def _measure_swing_ratio(masks: Pixels) -> float:
    if len(masks) < 2:
        return 0
    low, high = np.quantile(measure_leg_spread(masks), (0.1, 0.9))
    chest = np.median(masks[:, _CHEST].sum(axis=2).mean(axis=1)) / (255 * BODY_PX)
    return float((high - low) / (2 * np.sqrt(2) * np.sin(0.4 * np.pi)) / (chest + _TINY))  # a sine's deviation


def _measure_slide(masks: Pixels) -> float:
    """Return -1 to 1: how steadily the lowest part of the silhouette moves to the left."""
    if len(masks) < 2:
        return 0
    feet = cv2.GaussianBlur(masks[:, _FEET].mean(axis=1), (0, 1), _FOOT_BLUR_PX)
    across, onwards = np.gradient(feet[1:] + feet[:-1], axis=1), np.diff(feet, axis=0)
    return float(np.vdot(across, onwards) / (np.linalg.norm(across) * np.linalg.norm(onwards) + _TINY))
