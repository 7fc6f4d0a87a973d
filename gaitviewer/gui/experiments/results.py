"""The pages that show an experiment's results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.table import Table, Tabulated
from gaitviewer.gui.plots.walk_panel import tab_bar
from gaitviewer.gui.plots.wording import counted
from gaitviewer.gui.widgets import ElidedLabel, EmptyState, icon_button, label

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.charts.experiment import Matrices
    from gaitviewer.recognition.evaluation.results import Evaluation, ProbeResult

_TABS = ("Summary", "Views", "Curves", "Matrices", "Misses", "Studies", "Problems")
_, VIEWS, CURVES, MATRICES, MISSES, STUDIES, PROBLEMS = _TABS
_MOST_ROWS_ABOVE_A_CHART = 10
_MOST_CHARTS = 3  # side by side


@dataclass(frozen=True)
class _Page:
    note: str
    charts: Sequence[Chart] = ()
    table: Tabulated | None = None
    probes: Sequence[ProbeResult] = ()  # that the table's rows open
    matrices: Matrices | None = None


class Results(QWidget):
    probe_chosen = Signal(object)  # a ProbeResult

    def __init__(self) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.runner, self._page = Runner(self), _Page("")
        self.tabs, self.table, self.legend = tab_bar("Results", list(_TABS)), Table("Results"), Legend()
        self.grid, self.note, self.pointed = ChartGrid(self.legend), label(role="muted", wrap=True), ElidedLabel()
        self.method, self.condition, self.study = QComboBox(), QComboBox(), QComboBox()
        self.nothing = EmptyState("flask-empty-outline")
        self.nothing.hide()
        self._copy = icon_button("content-copy", "Copy the table", lambda: self.table.copy(whole=True))
        heading = QHBoxLayout()
        heading.addWidget(self.tabs)
        heading.addStretch()
        for box, name in ((self.method, "Method"), (self.condition, "Condition"), (self.study, "Study")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMaximumWidth(240)
            box.activated.connect(self._make_page)
            heading.addWidget(box)
        heading.addWidget(self._copy)
        heading.addWidget(self.grid.save_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addLayout(heading)
        for part in (self.note, self.table, self.legend, self.grid, self.pointed, self.nothing):
            column.addWidget(part, 100 * (part in (self.table, self.grid, self.nothing)))
        column.addStretch(1)
        self.tabs.currentChanged.connect(self._make_page)
        self.table.chosen.connect(self._open_row)
        self.grid.hovered.connect(self._describe_cell)
        self.grid.pressed.connect(self._open_cell)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        from gaitviewer.recognition.methods import METHODS

        self.evaluation = evaluation
        conditions = dict.fromkeys(probe.row.condition for probe in next(iter(evaluation.methods.values())).probes)
        _fill(self.method, {METHODS[method].label: method for method in evaluation.methods})
        _fill(self.condition, {"All conditions": None} | {name: name for name in conditions if len(conditions) > 1})
        _fill(self.study, {study.title: name for name, study in evaluation.studies.items()})
        self.tabs.setTabVisible(_TABS.index(PROBLEMS), bool(evaluation.errors))
        self.tabs.setTabVisible(_TABS.index(VIEWS), any(result.cross_view for result in evaluation.methods.values()))
        self._make_page()

    def _make_page(self) -> None:
        evaluation, tab = self.evaluation, _TABS[self.tabs.currentIndex()]
        if evaluation:
            choices = self.method.currentData(), self.condition.currentData(), self.study.currentData()
            self.runner.run(lambda progress: _build_page(evaluation, tab, *choices), self._show_page)
            self.method.setVisible(tab in (MATRICES, MISSES) and self.method.count() > 1)
            self.condition.setVisible(tab in (CURVES, MATRICES, MISSES) and self.condition.count() > 1)
            self.study.setVisible(tab == STUDIES and self.study.count() > 0)

    def _show_page(self, page: _Page) -> None:
        self._page = page
        is_empty = not (page.charts or page.table)
        self.note.setText("" if is_empty else page.note)
        self.nothing.say("", page.note)
        self.nothing.setVisible(is_empty)
        self.pointed.setText("")
        self.grid.set_charts(self.tabs.tabText(self.tabs.currentIndex()), page.charts, rows=1)
        self.table.set_rows(*page.table or Tabulated([], []))
        self.table.fit_height(_MOST_ROWS_ABOVE_A_CHART if page.charts else None)
        self.table.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if page.probes else Qt.CursorShape.ArrowCursor
        )
        for part in (self.table, self._copy):
            part.setVisible(bool(page.table))
        for chart_part in (self.grid, self.grid.save_button):
            chart_part.setVisible(bool(page.charts))
        self.legend.setVisible(bool(self.legend.entries))
        self.pointed.setVisible(page.matrices is not None)

    def _open_row(self, row: int, column: int) -> None:
        if self._page.probes:
            self.probe_chosen.emit(self._page.probes[row])

    def _describe_cell(self, chart: int, x: float, y: float) -> None:
        if self._page.matrices:
            self.pointed.setText(self._page.matrices.find_cell(chart, x, y).words)

    def _open_cell(self, chart: int, x: float, y: float) -> None:
        if self._page.matrices and (probe := self._page.matrices.find_cell(chart, x, y).probe):
            self.probe_chosen.emit(probe)


def _fill(box: QComboBox, entries: dict[str, str | None]) -> None:
    """What was chosen stays chosen, so that a second run shows the same page."""
    chosen = box.currentText()
    box.clear()
    for text, key in entries.items():
        box.addItem(text, key)
    box.setCurrentText(chosen)


def _build_page(evaluation: Evaluation, tab: str, method: str, condition: str | None, study_name: str | None) -> _Page:
    from gaitviewer.charts import experiment
    from gaitviewer.gui.experiments import tables

    import_pyqtgraph()
    result = evaluation.methods[method]
    if tab == VIEWS and (across := evaluation.tabulate_cross_view()):
        charts = experiment.chart_cross_view(evaluation)[:_MOST_CHARTS]
        return _Page(f"{across.note} In %.", charts, tables.tabulate_cross_view(across))
    if tab == CURVES:
        note = (
            "CMC: how often the right person is within the first ranks. ROC and DET: verification at every threshold."
        )
        return _Page(note, experiment.chart_curves(evaluation, condition))
    if tab == MATRICES:
        matrices = experiment.Matrices(evaluation, method, condition)
        return _Page("Point at a cell to read it. A click opens its probe.", matrices.charts, matrices=matrices)
    if tab == MISSES:
        probes, table = tables.tabulate_misses(result, condition)
        if not probes:
            return _Page(f"{experiment.label_method(method)} missed none of these probes.")
        note = "Click a miss to open it in the main window. After correcting it, run again."
        return _Page(note, table=table, probes=probes)
    if tab == PROBLEMS:
        note = "These rows could not be analysed. A probe among them counts as a miss."
        return _Page(note, table=tables.tabulate_problems(evaluation))
    if tab == STUDIES and study_name is None:
        return _Page("Tick the studies that you want on the left, and run again.")
    if tab == STUDIES and study_name:
        study = evaluation.studies[study_name]
        return _Page(
            study.note, [experiment.chart_study(study)] if study.is_curve else [], tables.tabulate_study(study)
        )
    people = counted(len(result.people), "person", "people")
    note = f"{counted(len(result.probes), 'probe')} against a gallery of {people}."
    if evaluation.errors:
        note += f" {counted(len(evaluation.errors), 'row')} could not be analysed: see Problems."
    return _Page(
        " ".join((note, *evaluation.notes)), [experiment.chart_rank1(evaluation)], tables.tabulate_summary(evaluation)
    )
