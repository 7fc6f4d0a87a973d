"""The phase of the steps, from how far apart the legs are."""

from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.harmonics import build_basis
from gaitviewer.common.smoothing import fit_locally
from gaitviewer.silhouette.walk import BODY_PX, CROP_WIDTH, GROUND_Y

LEG_ROWS = slice(round(GROUND_Y - 0.36 * BODY_PX), round(GROUND_Y - 0.03 * BODY_PX))  # above any shadow on the floor
_STEP_LENGTHS = (0.12, 1.3)  # body heights, from a shuffle to a sprint
_USUAL_STEP, _STEP_VARIETY = 0.42, 0.7  # body heights, and the deviation of its logarithm
_RATES_HZ = (0.6, 5.0)  # steps a second, where no distance says more
_SEARCHED_S = 5.0  # the pace is taken to be steady for this long, to find its rate
_WINDOW_STEPS = (1.0, 0.6, 0.6)  # of each round of demodulation
_SLOWEST_PHASE = 0.2  # of the usual rate; the phase always rises
_HIGHEST_RATE = 0.4  # of the frame rate: safely under Nyquist's limit
_PART_REACH = 1.3  # half lengths either side of a part's centre, so that the parts reach the walk's ends
_MOST_FROM_HALF = 1.5  # of a rate's own power, lest twice the true rate win on its half alone
_PACE_CHANGE, _PEAK_REACH = 0.5, 0.2  # logarithms: how far from the best score's rate a part's, or the walk's, may be


class StepRhythm(NamedTuple):
    phase: Floats  # in steps; whole numbers where the legs are furthest apart
    swing: float  # the amplitude of the legs' spread, in body heights
    regularity: float  # the share of the spread's variance that the rhythm explains


def measure_leg_spread(masks: Pixels) -> Floats:
    """Return the standard deviation of x over the lower legs, in body heights; 0 where there are none."""
    columns = masks[:, LEG_ROWS].sum(axis=1, dtype=float)
    columns /= np.maximum(columns.sum(axis=1, keepdims=True), 1)
    x = np.arange(CROP_WIDTH) / BODY_PX
    return np.sqrt(np.maximum(columns @ x**2 - (columns @ x) ** 2, 0))


def estimate_rhythm(times_s: Floats, spread: Floats, weights: Floats, pace: float | None) -> StepRhythm:
    """Demodulate the spread at its strongest rate. `pace`, in body heights a second, bounds that rate."""
    rates_hz = _estimate_rates(times_s, spread, weights, pace)
    phase = np.concatenate([[0], np.cumsum(np.diff(times_s) * rates_hz[1:])])
    step_s = 1 / float(np.median(rates_hz))
    ones = np.ones(len(phase))
    for steps in _WINDOW_STEPS:
        design = build_basis(phase, 1)
        wave = fit_locally(times_s, design, spread, weights, steps * step_s)
        lag = np.unwrap(np.arctan2(wave[:, 2], wave[:, 1])) / (2 * np.pi)
        # A window at the end of a walk looks only inwards; a line through the lag carries its drift to the end.
        line = np.column_stack([ones, times_s - times_s.mean()])
        phase = (fit_locally(times_s, line, phase - lag, weights, 0.5 * step_s) * line).sum(axis=1)
    slowest = _SLOWEST_PHASE * np.diff(times_s) / step_s
    phase = phase[0] % 1 + np.concatenate([[0], np.cumsum(np.maximum(np.diff(phase), slowest))])
    wave = fit_locally(times_s, build_basis(phase, 1), spread, weights, 2 * step_s)
    missed = np.average((spread - (wave * build_basis(phase, 1)).sum(axis=1)) ** 2, weights=weights)
    variance = np.average((spread - np.average(spread, weights=weights)) ** 2, weights=weights)
    return StepRhythm(phase, float(np.average(wave[:, 1], weights=weights)), float(1 - missed / (variance + 1e-12)))


def _estimate_rates(times_s: Floats, spread: Floats, weights: Floats, pace: float | None) -> Floats:
    """Return steps a second at each time, from least-squares spectra of overlapping parts."""
    duration_s = times_s[-1] - times_s[0]
    low, high = (pace / _STEP_LENGTHS[1], pace / _STEP_LENGTHS[0]) if pace else _RATES_HZ
    high = min(high, _HIGHEST_RATE * len(times_s) / duration_s)
    rates_hz = np.geomspace(min(low, high / 2), high, 120)
    half_s = max(_SEARCHED_S, 2 / low) / 2
    parts = max(round(duration_s / half_s) - 1, 1)
    centres = times_s[0] + duration_s * (np.arange(parts) + 1) / (parts + 1)
    spectra = []
    for centre in centres:
        part = np.abs(times_s - centre) <= _PART_REACH * half_s
        trust = weights[part] + 1e-9
        design = build_basis(rates_hz[:, None] * times_s[part], 1)
        values = spread[part] - np.average(spread[part], weights=trust)
        weighted = design.transpose(0, 2, 1) * trust
        moments = weighted @ values
        solved = np.linalg.solve(weighted @ design + 1e-6 * np.eye(3), moments[..., None])[..., 0]
        spectra.append((solved * moments).sum(axis=1))
    # A limp or an oblique view makes the stride, at half the rate, as strong as the step; so a rate counts its half.
    powers = np.array(spectra)
    halves = np.array([np.interp(rates_hz / 2, rates_hz, power, left=0) for power in powers])
    scores = powers + np.minimum(halves, _MOST_FROM_HALF * powers)
    if pace:
        scores *= np.exp(-0.5 * (np.log(pace / rates_hz / _USUAL_STEP) / _STEP_VARIETY) ** 2)
    overall = rates_hz[scores.sum(axis=0).argmax()]
    near = np.abs(np.log(rates_hz / overall)) < (_PACE_CHANGE if parts > 1 else _PEAK_REACH)
    return np.interp(times_s, centres, rates_hz[(powers * near).argmax(axis=1)])
