"""Asks who is in each of several files. The files' own names give a first guess."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from gaitviewer.gui.dialogs import build_dialog
from gaitviewer.gui.widgets import ElidedLabel, label

_ROW_PX = 32
_ROWS_IN_VIEW = 10


def ask_people(parent: QWidget, paths: Sequence[Path]) -> dict[Path, str]:
    """Return each file's person, or nothing if the user cancels. A file whose name is cleared is left out."""
    everyone, rows, scrolling = QLineEdit(placeholderText="One name for all of them"), QWidget(), QScrollArea()
    everyone.setAccessibleName("One name for all files")
    names = {path: QLineEdit(path.stem, placeholderText="Not enrolled") for path in paths}
    grid = QGridLayout(rows)
    grid.setContentsMargins(0, 0, 0, 0)
    for row, (path, name) in enumerate(names.items()):
        name.setAccessibleName(f"The person in {path.name}")
        for column, part in enumerate((ElidedLabel(path.name, "muted"), name)):
            grid.addWidget(part, row, column)
            grid.setColumnStretch(column, 1)
    grid.setRowStretch(len(names), 1)
    scrolling.setWidget(rows)
    scrolling.setWidgetResizable(True)
    scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scrolling.setMinimumSize(480, _ROW_PX * min(len(names), _ROWS_IN_VIEW))

    def name_all(text: str) -> None:
        for path, name in names.items():
            name.setText(text or path.stem)

    everyone.textEdited.connect(name_all)
    advice = label("Who is in each file? All of its walks are enrolled under that name.", wrap=True)
    dialog, _ = build_dialog(parent, "Enrol files", [advice, everyone, scrolling], "Enrol")
    everyone.setVisible(len(names) > 1)
    names[paths[0]].setFocus(Qt.FocusReason.TabFocusReason)
    accepted = dialog.exec()
    dialog.deleteLater()
    return {path: person for path, name in names.items() if accepted and (person := name.text().strip())}
