"""The recent passes in a row, the newest first."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from gaitviewer.gui import theme
from gaitviewer.gui.live.recent_passes import RecentPass, RecentPasses
from gaitviewer.gui.picture.feed import make_image

THUMBNAIL = QSize(60, 64)
_CARD = QSize(196, 72)


def make_thumbnail(recent: RecentPass) -> QIcon:
    if recent.thumbnail is None:
        return theme.icon("walk", "faint")
    icon, picture = QIcon(), QPixmap.fromImage(make_image(recent.thumbnail))
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or it would be tinted
        icon.addPixmap(picture, mode)
    return icon


class Strip(QListWidget):
    chosen = Signal(object)  # a RecentPass

    def __init__(self, recent: RecentPasses) -> None:
        super().__init__()
        self._recent, self._shown = recent, list[RecentPass]()
        self.setFlow(QListView.Flow.LeftToRight)
        self.setIconSize(THUMBNAIL)
        self.setFixedHeight(_CARD.height() + 16)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Recent passes")
        self.setToolTip("Click a pass to inspect and correct it")
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)
        recent.changed.connect(self._fill)

    @property
    def current(self) -> RecentPass | None:
        return self._shown[self.currentRow()] if self.currentRow() >= 0 else None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colours().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Each pass appears here when it ends.")

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self._shown[self.row(item)])

    def _fill(self) -> None:
        row = self.currentRow() if self._shown[:1] == self._recent.passes[-1:] else 0
        self._shown = self._recent.passes[::-1]
        self.clear()
        for recent in self._shown:
            state = "Enrolled" if recent.person else "Kept" if recent.kept else "Only in memory"
            lines = recent.describe()[0], f"{recent.filmed.name}, {recent.filmed.filmed:%H:%M:%S}", state
            item = QListWidgetItem(make_thumbnail(recent), "\n".join(lines), self)
            item.setSizeHint(_CARD)
        self.setCurrentRow(row)
