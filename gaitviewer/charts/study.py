"""The charts of a comparison and of a trend."""

import numpy as np

from gaitviewer.charts.chart import DASHED, SOLID, Axis, Chart, Layer, Line, Markers, Ribbon
from gaitviewer.charts.walk import CYCLE_AXIS, CYCLE_CURVES, shade_reference, shade_spread
from gaitviewer.gait.strides import CYCLE_PCT
from gaitviewer.study.comparison import Comparison
from gaitviewer.study.intervals import estimate_mean
from gaitviewer.study.trend import Course, Trend

_FOLLOWED = ("speed", "cadence", "stance_pct", "knee_max", "ankle_max", "sagittal_deviation")
_LONGEST_NAME = 30  # letters, in a legend
_MARGIN = 0.05  # of the days, before the first visit and after the last


def chart_study(result: Comparison | Trend) -> list[Chart]:
    if isinstance(result, Trend):
        return [
            _chart_course(result, c) for start in _FOLLOWED for c in result.courses if c.quantity.key.startswith(start)
        ]
    return _chart_groups(result)


def _chart_groups(comparison: Comparison) -> list[Chart]:
    """Chart each set's mean ± SD over the cycle, against the reference band."""
    charts, said = [], "Each set's mean stride with its spread, from a heel strike to the same foot's next."
    for curve, (title, axis) in CYCLE_CURVES.items():
        behind, means = shade_reference(comparison.pool.reference, curve), list[Layer]()
        for colour, (group, style) in enumerate(zip(comparison.groups, (SOLID, DASHED), strict=True)):
            if len(rows := group.stack_curves_deg(curve)):
                behind += [shade_spread(rows, colour)] if len(rows) > 1 else []
                name = f"{group.name[:_LONGEST_NAME]}, mean ± SD of {'people' if len(group.people) > 1 else 'strides'}"
                means.append(Line(CYCLE_PCT, rows.mean(axis=0), colour, name, style))
        charts.append(Chart(title, CYCLE_AXIS, axis, behind + means, None, "" if means else "no usable stride", said))
    return charts


def _chart_course(trend: Trend, course: Course) -> Chart:
    days = np.array([(visit.date - trend.visits[0].date).days for visit in trend.visits], float)
    mean, low, high = np.array([estimate_mean(sample) for sample in course.samples]).T
    start, limit = np.full(len(days), mean[0]), course.overall.error_limit
    layers: list[Layer] = [
        Ribbon(days, start - limit, start + limit, "muted", "Within error of the first visit"),
        Ribbon(days, low, high, 0, "95% interval"),
        Line(days, mean, 0, "Mean of the visit"),
        Markers(days, mean, 0),
    ]
    x = Axis("Days since the first visit", range=(-_MARGIN * days[-1], (1 + _MARGIN) * days[-1]))
    said = "The mean at each visit; a change that stays in the grey band could be the measurement's own error."
    return Chart(course.quantity.label, x, Axis(course.quantity.unit.replace("°", "degrees")), layers, explanation=said)
