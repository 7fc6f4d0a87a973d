"""Local regression, which stays unbiased to the ends of a walk and across gaps in it."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.common.kernels import kernel

_KNOTS_PER_SIGMA = 3
_REWEIGHTINGS = 3
_LEAST_WEIGHT = 1e-3  # so that rows with no weight still have a mean
_NARROWEST = 0.1
_RIDGE = 1e-13  # keeps a window with too few frames solvable


def fit_locally(times_s: Floats, design: Floats, values: Floats, weights: Floats, sigma_s: float) -> Floats:
    """Least-squares coefficients (n, k) of `design` (n, k) under a Gaussian window around each time."""
    count = int(np.clip((times_s[-1] - times_s[0]) / sigma_s * _KNOTS_PER_SIGMA + 2, 2, len(times_s)))
    knots = np.linspace(times_s[0], times_s[-1], count)
    usable = times_s[weights > 0]
    # In a gap or past the last usable frame, the window widens until it reaches some.
    after = np.searchsorted(usable, knots).clip(0, len(usable) - 1)
    nearest_s = np.minimum(np.abs(usable[after] - knots), np.abs(usable[(after - 1).clip(0)] - knots))
    widths_s, normal = sigma_s + 0.7 * nearest_s, np.zeros((count, design.shape[1], design.shape[1] + 1))
    reaches = np.searchsorted(times_s, knots + 4 * np.array([-widths_s, widths_s]))
    rows = np.column_stack([design, values, weights, times_s])
    _sum_normal_equations(np.ascontiguousarray(rows), knots, widths_s, reaches, normal)
    solved = np.linalg.solve(normal[..., :-1], normal[..., -1:])[..., 0]
    return np.column_stack([np.interp(times_s, knots, column) for column in solved.T])


@kernel
def _sum_normal_equations(rows: Floats, knots: Floats, widths: Floats, reaches: Ints, normal: Floats) -> None:
    """Write one system for each knot, (k, k + 1). A row holds the terms, the value, its weight and its time."""
    terms = normal.shape[1]
    for index in range(len(knots)):
        for row in range(reaches[0, index], reaches[1, index]):
            weight = rows[row, -2] * np.exp(-0.5 * ((rows[row, -1] - knots[index]) / widths[index]) ** 2)
            for i in range(terms):
                for j in range(terms + 1):
                    normal[index, i, j] += weight * rows[row, i] * rows[row, j]
        for i in range(terms):
            normal[index, i, i] += _RIDGE * (normal[index, i, i] + normal[index, 0, 0]) + 1e-100


def fit_local_line(
    times_s: Floats, values: Floats, weights: Floats, sigma_s: float, along: Floats | None = None
) -> tuple[Floats, Floats]:
    """Value and slope of a line through the nearby values, against time or `along`, that ignores outliers."""
    along = times_s if along is None else along
    design = np.column_stack([np.ones(len(values)), along - along.mean()])
    trust = weights
    for _ in range(_REWEIGHTINGS):
        line = fit_locally(times_s, design, values, trust, sigma_s)
        fitted = (line * design).sum(axis=1)
        misses = np.abs(values - fitted)
        trust = weights / (1 + (misses / (3 * np.median(misses[weights > 0]) + 1e-9)) ** 2) ** 2
    return fitted, line[:, 1]


def average(times_s: Floats, values: Floats, sigma_s: float) -> Floats:
    """Return a Gaussian mean around each of some uneven times."""
    return fit_locally(times_s, np.ones((len(values), 1)), values, np.ones(len(values)), sigma_s)[:, 0]


def smooth(values: Floats, width: float, weights: Floats | None = None) -> Floats:
    """Return a weighted Gaussian mean along the first axis. `width` is its standard deviation, in rows."""
    columns = values.reshape(len(values), -1)
    weights = np.ones((len(values), 1)) if weights is None else weights[:, None] + _LEAST_WEIGHT
    kernel = cv2.getGaussianKernel(2 * int(3 * width) + 3, max(width, _NARROWEST))
    sums: Array = cv2.filter2D(np.hstack([columns * weights, weights]), -1, kernel, borderType=cv2.BORDER_CONSTANT)
    return (sums[:, :-1] / sums[:, -1:]).reshape(values.shape)
