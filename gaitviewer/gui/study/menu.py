"""The Study menu: labels, comparisons, and saving and opening the set of clips."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.dialogs import ask_file_to_save, ask_files
from gaitviewer.gui.document import Document
from gaitviewer.gui.menus.file_menu import FileMenu
from gaitviewer.study.clip_sets import SUFFIX, save_study

if TYPE_CHECKING:
    from gaitviewer.gui.study.window import StudyWindow


class StudyMenu:
    def __init__(self, document: Document, files: FileMenu, window: QWidget) -> None:
        self._document, self._files, self._window = document, files, window

    @cached_property
    def comparison(self) -> "StudyWindow":
        from gaitviewer.gui.study.window import StudyWindow

        return StudyWindow(self._document, self._window)

    def action_specs(self) -> list[ActionSpec]:
        def has_clip() -> bool:
            return self._document.clip is not None

        return [
            ActionSpec(
                "study.label",
                "Label the selected clips…",
                self.ask_labels,
                "Ctrl+Shift+L",
                "tag-outline",
                enabled=has_clip,
            ),
            ActionSpec("study.compare", "Compare sets of clips…", self.compare, "Ctrl+Shift+D", enabled=has_clip),
            ActionSpec("study.open", "Open a study…", self.open),
            ActionSpec("study.save", "Save the open clips as a study…", self.save, enabled=has_clip),
        ]

    def ask_labels(self) -> None:
        from gaitviewer.gui.study.label_dialog import LabelDialog

        if clips := self._document.pooling.selected:
            asking = LabelDialog(self._window, clips)
            if asking.dialog.exec():
                self._document.labeller.label(clips, asking.path_pattern, asking.typed)
            asking.dialog.deleteLater()

    def compare(self) -> None:
        self.comparison.show()
        self.comparison.activateWindow()

    def open(self) -> None:
        self._files.open_paths(ask_files(self._window, "Open a study", f"Studies (*{SUFFIX})"))

    def save(self) -> None:
        paths, said = [clip.path for clip in self._document.clips], self._document.said
        if path := ask_file_to_save(self._window, "Save the study", "study", {SUFFIX: "Study"}, folder=paths[0].parent):
            saved = f"The study is saved as {path}."
            self._files.runner.queue(lambda progress: save_study(paths, path), lambda _: said.emit(saved))
