"""How a fitted body is drawn, wherever it appears."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF, QTransform

from gaitviewer.charts.palette import DARK, Palette
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.common.arrays import Floats

_FAR_LEG_OPACITY = 0.8

_LEG_OPACITY, _TRUNK_OPACITY = 0.3, 0.14  # of the fill, which must leave the person visible


def polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def round_pen(colour: str, width: float, opacity: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(tinted(colour, opacity), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def paint_figure(
    painter: QPainter,
    figure: Figure,
    to_screen: QTransform,
    opacity: float = 1,
    doubtful: bool = False,
    colours: Palette = DARK,
) -> None:
    """Lines keep their width at any zoom. The bright colours suit video; pass `theme.colours()` on a panel."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    parts = [(part, to_screen.map(polygon(part.outline))) for part in figure.parts()]
    head = next(outline for part, outline in parts if part.name == "head")
    for part, whole in parts:
        outline, colour = whole.subtracted(head) if part.name == "neck" else whole, colours.of_side(part.side)
        painter.setOpacity(opacity * (1 if part.side in (None, figure.near_side) else _FAR_LEG_OPACITY))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(round_pen(colours.stage, 3.2, 0.45))  # keeps the outline visible on a pale wall
        painter.drawPolygon(outline)
        painter.setBrush(tinted(colour, _LEG_OPACITY if part.side else _TRUNK_OPACITY))
        painter.setPen(round_pen(colours.doubt if doubtful and not part.side else colour, 1.5, dashed=doubtful))
        painter.drawPolygon(outline)
    painter.restore()
