"""Which part of the picture is on screen."""

import math

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

_LEAST_ZOOM = 0.4  # leaves room round the picture for joints that lie outside it
_MOST_ZOOM = 40.0
_BODY_SHARE = 0.84  # of the view's height, when it closes in on a person
_STEADY_SIZE = 0.04  # by which a followed person may grow or shrink before the zoom makes up for it


class Viewport:
    def __init__(self) -> None:
        self.picture, self.area = QSizeF(1, 1), QSizeF(1, 1)
        self.zoom = 1.0  # 1 fits the whole picture
        self.centre = QPointF()  # in the picture
        self.follows = False  # keeps the walker in the middle, and at one size
        self._followed_px = 1.0  # their height in the picture

    @property
    def scale(self) -> float:
        return self.zoom * min(self.area.width() / self.picture.width(), self.area.height() / self.picture.height())

    @property
    def to_screen(self) -> QTransform:
        corner = QRectF(QPointF(), self.area).center() - self.centre * self.scale
        return QTransform(self.scale, 0, 0, self.scale, corner.x(), corner.y())

    def to_picture(self, place: QPointF) -> QPointF:
        return self.to_screen.inverted()[0].map(place)

    def fit(self) -> None:
        self.zoom, self.centre, self.follows = 1.0, QRectF(QPointF(), self.picture).center(), False

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """The picture stays put under `about`, a place on screen."""
        fixed, before = self.centre if about is None else self.to_picture(about), self.zoom
        self.zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        middle = QRectF(QPointF(), self.picture).center()
        self.look_at(fixed + (self.centre - fixed) * (before / self.zoom) if self.zoom > 1 else middle)

    def pan(self, by: QPointF) -> None:
        """Only a picture that is too large for the view moves, so that missing a handle shifts nothing."""
        if self.zoom > 1:
            self.follows = False
            self.look_at(self.centre - by / self.scale)

    def close_in(self, height_px: float) -> None:
        self.zoom_by(_BODY_SHARE * self.area.height() / (height_px * self.scale))
        self.follows, self._followed_px = True, height_px

    def look_at(self, point: QPointF) -> None:
        """The picture's middle can move as far as its edge, and no further."""
        width, height = self.picture.width(), self.picture.height()
        self.centre = QPointF(min(max(point.x(), 0), width), min(max(point.y(), 0), height))

    def follow(self, point: QPointF, height_px: float) -> None:
        """Towards a person at this point, without showing more of the surround than need be."""
        if abs(height_px / self._followed_px - 1) > _STEADY_SIZE:
            allowed_px = height_px / (1 + math.copysign(_STEADY_SIZE, height_px - self._followed_px))
            self.zoom_by(self._followed_px / allowed_px)
            self._followed_px = allowed_px
        room = QSizeF(self.picture - self.area / self.scale).expandedTo(QSizeF(0, 0)) / 2
        middle = QRectF(QPointF(), self.picture).center()
        x = min(max(point.x(), middle.x() - room.width()), middle.x() + room.width())
        self.look_at(QPointF(x, point.y()))
