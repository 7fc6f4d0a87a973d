"""A walk on one A4 page: key frames, cycle curves, measures, and how they were obtained."""

import math
import textwrap
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gaitviewer import __version__
from gaitviewer.charts.figures import draw_chart, draw_legend, escape_unprintable, use_style
from gaitviewer.charts.palette import LIGHT
from gaitviewer.charts.walk import chart_cycles
from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.export.drawing import draw_body, reopen
from gaitviewer.export.record import collect_settings, count_corrections
from gaitviewer.gait.measures import Measures
from gaitviewer.gait.normative import CITATION
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.settings import label_source
from gaitviewer.skeleton import SIDES

_A4_INCHES = (8.27, 11.69)
_LEFT, _RIGHT = 0.075, 0.925  # places are fractions of the page
_ROW = 0.0158
_KEY_FRAMES = 6
_KEY_FRAME_PX = (300, 440)
_KEY_FRAME_HEIGHTS = 1.2
_LONGEST_TITLE = 52  # characters
_LINE_LENGTH = 132

_EVENTS = {
    "walk": "Heel strike and toe-off are the foot's extremes in front of and behind the pelvis.",
    "run": "Contact lasts from when the foot moves back with the ground until the knee is straightest.",
}


@use_style()
def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    walk = analysis.walks[0]
    page = Figure(_A4_INCHES)
    _write_heading(page, analysis, walk)
    _draw_key_frames(page, analysis, walk)
    progress(0.5, "Writing the report")
    charts = chart_cycles(walk)
    cells = page.add_gridspec(1, len(charts), left=_LEFT + 0.06, right=_RIGHT, bottom=0.585, top=0.725, wspace=0.28)
    for number, chart in enumerate(charts):
        draw_chart(page.add_subplot(cells[number]), chart)
    draw_legend(page, charts, loc="center", bbox_to_anchor=(0.5, 0.533), ncols=4)
    below = _write_table(page, walk.measures, 0.5)
    _write_text(page, _LEFT, below - _ROW, "How this was obtained", 9, weight="bold")
    lines = [line for paragraph in _describe_method(analysis, walk) for line in textwrap.wrap(paragraph, _LINE_LENGTH)]
    _write_text(page, _LEFT, below - 1.5 * _ROW, "\n".join(lines), 7.3, LIGHT.muted, va="top", linespacing=1.45)
    _write_text(
        page, _LEFT, 0.025, f"gaitviewer {__version__} is for research and teaching. It is not a medical device.", 7.3
    )
    page.savefig(path, format="pdf", metadata={"Creator": f"gaitviewer {__version__}"})


def _write_text(
    page: Figure, x: float, y: float, text: str, size: float = 8.3, colour: str = LIGHT.text, **style: object
) -> None:
    page.text(x, y, text, size=size, color=colour, **style)  # type: ignore[arg-type]


def _draw_rule(page: Figure, y: float) -> None:
    page.add_artist(Line2D([_LEFT, _RIGHT], [y, y], color=LIGHT.line, linewidth=0.6))


def _write_heading(page: Figure, analysis: ClipAnalysis, walk: WalkAnalysis) -> None:
    name = escape_unprintable(analysis.path.absolute().name)
    title = name if len(name) <= _LONGEST_TITLE else f"{name[: _LONGEST_TITLE - 13]}…{name[-12:]}"
    _write_text(page, _LEFT, 0.952, title, 15)
    moving, times_s = walk.measures.movement.capitalize(), walk.walk.times_s
    span = f"{times_s[0]:.2f} to {times_s[-1]:.2f} s (frames {walk.walk.first_frame} to {walk.walk.last_frame})"
    _write_text(page, _LEFT, 0.933, f"{moving}, facing {walk.walk.direction}, {span}", 9, LIGHT.muted)


def _draw_key_frames(page: Figure, analysis: ClipAnalysis, walk: WalkAnalysis) -> None:
    """Draw frames through the middle stride that counts, or through the whole walk if none does."""
    strides = walk.measures.counted()
    stride = strides[len(strides) // 2] if strides else None
    first, last = (stride.start.moment, stride.end.moment) if stride else (walk.walk.first_frame, walk.walk.last_frame)
    frames = np.linspace(first, last, _KEY_FRAMES, endpoint=stride is None).round().astype(int).tolist()
    pitch = (_RIGHT - _LEFT + 0.006) / _KEY_FRAMES
    with reopen(analysis) as clip:
        for number, frame in enumerate(frames):
            axes = page.add_axes((_LEFT + number * pitch, 0.775, pitch - 0.006, 0.142))
            axes.imshow(_crop_walker(clip.frame(frame), walk, frame), interpolation="none")
            axes.set_axis_off()
            caption = f"{analysis.times_s[frame]:.2f} s"
            if stride:
                caption += f", {100 * (frame - first) / (last - first):.0f}%" if number else f", {stride.side} strike"
            _write_text(page, _LEFT + (number + 0.5) * pitch - 0.003, 0.764, caption, 7.3, LIGHT.muted, ha="center")


def _crop_walker(picture: Pixels, walk: WalkAnalysis, frame: int) -> Pixels:
    height_px = _KEY_FRAME_HEIGHTS * walk.fit.stature_px[frame - walk.walk.first_frame]
    width, height = _KEY_FRAME_PX
    size = (round(height_px * width / height), round(height_px))
    left, top = (round(middle - side / 2) for middle, side in zip(walk.walk.middle(frame), size, strict=True))
    shift = np.array([[1.0, 0, -left], [0, 1, -top]])
    around = cv2.warpAffine(picture, shift, size, borderValue=(235, 235, 235))
    zoom = height / size[1]
    close = cv2.resize(around, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    draw_body(close, walk, frame, zoom, (left, top))
    return close


def _write_table(page: Figure, measures: Measures, top: float) -> float:
    """Write the measures, and return the place below their last row."""
    columns = (0.505, 0.655, 0.805, _RIGHT)
    _write_text(page, _LEFT, top, "Mean ± SD over strides", weight="bold")
    for x, side in zip(columns, (*SIDES, "both"), strict=False):
        strides = sum(side in ("both", stride.side) for stride in measures.counted())
        _write_text(
            page,
            x,
            top,
            f"{side.title()} ({strides})",
            colour=LIGHT.resolve(side if side in SIDES else "text"),
            weight="bold",
            ha="right",
        )
    _write_text(page, _RIGHT, top, "Asymmetry", weight="bold", ha="right")
    _draw_rule(page, top - 0.35 * _ROW)
    y = top - 0.25 * _ROW
    for quantity, *spreads, asymmetry_pct in map(measures.summary, measures.quantities):
        y -= _ROW
        _write_text(page, _LEFT, y, f"{quantity.label} ({quantity.unit})")
        asymmetry = "" if math.isnan(asymmetry_pct) else f"{asymmetry_pct:+z.1f}%"
        for x, cell in zip(columns, (*(spread.text(quantity) for spread in spreads), asymmetry), strict=True):
            _write_text(page, x, y, cell, ha="right")
    _draw_rule(page, y - 0.5 * _ROW)
    return y - _ROW


def _describe_method(analysis: ClipAnalysis, walk: WalkAnalysis) -> list[str]:
    fit, used = walk.fit, collect_settings(analysis)
    used["empty_scene"] = used["empty_scene"] and "given"
    settings = ", ".join(f"{name} = {value}" for name, value in used.items() if value)
    band = f" The grey band: {CITATION}."
    return [
        f"A five-link body was fitted to masks from the {label_source(walk.walk.source)}, seen "
        f"{abs(walk.walk.view_deg):.0f}° from the side. Doubtful frames: {fit.doubtful.sum()} of {len(fit)}. "
        f"Corrections by hand: {count_corrections(walk.corrections)}. Settings: {settings}.",
        " ".join((*walk.measures.notes, *analysis.notes)),
        f"{_EVENTS[fit.gait]} Hip flexion is against the trunk. Asymmetry is left minus right, against their mean. "
        f"Thin curves are single strides, and triangles mark toe-off.{band if walk.measures.reference else ''}",
    ]
