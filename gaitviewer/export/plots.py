"""A walk's curves as a figure, for a file of their own or for the report."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitviewer.biped.fit import ANGLES
from gaitviewer.common.progress import Progress
from gaitviewer.corrections.entries import SIDES
from gaitviewer.export import colours
from gaitviewer.export.traces import compute_trace, learn_space
from gaitviewer.gait.measures import Measures
from gaitviewer.gait.signals import SIGNALS, compute_signals
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis

INK, MUTED, RULE = "#1F2933", "#616E7C", "#D5DAE0"
SIDE_COLOURS = {"left": colours.LEFT, "right": colours.RIGHT}

_BAND = "#E4E8EC"
_NEITHER_LEG = (INK, "#009E73", "#9467BD", "#9AA5B1")
_TEXT_PT = 8


def write_png(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _all_curves(analysis).savefig(path, format="png", dpi=200)


def write_svg(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _all_curves(analysis).savefig(path, format="svg")


def plot_cycle(axes: Axes, measures: Measures, curve: Curve) -> None:
    """Each stride that counts, each side's mean with its toe-off, and the adult band."""
    if band := measures.band(curve):
        axes.fill_between(CYCLE_PCT, band.low_deg, band.high_deg, color=_BAND, linewidth=0, label="adults")
    for side in SIDES:
        colour = SIDE_COLOURS[side]
        if (mean := measures.mean_curve_deg(curve, side)) is not None:
            strides = np.column_stack([stride.curves_deg[curve] for stride in measures.counted(side)])
            axes.plot(CYCLE_PCT, strides, color=colour, linewidth=0.5, alpha=0.4)
            axes.plot(CYCLE_PCT, mean, color=colour, linewidth=1.8, label=side)
            axes.axvline(measures.spread("stance_pct", side).mean, color=colour, linewidth=0.7, linestyle=":")
    if not measures.counted():
        axes.text(0.5, 0.5, "No stride to show", transform=axes.transAxes, ha="center", color=MUTED, size=_TEXT_PT)
    axes.set_xlim(0, 100)
    _finish(axes, "Gait cycle from heel strike (%)", f"{curve.capitalize()} flexion (°)")


def _all_curves(analysis: ClipAnalysis) -> Figure:
    walk = analysis.walks[0]
    fit = walk.fit
    figure = Figure((10, 11), layout="constrained")
    (hip, knee), (hip_cycle, knee_cycle), (elevation, four), (sopf, trace) = figure.subplots(4, 2)
    for side in SIDES:
        _over_time(hip, walk, fit.hip_deg(side), side, SIDE_COLOURS[side])
        _over_time(knee, walk, fit.knee_deg(side), side, SIDE_COLOURS[side])
    for link in ANGLES:
        colour = SIDE_COLOURS.get(link.split("_")[0], colours.TRUNK)
        _over_time(elevation, walk, fit.angle_deg(link), link, colour, "--" if "shank" in link else "-")
    for name, signal, colour in zip(SIGNALS, compute_signals(fit).T, _NEITHER_LEG, strict=True):
        _over_time(four, walk, signal, name, colour)
    coordinates = compute_trace(walk, learn_space(walk))
    for number, colour in enumerate(_NEITHER_LEG[:3]):
        _over_time(sopf, walk, coordinates[:, number], f"coordinate {number + 1}", colour)
    trace.plot(*coordinates[:, :2].T, color=INK, linewidth=0.8)
    _finish(trace, "SoPF coordinate 1", "SoPF coordinate 2")
    for axes, label in (
        (hip, "Hip flexion (°)"),
        (knee, "Knee flexion (°)"),
        (elevation, "Elevation (°)"),
        (four, "Left minus right (body heights)"),
        (sopf, "SoPF coordinate"),
    ):
        _finish(axes, "Time (s)", label)
    plot_cycle(hip_cycle, walk.measures, "hip")
    plot_cycle(knee_cycle, walk.measures, "knee")
    return figure


def _over_time(axes: Axes, walk: WalkAnalysis, values: np.ndarray, name: str, colour: str, line: str = "-") -> None:
    shown = np.where(walk.fit.excluded, np.nan, values)
    axes.plot(walk.walk.times_s, shown, line, color=colour, linewidth=1.3, label=name.replace("_", " "))


def _finish(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set_xlabel(x_label, size=_TEXT_PT, color=INK)
    axes.set_ylabel(y_label, size=_TEXT_PT, color=INK)
    axes.tick_params(labelsize=_TEXT_PT, color=RULE, labelcolor=MUTED)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    if axes.get_legend_handles_labels()[1]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, fontsize=_TEXT_PT, borderaxespad=0)
