"""The current walk's joint curves, which share the video's cursor."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout

from gaitviewer.gui.document import Document
from gaitviewer.gui.plots.chart import Chart, Cursor
from gaitviewer.gui.plots.grid import ChartGrid, Legend
from gaitviewer.gui.plots.walk_panel import WalkPanel, load_plotter, tab_bar
from gaitviewer.gui.widgets import icon_button

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import WalkAnalysis

# Each tab's title, the function of `walk_charts` that fills it, and its tooltip.
_TABS = (
    ("Hip and knee", "flexion_charts", "Flexion of the hips and knees"),
    ("Elevation", "elevation_charts", "The five links' angles from the vertical, forwards positive"),
    ("Signals", "signal_charts", "The four signals that the HMM sees: left leg minus right, in body heights"),
    ("Cycle", "cycle_charts", "Each stride and the mean, against adults' walking (Bovi et al., 2011)"),
)


class CurvesPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "chart-bell-curve-cumulative", "joint curves")
        self.tabs = tab_bar("Curves", [title for title, _, _ in _TABS])
        for number, (_, _, tip) in enumerate(_TABS):
            self.tabs.setTabToolTip(number, tip)
        self.legend = Legend(Qt.AlignmentFlag.AlignRight)
        self.grid = ChartGrid(self.legend)
        self.grid.setCursor(Qt.CursorShape.PointingHandCursor)
        self._save = icon_button("tray-arrow-down", "Save these plots as PNG or SVG", self.grid.save)
        self._save.setEnabled(False)
        self.header.addWidget(self.tabs)
        self.header.addWidget(self.legend, 1)
        self.header.addSpacing(8)
        self.header.addWidget(self._save)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.grid)
        self.tabs.currentChanged.connect(self.refresh)
        self.grid.dragged.connect(self._seek)

    def work(self, walk: WalkAnalysis) -> Callable[[], list[Chart]]:
        ghost, maker = self.document.ghost, _TABS[self.tabs.currentIndex()][1]

        def make() -> list[Chart]:
            from gaitviewer.gui.plots import walk_charts

            load_plotter()
            return getattr(walk_charts, maker)(walk, ghost)

        return make

    def take(self, result: list[Chart] | None) -> None:
        self.grid.set_charts(self.tabs.tabText(self.tabs.currentIndex()), result or [])
        self._save.setEnabled(bool(result))

    def follow(self, index: int | None) -> None:
        from gaitviewer.gui.plots.walk_charts import cursor_at, cycle_cursors

        assert self.walk
        if index is None:
            cursors = [Cursor()] * len(self.grid.views)
        elif self._over_time:
            cursors = [cursor_at(view.chart, index, float(self.walk.walk.times_s[index])) for view in self.grid.views]
        else:
            cursors = cycle_cursors(self.walk, index)
        for view, cursor in zip(self.grid.views, cursors, strict=True):
            view.set_cursor(cursor)

    @property
    def _over_time(self) -> bool:
        return self.grid.views[0].chart.x.page is not None

    def _seek(self, number: int, x: float, y: float) -> None:
        from gaitviewer.gui.plots.walk_charts import time_of_cycle

        assert self.walk
        time_s = x if self._over_time else time_of_cycle(self.walk, x, self.document.time_s)
        if time_s is not None:
            self.document.seek_time(time_s)
