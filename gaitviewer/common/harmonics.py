"""Harmonic regression: anything periodic as a mean and a few cosines and sines of its phase."""

import numpy as np

from gaitviewer.common.arrays import Floats, Ints


def list_orders(count: int) -> Ints:
    """Return the harmonic of each column of `build_basis`: 0, 1, 1, 2, 2 and so on."""
    return (np.arange(2 * count + 1) + 1) // 2


def build_basis(phase: Floats, count: int) -> Floats:
    """Return (..., 1 + 2 * count): a constant, then each harmonic's cosine and sine, at phases in periods."""
    turns = np.exp(2j * np.pi * phase)[..., None] ** np.arange(count + 1)
    basis = turns.view(turns.real.dtype)[..., 1:]  # the constant takes the place of its own sine
    basis[..., 0] = 1
    return basis


def solve_ridge(design: Floats, values: Floats, weights: Floats, ridge: Floats) -> Floats:
    """Return weighted least-squares coefficients (k, columns), each drawn to 0 by its own `ridge`.

    It needs neither whole periods nor even spacing.
    """
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + np.diag(ridge), weighted).astype(values.dtype) @ values
