"""Which way a walker faces in each frame, from their path through the room and from a network's 3-D landmarks.

A heading is 0 facing the picture's right, 90 the camera and 180 the left, and is unwrapped.
"""

from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import fit_locally

_SMOOTHING_STEPS = 0.6  # evens out the shoulders' turning with each stride
_STRAIGHT_DEG = 20.0  # a heading that strays less from the usual one is the estimate's own wander
_STRAIGHT_SHARE = 0.6  # of the frames
_TURNING_DEG, _SHARPNESS = 30.0, 6  # a stray of this much is half kept
_ACROSS = np.cos(np.radians(40))
_SLOWING = (0.55, 0.8)  # of the usual speed, between which a stray from the usual heading loses belief
_ONE_WAY_QUANTILE = 0.1
_PATH_AGREES_DEG = 40.0


class Path(NamedTuple):
    """What a walker's places in the picture say."""

    heading_deg: float  # from the first to the last
    speeds: Floats  # across the picture
    on_tripod: bool


def smooth_headings_deg(forwards: Floats, weights: Floats, step_phase: Floats) -> Floats:
    """Return headings from a complex direction for each frame: rightwards, and towards the camera."""
    line = np.column_stack([np.ones(len(forwards)), step_phase - step_phase.mean()])
    right, closer = (
        (fit_locally(step_phase, line, part, weights, _SMOOTHING_STEPS) * line).sum(axis=1)
        for part in (forwards.real, forwards.imag)
    )
    return np.degrees(np.unwrap(np.arctan2(closer, right)))


def straighten_headings_deg(headings_deg: Floats, path: Path | None) -> Floats:
    """Return one heading for the straight part of a walk, with its turns kept. A curved walk stays as it is.

    The path is the more exact, and is taken where it agrees. A moving camera may go along the line of sight unseen,
    so then it counts only for a walk across the picture.
    """
    usual_deg = float(np.median(headings_deg))
    stray_deg, believed = headings_deg - usual_deg, np.ones(len(headings_deg))
    crosses = abs(np.cos(np.radians(usual_deg))) > _ACROSS
    if path and crosses:  # nobody turns towards the camera without slowing down across the picture
        speed = path.speeds / (np.median(path.speeds) or 1)
        believed = np.interp(speed, _SLOWING, (1, 0)) if np.quantile(speed, _ONE_WAY_QUANTILE) > 0 else believed
    if np.mean(np.abs(believed * stray_deg) < _STRAIGHT_DEG) < _STRAIGHT_SHARE:
        return headings_deg
    if path and (path.on_tripod or crosses):
        miss_deg = (path.heading_deg - usual_deg + 90) % 180 - 90  # someone may walk backwards
        usual_deg += miss_deg * (abs(miss_deg) < _PATH_AGREES_DEG)
    return usual_deg + believed * stray_deg / (1 + (_TURNING_DEG / (np.abs(stray_deg) + 1e-9)) ** _SHARPNESS)
