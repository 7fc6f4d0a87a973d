"""Drawing and writing on the video, and taking a frame away as a picture."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.dialogs import build_dialog
from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.annotation_tool import AnnotationTool
from gaitviewer.gui.picture.canvas import ANNOTATIONS
from gaitviewer.gui.picture.snapshot import Snapshots
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.playback import Player
from gaitviewer.gui.widgets import label

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Annotation, AnnotationKind


class AnnotationMenu:
    def __init__(self, document: Document, view: PictureView, player: Player) -> None:
        self._document, self._view, self._player = document, view, player
        self.snapshots = Snapshots(view)
        self._kind: AnnotationKind = "angle"

    def action_specs(self) -> list[ActionSpec]:
        document = self._document
        footage = partial(ActionSpec, enabled=lambda: document.corrections is not None)
        some = partial(ActionSpec, enabled=lambda: bool(self._list_all()))
        tip = "Angles, rulers, arrows and notes, on this frame or the selected range"
        return [
            footage("annotate.toggle", "Annotate", self.toggle, "A", "draw", tip),
            footage("annotate.angle", "Measure an angle", partial(self.start, "angle"), icon="angle-acute"),
            footage("annotate.ruler", "Measure a length", partial(self.start, "ruler"), icon="ruler"),
            footage("annotate.arrow", "Draw an arrow", partial(self.start, "arrow"), icon="arrow-top-right"),
            footage("annotate.note", "Write a note", partial(self.start, "note"), "T", "format-text"),
            some("annotate.next", "Next annotation", self.go_to_next, "Shift+A"),
            ActionSpec(
                "annotate.remove",
                "Remove the annotations here",
                lambda: self.remove("Remove the annotations", self._list_here()),
                enabled=lambda: bool(self._list_here()),
            ),
            some(
                "annotate.remove_all",
                "Remove all annotations",
                lambda: self.remove("Remove all annotations", self._list_all()),
            ),
            footage(
                "annotate.copy_frame",
                "Copy this frame",
                partial(self._take, self.snapshots.copy),
                "Ctrl+Shift+C",
                "content-copy",
            ),
            footage(
                "annotate.save_frame",
                "Save this frame…",
                partial(self._take, self.snapshots.save),
                "Ctrl+Shift+S",
                "image-outline",
            ),
        ]

    def toggle(self) -> None:
        if isinstance(self._view.tool, AnnotationTool):
            self._view.put_tool_away()
        else:
            self.start(self._kind)

    def start(self, kind: AnnotationKind) -> None:
        self._kind, tool = kind, AnnotationTool(self._document, kind, self._ask_text)
        tool.kind_asked.connect(self.start)
        self._player.pause()
        self._view.layers.add(ANNOTATIONS)
        self._view.use(tool)

    def go_to_next(self) -> None:
        frames = sorted(each.first_frame for each in self._list_all())
        self._player.go_to(next((frame for frame in frames if frame > self._document.frame), frames[0]))

    def remove(self, name: str, unwanted: Sequence[Annotation]) -> None:
        from gaitviewer import editing

        assert self._document.corrections
        self._document.edit(name, editing.remove_annotations(self._document.corrections, *unwanted))

    def _take(self, snapshot: Callable[[], None]) -> None:
        self._player.pause()
        if self._view.feed.image is None:
            self._document.said.emit("There is no picture yet.")
        else:
            snapshot()

    def _list_all(self) -> Sequence[Annotation]:
        return self._document.corrections.annotations if self._document.corrections else ()

    def _list_here(self) -> Sequence[Annotation]:
        return self._view.pinning.list_annotations(self._document.frame)

    def _ask_text(self, text: str) -> str | None:
        from gaitviewer.corrections.entries import LONGEST_NOTE

        field, refusal = QLineEdit(text), label(role="bad")
        field.setAccessibleName("Note")
        dialog, accept = build_dialog(self._view, "Note", [label("What should it say?"), field, refusal], "Write")

        def check() -> None:
            length = len(field.text().strip())
            accept.setEnabled(0 < length <= LONGEST_NOTE)
            refusal.setText(f"A note holds at most {LONGEST_NOTE} characters." if length > LONGEST_NOTE else "")

        field.textChanged.connect(check)
        check()
        field.setFocus()
        typed = field.text().strip() if dialog.exec() else None
        dialog.deleteLater()
        return typed
