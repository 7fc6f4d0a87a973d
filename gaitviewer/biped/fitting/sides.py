"""Which leg is nearer the camera. The way that the person faces then says which is the left."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import harmonics
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.priors import build_flat_prior, landmarks_call_first_leg_left, near_side_of
from gaitviewer.biped.fitting.sampler import compute_joints, score_poses
from gaitviewer.biped.projection import FORWARD, LATERAL
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import Walk

# Until the sides are known, the legs are in one plane.
FLAT_SHAPE = np.where(np.arange(len(body.SHAPE_MEAN)) == body.HALF_BREADTH, 0, body.SHAPE_MEAN)

_LOWER_LEG = np.array([body.KNEE, body.ANKLE])
_VOTE_WEIGHTS = (0.4, 1.0, 1.5, 6.0)  # each vote's usual size over its variance, on walks whose sides are known
_LEAST_WANDER_PX, _USUAL_ASYMMETRY_PX = 0.6, 1.8  # of one leg's lead over the other


def exchanged(shape: Floats, poses: Floats) -> tuple[Floats, Floats]:
    """The same outlines with the legs' roles exchanged."""
    shape = shape.copy()
    shape[body.SHAPE_SIGNED] *= -1
    return shape, np.ascontiguousarray(poses[:, body.POSE_EXCHANGED])


def broadened(views: Floats, shape: Floats, poses: Floats) -> tuple[Floats, Floats]:
    """A flat body with its legs moved apart, and turned so that knees and ankles stay where they are seen."""
    shape, poses = shape.copy(), poses.copy()
    shape[body.HALF_BREADTH] = body.SHAPE_MEAN[body.HALF_BREADTH]
    shift = shape[body.HALF_BREADTH] * views[:, [LATERAL]] / views[:, [FORWARD]]
    turns = shift * np.diff(np.take(body.BREADTH_AT, _LOWER_LEG), prepend=0) / shape[[body.THIGH, body.SHANK]]
    poses[:, [body.NEAR_THIGH, body.NEAR_SHANK]] -= turns
    poses[:, [body.FAR_THIGH, body.FAR_SHANK]] += turns
    return shape, poses


def at_each_others_depth(joints: Floats, views: Floats, shape: Floats) -> Floats:
    """Skeletons whose knees and feet are seen where they were, but with the first leg the further one."""
    joints, nearer = joints.copy(), shape[body.HALF_BREADTH] * np.array(body.BREADTH_AT[body.KNEE :])
    shift = 2 * nearer * views[:, [LATERAL]] / views[:, [FORWARD]]
    joints[:, body.NEAR_LEG + body.KNEE : body.FAR_LEG, 2] += shift
    joints[:, body.FAR_LEG + body.KNEE :, 2] -= shift
    joints[:, [body.NEAR_LEG, body.FAR_LEG]] = joints[:, [body.FAR_LEG, body.NEAR_LEG]]
    return joints


def first_leg_is_nearer(walk: Walk, likelihood: Likelihood, shape: Floats, poses: Floats, phase: Floats) -> bool:
    joints = compute_joints(likelihood.views, shape, poses)
    weights = likelihood.trust * (walk.whole + 0.01) + 1e-9
    votes = (
        _edges_in_front(likelihood, shape, poses),
        _parallax(joints, likelihood.views, phase, weights),
        _stands_lower(joints, weights),
        landmarks_call_first_leg_left(walk, joints) * (1 if near_side_of(walk) == "left" else -1),
    )
    return bool(np.dot(votes, _VOTE_WEIGHTS) >= 0)


def _edges_in_front(likelihood: Likelihood, shape: Floats, poses: Floats) -> float:
    """Where the legs cross, only the nearer one's edges show. The energy that this order saves, a frame."""
    prior, frames = build_flat_prior(len(poses)), np.arange(len(poses))
    as_is, other = (
        score_poses(likelihood, prior, *order, frames) for order in ((shape, poses), exchanged(shape, poses))
    )
    return float(np.mean(other - as_is))


def _parallax(joints: Floats, views: Floats, phase: Floats, weights: Floats) -> float:
    """The nearer leg seems displaced along the line of sight, which turns as the walker passes. A log odds."""
    lead = (joints[:, body.NEAR_LEG + _LOWER_LEG, 0] - joints[:, body.FAR_LEG + _LOWER_LEG, 0]).mean(axis=1)
    if_nearer = 2 * body.SHAPE_MEAN[body.HALF_BREADTH] * np.take(body.BREADTH_AT, _LOWER_LEG).mean() * views[:, LATERAL]
    cycles, root = phase[-1] - phase[0], np.sqrt(weights / weights.sum())[:, None]
    both, design = np.column_stack([lead, if_nearer]) * root, harmonics(phase) * root
    steady = np.linalg.solve(design.T @ design + 1e-4 * np.eye(design.shape[1]), design.T @ both)
    changing = both - design @ steady
    from_change = cycles * changing[:, 0] @ changing[:, 1] / (np.sum(changing[:, 0] ** 2) + _LEAST_WANDER_PX**2)
    return float(2 * (from_change + steady[0].prod() / _USUAL_ASYMMETRY_PX**2))


def _stands_lower(joints: Floats, weights: Floats) -> float:
    """A camera above the ground sees the nearer foot lower. By how many pixels."""
    ankles = joints[:, [body.NEAR_LEG + body.ANKLE, body.FAR_LEG + body.ANKLE], 1]
    first, second = np.quantile(ankles, 0.75, axis=0, weights=weights, method="inverted_cdf")
    return float(first - second)
