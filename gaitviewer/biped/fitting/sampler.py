"""Annealed Metropolis-Hastings over poses and over the shape. Every fit in the package goes through it.

It is Gustafson's guided walk (1998): a move goes on the same way after a success and turns round after a failure,
which samples the same distribution in fewer steps.
Random numbers come from the caller's seed, so the same input gives the same result.
"""

import math
import zlib
from pathlib import Path

import numpy as np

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
from gaitviewer.biped.fitting.proposals import IS_TILT, MOVED, NEW_POSE, POSE_STEPS
from gaitviewer.biped.projection import FORWARD, LATERAL, SAGITTAL_SHARE, TILTS_SHOW_BELOW
from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.common.kernels import inlined_kernel, inner_kernel, kernel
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


_LEAP_SHARE, _LEAP_SIZE = 0.2, 4.0  # some proposals are long, to get out of a wrong hollow
_STEP_REACH = 1.7  # of a uniform proposal, which then has about the variance of its step

_FEWEST_JUDGES, _SURELY = 3, 1.5  # frames, and standard errors, by which a step of the shape is refused early
_HOPELESS = 12  # temperatures; a greater rise is not worth a random number


def sample_poses(
    likelihood: Likelihood,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    schedule: Floats,
    repeats: int,
    seed: int,
) -> None:
    """Improve these frames of `poses` in place: one sweep for each line of `schedule` (temperature, step size)."""
    _sample_poses(likelihood, prior, shape, poses, frames, schedule, repeats, int(seed), create_raster())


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
) -> None:
    """Improve `shape` in place on the mean energy of these frames. Its prior is a mean and a weight for each."""
    _sample_shape(
        likelihood,
        prior,
        shape,
        poses,
        frames,
        shape_prior,
        steps,
        repeats,
        temperature,
        seed,
        shape.copy(),
        np.zeros((2, len(frames))),
        create_raster(),
    )


def score_poses(likelihood: Likelihood, prior: Prior, shape: Floats, poses: Floats, frames: Ints) -> Floats:
    """Return what the picture and the targets charge for each pose, taken as that of the frame beside it."""
    energies, frames = np.empty(len(frames)), np.ascontiguousarray(frames)
    _score_poses(likelihood, prior, shape, np.ascontiguousarray(poses), frames, energies, create_raster())
    return energies


def compute_joints(views: Floats, shape: Floats, poses: Floats) -> Floats:
    """Return (n, JOINT_COUNT, len(JOINT_COLUMNS))."""
    joints = np.empty((len(poses), body.JOINT_COUNT, len(body.JOINT_COLUMNS)))
    _place_all_joints(views, shape, poses, joints)
    return joints


def render_parts(views: Floats, shape: Floats, poses: Floats) -> Array:
    """Return pictures (n, band, column) in which bit k is set where part k is."""
    pictures = np.zeros((len(poses), BAND_COUNT, CROP_WIDTH), np.uint16)
    _render_parts(views, shape, poses, pictures, create_raster())
    return pictures


def is_loaded() -> bool:
    """Return whether this process has the sampler's compiled code already."""
    return bool(_score_poses.signatures)


@inlined_kernel
def _draw_step_size(way: float) -> float:
    """Return a size with the sign of `way`, or with either if that is 0."""
    size = np.random.random() * 2 - 1  # noqa: NPY002  numba's own generator, one for each thread
    size = math.copysign(size, way) if way else size
    return _STEP_REACH * size * (_LEAP_SIZE if np.random.random() < _LEAP_SHARE else 1.0)  # noqa: NPY002


@inlined_kernel
def _accepts(rise: float, temperature: float) -> bool:
    return rise <= 0 or (rise < _HOPELESS * temperature and np.random.random() < math.exp(-rise / temperature))  # noqa: NPY002


@inner_kernel
def _draw(raster: Raster, pose: Floats, shape: Floats, view: Floats, move: int) -> tuple[int, int]:
    """Draw the parts that a move displaces into their other slots. Return the bands that they left or entered."""
    place_joints(pose, shape, view, raster.joints, MOVED[move, 0])
    top, bottom = BAND_COUNT, 0
    for part in range(PART_COUNT):
        if not MOVED[move, 1] >> part & 1:
            continue
        slot = raster.slots[part] = 1 - raster.slots[part]
        draw_part(part, raster.joints, shape, view, raster.spans[part, slot], raster.bands[part, slot], raster.corners)
        top = min(top, raster.bands[part, 0, 0], raster.bands[part, 1, 0])
        bottom = max(bottom, raster.bands[part, 0, 1], raster.bands[part, 1, 1])
    return top, bottom


@inner_kernel
def _score(
    likelihood: Likelihood, prior: Prior, frame: int, raster: Raster, pose: Floats, shape: Floats, move: int
) -> float:
    """Return what the picture and the targets charge after a move. The bands' new costs go into the second slot."""
    top, bottom = _draw(raster, pose, shape, likelihood.views[frame], move)
    if move == NEW_POSE:
        top, bottom = 0, BAND_COUNT
    costs = raster.band_costs[1]
    _copy(raster.band_costs[0], costs)
    score_bands(likelihood, frame, raster, top, bottom, costs)
    cost, area = 0.0, 0.0
    for band in range(BAND_COUNT):
        cost, area = cost + costs[band, 0], area + costs[band, 1]
    return score_picture(likelihood, frame, cost, area) + score_targets(prior, frame, raster.joints)


@inlined_kernel
def _copy(source: Floats, target: Floats) -> None:
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


@kernel
def _sample_poses(
    likelihood: Likelihood,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    schedule: Floats,
    repeats: int,
    seed: int,
    raster: Raster,
    sources: int = _SOURCES,
) -> None:
    np.random.seed(seed)  # noqa: NPY002
    trial, smoothest, ways = raster.trial, raster.smoothest, raster.ways
    for visit in range(len(schedule) * len(frames)):
        sweep, turn = divmod(visit, len(frames))
        frame = frames[len(frames) - 1 - turn if sweep % 2 else turn]
        pose, view, energy = poses[frame], likelihood.views[frame], 0.0
        stiffness = find_smoothest_departure(prior, poses, frame, smoothest)
        tilts_show = view[SAGITTAL_SHARE] < TILTS_SHOW_BELOW and shape[body.HALF_BREADTH] > 0
        for proposal in range(-1, repeats * NEW_POSE):
            move = proposal % NEW_POSE if proposal >= 0 else NEW_POSE
            if IS_TILT[move] and not tilts_show:
                continue
            size, step = schedule[sweep, 1] * _draw_step_size(ways[move] * (proposal >= NEW_POSE)), POSE_STEPS[move]
            for value in range(body.POSE_SIZE):
                trial[value] = pose[value] + size * step[value]
            if step[body.X]:  # the limbs turn against the hip's shift, so that knees or ankles stay where they are seen
                for value in range(body.TRUNK, body.TRUNK_TILT):
                    trial[value] = pose[value] + size * step[value] * view[FORWARD]
                    trial[value + body.TO_TILT] += (
                        size * step[value] * view[LATERAL] * body.TO_RIGHT[value] * tilts_show
                    )
            new_energy = _score(likelihood, prior, frame, raster, trial, shape, move)
            new_energy += LIMIT_COST * measure_overextension(trial)
            rise = new_energy - energy + score_change(prior, frame, pose, trial, smoothest, stiffness)
            is_accepted = proposal < 0 or _accepts(rise, schedule[sweep, 0])
            ways[move] = size if is_accepted else -size
            if is_accepted:
                energy = new_energy
                for value in range(body.POSE_SIZE):
                    pose[value] = trial[value]
                _copy(raster.band_costs[1], raster.band_costs[0])
                _copy(raster.joints, raster.kept_joints)
            else:
                for part in range(PART_COUNT):
                    raster.slots[part] ^= MOVED[move, 1] >> part & 1
                _copy(raster.kept_joints, raster.joints)


@kernel
def _sample_shape(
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
    trial: Floats,
    energies: Floats,
    raster: Raster,
    sources: int = _SOURCES,
) -> None:
    np.random.seed(seed)  # noqa: NPY002
    ways, kept, tried = raster.ways, energies[0], energies[1]
    for proposal in range(-1, repeats * len(steps)):
        move = proposal % len(steps)
        size, step, rise = _draw_step_size(ways[move]) if proposal >= 0 else 0.0, steps[move], 0.0
        dx, dy = size * step[-2], size * step[-1]
        for value in range(len(shape)):
            trial[value], mean = shape[value] + size * step[value], shape_prior[0, value]
            rise += shape_prior[1, value] * ((trial[value] - mean) ** 2 - (shape[value] - mean) ** 2)
        total, squares, count, is_hopeless = 0.0, 0.0, 0, False
        while count < len(frames) and not is_hopeless:
            frame = frames[count]
            _follow(poses[frame], likelihood.views[frame], shape, trial, dx, dy, raster.trial)
            tried[count] = _score(likelihood, prior, frame, raster, raster.trial, trial, np.int64(NEW_POSE))
            change = tried[count] - kept[count]
            total, squares, count = total + change, squares + change**2, count + 1
            # Most steps plainly fail on the first few frames.
            error = math.sqrt(max(squares - total**2 / count, 0.0)) / count
            is_hopeless = (
                proposal >= 0
                and _FEWEST_JUDGES <= count < len(frames)
                and rise + total / count > _SURELY * (error + temperature)
            )
        is_accepted = proposal < 0 or (not is_hopeless and _accepts(rise + total / count, temperature))
        ways[move] = size if is_accepted else -size
        if is_accepted:
            for frame in range(len(poses)):
                _follow(poses[frame], likelihood.views[frame], shape, trial, dx, dy, raster.trial)
                for value in range(body.POSE_SIZE):
                    poses[frame, value] = raster.trial[value]
            kept, tried = tried, kept
            for value in range(len(shape)):
                shape[value] = trial[value]


@inner_kernel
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


@kernel
def _score_poses(
    likelihood: Likelihood,
    prior: Prior,
    shape: Floats,
    poses: Floats,
    frames: Ints,
    energies: Floats,
    raster: Raster,
    sources: int = _SOURCES,
) -> None:
    for index in range(len(frames)):
        for value in range(body.POSE_SIZE):
            raster.trial[value] = poses[index, value]
        energies[index] = _score(likelihood, prior, frames[index], raster, raster.trial, shape, np.int64(NEW_POSE))


@kernel
def _place_all_joints(views: Floats, shape: Floats, poses: Floats, joints: Floats, sources: int = _SOURCES) -> None:
    for frame in range(len(poses)):
        place_joints(poses[frame], shape, views[frame], joints[frame], MOVED[NEW_POSE, 0])


@kernel
def _render_parts(
    views: Floats, shape: Floats, poses: Floats, pictures: Array, raster: Raster, sources: int = _SOURCES
) -> None:
    for frame in range(len(poses)):
        for value in range(body.POSE_SIZE):
            raster.trial[value] = poses[frame, value]
        _draw(raster, raster.trial, shape, views[frame], np.int64(NEW_POSE))
        for part in range(PART_COUNT):
            slot = raster.slots[part]
            for band in range(raster.bands[part, slot, 0], raster.bands[part, slot, 1]):
                left, right = raster.spans[part, slot, band, 0], raster.spans[part, slot, band, 1]
                for column in range(int(left + 0.5), int(right + 0.5)):
                    pictures[frame, band, column] |= 1 << part
