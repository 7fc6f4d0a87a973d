"""Anything that is measured in every frame, reduced to its mean and its rhythm."""

import numpy as np

from gaitviewer.common.arrays import Floats

_RIDGE = 0.02  # keeps a harmonic small where a short walk cannot settle it


def harmonics(values: Floats, phase: Floats, count: int, weights: Floats | None = None) -> Floats:
    """(1 + 2 * count, columns): the mean, then cosines and sines, of `values` (n, columns) against phase in periods.

    Least squares needs neither whole periods nor even spacing, and the result does not depend on speed.
    """
    angles = 2 * np.pi * phase[:, None] * np.arange(1, count + 1)
    design = np.column_stack([np.ones(len(phase)), np.sqrt(2) * np.cos(angles), np.sqrt(2) * np.sin(angles)])
    weighted = design.T * (np.full(len(phase), 1 / len(phase)) if weights is None else weights / weights.sum())
    ridge = np.diag([0] + [_RIDGE] * 2 * count)
    return np.linalg.solve(weighted @ design + ridge, weighted).astype(values.dtype) @ values
