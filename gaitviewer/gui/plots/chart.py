"""A chart as plain data. The same value is drawn on screen in either theme and saved as a figure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Floats

Ink = str | int  # a field of `theme.Colours`, or a place in its `series`
Range = tuple[float, float]
Stroke = Literal["solid", "thin", "dashed", "dotted", "dash_dot", "ghost", "faint"]
Symbol = Literal["down", "up", "diamond", "dot"]


class Axis(NamedTuple):
    label: str = ""  # left out on screen where `unit` says enough
    unit: str = ""  # follows each tick's number
    range: Range | None = None  # None fits the data
    ticks: Sequence[tuple[float, str]] | None = None  # None chooses round numbers
    least_span: float = 0  # so that a nearly still trunk does not look like a violent one
    page: float | None = None  # longer data is shown this much at a time, following the cursor


class Line(NamedTuple):
    x: Floats
    y: Floats  # NaN breaks the line
    ink: Ink
    label: str = ""  # in the legend
    stroke: Stroke = "solid"
    readout: str = ""  # the format of its value at the cursor, such as "L {:.0f}°"


class Marks(NamedTuple):
    x: Floats
    y: Floats | None  # None puts them along the top edge
    ink: Ink
    symbol: Symbol = "dot"
    label: str = ""


class Band(NamedTuple):
    x: Floats
    low: Floats
    high: Floats
    ink: Ink
    label: str = ""


class Bars(NamedTuple):
    """Upright from 0."""

    x: Floats
    y: Floats
    width: float
    ink: Ink
    label: str = ""


class Stretches(NamedTuple):
    """Parts of the x axis, shaded from top to bottom."""

    ranges: Sequence[Range]
    ink: Ink
    label: str = ""
    hatched: bool = False


class Heatmap(NamedTuple):
    """It fills the axes, with its first row at the top."""

    values: Floats
    levels: Range  # the values of the palest and the strongest colour
    signed: bool = False  # two colours either side of the middle
    square: bool = True
    scale: str = ""  # names a bar of the colours beside it
    counts: bool = False  # written in the cells, if there is room


Layer = Line | Marks | Band | Bars | Stretches


class Dot(NamedTuple):
    x: float
    y: float
    ink: Ink
    text: str = ""  # shown beside the title


class Cursor(NamedTuple):
    """All that changes from frame to frame. It is painted over a still picture of the chart."""

    x: float | None = None
    dots: Sequence[Dot] = ()
    heatmap: Heatmap | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer] = ()
    heatmap: Heatmap | None = None
    note: str = ""  # beside the title
    keys: Sequence[tuple[str, Ink]] = ()  # beside the title, for colours that no other chart of the legend shares

    @property
    def lines(self) -> list[Line]:
        return [layer for layer in self.layers if isinstance(layer, Line)]


def legend_of(charts: Sequence[Chart]) -> list[Layer]:
    """One layer for each label, leaving out those with nothing to show."""
    entries: dict[str, Layer] = {}
    for chart in charts:
        for layer in chart.layers:
            if layer.label and len(layer[0]):
                entries.setdefault(layer.label, layer)
    return sorted(entries.values(), key=lambda layer: not isinstance(layer, Line) or layer.stroke == "ghost")
