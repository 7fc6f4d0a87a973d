"""The tool that draws angles, rulers, arrows and notes on the video, and moves those that are there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.handles import DragHandle, Point
from gaitviewer.gui.picture.tools import Tool, ToolAction

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Annotation, AnnotationKind

ADVICE: dict[AnnotationKind, str] = {
    "angle": "Click one arm's end, the vertex, then the other arm's end.",
    "ruler": "Drag along something that is as far away as the walker.",
    "arrow": "Drag towards what it points at.",
    "note": "Click where it belongs. Double-click its handle to reword it.",
}


class AnnotationTool(Tool):
    kind_asked = Signal(str)

    title = "Annotating"
    cursor = Qt.CursorShape.CrossCursor
    moves_body = False

    def __init__(self, document: Document, kind: AnnotationKind, ask_text: Callable[[str], str | None]) -> None:
        super().__init__(document)
        self.kind, self.advice, self._ask_text = kind, ADVICE[kind], ask_text
        self._points: list[Point] = []  # of the annotation that is being drawn
        self._pressed: Point | None = None
        self._pointer: Point | None = None
        self._grabbed: tuple[Annotation, int] | None = None  # and which of its points
        document.frame_changed.connect(self.cancel)

    def list_actions(self) -> list[ToolAction]:
        kinds = [
            ToolAction(kind.capitalize(), partial(self.kind_asked.emit, kind), advice, kind == self.kind)
            for kind, advice in ADVICE.items()
        ]
        return [*kinds, ToolAction("Done", self.finished.emit, "Back to pinning single joints  (Esc)")]

    def list_annotations(self, frame: int) -> list[Annotation]:
        stored = super().list_annotations(frame)
        if self._grabbed:
            return [self._move_point() if each == self._grabbed[0] else each for each in stored]
        points = self._list_points()
        return [*stored, self._build(points)] if len(points) > 1 and self.kind != "note" else stored

    def handles(self) -> list[DragHandle]:
        shown = [] if self._points or self._pressed else self.list_annotations(self.document.frame)
        return [
            DragHandle(f"{number} {place}", point, "size", f"{each.kind} (Del removes it)")
            for number, each in enumerate(shown)
            for place, point in enumerate(each.points)
        ]

    def describe(self) -> str:
        first, last = self._find_range()
        return f"For frames {first} to {last}" if last > first else ""

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        if handle:
            self._grabbed, self._pointer = self._find(handle), handle.point
        else:
            self._pressed = self._pointer = at
        return True

    def move(self, to: Point) -> None:
        self._pointer = to
        self.changed.emit()

    def hover(self, at: Point) -> None:
        if self._points:
            self.move(at)

    def finish(self) -> None:
        if self._grabbed:
            moved, before = self._move_point(), self._grabbed[0]
            self.abandon()
            self._store(f"Move the {moved.kind}", moved, before)
        else:
            self._extend(self._list_points())

    def click(self, at: Point) -> None:
        if at not in self._points:
            self._extend([*self._points, at])

    def abandon(self) -> None:
        self._grabbed = self._pressed = self._pointer = None
        self.changed.emit()

    def cancel(self) -> bool:
        was_drawing, self._points = bool(self._points), []
        self.abandon()
        return was_drawing

    def remove(self, handle: DragHandle) -> None:
        from gaitviewer import editing

        assert self.document.corrections
        unwanted = self._find(handle)[0]
        self.document.edit(
            f"Remove the {unwanted.kind}", editing.remove_annotations(self.document.corrections, unwanted)
        )

    def open(self, handle: DragHandle) -> None:
        before = self._find(handle)[0]
        if before.kind in ("note", "arrow") and (text := self._ask_text(before.text)):
            self._store(f"Reword the {before.kind}", before.changed(text=text), before)

    def _list_points(self) -> list[Point]:
        """Return the points so far, and the pointer's. A drag that starts an annotation gives two."""
        first = self._points or ([self._pressed] if self._pressed else [])
        return [*first, self._pointer] if first and self._pointer and self._pointer != first[-1] else first

    def _extend(self, points: list[Point]) -> None:
        from gaitviewer.corrections.entries import POINT_COUNTS

        self.cancel()
        if len(points) < POINT_COUNTS[self.kind]:
            self._points = points
        elif self.kind != "note":
            self._store(f"Draw {'a' if self.kind == 'ruler' else 'an'} {self.kind}", self._build(points))
        elif text := self._ask_text(""):
            self._store("Write a note", self._build(points[:1]).changed(text=text))

    def _build(self, points: list[Point]) -> Annotation:
        """Return an annotation through these points. An angle that has only one arm as yet has it twice."""
        from gaitviewer.corrections.entries import POINT_COUNTS, Annotation

        first, last = self._find_range()
        whole = (*points, *points)[: POINT_COUNTS[self.kind]]
        return Annotation(kind=self.kind, first_frame=first, last_frame=last, points=whole)

    def _find_range(self) -> tuple[int, int]:
        span, frame = self.document.span, self.document.frame
        return span if span and span[0] <= frame <= span[1] else (frame, frame)

    def _find(self, handle: DragHandle) -> tuple[Annotation, int]:
        number, place = map(int, handle.key.split())
        return super().list_annotations(self.document.frame)[number], place

    def _move_point(self) -> Annotation:
        assert self._grabbed
        annotation, place = self._grabbed
        return annotation.changed(points=(*annotation.points[:place], self._pointer, *annotation.points[place + 1 :]))

    def _store(self, name: str, annotation: Annotation, replaced: Annotation | None = None) -> None:
        from gaitviewer import editing

        assert self.document.corrections
        self.document.edit(name, editing.annotate(self.document.corrections, annotation, replaced))
