"""The charts beside a live picture: those of the walker so far, and those of the full fit that replace them."""

from dataclasses import replace

import numpy as np

from gaitviewer.charts.chart import THIN, Axis, Chart, Line, Range
from gaitviewer.charts.sopf import SopfTrace, name_coordinate
from gaitviewer.charts.walk import FLEXION_AXIS, chart_flexions
from gaitviewer.common.arrays import Floats
from gaitviewer.live.provisional import Provisional
from gaitviewer.pipeline.analysis import WalkAnalysis

_TIME_AXIS = Axis("Time from now", " s", (-3, 0))
_HIP_DEG, _KNEE_DEG = (-30, 50), (-10, 85)  # fixed, so that the curves only scroll
_TRACE = "SoPF trace"
_ROUGH = "A rough angle from the pictures so far. The full fit replaces it, and names the legs, when the pass ends."
_TRACED = "Each frame's outline is one point in the Space of Probability Functions, so repeated steps trace a loop."
_LEAST_TRACE_SPAN = 0.1


def chart_provisional(walker: Provisional | None) -> list[Chart]:
    """Chart the last seconds. The legs have not the colours of left and right, since they are not named yet."""
    empty: Floats = np.empty((0, 2))
    times_s = walker.times_s - walker.times_s[-1] if walker else empty[:, 0]
    hips_deg, knees_deg, trace = (walker.hips_deg, walker.knees_deg, walker.trace) if walker else (empty,) * 3
    note = "provisional" if walker else ""

    def chart_joint(title: str, angles_deg: Floats, span: Range) -> Chart:
        lines = [Line(times_s, angles_deg[:, leg], leg, name) for leg, name in enumerate(("One leg", "The other"))]
        return Chart(title, _TIME_AXIS, FLEXION_AXIS._replace(range=span), lines, note=note, explanation=_ROUGH)

    across, up = (Axis(name_coordinate(number), least_span=_LEAST_TRACE_SPAN) for number in range(2))
    return [
        chart_joint("Hip flexion", hips_deg, _HIP_DEG),
        chart_joint("Knee flexion", knees_deg, _KNEE_DEG),
        Chart(_TRACE, across, up, [Line(trace[:, 0], trace[:, 1], 0, style=THIN)], note=note, explanation=_TRACED),
    ]


def chart_full_fit(walk: WalkAnalysis) -> list[Chart]:
    trace = replace(SopfTrace.compute(walk).chart_plane(0, 1, slice(None)), title=_TRACE)
    return [replace(chart, note="full fit") for chart in (*chart_flexions(walk)[:2], trace)]
