"""The directions in which the sampler proposes. Most leave the rest of the body where it was."""

import math
from collections.abc import Sequence

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting import outline
from gaitviewer.common.arrays import Floats

_DEGREE = math.radians(1)
_PER_LEG = 1 / (body.SHAPE_MEAN[body.THIGH] + body.SHAPE_MEAN[body.SHANK])


def _pose_moves() -> list[tuple[dict[int, float], range]]:
    """Each is a step of ordinary size and the parts that it moves."""
    all_parts = range(outline.PART_COUNT)
    thighs, shanks = (body.NEAR_THIGH, body.FAR_THIGH), (body.NEAR_SHANK, body.FAR_SHANK)
    keep_neck = {body.X: 0.5, body.LEAN: -0.5 / body.SHAPE_MEAN[body.TRUNK]}
    moves: list[tuple[dict[int, float], range]] = [
        (keep_neck | dict.fromkeys(thighs, -_PER_LEG), all_parts),  # the knees stay
        (keep_neck | dict.fromkeys(thighs + shanks, -0.5 * _PER_LEG), all_parts),  # the ankles stay
        ({body.Y: 0.4}, all_parts),
        ({body.LEAN: 1.5 * _DEGREE}, range(outline.TRUNK, outline.HEAD + 1)),
    ]
    for thigh, first in ((body.NEAR_THIGH, outline.NEAR_THIGH), (body.FAR_THIGH, outline.FAR_THIGH)):
        shank, foot = thigh + 1, thigh + 2
        moves += [
            ({thigh: _DEGREE, shank: _DEGREE}, range(first, first + 3)),
            ({thigh: 1.5 * _DEGREE, shank: -1.5 * _DEGREE}, range(first, first + 3)),
            ({shank: 1.5 * _DEGREE}, range(first + 1, first + 3)),
            ({foot: 6 * _DEGREE}, range(first + 2, first + 3)),
        ]
    return moves


POSE_STEPS = np.array([[step.get(value, 0.0) for value in range(body.POSE_SIZE)] for step, _ in _pose_moves()])
POSE_PARTS = np.array([(parts.start, parts.stop) for _, parts in _pose_moves()])

# A shape move has two more columns, which shift the hip in every frame. The legs then aim at where they were.
_HIP_X, _HIP_Y = len(body.SHAPE_MEAN), len(body.SHAPE_MEAN) + 1
_SHAPE_MOVES = [
    *({value: 0.3 * sd} for value, sd in enumerate(body.SHAPE_SD) if value not in (body.TRUNK, body.THIGH)),
    {body.TRUNK: 0.6, body.HEAD_UP: -0.6},
    {body.THIGH: 0.7, body.TRUNK: -0.7, body.PELVIS_DOWN: 0.7, _HIP_Y: -0.7},
    {body.THIGH: 0.5, body.SHANK: -0.5},
    {body.SHANK: 0.5, body.TRUNK: -0.5, body.PELVIS_DOWN: 0.5, _HIP_Y: -0.5},
    {body.SHANK: 0.4, body.FOOT_DROP: -0.4},
    *[{body.PELVIS_FORWARD: -0.4, _HIP_X: 0.4}] * 3,  # the slowest to settle, and every thigh angle hangs on it
    {body.THIGH: 0.3},
    dict(enumerate(body.YOUTH / 4)) | {body.PELVIS_DOWN: -0.5, _HIP_Y: -body.YOUTH[[body.THIGH, body.SHANK]].sum() / 4},
]
SHAPE_STEPS = np.array([[step.get(value, 0.0) for value in range(_HIP_Y + 1)] for step in _SHAPE_MOVES])


def select_steps(steps: Floats, values: Sequence[int]) -> Floats:
    """The shape moves that leave these values alone."""
    return steps[~steps[:, list(values)].any(axis=1)]
