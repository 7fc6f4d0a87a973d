"""Counting steps with the body. The search counts them by the legs' spread, which a hidden leg upsets."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from gaitviewer.biped.fitting.appearance import NO_COLOURS
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.facing import goes_backwards, reverse_time
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.priors import (
    build_flat_prior,
)
from gaitviewer.biped.fitting.sampler import score_poses
from gaitviewer.biped.fitting.sides import FLAT_SHAPE
from gaitviewer.biped.fitting.start import Start, search_rough_start
from gaitviewer.biped.projection import (
    compute_views,
)
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.common.kernels import kernel
from gaitviewer.common.smoothing import smooth
from gaitviewer.silhouette.walk import Walk

_TRIED_PHASES, _PATH_PHASES = 12, 96  # in a step
_PACES = np.geomspace(0.7, 1.4, 11)  # against the pace that the search found
_CHUNK_FRAMES = 256
_SMOOTHING_STEPS = 0.25
_HALF_TRUSTED = 70.0  # pixels more than usual that even the best phase leaves unexplained
_IRREGULARITY = 0.06  # steps by which one step's time may stray, for the price of one pixel in each of its frames
_MISCOUNT_STEPS = 0.15  # less than this the fit mends by itself


def recount_steps(walk: Walk) -> Walk:
    """Return the walk with the step phase at which a rough body best explains its silhouettes."""
    if walk.step_signal != "spread":  # a typical cycle cannot count steps that it does not resemble
        return walk
    if goes_backwards(walk):
        return reverse_time(recount_steps(reverse_time(walk)))
    for _ in range(2):  # a wrong count can also have named the gait wrongly
        phase = _find_step_phase(walk)
        if np.abs(phase - walk.step_phase).max() < _MISCOUNT_STEPS:
            break
        walk = replace(walk, step_phase=phase)
    return walk


def _find_step_phase(walk: Walk) -> Floats:
    start = search_rough_start(walk, FLAT_SHAPE)[0]
    costs = _score_phases(walk, start)
    step_frames = count_cycle_frames(walk.step_phase)
    usual = median_filter(np.diff(walk.step_phase), 2 * round(2 * step_frames) + 1, mode="reflect")
    stiffness = (step_frames / _IRREGULARITY / _PATH_PHASES) ** 2
    _, path = min(
        (_find_best_path(costs, _PATH_PHASES * pace * usual, stiffness) for pace in _PACES), key=lambda p: p[0]
    )
    steady = np.linspace(0, np.ptp(path), len(path))
    phase = (steady + smooth(path - steady, _SMOOTHING_STEPS * step_frames)) / _PATH_PHASES
    # Whole steps count for nothing, and what is common to all frames is the start's own error.
    offset = np.angle(np.mean(np.exp(2j * np.pi * (walk.step_phase - phase)))) / (2 * np.pi)
    return phase + offset * (abs(offset) < _MISCOUNT_STEPS) + np.round(walk.step_phase[0] - phase[0] - offset)


def _score_phases(walk: Walk, start: Start) -> Floats:
    """Return (frame, _PATH_PHASES): how much worse than the best each phase explains a frame, as far as trusted."""
    tried, views = np.arange(_TRIED_PHASES) / _TRIED_PHASES, compute_views(walk)
    parts = []
    for first in range(0, len(walk), _CHUNK_FRAMES):
        observed = Observations(
            replace(walk, pictures=None), views, slice(first, min(first + _CHUNK_FRAMES, len(walk)))
        )
        frames, likelihood = np.repeat(np.arange(len(observed)), _TRIED_PHASES), observed.build_likelihood(NO_COLOURS)
        poses = start.build_poses(np.tile(tried / 2 + start.lag, len(observed)), FLAT_SHAPE, observed.views[frames])
        parts.append(score_poses(likelihood, build_flat_prior(len(observed)), FLAT_SHAPE, poses, frames))
    costs = np.concatenate(parts).reshape(len(walk), _TRIED_PHASES)
    least = costs.min(axis=1, keepdims=True)
    trust = 1 / (1 + (np.maximum(least - np.median(least), 0) / _HALF_TRUSTED) ** 4)
    between = np.array(
        [np.interp(np.arange(_PATH_PHASES) / _PATH_PHASES, tried, one, period=1) for one in np.eye(_TRIED_PHASES)]
    )
    return trust * (costs - least) @ between


def _find_best_path(costs: Floats, advances: Floats, stiffness: float) -> tuple[float, Floats]:
    """Return the cost and the path round the circle of phases that best keeps to the expected advances (Viterbi)."""
    totals, path = costs.copy(), np.empty(len(costs))
    usual = np.diff(np.floor(np.cumsum(advances) + 0.5), prepend=0).astype(np.int64)
    _run_viterbi(totals, usual, stiffness, np.zeros(costs.shape, np.int64), path)
    return totals[-1].min(), path


@kernel
def _run_viterbi(totals: Floats, usual: Ints, stiffness: float, taken: Ints, path: Floats) -> None:
    frames, count = totals.shape
    for frame in range(1, frames):
        expected = usual[frame - 1]
        for phase in range(count):
            best = 1e30
            for advance in range(expected // 2, expected + expected // 2 + 2):
                total = totals[frame - 1, (phase - advance) % _PATH_PHASES] + stiffness * (advance - expected) ** 2
                if total < best:
                    best, taken[frame, phase] = total, advance
            totals[frame, phase] += best
    place = 0
    for phase in range(count):
        place = phase if totals[-1, phase] < totals[-1, place] else place
    for frame in range(frames - 1, -1, -1):
        path[frame] = place
        place -= taken[frame, place % _PATH_PHASES]
