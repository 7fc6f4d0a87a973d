"""What the window shows before a clip is open."""

import html
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from gaitviewer.gui.menus.file_menu import FileMenu
from gaitviewer.gui.widgets import button, label

_RECENT_SHOWN = 4
_NAME_PX = 220


class Welcome(QFrame):
    def __init__(self, files: FileMenu, run_demo: Callable[[], object], go_live: Callable[[], object]) -> None:
        super().__init__()
        self._files, self._recent = files, QWidget()
        self.open_button = button("Open a video…", files.choose_videos, "primary", "folder-open-outline")
        self.sample_button = button("Try the sample", run_demo, icon="play-circle-outline")
        self.live_button = button("Live from a camera", go_live, icon="video-outline")
        logo, zone = QLabel(), QFrame()
        logo.setPixmap(QApplication.windowIcon().pixmap(QSize(84, 84), self.devicePixelRatioF()))
        advice = (
            "One that shows the whole person from the side, for three steps or more.\nNothing leaves this computer."
        )
        self._column = column = QVBoxLayout(zone)
        column.setSpacing(12)
        column.addStretch()
        for line in (logo, label("Drop a video of someone walking", "display"), label(advice, "muted")):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(line)
        column.addSpacing(10)
        column.addWidget(_centre_in_row([self.open_button, self.live_button, self.sample_button]))
        column.addSpacing(14)
        column.addWidget(self._recent)
        column.addStretch()
        zone.setProperty("role", "drop")
        self.setProperty("role", "ground")
        outer = QVBoxLayout(self)
        outer.setContentsMargins(28, 20, 28, 8)
        outer.addWidget(zone)
        files.recent_changed.connect(self._list_recent)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_recent()

    def _list_recent(self) -> None:
        if not self.isVisible():
            return
        links = [self._link(path) for path in self._files.recent()[:_RECENT_SHOWN]]
        earlier, self._recent = self._recent, _centre_in_row([label("Recent", "muted"), *links] if links else [])
        self._column.replaceWidget(earlier, self._recent)
        earlier.hide()
        earlier.deleteLater()

    def _link(self, path: Path) -> QWidget:
        name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, _NAME_PX)
        link = button(name, lambda: self._files.open_paths([path]), "link")
        link.setToolTip(f"<qt><nobr>{html.escape(str(path))}</nobr></qt>")
        return link


def _centre_in_row(parts: Sequence[QWidget]) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.addStretch()
    for part in parts:
        row.addWidget(part)
    row.addStretch()
    return holder
