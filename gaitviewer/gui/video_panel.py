"""The middle of the window: the toolbar, notices and the video, or why there is no video."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.mark_tool import MarkTool
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.widgets import ElidedLabel, EmptyState, button, label

_BAR_HEIGHT = 34
_PRESENTED_LETTERS = 0.028  # of the screen's height


class VideoPanel(QFrame):
    def __init__(self, document: Document, view: PictureView, notices: QWidget) -> None:
        super().__init__()
        self._document, self._view, self._notices = document, view, notices
        self.toolbar, self.tool_strip = QToolBar("Tools"), QFrame()
        self.unopened = EmptyState("file-alert-outline")
        self._bars, self._pages = QStackedWidget(), QStackedWidget()
        self._set_aside = self.unopened.add_button("Set that file aside", self._set_corrections_aside)
        self.unopened.add_button("Try again", document.analyse_again)
        self.unopened.add_button("Close", lambda: document.close(document.clip) if document.clip else None)
        self._set_aside.setToolTip("Rename the corrections file, which is kept, and open the clip without it")
        self._presenting = False
        self.setProperty("role", "card")
        self.setFocusProxy(view)
        self.toolbar.setIconSize(QSize(18, 18))
        self._bars.setFixedHeight(_BAR_HEIGHT)
        self._bars.addWidget(self.toolbar)
        self._bars.addWidget(self.tool_strip)
        self._pages.addWidget(view)
        self._pages.addWidget(self.unopened)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._bars)
        column.addWidget(notices)
        column.addWidget(self._pages, 1)
        view.tool_changed.connect(self._show_tool)
        document.clip_changed.connect(self._show_page)

    def fill_toolbar(self, groups: Iterable[Iterable[QAction]], worded: Iterable[QAction]) -> None:
        """Add the groups of actions, the last at the far end."""
        *first, last = groups
        for number, group in enumerate(first):
            if number:
                self.toolbar.addSeparator()
            self.toolbar.addActions(list(group))
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(gap)
        self.toolbar.addActions(list(last))
        worded = list(worded)
        for action in self.toolbar.actions():
            if isinstance(made := self.toolbar.widgetForAction(action), QToolButton):
                made.setAccessibleName(action.iconText())
                made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                if action in worded:
                    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def set_presenting(self, presenting: bool) -> None:
        """Do without the toolbar, and draw large."""
        self._presenting = presenting
        self._view.letters_px = round(_PRESENTED_LETTERS * self.screen().size().height()) if presenting else None
        self._view.update()
        self._show_tool()

    def _show_tool(self) -> None:
        """Put the tool's advice and buttons in the toolbar's place, so that the picture stays where it is."""
        tool, earlier = self._view.tool, self.tool_strip
        self.tool_strip = QFrame()
        self.tool_strip.setProperty("role", "tool")
        advice, offers = ElidedLabel(tool.advice), tool.list_actions()
        advice.setToolTip(tool.advice)
        row = QHBoxLayout(self.tool_strip)
        row.setContentsMargins(10, 0, 4, 0)
        row.addWidget(label(tool.title, "heading"))
        row.addWidget(advice, 1)
        for offer in offers:
            made = button(offer.title, offer.run, "primary" if offer is offers[-1] and len(offers) > 1 else "")
            made.setToolTip(offer.tip)
            made.setCheckable(offer.checked is not None)
            made.setChecked(bool(offer.checked))
            made.setFixedHeight(_BAR_HEIGHT - 8)
            row.addWidget(made)
        self._bars.addWidget(self.tool_strip)
        self._bars.setCurrentWidget(self.tool_strip if tool.title else self.toolbar)
        self._bars.setVisible(bool(tool.title) or not self._presenting)
        self._notices.setVisible(not isinstance(tool, MarkTool))  # they say that there is no walk, and need the room
        self._bars.removeWidget(earlier)
        earlier.deleteLater()

    def _show_page(self) -> None:
        clip = self._document.clip
        unopened = clip is not None and clip.info is None and clip.state in ("failed", "stopped")
        if clip and unopened:
            cause = clip.problem.removeprefix(f"{clip.path}: ")
            self.unopened.say(f"{clip.name} cannot be opened" if clip.problem else "Opening was cancelled", cause)
            self._set_aside.setVisible(clip.unreadable_file is not None)
        self._pages.setCurrentWidget(self.unopened if unopened else self._view)

    def _set_corrections_aside(self) -> None:
        from gaitviewer.storage.corrections_file import set_aside

        clip = self._document.clip
        assert clip and clip.unreadable_file
        self._document.said.emit(f"The file is kept as {set_aside(clip.unreadable_file).name}.")
        self._document.analyse_again(clip)
