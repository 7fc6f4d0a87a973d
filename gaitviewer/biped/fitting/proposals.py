"""The directions in which the sampler proposes. Most leave the rest of the body where it was."""

import math
from collections.abc import Sequence

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.body import POSE, SHAPE
from gaitviewer.biped.figure import JOINT
from gaitviewer.common.arrays import Floats
from gaitviewer.skeleton import PARTS, SIDES, SKELETON

_DEGREE = math.radians(1)
_HIP_STEP_PX = 0.5
_LEG_TURN = -_HIP_STEP_PX / body.SHAPE_MEAN[[body.THIGH_LENGTH, body.SHANK_LENGTH]].sum()  # that keeps an ankle still
_KEEP_NECK = {"x": _HIP_STEP_PX, "trunk": _HIP_STEP_PX / body.SHAPE_MEAN[body.TRUNK_LENGTH]}
_LEG_MOVES_DEG = (
    {"thigh": 1, "shank": 1},
    {"thigh": 1.5, "shank": -1.5},
    {"shank": 1.5},
    {"foot": 6},
    {"shank": 1, "foot": -5},  # the ankle slides while the toe stays
    {"thigh_tilt": 1, "shank_tilt": 1},
    {"thigh_tilt": 1.5, "shank_tilt": -1.5},
    {"foot_tilt": 5},
)
# Each is a step of ordinary size.
_POSE_MOVES = [
    _KEEP_NECK | {f"{side}_thigh": 2 * _LEG_TURN for side in SIDES},  # the knees stay
    _KEEP_NECK | {f"{side}_{link}": _LEG_TURN for side in SIDES for link in ("thigh", "shank")},  # the ankles stay
    {"y": 0.4},
    {"trunk": 1.5 * _DEGREE},
    {"trunk_tilt": _DEGREE},
    *({f"{side}_{name}": deg * _DEGREE for name, deg in move.items()} for side in SIDES for move in _LEG_MOVES_DEG),
]


def _find_moved(move: dict[str, float]) -> tuple[int, int]:
    """Return the joints and the parts that a move displaces, as bits."""
    turned, joints = {name.removesuffix("_tilt") for name in move}, set()
    for joint in SKELETON:
        if joint.segment in turned or joint.parent in joints or turned & {"x", "y"}:
            joints.add(joint.name)
    parts = (index for index, part in enumerate(PARTS) if {part.start, part.end} & joints)
    return sum(1 << JOINT[name] for name in joints), sum(1 << index for index in parts)


NEW_POSE = len(_POSE_MOVES)  # the last move is no step, and draws everything
POSE_STEPS = np.array([[move.get(name, 0.0) for name in POSE] for move in (*_POSE_MOVES, {})])
MOVED = np.array([_find_moved(move) for move in (*_POSE_MOVES, {"x": 0})])
IS_TILT = np.array([step[body.TRUNK_TILT :].any() for step in POSE_STEPS])

# A shape move has two more columns, which shift the hip in every frame. The legs then aim at where they were.
_YOUTH_STEP = body.YOUTH / 4
_SHAPE_MOVES = [
    *({name: 0.3 * sd} for name, sd in zip(SHAPE, body.SHAPE_SD, strict=True) if name not in ("trunk", "thigh")),
    {"trunk": 0.6, "head_up": -0.6},
    {"thigh": 0.7, "trunk": -0.7, "pelvis_down": 0.7, "hip_down": -0.7},
    {"thigh": 0.5, "shank": -0.5},
    {"shank": 0.5, "trunk": -0.5, "pelvis_down": 0.5, "hip_down": -0.5},
    {"shank": 0.4, "foot_drop": -0.4},
    *[{"pelvis_forward": -0.4, "hip_forward": 0.4}] * 3,  # the slowest to settle, and every thigh angle hangs on it
    {"thigh": 0.3},
    dict(zip(SHAPE, _YOUTH_STEP, strict=True))
    | {"pelvis_down": -0.5, "hip_down": -_YOUTH_STEP[[body.THIGH_LENGTH, body.SHANK_LENGTH]].sum()},
]
SHAPE_STEPS = np.array([[move.get(name, 0.0) for name in (*SHAPE, "hip_forward", "hip_down")] for move in _SHAPE_MOVES])


def select_steps(fixed: Sequence[int]) -> Floats:
    """Return the shape moves that leave these values alone."""
    return SHAPE_STEPS[~SHAPE_STEPS[:, list(fixed)].any(axis=1)]
