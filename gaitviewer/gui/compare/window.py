"""Two walks side by side, locked to the same gait phase: before and after a correction, or two people."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSlider, QStackedLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui import theme
from gaitviewer.gui.compare.walkers import Walkers
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.open_clip import OpenClip, name_clips
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.walk_panel import tab_bar
from gaitviewer.gui.widgets import EmptyState, icon_button, label

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.pipeline.analysis import WalkAnalysis

_TICK_MS = 16
_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0}
_NEEDS_TWO = "Open a second clip, or correct this walk to compare it before and after."


@dataclass(frozen=True)
class Choice:
    """A walk that can be put on either side."""

    name: str
    key: object  # stays the same while the list is made afresh
    load: Callable[[Progress], WalkAnalysis] = field(compare=False)


class CompareWindow(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Compare")
        self.resize(1180, 640)
        self.document, self.runner = document, Runner(self)
        self.pair: Pair | None = None
        self._choices: list[Choice] = []
        self._guest: Choice | None = None
        self._played_s, self._clock, self._timer = 0.0, QElapsedTimer(), QTimer(self, interval=_TICK_MS)

        self.first, self.second, self.speed = QComboBox(), QComboBox(), QComboBox()
        self.walkers, self.legend, self.slider = Walkers(), Legend(), QSlider(Qt.Orientation.Horizontal)
        self.grid, self.tabs = ChartGrid(self.legend), tab_bar("Curves", ["In step", "Mean stride"])
        self.play_button = icon_button("play", "Play or pause (Space)", lambda: self.play(not self._timer.isActive()))
        self.phase, self.empty = label(role="muted"), EmptyState("compare")
        self._lay_out()

        for box in (self.first, self.second):
            box.activated.connect(self._load)
        self.tabs.currentChanged.connect(self._load)
        self.slider.valueChanged.connect(self._show_frame)
        self.slider.actionTriggered.connect(lambda: self.play(False))
        self.grid.dragged.connect(self._seek)
        self._timer.timeout.connect(self._advance)
        document.clips_changed.connect(self._follow_clips)
        document.corrected.connect(self._load)
        QShortcut(Qt.Key.Key_Space, self, self.play_button.click)
        QShortcut(Qt.Key.Key_Escape, self, self.close)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)

    def compare(self, guest: Choice | None = None) -> None:
        """Show the current walk beside `guest`, or else beside itself uncorrected, or else beside another walk."""
        self._guest = guest
        self._list_choices()
        clip, walk = self.document.clip, self.document.walk
        number = clip.walks.index(walk) if clip and walk else 0
        keys = [choice.key for choice in self._choices]
        first = keys.index((clip, number, False)) if (clip, number, False) in keys else 0
        self.first.setCurrentIndex(first)
        self.second.setCurrentIndex(len(keys) - 1 if guest else (first + 1) % max(len(keys), 1))
        self._take(None)
        self.show()
        self.raise_()
        self.activateWindow()
        self._load()
        self.play(True)

    def forget_guest(self) -> None:
        """Drop the gallery's walk, since someone who is removed from the gallery must not stay on screen."""
        if self._guest:
            self._guest = None
            self.close()

    def play(self, playing: bool) -> None:
        theme.set_icon(self.play_button, "pause" if playing else "play")
        self._timer.stop()
        if playing:
            self._clock.start()
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.slider.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.play(False)
        if not event.spontaneous():
            self.runner.cancel()
            self._take(None)

    def _lay_out(self) -> None:
        choosing, playing, heading, shown = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        for letter, box in (("A", self.first), ("B", self.second)):
            box.setAccessibleName(f"Walk {letter}")
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choosing.addWidget(label(letter, "heading"))
            choosing.addWidget(box, 1)
            choosing.addSpacing(8)
        self.speed.addItems(list(_SPEEDS))
        self.speed.setCurrentIndex(len(_SPEEDS) - 1)
        self.speed.setAccessibleName("Speed")
        self.slider.setAccessibleName("Frame of walk A")
        self.phase.setMinimumWidth(self.fontMetrics().horizontalAdvance("100% of the left leg's cycle"))
        for part in (self.play_button, self.speed, self.slider, self.phase):
            playing.addWidget(part)
        heading.addWidget(self.tabs)
        heading.addSpacing(12)
        heading.addWidget(self.legend, 1)
        heading.addWidget(self.grid.save_button)
        curves = QVBoxLayout()
        curves.addLayout(heading)
        curves.addWidget(self.grid, 1)
        shown.addWidget(self.walkers, 2)
        shown.addLayout(curves, 7)
        self._content = QWidget()
        content = QVBoxLayout(self._content)
        content.setContentsMargins(0, 0, 0, 0)
        content.addLayout(shown, 1)
        content.addLayout(playing)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 12, 14, 10)
        column.setSpacing(10)
        column.addLayout(choosing)
        column.addLayout(self._pages, 1)

    def _list_choices(self) -> bool:
        """Offer every open walk, and return whether the list changed."""
        choices = []
        for clip, clip_name in name_clips(self.document.clips).items():
            for number, summary in enumerate(clip.summaries):
                name = clip_name if len(clip.summaries) == 1 else f"{clip_name}, walk {number + 1}"
                choices.append(Choice(name, (clip, number, False), partial(_load_walk, clip, number, False)))
                edits = clip.corrections.placed() if clip.corrections else ()
                if any(summary.first_frame <= placed.frame <= summary.last_frame for placed in edits):
                    before = partial(_load_walk, clip, number, True)
                    choices.append(Choice(f"{name}, before correction", (clip, number, True), before))
        choices += [self._guest] if self._guest else []
        if choices == self._choices:
            return False
        keys = [choice.key for choice in choices]
        for fallback, box in enumerate((self.first, self.second)):
            key = self._choices[box.currentIndex()].key if self._choices else None
            box.clear()
            box.addItems([choice.name for choice in choices])
            box.setCurrentIndex(keys.index(key) if key in keys else min(fallback, len(keys) - 1))
            box.setEnabled(len(choices) > 1)
        self._choices = choices
        return True

    def _follow_clips(self) -> None:
        if self.isVisible() and self._list_choices():
            self._load()

    def _load(self) -> None:
        if not self.isVisible():
            return
        if len(self._choices) < 2:
            self.runner.cancel()
            self._fail(_NEEDS_TWO)
            return
        first, second = (self._choices[box.currentIndex()] for box in (self.first, self.second))
        means = bool(self.tabs.currentIndex())

        def work(progress: Progress) -> tuple[Pair, list[Chart]]:
            from gaitviewer.charts.comparison import Pair

            import_pyqtgraph()
            pair = Pair.align(
                first.load(progress), second.load(progress), (f"A: {first.name}", f"B: {second.name}"), ("A", "B")
            )
            if means:
                return pair, pair.chart_mean_strides()
            legs = pair.chart_flexions()
            return pair, [*legs[:3], pair.chart_trunk(), *legs[3:], pair.chart_traces()]

        self.empty.say("", "Putting the two walks in step…")
        self.runner.run(work, self._take, self._fail)

    def _take(self, result: tuple[Pair, list[Chart]] | None) -> None:
        self.pair, charts = result or (None, [])
        self.grid.zoom.reset()
        self.grid.set_charts("Comparison", charts, rows=2)
        self._pages.setCurrentWidget(self._content if result else self.empty)
        if self.pair:
            self.slider.setMaximum(len(self.pair.matched) - 1)
        self._show_frame(self.slider.value())

    def _fail(self, problem: str) -> None:
        self._take(None)
        self.empty.say("Nothing to compare", problem)

    def _show_frame(self, index: int) -> None:
        self.walkers.show_pair(self.pair, index)
        if self.pair:
            self.phase.setText(f"{self.pair.walks[0].fit.phase[index] % 1:.0%} of the left leg's cycle")
            self.grid.set_cursors([self.pair.place_cursor(view.chart, index) for view in self.grid.views])

    def _advance(self) -> None:
        passed_s = self._clock.restart() / 1000 * _SPEEDS[self.speed.currentText()]
        if self.pair:
            times_s = self.pair.walks[0].walk.times_s
            if self.pair.find_index(self._played_s) != self.slider.value():
                self._played_s = float(times_s[self.slider.value()])
            self._played_s = self._played_s + passed_s if self._played_s <= times_s[-1] else float(times_s[0])
            self.slider.setValue(self.pair.find_index(self._played_s))

    def _seek(self, number: int, x: float, y: float) -> None:
        if self.pair and self.grid.views[number].chart.x.page_s:
            self.play(False)
            self.slider.setValue(self.pair.find_index(x))


def _load_walk(clip: OpenClip, number: int, uncorrected: bool, progress: Progress) -> WalkAnalysis:
    from gaitviewer.pipeline.stages import analyze_walk

    analysis = clip.compute_analysis(progress)
    if number >= len(analysis.walks):
        raise GaitviewerError(f"{clip.name} no longer has a walk {number + 1}.")
    walk = analysis.walks[number]
    if uncorrected:
        return analyze_walk(walk.walk, settings=clip.settings, progress=progress, fingerprint=analysis.fingerprint)
    return walk
