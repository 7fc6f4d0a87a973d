"""What a pose costs: how badly it explains the picture, and how unlikely it is beforehand.

The unit is one pixel wrongly covered or left bare.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gaitviewer.biped.body import JOINT_COLUMNS, JOINT_COUNT, POSE_SIZE
from gaitviewer.biped.fitting.bands import BAND_COUNT, BAND_DEPTH
from gaitviewer.biped.fitting.outline import DEPTH_ORDERS, PART_COUNT, TABLE_OF_PART
from gaitviewer.biped.fitting.proposals import POSE_STEPS, SHAPE_STEPS
from gaitviewer.biped.projection import FORWARD
from gaitviewer.common.arrays import Array, Floats
from gaitviewer.common.kernels import inlined_kernel

COST_UNIT = 100  # tables hold integers, in hundredths of the energy's unit
LIMIT_COST = 1500.0  # for each radian past a joint's limit: a wall with a slope that leads back


class Likelihood(NamedTuple):
    """What the pictures of some frames say."""

    covering: Array  # (n, band, table, column + 2) running sums along each band of what covering a pixel costs
    contour: Array  # (n, band, column + 2) what it costs for an outline to pass through a pixel
    contour_weights: Floats  # (part,) the nearest first
    areas: Floats  # (n,) of the silhouettes
    area_weight: float
    trust: Floats  # (n,) multiplies all of the above
    views: Floats  # as `compute_views` gives them


class Prior(NamedTuple):
    """What is expected of the poses of the same frames."""

    expected: Floats  # (n, POSE_SIZE)
    spread: Floats  # (POSE_SIZE,) of a pose about the expected one
    roughness: Floats  # (POSE_SIZE,) the usual second difference of that departure
    targets: Floats  # (n, JOINT_COUNT, 2) where a hand or a network has put joints
    pulls: Floats  # (n, JOINT_COUNT) cost of each pixel away from them


# Working space for one body. Each part has two slots, so that a refused move is undone by switching back.
Raster = Any  # a record of the type below
_RASTER = np.dtype(
    [
        ("joints", float, (JOINT_COUNT, len(JOINT_COLUMNS))),
        ("kept_joints", float, (JOINT_COUNT, len(JOINT_COLUMNS))),
        ("trial", float, (POSE_SIZE,)),
        ("smoothest", float, (POSE_SIZE,)),
        ("ways", float, (len(POSE_STEPS) + len(SHAPE_STEPS),)),  # in which each move is tried next
        ("spans", float, (PART_COUNT, 2, BAND_COUNT, 2)),
        ("bands", np.int64, (PART_COUNT, 2, 2)),
        ("slots", np.int64, (PART_COUNT,)),
        ("corners", float, (8, 2)),
        ("covered", float, (BAND_COUNT, PART_COUNT, 2)),
        ("covered_count", np.uint64, (BAND_COUNT,)),
        ("band_costs", float, (2, BAND_COUNT, 2)),  # (slot, band, cost and area)
    ],
    align=True,
)

PRIOR_WEIGHT = 8.0  # a departure of one spread costs about half of this
_TARGET_SLACK_PX = 1.0  # within this a pull is a spring, beyond it a constant force


def create_raster() -> Raster:
    return np.zeros(1, _RASTER)[0]


@inlined_kernel
def _interpolate(table: Array, x: float) -> float:
    column = np.uint32(np.int32(x))
    before = np.float64(table[column])
    return before + (x - np.int32(x)) * (table[column + np.uint32(1)] - before)


@inlined_kernel
def score_bands(likelihood: Likelihood, frame: int, raster: Raster, first: int, end: int, costs: Floats) -> None:
    """Write the cost and area of these bands. Each pixel counts once, for the nearest part that covers it."""
    covered, counts = raster.covered, raster.covered_count
    covering, contours = likelihood.covering[frame], likelihood.contour[frame]
    for band in range(np.uint64(first), np.uint64(end)):
        counts[band], costs[band, 0], costs[band, 1] = 0, 0.0, 0.0
    order = DEPTH_ORDERS[int(likelihood.views[frame, FORWARD] < 0)]
    for rank in range(PART_COUNT):
        part = order[rank]
        slot, table = np.uint64(raster.slots[part]), np.uint64(TABLE_OF_PART[part])
        contour_weight, spans = likelihood.contour_weights[rank], raster.spans[part, slot]
        top, bottom = max(first, raster.bands[part, slot, 0]), min(end, raster.bands[part, slot, 1])
        for band in range(np.uint64(top), np.uint64(bottom)):
            left, right, sums = spans[band, 0], spans[band, 1], covering[band, table]
            cost, area = _interpolate(sums, right) - _interpolate(sums, left), right - left
            joined_left, joined_right, kept = left, right, np.uint64(0)
            for nearer in range(counts[band]):
                near_left, near_right = covered[band, nearer, 0], covered[band, nearer, 1]
                hidden_left, hidden_right = max(left, near_left), min(right, near_right)
                if hidden_left < hidden_right:
                    cost -= _interpolate(sums, hidden_right) - _interpolate(sums, hidden_left)
                    area -= hidden_right - hidden_left
                    joined_left, joined_right = min(joined_left, near_left), max(joined_right, near_right)
                else:
                    covered[band, kept, 0], covered[band, kept, 1] = near_left, near_right
                    kept += np.uint64(1)
            covered[band, kept, 0], covered[band, kept, 1] = joined_left, joined_right
            counts[band] = kept + np.uint64(1)
            if contour_weight:
                contour = contours[band]
                cost += contour_weight * (joined_left == left) * _interpolate(contour, left + 0.5)
                cost += contour_weight * (joined_right == right) * _interpolate(contour, right + 0.5)
            costs[band, 0] += cost * BAND_DEPTH[band]
            costs[band, 1] += area * BAND_DEPTH[band]


@inlined_kernel
def score_picture(likelihood: Likelihood, frame: int, cost: float, area: float) -> float:
    return likelihood.trust[frame] * (cost / COST_UNIT + likelihood.area_weight * (area - likelihood.areas[frame]) ** 2)


@inlined_kernel
def _pseudo_huber(ratio: float) -> float:
    """Return a cost that is quadratic near 0 and linear beyond 1, so that what really is unusual can be paid for."""
    return math.sqrt(1 + ratio * ratio) - 1


@inlined_kernel
def score_targets(prior: Prior, frame: int, joints: Floats) -> float:
    energy = 0.0
    for joint in range(JOINT_COUNT):
        if prior.pulls[frame, joint]:
            dx, dy = (
                joints[joint, 0] - prior.targets[frame, joint, 0],
                joints[joint, 1] - prior.targets[frame, joint, 1],
            )
            energy += prior.pulls[frame, joint] * (math.sqrt(_TARGET_SLACK_PX**2 + dx * dx + dy * dy) - 1)
    return energy


@inlined_kernel
def find_smoothest_departure(prior: Prior, poses: Floats, frame: int, departure: Floats) -> float:
    """Write the departure that makes the second differences least, and return how many times it counts in them."""
    stiffness = 0.0
    for value in range(POSE_SIZE):
        departure[value] = 0.0
    for middle in range(max(frame - 1, 1), min(frame + 2, len(poses) - 1)):
        own = -2.0 if middle == frame else 1.0
        stiffness += own * own
        for other in range(middle - 1, middle + 2):
            if other != frame:
                weight = own * (-2.0 if other == middle else 1.0)
                for value in range(POSE_SIZE):
                    departure[value] -= weight * (poses[other, value] - prior.expected[other, value])
    for value in range(POSE_SIZE):
        departure[value] /= max(stiffness, 1.0)
    return math.sqrt(stiffness)


@inlined_kernel
def score_change(prior: Prior, frame: int, pose: Floats, trial: Floats, smoothest: Floats, stiffness: float) -> float:
    """Return how much more the prior charges for `trial` than for `pose`."""
    rise = 0.0
    for value in range(POSE_SIZE):
        if trial[value] != pose[value]:
            for sign, setting in ((1, trial[value]), (-1, pose[value])):
                departure = setting - prior.expected[frame, value]
                rise += sign * _pseudo_huber(departure / prior.spread[value])
                rise += sign * _pseudo_huber(stiffness * (departure - smoothest[value]) / prior.roughness[value])
    return PRIOR_WEIGHT * rise
