"""Charts that belong together, arranged to suit the room, under one legend and with their time axes linked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots import saving
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.zoom import TimeZoom
from gaitviewer.gui.widgets import button, icon_button

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart, Cursor
    from gaitviewer.gui.plots.view import ChartView

_GAP_PX = 10
_TALLEST = 1.45  # height over width; a taller chart exaggerates every slope
_WIDE, _SQUARE = 1.8, 0.95  # the shapes that curves and heatmaps look best in, as width over height


def import_pyqtgraph() -> None:
    """Load the drawing code. Call it in the job that makes charts, so that the window never waits for it."""
    import_module("gaitviewer.gui.plots.view")


class ChartGrid(QWidget):
    """The signals give the chart's number, then the data's x and y. Grids with the same `zoom` show the same time."""

    pressed = Signal(int, float, float)
    dragged = Signal(int, float, float)
    hovered = Signal(int, float, float)
    charts_changed = Signal()

    def __init__(self, legend: Legend | None = None, zoom: TimeZoom | None = None) -> None:
        super().__init__()
        self.views: list[ChartView] = []
        self.zoom, self._legend, self._writer = zoom or TimeZoom(self), legend, Runner(self)
        self._pool: list[ChartView] = []  # the views, then those that earlier charts needed
        self._zoomed: set[ChartView] = set()  # of those without a time axis
        self._rows: int | None = None  # None suits them to the room
        self._time_s: float | None = None  # of the cursor
        self.save_button = icon_button(
            "tray-arrow-down", "Save these plots as PNG or SVG", self.save
        )  # for the owner to place
        self.save_button.setEnabled(False)
        self.reset_button = button("Reset zoom", self.reset_zoom, icon="magnify-minus-outline")
        self.reset_button.setParent(self)
        self.reset_button.setStyleSheet("padding: 1px 6px; font-size: 11px")
        self.reset_button.setToolTip("Or double-click a plot. Scroll to zoom, and Shift-drag to pan.")
        self.reset_button.hide()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Plots")
        self.zoom.changed.connect(self._apply_zoom)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 110)

    def set_charts(self, name: str, charts: Sequence[Chart], rows: int | None = None) -> None:
        """Show these charts. `name` is what a screen reader says and the start of a saved file's name."""
        self._rows = rows
        self.save_button.setEnabled(bool(charts))
        self.setAccessibleName(name)
        for view, chart in zip(self._pool, charts, strict=False):
            view.set_chart(chart)
        for chart in charts[len(self._pool) :]:
            self._add_view(chart)
        self.views = self._pool[: len(charts)]
        self._arrange()
        for view in self._pool:
            view.setVisible(view in self.views)
        if self._legend:
            self._legend.explain(charts)
        self._zoomed.clear()
        self._apply_zoom()
        self.charts_changed.emit()

    def set_cursors(self, cursors: Sequence[Cursor]) -> None:
        """Give each chart its cursor, and turn the page if the time has moved out of view."""
        for view, cursor in zip(self.views, cursors, strict=True):
            view.set_cursor(cursor)
            if view.chart.x.page_s and cursor.x is not None and (cursor.x != self._time_s or not self.zoom.is_zoomed):
                self._time_s = cursor.x
                self.zoom.follow(cursor.x, view.x_range)

    def reset_zoom(self) -> None:
        self._zoomed.clear()
        for view in self.views:
            view.reset_zoom()
        if any(view.chart.x.page_s for view in self.views):
            self.zoom.reset()
        self._apply_zoom()
        self.set_cursors([view.live for view in self.views])

    def save(self) -> None:
        """Ask for a file, and write all the charts to it as one figure."""
        saving.ask_and_save(self, self._writer, [view.describe_shown() for view in self.views], self.accessibleName())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus():
            with QPainter(self) as painter:
                painter.setPen(theme.colours().accent)
                painter.drawRoundedRect(self.rect().adjusted(1, 0, -2, -1), 4, 4)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.views:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chart = next((v for v in self.views if v.geometry().contains(event.pos())), self.views[0]).describe_shown()
        save_one = partial(saving.ask_and_save, self, self._writer, [chart], chart.title)
        menu.addAction("Save this plot as PNG or SVG…", save_one)
        if len(self.views) > 1:
            menu.addAction("Save all these plots as one figure…", self.save)
        menu.addAction("Copy this plot", lambda: saving.copy(self._writer, chart))
        menu.popup(event.globalPos())

    def _add_view(self, chart: Chart) -> None:
        from gaitviewer.gui.plots.view import ChartView

        view, number = ChartView(chart, self), len(self._pool)
        view.pressed.connect(lambda x, y: self.pressed.emit(number, x, y))
        view.dragged.connect(lambda x, y: self._drag(number, x, y))
        view.hovered.connect(lambda x, y: self.hovered.emit(number, x, y))
        view.zoomed.connect(lambda: self._take_zoom(number))
        view.reset_asked.connect(self.reset_zoom)
        view.stackUnder(self.reset_button)
        self._pool.append(view)

    def _drag(self, number: int, x: float, y: float) -> None:
        self.zoom.is_held = bool(self.views[number].chart.x.page_s)
        self.dragged.emit(number, x, y)
        self.zoom.is_held = False

    def _take_zoom(self, number: int) -> None:
        view = self.views[number]
        if view.chart.x.page_s:
            self.zoom.show(view.x_range, is_zoomed=True)
        else:
            self._zoomed.add(view)
            self._apply_zoom()

    def _apply_zoom(self) -> None:
        for view in (view for view in self.views if view.chart.x.page_s):
            if self.zoom.range_s:
                view.box.setXRange(*self.zoom.range_s, padding=0)
            else:
                view.reset_zoom()
        self._place_reset_button()

    def _place_reset_button(self) -> None:
        """Show it on the first zoomed chart's x axis, where it hides no data."""
        zoomed = [view for view in self.views if view in self._zoomed or (view.chart.x.page_s and self.zoom.is_zoomed)]
        self.reset_button.setVisible(bool(zoomed))
        if zoomed:
            self.reset_button.adjustSize()
            self.reset_button.move(zoomed[0].geometry().bottomRight() - self.reset_button.rect().bottomRight())

    def _arrange(self) -> None:
        if not self.views:
            return
        room, count = QRectF(self.rect()).adjusted(_GAP_PX, 3, 0, -2), len(self.views)
        square = [bool(view.chart.heatmap and view.chart.heatmap.square) for view in self.views]
        shape = _SQUARE if all(square) else _WIDE
        columns = count // self._rows if self._rows else _choose_columns(count, room.size(), shape)
        width, height = room.width() / columns, room.height() / (count // columns)
        height = min(height, _TALLEST * width)
        widths = [width] * count
        if columns == count and any(square) and not all(square):
            # A square leaves the rest of its share to the curves beside it.
            narrow = min(width, height + _GAP_PX + 14)
            wide = (room.width() - narrow * sum(square)) / (count - sum(square))
            widths = [narrow if is_square else wide for is_square in square]
        row_gap = 0 if columns == count or all(square) else _GAP_PX / 2
        for number, view in enumerate(self.views):
            row, column = divmod(number, columns)
            place = QRectF(sum(widths[:column]), row * height, widths[number] - _GAP_PX / 2, height - row_gap)
            view.setGeometry(place.translated(room.topLeft()).toRect())
        self._place_reset_button()


def _choose_columns(count: int, room: QSizeF, shape: float) -> int:
    """Return, of the full grids whose rows have room for a title and an axis, the one nearest the wanted shape."""
    least_px = 60 if shape == _SQUARE else 135
    full = [n for n in range(1, count + 1) if count % n == 0 and (n == count or room.height() * n / count >= least_px)]
    across = max(room.width(), 1) / max(room.height(), 1)
    return min(full, key=lambda columns: abs(math.log(across * count / columns**2 / shape)))
