"""Two walkers side by side with their fitted bodies, both facing right and equally tall."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from gaitviewer.charts.palette import DARK
from gaitviewer.gui import theme
from gaitviewer.gui.picture.body import paint_figure
from gaitviewer.gui.picture.feed import make_image
from gaitviewer.gui.text import make_font, paint_text

if TYPE_CHECKING:
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.pipeline.analysis import WalkAnalysis

_CAPTION_PX = 18
_GAP_PX = 6
_MASK_OPACITY = 0.4  # a white silhouette would drown the body that is drawn on it


def paint_rounded(painter: QPainter, place: QRectF) -> None:
    """Fill a rounded stage, and keep all later painting inside it."""
    outline = QPainterPath()
    outline.addRoundedRect(place, 5, 5)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.fillRect(place, theme.colours().stage)


class Walkers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair | None = None
        self.index = 0  # into the first walk
        self.setAccessibleName("The two walks side by side, in step")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(170, 110)

    def show_pair(self, pair: Pair | None, index: int) -> None:
        self.pair, self.index = pair, index
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.pair is None:
            return
        crop_height, crop_width = self.pair.walks[0].walk.masks.shape[1:]
        stacked = self.height() > self.width()
        across, down = (1, 2) if stacked else (2, 1)
        scale = min(
            (self.width() - _GAP_PX * (across - 1)) / across / crop_width,
            (self.height() / down - _CAPTION_PX) / crop_height,
        )
        place = QRectF(0, 0, int(crop_width * scale), int(crop_height * scale))
        shown = zip(self.pair.walks, self.pair.names, self.pair.match_frames(self.index), strict=True)
        with QPainter(self) as painter:
            painter.setFont(make_font())
            for walk, name, index in shown:
                painter.setPen(theme.colours().muted)
                paint_text(painter, QRectF(place.x(), place.bottom(), place.width(), _CAPTION_PX), name)
                painter.save()
                paint_rounded(painter, place)
                if index is None:
                    painter.setPen(DARK.muted)
                    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "Not filmed at\nthis phase")
                else:
                    _paint_crop(painter, walk, index, place)
                    self.paint_overlay(painter, walk, index, place)
                painter.restore()
                place.translate(*((0, place.height() + _CAPTION_PX) if stacked else (place.width() + _GAP_PX, 0)))

    def paint_overlay(self, painter: QPainter, analysed: WalkAnalysis, index: int, place: QRectF) -> None:
        import numpy as np

        walk = analysed.walk
        (left, top), (right, bottom) = walk.to_picture(np.array([(0, 0), walk.masks.shape[:0:-1]]), index).tolist()
        to_screen = QTransform().translate(place.x(), place.y())
        to_screen.scale(place.width() / (right - left), place.height() / (bottom - top)).translate(-left, -top)
        paint_figure(
            painter, analysed.fit.figure(walk.first_frame + index), to_screen, doubtful=analysed.fit.doubtful[index]
        )


def _paint_crop(painter: QPainter, analysed: WalkAnalysis, index: int, place: QRectF) -> None:
    walk = analysed.walk
    painter.setOpacity(1 if walk.pictures else _MASK_OPACITY)
    painter.drawImage(place, make_image(walk.pictures[index] if walk.pictures else walk.masks[index]))
    painter.setOpacity(1)
