"""Two walks locked to the same gait phase, and their curves overlaid. The first is solid and the second dashed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.charts.chart import DASHED, SOLID, THIN, Axis, Chart, Cursor, Dot, Line
from gaitviewer.charts.palette import Colour
from gaitviewer.charts.sopf import MOST_TRACE_FRAMES, name_coordinate
from gaitviewer.charts.walk import (
    CYCLE_AXIS,
    ELEVATION_AXIS,
    FLEXION_AXIS,
    FLEXIONS,
    make_time_axis,
    place_cycle_cursors,
    shade_unreliable,
)
from gaitviewer.common.arrays import Floats
from gaitviewer.gait.strides import CYCLE_PCT
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.pipeline.traces import compute_trace, learn_space
from gaitviewer.skeleton import SIDES, Side

_STYLES = (SOLID, DASHED)


def match_phase(phase: Floats, other: Floats) -> Floats:
    """Return, for each gait phase, the fractional index at which the `other` walk is at the same point of a cycle.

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
    def align(cls, first: WalkAnalysis, second: WalkAnalysis, names: tuple[str, str], tags: tuple[str, str]) -> Self:
        same_frames = np.array_equal(first.walk.step_phase, second.walk.step_phase)  # before and after a correction
        matched = (
            np.arange(len(first.fit), dtype=float) if same_frames else match_phase(first.fit.phase, second.fit.phase)
        )
        space = learn_space(first, second)
        return cls((first, second), names, tags, matched, (compute_trace(first, space), compute_trace(second, space)))

    def match_frames(self, index: int) -> tuple[int, int | None]:
        """Return the two walks' frames that show the same phase."""
        return index, None if np.isnan(self.matched[index]) else round(self.matched[index])

    def chart_flexions(self, sides: Sequence[Side] = SIDES) -> list[Chart]:
        """Chart each side's hip, knee and ankle, over the first walk's time."""
        a, b = (walk.fit for walk in self.walks)
        return [
            self._chart_over_time(f"{side.capitalize()} {joint}", FLEXION_AXIS, side, angle(a, side), angle(b, side))
            for side in sides
            for joint, angle in FLEXIONS.items()
        ]

    def chart_trunk(self) -> Chart:
        return self._chart_over_time("Trunk", ELEVATION_AXIS, "trunk", *(w.fit.angle_deg("trunk") for w in self.walks))

    def chart_traces(self) -> Chart:
        lines = [
            Line(trace[:MOST_TRACE_FRAMES, 0], trace[:MOST_TRACE_FRAMES, 1], number, f"SoPF, {self.tags[number]}", THIN)
            for number, trace in enumerate(self.traces)
        ]
        said = "Each frame's outline is one point, so two walks that look alike trace the same loop."
        return Chart("SoPF traces", Axis(name_coordinate(0)), Axis(name_coordinate(1)), lines, explanation=said)

    def chart_mean_strides(self) -> list[Chart]:
        """Chart each leg's mean stride, from its own heel strike."""
        charts, said = [], "The flexion in each walk's mean stride, from this leg's heel strike to its next."
        for side in SIDES:
            for joint in FLEXIONS:
                means = [walk.measures.mean_curve_deg(joint, side) for walk in self.walks]
                lines = [
                    Line(CYCLE_PCT, mean, side, style=style)
                    for mean, style in zip(means, _STYLES, strict=True)
                    if mean is not None
                ]
                note = ("no whole stride", "one has no whole stride", "")[len(lines)]
                title = f"{side.capitalize()} {joint}"
                charts.append(Chart(title, CYCLE_AXIS, FLEXION_AXIS, [*lines, *self._make_legend()], None, note, said))
        return charts

    def place_cursor(self, chart: Chart, index: int) -> Cursor:
        """Return the cursor for any of this pair's charts, at a frame of the first walk."""
        if chart.x.page_s:
            return chart.place_cursor(index, float(self.walks[0].walk.times_s[index]))
        if chart.x is CYCLE_AXIS:
            side = chart.lines[0].colour
            return Cursor(
                next((dot.x for dot in place_cycle_cursors(self.walks[0], index)[0].dots if dot.colour == side), None)
            )
        places = [(n, self.traces[n][at]) for n, at in enumerate(self.match_frames(index)) if at is not None]
        return Cursor(dots=[Dot(float(point[0]), float(point[1]), number) for number, point in places])

    def find_index(self, time_s: float) -> int:
        return int(np.abs(self.walks[0].walk.times_s - time_s).argmin())

    def _chart_over_time(self, title: str, axis: Axis, colour: Colour, first_deg: Floats, second_deg: Floats) -> Chart:
        first, second = self.walks
        kept = np.where(second.fit.excluded, np.nan, second_deg)
        curves = (first_deg, np.interp(self.matched, np.arange(len(kept)), kept))
        lines = [
            Line(first.walk.times_s, curve, colour, style=style, readout=tag + " {:z.0f}°")
            for curve, style, tag in zip(curves, _STYLES, self.tags, strict=True)
        ]
        x_axis = make_time_axis(first)._replace(label="Time in the first walk")
        said = "The same angle in both walks, with the second stretched in time to keep step with the first."
        return Chart(title, x_axis, axis, [*shade_unreliable(first), *lines, *self._make_legend()], explanation=said)

    def _make_legend(self) -> list[Line]:
        return [Line.for_legend("text", name, style) for name, style in zip(self.names, _STYLES, strict=True)]
