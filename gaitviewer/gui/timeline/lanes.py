"""Where things lie on the timeline, and how they are drawn."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from gaitviewer.gui import theme
from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.body import round_pen
from gaitviewer.gui.picture.handles import diamond
from gaitviewer.gui.playback import find_runs

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Floats
    from gaitviewer.corrections.entries import Annotation
    from gaitviewer.pipeline.analysis import WalkAnalysis
    from gaitviewer.skeleton import Side

HEIGHT = 72
LEFT, RIGHT = 22, 12  # margins
WALKS_TOP, WALKS_HEIGHT = 19, 23
STANCE_TOPS: dict[Side, int] = {"left": 47, "right": 59}
STANCE_HEIGHT = 8
_ANNOTATIONS_TOP, _ANNOTATIONS_HEIGHT, _NARROWEST_ANNOTATION = 0.5, 4, 8
_OTHER_WALKS_OPACITY, _TURN_OPACITY = 0.45, 0.22
_LABEL_EVERY_PX, _TITLE_PX = 70, 58
_CLOSEST_EVENTS_PX = 1.5  # for a frame; on a tighter scale the marks of events would hide the bars


@dataclass(frozen=True)
class TimeScale:
    """Maps frames to pixels. They are evenly spaced, each in the middle of its own slot."""

    first: float  # the moment at the left end
    frames: float  # that are in sight
    width: float  # of the whole widget

    @property
    def frame_px(self) -> float:
        return max(self.width - LEFT - RIGHT, 1) / self.frames

    def x(self, moment: float) -> float:
        return LEFT + (moment - self.first + 0.5) * self.frame_px

    def moment(self, x: float) -> float:
        return (x - LEFT) / self.frame_px + self.first - 0.5

    def box(self, first_frame: float, last_frame: float, top: float, height: float) -> QRectF:
        return QRectF(self.x(first_frame - 0.5), top, max((last_frame - first_frame + 1) * self.frame_px, 1.5), height)


def lay_out_walks(walks: Sequence[WalkAnalysis], scale: TimeScale) -> list[QRectF]:
    """Return each walk's box. People who are in view together share the lane's height."""
    ends: list[int] = []
    rows = []
    for walk in walks:
        row = next((row for row, end in enumerate(ends) if end < walk.first_frame), len(ends))
        ends[row : row + 1] = [walk.last_frame]
        rows.append(row)
    height = (WALKS_HEIGHT + 1) / max(len(ends), 1)
    return [
        scale.box(walk.first_frame, walk.last_frame, WALKS_TOP + row * height, height - 1)
        for walk, row in zip(walks, rows, strict=True)
    ]


def lay_out_annotation(annotation: Annotation, scale: TimeScale) -> QRectF:
    box = scale.box(annotation.first_frame, annotation.last_frame, _ANNOTATIONS_TOP, _ANNOTATIONS_HEIGHT)
    spare = max(_NARROWEST_ANNOTATION - box.width(), 0) / 2
    return box.adjusted(-spare, 0, spare, 0)


def paint_lanes(painter: QPainter, document: Document, scale: TimeScale) -> None:
    """Paint all that stays still while the video plays."""
    colours, length = theme.colours(), scale.width - LEFT - RIGHT
    font = painter.font()
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _fill(painter, QRectF(LEFT, WALKS_TOP, length, WALKS_HEIGHT), QColor(colours.raised), 4)
    for side, top in STANCE_TOPS.items():
        _fill(painter, QRectF(LEFT, top, length, STANCE_HEIGHT), theme.tinted(colours.raised, 0.7), 2)
        painter.setPen(QColor(colours.of_side(side) if document.walks else colours.faint))
        painter.drawText(QRectF(4, top - 3, LEFT - 6, STANCE_HEIGHT + 6), Qt.AlignmentFlag.AlignCenter, side[0].upper())
    if not (document.clip and document.clip.info):
        return
    painter.setClipRect(QRectF(LEFT - 1, 0, length + 2, HEIGHT))
    _paint_ruler(painter, document.clip.info.times_s, scale)
    for number, (walk, box) in enumerate(zip(document.walks, lay_out_walks(document.walks, scale), strict=True)):
        if box.right() > LEFT and box.left() < scale.width:
            _paint_walk(painter, walk, number, box, scale, walk is document.walk)
    for walk in document.walks_beside_current():
        _paint_stances(painter, walk, scale, 1 if walk is document.walk else _OTHER_WALKS_OPACITY)
    for annotation in document.corrections.annotations if document.corrections else ():
        _fill(painter, lay_out_annotation(annotation, scale), QColor(colours.series[2]), 2)
    if document.walk and (ghost := document.ghost):
        for first, last in find_runs((ghost.joints != document.walk.fit.joints).any(axis=(1, 2))):
            reach = scale.box(ghost.first_frame + first, ghost.first_frame + last, WALKS_TOP - 4, 3)
            _fill(painter, reach, QColor(colours.accent), 1.5)


def _fill(painter: QPainter, box: QRectF, brush: QColor | QBrush, radius: float = 0) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(box, radius, radius)


def _paint_ruler(painter: QPainter, times_s: Floats, scale: TimeScale) -> None:
    import numpy as np

    frames = np.arange(len(times_s))
    first_s, last_s = np.interp([scale.first - 0.5, scale.first + scale.frames], frames, times_s)
    least_s = max((last_s - first_s) * _LABEL_EVERY_PX / scale.width, 1e-3)
    step_s = next(s for m in (1, 2, 5, 10) if (s := m * 10 ** math.floor(math.log10(least_s))) >= least_s)
    for tick in range(math.ceil(first_s / step_s), math.floor(last_s / step_s) + 1):
        x = scale.x(float(np.interp(tick * step_s, times_s, frames)))
        painter.setPen(round_pen(theme.colours().faint, 1))
        painter.drawLine(QLineF(x, 5, x, WALKS_TOP - 5))
        text = f"{tick * step_s:g} s"
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) < scale.width - RIGHT:
            painter.setPen(QColor(theme.colours().muted))
            painter.drawText(QPointF(x + 4, 13), text)


def _paint_walk(
    painter: QPainter, walk: WalkAnalysis, number: int, box: QRectF, scale: TimeScale, current: bool
) -> None:
    colours, start = theme.colours(), walk.fit.first_frame
    _fill(painter, box.adjusted(0.5, 0, -0.5, 0), QColor(colours.selected if current else colours.hover), 4)
    for first, last in find_runs(walk.fit.doubtful):
        _fill(
            painter, scale.box(start + first, start + last, box.top(), box.height()), theme.tinted(colours.doubt, 0.25)
        )
        _fill(painter, scale.box(start + first, start + last, box.bottom() - 3, 3), QColor(colours.doubt))
    for first, last in find_runs(walk.fit.excluded):
        excluded = scale.box(start + first, start + last, box.top(), box.height())
        _fill(painter, excluded, QColor(colours.panel))
        _fill(painter, excluded, QBrush(QColor(colours.faint), Qt.BrushStyle.BDiagPattern))
    for turn in walk.measures.turns:
        place = scale.box(turn.first_frame, turn.last_frame, box.top(), box.height())
        _paint_turn(painter, place, turn.angle_deg, min(place.width(), place.right() - box.left() - _TITLE_PX))
    if current:
        painter.setPen(round_pen(colours.accent, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    room = box.intersected(QRectF(LEFT, 0, scale.width - LEFT - RIGHT, HEIGHT)).adjusted(6, 0, -2, 0)
    titles = (f"Walk {number + 1} {'→' if walk.direction == 'right' else '←'}", str(number + 1))
    title = next((text for text in titles if painter.fontMetrics().horizontalAdvance(text) < room.width()), "")
    painter.setPen(QColor(colours.text if current else colours.muted))
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title if room.height() >= 10 else "")
    painter.setPen(round_pen(colours.accent, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPolygon(diamond(QPointF(scale.x(walk.fit.stance_frame), box.center().y()), 4))
    painter.setPen(round_pen(colours.panel, 1))
    for placed, colour in ((walk.corrections.pins, colours.text), (walk.corrections.stances, colours.accent)):
        painter.setBrush(QColor(colour))
        for pin in placed:
            painter.drawPolygon(diamond(QPointF(scale.x(pin.frame), box.center().y()), 6))


def _paint_turn(painter: QPainter, box: QRectF, angle_deg: float, room_px: float) -> None:
    colours = theme.colours()
    _fill(painter, box, theme.tinted(colours.accent, _TURN_OPACITY))
    labels = (f"{'↻' if angle_deg > 0 else '↺'} {abs(angle_deg):.0f}°", "↻" if angle_deg > 0 else "↺")
    painter.setPen(QColor(colours.muted))
    fitting = (text for text in labels if painter.fontMetrics().horizontalAdvance(text) < room_px)
    painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, next(fitting, ""))


def _paint_stances(painter: QPainter, walk: WalkAnalysis, scale: TimeScale, opacity: float) -> None:
    colours = theme.colours()
    for side, first, last in walk.measures.contacts:
        if scale.x(last) > LEFT and scale.x(first) < scale.width:
            bar = QRectF(scale.x(first), STANCE_TOPS[side], (last - first) * scale.frame_px, STANCE_HEIGHT)
            _fill(painter, bar, theme.tinted(colours.of_side(side), 0.7 * opacity), 1)
    if scale.frame_px >= _CLOSEST_EVENTS_PX:
        for event in walk.measures.events:
            mark = QRectF(scale.x(event.moment) - 1.25, STANCE_TOPS[event.side] - 1.5, 2.5, STANCE_HEIGHT + 3)
            _fill(
                painter, mark, theme.tinted(colours.text if event.by_hand else colours.of_side(event.side), opacity), 1
            )
