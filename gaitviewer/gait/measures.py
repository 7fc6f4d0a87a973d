"""Everything that is measured in one walk, and its means."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.facing import goes_backwards
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections, Gait
from gaitviewer.gait.distance import MetricScale, Travel, find_scale, find_travel
from gaitviewer.gait.events import Contact, Event, find_contacts, find_events
from gaitviewer.gait.normative import ReferenceBand, get_adult_band
from gaitviewer.gait.quantities import Quantity, select_quantities
from gaitviewer.gait.strides import Curve, Stride, find_strides
from gaitviewer.gait.turns import Turn, find_turns
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import SIDES, Side

_OBLIQUE_DEG = 15  # from here on, foreshortening would shrink a swing by more than the fit's own error

_LEAST_PACE_CYCLES = 0.5
_LEFT_OUT = {
    "excluded": "excluded by hand",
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
class Measures:
    gait: Gait
    backwards: bool
    view_deg: float
    events: tuple[Event, ...]  # those in excluded frames too
    included_events: tuple[Event, ...]
    contacts: tuple[Contact, ...]
    strides: tuple[Stride, ...]  # those left out too
    turns: tuple[Turn, ...]
    frontal_share: float  # of the frames, which show no sagittal angles
    scale: MetricScale | None
    travel: Travel
    pace: dict[str, float]  # over the trusted frames, for a walk with no stride that counts

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """What there is to show for this walk."""
        return select_quantities(self.gait, self.scale is not None, self.frontal_share > 0)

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

    def mean_curve_deg(self, curve: Curve, side: Side) -> Floats | None:
        """Return the mean at `CYCLE_PCT`; None without a stride that counts and shows it."""
        curves = [values for stride in self.counted(side) if np.isfinite(values := stride.curves_deg[curve]).all()]
        return np.mean(curves, axis=0) if curves else None

    def band(self, curve: Curve) -> ReferenceBand | None:
        """Return the adults' range, if there is one for this curve and this way of moving."""
        return None if self.backwards else get_adult_band(curve, self.gait)

    @property
    def movement(self) -> str:
        """Such as "walking", for a sentence."""
        return {"walk": "walking", "run": "running"}[self.gait] + (" backwards" if self.backwards else "")

    @property
    def notes(self) -> tuple[str, ...]:
        """How the figures came about and why some are missing, in sentences for the user."""
        notes = [self._count()]
        if self.pace:
            notes.append(
                "Cadence and speed are therefore rough, from the frames that are neither doubtful nor excluded."
            )
        if min(len(self.counted(side)) for side in SIDES) == 1:
            notes.append("Asymmetry is rough, as a leg has only one stride.")
        if self.scale is None:
            notes.append("Lengths are in body heights. For metres, give the person's height or draw a known length.")
        elif self.scale.source == "line":
            notes.append(f"The scale is from the drawn line, which makes the person {self.scale.height_m:.2f} m tall.")
        else:
            notes.append(f"The scale is from the person's height, {self.scale.height_m:.2f} m.")
        if np.isnan(self.travel.heights[-1]):
            notes.append("There is no distance, because the camera or the ground moves and no foot was seen to rest.")
        elif self.travel.source == "stance_foot":
            notes.append("Distance is taken from the stance foot, because the camera or the ground moves.")
        if self.backwards:
            notes.append(
                "The person goes backwards, so “heel strike” is the toe landing and “toe-off” the heel leaving."
            )
        if self.frontal_share:
            notes.append(
                f"{self.frontal_share:.0%} of the walk is seen from near the front or the back, which shows steps, "
                "their width and the trunk's sway, but no joint angles, lengths or toe-offs."
            )
        if abs(self.view_deg) >= _OBLIQUE_DEG and self.frontal_share < 1:
            notes.append(
                f"Filmed about {abs(self.view_deg):.0f}° from the side. Angles and lengths are corrected for that, "
                "and less certain than from the side."
            )
        return tuple(notes)

    def _count(self) -> str:
        if not self.strides:
            return "There is no whole stride, from a heel strike to the same foot's next. Film a longer walk."
        reasons = Counter(stride.left_out for stride in self.strides if stride.left_out)
        left_out = ", ".join(f"{count} {_LEFT_OUT[reason]}" for reason, count in reasons.items())
        counted = f"Strides counted: {len(self.counted())} of {len(self.strides)}."
        return f"{counted} Left out: {left_out}." if reasons else counted


def measure_walk(
    walk: Walk, fit: Fit, corrections: Corrections = NO_CORRECTIONS, height_m: float | None = None
) -> Measures:
    """Return a walk's measures. `corrections` are its own, and `height_m` overrides their scale."""
    backwards = goes_backwards(walk)
    events = find_events(fit, walk.times_s, corrections.events, backwards)
    stances = find_contacts(events, walk.first_frame, walk.last_frame)
    scale, travel = find_scale(fit, corrections, height_m), find_travel(walk, fit, stances)
    height_m = scale.height_m if scale else None
    way = -1 if backwards else 1
    turns, frontal_share = find_turns(fit), float(np.mean(~fit.shows_sagittal))
    strides = find_strides(fit, walk.times_s, events, turns, travel.heights, way, height_m)
    counted = any(not stride.left_out for stride in strides)
    pace = {} if counted else _estimate_pace(fit, walk.times_s, way * travel.heights, height_m)
    included = tuple(event for event in events if not fit.excluded[round(event.moment) - fit.first_frame])
    return Measures(
        fit.gait,
        backwards,
        walk.view_deg,
        events,
        included,
        stances,
        strides,
        turns,
        frontal_share,
        scale,
        travel,
        pace,
    )


def _estimate_pace(fit: Fit, times_s: Floats, travel: Floats, height_m: float | None) -> dict[str, float]:
    trusted = ~(fit.excluded | fit.doubtful)
    duration_s, cycles, heights = (float(np.diff(run)[trusted[1:]].sum()) for run in (times_s, fit.phase, travel))
    if cycles < _LEAST_PACE_CYCLES:
        return {}
    speed = heights / duration_s if fit.shows_sagittal[trusted].all() else math.nan
    metres = speed * (height_m or math.nan)
    return {"cadence_spm": 120 * cycles / duration_s, "speed_heights_per_s": speed, "speed_mps": metres}
