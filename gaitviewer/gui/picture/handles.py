"""The handles that a hand or the arrow keys can move, and the magnifier beside them."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, QTransform

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.picture.body import round_pen

Point = tuple[float, float]

_RADIUS, _FOOT_RADIUS = 4.5, 3.2  # three large handles would hide a foot
_REACH = 12  # how near the pointer must come, on screen
_EDGE = QMarginsF(9, 9, 9, 9)
_LENS_RADIUS, LENS_POWER = 64, 3


class DragHandle(NamedTuple):
    key: str  # such as "left_knee"
    point: Point  # in the picture
    kind: Literal["joint", "pinned", "size"] = "joint"
    title: str = ""  # if the key does not name it

    @property
    def name(self) -> str:
        named = self.key.replace("_top", " width, top").replace("_bottom", " width, bottom").replace("_", " ")
        return self.title or named

    def on_screen(self, to_screen: QTransform, area: QRectF) -> QPointF:
        """Return where it is drawn. One that lies out of sight waits at the view's edge."""
        place, inner = to_screen.map(QPointF(*self.point)), area.marginsRemoved(_EDGE)
        x, y = min(max(place.x(), inner.left()), inner.right()), min(max(place.y(), inner.top()), inner.bottom())
        return QPointF(x, y)


def find_handle(
    handles: Sequence[DragHandle], place: QPointF, to_screen: QTransform, area: QRectF
) -> DragHandle | None:
    def distance(handle: DragHandle) -> float:
        return QLineF(handle.on_screen(to_screen, area), place).length()

    return min((handle for handle in handles if distance(handle) <= _REACH), key=distance, default=None)


def paint_handle(painter: QPainter, handle: DragHandle, to_screen: QTransform, area: QRectF, lit: bool) -> None:
    place, true_place = handle.on_screen(to_screen, area), to_screen.map(QPointF(*handle.point))
    colour = DARK.of_side(handle.key.split("_")[0])
    radius = (_FOOT_RADIUS if handle.key.endswith(("heel", "toe")) else _RADIUS) + 1.5 * lit
    if place != true_place:
        painter.setPen(round_pen(colour, 2))
        painter.drawLine(place, true_place)
    painter.setPen(round_pen(DARK.stage, 1.3))
    painter.setBrush(QColor(colour))
    if handle.kind == "size":
        painter.setBrush(QColor(DARK.accent))
        painter.drawRect(QRectF(place, place).marginsAdded(QMarginsF(1, 1, 1, 1) * (radius - 1.3)))
    elif handle.kind == "pinned":
        painter.setPen(round_pen("white", 1.5))
        painter.drawPolygon(diamond(place, radius + 2.5))
    else:
        painter.drawEllipse(place, radius, radius)
    if lit:
        painter.setPen(round_pen("white", 1.3, 0.9))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(place, _REACH - 1, _REACH - 1)


def diamond(centre: QPointF, radius: float) -> QPolygonF:
    """Return the sign of a pin, in the picture and on the timeline."""
    return QPolygonF([centre + QPointF(x, y) * radius for x, y in ((0, -1), (1, 0), (0, 1), (-1, 0))])


def paint_magnifier(
    painter: QPainter,
    handle: DragHandle,
    to_screen: QTransform,
    area: QRectF,
    paint_scene: Callable[[QTransform], None],
) -> None:
    """Paint the lens beside the handle, on the side with more room, so that it hides neither the joint nor the body."""
    place = handle.on_screen(to_screen, area)
    inner = area.marginsRemoved(QMarginsF(1, 1, 1, 1) * (_LENS_RADIUS + 4))
    x = place.x() + (1 if place.x() < area.center().x() else -1) * 2.6 * _LENS_RADIUS
    centre = QPointF(x, min(max(place.y() - _LENS_RADIUS, inner.top()), inner.bottom()))
    scale, lens = LENS_POWER * to_screen.m11(), QPainterPath()
    lens.addEllipse(centre, _LENS_RADIUS, _LENS_RADIUS)
    painter.save()
    painter.setClipPath(lens)
    painter.fillPath(lens, QColor(DARK.stage))
    paint_scene(
        QTransform(scale, 0, 0, scale, centre.x() - scale * handle.point[0], centre.y() - scale * handle.point[1])
    )
    painter.restore()
    arms = [QPointF(*arm) for arm in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    for pen in (round_pen(DARK.stage, 3.5, 0.6), round_pen("white", 1.5)):
        painter.setPen(pen)
        painter.drawLines([QLineF(centre + arm * 4, centre + arm * 12) for arm in arms])
        painter.strokePath(lens, pen)
