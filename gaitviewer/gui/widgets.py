"""Small widgets that every panel uses, so that they all look and speak alike."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gaitviewer.gui import theme
from gaitviewer.gui.jobs import Runner


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a label of plain text, whatever the user typed. Roles: muted, heading, title, display, good, bad, key."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def button(text: str, run: Callable[[], object], role: str = "", icon: str = "") -> QPushButton:
    """Return a button that calls `run`. Roles: primary, link."""
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: run())
    if icon:
        theme.set_icon(made, icon, "on_accent" if role == "primary" else "text")
    return made


def icon_button(icon: str, name: str, run: Callable[[], object] | None = None) -> QToolButton:
    """Return a button with no text. `name` is its tooltip and what a screen reader says."""
    made = QToolButton()
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.setIconSize(QSize(18, 18))
    theme.set_icon(made, icon)
    if run:
        made.clicked.connect(lambda: run())
    return made


class ElidedLabel(QLabel):
    """One line that gives way rather than widen the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class EmptyState(QWidget):
    """What a panel shows when it has nothing else: why, and what to do next."""

    def __init__(self, icon: str, title: str = "", advice: str = "") -> None:
        super().__init__()
        self._icon, self._picture = icon, QLabel()
        self.title, self.advice = label(title, "heading", wrap=True), label(advice, "muted", wrap=True)
        self._buttons = QHBoxLayout()
        self._buttons.addStretch()
        self._buttons.addStretch()
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 4, 18, 4)
        column.setSpacing(6)
        column.addStretch()
        for line in (self._picture, self.title, self.advice):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(line)
        column.addSpacing(4)
        column.addLayout(self._buttons)
        column.addStretch()
        self._paint_icon()
        theme.on_change(self._paint_icon)

    def say(self, title: str, advice: str = "") -> None:
        self.title.setText(title)
        self.advice.setText(advice)

    def add_button(self, text: str, run: Callable[[], object], role: str = "") -> QPushButton:
        made = button(text, run, role)
        self._buttons.insertWidget(self._buttons.count() - 1, made)
        return made

    def _paint_icon(self) -> None:
        self._picture.setPixmap(theme.icon(self._icon, "faint").pixmap(QSize(32, 32), self.devicePixelRatioF()))


class JobBar(QWidget):
    """A runner's progress with Cancel. It shows only while there is work."""

    def __init__(self, runner: Runner, doing: str = "Working…") -> None:
        super().__init__()
        self._starting = doing
        self._doing, self._bar = ElidedLabel(doing, "muted"), QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setAccessibleName("Progress")
        self._bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._doing)
        row.addWidget(self._bar)
        row.addWidget(button("Cancel", runner.cancel, "link"))
        runner.progressed.connect(self._show_progress)
        runner.busy_changed.connect(self._show_busy)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        self._show_progress(0, self._starting)
        self.setVisible(busy)

    def _show_progress(self, fraction: float, doing: str) -> None:
        self._bar.setValue(round(100 * fraction))
        self._doing.setText(doing)
