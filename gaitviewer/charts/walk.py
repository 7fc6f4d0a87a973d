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
from gaitviewer.gait.signals import SIGNALS, compute_signals
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.skeleton import SIDES, Side

# Each joint here gets a chart over time, over the cycle and in comparisons.
FLEXIONS: dict[Curve, Callable[[Fit, Side], Floats]] = {"hip": Fit.hip_deg, "knee": Fit.knee_deg}
CYCLE_AXIS = Axis("Gait cycle from heel strike", "%", (0, 100))
FLEXION_AXIS = Axis("Flexion", "°", least_span=20)
ELEVATION_AXIS = Axis("Elevation from vertical", "°", least_span=20)
_SIGNAL_AXIS = Axis("Left − right (heights)", least_span=0.04)
_PAGE_S = {"walk": 8, "run": 4}  # more than this at a time, and single steps cannot be told apart
_MOST_STRIDES = 20  # drawn for each leg; more only blacken the chart
_HATCH_OPACITY = 0.55
_EVENTS: dict[str, tuple[str, Symbol]] = {"heel_strike": ("Heel strike", "down"), "toe_off": ("Toe-off", "up")}
_READOUTS = {side: side[0].upper() + " {:z.0f}°" for side in SIDES}


class _Series(NamedTuple):
    read: Callable[[Fit], Floats]
    colour: Colour
    readout: str
    side: Side | None = None


def chart_flexions(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    return [
        _chart_over_time(walk, ghost, f"{joint.capitalize()} flexion", FLEXION_AXIS, _for_both_legs(angle))
        for joint, angle in FLEXIONS.items()
    ]


def chart_elevations(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    links = {
        "Trunk": [_Series(lambda fit: fit.angle_deg("trunk"), "trunk", "{:z.0f}°")],
        "Thighs": _for_both_legs(lambda fit, side: fit.angle_deg(f"{side}_thigh")),
        "Shanks": _for_both_legs(lambda fit, side: fit.angle_deg(f"{side}_shank")),
    }
    return [_chart_over_time(walk, ghost, title, ELEVATION_AXIS, series) for title, series in links.items()]


def chart_signals(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    def chart_signal(column: int) -> Chart:
        series = _Series(
            lambda fit: np.where(fit.shows_sagittal, compute_signals(fit)[:, column], np.nan), "accent", "{:z.2f}"
        )
        return _chart_over_time(walk, ghost, SIGNALS[column].replace("_", " ").capitalize(), _SIGNAL_AXIS, [series])

    return [chart_signal(column) for column in range(len(SIGNALS))]


def chart_cycles(walk: WalkAnalysis, ghost: Fit | None = None) -> list[Chart]:
    """Chart each stride that counts and their mean with its toe-off, against the adult band."""
    measures, charts = walk.measures, []
    for joint in FLEXIONS:
        band = measures.band(joint)
        behind: list[Layer] = [Ribbon(CYCLE_PCT, band.low_deg, band.high_deg, "muted", "Adults ± 1 SD")] if band else []
        means: list[Layer] = []
        for side in SIDES:
            strides, mean = measures.counted(side), measures.mean_curve_deg(joint, side)
            if mean is None:
                continue
            drawn = strides[:: len(strides) // _MOST_STRIDES + 1] if len(strides) > 1 else ()
            behind += [Line(CYCLE_PCT, stride.curves_deg[joint], side, style=FAINT) for stride in drawn]
            name = f"{side.capitalize()}, " + (f"mean of {len(strides)}" if drawn else "1 stride")
            toe_off = np.array([measures.spread("stance_pct", side).mean])
            means.append(Line(CYCLE_PCT, mean, side, name))
            means.append(Markers(toe_off, np.interp(toe_off, CYCLE_PCT, mean), side, *_EVENTS["toe_off"]))
        note = "" if means else "no usable stride"
        charts.append(Chart(f"{joint.capitalize()} flexion", CYCLE_AXIS, FLEXION_AXIS, behind + means, note=note))
    return charts


def place_cycle_cursors(walk: WalkAnalysis, index: int) -> list[Cursor]:
    """Return a cursor for each of `chart_cycles`, with each leg at its own point of its own stride."""
    time_s, dots = walk.walk.times_s[index], {joint: list[Dot]() for joint in FLEXIONS}
    for stride in sorted(walk.measures.counted(), key=lambda stride: stride.side):
        if stride.start.time_s <= time_s < stride.end.time_s:
            pct = float(np.interp(time_s, (stride.start.time_s, stride.end.time_s), (0, 100)))
            for joint in FLEXIONS:
                angle = float(np.interp(pct, CYCLE_PCT, stride.curves_deg[joint]))
                dots[joint].append(Dot(pct, angle, stride.side, _READOUTS[stride.side].format(angle)))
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
    return Chart(title, make_time_axis(walk), y, layers)
