"""The field for the person's height, which takes it as people write it."""

import re

from PySide6.QtWidgets import QLineEdit

from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.document import Document
from gaitviewer.settings import HEIGHTS_M

_WRITTEN = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(c?m)?", re.IGNORECASE)


def parse_height_m(text: str) -> float | None:
    """Return metres from "1.75", "1,75 m" or "175 cm". No person's height in metres is also one in centimetres."""
    if not text.strip():
        return None
    if written := _WRITTEN.fullmatch(text.strip()):
        number, unit = float(written[1].replace(",", ".")), (written[2] or "").lower()
        for name, height_m in (("m", number), ("cm", number / 100)):
            if unit in ("", name) and HEIGHTS_M[0] <= height_m <= HEIGHTS_M[1]:
                return height_m
    raise GaitviewerError(f"“{text}” is not a height from {HEIGHTS_M[0]} to {HEIGHTS_M[1]} m. Try 1.75 or 175 cm.")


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
            line = None if height_m else corrections.scale_line
            self._document.edit("Set the height", corrections.changed(height_m=height_m, scale_line=line))
        self._shown = None
        self._follow()
