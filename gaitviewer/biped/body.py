"""The five-link body: its shape with anthropometric priors, its pose with joint limits, and its joints.

Lengths are crop pixels. Every crop has the same body height, which makes the shape independent of scale.
"""

import math

import numpy as np
from numba import njit

from gaitviewer.biped.projection import COS_YAW, FORWARD, LATERAL, RAY_PER_ROW, ROLL, SIN_YAW, TOP_RAY
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX

# Mean and standard deviation in body heights. Lengths follow Drillis and Contini's proportions, as Winter gives
# them; widths are those of clothed adults from the side.
_PROPORTIONS = {
    "trunk": (0.303, 0.020),
    "thigh": (0.237, 0.014),
    "shank": (0.243, 0.014),
    "trunk_top": (0.125, 0.025),
    "trunk_bottom": (0.135, 0.025),
    "thigh_top": (0.105, 0.018),
    "thigh_bottom": (0.072, 0.014),
    "shank_top": (0.072, 0.014),
    "shank_bottom": (0.050, 0.014),
    "head_up": (0.105, 0.015),
    "head_forward": (0.020, 0.020),
    "head_radius": (0.060, 0.008),
    "pelvis_forward": (0.0, 0.013),  # of the trunk's lower base from the hip
    "pelvis_down": (-0.02, 0.020),
    "heel_back": (0.032, 0.008),
    "toe_forward": (0.110, 0.015),
    "foot_drop": (0.016, 0.012),  # of the foot's axis below the ankle
    "heel_depth": (0.052, 0.014),
    "toe_depth": (0.030, 0.008),
    "half_breadth": (0.048, 0.010),  # from the midline to a hip
    "near_foot_drop": (0.0, 0.006),  # what the camera's unknown height adds to the perspective
    "near_leg_forward": (0.0, 0.004),  # and what an error in the view angle adds
}
SHAPE_MEAN, SHAPE_SD = BODY_PX * np.array(list(_PROPORTIONS.values())).T.copy()
TRUNK, THIGH, SHANK, TRUNK_TOP, TRUNK_BOTTOM, THIGH_TOP, THIGH_BOTTOM, SHANK_TOP, SHANK_BOTTOM = range(9)
HEAD_UP, HEAD_FORWARD, HEAD_RADIUS, PELVIS_FORWARD, PELVIS_DOWN = range(9, 14)
HEEL_BACK, TOE_FORWARD, FOOT_DROP, HEEL_DEPTH, TOE_DEPTH = range(14, 19)
HALF_BREADTH, NEAR_FOOT_DROP, NEAR_LEG_FORWARD = range(19, 22)
SHAPE_WIDTHS = slice(TRUNK_TOP, SHANK_BOTTOM + 1)
SHAPE_SIGNED = slice(HALF_BREADTH, NEAR_LEG_FORWARD + 1)  # these change sign when the legs are exchanged
# From an adult's proportions to a four-year-old's: a larger head, a longer trunk and shorter legs.
YOUTH = BODY_PX * np.array(
    [
        {TRUNK: 0.01, THIGH: -0.025, SHANK: -0.027, HEAD_UP: 0.022, HEAD_RADIUS: 0.02}.get(value, 0.0)
        for value in range(len(SHAPE_MEAN))
    ]
)

# A pose: the hip in the crop, then elevation angles in radians. A foot's is 0 when flat, positive toes up.
X, Y, LEAN, NEAR_THIGH, NEAR_SHANK, NEAR_FOOT, FAR_THIGH, FAR_SHANK, FAR_FOOT = range(9)
POSE_SIZE = 9
POSE_EXCHANGED = [X, Y, LEAN, FAR_THIGH, FAR_SHANK, FAR_FOOT, NEAR_THIGH, NEAR_SHANK, NEAR_FOOT]

# Joints in the order of `figure.JOINTS`, the near leg first.
HIP, NECK, HEAD, NEAR_LEG, FAR_LEG = 0, 1, 2, 3, 8
KNEE, ANKLE, HEEL, TOE = range(1, 5)  # after the leg's own hip
JOINT_COUNT = 13
JOINTS_EXCHANGED = [HIP, NECK, HEAD, *range(FAR_LEG, JOINT_COUNT), *range(NEAR_LEG, FAR_LEG)]

_LEAN_LIMITS = (math.radians(-25), math.radians(60))
_THIGH_LIMITS = (math.radians(-55), math.radians(100))
_KNEE_LIMITS = (math.radians(-8), math.radians(150))
_ANKLE_LIMITS = (math.radians(-60), math.radians(45))
BREADTH_AT = (1.0, 0.85, 0.7, 0.7, 0.8)  # hip to toe: the feet come down nearer the midline than the hips are


@njit(nogil=True, fastmath=True, inline="always")
def _past(value: float, limits: tuple[float, float]) -> float:
    return max(limits[0] - value, value - limits[1], 0.0)


@njit(nogil=True, fastmath=True, inline="always")
def measure_overextension(pose: Floats) -> float:
    """Radians by which the joints are bent further than joints go."""
    excess = _past(pose[LEAN], _LEAN_LIMITS)
    for thigh in (NEAR_THIGH, FAR_THIGH):
        excess += _past(pose[thigh], _THIGH_LIMITS)
        excess += _past(pose[thigh] - pose[thigh + 1], _KNEE_LIMITS)
        excess += _past(pose[thigh + 2] - pose[thigh + 1], _ANKLE_LIMITS)
    return excess


@njit(nogil=True, fastmath=True, inline="always")
def place_upper_body(pose: Floats, shape: Floats, view: Floats, joints: Floats) -> None:
    """Fill in rows of `joints`: crop x and y, then forwards and down from the hip in the sagittal plane."""
    sin, cos = math.sin(pose[LEAN]), math.cos(pose[LEAN])
    up = shape[TRUNK] + shape[HEAD_UP]
    _project(pose, view, joints, HIP, 0.0, 0.0, 0.0)
    _project(pose, view, joints, NECK, shape[TRUNK] * sin, -shape[TRUNK] * cos, 0.0)
    _project(pose, view, joints, HEAD, up * sin + shape[HEAD_FORWARD] * cos, shape[HEAD_FORWARD] * sin - up * cos, 0.0)


@njit(nogil=True, fastmath=True, inline="always")
def place_leg(pose: Floats, shape: Floats, view: Floats, joints: Floats, near: bool) -> None:
    first, thigh, sign = (NEAR_LEG, NEAR_THIGH, 1.0) if near else (FAR_LEG, FAR_THIGH, -1.0)
    knee_x, knee_y = shape[THIGH] * math.sin(pose[thigh]), shape[THIGH] * math.cos(pose[thigh])
    ankle_x = knee_x + shape[SHANK] * math.sin(pose[thigh + 1])
    ankle_y = knee_y + shape[SHANK] * math.cos(pose[thigh + 1])
    sin, cos = math.sin(pose[thigh + 2]), math.cos(pose[thigh + 2])
    under_x, under_y = ankle_x + shape[FOOT_DROP] * sin, ankle_y + shape[FOOT_DROP] * cos
    forwards = (0.0, knee_x, ankle_x, under_x - shape[HEEL_BACK] * cos, under_x + shape[TOE_FORWARD] * cos)
    downs = (0.0, knee_y, ankle_y, under_y + shape[HEEL_BACK] * sin, under_y - shape[TOE_FORWARD] * sin)
    for joint in range(5):
        nearer = sign * shape[HALF_BREADTH] * BREADTH_AT[joint]
        _project(pose, view, joints, first + joint, forwards[joint], downs[joint], nearer)
        joints[first + joint, 0] += sign * shape[NEAR_LEG_FORWARD]
        joints[first + joint, 1] += sign * shape[NEAR_FOOT_DROP]


@njit(nogil=True, fastmath=True, inline="always")
def _project(pose: Floats, view: Floats, joints: Floats, joint: int, forward: float, down: float, near: float) -> None:
    ray = view[TOP_RAY] + (pose[Y] + down) * view[RAY_PER_ROW]
    x = forward * view[FORWARD] + near * view[LATERAL]
    y = down + (forward * view[SIN_YAW] + near * view[COS_YAW]) * ray
    joints[joint, 0] = pose[X] + x - view[ROLL] * y
    joints[joint, 1] = pose[Y] + y + view[ROLL] * x
    joints[joint, 2] = forward
    joints[joint, 3] = down
