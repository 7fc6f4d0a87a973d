"""Rescaling a space so that a direction counts for less the more one person varies along it."""

import numpy as np

from gaitviewer.common.arrays import Floats


def whitener(deviations: Floats, shrinkage: float) -> Floats:
    """The matrix that gives these rows about unit covariance. `shrinkage` is a floor, in mean variances."""
    covariance = deviations.T.astype(float) @ deviations / len(deviations)
    variances, axes = np.linalg.eigh(covariance)
    floor = shrinkage * variances.mean()
    return axes / np.sqrt(np.maximum(variances, 0) + floor) if floor > 1e-20 else np.eye(len(covariance))
