"""The charts of one walk's angles and signals, over time and over the gait cycle.

`ghost` is the fit before the last edit, which is drawn dotted where it differs.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.charts.chart import FAINT, GHOST, Axis, Chart, Cursor, Dot, Layer, Line, Markers, Ribbon, Spans, Symbol
from gaitviewer.charts.palette import Colour
from gaitviewer.common.arrays import Floats
from gaitviewer.gait.normative import AGE_GROUPS, Reference
from gaitviewer.gait.signals import SIGNALS, compute_signals
from gaitviewer.gait.stride_set import StrideSet
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.skeleton import SIDES, Side

# Each joint here gets a chart over time and in comparisons.
FLEXIONS: dict[Curve, Callable[[Fit, Side], Floats]] = {
    "hip": Fit.hip_deg,
    "knee": Fit.knee_deg,
    "ankle": Fit.ankle_deg,
}
CYCLE_AXIS = Axis("Gait cycle from heel strike", "%", (0, 100))
FLEXION_AXIS = Axis("Flexion", "°", least_span=20)
ELEVATION_AXIS = Axis("Elevation", "°", least_span=20)
CYCLE_CURVES: dict[Curve, tuple[str, Axis]] = {
    "thigh": ("Hip (thigh)", ELEVATION_AXIS),
    "knee": ("Knee flexion", FLEXION_AXIS),
    "ankle": ("Ankle dorsiflexion", FLEXION_AXIS),
}
_SIGNAL_AXIS = Axis("Left − right (heights)", least_span=0.04)
_FLEXION_TITLES = {"hip": "Hip flexion", "knee": "Knee flexion", "ankle": "Ankle dorsiflexion"}
_PAGE_S = {"walk": 8, "run": 4}  # more than this at a time, and single steps cannot be told apart
_MOST_STRIDES = 6  # drawn singly for each leg; more only blacken the chart
_BAND_EDGE = GHOST._replace(width_px=1)  # tells the reference from an SD that lies over it
_HATCH_OPACITY = 0.55
_EVENTS: dict[str, tuple[str, Symbol]] = {"heel_strike": ("Heel strike", "down"), "toe_off": ("Toe-off", "up")}
_EXPLANATIONS = {  # of the charts over time, by title
    "Hip flexion": "How far each thigh is in front of the trunk's line: most near heel strike, least before toe-off.",
    "Knee flexion": "How far each knee is bent from straight: a little as it takes the weight, and most in the swing.",
    "Ankle dorsiflexion": "How far each foot is raised from a right angle with its shank: negative as it pushes off.",
    "Trunk": "How far the line from hip to neck leans forwards of the vertical.",
    "Thighs": "Each thigh's angle from the vertical, positive when the knee is in front of the hip.",
    "Shanks": "Each shank's angle from the vertical, positive when the ankle is in front of the knee.",
    "Ankle elevation": "How far the left ankle is above the right: one of the four signals that the HMM sees.",
    "Knee elevation": "How far the left knee is above the right: one of the four signals that the HMM sees.",
    "Ankle stride width": "How far the left ankle is in front of the right, which is most in a double stance.",
    "Knee stride width": "How far the left knee is in front of the right: one of the four signals that the HMM sees.",
}
_CYCLE_EXPLANATION = (
    "Every stride on one scale, from a heel strike to the same foot's next; the bold curve is the mean."
)
_READOUTS = {side: side[0].upper() + " {:z.0f}°" for side in SIDES}


class _Series(NamedTuple):
    read: Callable[[Fit], Floats]
    colour: Colour
    readout: str
    side: Side | None = None


def chart_flexions(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    return [
        _chart_over_time(walk, ghost, _FLEXION_TITLES[joint], FLEXION_AXIS, _for_both_legs(angle))
        for joint, angle in FLEXIONS.items()
    ]


def chart_elevations(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    links = {
        "Trunk": [_Series(lambda fit: fit.angle_deg("trunk"), "trunk", "{:z.0f}°")],
        "Thighs": _for_both_legs(lambda fit, side: fit.angle_deg(f"{side}_thigh")),
        "Shanks": _for_both_legs(lambda fit, side: fit.angle_deg(f"{side}_shank")),
        "Feet, from level": _for_both_legs(lambda fit, side: fit.angle_deg(f"{side}_foot")),
    }
    return [_chart_over_time(walk, ghost, title, ELEVATION_AXIS, series) for title, series in links.items()]


def chart_signals(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    def chart_signal(column: int) -> Chart:
        series = _Series(
            lambda fit: np.where(fit.shows_sagittal, compute_signals(fit)[:, column], np.nan), "accent", "{:z.2f}"
        )
        return _chart_over_time(walk, ghost, SIGNALS[column].replace("_", " ").capitalize(), _SIGNAL_AXIS, [series])

    return [chart_signal(column) for column in range(len(SIGNALS))]


def chart_strides(strides: StrideSet) -> list[Chart]:
    """Chart each leg's mean with its toe-off against the reference band, over its single strides or their SD."""
    charts = []
    for curve, (title, axis) in CYCLE_CURVES.items():
        behind, means = shade_reference(strides.reference, curve), list[Layer]()
        for side in SIDES:
            rows = strides.stack_curves_deg(curve, side)
            if not len(rows):
                continue
            mean, name = rows.mean(axis=0), side.capitalize()
            if len(rows) > _MOST_STRIDES:
                behind.append(shade_spread(rows, side))
                name += f", mean ± SD of {len(rows)}"
            elif len(rows) > 1:
                behind += [Line(CYCLE_PCT, row, side, style=FAINT) for row in rows]
                name += f", mean of {len(rows)}"
            else:
                name += ", 1 stride"
            toe_off = np.array([strides.spread("stance_pct", side).mean])
            means.append(Line(CYCLE_PCT, mean, side, name))
            means.append(Markers(toe_off, np.interp(toe_off, CYCLE_PCT, mean), side, *_EVENTS["toe_off"]))
        note = "" if means else "no usable stride"
        charts.append(Chart(title, CYCLE_AXIS, axis, behind + means, note=note, explanation=_CYCLE_EXPLANATION))
    return charts


def shade_reference(reference: Reference | None, curve: Curve) -> list[Layer]:
    if reference is None:
        return []
    band = reference.bands[curve]
    ribbon = Ribbon(CYCLE_PCT, band.low_deg, band.high_deg, "muted", f"{AGE_GROUPS[reference.age_group]} ± 1 SD")
    return [ribbon, *(Line(CYCLE_PCT, edge, "muted", style=_BAND_EDGE) for edge in (ribbon.low, ribbon.high))]


def shade_spread(curves_deg: Floats, colour: Colour) -> Ribbon:
    """Return the mean ± SD of two or more curves over the cycle."""
    mean, sd = curves_deg.mean(axis=0), curves_deg.std(axis=0, ddof=1)
    return Ribbon(CYCLE_PCT, mean - sd, mean + sd, colour)


def place_cycle_cursors(walk: WalkAnalysis, index: int) -> list[Cursor]:
    """Return a cursor for each of `chart_strides`, with each leg at its own point of its own stride."""
    time_s, dots = walk.walk.times_s[index], {curve: list[Dot]() for curve in CYCLE_CURVES}
    for stride in sorted(walk.measures.counted(), key=lambda stride: stride.side):
        if stride.start.time_s <= time_s < stride.end.time_s:
            pct = float(np.interp(time_s, (stride.start.time_s, stride.end.time_s), (0, 100)))
            for curve in CYCLE_CURVES:
                if not np.isnan(angle := float(np.interp(pct, CYCLE_PCT, stride.curves_deg[curve]))):
                    dots[curve].append(Dot(pct, angle, stride.side, _READOUTS[stride.side].format(angle)))
    return [Cursor(dots=each) for each in dots.values()]


def find_time_in_cycle(walk: WalkAnalysis, pct: float, near_s: float) -> float | None:
    """Return when the stride nearest in time is this far through, preferring the leg that faces the camera."""
    strides = walk.measures.counted(walk.fit.near_side) or walk.measures.counted()
    if not strides:
        return None
    stride = min(strides, key=lambda stride: abs((stride.start.time_s + stride.end.time_s) / 2 - near_s))
    return float(np.interp(pct, (0, 100), (stride.start.time_s, stride.end.time_s)))


def make_time_axis(walk: WalkAnalysis) -> Axis:
    times_s = walk.walk.times_s
    return Axis("Time", " s", (float(times_s[0]), float(times_s[-1])), page_s=_PAGE_S[walk.fit.gait])


def shade_unreliable(walk: WalkAnalysis) -> list[Layer]:
    """Return the frames that hide the sagittal plane, the doubtful and the excluded, as layers for a time axis."""
    excluded = Spans.where(walk.fit.excluded, walk.walk.times_s, "muted", "Excluded")
    doubtful = Spans.where(walk.fit.doubtful, walk.walk.times_s, "doubt", "Doubtful")
    end_on = Spans.where(~walk.fit.shows_sagittal, walk.walk.times_s, "muted", "From the front or back")
    return [end_on, doubtful, excluded._replace(opacity=_HATCH_OPACITY, hatched=True)]


def _for_both_legs(angle: Callable[[Fit, Side], Floats]) -> list[_Series]:
    return [_Series(lambda fit, side=side: angle(fit, side), side, _READOUTS[side], side) for side in SIDES]  # type: ignore[misc]


def _chart_over_time(walk: WalkAnalysis, ghost: Fit | None, title: str, y: Axis, series: Sequence[_Series]) -> Chart:
    times_s, layers = walk.walk.times_s, shade_unreliable(walk)
    if ghost is not None and (changed := (ghost.angles_deg != walk.fit.angles_deg).any(axis=1)).any():
        layers += [] if changed.all() else [Spans.where(changed, times_s, "accent", "Refitted")]
        joined = np.convolve(changed, np.ones(3), "same") > 0  # so that the ghost meets the curve at both ends
        layers += [Line(times_s, np.where(joined, s.read(ghost), np.nan), s.colour, style=GHOST) for s in series]
        layers.append(Line.for_legend("muted", "Before", GHOST))
    lines = [Line(times_s, s.read(walk.fit), s.colour, (s.side or "").capitalize(), readout=s.readout) for s in series]
    layers += lines
    for kind, legend in _EVENTS.items():
        for each, line in zip(series, lines, strict=True):
            at = np.array([e.time_s for e in walk.measures.events if (e.side, e.event) == (each.side, kind)])
            layers.append(Markers(at, np.interp(at, times_s, line.y), each.colour, *legend))
    pinned = [placed.frame - walk.walk.first_frame for placed in (*walk.corrections.pins, *walk.corrections.stances)]
    layers.append(Markers(times_s[pinned], None, "text", "Pin", "diamond"))
    return Chart(title, make_time_axis(walk), y, layers, explanation=_EXPLANATIONS.get(title, ""))
