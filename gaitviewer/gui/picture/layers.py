"""What can be drawn over the video besides the body."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.picture.body import halo_pen, measure_unit, polygon, round_pen
from gaitviewer.gui.picture.sketch import find_placing, paint_sketch
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Pixels
    from gaitviewer.pipeline.analysis import WalkAnalysis

_MASK_OPACITY = 0.5
_ARC_LINE = 1.1  # thinner than the body on which it lies
_TRAIL_S = 1.5  # a little over a stride
_TRAIL_PIECES = 6  # each fainter than the one after it
_TRAILED = ("hip", "left_knee", "right_knee", "left_ankle", "right_ankle")
_EDGE_DOT_CELLS = 0.7  # of a crop pixel, so that neighbouring edge points stay apart


def paint_silhouette(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    mask = analysed.cleaned.masks[frame - analysed.walk.first_frame]
    paint_mask(painter, mask, DARK.accent, map_crop_to_picture(analysed, frame) * to_screen)


def paint_mask(painter: QPainter, mask: Pixels, colour: str, placing: QTransform) -> None:
    height, width = mask.shape
    shape = QImage(mask.tobytes(), width, height, width, QImage.Format.Format_Alpha8)
    tint = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    tint.fill(tinted(colour, _MASK_OPACITY))
    with QPainter(tint) as cutter:
        cutter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        cutter.drawImage(0, 0, shape)
    painter.save()
    painter.setTransform(placing, combine=True)
    painter.drawImage(0, 0, tint)
    painter.restore()


def paint_edges(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    from gaitviewer.sopf.edges import find_frame_edges

    edges = find_frame_edges(analysed.sopf_input, frame - analysed.walk.first_frame, analysed.settings.preset)
    placing = map_crop_to_picture(analysed, frame) * to_screen
    width, points = min(max(_EDGE_DOT_CELLS * placing.m22(), 1.5), 4), placing.map(polygon(edges.points))
    for pen in (halo_pen(width / 1.5), round_pen(DARK.series[2], width)):
        painter.setPen(pen)
        painter.drawPoints(points)


def paint_trails(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    """Where the joints have been in the scene, however the camera has moved since."""
    import numpy as np

    from gaitviewer.biped.figure import JOINT

    walk, width = analysed.walk, 1.6 * measure_unit(painter)
    now = frame - walk.first_frame
    first = int(walk.times_s.searchsorted(walk.times_s[now] - _TRAIL_S))
    shifts = np.nan_to_num(walk.camera_shifts[now] - walk.camera_shifts[first : now + 1])
    ends = np.linspace(0, now - first, _TRAIL_PIECES + 1).round().astype(int)
    for joint in _TRAILED:
        path = analysed.fit.joints[first : now + 1, JOINT[joint]] + shifts
        for piece in range(_TRAIL_PIECES):
            painter.setOpacity((piece + 1) / _TRAIL_PIECES)
            for pen in (halo_pen(width), round_pen(DARK.of_side(joint.split("_")[0]), width)):
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                painter.setPen(pen)
                painter.drawPolyline(to_screen.map(polygon(path[ends[piece] : ends[piece + 1] + 1])))


def paint_joint_angles(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    from gaitviewer.charts.sketch import sketch_joint_angles

    paint_sketch(painter, sketch_joint_angles(analysed, frame, find_placing(painter, to_screen)), _ARC_LINE)


def paint_events(painter: QPainter, analysed: WalkAnalysis, frame: int, to_screen: QTransform) -> None:
    from gaitviewer.charts.sketch import sketch_events

    paint_sketch(painter, sketch_events(analysed, frame, find_placing(painter, to_screen)))


class Layer(NamedTuple):
    icon: str
    paint: Callable[[QPainter, WalkAnalysis, int, QTransform], None]
    is_label: bool = False  # it lies over the body, and only on the current walker


JOINT_ANGLES = "Joint angles"
LAYERS = {  # by title, in the order of painting
    "Silhouette": Layer("human-male", paint_silhouette),
    "Edges": Layer("dots-circle", paint_edges),
    "Joint trails": Layer("chart-timeline-variant", paint_trails),
    JOINT_ANGLES: Layer("angle-acute", paint_joint_angles, is_label=True),
    "Events": Layer("shoe-print", paint_events, is_label=True),
}


def map_crop_to_picture(analysed: WalkAnalysis, frame: int) -> QTransform:
    import numpy as np

    (x, y), (x1, y1) = analysed.walk.to_picture(np.array([[0.0, 0.0], [1.0, 1.0]]), frame - analysed.walk.first_frame)
    return QTransform(x1 - x, 0, 0, y1 - y, x, y)
