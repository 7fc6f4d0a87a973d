"""Two sets of clips compared, or one person followed over their visits."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_file_to_save
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.plots.walk_panel import tab_bar
from gaitviewer.gui.study.sets import SetChooser
from gaitviewer.gui.widgets import ElidedLabel, EmptyState, button, label

if TYPE_CHECKING:
    from pathlib import Path

    from gaitviewer.charts.chart import Chart
    from gaitviewer.study.comparison import Comparison
    from gaitviewer.study.trend import Trend

_LEGS = {"both": "Both legs", "near": "Near leg only", "left": "Left leg", "right": "Right leg"}
_MOVEMENTS = {None: "Walking, if any", "running": "Running", "walking backwards": "Walking backwards"}
_FILES = {".pdf": "Report", ".csv": "Table"}
_SIZE_PX, _CHOOSER_PX = (1180, 690), 270


class StudyWindow(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._document, self.runner, self._writer = document, Runner(self), Runner(self)
        self.result: Comparison | Trend | None = None
        self._inputs: object = None
        self._saved: Path | None = None
        self.tabs, self.chooser = tab_bar("What to compare", ["Two sets", "Trend over visits"]), SetChooser(document)
        self.legs, self.movement = _make_box("Legs", _LEGS), _make_box("Way of moving", _MOVEMENTS)
        self.heading, self.notes, self.said = (
            ElidedLabel(role="heading"),
            label(role="muted", wrap=True),
            ElidedLabel(role="muted"),
        )
        self._legend = Legend(Qt.AlignmentFlag.AlignRight)
        self.grid, self.table, self.empty = ChartGrid(self._legend), Table("Differences"), EmptyState("compare")
        self.save_button = button("Save the report…", self.save, "primary")
        self.open_button = button("Open it", self._open_saved, "link")
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._lay_out()
        self._soon.timeout.connect(self._refresh)
        for changed in (document.clips_changed, self.chooser.changed, self.legs.activated, self.movement.activated):
            changed.connect(lambda *_: self._soon.start())
        self.tabs.currentChanged.connect(self._switch)
        self._switch()

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start()

    def save(self) -> None:
        result, clip = self.result, self._document.clip
        assert result and clip
        path = ask_file_to_save(self, "Save the report", result.title, _FILES, folder=clip.folder)

        def write(progress: Progress) -> Path:
            from gaitviewer.export.study_report import write_study

            assert path
            write_study(result, path)
            return path

        if path:
            self.said.setText("Saving…")
            self._writer.queue(write, self._show_saved, self.said.setText)

    def _lay_out(self) -> None:
        self.setWindowTitle("Compare sets of clips")
        self.resize(*_SIZE_PX)
        self.chooser.setFixedWidth(_CHOOSER_PX)
        self.notes.setStyleSheet("font-size: 11px")
        self._content, self._pages = QWidget(), QStackedLayout()
        self._results = results = QVBoxLayout(self._content)
        results.setContentsMargins(0, 0, 0, 0)
        for part, stretch in ((self.heading, 0), (self._legend, 0), (self.grid, 3), (self.table, 4), (self.notes, 0)):
            results.addWidget(part, stretch)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)
        left, right, foot, whole = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(), QHBoxLayout(self)
        for widget in (self.tabs, self.chooser, self.legs, self.movement):
            left.addWidget(widget)
        foot.addWidget(self.said, 1)
        foot.addWidget(self.open_button)
        foot.addWidget(self.save_button)
        right.addLayout(self._pages, 1)
        right.addLayout(foot)
        whole.setSpacing(12)
        whole.addLayout(left)
        whole.addLayout(right, 1)

    def _switch(self) -> None:
        is_trend = self.tabs.currentIndex() == 1
        self.chooser.show_second(not is_trend)
        self.chooser.prefer(*(["person"] if is_trend else ["condition", "date", "person"]))
        self._results.setStretchFactor(self.grid, 7 if is_trend else 3)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        self.chooser.follow_clips()
        sets = [list(clips) for clips in self.chooser.sets[: 2 - self.tabs.currentIndex()]]
        options = {"legs": self.legs.currentData(), "movement": self.movement.currentData()}
        inputs = options, [[(clip, clip.state, clip.summaries, clip.corrections) for clip in clips] for clips in sets]
        if inputs == self._inputs:
            return
        self._inputs = inputs
        self.runner.cancel()
        unready = [clip for clips in sets for clip in clips if clip.state != "ready"]
        if not all(sets):
            self._explain("Label the clips (Study ▸ Label), then choose on the left. Or tick the clips there.")
        elif stuck := [clip for clip in unready if clip.state in ("failed", "stopped")]:
            self._explain(f"{stuck[0].name} is not analysed. Untick it, or analyse it again.")
        elif unready:
            self._explain(f"Waiting for the analysis. Clips to go: {len(unready)}.")
        else:
            self.save_button.setEnabled(False)
            measured = [[clip.measured for clip in clips] for clips in sets]
            self.runner.run(partial(_compute, measured, options), self._take, self._explain)

    def _explain(self, advice: str) -> None:
        self.result = None
        self.empty.say("", advice)
        self._pages.setCurrentWidget(self.empty)
        self.save_button.setEnabled(False)
        self._show_saved(None)

    def _take(self, made: tuple[Comparison | Trend, list[Chart], str, str]) -> None:
        self.result, charts, heading, notes = made
        first, *header = (cells := self.result.list_cells())[0]
        self.table.set_rows([Column(first, numeric=False), *map(Column, header)], cells[1:], labelled=True)
        self.grid.set_charts(self.result.title, charts)
        self.heading.setText(heading)
        self.notes.setText(notes)
        self._pages.setCurrentWidget(self._content)
        self.save_button.setEnabled(True)
        self._show_saved(None)

    def _show_saved(self, path: Path | None) -> None:
        self._saved = path
        self.said.setText(f"Saved as {path}." if path else "")
        self.open_button.setVisible(path is not None)

    def _open_saved(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved)))


def _compute(
    sets: list[Any], options: dict[str, Any], progress: Progress
) -> tuple[Comparison | Trend, list[Chart], str, str]:
    """Return the result with its charts, its heading and its notes."""
    from gaitviewer.charts.study import chart_study
    from gaitviewer.study.comparison import VERDICTS, Comparison, compare
    from gaitviewer.study.trend import compute_trend

    import_pyqtgraph()
    result = compare(sets[0], sets[1], **options) if len(sets) == 2 else compute_trend(sets[0], **options)
    sizes = [f"{group.name}: {group.size}." for group in result.groups] if isinstance(result, Comparison) else []
    notes = " ".join([*sizes, *result.notes, VERDICTS])
    return result, chart_study(result), f"{result.title} ({result.choice})", notes


def _make_box(name: str, choices: dict[Any, str]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    for value, title in choices.items():
        box.addItem(title, value)
    return box
