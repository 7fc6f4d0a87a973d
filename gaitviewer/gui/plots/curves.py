"""The current walk's joint curves, which share the video's cursor."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from gaitviewer.gui.document import Document
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.walk_panel import WalkPanel, tab_bar

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.pipeline.analysis import WalkAnalysis

# Each tab's title, the function of `charts.walk` that fills it, and its tooltip.
_TABS = (
    ("Joints", "chart_flexions", "Flexion of the hips and knees, and dorsiflexion of the ankles"),
    (
        "Elevation",
        "chart_elevations",
        "The five links' angles from the vertical, forwards positive, and the soles' from level",
    ),
    ("Signals", "chart_signals", "The four signals that the HMM sees: left leg minus right, in body heights"),
    (
        "Cycle",
        "chart_strides",
        "The strides that Measures covers, against healthy walking at this pace (Bovi et al., 2011)",
    ),
)


class CurvesPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        legend = Legend(Qt.AlignmentFlag.AlignRight)
        grid = ChartGrid(legend, document.time_zoom)
        super().__init__(document, "chart-bell-curve-cumulative", "joint curves", grid)
        self.grid, self.tabs = grid, tab_bar("Curves", [tab[0] for tab in _TABS], [tab[2] for tab in _TABS])
        self.grid.setCursor(Qt.CursorShape.PointingHandCursor)
        self.header.addWidget(self.tabs)
        self.header.addWidget(legend, 1)
        self.header.addSpacing(8)
        self.header.addWidget(self.grid.save_button)
        self.tabs.currentChanged.connect(self.refresh)
        self.grid.dragged.connect(self._seek)
        document.pooling.changed.connect(self.refresh)
        document.preview_changed.connect(self.refresh)

    def work(self, walk: WalkAnalysis) -> Callable[[], list[Chart]]:
        preview, maker = self.document.preview, _TABS[self.tabs.currentIndex()][1]
        shown = (preview, walk.fit) if preview else (walk, self.document.ghost)
        pooled = self.document.pooling.gather(preview) if maker == "chart_strides" else None

        def make() -> list[Chart]:
            import_pyqtgraph()
            return getattr(import_module("gaitviewer.charts.walk"), maker)(*([pooled.pool()] if pooled else shown))

        return make

    def take(self, result: list[Chart] | None) -> None:
        self.grid.set_charts(self.tabs.tabText(self.tabs.currentIndex()), result or [])

    def follow(self, index: int | None) -> None:
        from gaitviewer.charts.chart import Cursor
        from gaitviewer.charts.walk import place_cycle_cursors

        assert self.walk
        if index is None:
            cursors = [Cursor()] * len(self.grid.views)
        elif self._over_time:
            cursors = [view.chart.place_cursor(index, float(self.walk.walk.times_s[index])) for view in self.grid.views]
        else:
            cursors = place_cycle_cursors(self.document.preview or self.walk, index)
        self.grid.set_cursors(cursors)

    @property
    def _over_time(self) -> bool:
        return self.grid.views[0].chart.x.page_s is not None

    def _seek(self, number: int, x: float, y: float) -> None:
        from gaitviewer.charts.walk import find_time_in_cycle

        assert self.walk
        time_s = x if self._over_time else find_time_in_cycle(self.walk, x, self.document.time_s)
        if time_s is not None:
            self.document.seek_time(time_s)
