"""The timeline under the mouse: scrubbing, selecting a range, zooming, and dragging events."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QEvent, QLineF, QMarginsF, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.body import round_pen
from gaitviewer.gui.timeline import lanes

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Annotation, EventKind
    from gaitviewer.gait.events import Event
    from gaitviewer.pipeline.analysis import WalkAnalysis

EVENT_NAMES: dict[EventKind, str] = {"heel_strike": "heel strike", "toe_off": "toe-off"}
_FEWEST_FRAMES = 20
_ZOOM_A_NOTCH = 1.3
_PAGE_MARGIN = 0.1  # of the width; playback turns a page, while a hand pushes the edge along
_REACH_PX = 6
_KEY = (
    "Pink: doubtful\nHatched: excluded\nDiamonds: pins, and in green the double stance\n"
    "Line above: what the last edit changed"
)
_HOW = "Drag to scrub, Shift-drag to select a range, scroll to zoom"


class Timeline(QWidget):
    touched = Signal()  # playback must stop

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._first, self._zoom = 0.0, 1.0
        self._lanes: QPixmap | None = None
        self._doing: Literal["scrub", "select", "move"] | None = None
        self._pressed_x, self._cursor_x = 0.0, 0.0
        self._moving: tuple[Event, float] | None = None  # and the moment that it has reached
        self._clip: object = None
        self.setFixedHeight(lanes.HEIGHT)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Timeline")
        document.clip_changed.connect(self._follow_clip)
        document.walk_changed.connect(self._redraw)
        document.span_changed.connect(self.update)
        document.frame_changed.connect(self._follow_frame)
        theme.on_change(self._redraw)

    @property
    def scale(self) -> lanes.TimeScale:
        return lanes.TimeScale(self._first, max(self.document.frame_count, 1) / self._zoom, self.width())

    def zoom_by(self, factor: float, about_x: float | None = None) -> None:
        before = self.scale
        fixed = self.document.frame if about_x is None else before.moment(about_x)
        self._zoom = max(min(self._zoom * factor, self.document.frame_count / _FEWEST_FRAMES), 1)
        self._scroll_to(fixed - (fixed - before.first) * self.scale.frames / before.frames)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, ratio = theme.colours(), self.scale, self.devicePixelRatioF()
        if self._lanes is None or self._lanes.devicePixelRatio() != ratio:
            self._lanes = QPixmap(self.size() * ratio)
            self._lanes.setDevicePixelRatio(ratio)
            self._lanes.fill(QColor(colours.panel))
            with QPainter(self._lanes) as painter:
                painter.setFont(self.font())
                lanes.paint_lanes(painter, self.document, scale)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._lanes)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.document.span:
                painter.setPen(round_pen(colours.text, 1, 0.5))
                painter.setBrush(theme.tinted(colours.text, 0.14))
                painter.drawRect(scale.box(*self.document.span, 1, self.height() - 2))
            if self._moving:
                x, top = scale.x(self._moving[1]), lanes.STANCE_TOPS[self._moving[0].side]
                painter.setPen(round_pen(colours.text, 3))
                painter.drawLine(QLineF(x, top - 2, x, top + lanes.STANCE_HEIGHT + 2))
            if self.document.frame_count:
                x = self._cursor_x = scale.x(self.document.frame)
                painter.setPen(round_pen(colours.text, 1.2))
                painter.setBrush(QColor(colours.text))
                painter.drawLine(QLineF(x, 2, x, self.height() - 2))
                painter.drawPolygon(QPolygonF([QPointF(x - 4, 2), QPointF(x + 4, 2), QPointF(x, 7)]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if event.button() != Qt.MouseButton.LeftButton or not self.document.frame_count:
            return
        self._pressed_x, self._doing = place.x(), "scrub"
        self._go_to(place)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._doing = "select"
        elif found := self._event_at(place):
            self._doing, self._moving = "move", (found[1], found[1].moment)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, document = event.position().x(), self.document
        if self._doing is None:
            movable = self._event_at(event.position())
            self.setCursor(Qt.CursorShape.SizeHorCursor if movable else Qt.CursorShape.ArrowCursor)
            return
        if self._doing == "select":
            document.select_span((self._frame_at(self._pressed_x), self._frame_at(x)))
        elif self._moving and document.walk:
            moment = self._moving[0].moment + (x - self._pressed_x) / self.scale.frame_px
            walk = document.walk.walk
            self._moving = self._moving[0], min(max(moment, walk.first_frame), walk.last_frame)
            x = self.scale.x(self._moving[1])
        document.seek(self._frame_at(x))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        moving, self._moving, self._doing = self._moving, None, None
        if moving and abs(event.position().x() - self._pressed_x) > 1:
            move_event(self.document, *moving)
        self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Go to the frame that was clicked, on which the parent's menu then acts."""
        if self.document.frame_count:
            self._go_to(QPointF(event.pos()))
        event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            self._scroll_to(self._first - (turn.x() + turn.y()) / self.scale.frame_px)
        else:
            self.zoom_by(_ZOOM_A_NOTCH ** (turn.y() / 120), event.position().x())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.document.frame_count:
            QToolTip.showText(event.globalPos(), self._tip(QPointF(event.pos())), self)
            return True
        return super().event(event)

    def _tip(self, place: QPointF) -> str:
        if marked := self._annotations_at(place):
            lines = (html.escape(f"{each.kind.capitalize()}: {each.text}".removesuffix(": ")) for each in marked)
            return f"<p>{'<br>'.join(lines)}</p>"
        if found := self._event_at(place):
            event = found[1]
            return f"{describe_event(event).capitalize()} at {event.time_s:.3f} s\nDrag to move it"
        if walk := self._walk_at(place):
            return f"Frames {walk.first_frame} to {walk.last_frame}\n{_KEY}"
        return "Each foot's stance, from heel strike to toe-off" if place.y() > lanes.STANCE_TOPS["left"] else _HOW

    def _go_to(self, place: QPointF) -> None:
        """Go to the frame under the pointer, or to a pin or an event near it."""
        self.touched.emit()
        frame, walk = self._frame_at(place.x()), self._walk_at(place)
        if found := self._event_at(place):
            self.document.select_walk(found[0], round(found[1].moment))
        elif marked := self._annotations_at(place):
            self.document.seek(min(max(frame, marked[0].first_frame), marked[0].last_frame))
        elif walk:
            pins = [pin.frame for pin in (*walk.corrections.pins, *walk.corrections.stances)]
            near = [pin for pin in pins if abs(self.scale.x(pin) - place.x()) <= _REACH_PX]
            self.document.select_walk(walk, min(near, key=lambda pin: abs(pin - frame), default=frame))
        else:
            self.document.seek(frame)

    def _frame_at(self, x: float) -> int:
        return min(max(round(self.scale.moment(x)), 0), self.document.frame_count - 1)

    def _walk_at(self, place: QPointF) -> WalkAnalysis | None:
        walks = self.document.walks
        boxes = lanes.lay_out_walks(walks, self.scale)
        return next((walk for walk, box in zip(walks, boxes, strict=True) if box.contains(place)), None)

    def _annotations_at(self, place: QPointF) -> list[Annotation]:
        stored, reach = (
            self.document.corrections.annotations if self.document.corrections else (),
            QMarginsF(1, 1, 1, 3),
        )
        return [each for each in stored if (lanes.lay_out_annotation(each, self.scale) + reach).contains(place)]

    def _event_at(self, place: QPointF) -> tuple[WalkAnalysis, Event] | None:
        scale, height = self.scale, lanes.STANCE_HEIGHT
        side = next((side for side, top in lanes.STANCE_TOPS.items() if -2 <= place.y() - top < height + 2), None)
        near = [
            (walk, event)
            for walk in (self.document.walks_beside_current() if side else ())
            for event in walk.measures.events
            if event.side == side and abs(scale.x(event.moment) - place.x()) <= _REACH_PX
        ]
        return min(near, key=lambda found: abs(scale.x(found[1].moment) - place.x()), default=None)

    def _scroll_to(self, first: float) -> None:
        self._first = max(min(first, self.document.frame_count - self.scale.frames), 0)
        self._redraw()

    def _follow_clip(self) -> None:
        if self.document.clip is not self._clip:
            self._clip, self._first, self._zoom = self.document.clip, 0.0, 1.0
        self._redraw()

    def _follow_frame(self, frame: int) -> None:
        scale = self.scale
        if not scale.first <= frame <= scale.first + scale.frames - 1:
            onwards = frame > scale.first
            behind = float(onwards) if self._doing else _PAGE_MARGIN if onwards else 1 - _PAGE_MARGIN
            self._scroll_to(frame - behind * (scale.frames - 1))
        for x in (self._cursor_x, scale.x(frame)):
            self.update(QRect(int(x) - 7, 0, 15, self.height()))

    def _redraw(self) -> None:
        self._lanes = None
        self.update()


def describe_event(event: Event) -> str:
    return f"{event.side} {EVENT_NAMES[event.event]}"


def move_event(document: Document, event: Event, to: float) -> None:
    """Move an event of the current walk to a fractional frame number, and say when it now is."""
    import numpy as np

    from gaitviewer import editing

    assert document.walk
    name, times_s = describe_event(event), document.walk.times_s
    time_s = np.interp(to - document.walk.first_frame, np.arange(len(times_s)), times_s)
    document.edit_walk(f"Move the {name}", editing.move_event, event.side, event.event, event.moment, to)
    document.said.emit(f"{name.capitalize()} at {time_s:.3f} s")
