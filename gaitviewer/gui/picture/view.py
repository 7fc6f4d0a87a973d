"""The picture under the mouse and the keys: dragging handles, choosing a person, zooming and panning."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QPainter, QWheelEvent

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.canvas import ANNOTATIONS, MODEL, Canvas
from gaitviewer.gui.picture.handles import LENS_POWER, DragHandle, Point, find_handle, paint_handle, paint_magnifier
from gaitviewer.gui.picture.sketch import measure_caption, paint_caption

_CLICK_PX = 3  # a press that moves less than this is a click
_ZOOM_A_NOTCH = 1.25
_LARGE_NUDGE = 5  # with Shift
_IN_LENS_OPACITY = 0.45  # the limb matters more there than the model
_CHOOSING_HEIGHTS = 0.6  # from a walker's middle, within which a click chooses them
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass
class _Drag:
    start: QPointF  # on screen
    last: QPointF
    handle: DragHandle | None
    edits: bool  # or else it pans
    moved: bool = False


class PictureView(Canvas):
    touched = Signal()  # playback must stop, since a hand is at work

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.selected: str | None = None  # the key of the handle that the arrow keys move
        self._hovered: str | None = None
        self._frame = 0
        self._drag: _Drag | None = None
        self._nudged_to: QPointF | None = None  # while an arrow key is down
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Video with the fitted body")
        self.setAccessibleDescription("J selects a joint and the arrow keys move it.")
        document.frame_changed.connect(self._follow_frame)
        self.viewport_changed.connect(lambda: self._hover(None))
        self.tool_changed.connect(self._let_go)

    def handles(self) -> list[DragHandle]:
        layer = MODEL if self.tool.moves_body else ANNOTATIONS
        hidden = self.overlay_hidden or layer not in self.layers or self.feed.reads_ahead or not self.feed.is_current
        return [] if hidden else self.tool.handles()

    def place_of(self, handle: DragHandle) -> QPointF:
        return handle.on_screen(self.viewport.to_screen, QRectF(self.rect()))

    def set_playing(self, playing: bool) -> None:
        self.feed.reads_ahead = playing
        self.update()

    def select_next_handle(self, step: int) -> None:
        self.touched.emit()
        self.tool.ensure_handles()
        if keys := [handle.key for handle in self.handles()]:
            place = keys.index(self.selected) + step if self.selected in keys else min(step, 0)
            self.selected = keys[place % len(keys)]
            self.setFocus()
            self._sharpen(LENS_POWER)
            self.update()

    def back_out(self) -> bool:
        """End the innermost thing under way, as Esc does. Return False if there was none."""
        if self._drag or self.selected:
            self._let_go()
        elif self.tool is self.pinning:
            return False
        elif not self.tool.cancel():
            self.put_tool_away()
        return True

    def paint_handles(self, painter: QPainter) -> None:
        to_screen, area, handles = self.viewport.to_screen, QRectF(self.rect()), self.handles()
        held = self._drag.handle.key if self._drag and self._drag.handle else self.selected
        for each in handles:
            paint_handle(painter, each, to_screen, area, lit=each.key == (held or self._hovered))
        if handle := next((handle for handle in handles if handle.key == held or self.tool.line()), None):
            paint_magnifier(
                painter, handle, to_screen, area, lambda to: self.paint_scene(painter, to, _IN_LENS_OPACITY)
            )
        if handle := next((handle for handle in handles if handle.key == (held or self._hovered)), None):
            advice = ": arrow keys move it, Esc lets go" if handle.key == self.selected else ""
            text = handle.name[0].upper() + handle.name[1:] + advice
            above = QPointF(8, -8 - measure_caption(painter, text).height())
            paint_caption(painter, self.visible_picture().bottomLeft() + above, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._drag or event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            return
        handle, edits = None, False
        if event.button() == Qt.MouseButton.LeftButton:
            self.touched.emit()
            handle = self._handle_at(place)
            edits = self.feed.is_current and self.tool.begin(handle, self._in_picture(place))
        self._drag, self.selected = _Drag(place, place, handle if edits else None, edits), None
        if edits:
            self._sharpen(LENS_POWER)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, drag = event.position(), self._drag
        if drag is None:
            self._hover(self._handle_at(place))
            self.tool.hover(self._in_picture(place))
            return
        drag.moved = drag.moved or QLineF(drag.start, place).length() >= _CLICK_PX
        if not drag.moved:
            return
        if drag.edits:
            offset = self.place_of(drag.handle) - drag.start if drag.handle else QPointF()
            self.tool.move(self._in_picture(place + offset))
        else:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport.pan(place - drag.last)
            self.viewport_changed.emit()
            self.update()
        drag.last = place

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        if drag is None or event.buttons():
            return
        self._drag = None
        self.setCursor(self.tool.cursor)
        if drag.edits and drag.moved:
            self.tool.finish()
        elif drag.edits:
            self.tool.abandon()
            self.selected = drag.handle.key if drag.handle else None
            if drag.handle is None:
                self.tool.click(self._in_picture(drag.start))
        elif not drag.moved:
            self._choose_person(self._in_picture(drag.start))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.tool.moves_body and (handle := self._handle_at(event.position())):
            self.tool.open(handle)
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._drag:
            self.zoom_by(_ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and (self._nudges(event) or self._find_doomed(event))
        ):
            event.accept()  # or the arrows would step through the frames
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if doomed := self._find_doomed(event):
            self._let_go()
            self.tool.remove(doomed)
            return
        handle = next((handle for handle in self.handles() if handle.key == self.selected), None)
        if not (handle and self._nudges(event)):
            event.ignore()
            return
        if self._nudged_to is None:
            self.tool.begin(handle, handle.point)
            self._nudged_to = QPointF(*handle.point)
        step_px = min(1, 2 / self.viewport.scale)  # finer than a pixel where pixels are large on screen
        step_px *= _LARGE_NUDGE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        self._nudged_to += QPointF(*_ARROWS[Qt.Key(event.key())]) * step_px
        self.tool.move((self._nudged_to.x(), self._nudged_to.y()))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if self._nudged_to is not None and event.key() in _ARROWS and not event.isAutoRepeat():
            self._nudged_to = None
            self.tool.finish()

    def _nudges(self, event: QKeyEvent) -> bool:
        others = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        return self.selected is not None and event.key() in _ARROWS and not event.modifiers() & others

    def _find_doomed(self, event: QKeyEvent) -> DragHandle | None:
        """Return the annotation's handle that this key removes: the selected one, or that under the pointer."""
        if self.tool.moves_body or event.key() not in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) or event.modifiers():
            return None
        return next((handle for handle in self.handles() if handle.key == (self.selected or self._hovered)), None)

    def _follow_frame(self, frame: int) -> None:
        if frame != self._frame:
            self._frame = frame
            self._sharpen(1)
            self._let_go()

    def _let_go(self) -> None:
        if (self._drag and self._drag.edits) or self._nudged_to is not None:
            self.tool.abandon()
        self._drag = self._nudged_to = self.selected = None
        self._hover(None)
        self.update()

    def _hover(self, handle: DragHandle | None) -> None:
        key = handle.key if handle else None
        if key != self._hovered:
            self._hovered = key
            self.setCursor(Qt.CursorShape.SizeAllCursor if handle else self.tool.cursor)
            self.update()

    def _handle_at(self, place: QPointF) -> DragHandle | None:
        return find_handle(self.handles(), place, self.viewport.to_screen, QRectF(self.rect()))

    def _in_picture(self, place: QPointF) -> Point:
        point = self.viewport.to_picture(place)
        return point.x(), point.y()

    def _choose_person(self, at: Point) -> None:
        frame = self.feed.frame

        def heights_away(number: int) -> float:
            walk = shown[number]
            x, y = walk.walk.middle(frame)
            across, up = (
                abs(gap) / walk.fit.stature_px[frame - walk.fit.first_frame] for gap in (at[0] - x, at[1] - y)
            )
            return float(max(2 * across, up))  # a body is twice as tall as its stride is wide

        shown = self.walks_shown()
        nearest = min(range(len(shown)), key=heights_away, default=None)
        if nearest is not None and heights_away(nearest) <= _CHOOSING_HEIGHTS:
            self.document.select_walk(shown[nearest], frame)
