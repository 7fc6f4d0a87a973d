"""Asks which of some doubtful cases to act on. None is ticked until the user ticks it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QScrollArea, QWidget

from gaitviewer.gui.dialogs import build_dialog
from gaitviewer.gui.widgets import label

_PICTURE_PX, _ROW_PX, _WIDTH_PX = 72, 84, 600
_ROWS_IN_VIEW = 5


class Case(NamedTuple):
    words: str
    pictures: Sequence[QImage]
    action: str | None  # what ticking it does; None if nothing can be done


def ask_cases(parent: QWidget, title: str, advice: str, cases: Sequence[Case], verb: str) -> list[int]:
    """Return the places of the cases that were ticked, or none if the user cancels."""
    rows, scrolling, boxes = QWidget(), QScrollArea(), list[QCheckBox]()
    grid, last = QGridLayout(rows), max(len(case.pictures) for case in cases)
    grid.setContentsMargins(0, 0, 0, 0)
    for row, case in enumerate(cases):
        for column, image in enumerate(case.pictures):
            picture = QLabel()
            picture.setPixmap(
                QPixmap.fromImage(image).scaledToHeight(_PICTURE_PX, Qt.TransformationMode.SmoothTransformation)
            )
            grid.addWidget(picture, row, column)
        boxes.append(box := QCheckBox(case.action or ""))
        box.setAccessibleDescription(case.words)
        grid.addWidget(label(case.words, wrap=True), row, last)
        grid.addWidget(box, row, last + 1)
        box.setVisible(case.action is not None)
    grid.setColumnStretch(last, 1)
    grid.setRowStretch(len(cases), 1)
    scrolling.setWidget(rows)
    scrolling.setWidgetResizable(True)
    scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scrolling.setMinimumSize(_WIDTH_PX, _ROW_PX * min(len(cases), _ROWS_IN_VIEW))
    dialog, accept = build_dialog(parent, title, [label(advice, wrap=True), scrolling], verb)
    accept.setEnabled(False)
    for box in boxes:
        box.toggled.connect(lambda: accept.setEnabled(any(each.isChecked() for each in boxes)))
    accepted = dialog.exec()
    dialog.deleteLater()
    return [place for place, box in enumerate(boxes) if accepted and box.isChecked()]
