"""The rate and the phase of a signal that swings with the steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis
from gaitviewer.common.smoothing import fit_locally

_SEARCHED_S = 5.0  # the pace is taken to be steady for this long, to find its rate
_FEWEST_PERIODS = 0.4
_PHASE_SMOOTHING = 0.8  # of the window
_SLOWEST_PHASE = 0.2  # of the usual rate; the phase always rises
_HIGHEST_RATE = 0.4  # of the frame rate: safely under Nyquist's limit
_PART_REACH = 1.3  # half lengths either side of a part's centre, so that the parts reach the walk's ends
_PACE_CHANGE, _PEAK_REACH = 0.5, 0.2  # logarithms: how far from the best score's rate a part's, or the walk's, may be


class Oscillation(NamedTuple):
    phase: Floats  # in periods; whole numbers at the peaks
    amplitude: float
    regularity: float  # the share of the signal's variance that it explains


def demodulate(
    times_s: Floats, signal: Floats, weights: Floats, rates_hz: Floats, windows: Sequence[float]
) -> Oscillation:
    """Return a signal's phase in periods, from a first guess at its rate, by complex demodulation."""
    phase = np.concatenate([[0], np.cumsum(np.diff(times_s) * rates_hz[1:])])
    period_s = 1 / float(np.median(rates_hz))
    ones = np.ones(len(phase))
    for window in windows:
        design = build_basis(phase, 1)
        wave = fit_locally(times_s, design, signal, weights, window * period_s)
        lag = np.unwrap(np.arctan2(wave[:, 2], wave[:, 1])) / (2 * np.pi)
        # A window at the end of a walk looks only inwards; a line through the lag carries its drift to the end.
        line = np.column_stack([ones, times_s - times_s.mean()])
        phase = (fit_locally(times_s, line, phase - lag, weights, window * period_s * _PHASE_SMOOTHING) * line).sum(
            axis=1
        )
    slowest = _SLOWEST_PHASE * np.diff(times_s) / period_s
    phase = phase[0] % 1 + np.concatenate([[0], np.cumsum(np.maximum(np.diff(phase), slowest))])
    wave = fit_locally(times_s, build_basis(phase, 1), signal, weights, 2 * period_s)
    missed = np.average((signal - (wave * build_basis(phase, 1)).sum(axis=1)) ** 2, weights=weights)
    variance = np.average((signal - np.average(signal, weights=weights)) ** 2, weights=weights)
    return Oscillation(phase, float(np.average(wave[:, 1], weights=weights)), float(1 - missed / (variance + 1e-12)))


def estimate_rates(
    times_s: Floats,
    signal: Floats,
    weights: Floats,
    range_hz: tuple[float, float],
    score: Callable[[Floats, Floats], Floats] = lambda rates_hz, powers: powers,
) -> Floats:
    """Return periods a second at each time, from least-squares spectra of overlapping parts."""
    duration_s = times_s[-1] - times_s[0]
    low, high = (
        max(range_hz[0], _FEWEST_PERIODS / duration_s),
        min(range_hz[1], _HIGHEST_RATE * len(times_s) / duration_s),
    )
    rates_hz = np.geomspace(min(low, high / 2), high, 120)
    half_s = max(_SEARCHED_S, 2 / low) / 2
    parts = max(round(duration_s / half_s) - 1, 1)
    centres = times_s[0] + duration_s * (np.arange(parts) + 1) / (parts + 1)
    spectra = []
    for centre in centres:
        part = np.abs(times_s - centre) <= _PART_REACH * half_s
        trust = weights[part] + 1e-9
        design = build_basis(rates_hz[:, None] * times_s[part], 1)
        values = signal[part] - np.average(signal[part], weights=trust)
        weighted = design.transpose(0, 2, 1) * trust
        moments = weighted @ values
        solved = np.linalg.solve(weighted @ design + 1e-6 * np.eye(3), moments[..., None])[..., 0]
        spectra.append((solved * moments).sum(axis=1))
    powers = np.array(spectra)
    overall = rates_hz[score(rates_hz, powers).sum(axis=0).argmax()]
    near = np.abs(np.log(rates_hz / overall)) < (_PACE_CHANGE if parts > 1 else _PEAK_REACH)
    return np.interp(times_s, centres, rates_hz[(powers * near).argmax(axis=1)])
