"""How a fitted body is drawn, wherever it appears."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gaitviewer.charts.palette import DARK, Palette
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.common.arrays import Floats

_FAR_LEG_FADING = 0.2  # from the side; from the front, neither leg is the far one
_LINE, _HALO, _HALO_OPACITY = 1.6, 2.4, 0.7
_LINE_TO_TRUNK = 0.017  # at most, or the lines would hide a small walker
_USUAL_FONT_PX = 12
_LEG_OPACITY, _TRUNK_OPACITY = 0.3, 0.14  # of the fill, which must leave the person visible


def polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def round_pen(colour: str, width: float, opacity: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(tinted(colour, opacity), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def halo_pen(width: float) -> QPen:
    """Return the dark edge that keeps a bright line of this width visible on a white wall."""
    return round_pen(DARK.stage, _HALO * width, _HALO_OPACITY)


def measure_unit(painter: QPainter) -> float:
    """Return how many times wider than usual lines are drawn. They grow with the letters, as for a lecture."""
    return max(painter.fontInfo().pixelSize() / _USUAL_FONT_PX, 1)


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
    shapes = {side: _unite(outlines, to_screen) for side, outlines in figure.group_outlines().items()}
    shapes[None] = shapes[None].subtracted(shapes["left"]).subtracted(shapes["right"])
    trunk_px = shapes[None].boundingRect().height()
    width = max(min(_LINE * measure_unit(painter), _LINE_TO_TRUNK * trunk_px), 1)
    for side, shape in shapes.items():
        colour, is_far = colours.of_side(side), side not in (None, figure.near_side)
        painter.setOpacity(opacity * (1 - is_far * _FAR_LEG_FADING * abs(figure.facing)))
        painter.fillPath(shape, tinted(colour, _LEG_OPACITY if side else _TRUNK_OPACITY))
        painter.strokePath(shape, halo_pen(width))
        painter.strokePath(shape, round_pen(colours.doubt if doubtful and not side else colour, width, 1, doubtful))
    painter.restore()


def _unite(outlines: list[Floats], to_screen: QTransform) -> QPainterPath:
    whole = QPainterPath()
    for outline in outlines:
        part = QPainterPath()
        part.addPolygon(to_screen.map(polygon(outline)))
        part.closeSubpath()
        whole = whole.united(part)
    return whole
