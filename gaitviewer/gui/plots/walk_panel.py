"""What the panels of the current walk share: they follow the document, work in a job, and rest while hidden."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedLayout, QTabBar, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.explanation import Explanation
from gaitviewer.gui.plots.grid import ChartGrid
from gaitviewer.gui.widgets import EmptyState

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import WalkAnalysis

_PATIENCE_MS = 250  # an earlier result stays this long, so that a quick job causes no flicker
_AFTER_THE_PICTURE_S = 0.03  # a new walk's picture and its panels are too much to paint in one turn


def when_slow(runner: Runner, then: Callable[[], object]) -> None:
    """Call `then` if the runner stays busy long enough for what is on screen to mislead."""
    timer = QTimer(runner, singleShot=True, interval=_PATIENCE_MS)
    timer.timeout.connect(then)
    runner.busy_changed.connect(lambda busy: timer.start() if busy else timer.stop())


def tab_bar(name: str, titles: list[str], tips: Iterable[str] = ()) -> QTabBar:
    bar = QTabBar()
    bar.setAccessibleName(name)
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    for title, tip in zip_longest(titles, tips, fillvalue=""):
        bar.setTabToolTip(bar.addTab(title), tip)
    return bar


class WalkPanel(QWidget):
    """A subclass fills `header`, lays out `content` unless it gives one, and defines `work` and `take`."""

    def __init__(self, document: Document, icon: str, subject: str, content: QWidget | None = None) -> None:
        super().__init__()
        self.document, self.runner = document, Runner(self)
        self.walk: WalkAnalysis | None = None  # the one that is shown
        self.header, self.content, self.empty = QHBoxLayout(), content or QWidget(), EmptyState(icon)
        self._subject, self._stale = subject, False
        self._pages = QStackedLayout()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.content)
        self.header.setContentsMargins(0, 0, 4, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self.header)
        column.addLayout(self._pages, 1)
        if isinstance(content, ChartGrid):
            column.addWidget(Explanation(content))
        self.setAutoFillBackground(True)
        document.walk_changed.connect(self.refresh)
        document.clip_changed.connect(self._explain)
        document.frame_changed.connect(self.follow_frame)
        when_slow(self.runner, self._drop_another_walk)
        self._explain()

    def work(self, walk: WalkAnalysis) -> Callable[[], Any]:
        """Return a function for the job to run. It must not touch a widget."""
        raise NotImplementedError

    def take(self, result: Any) -> None:
        """Show what the job made; None when there is no walk."""
        raise NotImplementedError

    def follow(self, index: int | None) -> None:
        """Show this frame of the walk; None when the video is outside it."""

    def refresh(self) -> None:
        walk = self.document.walk
        self._stale = walk is not None and not self.isVisible()
        if walk is None or self._stale:
            self.runner.cancel()
            self._show(None, None)
        else:
            work, pause_s = self.work(walk), 0 if self.walk else _AFTER_THE_PICTURE_S

            def job(progress: Progress) -> Any:
                time.sleep(pause_s)
                return work()

            self.runner.run(job, lambda result: self._show(walk, result), self._fail)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale or self.walk is not self.document.walk:
            self.refresh()
        self.follow_frame()

    def _show(self, walk: WalkAnalysis | None, result: Any) -> None:
        self.walk = walk
        self.take(result)
        self._pages.setCurrentWidget(self.content if walk else self.empty)
        self._explain()
        self.follow_frame()

    def _drop_another_walk(self) -> None:
        if self.walk and self.document.walk and self.walk.walk is not self.document.walk.walk:
            self._show(None, None)

    def _fail(self, problem: str) -> None:
        self._show(None, None)
        self.empty.say(f"No {self._subject}", problem)

    def follow_frame(self) -> None:
        if self.walk and self.isVisible():
            index = self.document.frame - self.walk.walk.first_frame
            self.follow(index if 0 <= index < len(self.walk.walk) else None)

    def _explain(self) -> None:
        clip = self.document.clip
        if clip is None:
            self.empty.say("", f"Open a video of someone walking to see its {self._subject} here.")
        elif clip.walks or clip.state in ("waiting", "analysing"):
            self.empty.say("", f"Working out the {self._subject}…")
        else:
            self.empty.say("", f"This clip has no fitted walk, so there are no {self._subject} to show.")
