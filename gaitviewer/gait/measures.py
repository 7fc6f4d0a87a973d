"""Everything that is measured in one walk, and its means."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.facing import goes_backwards
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections
from gaitviewer.gait.distance import MetricScale, Travel, find_scale, find_travel
from gaitviewer.gait.doubts import Doubt, drop_unseen_events, find_doubts, withhold, withhold_from_stride
from gaitviewer.gait.events import Contact, Event, find_contacts, find_events
from gaitviewer.gait.normative import choose_age_group, score_deviation
from gaitviewer.gait.quantities import Quantity, select_quantities
from gaitviewer.gait.stride_set import StrideSet
from gaitviewer.gait.strides import Stride, find_strides
from gaitviewer.gait.turns import Turn, find_turns
from gaitviewer.silhouette.walk import Walk

_OBLIQUE_DEG = 15  # from here on, foreshortening would shrink a swing by more than the fit's own error

_LEAST_PACE_CYCLES = 0.5


@dataclass(frozen=True, eq=False)
class Measures(StrideSet):
    view_deg: float
    events: tuple[Event, ...]  # those in excluded frames too
    included_events: tuple[Event, ...]
    contacts: tuple[Contact, ...]
    turns: tuple[Turn, ...]
    frontal_share: float  # of the frames, which show no sagittal angles
    scale: MetricScale | None
    travel: Travel
    doubts: tuple[Doubt, ...] = ()

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return select_quantities(self.gait, self.scale is not None, self.frontal_share > 0)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [self._count()]
        if not all(map(math.isnan, self.pace.values())):
            notes.append(
                "Cadence and speed are therefore rough, from the frames that are neither doubtful nor excluded."
            )
        return (*notes, *self._qualify_asymmetry(), *self.conditions)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The notes on doubts, the scale and the view, which still hold when the walk is pooled."""
        notes = [doubt.note for doubt in self.doubts]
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


def measure_walk(
    walk: Walk, fit: Fit, corrections: Corrections = NO_CORRECTIONS, height_m: float | None = None
) -> Measures:
    """Return a walk's measures. `corrections` are its own, and `height_m` overrides their scale."""
    backwards = goes_backwards(walk)
    events = drop_unseen_events(find_events(fit, walk.times_s, corrections.events, backwards), fit)
    stances = find_contacts(events, walk.first_frame, walk.last_frame)
    scale, travel = find_scale(fit, corrections, height_m), find_travel(walk, fit, stances)
    height_m = scale.height_m if scale else None
    way = -1 if backwards else 1
    turns, frontal_share = find_turns(fit), float(np.mean(~fit.shows_sagittal))
    strides = find_strides(fit, walk.times_s, events, turns, travel.heights, way, height_m)
    doubts = find_doubts(walk, fit, height_m)
    strides = tuple(withhold_from_stride(_apply_omissions(s, corrections), doubts, fit.first_frame) for s in strides)
    age_group = choose_age_group(corrections.labels.age_group, height_m)
    if fit.gait == "walk" and not backwards:
        strides = tuple(score_deviation(stride, age_group) for stride in strides)
    counted = any(not stride.left_out for stride in strides)
    pace = {} if counted else _estimate_pace(fit, walk.times_s, way * travel.heights, height_m)
    included = tuple(event for event in events if not fit.excluded[round(event.moment) - fit.first_frame])
    return Measures(
        fit.gait,
        backwards,
        strides,
        age_group,
        walk.view_deg,
        events,
        included,
        stances,
        turns,
        frontal_share,
        scale,
        travel,
        doubts,
        pace=withhold(pace, doubts),
    )


def _apply_omissions(stride: Stride, corrections: Corrections) -> Stride:
    is_omitted = any(stride.is_centred_on(omitted.frame) for omitted in corrections.omitted_strides)
    return replace(stride, left_out="omitted") if is_omitted and not stride.left_out else stride


def _estimate_pace(fit: Fit, times_s: Floats, travel: Floats, height_m: float | None) -> dict[str, float]:
    trusted = ~(fit.excluded | fit.doubtful)
    duration_s, cycles, heights = (float(np.diff(run)[trusted[1:]].sum()) for run in (times_s, fit.phase, travel))
    if cycles < _LEAST_PACE_CYCLES:
        return {}
    speed = heights / duration_s if fit.shows_sagittal[trusted].all() else math.nan
    metres = speed * (height_m or math.nan)
    return {"cadence_spm": 120 * cycles / duration_s, "speed_heights_per_s": speed, "speed_mps": metres}
