"""pyqtgraph's axis, made to show as many ticks as can be read, up to both of its ends."""

import html
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from gaitviewer.charts.chart import Axis, Ticks
from gaitviewer.charts.palette import Palette
from gaitviewer.gui.text import make_font, measure_width

_LINE_PX, _WIDEST_PX, _OFFSET_PX = 16, 90, 5
_DENSITIES = (2.4, 1.7, 1.2, 0.85, 0.6)  # tried in turn; 1 gives pyqtgraph's few major ticks
_NUMBERS_APART_PX, _NAMES_APART_PX = 16, 6


class ChartAxis(pg.AxisItem):
    def __init__(self, orientation: str, box: pg.ViewBox) -> None:
        super().__init__(orientation, linkView=box, maxTickLength=0)
        self.axis = Axis()
        self.ticks: Ticks = []
        self._turned = False  # names stand on end
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=make_font(), tickTextOffset=_OFFSET_PX, tickAlpha=255)
        self.label.setFont(make_font())
        self.setZValue(-1000)  # the grid lies behind the curves

    def describe(self, axis: Axis, palette: Palette, ruled: bool) -> None:
        """Take the axis's label and colours. A `ruled` y axis has grid lines, and an x axis a base line."""
        self.axis, is_x = axis, self.orientation == "bottom"
        self.setPen(palette.faint if ruled and is_x else pg.mkPen(None))
        self.setTickPen(palette.line if ruled and not is_x else pg.mkPen(None))
        self.setGrid(255 if ruled and not is_x else False)
        self.setTextPen(palette.muted)
        self.setLabel("" if axis.unit else html.escape(axis.label), color=palette.muted)

    def choose_ticks(self, length_px: float) -> None:
        """Choose the ticks for the present range, and take as much room as they need."""
        self._turned = False
        if self.axis.ticks is None:
            options = [ticks for ticks in self._list_round_numbers(length_px) if len(ticks) > 1] or [[]]
            given = next((ticks for ticks in options if self._fits(ticks, length_px, _NUMBERS_APART_PX)), options[-1])
        else:
            metrics, (low, high) = QFontMetricsF(make_font()), sorted(self.range)
            given = [
                (at, metrics.elidedText(name + self.axis.unit, Qt.TextElideMode.ElideMiddle, _WIDEST_PX))
                for at, name in self.axis.ticks
                if low <= at <= high
            ]
            are_names = any(any(map(str.isalpha, name)) for _, name in given)
            self._turned = self.orientation == "bottom" and are_names and not self._fits(given, length_px)
        thinned = (given[::step] for step in range(1, len(given) + 1))
        self.ticks = next((ticks for ticks in thinned if self._fits(ticks, length_px)), [])
        self.setTicks([self.ticks])
        widest_px = max((measure_width(text) + _OFFSET_PX + 2 for _, text in self.ticks), default=0)
        label_px = _LINE_PX * bool(self.labelText)
        if self.orientation == "bottom":
            self.setHeight(label_px + (widest_px if self._turned else (_LINE_PX + 2) * bool(self.ticks)))
        else:
            self.setWidth(label_px + widest_px)

    def boundingRect(self) -> QRectF:
        """Reach past the ends, since pyqtgraph drops a label that overhangs."""
        return super().boundingRect().adjusted(-_WIDEST_PX, -_LINE_PX, _WIDEST_PX, _LINE_PX)

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, line, ticks, [] if self._turned else texts)
        if self._turned:
            painter.rotate(-90)
            for place, _, text in texts:
                turned = QRectF(-place.top() - _WIDEST_PX, place.center().x() - _LINE_PX / 2, _WIDEST_PX, _LINE_PX)
                painter.drawText(turned, Qt.AlignmentFlag.AlignRight, text)

    def _list_round_numbers(self, length_px: float) -> Iterator[Ticks]:
        for density in _DENSITIES:
            self.setTickDensity(density)
            spacing, values = self.tickValues(*self.range, max(length_px, 1))[0]
            texts = self.tickStrings([value + 0.0 for value in values], 1, spacing)  # adding 0 makes −0 plain 0
            yield [(value, text.replace("-", "−") + self.axis.unit) for value, text in zip(values, texts, strict=True)]

    def _fits(self, ticks: Ticks, length_px: float, gap_px: float = _NAMES_APART_PX) -> bool:
        scale, stacked = length_px / abs(self.range[1] - self.range[0]), self._turned or self.orientation != "bottom"
        return all(
            (b - a) * scale >= gap_px + (_LINE_PX / 3 if stacked else (measure_width(one) + measure_width(other)) / 2)
            for (a, one), (b, other) in pairwise(ticks)
        )
