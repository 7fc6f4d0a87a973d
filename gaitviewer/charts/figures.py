"""Charts drawn with matplotlib, for every file: on white whatever the theme, at a size that suits a page."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gaitviewer.charts.chart import (
    TOP_EDGE,
    Axis,
    Bars,
    Chart,
    Heatmap,
    Layer,
    Line,
    Markers,
    Ribbon,
    Spans,
    list_legend,
)
from gaitviewer.charts.palette import LIGHT

_DPI = 240
_PT_PER_PX = 0.75
_ROW_IN, _LONE_ROW_IN, _THUMBNAIL_IN = (10, 3), (5.6, 4.4), 2  # the room of a row of charts, by what it holds
_MOST_NAMES, _LONGEST_NAME = 40, 24  # that fit along an axis
_MOST_LEVEL_LETTERS = 48  # of all an x axis's names together; more are turned on end
_SYMBOLS = {"down": "v", "up": "^", "diamond": "D", "dot": "o"}
# Matplotlib's own font has no East Asian letters; these come with Linux, Windows and macOS.
_WIDER_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",  # text stays text
    "legend.frameon": False,
    "axes.axisbelow": True,
    **dict.fromkeys(("text.color", "axes.labelcolor"), LIGHT.text),
    **dict.fromkeys(("xtick.labelcolor", "ytick.labelcolor"), LIGHT.muted),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), LIGHT.faint),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right"), False),
}
_style_lock = threading.RLock()  # matplotlib's settings are global, and exports run in threads


@contextmanager
def use_style() -> Iterator[None]:
    """Apply the app's style to the figures that are both drawn and saved inside."""
    with _style_lock, mpl.rc_context(_STYLE | {"font.family": _list_fonts()}):
        yield


def save_figure(rows: Sequence[Sequence[Chart]], target: Path | IO[bytes], kind: str) -> None:
    """Write rows of charts as one "png" or "svg" figure. A row's legend is left out if the next repeats it."""
    with use_style():
        width, height = _LONE_ROW_IN if sum(map(len, rows)) == 1 else _ROW_IN
        if all(chart.x.ticks == () for chart in rows[0]):
            width, height = _THUMBNAIL_IN * len(rows[0]), _THUMBNAIL_IN
        elif any(chart.heatmap for chart in rows[0]):
            height = _LONE_ROW_IN[1]
        figure = Figure((width, height * len(rows)), _DPI, layout="constrained")
        labels = [[entry.label for entry in list_legend(row)] for row in (*rows, ())]
        for number, part in enumerate(figure.subfigures(len(rows), squeeze=False).flat):
            draw_row(part, rows[number], with_legend=labels[number] != labels[number + 1])
        figure.savefig(target, format=kind)


def draw_row(figure: SubFigure, charts: Sequence[Chart], with_legend: bool = True) -> None:
    """Draw charts side by side, over one legend."""
    for axes, chart in zip(figure.subplots(1, len(charts), squeeze=False).flat, charts, strict=True):
        draw_chart(axes, chart)
    if with_legend:
        draw_legend(figure, charts, loc="outside lower center", ncols=2 if len(charts) == 1 else 5)


def draw_legend(figure: Figure | SubFigure, charts: Sequence[Chart], **placement: Any) -> None:
    if entries := list_legend(charts):
        legend = figure.legend(list(map(_make_swatch, entries)), ["-"] * len(entries), **placement)
        for text, entry in zip(legend.get_texts(), entries, strict=True):
            text.set_text(escape_unprintable(entry.label))  # matplotlib would drop a label that starts with _


def draw_chart(axes: Axes, chart: Chart) -> None:
    axes.set_title(escape_unprintable(chart.title), loc="left", size=9, weight="bold")
    axes.set_title(escape_unprintable(chart.note), loc="right", size=8, color=LIGHT.muted)
    if chart.heatmap:
        _draw_heatmap(axes, chart, chart.heatmap)
    else:
        axes.grid(axis="y", color=LIGHT.line, linewidth=0.6)
    for depth, layer in enumerate(chart.layers, 1):
        _draw_layer(axes, layer, depth)
    _label_axis(axes.xaxis, chart.x)
    _label_axis(axes.yaxis, chart.y)
    if sum(len(name) for _, name in chart.x.ticks or ()) > _MOST_LEVEL_LETTERS:
        axes.tick_params("x", labelrotation=90)
    axes.set(xlim=chart.x_range, ylim=chart.y_range[:: -1 if chart.y.inverted else 1])


def escape_unprintable(text: str) -> str:
    """Return the text with each letter that no font can draw given by its number."""
    fonts = [font_manager.get_font(font_manager.findfont(font)) for font in _list_fonts()]
    return "".join(
        letter if letter.isprintable() and any(f.get_char_index(ord(letter)) for f in fonts) else ascii(letter)[1:-1]
        for letter in text
    )


@cache
def _list_fonts() -> list[str]:
    return ["DejaVu Sans", *(font for font in _WIDER_FONTS if font in font_manager.get_font_names())]


def _label_axis(drawn: Any, axis: Axis) -> None:
    drawn.set_label_text(axis.label + (f" ({axis.unit.strip()})" if axis.unit else ""))
    if axis.ticks is not None:
        ticks = axis.ticks[:: len(axis.ticks) // _MOST_NAMES + 1]
        drawn.set_ticks([at for at, _ in ticks], [escape_unprintable(name[:_LONGEST_NAME]) for _, name in ticks])


def _draw_heatmap(axes: Axes, chart: Chart, heatmap: Heatmap) -> None:
    colours = LinearSegmentedColormap.from_list("", LIGHT.list_gradient(heatmap.signed))
    image = axes.imshow(heatmap.values, colours, aspect="auto", origin="lower", extent=(*chart.x_range, *chart.y_range))
    image.set(clim=heatmap.levels, interpolation="nearest")
    axes.set_box_aspect(1 if heatmap.square else None)
    axes.spines[:].set_visible(False)
    if heatmap.colour_bar:
        axes.figure.colorbar(image, label=heatmap.colour_bar, ticks=heatmap.levels if heatmap.counts else None)
    for x, y, text, colour in heatmap.list_counts():
        axes.text(x, y, text, color=LIGHT.resolve(colour), ha="center", va="center")


def _draw_layer(axes: Axes, layer: Layer, depth: int) -> None:
    style: dict[str, Any] = _describe_style(layer) | {"zorder": depth}
    match layer:
        case Markers(x, None):
            axes.plot(x, np.full(len(x), TOP_EDGE), transform=axes.get_xaxis_transform(), **style)
        case Line(x, y) | Markers(x, y):
            axes.plot(x, np.asarray(y), **style)
        case Ribbon(x, low, high):
            axes.fill_between(x, low, high, **style)
        case Bars(x, y, width):
            axes.bar(x, y, width, **style)
        case Spans(x):
            for start, end in x:
                axes.axvspan(start, end, **style)


def _make_swatch(layer: Layer) -> Artist:
    style = _describe_style(layer)
    return Line2D([], [], **style) if isinstance(layer, Line | Markers) else Patch(**style)


def _describe_style(layer: Layer) -> dict[str, Any]:
    colour = LIGHT.resolve(layer.colour)
    if isinstance(layer, Line):
        width_px, opacity, dashes = layer.style
        return {"color": colour, "lw": _PT_PER_PX * width_px, "alpha": opacity, "ls": (0, dashes) if dashes else "-"}
    if isinstance(layer, Markers):
        return {"color": colour, "ls": "", "marker": _SYMBOLS[layer.symbol], "ms": 6.5, "mec": LIGHT.panel, "mew": 0.5}
    hatching = {"hatch": "////", "fill": False} if isinstance(layer, Spans) and layer.hatched else {}
    return {"color": colour, "alpha": layer.opacity, "lw": 0} | hatching
