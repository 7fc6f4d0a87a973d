"""A chart as plain data: two axes, and the layers drawn between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gaitviewer.charts.palette import Colour
from gaitviewer.common.arrays import Bools, Floats

Range = tuple[float, float]
Ticks = Sequence[tuple[float, str]]
Symbol = Literal["down", "up", "diamond", "dot"]

TOP_EDGE = 0.96  # of the y range: where markers without a y stand
_MARGIN = 0.08  # of the data's span, above and below it
_MOST_COUNTED = 30  # cells along a side, beyond which their numbers cannot be read


class LineStyle(NamedTuple):
    width_px: float
    opacity: float = 1
    dashes: tuple[float, ...] = ()  # on and off, in widths


SOLID, THIN, FAINT = LineStyle(1.8), LineStyle(1.2, 0.75), LineStyle(1, 0.3)
DASHED, DOTTED = LineStyle(1.6, 1, (3, 2)), LineStyle(2, 1, (1, 1.2))
DASH_DOT, GHOST = LineStyle(1.6, 1, (5, 1.5, 1, 1.5)), LineStyle(1.5, 0.8, (1, 1.6))


class Axis(NamedTuple):
    label: str = ""
    unit: str = ""  # on screen it follows each tick and replaces the label; in a figure it follows the label
    range: Range | None = None  # None fits the data
    ticks: Ticks | None = None  # None chooses round numbers
    least_span: float = 0  # so that a nearly still trunk does not look like a violent one
    inverted: bool = False  # a y axis that runs downwards
    page_s: float | None = None  # marks a time axis, of which the screen shows this much until it is zoomed


class Line(NamedTuple):
    x: Floats
    y: Floats  # NaN leaves a gap
    colour: Colour
    label: str = ""  # in the legend
    style: LineStyle = SOLID
    readout: str = ""  # the format of its value at the cursor, such as "L {:.0f}°"

    @classmethod
    def for_legend(cls, colour: Colour, label: str, style: LineStyle) -> Line:
        """Return a line without points, which explains a style that several colours share."""
        return cls(np.zeros(1), np.full(1, np.nan), colour, label, style)


class Markers(NamedTuple):
    x: Floats
    y: Floats | None  # None puts them along the top edge
    colour: Colour
    label: str = ""
    symbol: Symbol = "dot"


class Ribbon(NamedTuple):
    """The area between two curves, such as a mean ± its SD. NaN leaves a gap."""

    x: Floats
    low: Floats
    high: Floats
    colour: Colour
    label: str = ""
    opacity: float = 0.17


class Bars(NamedTuple):
    """Bars that stand on 0."""

    x: Floats
    y: Floats
    width: float
    colour: Colour
    label: str = ""
    opacity: float = 0.8


class Spans(NamedTuple):
    """Stretches of the x axis, shaded from top to bottom."""

    x: Floats  # (n, 2): the start and end of each
    colour: Colour
    label: str = ""
    opacity: float = 0.17
    hatched: bool = False

    @classmethod
    def where(cls, marked: Bools, x: Floats, colour: Colour, label: str) -> Spans:
        """Return each run of marked samples, from halfway to the sample before it until halfway to the one after."""
        edges = np.interp(np.arange(len(x) + 1) - 0.5, np.arange(len(x)), x)
        return cls(edges[find_runs(marked)], colour, label)


Layer = Line | Markers | Ribbon | Bars | Spans


class Heatmap(NamedTuple):
    """A matrix that fills the axes, with its first row at the lowest y."""

    values: Floats
    levels: Range  # the values of the palest and the strongest colour
    signed: bool = False  # two colours either side of the middle
    square: bool = True
    colour_bar: str = ""  # the label of a bar of the colours beside it
    counts: bool = False  # written in the cells, which are then one unit wide

    def list_counts(self) -> list[tuple[float, float, str, Colour]]:
        """Return the place, text and colour of each number that is written in a cell."""
        if not self.counts or max(self.values.shape) > _MOST_COUNTED:
            return []
        middle = np.mean(self.levels)
        return [
            (column + 0.5, row + 0.5, f"{count:.0f}", "panel" if count >= middle else "text")
            for (row, column), count in np.ndenumerate(self.values)
            if count
        ]


class Dot(NamedTuple):
    x: float
    y: float
    colour: Colour
    text: str = ""  # shown beside the title


class Cursor(NamedTuple):
    """All that changes on screen from frame to frame."""

    x: float | None = None
    dots: Sequence[Dot] = ()
    heatmap: Heatmap | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer] = ()  # from back to front
    heatmap: Heatmap | None = None
    note: str = ""  # beside the title
    explanation: str = ""  # one sentence that says how to read it

    @property
    def lines(self) -> list[Line]:
        return [layer for layer in self.layers if isinstance(layer, Line)]

    @property
    def x_range(self) -> Range:
        return self.x.range or _fit_range([line.x[np.isfinite(line.y)] for line in self.lines], self.x)

    @property
    def y_range(self) -> Range:
        edges = [edge for layer in self.layers if isinstance(layer, Ribbon) for edge in (layer.low, layer.high)]
        return self.y.range or _fit_range([line.y for line in self.lines] + edges, self.y)

    def place_cursor(self, index: int, x: float) -> Cursor:
        """Return a cursor at `x`, with this sample of each line that has a readout."""
        values = [(line, float(line.y[index])) for line in self.lines if line.readout]
        return Cursor(x, [Dot(x, y, line.colour, line.readout.format(y)) for line, y in values if not np.isnan(y)])


def list_legend(charts: Sequence[Chart]) -> list[Layer]:
    """Return one layer for each label, curves first, leaving out those with nothing to show."""
    entries: dict[str, Layer] = {}
    for layer in (layer for chart in charts for layer in chart.layers if layer.label and len(layer.x)):
        if isinstance(layer, Markers) and layer.colour in ("left", "right"):
            layer = layer._replace(colour="muted")  # the entry stands for both legs
        entries.setdefault(layer.label, layer)
    return sorted(entries.values(), key=lambda layer: not isinstance(layer, Line) or layer.style == GHOST)


def find_runs(marked: Bools) -> np.ndarray:
    """Return the start and stop of each run of True, (n, 2)."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _fit_range(columns: Sequence[Floats], axis: Axis) -> Range:
    values = np.concatenate([[], *columns])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    half = (max(high - low, axis.least_span) or 1) * (0.5 + _MARGIN)
    return (low + high) / 2 - half, (low + high) / 2 + half
