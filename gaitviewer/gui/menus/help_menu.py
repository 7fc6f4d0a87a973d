"""The list of keys, what the app is, and its cache."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from gaitviewer import __version__
from gaitviewer.common.progress import Progress
from gaitviewer.gui.actions import MENUS, Actions, ActionSpec
from gaitviewer.gui.dialogs import confirm, show_message
from gaitviewer.gui.document import Document
from gaitviewer.gui.faults import get_log_path
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.widgets import label

_COLUMNS = (("go", "annotate", "help"), ("edit", "walk", "gallery"), ("view", "file", "clip", "study"))
_ABOUT = (
    "See, correct and recognise how people walk.\n\n"
    "After the five-link model of Zhang, Vogler and Metaxas, and the Space of Probability Functions of Robledo Vega "
    "and Sarkar.\n\nIt is not a medical device, and a match is a lead, not proof of identity."
)


class HelpMenu:
    def __init__(self, document: Document, actions: Actions, window: QWidget) -> None:
        self._document, self._actions, self._window, self.runner = document, actions, window, Runner(window)

    def action_specs(self) -> list[ActionSpec]:
        return [
            ActionSpec("help.keys", "Keys", self.show_keys, "F1", "keyboard-outline"),
            ActionSpec("help.about", "About gaitviewer", self.show_about),
        ]

    def show_keys(self) -> None:
        dialog, sheet, scroller = QDialog(self._window), QWidget(), QScrollArea()
        row = QHBoxLayout(sheet)
        row.setContentsMargins(18, 4, 18, 14)
        row.setSpacing(30)
        for menus in _COLUMNS:
            row.addLayout(self._list_keys(menus))
        scroller.setWidget(sheet)
        scroller.setAccessibleName("Keys")
        column = QVBoxLayout(dialog)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(scroller)
        dialog.setWindowTitle("Keys")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.resize(sheet.width() + 14, min(sheet.height() + 2, dialog.screen().availableSize().height() - 80))
        dialog.show()

    def show_about(self) -> None:
        text = f"gaitviewer {__version__}\n\n{_ABOUT}\n\nErrors are logged in {get_log_path()}."
        show_message(self._window, "About gaitviewer", text).setIconPixmap(self._window.windowIcon().pixmap(64))

    def clear_cache(self) -> None:
        def measure(progress: Progress) -> tuple[int, int]:
            from gaitviewer.storage import cache

            return cache.size_bytes(), cache.limit_bytes()

        def ask(sizes: tuple[int, int]) -> None:
            from gaitviewer.storage import cache

            question = "Clear the cache? It holds {:,.0f} MB of at most {:,.0f} MB.".format(*(s / 1e6 for s in sizes))
            consequence = "Clips are analysed again when next opened. Corrections and galleries stay as they are."
            if confirm(self._window, question, consequence, "Clear"):
                self.runner.run(
                    lambda progress: cache.clear(), lambda _: self._document.said.emit("The cache is empty.")
                )

        self.runner.run(measure, ask)

    def _list_keys(self, menus: tuple[str, ...]) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for menu in menus:
            heading = label(MENUS[menu].replace("&", ""), "heading")
            heading.setContentsMargins(0, 8, 0, 2)
            grid.addWidget(heading, grid.rowCount(), 0)
            for spec, action in (entry for entry in self._actions if entry[0].keys and entry[0].id.startswith(menu)):
                line, keys = grid.rowCount(), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                grid.addWidget(label(spec.title.rstrip("…"), "muted"), line, 0)
                grid.addWidget(label(keys, "key"), line, 1, Qt.AlignmentFlag.AlignRight)
        grid.setRowStretch(grid.rowCount(), 1)
        return grid
