"""The charts of one walk's angles and signals, over time and over the gait cycle."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import SIDES, Side
from gaitviewer.gait.signals import SIGNALS, compute_signals
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.gui.plots.chart import (
    Axis,
    Band,
    Chart,
    Cursor,
    Dot,
    Ink,
    Layer,
    Line,
    Marks,
    Range,
    Stretches,
    Stroke,
    Symbol,
)
from gaitviewer.pipeline.analysis import WalkAnalysis

CYCLE_AXIS = Axis("Gait cycle from heel strike", "%", (0, 100), [(pct, f"{pct}%") for pct in range(0, 101, 20)])
FLEXION_AXIS = Axis("Flexion", "°", least_span=20)
JOINTS: tuple[Curve, ...] = ("hip", "knee")
ELEVATION_AXIS = Axis("Elevation from vertical", "°", least_span=20)
_SIGNAL_AXIS = Axis("Left − right (heights)", least_span=0.04)
_PAGE_S = {"walk": 8, "run": 4}  # more than this at a time, and single steps cannot be told apart
_MOST_STRIDES = 20  # drawn for each leg; more only blacken the chart
_EVENTS: dict[str, tuple[Symbol, str]] = {"heel_strike": ("down", "Heel strike"), "toe_off": ("up", "Toe-off")}


class _Series(NamedTuple):
    of: Callable[[Fit], Floats]
    ink: Ink
    readout: str
    side: Side | None = None


def flexion_charts(walk: WalkAnalysis, ghost: Fit | None) -> list[Chart]:
    return [
        _over_time(walk, ghost, "Hip flexion", FLEXION_AXIS, _legs(Fit.hip_deg)),
        _over_time(walk, ghost, "Knee flexion", FLEXION_AXIS, _legs(Fit.knee_deg)),
    ]


def elevation_charts(walk: WalkAnalysis, ghost: Fit | None) -> list[Chart]:
    trunk = _Series(lambda fit: fit.angle_deg("trunk"), "trunk", "{:z.0f}°")
    return [
        _over_time(walk, ghost, "Trunk", ELEVATION_AXIS, [trunk]),
        _over_time(walk, ghost, "Thighs", ELEVATION_AXIS, _legs(lambda fit, side: fit.angle_deg(f"{side}_thigh"))),
        _over_time(walk, ghost, "Shanks", ELEVATION_AXIS, _legs(lambda fit, side: fit.angle_deg(f"{side}_shank"))),
    ]


def signal_charts(walk: WalkAnalysis, ghost: Fit | None) -> list[Chart]:
    def chart(column: int) -> Chart:
        series = _Series(lambda fit: compute_signals(fit)[:, column], "accent", "{:z.2f}")
        return _over_time(walk, ghost, SIGNALS[column].replace("_", " ").capitalize(), _SIGNAL_AXIS, [series])

    return [chart(column) for column in range(len(SIGNALS))]


def cycle_charts(walk: WalkAnalysis, ghost: Fit | None) -> list[Chart]:
    """Each stride that counts and their mean, against the adult band."""
    measures, charts = walk.measures, []
    for joint in JOINTS:
        band = measures.band(joint)
        layers: list[Layer] = [Band(CYCLE_PCT, band.low_deg, band.high_deg, "muted", "Adults ± 1 SD")] if band else []
        for side in SIDES:
            strides = measures.counted(side)
            for stride in strides[:: len(strides) // _MOST_STRIDES + 1] if len(strides) > 1 else ():
                layers.append(Line(CYCLE_PCT, stride.curves_deg[joint], side, stroke="faint"))
        for side in SIDES:
            if (mean := measures.mean_curve_deg(joint, side)) is not None:
                count = len(measures.counted(side))
                name = f"{side.capitalize()}, " + (f"mean of {count}" if count > 1 else "1 stride")
                layers.append(Line(CYCLE_PCT, mean, side, name))
        note = "" if measures.counted() else "no usable stride"
        charts.append(Chart(f"{joint.capitalize()} flexion", CYCLE_AXIS, FLEXION_AXIS, layers, note=note))
    return charts


def cycle_cursors(walk: WalkAnalysis, index: int) -> list[Cursor]:
    """Each leg is at its own point of its own stride."""
    time_s = walk.walk.times_s[index]
    under_way = [stride for stride in walk.measures.strides if stride.start.time_s <= time_s < stride.end.time_s]
    cursors = []
    for joint in JOINTS:
        dots = []
        for stride in sorted(under_way, key=lambda stride: stride.side):
            pct = float(np.interp(time_s, (stride.start.time_s, stride.end.time_s), (0, 100)))
            angle = float(np.interp(pct, CYCLE_PCT, stride.curves_deg[joint]))
            dots += [] if stride.left_out else [Dot(pct, angle, stride.side, _text(_readout(stride.side), angle))]
        cursors.append(Cursor(dots=dots))
    return cursors


def time_of_cycle(walk: WalkAnalysis, pct: float, near_s: float) -> float | None:
    """When the stride that is nearest in time is this far through, preferring the leg that faces the camera."""
    strides = walk.measures.counted(walk.fit.near_side) or walk.measures.counted()
    if not strides:
        return None
    stride = min(strides, key=lambda stride: abs((stride.start.time_s + stride.end.time_s) / 2 - near_s))
    return float(np.interp(pct, (0, 100), (stride.start.time_s, stride.end.time_s)))


def cursor_at(chart: Chart, index: int, x: float) -> Cursor:
    """With the value of each line that has a readout."""
    values = [(line, float(line.y[index])) for line in chart.lines if line.readout]
    return Cursor(x, [Dot(x, y, line.ink, _text(line.readout, y)) for line, y in values if not np.isnan(y)])


def key_line(ink: Ink, label: str, stroke: Stroke) -> Line:
    """A line that appears in the legend only, to explain a stroke that several colours share."""
    return Line(np.full(1, np.nan), np.full(1, np.nan), ink, label, stroke)


def time_axis(walk: WalkAnalysis) -> Axis:
    return Axis("Time", " s", (float(walk.walk.times_s[0]), float(walk.walk.times_s[-1])), page=_PAGE_S[walk.fit.gait])


def warnings(walk: WalkAnalysis) -> list[Layer]:
    times_s = walk.walk.times_s
    return [
        Stretches(_ranges(walk.fit.doubtful, times_s), "doubt", "Doubtful"),
        Stretches(_ranges(walk.fit.excluded, times_s), "muted", "Excluded", hatched=True),
    ]


def _legs(angle: Callable[[Fit, Side], Floats]) -> list[_Series]:
    return [_Series(lambda fit, side=side: angle(fit, side), side, _readout(side), side) for side in SIDES]  # type: ignore[misc]


def _readout(side: Side) -> str:
    return side[0].upper() + " {:z.0f}°"


def _text(readout: str, value: float) -> str:
    return readout.format(value).replace("-", "−")


def _over_time(walk: WalkAnalysis, ghost: Fit | None, title: str, axis: Axis, series: Sequence[_Series]) -> Chart:
    times_s, layers = walk.walk.times_s, warnings(walk)
    if ghost is not None:
        changed = (ghost.angles_deg != walk.fit.angles_deg).any(axis=1)
        layers.append(Stretches([] if changed.all() else _ranges(changed, times_s), "accent", "Refitted"))
        joined = np.convolve(changed, np.ones(3), "same") > 0  # so that the ghost meets the curve at both ends
        for each in series if changed.any() else ():
            layers.append(Line(times_s, np.where(joined, each.of(ghost), np.nan), each.ink, stroke="ghost"))
        layers += [key_line("muted", "Before", "ghost")] if changed.any() else []
    lines = [Line(times_s, s.of(walk.fit), s.ink, (s.side or "").capitalize(), readout=s.readout) for s in series]
    layers += lines
    for kind, (symbol, name) in _EVENTS.items():
        for each, line in zip(series, lines, strict=True):
            at = np.array([e.time_s for e in walk.measures.events if (e.side, e.event) == (each.side, kind)])
            layers.append(Marks(at, np.interp(at, times_s, line.y), each.ink, symbol, name))
    pinned = [placed.frame - walk.walk.first_frame for placed in (*walk.corrections.pins, *walk.corrections.stances)]
    layers.append(Marks(times_s[pinned], None, "text", "diamond", "Pin"))
    return Chart(title, time_axis(walk), axis, layers)


def _ranges(marked: Bools, times_s: Floats) -> list[Range]:
    """Each run of marked frames, from halfway to the frame before it until halfway to the frame after."""
    edges_s = np.interp(np.arange(len(times_s) + 1) - 0.5, np.arange(len(times_s)), times_s)
    turns = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return [(start, end) for start, end in edges_s[turns].reshape(-1, 2).tolist()]
