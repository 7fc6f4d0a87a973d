"""Two walks locked to the same gait phase, and their curves overlaid. The first is solid and the second dashed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import SIDES, Side
from gaitviewer.export.traces import compute_trace, learn_space
from gaitviewer.gait.strides import CYCLE_PCT
from gaitviewer.gui.plots.chart import Axis, Chart, Cursor, Dot, Ink, Line, Stroke
from gaitviewer.gui.plots.sopf_charts import MOST_TRACED, coordinate_name
from gaitviewer.gui.plots.walk_charts import (
    CYCLE_AXIS,
    ELEVATION_AXIS,
    FLEXION_AXIS,
    JOINTS,
    cursor_at,
    cycle_cursors,
    key_line,
    time_axis,
    warnings,
)
from gaitviewer.pipeline.analysis import WalkAnalysis

_STROKES: tuple[Stroke, Stroke] = ("solid", "dashed")
_FLEXION = {"hip": Fit.hip_deg, "knee": Fit.knee_deg}


def in_step(phase: Floats, other: Floats) -> Floats:
    """For each gait phase, the fractional index at which the `other` walk is at the same point of a cycle.

    Past its ends the other walk repeats its whole cycles. It is NaN where less than a cycle of it was filmed.
    """
    repeated = other[0] + (phase - other[0]) % max(np.floor(other[-1] - other[0]), 1)
    wanted = np.where((phase >= other[0]) & (phase <= other[-1]), phase, repeated)
    return np.interp(wanted, other, np.arange(len(other)), right=np.nan)


@dataclass(frozen=True, eq=False)
class Pair:
    walks: tuple[WalkAnalysis, WalkAnalysis]
    names: tuple[str, str]
    tags: tuple[str, str]  # short, beside values
    matched: Floats  # for each frame of the first walk, a fractional index into the second
    traces: tuple[Floats, ...]  # in one space, learnt from both

    @classmethod
    def of(cls, first: WalkAnalysis, second: WalkAnalysis, names: tuple[str, str], tags: tuple[str, str]) -> Self:
        same_frames = np.array_equal(first.walk.step_phase, second.walk.step_phase)  # before and after a correction
        matched = np.arange(len(first.fit), dtype=float) if same_frames else in_step(first.fit.phase, second.fit.phase)
        space = learn_space(first, second)
        return cls((first, second), names, tags, matched, (compute_trace(first, space), compute_trace(second, space)))

    def indices(self, index: int) -> tuple[int, int | None]:
        """The two walks' frames that show the same phase."""
        return index, None if np.isnan(self.matched[index]) else round(self.matched[index])

    def flexion_charts(self, sides: Sequence[Side] = SIDES) -> list[Chart]:
        """Each side's hip and knee, over the first walk's time."""
        return [
            self._over_time(f"{side.capitalize()} {joint}", FLEXION_AXIS, side, lambda fit: _FLEXION[joint](fit, side))  # noqa: B023
            for side in sides
            for joint in JOINTS
        ]

    def trunk_chart(self) -> Chart:
        return self._over_time("Trunk", ELEVATION_AXIS, "trunk", lambda fit: fit.angle_deg("trunk"))

    def trace_chart(self) -> Chart:
        lines = [
            Line(trace[:MOST_TRACED, 0], trace[:MOST_TRACED, 1], number, stroke="thin")
            for number, trace in enumerate(self.traces)
        ]
        keys = [(f"● {tag}", number) for number, tag in enumerate(self.tags)]
        return Chart("SoPF traces", Axis(coordinate_name(0)), Axis(coordinate_name(1)), lines, keys=keys)

    def mean_charts(self) -> list[Chart]:
        """Each leg's mean stride, from its own heel strike."""
        charts = []
        for side in SIDES:
            for joint in JOINTS:
                means = [walk.measures.mean_curve_deg(joint, side) for walk in self.walks]
                lines = [
                    Line(CYCLE_PCT, mean, side, stroke=stroke)
                    for mean, stroke in zip(means, _STROKES, strict=True)
                    if mean is not None
                ]
                note = ("no whole stride", "one has no whole stride", "")[len(lines)]
                title = f"{side.capitalize()} {joint}"
                charts.append(Chart(title, CYCLE_AXIS, FLEXION_AXIS, [*lines, *self._key()], note=note))
        return charts

    def cursor(self, chart: Chart, index: int) -> Cursor:
        """For any of this pair's charts, at a frame of the first walk."""
        if chart.x.page:
            return cursor_at(chart, index, float(self.walks[0].walk.times_s[index]))
        if chart.x is CYCLE_AXIS:
            side = chart.lines[0].ink
            return Cursor(next((dot.x for dot in cycle_cursors(self.walks[0], index)[0].dots if dot.ink == side), None))
        places = [(n, self.traces[n][at]) for n, at in enumerate(self.indices(index)) if at is not None]
        return Cursor(dots=[Dot(float(point[0]), float(point[1]), number) for number, point in places])

    def index_at(self, time_s: float) -> int:
        return int(np.abs(self.walks[0].walk.times_s - time_s).argmin())

    def _over_time(self, title: str, axis: Axis, ink: Ink, angle: Callable[[Fit], Floats]) -> Chart:
        first, second = self.walks
        kept = np.where(second.fit.excluded, np.nan, angle(second.fit))
        curves = (angle(first.fit), np.interp(self.matched, np.arange(len(kept)), kept))
        lines = [
            Line(first.walk.times_s, curve, ink, stroke=stroke, readout=tag + " {:z.0f}°")
            for curve, stroke, tag in zip(curves, _STROKES, self.tags, strict=True)
        ]
        x_axis = time_axis(first)._replace(label="Time in the first walk")
        return Chart(title, x_axis, axis, [*warnings(first), *lines, *self._key()])

    def _key(self) -> list[Line]:
        return [key_line("text", name, stroke) for name, stroke in zip(self.names, _STROKES, strict=True)]
