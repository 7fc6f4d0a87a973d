"""How far poses and shapes are expected to stray, and the joints that a hand or a network has placed."""

from collections.abc import Mapping

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.energy import PRIOR_WEIGHT, Prior
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Handle, Point, Side
from gaitviewer.silhouette.walk import LANDMARKS, Walk

JointTargets = Mapping[int, Floats]  # crop points, by row of the skeleton

# Pixels for the hip, radians for the rest.
_SPREAD = np.array([3.0, 2.0, *np.radians([3, 5, 7, 10, 5, 7, 10])])
_ROUGHNESS = np.array([2.0, 1.8, *np.radians([3, 6, 9, 20, 6, 9, 20])])
_USUAL_FRAMES_PER_CYCLE = 32
_STIFFEST = 2.5  # any smoother and a sampler that moves one frame at a time could not move at all

# Blur, hems and the shadow under a shoe put a vague outline's sole further below the ankle.
_SWOLLEN_SOLE_PX, _SWELLING_FROM = 1.5, 1.5

_UPRIGHT, _HUMAN_RANGE = [body.TRUNK, body.THIGH, body.SHANK], 0.1  # a young child is at the end of this range

PIN_PULL = 400.0
_LANDMARK_PULLS = {"hip": 0.2, "knee": 1.2, "ankle": 1.2, "heel": 0.3, "toe": 0.3}
_LANDMARK_REACH_PX = 12.0  # a landmark further than this from the fit is more likely wrong than the fit is
_LANDMARK_ROWS = [LANDMARKS.index(f"{side}_{joint}") for side in ("left", "right") for joint in _LANDMARK_PULLS]


def build_cyclic_prior(expected: Floats, frames_per_cycle: float, looseness: float = 1.0) -> Prior:
    """Near the expected poses, and leaving them smoothly."""
    stiffness = np.clip((frames_per_cycle / _USUAL_FRAMES_PER_CYCLE) ** 2, 0.1, _STIFFEST)
    return _untargeted(expected, looseness * _SPREAD, looseness * _ROUGHNESS / stiffness)


def build_flat_prior(frame_count: int) -> Prior:
    """Uniform within the joints' limits."""
    anything = np.full(body.POSE_SIZE, 1e6)
    return _untargeted(np.zeros((frame_count, body.POSE_SIZE)), anything, anything)


def _untargeted(expected: Floats, spread: Floats, roughness: Floats) -> Prior:
    targets = np.zeros((len(expected), body.JOINT_COUNT, 2))
    return Prior(np.ascontiguousarray(expected), spread, roughness, targets, np.zeros(targets.shape[:2]))


def score_departure(prior: Prior, poses: Floats) -> Floats:
    """How unexpected each pose is, by itself."""
    return PRIOR_WEIGHT * np.hypot(1, (poses - prior.expected) / prior.spread).sum(axis=1)


def measure_size(shape: Floats) -> float:
    """1, unless a hand has drawn a body out of all proportion to the outline, as under a tall hat or a load."""
    ratio = float(shape[_UPRIGHT].sum() / body.SHAPE_MEAN[_UPRIGHT].sum())
    return 1.0 if abs(ratio - 1) < _HUMAN_RANGE else ratio


def build_shape_prior(shape: Floats, size: float, weight: float, noise_level: float = 1.0) -> Floats:
    """The anthropometric prior, as the sampler takes it, for someone as young as `shape` looks.

    The vaguer the footage, the more it counts.
    """
    towards_youth = body.YOUTH / body.SHAPE_SD**2
    youth = np.clip((shape / size - body.SHAPE_MEAN) @ towards_youth / (body.YOUTH @ towards_youth), 0, 1.3)
    shape_prior = np.array([size * (body.SHAPE_MEAN + youth * body.YOUTH), noise_level * weight / body.SHAPE_SD**2])
    shape_prior[0, body.FOOT_DROP] += _SWOLLEN_SOLE_PX * max(noise_level - _SWELLING_FROM, 0)
    return shape_prior


def near_side_of(walk: Walk) -> Side:
    """Someone facing the picture's right shows the camera their right side."""
    return walk.direction


def joint_of(handle: Handle, near_side: Side) -> int:
    if handle in ("hip", "neck"):
        return body.HIP if handle == "hip" else body.NECK
    leg = body.NEAR_LEG if handle.startswith(near_side) else body.FAR_LEG
    return leg + (body.KNEE if handle.endswith("knee") else body.ANKLE)


def to_crop_targets(walk: Walk, frame: int, joints: Mapping[Handle, Point], near_side: Side) -> dict[int, Floats]:
    """Joints placed in the picture, as rows of a skeleton in the crop."""
    points = walk.to_crop(np.array(list(joints.values())), frame - walk.first_frame)
    return {joint_of(handle, near_side): point for handle, point in zip(joints, points, strict=True)}


def hold_joints(prior: Prior, index: int, joints: JointTargets) -> None:
    prior.pulls[index] = 0
    for joint, point in joints.items():
        prior.targets[index, joint], prior.pulls[index, joint] = point, PIN_PULL


def follow_landmarks(prior: Prior, walk: Walk, joints: Floats, strength: float) -> None:
    """Let a network's landmarks pull at the legs. It often exchanges them, so each frame takes the closer pairing."""
    if walk.landmarks is None:
        return
    marks, preference = _paired_landmarks(walk.landmarks, joints)
    marks = np.where(preference[:, None, None] >= 0, marks, np.roll(marks, len(_LANDMARK_PULLS), axis=1))
    distance = np.linalg.norm(marks[..., :2] - joints[:, body.NEAR_LEG :, :2], axis=2)
    pulls = np.tile(list(_LANDMARK_PULLS.values()), 2) * marks[..., 2] / (1 + (distance / _LANDMARK_REACH_PX) ** 2)
    prior.targets[:, body.NEAR_LEG :] = np.nan_to_num(marks[..., :2])
    prior.pulls[:, body.NEAR_LEG :] = strength**2 * np.nan_to_num(pulls)


def landmarks_call_first_leg_left(walk: Walk, joints: Floats) -> float:
    """From -1 to 1; 0 without landmarks."""
    if walk.landmarks is None:
        return 0.0
    preference = _paired_landmarks(walk.landmarks, joints)[1]
    return float(preference.sum() / (np.abs(preference).sum() + 50))


def _paired_landmarks(landmarks: Floats, joints: Floats) -> tuple[Floats, Floats]:
    """The left then the right leg's landmarks, and by how many pixels the left suits the first leg better."""
    marks, legs = landmarks[:, _LANDMARK_ROWS], joints[:, body.NEAR_LEG :, :2]
    straight, crossed = (
        np.linalg.norm(np.roll(marks[..., :2], shift, axis=1) - legs, axis=2).sum(axis=1)
        for shift in (0, len(_LANDMARK_PULLS))
    )
    return marks, np.nan_to_num(crossed - straight)
