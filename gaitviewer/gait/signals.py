"""The five-link paper's four signals, their sliding DFT, and its division into gait cycles (its section 5)."""

from itertools import pairwise

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Floats

SIGNALS = ("ankle_elevation", "knee_elevation", "ankle_stride_width", "knee_stride_width")
PAPER_WINDOW = 32  # frames
HARMONICS = 4  # the second to the fifth lowest frequency: the lowest is the mean, and higher ones are mostly noise
FEATURES = tuple(
    f"{signal}_{part}_{harmonic}"
    for part in ("magnitude", "phase")
    for signal in SIGNALS
    for harmonic in range(1, HARMONICS + 1)
)

_LEAST_OF_A_CYCLE = 0.5  # that was filmed; with less, a cycle would mostly repeat its neighbour


def compute_signals(fit: Fit) -> Floats:
    """Return (n, 4) in body heights: how far the left ankle and knee are above the right ones, then in front."""
    ankles, knees = (
        fit.sagittal[:, JOINT[f"left_{joint}"]] - fit.sagittal[:, JOINT[f"right_{joint}"]]
        for joint in ("ankle", "knee")
    )
    return np.column_stack([ankles[:, 1], knees[:, 1], ankles[:, 0], knees[:, 0]])


def export_signals(fit: Fit, window: int | None) -> Floats:
    """Return the signals and then their features, NaN where the view does not show the sagittal plane."""
    return np.where(
        fit.shows_sagittal[:, None], np.hstack([compute_signals(fit), compute_features(fit, window)]), np.nan
    )


def compute_features(fit: Fit, window: int | None = PAPER_WINDOW) -> Floats:
    """Return (n, 32) as `FEATURES` names them: 16 magnitudes, then 16 phases in radians (equation 12).

    Each frame is the middle of its window, which is `window` frames long, or one measured cycle if that is None.
    """
    return _compute_features_at(fit, np.arange(len(fit), dtype=float), window)


def cycles(fit: Fit) -> list[range]:
    """Return indices into the fit of each gait cycle, from one left heel strike to the next.

    The first and last may reach past the walk's ends. Those with an excluded frame are left out.
    """
    whole = np.arange(np.floor(fit.phase[0]), np.floor(fit.phase[-1]) + 2)
    starts = np.ceil(_extrapolate(whole, fit.phase, np.arange(len(fit), dtype=float))).astype(int)
    spans = [
        range(start, stop)
        for start, stop in pairwise(starts)
        if stop > max(start, 0) and not fit.excluded[max(start, 0) : stop].any()
    ]
    filmed = [(min(span.stop, len(fit)) - max(span.start, 0)) / len(span) for span in spans]
    enough = min(_LEAST_OF_A_CYCLE, max(filmed, default=0))
    return [span for span, part in zip(spans, filmed, strict=True) if part >= enough]


def compute_cycle_features(fit: Fit, window: int | None = PAPER_WINDOW) -> list[Floats]:
    """Return the features of each gait cycle, (frames, 32), completed periodically where the walk ends."""
    return [_compute_features_at(fit, np.array(span, float), window) for span in cycles(fit)]


def _compute_features_at(fit: Fit, indices: Floats, window: int | None) -> Floats:
    frames = np.arange(len(fit), dtype=float)
    length = window or PAPER_WINDOW
    offsets = np.arange(length) - length // 2
    if window:
        phases = _extrapolate(indices[:, None] + offsets, frames, fit.phase)
    else:
        phases = _extrapolate(indices, frames, fit.phase)[:, None] + offsets / length
    spectrum = np.fft.rfft(_repeat_signals(fit, phases), axis=-1)[..., 1 : HARMONICS + 1] / length
    by_frame = spectrum.transpose(1, 0, 2).reshape(len(indices), -1)
    return np.hstack([np.abs(by_frame), np.angle(by_frame)])


def _extrapolate(at: Floats, known: Floats, values: Floats) -> Floats:
    """Interpolate, and go on past both ends at the mean slope."""
    slope = (values[-1] - values[0]) / (known[-1] - known[0])
    return np.interp(at, known, values) + slope * (at - np.clip(at, known[0], known[-1]))


def _repeat_signals(fit: Fit, phases: Floats) -> Floats:
    """Return (4, *phases.shape). Past its ends the walk repeats: by cycles, or if shorter by steps on the other leg."""
    first, last = fit.phase[0], fit.phase[-1]
    period, sign = (1.0, 1.0) if last - first >= 1 else (0.5, -1.0)
    repeats = np.ceil(np.maximum(first - phases, 0) / period) - np.ceil(np.maximum(phases - last, 0) / period)
    inside = phases + repeats * period
    return np.array([sign**repeats * np.interp(inside, fit.phase, signal) for signal in compute_signals(fit).T])
