"""Refitting the neighbourhood of joints that the user has pinned. Frames beyond it stay exactly as they were."""

from collections.abc import Mapping, Set

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT, JOINTS, index_carried
from gaitviewer.biped.fit import DOUBTFUL
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.energy import Prior
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.priors import (
    UNBOUNDED,
    JointTargets,
    build_cyclic_prior,
    hold_joints,
)
from gaitviewer.biped.fitting.sampler import compute_joints, sample_poses
from gaitviewer.biped.fitting.tracker import average_samples
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.biped.projection import (
    split_shift,
)
from gaitviewer.common.arrays import Floats
from gaitviewer.skeleton import HANDLES, LINK_ENDS, SIDES, SKELETON

_REACH_CYCLES = 0.2
_LONGEST_REACH_CYCLES = 1 / 3  # through frames that are doubtful
_POSING = np.column_stack([np.geomspace(60, 0.1, 12), np.geomspace(5, 0.1, 12)])
_SEATING = np.column_stack([np.geomspace(0.5, 0.1, 4), np.geomspace(0.7, 0.2, 4)])
_REFITTING = np.column_stack([np.geomspace(3, 1, 5), np.geomspace(1.5, 1, 5)])
_POSE_FALLOFF = 1.5  # what a pin says of the pose holds for fewer frames than are refitted
_UNTOUCHED_PULL = 15.0
_HIP_GIVES_PX = 0.5  # a limb turns to a pin before the body moves to it
_PICTURE_AT_PIN = 0.3  # the user has just said that the picture misleads here

_REPEATS_AT_PIN, _REPEATS_AROUND = 12, 3
_RESTART_BELOW = 1.5 * DOUBTFUL  # with less confidence, a frame starts again from nearer the walker's own cycle
_RESTART_REACH = 3  # times a pin's influence
_TINY = 1e-9

# From each handle to the next one down its limb.
_LINKS = [
    (JOINT[joint.parent if joint.parent in HANDLES else "hip"], JOINT[joint.name])
    for joint in SKELETON
    if joint.is_handle and joint.parent
]
_LEG_HANDLES = [[JOINT[j.name] for j in SKELETON if j.side == side and j.name in LINK_ENDS] for side in SIDES]


def refit_around(tracking: Tracking, held: Mapping[int, JointTargets], pinned: Set[int]) -> tuple[Floats, Floats]:
    """Return joints and confidence for the whole walk. Frames that are held but not pinned were tracked that way."""
    poses, confidence = tracking.poses.copy(), tracking.confidence.copy()
    rows = sorted(held)
    influence = _compute_influence(tracking, rows)
    pins = [row in pinned for row in rows]
    reached = np.concatenate([[False], influence[pins].any(axis=0), [False]])
    for first, end in np.flatnonzero(np.diff(reached)).reshape(-1, 2):
        inside = [index for index, row in enumerate(rows) if first <= row < end]
        poses[first:end] = _refit(tracking, first, end, {rows[i]: held[rows[i]] for i in inside}, influence[inside])
    joints = compute_joints(tracking.views, tracking.shape, poses)
    if rows:
        _meet_exactly(joints, tracking.views, {row: held[row] for row in rows}, influence)
        confidence += (1 - confidence) * influence.max(axis=0)
    return joints, confidence


def _compute_influence(tracking: Tracking, rows: list[int]) -> Floats:
    """Return (pin, frame): 1 at the pin, falling smoothly to 0 at the ends of its reach."""
    cycle, frames = count_cycle_frames(tracking.phase), np.arange(len(tracking.poses))
    sound = np.flatnonzero(tracking.confidence >= DOUBTFUL)
    influence = np.zeros((len(rows), len(frames)))
    for weights, row in zip(influence, rows, strict=True):
        to_sound = row - sound[sound <= row].max(initial=-1), sound[sound >= row].min(initial=len(frames)) - row
        back, on = np.clip(np.add(to_sound, _REACH_CYCLES * cycle), 2, max(_LONGEST_REACH_CYCLES * cycle, 2))
        distance = np.where(frames < row, (row - frames) / back, (frames - row) / on)
        weights[distance < 1] = np.cos(np.pi / 2 * distance[distance < 1]) ** 2
    return influence


def _blend_weights(influence: Floats, rows: list[int]) -> Floats:
    """Return weights for blending what each pin asks, such that at a pin only that pin counts."""
    closeness = influence / (np.abs(np.arange(influence.shape[1]) - np.array(rows)[:, None]) + _TINY) ** 2
    return influence * closeness / (closeness.sum(axis=0) + _TINY**3)


def _refit(tracking: Tracking, first: int, end: int, held: Mapping[int, JointTargets], influence: Floats) -> Floats:
    # Two frames on each side, which do not move, make the join smooth.
    frames = slice(max(first - 2, 0), min(end + 2, len(tracking.poses)))
    observed, rows = Observations(tracking.walk, tracking.views, frames), [row - frames.start for row in held]
    nearness = influence[:, frames].max(axis=0)
    purity = tracking.purity[frames] * (1 - (1 - _PICTURE_AT_PIN) * nearness)
    likelihood = observed.build_final_likelihood(tracking.colours, tracking.visibility[frames], purity)
    # Doubtful frames start again from the walker's own cycle; the others from where they are.
    doubt = np.clip(1 - tracking.confidence[frames] / _RESTART_BELOW, 0, 1) * np.minimum(_RESTART_REACH * nearness, 1)
    poses = tracking.poses[frames] + doubt[:, None] * (tracking.expected[frames] - tracking.poses[frames])

    cycle = count_cycle_frames(tracking.phase)
    alone = build_cyclic_prior(poses.copy(), cycle)._replace(roughness=UNBOUNDED)
    alone.spread[[body.X, body.Y]] = _HIP_GIVES_PX
    for row, joints in zip(rows, held.values(), strict=True):
        hold_joints(
            alone,
            row,
            _match_lengths(joints, compute_joints(likelihood.views[[row]], tracking.shape, poses[[row]])[0, :, :2]),
        )
    _keep_untouched_legs(alone, tracking, frames, held)
    # The pins are reached blind, so that what follows a dragged joint is what the user saw follow it.
    posed, blind = poses.copy(), likelihood._replace(trust=np.zeros(len(poses)))
    for row in rows:
        sample_poses(blind, alone, tracking.shape, posed, np.array([row]), _POSING, _REPEATS_AT_PIN, frames.start + row)
        sample_poses(
            likelihood, alone, tracking.shape, posed, np.array([row]), _SEATING, _REPEATS_AT_PIN, frames.start + row
        )
    poses += _blend_weights(influence[:, frames] ** _POSE_FALLOFF, rows).T @ (posed - poses)[rows]

    prior = build_cyclic_prior(poses.copy(), cycle)
    _keep_untouched_legs(prior, tracking, frames, held)
    free = np.setdiff1d(np.arange(first, end) - frames.start, rows)
    sample_poses(likelihood, prior, tracking.shape, poses, free, _REFITTING, _REPEATS_AROUND, first)
    poses = average_samples(likelihood, prior, tracking.shape, poses, free, tracking.phase)
    return poses[first - frames.start : end - frames.start]


def _keep_untouched_legs(prior: Prior, tracking: Tracking, frames: slice, held: Mapping[int, JointTargets]) -> None:
    """Hold a leg with no pin in place, or it would hurry to cover what the dragged leg has left bare."""
    before = compute_joints(tracking.views[frames], tracking.shape, tracking.poses[frames])
    for joints in _LEG_HANDLES:
        if not any(joint in points for points in held.values() for joint in joints):
            prior.targets[:, joints] = before[:, joints, :2]
            prior.pulls[:, joints] = _UNTOUCHED_PULL * tracking.confidence[frames, None] ** 2


def _match_lengths(held: JointTargets, joints: Floats) -> JointTargets:
    """Return the pinned links in their directions with the body's lengths, or a leg pinned too short would buckle."""
    moved = dict(held)
    for upper, lower in _LINKS:
        if upper in held and lower in held:
            link = held[lower] - held[upper]
            moved[lower] = moved[upper] + link * np.linalg.norm(joints[lower] - joints[upper]) / (
                np.linalg.norm(link) + _TINY
            )
    shift = np.mean([held[joint] - moved[joint] for joint in held], axis=0)
    return {joint: point + shift for joint, point in moved.items()}


def _meet_exactly(joints: Floats, views: Floats, held: Mapping[int, JointTargets], influence: Floats) -> None:
    """Stretch the limbs by the last fraction, since with fixed lengths they can only come close to a pin."""
    gaps = np.zeros((len(held), body.JOINT_COUNT, 2))
    for gap, (row, points) in zip(gaps, held.items(), strict=True):
        for joint, point in sorted(points.items()):  # parents first, so that a pinned toe has the last word
            gap[index_carried(JOINTS[joint])] = point - joints[row, joint, :2]
    shifts = np.tensordot(_blend_weights(influence, list(held)).T, gaps, axes=1)
    joints[..., :2] += shifts
    ahead, rightward = split_shift(views, shifts[..., 0])
    joints[..., body.AHEAD :] += np.stack([ahead, shifts[..., 1], rightward], axis=-1)
