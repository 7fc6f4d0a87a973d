"""Draws a chart onto any painter: a still picture on screen, a PNG or an SVG.

pyqtgraph supplies the paths, ticks and colour maps. It is slow to import, so panels load this module in a job.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from gaitviewer.common.arrays import Floats
from gaitviewer.gui.plots import inks
from gaitviewer.gui.plots.chart import Axis, Band, Bars, Chart, Layer, Line, Marks, Range
from gaitviewer.gui.plots.heatmaps import SCALE_PX, paint_heatmap
from gaitviewer.gui.plots.ticks import WIDEST_PX, Ticks, ticks_of
from gaitviewer.gui.theme import Colours

_MARGIN = 0.08  # of the data's span, above and below it
_PAST_THE_END_PX = 17  # half of the last tick's text
_SMALLEST_PX = 10


class Placement(NamedTuple):
    """Where a chart's data lies on the painter. A range may run backwards."""

    area: QRectF
    x: Range
    y: Range

    def across(self, x: Any) -> Any:
        return self.area.left() + self.area.width() * (x - self.x[0]) / (self.x[1] - self.x[0])

    def down(self, y: Any) -> Any:
        return self.area.bottom() - self.area.height() * (y - self.y[0]) / (self.y[1] - self.y[0])

    def shows(self, x: Any) -> Any:
        return (x >= min(self.x)) & (x <= max(self.x))

    def value_at(self, point: QPointF) -> tuple[float, float]:
        """Points beyond the axes count as on their edge."""
        x = np.interp(point.x(), (self.area.left(), self.area.right()), self.x)
        return float(x), float(np.interp(point.y(), (self.area.top(), self.area.bottom()), self.y[::-1]))


def paint_chart(
    painter: QPainter, chart: Chart, room: QRectF, colours: Colours, x_range: Range, in_full: bool
) -> Placement:
    """All but the title. `in_full` names every axis, as a figure must."""
    x_label, y_label = (axis.label if in_full or not axis.unit else "" for axis in (chart.x, chart.y))
    y_range, has_ticks = y_range_of(chart), chart.x.ticks != ()
    turned_px = _turned_names_px(chart, room)
    below = inks.TEXT_PX * bool(x_label) + (turned_px or inks.TEXT_PX * has_ticks) + 5
    area = room.adjusted(0, inks.TITLE_PX + 4 * has_ticks, -_PAST_THE_END_PX * has_ticks, -below)
    if chart.heatmap and chart.heatmap.scale:
        area.setRight(room.right() - SCALE_PX)
    y_ticks = ticks_of(chart.y, y_range, area.height(), upright=True)
    ticks_px = max((inks.width_of(text) + 7 for _, text in y_ticks), default=0)
    area.setLeft(room.left() + ticks_px + (inks.TEXT_PX + 2) * bool(y_label))
    if chart.heatmap and chart.heatmap.square:
        area.setWidth(min(area.width(), area.height()))
        area.setHeight(area.width())
    placed = Placement(QRectF(area.toRect()), x_range, y_range)
    if min(area.width(), area.height()) < _SMALLEST_PX:
        return placed

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if chart.heatmap:
        paint_heatmap(painter, chart.heatmap, placed.area, colours)
    else:
        _paint_grid(painter, y_ticks, placed, colours)
    painter.setFont(inks.font())
    painter.setPen(colours.muted)
    x_ticks = ticks_of(chart.x, x_range, area.width(), upright=bool(turned_px))
    _paint_x_ticks(painter, x_ticks, placed, room, turned_px)
    _paint_y_ticks(painter, y_ticks, placed, room)
    _paint_labels(painter, x_label, y_label, placed.area, room, below)
    for layer in chart.layers:
        _paint_layer(painter, layer, placed, colours)
    return placed


def x_range_of(chart: Chart) -> Range:
    return chart.x.range or _fitted([line.x for line in chart.lines], chart.x)


def y_range_of(chart: Chart) -> Range:
    edges = [edge for band in chart.layers if isinstance(band, Band) for edge in (band.low, band.high)]
    return chart.y.range or _fitted([line.y for line in chart.lines] + edges, chart.y)


def _fitted(columns: Sequence[Floats], axis: Axis) -> Range:
    values = np.concatenate([[], *columns])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    half = (max(high - low, axis.least_span) or 1) * (0.5 + _MARGIN)
    return (low + high) / 2 - half, (low + high) / 2 + half


def _paint_grid(painter: QPainter, y_ticks: Ticks, placed: Placement, colours: Colours) -> None:
    area = placed.area
    for y, colour in (*((placed.down(value), colours.line) for value, _ in y_ticks), (area.bottom(), colours.faint)):
        painter.fillRect(QRectF(area.left(), round(y), area.width(), 1), colour)


def _turned_names_px(chart: Chart, room: QRectF) -> int:
    """The height of a matrix's column names if they must stand on end to fit, and otherwise 0."""
    widths = [min(inks.width_of(name), WIDEST_PX) for _, name in chart.x.ticks or ()]
    if chart.heatmap and chart.heatmap.scale and (max(widths) + 6) * len(widths) > room.width() - SCALE_PX - WIDEST_PX:
        return round(max(widths)) + 3
    return 0


def _paint_x_ticks(painter: QPainter, x_ticks: Ticks, placed: Placement, room: QRectF, turned_px: int) -> None:
    top = placed.area.bottom() + 4
    for value, text in x_ticks:
        if turned_px:
            painter.save()
            painter.translate(placed.across(value) - inks.TEXT_PX / 2, top + turned_px)
            painter.rotate(-90)
            inks.paint_text(painter, QRectF(0, 0, turned_px, inks.TEXT_PX), text, Qt.AlignmentFlag.AlignRight)
            painter.restore()
        else:
            width = inks.width_of(text) + 1
            left = min(max(placed.across(value) - width / 2, room.left()), room.right() - width)
            inks.paint_text(painter, QRectF(left, top, width, inks.TEXT_PX), text)


def _paint_y_ticks(painter: QPainter, y_ticks: Ticks, placed: Placement, room: QRectF) -> None:
    area = placed.area
    for value, text in y_ticks:
        top = min(placed.down(value), area.bottom() - 2) - inks.TEXT_PX / 2
        line = QRectF(room.left(), top, area.left() - room.left() - 5, inks.TEXT_PX)
        inks.paint_text(painter, line, text, Qt.AlignmentFlag.AlignRight)


def _paint_labels(painter: QPainter, x_label: str, y_label: str, area: QRectF, room: QRectF, below: int) -> None:
    centre, over = Qt.AlignmentFlag.AlignHCenter, _PAST_THE_END_PX
    line = QRectF(area.left() - over, area.bottom() + below - inks.TEXT_PX, area.width() + 2 * over, inks.TEXT_PX)
    inks.paint_text(painter, line, x_label, centre)
    painter.save()
    painter.translate(room.left(), area.bottom() + over)
    painter.rotate(-90)
    inks.paint_text(
        painter, QRectF(0, 0, area.height() + over + 6, inks.TEXT_PX), y_label, centre, Qt.TextElideMode.ElideRight
    )
    painter.restore()


def _paint_layer(painter: QPainter, layer: Layer, placed: Placement, colours: Colours) -> None:
    area = placed.area
    if isinstance(layer, Line):
        _paint_line(painter, layer, placed, colours)
    elif isinstance(layer, Band):
        x, y = np.concatenate([layer.x, layer.x[::-1]]), np.concatenate([layer.low, layer.high[::-1]])
        painter.fillPath(pg.arrayToQPath(placed.across(x), placed.down(y)), inks.brush_of(layer, colours))
    elif isinstance(layer, Bars):
        for x, y in zip(layer.x, np.nan_to_num(layer.y), strict=True):
            corner = QPointF(placed.across(x - layer.width / 2), placed.down(y))
            foot = QPointF(placed.across(x + layer.width / 2), placed.down(0))
            painter.fillRect(QRectF(corner, foot), inks.brush_of(layer, colours))
    elif isinstance(layer, Marks):
        shown, shape = placed.shows(layer.x), inks.shape_of(layer.symbol)
        down = np.full(shown.sum(), area.top() + 2) if layer.y is None else placed.down(layer.y[shown])
        painter.setPen(QPen(QColor(colours.panel), 0.8))
        painter.setBrush(QColor(inks.colour_of(layer.ink, colours)))
        for x, y in zip(placed.across(layer.x[shown]), down, strict=True):
            painter.drawPath(QTransform(inks.MARK_PX, 0, 0, inks.MARK_PX, x, y).map(shape))
    else:
        edges = placed.across(np.reshape(layer.ranges, (-1, 2))).clip(area.left(), area.right())
        for start, end in edges[edges[:, 1] > edges[:, 0]]:
            painter.fillRect(QRectF(start, area.top(), end - start, area.height()), inks.brush_of(layer, colours))


def _paint_line(painter: QPainter, line: Line, placed: Placement, colours: Colours) -> None:
    if not len(line.x):
        return
    # With the next point beyond each end, so that a line runs to the edge.
    shown = np.convolve(placed.shows(line.x) | np.isnan(line.x), np.ones(3))[1:-1] > 0
    path = pg.arrayToQPath(placed.across(line.x[shown]), placed.down(line.y[shown]), connect="finite")
    painter.save()
    painter.setClipRect(placed.area.adjusted(-1, -1, 1, 1))
    painter.strokePath(path, inks.pen_of(line, colours))
    painter.restore()
