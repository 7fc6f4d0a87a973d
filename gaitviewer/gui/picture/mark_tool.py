"""The tool that places a body on someone whom the analysis missed. Nothing is stored until they are followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.handles import DragHandle, Point
from gaitviewer.gui.picture.tools import ShapeTool, ToolAction

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.corrections.entries import Direction

# Parts of the picture's height.
_USUAL_HEIGHT = 0.6  # of a body placed from the keyboard
_LEAST_HEIGHT = 0.08
_BELOW_HEAD = 0.93  # of a body's height, from the head's middle to the soles


class MarkTool(ShapeTool):
    title = "Marking a walk"
    advice = "Drag from head to feet. If the person is hard to see, place the joints too."
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        assert document.clip and document.clip.info
        self._size = document.clip.info.size
        self._direction: Direction = "right"
        self._figure: Figure | None = None
        self._drawn_from: Point | None = None
        self._posed = False  # whether a hand has placed any joint

    def list_actions(self) -> list[ToolAction]:
        return [
            ToolAction("Turn round", self.turn, "Make the body face the other way"),
            ToolAction("Cancel", self.finished.emit),
            ToolAction("Follow", self.follow, "Track this person, through the selected range if there is one"),
        ]

    def figure(self) -> Figure | None:
        return self._figure

    def ensure_handles(self) -> None:
        if self._figure is None:
            self._preview(self._striding((self._size[0] / 2, self._size[1] / 2), _USUAL_HEIGHT * self._size[1]))

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        """A drag that starts beside the body draws a new one."""
        on_body = super().begin(handle, at)
        self._drawn_from = None if on_body else at
        return True

    def move(self, to: Point) -> None:
        if start := self._drawn_from:
            self._preview(self._striding(((start[0] + to[0]) / 2, (start[1] + to[1]) / 2), abs(to[1] - start[1])))
        else:
            super().move(to)

    def turn(self) -> None:
        self._direction = "left" if self._direction == "right" else "right"
        if figure := self._figure:
            sole = float(figure.joints[:, 1].max())
            height_px = (sole - figure.point("head")[1]) / _BELOW_HEAD
            self._preview(self._striding((figure.point("hip")[0], sole - height_px / 2), height_px))

    def follow(self) -> None:
        from gaitviewer import editing

        document = self.document
        assert document.corrections
        if self._figure is None:
            document.said.emit("First drag from the person's head to their feet.")
            return
        span = document.span if document.span and document.span[0] <= document.frame <= document.span[1] else ()
        marked = editing.mark_walk(document.corrections, document.frame, self._figure, *span)
        unposed = () if self._posed else marked.stances[-1:]  # an ordinary stride, as drawn, would only mislead the fit
        if document.analysis:
            marked = editing.uncut_at(marked, document.analysis, marked.marked_walks[-1])
        document.edit("Mark a walk", editing.remove(marked, *unposed))
        document.select_span(None)
        self.finished.emit()

    def _striding(self, middle: Point, height_px: float) -> Figure:
        from gaitviewer.biped.figure import Figure

        self._posed = False
        return Figure.striding(middle, max(height_px, _LEAST_HEIGHT * self._size[1]), self._direction)

    def _preview(self, figure: Figure) -> None:
        self._figure = figure
        self.changed.emit()

    def _commit(self, figure: Figure, handle: DragHandle | None) -> None:
        """The figure waits for `follow`."""
        self._posed = self._posed or (handle is not None and handle.kind == "joint")
