"""The field for the person's height, which takes it as people write it."""

from PySide6.QtWidgets import QLineEdit

from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.document import Document
from gaitviewer.study.label_text import parse_height_m


class HeightField(QLineEdit):
    def __init__(self, document: Document) -> None:
        super().__init__(placeholderText="Height (m)")
        self._document = document
        self._shown: tuple[object, float | None] | None = None
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self.placeholderText()) + 24)
        self.setAccessibleName("The person's height in metres")
        self.setToolTip("Type the person's height to get speed and lengths in metres")
        self.editingFinished.connect(self._take)
        self.returnPressed.connect(self.clearFocus)  # gives Space and the arrow keys back to the video
        document.clip_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        corrections = self._document.corrections
        height_m = corrections.height_m if corrections else None
        if self._shown != (self._document.clip, height_m):
            self._shown = self._document.clip, height_m
            self.setText(f"{height_m:g} m" if height_m else "")

    def _take(self) -> None:
        corrections = self._document.corrections
        if not (corrections and self.isModified()):
            return
        try:
            height_m = parse_height_m(self.text())
        except GaitviewerError as error:
            self._document.problem.emit(str(error))
        else:
            self._document.labeller.set_height(height_m)
        self._shown = None
        self._follow()
