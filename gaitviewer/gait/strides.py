"""Each stride of a walk, from a heel strike to the same foot's next, and what is measured in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import EventKind
from gaitviewer.gait.events import Event
from gaitviewer.gait.quantities import IN_HEIGHTS, IN_METRES
from gaitviewer.gait.turns import Turn
from gaitviewer.skeleton import SIDES, Side, other_side

Curve = Literal["hip", "knee", "trunk", "ankle", "thigh", "foot"]
LeftOut = Literal["excluded", "omitted", "turn", "pause", "doubtful", "incomplete"]

CYCLE_PCT = np.linspace(0, 100, 101)
_MOST_DOUBT = 0.2  # of a stride's frames; a few doubtful ones where the legs cross change no measure
_MOST_TURNING = 0.35  # of them
_PAUSE = 1.7  # times the usual stride's duration
_DOUBLE_SUPPORT = 0.06  # cycles after a strike, when both feet are down
_FLAT_DEG = 5  # a sole that lands within this of level, which is about its error, lands flat
_SAME_STRIDE = 0.2  # cycles from its middle; the other leg's is half a cycle away
_OUT_OF_STEP = 0.15  # cycles of the fit's own phase; a stride that is further from one has a false strike at an end


@dataclass(frozen=True, eq=False)
class Stride:
    side: Side
    start: Event
    end: Event
    values: dict[str, float]  # by the keys of `QUANTITIES`; NaN if unknown
    curves_deg: dict[Curve, Floats]  # at `CYCLE_PCT`
    left_out: LeftOut | None  # why it counts in no mean
    is_near: bool  # its leg is the one nearer the camera

    @property
    def first_contact(self) -> Literal["heel", "flat", "toe"] | None:
        """What lands first at its start; None if the foot's angle is unknown."""
        angle = self.values["foot_contact_deg"]
        return None if np.isnan(angle) else "heel" if angle > _FLAT_DEG else "toe" if angle < -_FLAT_DEG else "flat"

    @property
    def middle_frame(self) -> int:
        return round((self.start.moment + self.end.moment) / 2)

    def is_centred_on(self, frame: int) -> bool:
        return abs(frame - self.middle_frame) <= _SAME_STRIDE * (self.end.moment - self.start.moment)


def find_strides(
    fit: Fit,
    times_s: Floats,
    events: Sequence[Event],
    turns: Sequence[Turn],
    travel: Floats,
    way: int,
    height_m: float | None,
) -> tuple[Stride, ...]:
    """Return both feet's strides in order. `travel` is the hip's in body heights, and `way` -1 for going backwards."""
    strides = (
        stride
        for side in SIDES
        for stride in _find_side_strides(side, fit, times_s, events, turns, travel, way, height_m)
    )
    return tuple(sorted(strides, key=lambda stride: stride.start))


def _find_side_strides(
    side: Side,
    fit: Fit,
    times_s: Floats,
    events: Sequence[Event],
    turns: Sequence[Turn],
    travel: Floats,
    way: int,
    height_m: float | None,
) -> Iterator[Stride]:
    strikes = [event for event in events if (event.side, event.event) == (side, "heel_strike")]
    strike_s = np.array([strike.time_s for strike in strikes])
    start, end, other = strike_s[:-1], strike_s[1:], other_side(side)

    def find_time(foot: Side, kind: EventKind) -> Floats:
        """Return its time in each stride; NaN unless there is exactly one."""
        times = np.array([*(event.time_s for event in events if (event.side, event.event) == (foot, kind)), np.inf])
        first, stop = np.searchsorted(times, [start, end], side="right")
        return np.where(stop - first == 1, times[first], np.nan)

    def find_footprint(foot: Side, at_s: Floats) -> Floats:
        return way * np.interp(at_s, times_s, travel + fit.sagittal[:, JOINT[f"{foot}_heel"], 0])

    other_strike = find_time(other, "heel_strike")
    values = _measure_times(start, end, find_time(side, "toe_off"), other_strike, find_time(other, "toe_off"))
    for key in ("sagittal_deviation_deg", "flight_time_s" if fit.gait == "walk" else "double_support_s"):
        values[key] = np.full(len(start), np.nan)
    values["double_support_pct"] = 100 * values["double_support_s"] / (end - start)
    # The hip covers the same ground as the heel, and is found more exactly than a foot that is just landing.
    stride_length = way * (np.interp(end, times_s, travel) - np.interp(start, times_s, travel))
    step_length = find_footprint(side, end) - find_footprint(other, other_strike)
    cycle_s = start[:, None] + (end - start)[:, None] * CYCLE_PCT / 100
    # 1 for a stride whose plane the view shows throughout, and NaN for any other.
    sagittal, frontal = (
        np.interp(cycle_s, times_s, np.where(shown, 1, np.nan)).mean(axis=1)
        for shown in (fit.shows_sagittal, fit.shows_frontal)
    )
    feet_apart = fit.lateral[:, JOINT["left_ankle"]] - fit.lateral[:, JOINT["right_ankle"]]
    step_width = frontal * np.interp(start + _DOUBLE_SUPPORT * (end - start), times_s, feet_apart)
    sway_deg = np.degrees(np.arctan2(fit.lateral[:, JOINT["neck"]], fit.sagittal[:, JOINT["neck"], 1]))
    values["trunk_sway_deg"] = frontal * np.ptp(np.interp(cycle_s, times_s, sway_deg), axis=1)
    lengths = (
        *(sagittal * length for length in (stride_length / (end - start), stride_length, step_length)),
        step_width,
    )
    for in_heights, in_metres, length in zip(IN_HEIGHTS, IN_METRES, lengths, strict=True):
        values |= {in_heights.key: length, in_metres.key: length * (height_m or np.nan)}

    angles: dict[Curve, Floats] = {
        "hip": fit.hip_deg(side),
        "knee": fit.knee_deg(side),
        "trunk": fit.angle_deg("trunk"),
        "ankle": fit.ankle_deg(side),
        "thigh": fit.angle_deg(f"{side}_thigh"),
        "foot": fit.angle_deg(f"{side}_foot"),
    }
    curves = {name: np.interp(cycle_s, times_s, angle) for name, angle in angles.items()}
    values |= _measure_angles(curves)

    doubtful, cycles = fit.doubtful, np.diff(np.interp(strike_s, times_s, fit.phase))
    turning = np.zeros(len(fit), bool)
    for turn in turns:
        turning[turn.first_frame - fit.first_frame : turn.last_frame - fit.first_frame + 1] = True
    for number in range(len(start)):
        first, last = strikes[number : number + 2]
        frames = slice(round(first.moment) - fit.first_frame, round(last.moment) - fit.first_frame + 1)
        by_hand = first.by_hand or last.by_hand or fit.mended[frames].any()
        reasons: dict[LeftOut, bool] = {
            "excluded": bool(fit.excluded[frames].any()),
            "turn": turning[frames].mean() > _MOST_TURNING,
            "pause": end[number] - start[number] > _PAUSE * np.median(end - start)
            and not np.isnan(other_strike[number]),
            "incomplete": np.isnan(other_strike[number]),
            "doubtful": doubtful[frames].mean() > _MOST_DOUBT
            or (abs(cycles[number] - 1) > _OUT_OF_STEP and not by_hand),
        }
        yield Stride(
            side,
            first,
            last,
            {key: float(column[number]) for key, column in values.items()},
            {name: rows[number] for name, rows in curves.items()},
            next((reason for reason, holds in reasons.items() if holds), None),
            bool(np.cos(np.radians(fit.headings_deg[frames])).mean() > 0) == ((side == "right") != fit.mirrored),
        )


def _measure_times(
    start: Floats, end: Floats, off: Floats, other_strike: Floats, other_off: Floats
) -> dict[str, Floats]:
    """Return each stride's times. A foot's step, and the flight in it, is the one that ends on that foot."""
    overlaps = np.array([other_off - start, off - other_strike])
    return {
        "cadence_spm": 120 / (end - start),
        "stride_time_s": end - start,
        "step_time_s": end - other_strike,
        "stance_time_s": off - start,
        "swing_time_s": end - off,
        "stance_pct": 100 * (off - start) / (end - start),
        "double_support_s": np.where(other_off < other_strike, overlaps.clip(0).sum(axis=0), np.nan),
        "flight_time_s": np.where(other_off > other_strike, end - other_off, np.nan),
    }


def _measure_angles(curves: dict[Curve, Floats]) -> dict[str, Floats]:
    values = {"trunk_lean_deg": curves["trunk"][:, :-1].mean(axis=1), "foot_contact_deg": curves["foot"][:, 0]}
    for joint, rows in (("hip", curves["hip"]), ("knee", curves["knee"]), ("ankle", curves["ankle"])):
        most, least = rows.max(axis=1), rows.min(axis=1)
        values |= {f"{joint}_range_deg": most - least, f"{joint}_max_deg": most, f"{joint}_min_deg": least}
    return values
