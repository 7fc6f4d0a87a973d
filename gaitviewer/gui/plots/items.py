"""A chart's layers as pyqtgraph items, which are kept from one chart to the next."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from gaitviewer.charts.chart import TOP_EDGE, Bars, Chart, Heatmap, Layer, Line, Markers, Ribbon, Spans, find_runs
from gaitviewer.charts.palette import Palette
from gaitviewer.gui.text import make_font
from gaitviewer.gui.theme import tinted

_SYMBOLS = {"down": "t", "up": "t1", "diamond": "d", "dot": "o"}
_MARKER_PX = 8


class Items:
    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self._shown: list[Any] = []
        self._spare: dict[type, list[Any]] = defaultdict(list)

    def show(self, chart: Chart, palette: Palette) -> None:
        for item in reversed(self._shown):
            item.hide()
            self._spare[type(item)].append(item)
        self._shown = []
        if chart.heatmap:
            image = self._take(pg.ImageItem)
            fill_image(image, chart.heatmap, palette)
            image.setRect(QRectF(*map(QPointF, chart.x_range, chart.y_range)))
            for x, y, count, colour in chart.heatmap.list_counts():
                text = self._take(pg.TextItem)
                text.setText(count, palette.resolve(colour))
                text.setFont(make_font())
                text.setAnchor((0.5, 0.5))
                text.setPos(x, y)
        for layer in chart.layers:
            if len(layer.x):
                self._show_layer(layer, chart, palette)

    def _show_layer(self, layer: Layer, chart: Chart, palette: Palette) -> None:
        colour, (bottom, top), no_pen = palette.resolve(layer.colour), chart.y_range, QPen(Qt.PenStyle.NoPen)
        match layer:
            case Line(x, y, style=style):
                width = style.width_px * self._box.getViewWidget().pixel_ratio  # pens count device pixels
                pen = pg.mkPen(tinted(colour, style.opacity), width=width, dash=style.dashes or None)
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                is_time = bool(chart.x.page_s)  # only then is x sorted, and possibly far longer than what is shown
                self._take(pg.PlotDataItem).setData(x, y, pen=pen, connect="finite", antialias=True, clipToView=is_time)
            case Markers(x, y, symbol=symbol):
                y = np.full(len(x), bottom + TOP_EDGE * (top - bottom)) if y is None else y
                self._take(pg.ScatterPlotItem).setData(
                    x, y, symbol=_SYMBOLS[symbol], size=_MARKER_PX, brush=colour, pen=palette.panel, antialias=True
                )
            case Ribbon(x, low, high):
                outline = pg.arrayToQPath(np.empty(0), np.empty(0))
                for run in (slice(*run) for run in find_runs(np.isfinite(low + high))):
                    outline.addPath(pg.arrayToQPath(np.r_[x[run], x[run][::-1]], np.r_[low[run], high[run][::-1]]))
                area = self._take(QGraphicsPathItem)
                area.setPath(outline)
                area.setPen(no_pen)
                area.setBrush(tinted(colour, layer.opacity))
            case Bars(x, y, width):
                self._show_boxes(x - width / 2, x + width / 2, 0, np.nan_to_num(y), tinted(colour, layer.opacity))
            case Spans(x):
                pattern = Qt.BrushStyle.BDiagPattern if layer.hatched else Qt.BrushStyle.SolidPattern
                self._show_boxes(x[:, 0], x[:, 1], bottom, top, QBrush(tinted(colour, layer.opacity), pattern))

    def _show_boxes(self, x0: Any, x1: Any, y0: Any, y1: Any, brush: Any) -> None:
        options = {"x0": x0, "x1": x1, "y0": y0, "y1": y1, "brush": brush, "pen": pg.mkPen(None)}
        self._take(pg.BarGraphItem, **options).setOpts(**options)

    def _take(self, kind: type, **options: Any) -> Any:
        """Return a spare item of this kind, or else a new one, in front of those that are shown."""
        if not self._spare[kind]:
            self._spare[kind].append(kind(**options))
            self._box.addItem(self._spare[kind][-1], ignoreBounds=True)
        item = self._spare[kind].pop()
        item.setZValue(len(self._shown))
        item.show()
        self._shown.append(item)
        return item


def fill_image(image: pg.ImageItem, heatmap: Heatmap, palette: Palette) -> None:
    values = np.nan_to_num(heatmap.values, nan=heatmap.levels[0])
    image.setImage(values, levels=heatmap.levels, lut=_make_lookup(palette, heatmap.signed), axisOrder="row-major")


@cache
def _make_lookup(palette: Palette, signed: bool) -> np.ndarray:
    return pg.ColorMap(None, palette.list_gradient(signed)).getLookupTable(nPts=256)
