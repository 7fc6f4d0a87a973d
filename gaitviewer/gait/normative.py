"""The band within which adults' hips and knees move when they walk."""

from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Gait
from gaitviewer.gait.strides import CYCLE_PCT, Curve

CITATION = "20 adults walking, mean ± 1 SD; Bovi et al., Gait & Posture 33 (2011)"

# The source's hip angle is against the pelvis, which tilts forwards by about this much. Ours is against the trunk.
_PELVIC_TILT_DEG = 10.0

# Fourier series in degrees, fitted to the published curves: a constant, then each harmonic's cosine and sine.
_MEANS = {
    "hip": (15.65 - _PELVIC_TILT_DEG, 20.67, -4.31, -3.76, -0.68, -0.35, 1.72, 0.04, 0.26, -0.07, 0.43),
    "knee": (24.56, -2.8, -20.67, -14.02, 7.4, -0.75, 4.95, -0.52, 1.07, -0.21, 1.19),
}
_SDS = {
    "hip": (8.45, 0.09, 0.35, -0.39, 0.12, -0.07, 0.03),
    "knee": (5.34, 0.18, -0.85, -0.4, -0.17, -0.42, -1.03),
}


class ReferenceBand(NamedTuple):
    """At `CYCLE_PCT`."""

    mean_deg: Floats
    low_deg: Floats
    high_deg: Floats


def get_adult_band(curve: Curve, gait: Gait) -> ReferenceBand | None:
    """Return the band; None for running and for the trunk, which the source does not cover."""
    if gait != "walk" or curve not in _MEANS:
        return None
    mean, sd = _evaluate_series(_MEANS[curve]), _evaluate_series(_SDS[curve])
    return ReferenceBand(mean, mean - sd, mean + sd)


def _evaluate_series(terms: tuple[float, ...]) -> Floats:
    angles = 2 * np.pi * np.outer(CYCLE_PCT / 100, np.arange(1, len(terms) // 2 + 1))
    return terms[0] + np.cos(angles) @ terms[1::2] + np.sin(angles) @ terms[2::2]
