"""The sentence under a panel's plots that says how to read them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from gaitviewer.gui.plots.grid import ChartGrid


class Explanation(QLabel):
    """It explains the chart that the pointer was last over, and at first the first."""

    def __init__(self, grid: ChartGrid) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._grid = grid
        self.setProperty("role", "caption")
        self.setContentsMargins(10, 0, 6, 2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grid.charts_changed.connect(self._explain)
        grid.hovered.connect(self._explain)

    def _explain(self, number: int = 0) -> None:
        views = self._grid.views
        self.setText(views[number].chart.explanation if views else "")
