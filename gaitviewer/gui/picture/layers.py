"""What can be drawn over the video besides the body."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.picture.body import polygon, round_pen
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import WalkAnalysis

_MASK_OPACITY = 0.5
_TRAIL_S = 1.5  # a little over a stride
_TRAIL_PIECES = 6  # each fainter than the one after it
_TRAILED = ("hip", "left_knee", "right_knee", "left_ankle", "right_ankle")
_CAPTION_MARGIN = 8
_EDGE_DOT_CELLS = 0.7  # of a crop pixel, so that neighbouring edge points stay apart
_CAPTION_OPACITY = 0.72


def paint_silhouette(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    mask = analysed.cleaned.masks[frame - analysed.walk.first_frame]
    height, width = mask.shape
    shape = QImage(mask.tobytes(), width, height, width, QImage.Format.Format_Alpha8)
    tint = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    tint.fill(tinted(DARK.accent, _MASK_OPACITY))
    with QPainter(tint) as cutter:
        cutter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        cutter.drawImage(0, 0, shape)
    painter.save()
    painter.setTransform(_crop_to_picture(analysed, frame) * to_screen, combine=True)
    painter.drawImage(0, 0, tint)
    painter.restore()


def paint_edges(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    from gaitviewer.sopf.edges import find_frame_edges

    edges = find_frame_edges(analysed.sopf_input, frame - analysed.walk.first_frame, analysed.settings.preset)
    placing = _crop_to_picture(analysed, frame) * to_screen
    painter.setPen(round_pen(DARK.series[2], min(max(_EDGE_DOT_CELLS * placing.m22(), 1.5), 4)))
    painter.drawPoints(placing.map(polygon(edges.points)))


def paint_trails(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    """Where the joints have been in the scene, however the camera has moved since."""
    import numpy as np

    from gaitviewer.biped.figure import JOINT

    walk = analysed.walk
    now = frame - walk.first_frame
    first = int(walk.times_s.searchsorted(walk.times_s[now] - _TRAIL_S))
    shifts = np.nan_to_num(walk.camera_shifts[now] - walk.camera_shifts[first : now + 1])
    ends = np.linspace(0, now - first, _TRAIL_PIECES + 1).round().astype(int)
    for joint in _TRAILED:
        path = analysed.fit.joints[first : now + 1, JOINT[joint]] + shifts
        for piece in range(_TRAIL_PIECES):
            pen = round_pen(DARK.of_side(joint.split("_")[0]), 2, (piece + 1) / _TRAIL_PIECES)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            painter.setPen(pen)
            painter.drawPolyline(to_screen.map(polygon(path[ends[piece] : ends[piece + 1] + 1])))


# Each layer's title, icon and painter, in the order of painting.
LAYERS = {
    "Silhouette": ("human-male", paint_silhouette),
    "Edges": ("dots-circle", paint_edges),
    "Joint trails": ("chart-timeline-variant", paint_trails),
}


def paint_ruler(painter: QPainter, line: QLineF, text: str) -> None:
    """A line on screen with a tick at each end."""
    across = line.normalVector()
    across.setLength(6)
    tick = across.p2() - across.p1()
    for pen in (round_pen(DARK.stage, 4, 0.5), round_pen(DARK.series[2], 1.5)):
        painter.setPen(pen)
        painter.drawLines([line, *(QLineF(end - tick, end + tick) for end in (line.p1(), line.p2()))])
    if text:
        paint_caption(painter, line.center() + QPointF(6, 6), text)


def paint_caption(painter: QPainter, corner: QPointF, text: str, colour: str = DARK.text) -> None:
    """Readable on any footage."""
    metrics = painter.fontMetrics()
    box = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 2 * _CAPTION_MARGIN, metrics.height() + 8)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tinted(DARK.stage, _CAPTION_OPACITY))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _crop_to_picture(analysed: WalkAnalysis, frame: int) -> QTransform:
    import numpy as np

    (x, y), (x1, y1) = analysed.walk.to_picture(np.array([[0.0, 0.0], [1.0, 1.0]]), frame - analysed.walk.first_frame)
    return QTransform(x1 - x, 0, 0, y1 - y, x, y)
