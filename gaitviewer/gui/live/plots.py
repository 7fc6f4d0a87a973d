"""The curves and the SoPF trace beside the live picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QVBoxLayout, QWidget

from gaitviewer.gui.plots.grid import ChartGrid
from gaitviewer.gui.plots.legend import Legend

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.live.provisional import Provisional


class LivePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._legend = Legend()
        self.grid = ChartGrid(self._legend)
        self._walker: Provisional | None = None
        self._turn = 0
        self.setMinimumWidth(350)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 6, 4)
        column.addWidget(self._legend)
        column.addWidget(self.grid, 1)

    def show_charts(self, charts: Sequence[Chart]) -> None:
        self._walker = None
        self.grid.set_charts("Live", charts, rows=len(charts))

    def scroll_to(self, walker: Provisional | None) -> None:
        """Bring one chart up to date, each in its turn, which leaves most of a frame's time to the picture."""
        from gaitviewer.charts.live import chart_provisional

        charts = chart_provisional(walker)
        if self._walker is None or walker is None:
            self.show_charts(charts)
        elif walker is not self._walker:
            self._turn = (self._turn + 1) % len(charts)
            self.grid.views[self._turn].set_chart(charts[self._turn])
        self._walker = walker
