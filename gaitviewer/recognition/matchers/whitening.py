"""Rescaling a space so that a direction counts for less the more one person varies along it."""

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.eigen import decompose_symmetric

_NO_VARIANCE = 1e-20  # rounding error alone, as with one step a person


def fit_whitening(deviations: Floats, shrinkage: float) -> Floats:
    """Return the matrix that gives these rows about unit covariance. `shrinkage` is a floor, in mean variances."""
    covariance = deviations.T.astype(float) @ deviations / len(deviations)
    variances, axes = decompose_symmetric(covariance)
    floor = shrinkage * variances.mean()
    return axes / np.sqrt(np.maximum(variances, 0) + floor) if floor > _NO_VARIANCE else np.eye(len(covariance))
