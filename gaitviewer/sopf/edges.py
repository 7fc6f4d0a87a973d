"""The moving edge pixels of a frame, with their gradient directions."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk

_SMOOTHING_PX = 1.0
_OUTLINE_THRESHOLDS = (100, 200)  # Sobel response; a clean step from 0 to 255 gives about 650
_PICTURE_THRESHOLDS = (25, 60)  # low enough for grey clothes on grass
_NEAR_MASK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))  # within two pixels


class Edges(NamedTuple):
    points: Floats  # (k, 2) pixel centres in the crop
    directions_rad: Floats  # (k,) of the gradient


def find_frame_edges(walk: Walk, index: int, preset: Preset = "default") -> Edges:
    """Return the edges behind the relational distribution of the walk's frame `index`, counted from 0."""
    if preset == "paper" and walk.pictures:
        return find_moving_edges(walk.pictures[index], walk.masks[index])
    return find_outline_edges(walk.masks[index])


def find_outline_edges(mask: Pixels) -> Edges:
    """Return the edge of the silhouette alone, which says nothing of the clothes' colours or the light."""
    return _canny(mask, _OUTLINE_THRESHOLDS, None)


def find_moving_edges(picture: Pixels, mask: Pixels) -> Edges:
    """Return the Canny edges of the picture in and near the motion mask."""
    near = cv2.dilate(cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY)[1], _NEAR_MASK)
    return _canny(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), _PICTURE_THRESHOLDS, near)


def _canny(grey: Pixels, thresholds: tuple[int, int], within: Pixels | None) -> Edges:
    dx, dy = cv2.spatialGradient(cv2.GaussianBlur(grey, (5, 5), _SMOOTHING_PX))
    found = cv2.Canny(dx, dy, *thresholds, L2gradient=True)
    pixels = cv2.findNonZero(found if within is None else cv2.bitwise_and(found, within))
    points = np.empty((0, 2), np.int32) if pixels is None else np.asarray(pixels, np.int32).reshape(-1, 2)
    x, y = points.T
    return Edges(points.astype(np.float32) + 0.5, np.arctan2(dy[y, x], dx[y, x], dtype=np.float32))
