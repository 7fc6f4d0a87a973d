"""The current walk in the Space of Probability Functions: its trace, this frame's distribution, the eigen-images."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QVBoxLayout

from gaitviewer.gui.document import Document
from gaitviewer.gui.plots.chart import Cursor, Dot
from gaitviewer.gui.plots.grid import ChartGrid
from gaitviewer.gui.plots.walk_panel import WalkPanel, tab_bar
from gaitviewer.gui.widgets import icon_button

if TYPE_CHECKING:
    from gaitviewer.gui.plots.sopf_charts import Traced
    from gaitviewer.pipeline.analysis import WalkAnalysis

_PLANE, _TIME, _EIGEN = range(3)
_TABS = {
    "SoPF": "The walk's trace in the Space of Probability Functions, and this frame's relational distribution",
    "Over time": "The two chosen coordinates of the trace, over time",
    "Eigen-images": "The axes of the space, learnt from this walk, with their eigenvalues",
}


class SopfPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "orbit", "SoPF traces")
        self._traced: Traced | None = None
        self._frames = slice(0)  # of the trace, as drawn
        self.tabs, self.grid = tab_bar("SoPF plots", list(_TABS)), ChartGrid()
        self.across, self.up = QComboBox(), QComboBox()
        self._save = icon_button("tray-arrow-down", "Save these plots as PNG or SVG", self.grid.save)
        for number, tip in enumerate(_TABS.values()):
            self.tabs.setTabToolTip(number, tip)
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
        self.header.addWidget(self._save)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.grid)
        self.tabs.currentChanged.connect(self._draw_again)
        self.grid.dragged.connect(self._seek)
        self.take(None)

    def work(self, walk: WalkAnalysis) -> Callable[[], Traced]:
        earlier = self._traced

        def trace() -> Traced:
            from gaitviewer.gui.plots.sopf_charts import Traced

            return replace(earlier, walk=walk) if earlier and earlier.stands_for(walk) else Traced.of(walk)

        return trace

    def take(self, result: Traced | None) -> None:
        self._traced = result
        if result and not self.across.count():
            from gaitviewer.gui.plots.sopf_charts import coordinate_name

            for number, box in enumerate((self.across, self.up)):
                box.addItems(list(map(coordinate_name, range(result.trace.shape[1]))))
                box.setCurrentIndex(number)
        self._draw(0)

    def follow(self, index: int | None) -> None:
        from gaitviewer.gui.plots.walk_charts import cursor_at

        traced, views, tab = self._traced, self.grid.views, self.tabs.currentIndex()
        assert traced
        if index is None or tab == _EIGEN:
            for view in views if tab != _EIGEN else ():
                view.set_cursor(Cursor())
        elif tab == _TIME:
            views[0].set_cursor(cursor_at(views[0].chart, index, float(traced.walk.walk.times_s[index])))
        else:
            if traced.traced_frames(index) != self._frames:
                self._draw(index)
            x, y = traced.trace[index, self._chosen].tolist()
            views[0].set_cursor(Cursor(dots=[Dot(x, y, "text")]))
            views[1].set_cursor(Cursor(heatmap=traced.distribution(index)))

    @property
    def _chosen(self) -> tuple[int, int]:
        return self.across.currentIndex(), self.up.currentIndex()

    def _draw(self, index: int) -> None:
        traced, tab = self._traced, self.tabs.currentIndex()
        if traced is None:
            charts = []
        elif tab == _PLANE:
            self._frames = traced.traced_frames(index)
            charts = [traced.plane_chart(*self._chosen, self._frames), traced.distribution_chart()]
        else:
            charts = [traced.time_chart(*self._chosen)] if tab == _TIME else traced.eigen_charts()
        self.grid.set_charts(self.tabs.tabText(tab), charts)
        self._save.setEnabled(bool(charts))
        for box in (self.across, self.up):
            box.setVisible(bool(charts) and tab != _EIGEN)

    def _draw_again(self) -> None:
        self._draw(0)
        self.follow_frame()

    def _seek(self, number: int, x: float, y: float) -> None:
        assert self._traced
        if self.tabs.currentIndex() == _TIME:
            self.document.seek_time(x)
        elif self.tabs.currentIndex() == _PLANE and number == 0:
            self.document.seek(
                self._traced.nearest_frame(self.grid.views[0].placement, x, y, self._chosen, self._frames)
            )
