"""The tool that takes the scale from a line of known length."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.handles import DragHandle, Point
from gaitviewer.gui.picture.tools import Tool, ToolAction


class ScaleTool(Tool):
    title = "Drawing the scale"
    advice = "Drag along something of known length that is as far away as the walker."
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, document: Document, ask_length_m: Callable[[], float | None]) -> None:
        super().__init__(document)
        self._ask_length_m = ask_length_m
        self._line: tuple[Point, Point] | None = None

    def list_actions(self) -> list[ToolAction]:
        return [ToolAction("Cancel", self.finished.emit)]

    def line(self) -> tuple[Point, Point] | None:
        return self._line

    def handles(self) -> list[DragHandle]:
        return [DragHandle("end", self._line[1], "size")] if self._line else []

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        self._line = at, at
        return True

    def move(self, to: Point) -> None:
        assert self._line
        self._line = self._line[0], to
        self.changed.emit()

    def finish(self) -> None:
        from gaitviewer.corrections.entries import ScaleLine

        if self._line and (length_m := self._ask_length_m()):
            line = ScaleLine(start=self._line[0], end=self._line[1], length_m=length_m)
            self.document.edit_clip("Draw the scale", scale_line=line)
            self.finished.emit()
        self.abandon()

    def abandon(self) -> None:
        self._line = None
        self.changed.emit()
