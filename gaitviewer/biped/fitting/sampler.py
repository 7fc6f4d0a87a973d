"""Annealed Metropolis-Hastings over poses and over the shape. Every fit in the package goes through it.

Random numbers come from the caller's seed, so the same input gives the same result.
"""

import math
import zlib
from pathlib import Path

import numpy as np
from numba import njit

from gaitviewer.biped import body
from gaitviewer.biped.body import place_leg, place_upper_body
from gaitviewer.biped.fitting.bands import BAND_COUNT
from gaitviewer.biped.fitting.energy import (
    Canvas,
    Evidence,
    Prior,
    cost_bands,
    new_canvas,
    picture_energy,
    pose_energy,
    smoothest_departure,
    target_energy,
)
from gaitviewer.biped.fitting.outline import FAR_THIGH, PART_COUNT, TRUNK, draw_part
from gaitviewer.biped.fitting.proposals import POSE_PARTS, POSE_STEPS
from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.silhouette.walk import CROP_WIDTH

# numba notices a change only in a kernel's own file. As a default argument this puts the others in its cache key.
_COMPILED_IN = ("bands.py", "../body.py", "energy.py", "proposals.py", "outline.py", "../projection.py")
_SOURCES = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _COMPILED_IN))

# Kernels that allocate nothing can do without counting references to the dozen arrays that each call passes.
_inner_kernel = njit(nogil=True, fastmath=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]

_LEAP_SHARE, _LEAP_SIZE = 0.2, 4.0  # some proposals are long, to get out of a wrong hollow


@njit(nogil=True, fastmath=True, error_model="numpy", inline="always")
def _step_size() -> float:
    size = np.random.random() * 2 - 1  # noqa: NPY002  numba's own generator, one for each thread
    return 1.7 * size * (_LEAP_SIZE if np.random.random() < _LEAP_SHARE else 1.0)  # noqa: NPY002


@njit(nogil=True, fastmath=True, error_model="numpy", inline="always")
def _accepts(rise: float, temperature: float) -> bool:
    return rise <= 0 or (rise < 12 * temperature and np.random.random() < math.exp(-rise / temperature))  # noqa: NPY002


@_inner_kernel
def _draw(canvas: Canvas, pose: Floats, shape: Floats, view: Floats, first: int, end: int) -> tuple[int, int]:
    """Draw these parts into their other slots. Returns the bands that they left or entered."""
    if first < TRUNK:
        place_leg(pose, shape, view, canvas.joints, True)
    if first <= TRUNK < end:
        place_upper_body(pose, shape, view, canvas.joints)
    if end > FAR_THIGH:
        place_leg(pose, shape, view, canvas.joints, False)
    top, bottom = BAND_COUNT, 0
    for part in range(first, end):
        slot = canvas.slots[part] = 1 - canvas.slots[part]
        draw_part(part, canvas.joints, shape, canvas.spans[part, slot], canvas.bands[part, slot], canvas.corners)
        top = min(top, canvas.bands[part, 0, 0], canvas.bands[part, 1, 0])
        bottom = max(bottom, canvas.bands[part, 0, 1], canvas.bands[part, 1, 1])
    return top, bottom


@_inner_kernel
def _cost(evidence: Evidence, frame: int, canvas: Canvas, top: int, bottom: int, slot: int) -> tuple[float, float]:
    costs = canvas.band_costs[slot]
    cost_bands(evidence, frame, canvas, top, bottom, costs)
    cost, area = 0.0, 0.0
    for band in range(np.uint64(top), np.uint64(bottom)):
        cost, area = cost + costs[band, 0], area + costs[band, 1]
    return cost, area


@_inner_kernel
def _frame_energy(evidence: Evidence, prior: Prior, frame: int, canvas: Canvas, pose: Floats, shape: Floats) -> float:
    _draw(canvas, pose, shape, evidence.views[frame], 0, PART_COUNT)
    cost, area = _cost(evidence, frame, canvas, 0, BAND_COUNT, 0)
    return picture_energy(evidence, frame, cost, area) + target_energy(prior, frame, canvas.joints)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sample_poses(
    evidence: Evidence,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    schedule: Floats,
    repeats: int,
    seed: int,
    sources: int = _SOURCES,
) -> None:
    """Improve these frames of `poses` in place: one sweep for each line of `schedule` (temperature, step size)."""
    np.random.seed(seed)  # noqa: NPY002
    canvas, smoothest, trial = new_canvas(), np.zeros(body.POSE_SIZE), np.zeros(body.POSE_SIZE)
    kept_joints = canvas.joints.copy()
    for sweep in range(len(schedule)):
        for frame in frames[::-1] if sweep % 2 else frames[::1]:
            _visit(
                evidence, prior, shape, poses, frame, schedule[sweep], repeats, canvas, smoothest, trial, kept_joints
            )


@_inner_kernel
def _visit(
    evidence: Evidence,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frame: int,
    heat: Floats,
    repeats: int,
    canvas: Canvas,
    smoothest: Floats,
    trial: Floats,
    kept_joints: Floats,
) -> None:
    pose, view, band_costs = poses[frame], evidence.views[frame], canvas.band_costs
    stiffness = smoothest_departure(prior, poses, frame, smoothest)
    _draw(canvas, pose, shape, view, 0, PART_COUNT)
    _copy(canvas.joints, kept_joints, 0, body.JOINT_COUNT)
    cost, area = _cost(evidence, frame, canvas, 0, BAND_COUNT, 0)
    energy = picture_energy(evidence, frame, cost, area) + target_energy(prior, frame, canvas.joints)
    energy += pose_energy(prior, frame, pose, smoothest, stiffness)
    for proposal in range(repeats * len(POSE_STEPS)):
        move = proposal % len(POSE_STEPS)
        size = heat[1] * _step_size()
        for value in range(body.POSE_SIZE):
            trial[value] = pose[value] + size * POSE_STEPS[move, value]
        top, bottom = _draw(canvas, trial, shape, view, POSE_PARTS[move, 0], POSE_PARTS[move, 1])
        new_cost, new_area = _cost(evidence, frame, canvas, top, bottom, 1)
        new_cost, new_area = new_cost + cost, new_area + area
        for band in range(np.uint64(top), np.uint64(bottom)):
            new_cost, new_area = new_cost - band_costs[0, band, 0], new_area - band_costs[0, band, 1]
        new_energy = picture_energy(evidence, frame, new_cost, new_area) + target_energy(prior, frame, canvas.joints)
        new_energy += pose_energy(prior, frame, trial, smoothest, stiffness)
        if _accepts(new_energy - energy, heat[0]):
            energy, cost, area = new_energy, new_cost, new_area
            for value in range(body.POSE_SIZE):
                pose[value] = trial[value]
            _copy(band_costs[1], band_costs[0], top, bottom)
            _copy(canvas.joints, kept_joints, 0, body.JOINT_COUNT)
        else:
            for part in range(POSE_PARTS[move, 0], POSE_PARTS[move, 1]):
                canvas.slots[part] = 1 - canvas.slots[part]
            _copy(kept_joints, canvas.joints, 0, body.JOINT_COUNT)


@njit(nogil=True, inline="always")
def _copy(source: Floats, target: Floats, first: int, end: int) -> None:
    for band in range(first, end):
        target[band, 0], target[band, 1] = source[band, 0], source[band, 1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sample_shape(
    evidence: Evidence,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    belief: Floats,
    steps: Floats,
    repeats: int,
    temperature: float,
    seed: int,
    sources: int = _SOURCES,
) -> None:
    """Improve `shape` in place on the mean energy of these frames. `belief` is a mean and a weight for each value."""
    np.random.seed(seed)  # noqa: NPY002
    canvas, pose, trial, energy = new_canvas(), np.zeros(body.POSE_SIZE), shape.copy(), np.inf
    for proposal in range(-1, repeats * len(steps)):
        step = steps[proposal % len(steps)]
        size = _step_size() if proposal >= 0 else 0.0
        new_energy = 0.0
        for value in range(len(shape)):
            trial[value] = shape[value] + size * step[value]
            new_energy += belief[1, value] * (trial[value] - belief[0, value]) ** 2
        for frame in frames:
            _follow(poses[frame], shape, trial, size * step[-2], size * step[-1], pose)
            new_energy += _frame_energy(evidence, prior, frame, canvas, pose, trial) / len(frames)
        if proposal < 0 or _accepts(new_energy - energy, temperature):
            for frame in range(len(poses)):
                _follow(poses[frame], shape, trial, size * step[-2], size * step[-1], poses[frame])
            energy = new_energy
            for value in range(len(shape)):
                shape[value] = trial[value]


@_inner_kernel
def _follow(pose: Floats, shape: Floats, new_shape: Floats, dx: float, dy: float, new_pose: Floats) -> None:
    """The pose that, with the hip shifted and the new lengths, keeps the legs on the lines that they were on."""
    longer = new_shape[body.THIGH] - shape[body.THIGH]
    for value in range(body.POSE_SIZE):
        new_pose[value] = pose[value]
    if dx or dy or longer:
        new_pose[body.X], new_pose[body.Y] = pose[body.X] + dx, pose[body.Y] + dy
        for thigh in (body.NEAR_THIGH, body.FAR_THIGH):
            upper, lower = pose[thigh], pose[thigh + 1]
            turn = (dy * math.sin(upper) - dx * math.cos(upper)) / new_shape[body.THIGH]
            slide = longer + dx * math.sin(upper) + dy * math.cos(upper)
            new_pose[thigh] = upper + turn
            new_pose[thigh + 1] = lower - slide * math.sin(upper - lower) / new_shape[body.SHANK]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def energies(
    evidence: Evidence, prior: Prior, shape: Floats, poses: Floats, frames: Ints, sources: int = _SOURCES
) -> Floats:
    """What the picture and the targets charge for each pose, taken as that of the frame beside it."""
    canvas, result = new_canvas(), np.empty(len(frames))
    for index in range(len(frames)):
        result[index] = _frame_energy(evidence, prior, frames[index], canvas, poses[index], shape)
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def skeletons(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Floats:
    """Joints (n, JOINT_COUNT, 4): crop x and y, then forwards and down from the hip in the sagittal plane."""
    canvas, result = new_canvas(), np.empty((len(poses), body.JOINT_COUNT, 4))
    for frame in range(len(poses)):
        _draw(canvas, poses[frame], shape, views[frame], 0, PART_COUNT)
        for joint in range(body.JOINT_COUNT):
            for column in range(4):
                result[frame, joint, column] = canvas.joints[joint, column]
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def paint(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Array:
    """Pictures (n, band, column) in which bit k is set where part k is."""
    canvas, result = new_canvas(), np.zeros((len(poses), BAND_COUNT, CROP_WIDTH), np.uint8)
    for frame in range(len(poses)):
        _draw(canvas, poses[frame], shape, views[frame], 0, PART_COUNT)
        for part in range(PART_COUNT):
            slot = canvas.slots[part]
            for band in range(canvas.bands[part, slot, 0], canvas.bands[part, slot, 1]):
                left, right = canvas.spans[part, slot, band, 0], canvas.spans[part, slot, band, 1]
                for column in range(max(round(left), 0), min(round(right), CROP_WIDTH)):
                    result[frame, band, column] |= 1 << part
    return result
