"""The means, curves and reference of a set of strides, be they one walk's or pooled from many."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import AgeGroup, Gait
from gaitviewer.gait.accuracy import find_error_limit
from gaitviewer.gait.normative import Reference, build_reference
from gaitviewer.gait.quantities import Quantity
from gaitviewer.gait.strides import CYCLE_PCT, Curve, Stride
from gaitviewer.skeleton import SIDES, Side

_LEFT_OUT = {
    "excluded": "excluded by hand",
    "omitted": "unticked",
    "turn": "in a turn",
    "pause": "with a pause",
    "doubtful": "with a doubtful fit",
    "incomplete": "missing a heel strike",
}


class Spread(NamedTuple):
    """NaN where there are too few strides."""

    mean: float
    sd: float
    strides: int

    def text(self, quantity: Quantity) -> str:
        return " ± ".join(filter(None, map(quantity.text, (self.mean, self.sd))))


class Summary(NamedTuple):
    quantity: Quantity
    left: Spread
    right: Spread
    both: Spread
    asymmetry_pct: float  # left minus right, against their mean


@dataclass(frozen=True, eq=False)
class StrideSet:
    """Strides of one way of moving."""

    gait: Gait
    backwards: bool
    strides: tuple[Stride, ...]  # those left out too
    age_group: AgeGroup
    pace: dict[str, float] = field(default_factory=dict, kw_only=True)  # stands in where no stride counts

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """What there is to show."""
        raise NotImplementedError

    @property
    def notes(self) -> tuple[str, ...]:
        """How the figures came about and why some are missing, in sentences for the user."""
        raise NotImplementedError

    @property
    def movement(self) -> str:
        """Such as "walking", for a sentence."""
        return {"walk": "walking", "run": "running"}[self.gait] + (" backwards" if self.backwards else "")

    @property
    def reference(self) -> Reference | None:
        """Healthy walking at this age and speed; None for running or going backwards, which the source lacks."""
        if self.movement != "walking":
            return None
        return build_reference(self.age_group, self.spread("speed_heights_per_s").mean)

    def counted(self, side: Side | None = None) -> list[Stride]:
        return [stride for stride in self.strides if not stride.left_out and side in (None, stride.side)]

    def spread(self, key: str, side: Side | None = None) -> Spread:
        values = [value for stride in self.counted(side) if not math.isnan(value := stride.values[key])]
        mean = statistics.fmean(values) if values else self.pace.get(key, math.nan) if side is None else math.nan
        return Spread(mean, float(np.std(values, ddof=1)) if len(values) > 1 else math.nan, len(values))

    def mean(self, key: str) -> float | None:
        """Return the mean of both sides, such as `mean("cadence_spm")`; None if unknown."""
        mean = self.spread(key).mean
        return None if math.isnan(mean) else mean

    def summary(self, quantity: Quantity) -> Summary:
        left, right = self.spread(quantity.key, "left"), self.spread(quantity.key, "right")
        middle = (left.mean + right.mean) / 2
        asymmetry = 100 * (left.mean - right.mean) / middle if quantity.has_asymmetry and middle > 0 else math.nan
        return Summary(quantity, left, right, self.spread(quantity.key), asymmetry)

    def find_error_limit(self, key: str, people: int = 1) -> float:
        """Return the largest difference from these strides' mean that the method's error could explain."""
        length = "stride_length_m" if key.endswith("_m") else "stride_length_heights"
        level, stride_time_s, stride_length = (self.spread(each).mean for each in (key, "stride_time_s", length))
        return find_error_limit(key, level, stride_time_s, stride_length, people)

    def describe_sides(self, quantity: Quantity) -> str:
        """Return left minus right for people to read, unless the method's error could explain it."""
        gap = self.spread(quantity.key, "left").mean - self.spread(quantity.key, "right").mean
        limit = self.find_error_limit(quantity.key)
        return "within error" if abs(gap) <= limit else "" if math.isnan(limit) else quantity.text(gap, signed=True)

    def describe_first_contact(self, side: Side | None = None) -> str:
        """Return what lands first, such as "heel", or "toe 3/5" if that is only the commonest."""
        counts = Counter(stride.first_contact for stride in self.counted(side) if stride.first_contact)
        if not counts:
            return ""
        ((commonest, count),) = counts.most_common(1)
        return commonest if len(counts) == 1 else f"{commonest} {count}/{counts.total()}"

    def stack_curves_deg(self, curve: Curve, side: Side | None = None) -> Floats:
        """Return (strides, 101) at `CYCLE_PCT`, of those that count and show the curve throughout."""
        rows = np.reshape([stride.curves_deg[curve] for stride in self.counted(side)], (-1, len(CYCLE_PCT)))
        return rows[np.isfinite(rows).all(axis=1)]

    def mean_curve_deg(self, curve: Curve, side: Side | None = None) -> Floats | None:
        """Return the mean at `CYCLE_PCT`; None without a stride that counts and shows it."""
        rows = self.stack_curves_deg(curve, side)
        return rows.mean(axis=0) if len(rows) else None

    def _qualify_asymmetry(self) -> list[str]:
        is_rough = min(len(self.counted(side)) for side in SIDES) == 1
        return ["Asymmetry is rough, as a leg has only one stride."] if is_rough else []

    def _count(self) -> str:
        if not self.strides:
            return "There is no whole stride, from a heel strike to the same foot's next. Film a longer walk."
        reasons = Counter(stride.left_out for stride in self.strides if stride.left_out)
        left_out = ", ".join(f"{count} {_LEFT_OUT[reason]}" for reason, count in reasons.items())
        counted = f"Strides counted: {len(self.counted())} of {len(self.strides)}."
        return f"{counted} Left out: {left_out}." if reasons else counted
