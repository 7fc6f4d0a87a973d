"""The walker's own gait cycle, learnt from fitted poses: the pose to expect in each frame, and its phase."""

from dataclasses import dataclass

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.typical_cycle import HARMONICS, LEG_LAGS
from gaitviewer.biped.projection import SAGITTAL_SHARE
from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis, list_orders, solve_ridge
from gaitviewer.common.smoothing import smooth

_ORDER = list_orders(HARMONICS)
# Ridges, as the weight of so many frames. The legs may differ, but it takes more evidence than what they share.
_SHARED_RIDGE = 0.3 + 0.02 * _ORDER**3
_DIFFERENCE_RIDGE = 4.0 + 0.3 * _ORDER**3
_TILT_RIDGE = 3.0 + 3.0 * _ORDER**3
_SWAY_RIDGE, _SWAY_HARMONICS = 3.0, 2
_DRIFT_CYCLES = 0.35  # how quickly phase, and the hip's place in the crop, may wander
_SWING_CYCLES = 0.25  # and the size of the legs' swing
_STEADY_WEIGHT, _STEADY_SWING = 0.05, 0.2  # of a frame, for a lean and for a swing like the rest of the walk's
_END_ON_WEIGHT = 0.03  # of a frame whose view hides a plane: how high the feet are still tells a little
_PHASE_PROBE, _MOST_PHASE_STEP = 0.005, 0.06  # cycles
_WELL_SHOWN = 0.6
_FEWEST_CYCLES = 0.1
_TINY = 1e-9


@dataclass(frozen=True)
class _LegSeries:
    """A Fourier series of each segment's angle for each leg."""

    coefficients: Floats  # (side, term, segment)

    @classmethod
    def fit(
        cls, phase: Floats, angles: Floats, weights: Floats, usual: Floats, ridges: tuple[Floats, Floats]
    ) -> "_LegSeries":
        """Regress angles (n, side, segment) on phase, as a shared departure from `usual` and a difference."""
        left, right = (build_basis(phase + lag, HARMONICS) for lag in LEG_LAGS)
        unusual = np.vstack([angles[:, 0] - left @ usual, angles[:, 1] - right @ usual])
        design = np.block([[left, left], [right, -right]])
        shared, difference = np.split(solve_ridge(design, unusual, np.tile(weights, 2), np.concatenate(ridges)), 2)
        return cls(usual + np.array([shared + difference, shared - difference]))

    def evaluate(self, phase: Floats) -> Floats:
        return (build_basis(phase + LEG_LAGS[:, None], HARMONICS) @ self.coefficients).transpose(1, 0, 2)


def fit_own_cycle(
    usual: Floats, phase: Floats, poses: Floats, weights: Floats, views: Floats, likeness: float, plainness: float
) -> tuple[Floats, Floats]:
    """Return the walker's cycle at every frame, and the phase that suits it best.

    A frame teaches each plane as far as its view shows it. `likeness` multiplies the evidence that legs need to differ.
    `plainness` holds the higher harmonics to those of the `usual` series, as a share of the evidence.
    """
    share, width = views[:, SAGITTAL_SHARE], _DRIFT_CYCLES * count_cycle_frames(phase)
    sagittal, frontal = weights * np.maximum(share, _END_ON_WEIGHT), weights * (1 - share) ** 2
    detail_ridge = plainness * sagittal.sum() * (_ORDER > 1)
    angles, ridges = poses[:, body.LEGS], (_SHARED_RIDGE + detail_ridge, _DIFFERENCE_RIDGE * likeness + detail_ridge)

    series = _LegSeries.fit(phase, angles, sagittal, usual, ridges)
    slopes = (series.evaluate(phase + _PHASE_PROBE) - series.evaluate(phase - _PHASE_PROBE)) / (2 * _PHASE_PROBE)
    shift = _regress_locally(angles - series.evaluate(phase), slopes, weights, width)
    phase = _bridge(np.maximum.accumulate(phase + np.clip(shift, -_MOST_PHASE_STEP, _MOST_PHASE_STEP)), weights)

    expected = np.zeros_like(poses)
    series = _LegSeries.fit(phase, angles, sagittal, usual, ridges)
    cycle = series.evaluate(phase)
    swing = cycle - series.coefficients[:, 0] * (1, 1, 0)
    growth = _regress_locally(angles - cycle, swing, sagittal, _SWING_CYCLES * count_cycle_frames(phase), _STEADY_SWING)
    expected[:, body.LEGS] = cycle + growth[:, None, None] * swing
    tilts, level = body.LEGS + body.TO_TILT, np.zeros_like(usual)
    expected[:, tilts] = _LegSeries.fit(
        phase, poses[:, tilts], frontal, level, (_TILT_RIDGE, 2 * _TILT_RIDGE)
    ).evaluate(phase)
    for values, shown, steady in (
        ([body.X, body.Y], weights, 0),
        ([body.TRUNK], sagittal, _STEADY_WEIGHT),
        ([body.TRUNK_TILT], frontal, _STEADY_WEIGHT),
    ):
        expected[:, values] = _fit_sway(phase, poses[:, values], shown, width, steady)
    return expected, phase


def count_cycle_frames(phase: Floats) -> float:
    return float((len(phase) - 1) / max(phase[-1] - phase[0], _FEWEST_CYCLES))


def _regress_locally(departures: Floats, change: Floats, weights: Floats, width: float, steady: float = 0) -> Floats:
    """Return how much of a change to the legs explains their departures around each frame. Feet are too uncertain."""
    departures, change = departures[..., :2], change[..., :2]
    leverage = (change**2).sum(axis=(1, 2)) + _TINY
    amount = (departures * change).sum(axis=(1, 2)) / leverage
    weights = weights * leverage / leverage.mean()
    return smooth(amount * weights / (weights + steady + _TINY), width, weights + steady)


def _fit_sway(phase: Floats, values: Floats, weights: Floats, width: float, steady: float) -> Floats:
    """Return values (n, k) as a slow drift and a sway with the cycle."""
    basis = build_basis(phase, _SWAY_HARMONICS)[:, 1:]
    sway = basis @ solve_ridge(
        basis, values - smooth(values, width, weights), weights, np.full(basis.shape[1], _SWAY_RIDGE)
    )
    usual = np.average(values, axis=0, weights=weights + _TINY)
    own = (weights + _TINY) / (weights + steady + _TINY)
    return sway + usual + smooth((values - sway - usual) * own[:, None], width, weights + steady)


def _bridge(phase: Floats, weights: Floats) -> Floats:
    """Return the phase with a steady pace between frames that show the legs well."""
    shown = np.flatnonzero(weights > _WELL_SHOWN)
    if len(shown):
        between = np.arange(shown[0], shown[-1])
        phase[between] = np.interp(between, shown, phase[shown])
    return phase
