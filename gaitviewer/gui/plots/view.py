"""One chart on screen. pyqtgraph is slow to import, so panels load this module in a job."""

import html
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QGraphicsGridLayout, QWidget

from gaitviewer.charts.chart import Axis, Chart, Cursor, Heatmap, Range
from gaitviewer.gui import theme
from gaitviewer.gui.plots.axis import ChartAxis
from gaitviewer.gui.plots.items import Items, fill_image
from gaitviewer.gui.text import make_font, measure_width, paint_text

_TITLE_PX, _OVERHANG_PX, _COLOUR_BAR_PX, _DOT_PX = 20, 17, 9, 4.2
_MOST_ZOOM = 50
_MOST_PAGES = 5  # of time at once; more are a blur, and slow to draw


class ChartView(pg.GraphicsView):
    """The scene is drawn once into a picture, and only the cursor is painted over it for each frame.

    The left button points at the data. The wheel zooms, and a drag with Shift or the middle button pans.
    """

    pressed = Signal(float, float)  # the data's x and y
    dragged = Signal(float, float)  # on the press too
    hovered = Signal(float, float)
    zoomed = Signal()  # or panned, by the user
    reset_asked = Signal()

    def __init__(self, chart: Chart, parent: QWidget | None = None) -> None:
        super().__init__(parent, background=None)
        self.chart, self.live = chart, Cursor()
        self._picture: QPixmap | None = None
        self._pointing = False
        self.box, self._bar = pg.ViewBox(enableMenu=False, defaultPadding=0), pg.ViewBox(enableMenu=False)
        self.x_axis, self.y_axis = ChartAxis("bottom", self.box), ChartAxis("left", self.box)
        self._bar_axis, self._bar_items = ChartAxis("right", self._bar), Items(self._bar)
        self._items, self._live_image = Items(self.box), pg.ImageItem()
        self._bar.setMouseEnabled(False, False)
        self._cells = QGraphicsGridLayout()
        self._cells.setSpacing(0)
        for column, item in enumerate((self.y_axis, self.box, self._bar, self._bar_axis)):
            self._cells.addItem(item, 0, column)
        self._cells.addItem(self.x_axis, 1, 1)
        self.setCentralItem(pg.GraphicsWidget())
        self.centralWidget.setLayout(self._cells)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.box.sigRangeChanged.connect(self._invalidate)
        self.box.sigRangeChangedManually.connect(self.zoomed)
        theme.on_change(self._fill)
        self.set_chart(chart)

    def set_chart(self, chart: Chart) -> None:
        """Show a chart, and all of it."""
        self.chart, self.live = chart, Cursor()
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(chart.explanation)
        self.setToolTip(chart.explanation and f"<p>{html.escape(chart.explanation)}</p>")  # rich text wraps
        (left, right), (bottom, top), page_s = chart.x_range, chart.y_range, chart.x.page_s
        zooms = not (chart.heatmap and chart.heatmap.square)
        self.box.setMouseEnabled(x=zooms, y=zooms and not page_s)
        self.box.invertY(chart.y.inverted)
        self.box.setLimits(
            xMin=left, xMax=right, yMin=bottom, yMax=top,
            minXRange=min(right - left, page_s or np.inf) / _MOST_ZOOM, minYRange=(top - bottom) / _MOST_ZOOM,
            maxXRange=page_s and page_s * _MOST_PAGES,
        )  # fmt: skip
        self.reset_zoom()
        self._fill()

    def reset_zoom(self) -> None:
        left, right = self.chart.x_range
        x_range = left, min(right, left + (self.chart.x.page_s or np.inf))
        self.box.setRange(xRange=x_range, yRange=self.chart.y_range, padding=0)

    def set_cursor(self, cursor: Cursor) -> None:
        self.live = cursor
        self.viewport().update()

    @property
    def x_range(self) -> Range:
        """What is shown of the x axis."""
        return tuple(self.box.viewRange()[0])

    @property
    def pixel_ratio(self) -> float:
        """The screen's pixels for each of this widget's, which are more where a presentation magnifies it."""
        proxy = self.window().graphicsProxyWidget()
        return self.devicePixelRatioF() * (proxy.scene().views()[0].transform().m11() if proxy else 1)

    def describe_shown(self) -> Chart:
        """Return the chart for a figure: as it is zoomed and with this frame's heatmap, but with no cursor."""
        if self.chart.heatmap:
            return replace(self.chart, heatmap=self.live.heatmap or self.chart.heatmap)
        x_range, y_range = map(tuple, self.box.viewRange())
        return replace(self.chart, x=self.chart.x._replace(range=x_range), y=self.chart.y._replace(range=y_range))

    def map_to_pixels(self, x: float, y: float) -> QPointF:
        self._render()
        return self._to_pixels.map(QPointF(x, y))

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, picture, area = theme.colours(), self._render(), self._area
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, picture)
            if self.live.heatmap:
                fill_image(self._live_image, self.live.heatmap, palette)
                self._live_image.render()
                painter.drawImage(area, self._live_image.qimage)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            reach = area.adjusted(-1, -1, 1, 1)
            if (
                self.live.x is not None
                and reach.left() <= (x := self.map_to_pixels(self.live.x, 0).x()) <= reach.right()
            ):
                painter.setPen(QPen(theme.tinted(palette.text, 0.7), 1))
                painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            painter.setPen(QPen(QColor(palette.panel), 1.5))
            for dot in self.live.dots:
                if np.isfinite(dot.x + dot.y) and reach.contains(place := self.map_to_pixels(dot.x, dot.y)):
                    painter.setBrush(QColor(palette.resolve(dot.colour)))
                    painter.drawEllipse(place, _DOT_PX, _DOT_PX)
            self._paint_title(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointing = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if self._pointing:
            if self._area.contains(event.position()):
                self.pressed.emit(*self._map_to_data(event))
            self.dragged.emit(*self._map_to_data(event))
        elif event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            if self._picture and self._area.contains(event.position()):
                self.hovered.emit(*self._map_to_data(event))
        elif self._pointing:
            self.dragged.emit(*self._map_to_data(event))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pointing and event.button() != Qt.MouseButton.RightButton:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_asked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom, unless the chart lies in something that scrolls and Ctrl is not held."""
        if self.parent() and self.parent().property("scrolls") and not event.modifiers():
            event.ignore()
        else:
            super().wheelEvent(event)

    def _map_to_data(self, event: QMouseEvent) -> tuple[float, float]:
        """Return the data's x and y under the pointer. Beyond the axes, it counts as on their edge."""
        self._render()
        point, (x_range, y_range) = self._to_pixels.inverted()[0].map(event.position()), self.box.viewRange()
        return float(np.clip(point.x(), *x_range)), float(np.clip(point.y(), *y_range))

    def _fill(self) -> None:
        chart, palette, heatmap = self.chart, theme.colours(), self.chart.heatmap
        self._items.show(chart, palette)
        self.x_axis.describe(chart.x, palette, ruled=not heatmap)
        self.y_axis.describe(chart.y, palette, ruled=not heatmap)
        bar = Chart("", Axis(range=(0, 1)), Axis(ticks=()))
        if heatmap and heatmap.colour_bar:
            ramp = Heatmap(np.linspace(0, 1, 256)[:, None], (0, 1), heatmap.signed)
            levels = Axis(heatmap.colour_bar, range=heatmap.levels)
            ends = [(level, f"{level:z.3g}".replace("-", "−")) for level in heatmap.levels]
            bar = replace(bar, y=levels._replace(ticks=ends), heatmap=ramp)
        self._bar_items.show(bar, palette)
        self._bar_axis.describe(bar.y, palette, ruled=False)
        self._bar.setRange(xRange=(-1, 1), yRange=bar.y_range, padding=0)  # the empty half is the gap to the chart
        self._bar.setFixedWidth(2 * _COLOUR_BAR_PX * bool(bar.heatmap))
        self._invalidate()

    def _invalidate(self) -> None:
        self._picture = None
        self.viewport().update()

    def _render(self) -> QPixmap:
        """Return the picture of the scene, drawing it again only if the chart, its zoom or its size has changed."""
        size, ratio = self.viewport().size(), self.pixel_ratio
        if self._picture and self._picture.devicePixelRatio() != ratio:  # on another screen, or magnified
            self._fill()
        if self._picture is None or self._picture.size() != size * ratio:
            self._lay_out()
            picture = QPixmap(size * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(theme.colours().panel)
            with QPainter(picture) as painter:
                self.render(painter, QRectF(self.viewport().rect()), self.viewport().rect())
            self._picture, self._to_pixels = picture, self.box.childGroup.sceneTransform()
            self._area = self.box.mapRectToScene(self.box.rect())
        return self._picture

    def _lay_out(self) -> None:
        has_ticks, square = self.chart.x.ticks != (), self.chart.heatmap and self.chart.heatmap.square
        top, right = _TITLE_PX + 4 * has_ticks, _OVERHANG_PX * has_ticks
        self.x_axis.choose_ticks(self.width() - self.y_axis.maximumWidth() - right)
        height = self.height() - top - self.x_axis.maximumHeight()
        self.y_axis.choose_ticks(height)
        self._bar_axis.choose_ticks(height)
        width = self.width() - right - sum(item.maximumWidth() for item in (self.y_axis, self._bar, self._bar_axis))
        side = min(width, height)
        self.x_axis.choose_ticks(side if square else width)  # again, now that the y axis has its width
        self._cells.setContentsMargins(0, top, right + (width - side if square else 0), height - side if square else 0)
        self.centralWidget.resize(self.width(), self.height())
        self._cells.activate()

    def _paint_title(self, painter: QPainter) -> None:
        """Paint the title, and at the right the note and the cursor's values, in slots that do not jitter."""
        palette, chart = theme.colours(), self.chart
        texts = [(chart.note, palette.muted), *((dot.text, palette.resolve(dot.colour)) for dot in self.live.dots)]
        slots = [(text.replace("-", "−") if n else text, colour) for n, (text, colour) in enumerate(texts) if text]
        widths = [measure_width(t.rstrip("−0123456789°") + "−00°" if t.endswith("°") else t) + 8 for t, _ in slots]
        needed_px = measure_width(chart.title, 12, bold=True) + 2 + sum(widths)
        line = QRectF(0, 0, min(max(self._area.right(), needed_px), self.width()), _TITLE_PX)
        painter.setFont(make_font())
        for (text, colour), width in zip(slots[::-1], widths[::-1], strict=True) if needed_px <= self.width() else ():
            painter.setPen(colour)
            paint_text(painter, line, text, Qt.AlignmentFlag.AlignRight)
            line.setRight(line.right() - width)
        painter.setFont(make_font(12, bold=True))
        painter.setPen(palette.text)
        paint_text(painter, line.adjusted(0, 0, 2, 0), chart.title)
