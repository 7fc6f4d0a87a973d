"""What dragging in the picture does. A drag is only previewed; its release is one undo step."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QTransform

from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.body import polygon
from gaitviewer.gui.picture.handles import DragHandle, Point

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.corrections.entries import Annotation, Corrections, Handle, Width

_SIZE = "size"  # the handle on the head, which makes the whole body larger or smaller
_BODY = "whole_body"  # the handle in the middle of the trunk
_SHORTEST_BACK_PX = 8


class ToolAction(NamedTuple):
    """A button beside a tool's advice."""

    title: str
    run: Callable[[], object]
    tip: str = ""
    checked: bool | None = None  # if it is a switch


class Tool(QObject):
    changed = Signal()  # what it draws
    finished = Signal()

    title, advice = "", ""  # shown in place of the toolbar
    cursor = Qt.CursorShape.ArrowCursor
    moves_body = True  # so it needs the body shown, and leaves the view as it was before

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    def list_actions(self) -> list[ToolAction]:
        """Return the buttons to show, the main one last."""
        return []

    def figure(self) -> Figure | None:
        """Return the body being worked on in the current frame."""
        return None

    def line(self) -> tuple[Point, Point] | None:
        return None

    def list_annotations(self, frame: int) -> list[Annotation]:
        """Return a frame's annotations, as the drag under way would leave them."""
        return self.document.corrections.annotations_in(frame, frame) if self.document.corrections else []

    def describe(self) -> str:
        """Return a caption for the picture's corner."""
        return ""

    def paint_under(self, painter: QPainter, to_screen: QTransform) -> None:
        """Paint between the picture and the body."""

    def handles(self) -> list[DragHandle]:
        return []

    def ensure_handles(self) -> None:
        """Make something for the keyboard to move, if there is nothing yet."""

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        """Start a drag, and return whether this tool takes it."""
        raise NotImplementedError

    def move(self, to: Point) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def abandon(self) -> None:
        raise NotImplementedError

    def hover(self, at: Point) -> None:
        """Follow the pointer while no button is down."""

    def click(self, at: Point) -> None:
        """Take a press beside the handles that did not become a drag."""

    def open(self, handle: DragHandle) -> None:
        """Take a double click on a handle."""

    def remove(self, handle: DragHandle) -> None:
        """Remove what the handle belongs to. The body's handles belong to nothing that can be removed."""

    def cancel(self) -> bool:
        """End what is under way between drags, and return whether there was anything."""
        return False


class _Draft(NamedTuple):
    figure: Figure
    frame: int
    corrections: Corrections | None  # it is void once these are undone


class _Posing(Tool):
    """Moves the current walk's body."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._draft: _Draft | None = None
        self._grabbed: tuple[Figure, DragHandle | None, Point] | None = None

    def figure(self) -> Figure | None:
        document, draft, walk = self.document, self._draft, self.document.walk_here
        if draft and draft.frame == document.frame and draft.corrections is document.corrections:
            return draft.figure
        return walk.fit.figure(document.frame) if walk else None

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        figure = self.figure()
        self._grabbed = (figure, handle, at) if figure and self._accepts_drag(figure, handle, at) else None
        return self._grabbed is not None

    def move(self, to: Point) -> None:
        if self._grabbed:
            self._preview(self._apply_drag(*self._grabbed, to))

    def finish(self) -> None:
        grabbed, figure, self._grabbed = self._grabbed, self.figure(), None
        if grabbed and figure:
            self._commit(figure, grabbed[1])

    def abandon(self) -> None:
        if self._grabbed:
            self._preview(self._grabbed[0])
        self._grabbed = None

    def _preview(self, figure: Figure) -> None:
        self._draft = _Draft(figure, self.document.frame, self.document.corrections)
        self.changed.emit()

    def _edit(self, name: str, change: Callable[..., Corrections], figure: Figure, *more: Any) -> None:
        self.document.edit_walk(name, change, self.document.frame, figure, *more)
        self._preview(figure)

    def _accepts_drag(self, figure: Figure, handle: DragHandle | None, at: Point) -> bool:
        raise NotImplementedError

    def _apply_drag(self, figure: Figure, handle: DragHandle | None, start: Point, to: Point) -> Figure:
        raise NotImplementedError

    def _commit(self, figure: Figure, handle: DragHandle | None) -> None:
        raise NotImplementedError


class PinTool(_Posing):
    """The everyday tool: a dragged joint is pinned, and the limbs keep their lengths."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        document.walk_changed.connect(self._show_the_fit)

    def handles(self) -> list[DragHandle]:
        figure = self.figure()
        if figure is None or self.document.walk_here is None:
            return []
        pins = [pin for pin in self.document.own_corrections.pins if pin.frame == self.document.frame]
        pinned = {handle for pin in pins for handle in pin.joints}
        return [
            handle._replace(kind="pinned") if handle.key in pinned else handle for handle in _list_joint_handles(figure)
        ]

    def move(self, to: Point) -> None:
        from gaitviewer import editing

        super().move(to)
        if self._grabbed and (handle := self._grabbed[1]):
            self.document.preview_edit(editing.pin, self.document.frame, self.figure(), [handle.key])

    def abandon(self) -> None:
        super().abandon()
        self.document.drop_preview()

    def _show_the_fit(self) -> None:
        if self._grabbed is None:
            self._draft = None

    def _accepts_drag(self, figure: Figure, handle: DragHandle | None, at: Point) -> bool:
        return handle is not None

    def _apply_drag(self, figure: Figure, handle: DragHandle | None, start: Point, to: Point) -> Figure:
        assert handle
        return figure.dragged(cast("Handle", handle.key), to, keep_lengths=True)

    def _commit(self, figure: Figure, handle: DragHandle | None) -> None:
        from gaitviewer import editing

        assert handle
        self._edit(f"Pin the {handle.name}", editing.pin, figure, [handle.key])


class ShapeTool(_Posing):
    advice = "Drag any handle. The whole walk is tracked again from this body."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.runner = Runner(self)

    def list_actions(self) -> list[ToolAction]:
        return [
            ToolAction("Reset", lambda: reset_walk(self.document), "Back to the automatic fit of this walk"),
            ToolAction("Snap", self.snap, "Pull the body onto the silhouette from where it is  (S)"),
            ToolAction("Done", self.finished.emit, "Back to pinning single joints  (Esc)"),
        ]

    def handles(self) -> list[DragHandle]:
        figure = self.figure()
        if figure is None:
            return []
        widths = [DragHandle(width, point, "size") for width, point in figure.width_handles().items()]
        (x, y), (neck_x, neck_y) = figure.point("hip"), figure.point("neck")
        whole = [
            DragHandle(_BODY, ((x + neck_x) / 2, (y + neck_y) / 2), "size"),
            DragHandle(_SIZE, figure.point("head"), "size"),
        ]
        return [*_list_joint_handles(figure), *whole, *widths]

    def snap(self) -> None:
        from gaitviewer import editing

        document = self.document
        walk, frame, figure, corrections = document.walk_here, document.frame, self.figure(), document.corrections

        def take(snapped: Figure) -> None:
            if document.frame == frame and document.corrections is corrections and not self._grabbed:
                self._edit("Snap the body", editing.set_stance, snapped)

        if walk and figure:
            self.runner.run(lambda progress: editing.snap(walk, frame, figure), take)

    def _accepts_drag(self, figure: Figure, handle: DragHandle | None, at: Point) -> bool:
        return handle is not None or _covers(figure, at)

    def _apply_drag(self, figure: Figure, handle: DragHandle | None, start: Point, to: Point) -> Figure:
        if handle is None or handle.key == _BODY:
            return figure.moved(to[0] - start[0], to[1] - start[1])
        if handle.key == _SIZE:
            hip = figure.point("hip")
            return figure.scaled(max(math.dist(to, hip), _SHORTEST_BACK_PX) / max(math.dist(handle.point, hip), 1))
        if handle.kind == "size":
            return figure.widened(cast("Width", handle.key), to)
        return figure.dragged(cast("Handle", handle.key), to, keep_lengths=False)

    def _commit(self, figure: Figure, handle: DragHandle | None) -> None:
        from gaitviewer import editing

        if handle is None or handle.key in (_BODY, _SIZE):
            name = "Resize the body" if handle and handle.key == _SIZE else "Move the body"
        else:
            name = (
                f"Change the {handle.name.split()[0]}'s width" if handle.kind == "size" else f"Place the {handle.name}"
            )
        self._edit(name, editing.set_stance, figure)


def reset_walk(document: Document) -> None:
    from gaitviewer import editing

    document.edit_walk("Reset the walk's fit", editing.reset_walk)


def _covers(figure: Figure, point: Point) -> bool:
    return any(polygon(part.outline).containsPoint(QPointF(*point), Qt.FillRule.WindingFill) for part in figure.parts())


def _list_joint_handles(figure: Figure) -> list[DragHandle]:
    from gaitviewer.skeleton import HANDLES

    return [DragHandle(handle, figure.point(handle)) for handle in HANDLES]
