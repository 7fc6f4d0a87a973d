"""The questions that the window asks. Each shows users' names as plain text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from gaitviewer.gui.widgets import label

_SUFFIXES = "mp4 m4v mov avi mkv webm mts m2ts ts mpg mpeg dv wmv flv 3gp ogv gif"  # `video.opening` is slow to import
VIDEOS = f"Videos (*.{_SUFFIXES.replace(' ', ' *.')})"
_LAST_FOLDER = "panels/last_folder"


def ask_files(parent: QWidget, title: str, kinds: str, several: bool = False) -> list[Path]:
    dialog = _build_file_dialog(
        parent, title, QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile
    )
    dialog.setNameFilters([kinds, "All files (*)"])
    return _run_file_dialog(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _build_file_dialog(parent, title, QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(_run_file_dialog(dialog)), None)


def ask_file_to_save(
    parent: QWidget,
    title: str,
    name: str,
    formats: Mapping[str, str],
    replaces: bool = True,
    folder: Path | None = None,
) -> Path | None:
    """Ask for a path with a suffix of `formats`, which describes each. One typed without gets the chosen format's."""
    suffixes = {f"{description} (*{suffix})": suffix for suffix, description in formats.items()}
    dialog = _build_file_dialog(parent, title, QFileDialog.FileMode.AnyFile)
    if folder:
        dialog.setDirectory(str(folder))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # asked below, once the suffix is known
    dialog.setNameFilters(list(suffixes))
    dialog.selectFile("".join(letter if letter.isalnum() else " " for letter in name).strip())
    for path in _run_file_dialog(dialog):
        if path.suffix.lower() not in formats:
            path = path.with_name(path.name + suffixes.get(dialog.selectedNameFilter(), next(iter(formats))))
        if not (replaces and path.exists()) or confirm(
            parent, f"Replace {path.name}?", "It exists already.", "Replace"
        ):
            return path
    return None


def ask_name(
    parent: QWidget,
    title: str,
    question: str,
    verb: str,
    name: str,
    known: Sequence[str] = (),
    below: Sequence[QWidget] = (),
) -> str | None:
    """Ask for a person's name, completed from those who are known."""
    field = QLineEdit(name, placeholderText="Name")
    field.setAccessibleName("Name")
    field.selectAll()
    field.setCompleter(QCompleter(list(known), field, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
    dialog, accept = build_dialog(parent, title, [label(question, wrap=True), field, *below], verb)
    accept.setEnabled(bool(name))
    field.textChanged.connect(lambda text: accept.setEnabled(bool(text.strip())))
    field.setFocus()
    accepted = dialog.exec()
    dialog.deleteLater()
    return field.text().strip() if accepted else None


def build_dialog(parent: QWidget, title: str, parts: Sequence[QWidget], verb: str) -> tuple[QDialog, QPushButton]:
    """Return a dialog of these parts above Cancel, and its button that is named for what it does."""
    dialog, buttons = QDialog(parent), QDialogButtonBox()
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(360)
    buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
    accept = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.setContentsMargins(16, 16, 16, 14)
    column.setSpacing(10)
    for part in (*parts, buttons):
        column.addWidget(part)
    accept.setDefault(True)
    return dialog, accept


def confirm(parent: QWidget, question: str, consequence: str, verb: str, refusal: str = "Cancel") -> bool:
    """Ask before something that cannot be undone, so Enter means no."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "gaitviewer", f"{question}\n\n{consequence}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    agree = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


def show_message(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    """Open a box of plain text, and return it without waiting."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def _build_file_dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value(_LAST_FOLDER, str(Path.home()))))
    dialog.setFileMode(mode)
    return dialog


def _run_file_dialog(dialog: QFileDialog) -> list[Path]:
    paths = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    if paths:
        QSettings().setValue(_LAST_FOLDER, str(paths[0].parent))
    dialog.deleteLater()
    return paths
