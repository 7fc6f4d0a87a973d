"""How far poses and shapes are expected to stray, and the joints that a hand has placed."""

from collections.abc import Mapping

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.energy import PRIOR_WEIGHT, Prior
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Point
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import mirror_name

JointTargets = Mapping[int, Floats]  # crop points, by row of the skeleton

UNBOUNDED = np.full(body.POSE_SIZE, 1e6)
_SPREAD = body.build_pose((3.0, 2.0), {"trunk": 3, "thigh": 5, "shank": 7, "foot": 13}, tilt_deg=7)
_ROUGHNESS = body.build_pose((2.0, 1.8), {"trunk": 3, "thigh": 6, "shank": 9, "foot": 20}, tilt_deg=5)
_USUAL_CYCLE_FRAMES = 32
_SLACKEST, _STIFFEST = 0.1, 2.5  # any smoother and a sampler that moves one frame at a time could not move at all

# Blur, hems and the shadow under a shoe put a noisy outline's sole further below the ankle.
_SWOLLEN_SOLE_PX, _SWELLING_FROM = 1.0, 1.5
_HUMAN_RANGE = 0.1  # of the upright segments' length; a young child is at the end of this range
_YOUNGEST = 1.3  # of the change from an adult to a four-year-old

_PIN_PULL = 400.0


def build_cyclic_prior(expected: Floats, cycle_frames: float, looseness: float = 1.0) -> Prior:
    """Return a prior that keeps near the expected poses, and leaves them smoothly."""
    stiffness = np.clip((cycle_frames / _USUAL_CYCLE_FRAMES) ** 2, _SLACKEST, _STIFFEST)
    return _build_prior(expected, looseness * _SPREAD, looseness * _ROUGHNESS / stiffness)


def build_flat_prior(frame_count: int) -> Prior:
    """Return a prior that is uniform within the joints' limits, with limbs near the sagittal plane."""
    spread = np.where(np.arange(body.POSE_SIZE) < body.TRUNK_TILT, UNBOUNDED, _SPREAD)
    return _build_prior(np.zeros((frame_count, body.POSE_SIZE)), spread, UNBOUNDED)


def _build_prior(expected: Floats, spread: Floats, roughness: Floats) -> Prior:
    targets = np.zeros((len(expected), body.JOINT_COUNT, 2))
    return Prior(np.ascontiguousarray(expected), spread, roughness, targets, np.zeros(targets.shape[:2]))


def score_departure(prior: Prior, poses: Floats) -> Floats:
    """Return how unexpected each pose is, by itself."""
    return PRIOR_WEIGHT * np.sqrt(1 + ((poses - prior.expected) / prior.spread) ** 2).sum(axis=-1)


def measure_size(shape: Floats) -> float:
    """Return 1, unless a hand has drawn a body out of all proportion to the outline, as under a tall hat or a load."""
    ratio = float(shape[body.SHAPE_LENGTHS].sum() / body.SHAPE_MEAN[body.SHAPE_LENGTHS].sum())
    return 1.0 if abs(ratio - 1) < _HUMAN_RANGE else ratio


def build_shape_prior(shape: Floats, size: float, weight: float, noise_level: float = 1.0) -> Floats:
    """Return a mean and a weight for each size, for someone as young as `shape` looks.

    The noisier the footage, the more it counts.
    """
    towards_youth = body.YOUTH / body.SHAPE_SD**2
    youth = np.clip((shape / size - body.SHAPE_MEAN) @ towards_youth / (body.YOUTH @ towards_youth), 0, _YOUNGEST)
    prior = np.array([size * (body.SHAPE_MEAN + youth * body.YOUTH), noise_level * weight / body.SHAPE_SD**2])
    prior[0, body.SHAPE["foot_drop"]] += _SWOLLEN_SOLE_PX * max(noise_level - _SWELLING_FROM, 0)
    return prior


def to_crop_targets(walk: Walk, frame: int, joints: Mapping[str, Point], renamed: bool = False) -> dict[int, Floats]:
    """Return joints placed in the picture as points of the crop. `renamed` if the user has exchanged the legs here."""
    points = walk.to_crop(np.array(list(joints.values())), frame - walk.first_frame)
    names = map(mirror_name, joints) if walk.is_mirrored != renamed else joints
    return {JOINT[name]: point for name, point in zip(names, points, strict=True)}


def hold_joints(prior: Prior, index: int, joints: JointTargets) -> None:
    prior.pulls[index] = 0
    for joint, point in joints.items():
        prior.targets[index, joint], prior.pulls[index, joint] = point, _PIN_PULL
