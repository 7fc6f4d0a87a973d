"""Means, and 95% confidence intervals from Student's t. Whatever too few values cannot give is NaN."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from gaitviewer.common.arrays import Floats
from gaitviewer.gait.quantities import Quantity
from gaitviewer.gait.stride_set import StrideSet
from gaitviewer.skeleton import SIDES, Side

_UPPER_TAIL = 0.975


class Sample(NamedTuple):
    mean: float
    sd: float
    n: int  # of values that are independent

    @classmethod
    def of(cls, values: Floats) -> Self:
        known = values[np.isfinite(values)]
        mean = float(known.mean()) if len(known) else math.nan
        return cls(mean, float(known.std(ddof=1)) if len(known) > 1 else math.nan, len(known))

    @classmethod
    def of_strides(cls, strides: StrideSet, key: str, side: Side | None, overlap: bool) -> Self:
        """A left and a right stride `overlap` in time if both legs are kept, and then count as one."""
        mean, sd, count = strides.spread(key, side)
        if overlap and side is None:
            count = max(strides.spread(key, each).strides for each in SIDES)
        return cls(mean, sd, count) if count else cls(math.nan, math.nan, 0)

    def text(self, quantity: Quantity) -> str:
        return " ± ".join(filter(None, map(quantity.text, (self.mean, self.sd))))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, standard_error: float, freedom: float) -> Self:
        half = float(stdtrit(freedom, _UPPER_TAIL)) * standard_error
        return cls(value, value - half, value + half)

    def describe_interval(self, quantity: Quantity) -> str:
        return " to ".join(filter(None, (quantity.text(end, signed=True) for end in (self.low, self.high))))


def estimate_mean(sample: Sample) -> Estimate:
    return Estimate.around(sample.mean, sample.sd / math.sqrt(max(sample.n, 1)), sample.n - 1)


def estimate_difference(first: Sample, second: Sample) -> Estimate:
    """Return second minus first, with Welch's interval."""
    gap = second.mean - first.mean
    if min(first.n, second.n) < 2:
        return Estimate(gap, math.nan, math.nan)
    a, b = first.sd**2 / first.n, second.sd**2 / second.n
    freedom = (a + b) ** 2 / (a**2 / (first.n - 1) + b**2 / (second.n - 1)) if a + b else 1
    return Estimate.around(gap, math.sqrt(a + b), freedom)


def estimate_case_difference(first: Sample, second: Sample) -> Estimate:
    """Return second minus first where one is a single person, who is taken to vary as the group's members do."""
    group = max(first, second, key=lambda sample: sample.n)
    return Estimate.around(second.mean - first.mean, group.sd * math.sqrt(1 + 1 / max(group.n, 1)), group.n - 1)


def estimate_slope(x: Floats, y: Floats) -> Estimate:
    """Return the least-squares slope through three or more points."""
    from scipy.stats import linregress

    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if len(set(x)) < 3:
        return Estimate(math.nan, math.nan, math.nan)
    line = linregress(x, y)
    return Estimate.around(float(line.slope), float(line.stderr), len(x) - 2)
