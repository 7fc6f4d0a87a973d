"""A walk on one A4 page: key frames, cycle curves, measures, and how they were obtained."""

import math
import textwrap
from pathlib import Path

import cv2
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gaitviewer import __version__
from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.export.drawing import draw_body, reopen
from gaitviewer.export.plots import INK, MUTED, RULE, SIDE_COLOURS, plot_cycle
from gaitviewer.export.record import count, settings_used
from gaitviewer.gait.measures import Measures
from gaitviewer.gait.normative import CITATION
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.settings import label_source

_A4_INCHES = (8.27, 11.69)
_LEFT, _RIGHT = 0.075, 0.925  # places are fractions of the page
_ROW = 0.0158
_KEY_FRAMES = 6
_KEY_FRAME_PX = (300, 440)
_KEY_FRAME_HEIGHTS = 1.2
_LONGEST_TITLE = 52  # characters
_LINE_LENGTH = 132
# Matplotlib's own font has no East Asian letters; these come with Linux, Windows and macOS.
_WIDER_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")

_EVENTS = {
    "walk": "Heel strike and toe-off are the foot's extremes in front of and behind the pelvis.",
    "run": "Contact lasts from when the foot moves back with the ground until the knee is straightest.",
}


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    walk = analysis.walks[0]
    page = Figure(_A4_INCHES)
    _heading(page, analysis, walk)
    _key_frames(page, analysis, walk)
    progress(0.5, "Writing the report")
    plot_cycle(page.add_axes((_LEFT + 0.06, 0.565, 0.345, 0.15)), walk.measures, "hip")
    plot_cycle(page.add_axes((_RIGHT - 0.355, 0.565, 0.345, 0.15)), walk.measures, "knee")
    below = _table(page, walk.measures, 0.5)
    _text(page, _LEFT, below - _ROW, "How this was obtained", 9, weight="bold")
    lines = [line for paragraph in _method(analysis, walk) for line in textwrap.wrap(paragraph, _LINE_LENGTH)]
    _text(page, _LEFT, below - 1.5 * _ROW, "\n".join(lines), 7.3, MUTED, va="top", linespacing=1.45)
    _text(
        page, _LEFT, 0.025, f"gaitviewer {__version__} is for research and teaching. It is not a medical device.", 7.3
    )
    page.savefig(path, format="pdf", metadata={"Creator": f"gaitviewer {__version__}"})


def _text(page: Figure, x: float, y: float, text: str, size: float = 8.3, colour: str = INK, **style: object) -> None:
    """Dollar signs are never taken for mathematics."""
    page.text(x, y, text, size=size, color=colour, parse_math=False, **style)  # type: ignore[arg-type]


def _rule(page: Figure, y: float) -> None:
    page.add_artist(Line2D([_LEFT, _RIGHT], [y, y], color=RULE, linewidth=0.6))


def _heading(page: Figure, analysis: ClipAnalysis, walk: WalkAnalysis) -> None:
    installed = set(font_manager.get_font_names())
    family = ["DejaVu Sans", *(font for font in _WIDER_FONTS if font in installed)]
    fonts = [font_manager.get_font(font_manager.findfont(font)) for font in family]
    name = "".join(  # a letter that cannot be drawn is given by its number
        letter if letter.isprintable() and any(f.get_char_index(ord(letter)) for f in fonts) else ascii(letter)[1:-1]
        for letter in analysis.path.absolute().name
    )
    title = name if len(name) <= _LONGEST_TITLE else f"{name[: _LONGEST_TITLE - 13]}…{name[-12:]}"
    _text(page, _LEFT, 0.952, title, 15, family=family)
    moving, times_s = walk.measures.movement.capitalize(), walk.walk.times_s
    span = f"{times_s[0]:.2f} to {times_s[-1]:.2f} s (frames {walk.walk.first_frame} to {walk.walk.last_frame})"
    _text(page, _LEFT, 0.933, f"{moving}, facing {walk.walk.direction}, {span}", 9, MUTED)


def _key_frames(page: Figure, analysis: ClipAnalysis, walk: WalkAnalysis) -> None:
    """Through the middle stride that counts, or through the whole walk if none does."""
    strides = walk.measures.counted()
    stride = strides[len(strides) // 2] if strides else None
    first, last = (stride.start.moment, stride.end.moment) if stride else (walk.walk.first_frame, walk.walk.last_frame)
    frames = np.linspace(first, last, _KEY_FRAMES, endpoint=stride is None).round().astype(int).tolist()
    pitch = (_RIGHT - _LEFT + 0.006) / _KEY_FRAMES
    with reopen(analysis) as clip:
        for number, frame in enumerate(frames):
            axes = page.add_axes((_LEFT + number * pitch, 0.775, pitch - 0.006, 0.142))
            axes.imshow(_close_up(clip.frame(frame), walk, frame), interpolation="none")
            axes.set_axis_off()
            caption = f"{analysis.times_s[frame]:.2f} s"
            if stride:
                caption += f", {100 * (frame - first) / (last - first):.0f}%" if number else f", {stride.side} strike"
            _text(page, _LEFT + (number + 0.5) * pitch - 0.003, 0.764, caption, 7.3, MUTED, ha="center")


def _close_up(picture: Pixels, walk: WalkAnalysis, frame: int) -> Pixels:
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


def _table(page: Figure, measures: Measures, top: float) -> float:
    """Gives the place below its last row."""
    columns = (0.505, 0.655, 0.805, _RIGHT)
    _text(page, _LEFT, top, "Mean ± SD over strides", weight="bold")
    for x, side in zip(columns, (*SIDE_COLOURS, "both"), strict=False):
        strides = sum(side in ("both", stride.side) for stride in measures.counted())
        _text(
            page, x, top, f"{side.title()} ({strides})", colour=SIDE_COLOURS.get(side, INK), weight="bold", ha="right"
        )
    _text(page, _RIGHT, top, "Asymmetry", weight="bold", ha="right")
    _rule(page, top - 0.35 * _ROW)
    y = top - 0.25 * _ROW
    for quantity, *spreads, asymmetry_pct in map(measures.summary, measures.quantities):
        y -= _ROW
        _text(page, _LEFT, y, f"{quantity.label} ({quantity.unit})")
        asymmetry = "" if math.isnan(asymmetry_pct) else f"{asymmetry_pct:+z.1f}%"
        for x, cell in zip(columns, (*(spread.text(quantity) for spread in spreads), asymmetry), strict=True):
            _text(page, x, y, cell, ha="right")
    _rule(page, y - 0.5 * _ROW)
    return y - _ROW


def _method(analysis: ClipAnalysis, walk: WalkAnalysis) -> list[str]:
    fit, used = walk.fit, settings_used(analysis)
    used["empty_scene"] = used["empty_scene"] and "given"
    settings = ", ".join(f"{name} = {value}" for name, value in used.items() if value)
    band = f" The grey band: {CITATION}, with the hip shifted to this definition."
    return [
        f"A five-link body was fitted to masks from the {label_source(walk.walk.source)}, seen "
        f"{abs(walk.walk.view_deg):.0f}° from the side. Doubtful frames: {fit.doubtful.sum()} of {len(fit)}. "
        f"Corrections by hand: {count(walk.corrections)}. Settings: {settings}.",
        " ".join((*walk.measures.notes, *analysis.notes)),
        f"{_EVENTS[fit.gait]} Hip flexion is against the trunk. Asymmetry is left minus right, against their mean. "
        f"Thin curves are single strides, and dotted lines mark toe-off.{band if walk.measures.band('hip') else ''}",
    ]
