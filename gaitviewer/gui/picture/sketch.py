"""Painting a sketch so that it is readable on any footage."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.picture.body import halo_pen, measure_unit, round_pen
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.charts.sketch import Placing, Sketch

_LINE = 1.7
_PADDING = QSizeF(12, 5)
_GROUND_OPACITY = 0.8


def find_placing(painter: QPainter, to_screen: QTransform) -> Placing:
    from gaitviewer.charts.sketch import Placing

    return Placing(to_screen.m11(), complex(to_screen.dx(), to_screen.dy()), measure_unit(painter))


def paint_sketch(painter: QPainter, sketch: Sketch, line: float = _LINE) -> None:
    from gaitviewer.charts.sketch import Label, Stroke

    unit, area = measure_unit(painter), complex(painter.window().width(), painter.window().height())
    strokes = [
        (QPolygonF([QPointF(point.real, point.imag) for point in item.points]), item.colour)
        for item in sketch
        if isinstance(item, Stroke)
    ]
    painter.setPen(halo_pen(line * unit))
    for points, _ in strokes:
        painter.drawPolyline(points)
    for points, colour in strokes:
        painter.setPen(round_pen(colour, line * unit))
        painter.drawPolyline(points)
    for label in (item for item in sketch if isinstance(item, Label) and item.text):
        size = measure_caption(painter, label.text)
        corner = label.find_corner(complex(size.width(), size.height()), area, unit)
        paint_caption(painter, QPointF(corner.real, corner.imag), label.text, label.colour)


def measure_caption(painter: QPainter, text: str) -> QSizeF:
    return QSizeF(painter.fontMetrics().size(0, text)) + _PADDING * measure_unit(painter)


def paint_caption(painter: QPainter, corner: QPointF, text: str, colour: str = DARK.text) -> None:
    """Paint plain text on a dark ground."""
    box = QRectF(corner, measure_caption(painter, text))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tinted(DARK.stage, _GROUND_OPACITY))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
