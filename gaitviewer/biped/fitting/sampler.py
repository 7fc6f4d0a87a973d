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
    Likelihood,
    Prior,
    Raster,
    create_raster,
    find_smoothest_departure,
    score_bands,
    score_picture,
    score_pose,
    score_targets,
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
def _draw(raster: Raster, pose: Floats, shape: Floats, view: Floats, first: int, end: int) -> tuple[int, int]:
    """Draw these parts into their other slots. Returns the bands that they left or entered."""
    if first < TRUNK:
        place_leg(pose, shape, view, raster.joints, True)
    if first <= TRUNK < end:
        place_upper_body(pose, shape, view, raster.joints)
    if end > FAR_THIGH:
        place_leg(pose, shape, view, raster.joints, False)
    top, bottom = BAND_COUNT, 0
    for part in range(first, end):
        slot = raster.slots[part] = 1 - raster.slots[part]
        draw_part(part, raster.joints, shape, raster.spans[part, slot], raster.bands[part, slot], raster.corners)
        top = min(top, raster.bands[part, 0, 0], raster.bands[part, 1, 0])
        bottom = max(bottom, raster.bands[part, 0, 1], raster.bands[part, 1, 1])
    return top, bottom


@_inner_kernel
def _cost(likelihood: Likelihood, frame: int, raster: Raster, top: int, bottom: int, slot: int) -> tuple[float, float]:
    costs = raster.band_costs[slot]
    score_bands(likelihood, frame, raster, top, bottom, costs)
    cost, area = 0.0, 0.0
    for band in range(np.uint64(top), np.uint64(bottom)):
        cost, area = cost + costs[band, 0], area + costs[band, 1]
    return cost, area


@_inner_kernel
def _frame_energy(
    likelihood: Likelihood, prior: Prior, frame: int, raster: Raster, pose: Floats, shape: Floats
) -> float:
    _draw(raster, pose, shape, likelihood.views[frame], 0, PART_COUNT)
    cost, area = _cost(likelihood, frame, raster, 0, BAND_COUNT, 0)
    return score_picture(likelihood, frame, cost, area) + score_targets(prior, frame, raster.joints)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sample_poses(
    likelihood: Likelihood,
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
    raster, smoothest, trial = create_raster(), np.zeros(body.POSE_SIZE), np.zeros(body.POSE_SIZE)
    kept_joints = raster.joints.copy()
    for sweep in range(len(schedule)):
        for frame in frames[::-1] if sweep % 2 else frames[::1]:
            _visit(
                likelihood, prior, shape, poses, frame, schedule[sweep], repeats, raster, smoothest, trial, kept_joints
            )


@_inner_kernel
def _visit(
    likelihood: Likelihood,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frame: int,
    heat: Floats,
    repeats: int,
    raster: Raster,
    smoothest: Floats,
    trial: Floats,
    kept_joints: Floats,
) -> None:
    pose, view, band_costs = poses[frame], likelihood.views[frame], raster.band_costs
    stiffness = find_smoothest_departure(prior, poses, frame, smoothest)
    _draw(raster, pose, shape, view, 0, PART_COUNT)
    _copy(raster.joints, kept_joints, 0, body.JOINT_COUNT)
    cost, area = _cost(likelihood, frame, raster, 0, BAND_COUNT, 0)
    energy = score_picture(likelihood, frame, cost, area) + score_targets(prior, frame, raster.joints)
    energy += score_pose(prior, frame, pose, smoothest, stiffness)
    for proposal in range(repeats * len(POSE_STEPS)):
        move = proposal % len(POSE_STEPS)
        size = heat[1] * _step_size()
        for value in range(body.POSE_SIZE):
            trial[value] = pose[value] + size * POSE_STEPS[move, value]
        top, bottom = _draw(raster, trial, shape, view, POSE_PARTS[move, 0], POSE_PARTS[move, 1])
        new_cost, new_area = _cost(likelihood, frame, raster, top, bottom, 1)
        new_cost, new_area = new_cost + cost, new_area + area
        for band in range(np.uint64(top), np.uint64(bottom)):
            new_cost, new_area = new_cost - band_costs[0, band, 0], new_area - band_costs[0, band, 1]
        new_energy = score_picture(likelihood, frame, new_cost, new_area) + score_targets(prior, frame, raster.joints)
        new_energy += score_pose(prior, frame, trial, smoothest, stiffness)
        if _accepts(new_energy - energy, heat[0]):
            energy, cost, area = new_energy, new_cost, new_area
            for value in range(body.POSE_SIZE):
                pose[value] = trial[value]
            _copy(band_costs[1], band_costs[0], top, bottom)
            _copy(raster.joints, kept_joints, 0, body.JOINT_COUNT)
        else:
            for part in range(POSE_PARTS[move, 0], POSE_PARTS[move, 1]):
                raster.slots[part] = 1 - raster.slots[part]
            _copy(kept_joints, raster.joints, 0, body.JOINT_COUNT)


@njit(nogil=True, inline="always")
def _copy(source: Floats, target: Floats, first: int, end: int) -> None:
    for band in range(first, end):
        target[band, 0], target[band, 1] = source[band, 0], source[band, 1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sample_shape(
    likelihood: Likelihood,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    shape_prior: Floats,
    steps: Floats,
    repeats: int,
    temperature: float,
    seed: int,
    sources: int = _SOURCES,
) -> None:
    """Improve `shape` in place on the mean energy of these frames. `belief` is a mean and a weight for each value."""
    np.random.seed(seed)  # noqa: NPY002
    raster, pose, trial, energy = create_raster(), np.zeros(body.POSE_SIZE), shape.copy(), np.inf
    for proposal in range(-1, repeats * len(steps)):
        step = steps[proposal % len(steps)]
        size = _step_size() if proposal >= 0 else 0.0
        new_energy = 0.0
        for value in range(len(shape)):
            trial[value] = shape[value] + size * step[value]
            new_energy += shape_prior[1, value] * (trial[value] - shape_prior[0, value]) ** 2
        for frame in frames:
            _follow(poses[frame], shape, trial, size * step[-2], size * step[-1], pose)
            new_energy += _frame_energy(likelihood, prior, frame, raster, pose, trial) / len(frames)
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
def score_poses(
    likelihood: Likelihood, prior: Prior, shape: Floats, poses: Floats, frames: Ints, sources: int = _SOURCES
) -> Floats:
    """What the picture and the targets charge for each pose, taken as that of the frame beside it."""
    raster, result = create_raster(), np.empty(len(frames))
    for index in range(len(frames)):
        result[index] = _frame_energy(likelihood, prior, frames[index], raster, poses[index], shape)
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def compute_joints(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Floats:
    """Joints (n, JOINT_COUNT, 4): crop x and y, then forwards and down from the hip in the sagittal plane."""
    raster, result = create_raster(), np.empty((len(poses), body.JOINT_COUNT, 4))
    for frame in range(len(poses)):
        _draw(raster, poses[frame], shape, views[frame], 0, PART_COUNT)
        for joint in range(body.JOINT_COUNT):
            for column in range(4):
                result[frame, joint, column] = raster.joints[joint, column]
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def render_parts(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Array:
    """Pictures (n, band, column) in which bit k is set where part k is."""
    raster, result = create_raster(), np.zeros((len(poses), BAND_COUNT, CROP_WIDTH), np.uint8)
    for frame in range(len(poses)):
        _draw(raster, poses[frame], shape, views[frame], 0, PART_COUNT)
        for part in range(PART_COUNT):
            slot = raster.slots[part]
            for band in range(raster.bands[part, slot, 0], raster.bands[part, slot, 1]):
                left, right = raster.spans[part, slot, band, 0], raster.spans[part, slot, band, 1]
                for column in range(max(round(left), 0), min(round(right), CROP_WIDTH)):
                    result[frame, band, column] |= 1 << part
    return result
