"""Annealed Metropolis-Hastings over poses and over the shape. Every fit in the package goes through it.

Random numbers come from the caller's seed, so the same input gives the same result.
"""

import math
import zlib
from pathlib import Path

import numpy as np
from numba import njit

from gaitviewer.biped import body
from gaitviewer.biped.body import measure_overextension, place_joints
from gaitviewer.biped.fitting.bands import BAND_COUNT
from gaitviewer.biped.fitting.energy import (
    LIMIT_COST,
    Likelihood,
    Prior,
    Raster,
    create_raster,
    find_smoothest_departure,
    score_bands,
    score_change,
    score_picture,
    score_targets,
)
from gaitviewer.biped.fitting.outline import PART_COUNT, draw_part
from gaitviewer.biped.fitting.proposals import ALL_JOINTS, ALL_PARTS, IS_TILT, POSE_MOVED, POSE_STEPS
from gaitviewer.biped.projection import FORWARD, LATERAL, SAGITTAL_SHARE, TILTS_SHOW_BELOW
from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.silhouette.walk import CROP_WIDTH

# numba notices a change only in a kernel's own file. As a default argument this puts the others in its cache key.
_COMPILED_IN = (
    "bands.py",
    "../body.py",
    "energy.py",
    "proposals.py",
    "outline.py",
    "../projection.py",
    "../../skeleton.py",
)
_SOURCES = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _COMPILED_IN))

# Kernels that allocate nothing can do without counting references to the dozen arrays that each call passes.
_inner_kernel = njit(nogil=True, fastmath=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]

_LEAP_SHARE, _LEAP_SIZE = 0.2, 4.0  # some proposals are long, to get out of a wrong hollow
_STEP_REACH = 1.7  # of a uniform proposal, which then has about the variance of its step
_HOPELESS = 12  # temperatures; a greater rise is not worth a random number


@njit(nogil=True, fastmath=True, error_model="numpy", inline="always")
def _draw_step_size() -> float:
    size = np.random.random() * 2 - 1  # noqa: NPY002  numba's own generator, one for each thread
    return _STEP_REACH * size * (_LEAP_SIZE if np.random.random() < _LEAP_SHARE else 1.0)  # noqa: NPY002


@njit(nogil=True, fastmath=True, error_model="numpy", inline="always")
def _accepts(rise: float, temperature: float) -> bool:
    return rise <= 0 or (rise < _HOPELESS * temperature and np.random.random() < math.exp(-rise / temperature))  # noqa: NPY002


@_inner_kernel
def _draw(raster: Raster, pose: Floats, shape: Floats, view: Floats, joints: int, parts: int) -> tuple[int, int]:
    """Draw the parts whose bits are set into their other slots. Return the bands that they left or entered."""
    place_joints(pose, shape, view, raster.joints, joints)
    top, bottom = BAND_COUNT, 0
    for part in range(PART_COUNT):
        if not parts >> part & 1:
            continue
        slot = raster.slots[part] = 1 - raster.slots[part]
        draw_part(part, raster.joints, shape, view, raster.spans[part, slot], raster.bands[part, slot], raster.corners)
        top = min(top, raster.bands[part, 0, 0], raster.bands[part, 1, 0])
        bottom = max(bottom, raster.bands[part, 0, 1], raster.bands[part, 1, 1])
    return top, bottom


@_inner_kernel
def _sum_costs(
    likelihood: Likelihood, frame: int, raster: Raster, top: int, bottom: int, slot: int
) -> tuple[float, float]:
    costs = raster.band_costs[slot]
    score_bands(likelihood, frame, raster, top, bottom, costs)
    cost, area = 0.0, 0.0
    for band in range(np.uint64(top), np.uint64(bottom)):
        cost, area = cost + costs[band, 0], area + costs[band, 1]
    return cost, area


@_inner_kernel
def _score_frame(
    likelihood: Likelihood, prior: Prior, frame: int, raster: Raster, pose: Floats, shape: Floats
) -> float:
    _draw(raster, pose, shape, likelihood.views[frame], ALL_JOINTS, ALL_PARTS)
    cost, area = _sum_costs(likelihood, frame, raster, 0, BAND_COUNT, 0)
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
    _draw(raster, pose, shape, view, ALL_JOINTS, ALL_PARTS)
    _copy(raster.joints, kept_joints, 0, body.JOINT_COUNT)
    cost, area = _sum_costs(likelihood, frame, raster, 0, BAND_COUNT, 0)
    energy = score_picture(likelihood, frame, cost, area) + score_targets(prior, frame, raster.joints)
    energy += LIMIT_COST * measure_overextension(pose)
    tilts_show = view[SAGITTAL_SHARE] < TILTS_SHOW_BELOW and shape[body.HALF_BREADTH] > 0
    for proposal in range(repeats * len(POSE_STEPS)):
        move = proposal % len(POSE_STEPS)
        if IS_TILT[move] and not tilts_show:
            continue
        size, step = heat[1] * _draw_step_size(), POSE_STEPS[move]
        for value in range(body.POSE_SIZE):
            trial[value] = pose[value] + size * step[value]
        if step[body.X]:  # the limbs turn against the hip's shift, so that knees or ankles stay where they are seen
            for value in range(body.TRUNK, body.TRUNK_TILT):
                trial[value] = pose[value] + size * step[value] * view[FORWARD]
                trial[value + body.TO_TILT] += size * step[value] * view[LATERAL] * body.TO_RIGHT[value] * tilts_show
        top, bottom = _draw(raster, trial, shape, view, POSE_MOVED[move, 0], POSE_MOVED[move, 1])
        new_cost, new_area = _sum_costs(likelihood, frame, raster, top, bottom, 1)
        new_cost, new_area = new_cost + cost, new_area + area
        for band in range(np.uint64(top), np.uint64(bottom)):
            new_cost, new_area = new_cost - band_costs[0, band, 0], new_area - band_costs[0, band, 1]
        new_energy = score_picture(likelihood, frame, new_cost, new_area) + score_targets(prior, frame, raster.joints)
        new_energy += LIMIT_COST * measure_overextension(trial)
        if _accepts(new_energy - energy + score_change(prior, frame, pose, trial, smoothest, stiffness), heat[0]):
            energy, cost, area = new_energy, new_cost, new_area
            for value in range(body.POSE_SIZE):
                pose[value] = trial[value]
            _copy(band_costs[1], band_costs[0], top, bottom)
            _copy(raster.joints, kept_joints, 0, body.JOINT_COUNT)
        else:
            for part in range(PART_COUNT):
                raster.slots[part] ^= POSE_MOVED[move, 1] >> part & 1
            _copy(kept_joints, raster.joints, 0, body.JOINT_COUNT)


@njit(nogil=True, inline="always")
def _copy(source: Floats, target: Floats, first: int, end: int) -> None:
    for row in range(first, end):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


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
    """Improve `shape` in place on the mean energy of these frames. Its prior is a mean and a weight for each."""
    np.random.seed(seed)  # noqa: NPY002
    raster, pose, trial, energy = create_raster(), np.zeros(body.POSE_SIZE), shape.copy(), np.inf
    for proposal in range(-1, repeats * len(steps)):
        step = steps[proposal % len(steps)]
        size = _draw_step_size() if proposal >= 0 else 0.0
        new_energy = 0.0
        for value in range(len(shape)):
            trial[value] = shape[value] + size * step[value]
            new_energy += shape_prior[1, value] * (trial[value] - shape_prior[0, value]) ** 2
        for frame in frames:
            _follow(poses[frame], likelihood.views[frame], shape, trial, size * step[-2], size * step[-1], pose)
            new_energy += _score_frame(likelihood, prior, frame, raster, pose, trial) / len(frames)
        if proposal < 0 or _accepts(new_energy - energy, temperature):
            for frame in range(len(poses)):
                _follow(
                    poses[frame], likelihood.views[frame], shape, trial, size * step[-2], size * step[-1], poses[frame]
                )
            energy = new_energy
            for value in range(len(shape)):
                shape[value] = trial[value]


@_inner_kernel
def _follow(pose: Floats, view: Floats, shape: Floats, new_shape: Floats, dx: float, dy: float, new: Floats) -> None:
    """Write the pose that, with the hip shifted and the new lengths, keeps the legs on their lines."""
    longer = new_shape[body.THIGH_LENGTH] - shape[body.THIGH_LENGTH]
    for value in range(body.POSE_SIZE):
        new[value] = pose[value]
    twist = new_shape[body.PELVIS_TWIST] - shape[body.PELVIS_TWIST]
    if dx or dy or longer or twist:
        new[body.X], new[body.Y] = pose[body.X] + dx * view[FORWARD], pose[body.Y] + dy
        for side in range(2):
            upper, lower = pose[body.THIGHS[side]], pose[body.SHANKS[side]]
            ahead = dx + (2 * side - 1) * twist
            turn = (dy * math.sin(upper) - ahead * math.cos(upper)) / new_shape[body.THIGH_LENGTH]
            slide = longer + ahead * math.sin(upper) + dy * math.cos(upper)
            new[body.THIGHS[side]] = upper + turn
            new[body.SHANKS[side]] = lower - slide * math.sin(upper - lower) / new_shape[body.SHANK_LENGTH]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def score_poses(
    likelihood: Likelihood, prior: Prior, shape: Floats, poses: Floats, frames: Ints, sources: int = _SOURCES
) -> Floats:
    """Return what the picture and the targets charge for each pose, taken as that of the frame beside it."""
    raster, result = create_raster(), np.empty(len(frames))
    for index in range(len(frames)):
        result[index] = _score_frame(likelihood, prior, frames[index], raster, poses[index], shape)
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def compute_joints(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Floats:
    """Return (n, JOINT_COUNT, len(JOINT_COLUMNS))."""
    raster, result = create_raster(), np.empty((len(poses), body.JOINT_COUNT, body.RIGHTWARD + 1))
    for frame in range(len(poses)):
        _draw(raster, poses[frame], shape, views[frame], ALL_JOINTS, ALL_PARTS)
        _copy(raster.joints, result[frame], 0, body.JOINT_COUNT)
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def render_parts(views: Floats, shape: Floats, poses: Floats, sources: int = _SOURCES) -> Array:
    """Return pictures (n, band, column) in which bit k is set where part k is."""
    raster, result = create_raster(), np.zeros((len(poses), BAND_COUNT, CROP_WIDTH), np.uint16)
    for frame in range(len(poses)):
        _draw(raster, poses[frame], shape, views[frame], ALL_JOINTS, ALL_PARTS)
        for part in range(PART_COUNT):
            slot = raster.slots[part]
            for band in range(raster.bands[part, slot, 0], raster.bands[part, slot, 1]):
                left, right = raster.spans[part, slot, band, 0], raster.spans[part, slot, band, 1]
                for column in range(max(round(left), 0), min(round(right), CROP_WIDTH)):
                    result[frame, band, column] |= 1 << part
    return result
