"""The pose expected at each phase of the gait cycle: first a typical walker's, then this walker's own."""

import cv2
import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fit import Gait
from gaitviewer.common.arrays import Array, Floats
from gaitviewer.silhouette.walk import CENTRE_X, GROUND_Y

# Degrees at every 5% of the cycle from foot strike: thigh elevation, knee flexion and ankle dorsiflexion.
# They are round figures for the textbook shapes, and only ever a starting point.
_TYPICAL_DEG = {
    "walk": (
        (23, 23, 21, 17, 12, 7, 2, -3, -7, -11, -15, -16, -11, -2, 8, 17, 23, 26, 25, 24),
        (5, 12, 18, 20, 18, 14, 10, 7, 6, 8, 13, 23, 38, 54, 63, 62, 52, 36, 17, 5),
        (0, -5, -3, 1, 5, 7, 9, 10, 11, 11, 8, -2, -15, -18, -11, -4, 0, 1, 1, 0),
    ),
    "run": (
        (24, 24, 21, 14, 5, -5, -13, -19, -21, -19, -14, -6, 4, 15, 25, 33, 37, 36, 31, 26),
        (17, 28, 39, 42, 38, 30, 21, 16, 19, 31, 48, 66, 81, 91, 92, 83, 65, 43, 23, 14),
        (2, 4, 13, 19, 19, 11, -3, -17, -22, -21, -17, -13, -9, -5, -2, 0, 2, 3, 3, 2),
    ),
}
_TYPICAL_LEAN_DEG = {"walk": 2.0, "run": 7.0}
# The hip's mean height as a part of the straight leg's, its rise and fall, and the phase of its lowest point.
_TYPICAL_HIP = {"walk": (0.975, 0.02, 0.03), "run": (0.96, 0.04, 0.15)}

_HARMONICS = 6
_ORDER = np.concatenate([[0], np.repeat(np.arange(1, _HARMONICS + 1), 2)])
# Ridges, as the weight of so many frames. The legs may differ, but it takes more evidence than what they share.
_SHARED_RIDGE = 0.3 + 0.02 * _ORDER**3
_DIFFERENCE_RIDGE = 4.0 + 0.3 * _ORDER**3
_DRIFT_CYCLES = 0.35  # how quickly phase, and the hip's place in the crop, may wander
_MOST_PHASE_STEP = 0.06
_WELL_SHOWN = 0.6


def harmonics(phase: Floats) -> Floats:
    return np.cos(2 * np.pi * phase[..., None] * _ORDER - np.pi / 2 * (np.arange(len(_ORDER)) % 2))


def _coefficients(gait: Gait) -> Floats:
    thigh, knee, ankle = np.radians(_TYPICAL_DEG[gait])
    elevations = np.column_stack([thigh, thigh - knee, thigh - knee + ankle])
    return np.linalg.lstsq(harmonics(np.arange(len(thigh)) / len(thigh)), elevations, rcond=None)[0]


_TYPICAL = {gait: _coefficients(gait) for gait in ("walk", "run")}
_TABLE_SIZE = 4096
_TYPICAL_TABLE = {gait: harmonics(np.arange(_TABLE_SIZE) / _TABLE_SIZE) @ curve for gait, curve in _TYPICAL.items()}


def build_typical_poses(gait: Gait, phase: Floats, shape: Floats) -> Floats:
    """Poses at these phases of the near leg, in cycles."""
    height, bounce, lowest = _TYPICAL_HIP[gait]
    leg = shape[body.THIGH] + shape[body.SHANK] + shape[body.FOOT_DROP] + shape[body.HEEL_DEPTH] / 2
    samples = np.round(phase * _TABLE_SIZE).astype(int)
    poses = np.empty((*phase.shape, body.POSE_SIZE))
    poses[..., body.X] = CENTRE_X
    poses[..., body.Y] = GROUND_Y - leg * (height - bounce * np.cos(4 * np.pi * (phase - lowest)))
    poses[..., body.LEAN] = np.radians(_TYPICAL_LEAN_DEG[gait])
    poses[..., body.NEAR_THIGH : body.FAR_THIGH] = _TYPICAL_TABLE[gait][samples % _TABLE_SIZE]
    poses[..., body.FAR_THIGH :] = _TYPICAL_TABLE[gait][(samples + _TABLE_SIZE // 2) % _TABLE_SIZE]
    return poses


def fit_own_cycle(gait: Gait, phase: Floats, poses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """This walker's cycle, learnt from fitted poses. Returns it at every frame, and the phase that suits it best."""
    curves = _leg_curves(gait, phase, poses, weights)
    slopes = (_legs(curves, phase + 0.005) - _legs(curves, phase - 0.005)) / 0.01
    slopes[:, 2::3] = 0  # the feet are too uncertain to set the time by
    lead = ((poses[:, body.NEAR_THIGH :] - _legs(curves, phase)) * slopes).sum(axis=1)
    sharpness = (slopes**2).sum(axis=1) + 1e-9
    width = _DRIFT_CYCLES * count_cycle_frames(phase)
    shift = local_mean(lead / sharpness, weights * sharpness / sharpness.mean(), width)
    phase = _bridged(np.maximum.accumulate(phase + np.clip(shift, -_MOST_PHASE_STEP, _MOST_PHASE_STEP)), weights)

    upper = poses[:, : body.NEAR_THIGH]
    basis = harmonics(phase)[:, np.isin(_ORDER, (1, 2))]
    swaying = basis @ _ridge(basis, upper - local_mean(upper, weights, width), weights, np.full(4, 3.0))
    legs = _legs(_leg_curves(gait, phase, poses, weights), phase)
    return np.column_stack([swaying + local_mean(upper - swaying, weights, width), legs]), phase


def _bridged(phase: Floats, weights: Floats) -> Floats:
    """Between frames that show the legs well, the pace is taken to be steady."""
    shown = np.flatnonzero(weights > _WELL_SHOWN)
    if len(shown):
        between = np.arange(shown[0], shown[-1])
        phase[between] = np.interp(between, shown, phase[shown])
    return phase


def count_cycle_frames(phase: Floats) -> float:
    return float((len(phase) - 1) / max(phase[-1] - phase[0], 0.1))


def local_mean(values: Floats, weights: Floats, width_frames: float) -> Floats:
    """A weighted Gaussian mean along time, which tends to the overall mean where nothing has weight."""
    columns = values.reshape(len(values), -1)
    weights = weights[:, None] + 1e-3
    kernel = cv2.getGaussianKernel(2 * int(3 * width_frames) + 3, max(width_frames, 0.1))
    sums: Array = cv2.filter2D(np.hstack([columns * weights, weights]), -1, kernel, borderType=cv2.BORDER_CONSTANT)
    return (sums[:, :-1] / sums[:, -1:]).reshape(values.shape)


def _legs(curves: Floats, phase: Floats) -> Floats:
    return np.hstack([harmonics(phase) @ curves[0], harmonics(phase + 0.5) @ curves[1]])


def _leg_curves(gait: Gait, phase: Floats, poses: Floats, weights: Floats) -> Floats:
    near, far = harmonics(phase), harmonics(phase + 0.5)
    design = np.block([[near, near], [far, -far]])
    angles = np.vstack([poses[:, body.NEAR_THIGH : body.FAR_THIGH], poses[:, body.FAR_THIGH :]])
    unusual = angles - np.vstack([near, far]) @ _TYPICAL[gait]
    fitted = _ridge(design, unusual, np.tile(weights, 2), np.concatenate([_SHARED_RIDGE, _DIFFERENCE_RIDGE]))
    shared, difference = np.split(fitted, 2)
    return _TYPICAL[gait] + np.array([shared + difference, shared - difference])


def _ridge(design: Floats, values: Floats, weights: Floats, ridge: Floats) -> Floats:
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + np.diag(ridge), weighted @ values)
