"""Matrices as coloured cells."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gaitviewer.common.arrays import Pixels
from gaitviewer.gui.plots import inks
from gaitviewer.gui.plots.chart import Heatmap
from gaitviewer.gui.theme import Colours

SCALE_PX = 58  # beside a heatmap that shows its scale
_BAR_PX = 9
_LEGIBLE_CELL_PX = 13


def paint_heatmap(painter: QPainter, heatmap: Heatmap, area: QRectF, colours: Colours) -> None:
    steps = np.interp(np.nan_to_num(heatmap.values, nan=heatmap.levels[0]), heatmap.levels, (0, 255))
    pixels = np.ascontiguousarray(_colour_table(colours, heatmap.signed)[steps.astype(np.uint8)])
    image = pg.functions.ndarray_to_qimage(pixels, QImage.Format.Format_RGBX8888)
    # Enlarged here, or an SVG reader would blur the cells.
    painter.drawImage(area, image.scaled((area.size() * painter.device().devicePixelRatioF()).toSize()))
    if heatmap.counts:
        _paint_counts(painter, heatmap, pixels, area)
    if heatmap.scale:
        _paint_scale(painter, heatmap, area, colours)


def _paint_counts(painter: QPainter, heatmap: Heatmap, pixels: Pixels, area: QRectF) -> None:
    height, width = area.height() / len(pixels), area.width() / pixels.shape[1]
    painter.setFont(inks.font(11 if min(height, width) > inks.TEXT_PX + 3 else 9))
    for row, column in np.argwhere(heatmap.values).tolist() if min(height, width) >= _LEGIBLE_CELL_PX else ():
        painter.setPen(QColor("black" if pixels[row, column, :3].mean() > 128 else "white"))
        cell = QRectF(area.x() + column * width, area.y() + row * height, width, height)
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{heatmap.values[row, column]:.0f}")


def _paint_scale(painter: QPainter, heatmap: Heatmap, area: QRectF, colours: Colours) -> None:
    bar = QRectF(area.right() + 7, area.top(), _BAR_PX, area.height())
    paint_heatmap(painter, Heatmap(np.linspace(1, 0, 256)[:, None], (0, 1), heatmap.signed), bar, colours)
    painter.setFont(inks.font())
    painter.setPen(colours.muted)
    text = QRectF(bar.right() + 4, 0, area.right() + SCALE_PX - bar.right() - 4, inks.TEXT_PX)
    for level, top in zip(heatmap.levels, (area.bottom() - inks.TEXT_PX, area.top()), strict=True):
        number = f"{level:z.0f}" if abs(level) >= 10 else f"{round(level, 2):zg}"
        inks.paint_text(painter, text.translated(0, top), number.replace("-", "−"))
    painter.save()
    painter.translate(text.left(), area.bottom())
    painter.rotate(-90)
    inks.paint_text(painter, QRectF(0, 0, area.height(), inks.TEXT_PX), heatmap.scale, Qt.AlignmentFlag.AlignHCenter)
    painter.restore()


@cache
def _colour_table(colours: Colours, signed: bool) -> Pixels:
    rising, either_way = (
        (colours.raised, colours.accent, colours.text),
        (colours.series[1], colours.raised, colours.accent),
    )
    return pg.ColorMap(None, either_way if signed else rising).getLookupTable(nPts=256, alpha=True)
