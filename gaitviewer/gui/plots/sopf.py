"""The current walk in the Space of Probability Functions: its trace, this frame's distribution, the eigen-images."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

from gaitviewer.gui.document import Document
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.walk_panel import WalkPanel, tab_bar

if TYPE_CHECKING:
    from gaitviewer.charts.sopf import SopfTrace
    from gaitviewer.pipeline.analysis import WalkAnalysis

_PLANE, _TIME, _EIGEN = range(3)
_TABS = {
    "SoPF": "The walk's trace in the Space of Probability Functions, and this frame's relational distribution",
    "Over time": "The two chosen coordinates of the trace, over time",
    "Eigen-images": "The axes of the space, learnt from this walk, with their eigenvalues",
}


class SopfPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "orbit", "SoPF traces", grid := ChartGrid(zoom=document.time_zoom))
        self._trace: SopfTrace | None = None
        self._frames = slice(0)  # of the trace, as drawn
        self.tabs, self.grid = tab_bar("SoPF plots", list(_TABS), _TABS.values()), grid
        self.across, self.up = QComboBox(), QComboBox()
        self.header.addWidget(self.tabs)
        self.header.addStretch()
        self.header.setSpacing(4)
        for box, name in ((self.across, "First coordinate"), (self.up, "Second coordinate")):
            box.setAccessibleName(name)
            box.setToolTip(name)
            box.setFixedWidth(56)
            box.setStyleSheet("QComboBox { padding: 1px 0 1px 6px; }")
            box.activated.connect(self._draw_again)
            self.header.addWidget(box)
        self.header.addWidget(self.grid.save_button)
        self.tabs.currentChanged.connect(self._draw_again)
        self.grid.dragged.connect(self._seek)
        self.take(None)

    def work(self, walk: WalkAnalysis) -> Callable[[], SopfTrace]:
        earlier = self._trace

        def compute() -> SopfTrace:
            from gaitviewer.charts.sopf import SopfTrace

            import_pyqtgraph()
            return replace(earlier, walk=walk) if earlier and earlier.holds_for(walk) else SopfTrace.compute(walk)

        return compute

    def take(self, result: SopfTrace | None) -> None:
        earlier, self._trace = self._trace, result
        if result and earlier and result.coordinates is earlier.coordinates and self.tabs.currentIndex() != _TIME:
            return  # a correction that leaves the silhouettes alone
        if result and not self.across.count():
            from gaitviewer.charts.sopf import name_coordinate

            for number, box in enumerate((self.across, self.up)):
                box.addItems(list(map(name_coordinate, range(result.coordinates.shape[1]))))
                box.setCurrentIndex(number)
        self._draw(0)

    def follow(self, index: int | None) -> None:
        from gaitviewer.charts.chart import Cursor, Dot

        trace, views, tab = self._trace, self.grid.views, self.tabs.currentIndex()
        assert trace
        if tab == _EIGEN:
            return
        if index is None:
            self.grid.set_cursors([Cursor()] * len(views))
        elif tab == _TIME:
            self.grid.set_cursors([views[0].chart.place_cursor(index, float(trace.walk.walk.times_s[index]))])
        else:
            if trace.select_frames(index) != self._frames:
                self._draw(index)
            x, y = trace.coordinates[index, self._chosen].tolist()
            self.grid.set_cursors([Cursor(dots=[Dot(x, y, "text")]), Cursor(heatmap=trace.map_distribution(index))])

    @property
    def _chosen(self) -> tuple[int, int]:
        return self.across.currentIndex(), self.up.currentIndex()

    def _draw(self, index: int) -> None:
        trace, tab = self._trace, self.tabs.currentIndex()
        if trace is None:
            charts = []
        elif tab == _PLANE:
            self._frames = trace.select_frames(index)
            charts = [trace.chart_plane(*self._chosen, self._frames), trace.chart_distribution()]
        else:
            charts = [trace.chart_over_time(self._chosen)] if tab == _TIME else trace.chart_eigen_images()
        self.grid.set_charts(self.tabs.tabText(tab), charts)
        for box in (self.across, self.up):
            box.setVisible(bool(charts) and tab != _EIGEN)

    def _draw_again(self) -> None:
        self._draw(0)
        self.follow_frame()

    def _seek(self, number: int, x: float, y: float) -> None:
        assert self._trace
        if self.tabs.currentIndex() == _TIME:
            self.document.seek_time(x)
        elif self.tabs.currentIndex() == _PLANE and number == 0:
            import numpy as np

            view = self.grid.views[0]
            (line,), (across, up) = view.chart.lines, view.box.viewPixelSize()
            nearest = np.nan_to_num(np.hypot((line.x - x) / across, (line.y - y) / up), nan=np.inf).argmin()
            self.document.seek(self._trace.walk.walk.first_frame + self._frames.start + int(nearest))
