"""A typical walker's or runner's pose at each phase of the gait cycle, which is only ever a starting point."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.body import SHAPE
from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis
from gaitviewer.corrections.entries import Gait
from gaitviewer.silhouette.walk import CENTRE_X, GROUND_Y

HARMONICS = 6
LEG_LAGS = np.array([0.5, 0.0])  # of the left and the right leg: phase counts from the right foot's strike

# Degrees at every 5% of the cycle from foot strike: thigh elevation, knee flexion and ankle dorsiflexion.
# They are round figures for the textbook shapes.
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
_TABLE_SIZE = 4096


def _fit_series(gait: Gait) -> Floats:
    thigh, knee, ankle = np.radians(_TYPICAL_DEG[gait])
    elevations = np.column_stack([thigh, thigh - knee, thigh - knee + ankle])
    return np.linalg.lstsq(build_basis(np.arange(len(thigh)) / len(thigh), HARMONICS), elevations, rcond=None)[0]


TYPICAL_SERIES = {gait: _fit_series(gait) for gait in ("walk", "run")}
_TABLES = {gait: build_basis(np.arange(_TABLE_SIZE) / _TABLE_SIZE, HARMONICS) @ s for gait, s in TYPICAL_SERIES.items()}


def build_typical_poses(gait: Gait, phase: Floats, shape: Floats) -> Floats:
    """Return the poses at these phases, in cycles."""
    height, bounce, lowest = _TYPICAL_HIP[gait]
    leg = shape[[body.THIGH_LENGTH, body.SHANK_LENGTH, SHAPE["foot_drop"]]].sum() + shape[SHAPE["heel_depth"]] / 2
    poses = np.zeros((len(phase), body.POSE_SIZE))
    poses[:, body.X] = CENTRE_X
    poses[:, body.Y] = GROUND_Y - leg * (height - bounce * np.cos(4 * np.pi * (phase - lowest)))
    poses[:, body.TRUNK] = -np.radians(_TYPICAL_LEAN_DEG[gait])
    poses[:, body.LEGS] = _TABLES[gait][np.round((phase[:, None] + LEG_LAGS) * _TABLE_SIZE).astype(int) % _TABLE_SIZE]
    return poses
