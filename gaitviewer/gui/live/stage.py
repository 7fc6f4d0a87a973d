"""The live picture, with the provisional body or the last full fit, and the name."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from gaitviewer.charts.palette import DARK
from gaitviewer.gui.live.recent_passes import RecentPass
from gaitviewer.gui.picture.body import paint_figure
from gaitviewer.gui.picture.feed import make_image
from gaitviewer.gui.text import make_font, paint_text
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.live.feed import LivePicture
    from gaitviewer.live.provisional import Provisional
    from gaitviewer.pipeline.analysis import WalkAnalysis

_STALEST_S = 0.15  # an older body would be beside the walker, and is not drawn
_UNNAMED_LEGS = replace(DARK, left=DARK.series[0], right=DARK.series[1])
_BODIES_APART = 0.55  # body heights along the path, between those of the full fit
_NAME, _EARLIER_NAME, _CAPTION = 0.1, 0.045, 0.027  # of the picture's height
_SMALLEST_PX = 11
_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class Stage(QWidget):
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: LivePicture | None = None
        self.walker: Provisional | None = None
        self.last: RecentPass | None = None  # whose name is shown
        self.is_last_in_view = False  # until somebody else walks, its name is large and its fit is drawn
        self.message = ""  # in place of the picture
        self._image = QImage()
        self.setMinimumSize(320, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("What the camera sees")

    def show_picture(self, picture: LivePicture | None, walker: Provisional | None, message: str = "") -> None:
        if picture is self.picture and message == self.message:  # a new body waits for the next picture
            return
        if picture is not self.picture:
            self._image = make_image(picture.pixels) if picture else QImage()
        if walker or not (picture and self.last and picture.camera is self.last.camera):
            self.is_last_in_view = False
        self.picture, self.walker, self.message = picture, walker, message
        self.setAccessibleDescription(message)
        self.update()

    def show_pass(self, recent: RecentPass | None, is_in_view: bool) -> None:
        self.last, self.is_last_in_view = recent, is_in_view
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(room, DARK.stage)
            if self.message or not self.picture:
                painter.setPen(DARK.text)
                painter.setFont(make_font(15))
                painter.drawText(room.adjusted(40, 0, -40, 0), _WRAPPED, self.message)
                return
            size = QSizeF(self._image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRectF(room.topLeft(), size)
            place.moveCenter(room.center())
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.drawImage(place, self._image)
            painter.setClipRect(place)
            scale = place.width() / self._image.width()
            to_screen = QTransform(scale, 0, 0, scale, place.x(), place.y())
            if self.is_last_in_view and self.last and self.last.verdict and self.last.verdict.walk:
                _paint_path(painter, self.last.verdict.walk, to_screen)
            elif self.walker and self.picture.time_s - self.walker.times_s[-1] <= _STALEST_S:
                paint_figure(painter, self.walker.figure, to_screen, colours=_UNNAMED_LEGS)
            if self.last:
                self._paint_name(painter, self.last, place)
        self.painted.emit()

    def _paint_name(self, painter: QPainter, recent: RecentPass, place: QRectF) -> None:
        name, sentence, colour = recent.describe()
        is_large, margin = self.is_last_in_view, _CAPTION * place.height()
        text = name if is_large else f"{recent.filmed.name}: {name}"
        font = make_font(max(round((_NAME if is_large else _EARLIER_NAME) * place.height()), _SMALLEST_PX), bold=True)
        metrics = QFontMetricsF(font)
        box = QRectF(0, 0, min(metrics.horizontalAdvance(text) + 1, place.width() - 4 * margin), metrics.height())
        box.moveTopLeft(place.adjusted(2 * margin, margin, 0, 0).topLeft())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tinted(DARK.stage, 0.8))
        painter.drawRoundedRect(box.adjusted(-margin, -margin / 4, margin, margin / 4), 6, 6)
        painter.setFont(font)
        painter.setPen(DARK.resolve(colour))
        paint_text(painter, box, text)
        if is_large and sentence:
            painter.setFont(make_font(max(round(margin), _SMALLEST_PX)))
            needed = painter.boundingRect(place.adjusted(margin, 0, -margin, 0), _WRAPPED, sentence).height()
            foot = place.adjusted(0, place.height() - needed - margin / 2, 0, 0)
            painter.fillRect(foot, tinted(DARK.stage, 0.8))
            painter.setPen(DARK.text)
            painter.drawText(foot.adjusted(margin, 0, -margin, 0), _WRAPPED, sentence)


def _paint_path(painter: QPainter, walk: WalkAnalysis, to_screen: QTransform) -> None:
    """Paint the full fit at several places along its path, as in a chronophotograph."""
    fit, last_x = walk.fit, None
    for index in walk.walk.whole.nonzero()[0].tolist():
        x = walk.walk.origins[index, 0]
        if last_x is None or abs(x - last_x) > _BODIES_APART * fit.stature_px[index]:
            paint_figure(painter, fit.figure(walk.first_frame + index), to_screen, doubtful=fit.doubtful[index])
            last_x = x
