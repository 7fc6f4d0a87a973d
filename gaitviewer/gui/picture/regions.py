"""The three regions of a silhouette from which the rough estimate is made, with their main axes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter, QTransform

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.picture.body import halo_pen, measure_unit, round_pen
from gaitviewer.gui.picture.layers import map_crop_to_picture, paint_mask

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import WalkAnalysis

_COLOURS = (DARK.series[0], DARK.series[1], DARK.series[2])  # not the legs', which no silhouette can name


def paint_regions(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    from gaitviewer.biped.fitting.double_stance import split_regions

    mask, placing = analysed.walk.masks[frame - analysed.first_frame], map_crop_to_picture(analysed, frame) * to_screen
    regions, width = split_regions(mask), 1.6 * measure_unit(painter)
    for region, colour in zip(regions, _COLOURS, strict=True):
        if region.centre:
            shift = QTransform.fromTranslate(region.columns.start, region.rows.start)
            paint_mask(painter, mask[region.rows, region.columns], colour, shift * placing)
    for region, colour in zip(regions, _COLOURS, strict=True):
        if region.centre:
            (x, y), slope = region.centre, math.tan(region.axis)
            ends = (QPointF(x + slope * (row - y), row) for row in (region.rows.start, region.rows.stop))
            axis = placing.map(QLineF(*ends))
            for pen in (halo_pen(width), round_pen(colour, width)):
                painter.setPen(pen)
                painter.drawLine(axis)
