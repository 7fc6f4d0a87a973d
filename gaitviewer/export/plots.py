"""A walk's charts as one figure."""

from pathlib import Path

from gaitviewer.charts.figures import save_figure
from gaitviewer.charts.sopf import SopfTrace
from gaitviewer.charts.walk import chart_elevations, chart_flexions, chart_signals, chart_strides
from gaitviewer.common.progress import Progress
from gaitviewer.pipeline.analysis import ClipAnalysis


def write_png(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _save_charts(analysis, path, "png")


def write_svg(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _save_charts(analysis, path, "svg")


def _save_charts(analysis: ClipAnalysis, path: Path, kind: str) -> None:
    walk = analysis.walks[0]
    trace = SopfTrace.compute(walk)
    rows = [chart_flexions(walk), chart_strides(walk.measures), chart_elevations(walk), chart_signals(walk)]
    save_figure([*rows, [trace.chart_over_time(range(3)), trace.chart_plane(0, 1, slice(None))]], path, kind)
