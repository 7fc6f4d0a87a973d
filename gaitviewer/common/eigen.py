"""Eigenvalues and eigenvectors, in a time that does not depend on what else the computer is doing."""

import numpy as np
from threadpoolctl import threadpool_limits

from gaitviewer.common.arrays import Floats


def decompose_symmetric(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues in rising order, and the eigenvectors as columns."""
    # BLAS's threads wait for each other after every column, which takes many times as long if one core is busy.
    with threadpool_limits(1, "blas"):
        values, vectors = np.linalg.eigh(matrix)
    return values, vectors
