"""Detections, each of one person in one frame, and the tracks that they form."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.kernels import kernel
from gaitviewer.corrections.entries import Point

_TRUNK_ROWS = (0.15, 0.5)  # of the height, from the top
_THINNEST_ROW = 0.025  # of the height; less in a row is a wisp of hair or of noise, not yet the head or the sole


class Bearing(NamedTuple):
    """A body seen from above. Directions are complex: to the right of the line of sight, and back along it."""

    forwards: complex
    feet: complex  # from the right foot to the left, in body heights


@dataclass(frozen=True, eq=False, slots=True)
class Detection:
    """One person in one frame. Positions are picture pixels."""

    frame: int
    mask: Pixels  # coverage, 0 to 255, cut tight
    corner: Point  # of the mask
    step: float  # picture pixels for each pixel of the mask
    x: float  # of the trunk
    top: float
    bottom: float
    area: float
    landmarks: Floats | None = None  # (len(LANDMARKS), 3) x, y and visibility
    uncertainty: float = 0.0  # the share of the mask that its source could not decide
    bearing: Bearing | None = None  # it comes with the landmarks
    is_long: bool = False  # it is a part of a level body, such as a dog's
    is_interpolated: bool = False  # it was made from its neighbours, with no look at its frame

    @classmethod
    def from_mask(
        cls,
        frame: int,
        mask: Pixels,
        corner: Point,
        step: float,
        landmarks: Floats | None = None,
        uncertainty: float = 0.0,
    ) -> Self | None:
        """Measure a mask, or return None if it is empty."""
        left, top, width, height = cv2.boundingRect(mask)
        mask = mask[top : top + height, left : left + width].copy()
        if height < 4:
            return None
        corner = (corner[0] + step * left, corner[1] + step * top)
        x, top_px, bottom_px, area = _measure(mask, np.zeros(height + 2), np.zeros(width))
        if not area:
            return None
        places = corner[0] + step * x, corner[1] + step * top_px, corner[1] + step * bottom_px
        return cls(frame, mask, corner, step, *places, area * step**2, landmarks, uncertainty)

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def left(self) -> float:
        return self.corner[0]

    @property
    def right(self) -> float:
        return self.corner[0] + self.step * self.mask.shape[1]

    def split_at(self, y: float) -> list[Self]:
        """Return what is above a row of the picture, and what is below."""
        row = max(round((y - self.corner[1]) / self.step), 1)
        parts = ((self.mask[:row], self.corner), (self.mask[row:], (self.left, self.corner[1] + row * self.step)))
        return [
            detection
            for mask, at in parts
            if mask.size and (detection := self.from_mask(self.frame, mask, at, self.step))
        ]

    def to_picture(self) -> Floats:
        """Return the 3×3 transform from the mask to the picture."""
        return np.array([[self.step, 0, self.corner[0]], [0, self.step, self.corner[1]], [0, 0, 1]])


@kernel
def _measure(mask: Pixels, filled: Floats, columns: Floats) -> tuple[float, float, float, float]:
    """Return the trunk's x, the top, the bottom and the area; all 0 for a mere wisp. The rest is working space."""
    height, width = mask.shape
    area, solid, first, last = 0.0, 0, 0, 0
    for y in range(height):
        row = 0
        for x in range(width):
            row += mask[y, x]
        area, filled[y + 1] = area + row / 255, min(row / 255 / max(_THINNEST_ROW * height, 1.0), 1.0)
        if filled[y + 1] == 1:
            solid, first, last = solid + 1, first if solid else y, y
    if solid < 4:
        return 0.0, 0.0, 0.0, 0.0
    top, bottom = first - filled[first], last + 1 + filled[last + 2]
    upper, lower = top + _TRUNK_ROWS[0] * (bottom - top), top + _TRUNK_ROWS[1] * (bottom - top)
    for y in range(height):
        weight = 1.0 if upper - 1 < y <= lower else 1e-6  # the rest decides only where there is no trunk
        for x in range(width):
            columns[x] += weight * mask[y, x]
    moment, total = 0.0, 0.0
    for x in range(width):  # squared, so that arms count little
        moment, total = moment + columns[x] ** 2 * (x + 0.5), total + columns[x] ** 2
    return moment / total, top, bottom, area


# One person through time, in order of frames. Frames in which they were not seen are left out.
Track = list[Detection]


def is_long_bodied(track: Track) -> bool:
    """Return whether this is mostly a part of something that is longer than a person could be."""
    return 2 * sum(detection.is_long for detection in track) > len(track)
