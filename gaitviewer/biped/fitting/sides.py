"""Which leg is which. From the side, it is the nearer one that the way the person faces names."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.landmark_targets import vote_on_sides
from gaitviewer.biped.fitting.priors import build_flat_prior
from gaitviewer.biped.fitting.sampler import compute_joints, score_poses
from gaitviewer.biped.fitting.typical_cycle import HARMONICS
from gaitviewer.biped.projection import LATERAL, SAGITTAL_SHARE, TILTS_SHOW_BELOW, split_shift
from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis, solve_ridge
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import SIDES

# From the side, the legs are in one plane until it is known which is nearer.
FLAT_SHAPE = np.where(np.arange(len(body.SHAPE_MEAN)) == body.HALF_BREADTH, 0, body.SHAPE_MEAN)

_LEFT, _RIGHT = ([JOINT[f"{side}_{joint}"] for joint in ("knee", "ankle")] for side in SIDES)
_OUTWARD_PX = body.SHAPE_MEAN[body.HALF_BREADTH] * body.OUTWARD[_RIGHT]
_VOTE_WEIGHTS = (0.4, 1.0, 1.5, 6.0)  # each vote's usual size over its variance, on walks whose sides are known
_LEAST_WANDER_PX, _USUAL_ASYMMETRY_PX = 0.6, 1.8  # of one leg's lead over the other
_CUT_OFF_WEIGHT, _RIDGE = 0.01, 1e-4
_PLANTED = 0.75  # the quantile of an ankle's row at which its foot is on the ground
_FRONTAL_SHARE = 0.25  # of the frames


def legs_show_apart(walk: Walk, views: Floats) -> bool:
    """Return whether the legs are side by side in enough frames for landmarks to name them from the start."""
    return walk.landmarks is not None and bool(np.mean(views[:, SAGITTAL_SHARE] < TILTS_SHOW_BELOW) > _FRONTAL_SHARE)


def exchange_legs(shape: Floats, poses: Floats) -> tuple[Floats, Floats]:
    """Return the same outlines with the legs' roles exchanged."""
    shape = shape.copy()
    shape[body.SHAPE_SIGNED] *= -1
    return shape, np.ascontiguousarray(poses[:, body.POSE_EXCHANGED])


def broaden(views: Floats, shape: Floats, poses: Floats) -> tuple[Floats, Floats]:
    """Return a flat body with its legs moved apart, and turned so that knees and ankles stay where they are seen."""
    shape, poses = shape.copy(), poses.copy()
    shape[body.HALF_BREADTH] = body.SHAPE_MEAN[body.HALF_BREADTH]
    shift = split_shift(views, np.diff(_OUTWARD_PX, prepend=0) * views[:, [LATERAL]])[0]
    turns = shift / shape[[body.THIGH_LENGTH, body.SHANK_LENGTH]]
    poses[:, body.LEGS[:, :2]] += turns[:, None] * [[1], [-1]]
    return shape, poses


def legs_are_named_rightly(walk: Walk, likelihood: Likelihood, shape: Floats, poses: Floats, phase: Floats) -> bool:
    """Return whether a flat body's right leg is the one nearer the camera."""
    joints = compute_joints(likelihood.views, shape, poses)
    weights = likelihood.trust * (walk.whole + _CUT_OFF_WEIGHT) * likelihood.views[:, SAGITTAL_SHARE] + 1e-9
    votes = (
        _vote_by_edges(likelihood, shape, poses),
        _vote_by_parallax(joints, likelihood.views, phase, weights / weights.sum()),
        _vote_by_footing(joints, weights),
        vote_on_sides(walk, joints),
    )
    return bool(np.dot(votes, _VOTE_WEIGHTS) >= 0)


def _vote_by_edges(likelihood: Likelihood, shape: Floats, poses: Floats) -> float:
    """Return the energy that this order saves, a frame. Where the legs cross, only the nearer one's edges show."""
    prior, frames, orders = (
        build_flat_prior(len(poses)),
        np.arange(len(poses)),
        ((shape, poses), exchange_legs(shape, poses)),
    )
    as_is, other = (score_poses(likelihood, prior, *order, frames) for order in orders)
    return float(np.mean(other - as_is))


def _vote_by_parallax(joints: Floats, views: Floats, phase: Floats, weights: Floats) -> float:
    """Return log odds. The nearer leg seems displaced along the line of sight, which turns as the walker passes."""
    lead = (joints[:, _RIGHT, body.AT_X] - joints[:, _LEFT, body.AT_X]).mean(axis=1)
    both, basis = np.column_stack([lead, 2 * _OUTWARD_PX.mean() * views[:, LATERAL]]), build_basis(phase, HARMONICS)
    steady = solve_ridge(basis, both, weights, np.full(basis.shape[1], _RIDGE))
    seen, if_nearer = (both - basis @ steady).T
    from_change = np.ptp(phase) * weights @ (seen * if_nearer) / (weights @ seen**2 + _LEAST_WANDER_PX**2)
    return float(2 * (from_change + steady[0].prod() / _USUAL_ASYMMETRY_PX**2))


def _vote_by_footing(joints: Floats, weights: Floats) -> float:
    """Return by how many pixels the right foot stands lower, as the nearer one does to a camera above the ground."""
    ankles = joints[:, [_RIGHT[1], _LEFT[1]], body.AT_Y]
    right, left = np.quantile(ankles, _PLANTED, axis=0, weights=weights, method="inverted_cdf")
    return float(right - left)
