"""Transforms and resampling in continuous coordinates, in which pixel (0, 0) covers 0 to 1 both ways."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats
from gaitviewer.video.clip import Size

# OpenCV puts whole numbers at the centres of pixels.
_FROM_OPENCV = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
_TO_OPENCV = np.linalg.inv(_FROM_OPENCV)
_FROM_FINER = {finer: np.diag([1 / finer, 1 / finer, 1]) @ _FROM_OPENCV for finer in (1, 2)}
_ALIASING_FROM = 1.4  # source pixels for each new one; beyond this, interpolation alone skips pixels


def build_scaling(size: Size, to: Size) -> Floats:
    return np.array([[to[0] / size[0], 0, 0], [0, to[1] / size[1], 0], [0, 0, 1]])


def convert_from_opencv(transform: Floats) -> Floats:
    return _FROM_OPENCV @ transform @ _TO_OPENCV


def transform_points(points: Floats, transform: Floats) -> Floats:
    """Return points (k, 2) under a 3×3 transform."""
    projected = points @ transform[:, :2].T + transform[:, 2]
    return projected[:, :2] / projected[:, 2:]


def measure_magnification(point: Floats, transform: Floats) -> float:
    """Return how much a 3×3 transform enlarges lengths around a point."""
    return float(np.sqrt(abs(np.linalg.det(transform) / (transform[2] @ (*point, 1)) ** 3)))


def resample(source: Array, to_source: Floats, size: Size, repeat_edge: bool = False) -> Array:
    """Return a picture of `size` whose points lie in `source` where the 3×3 `to_source` puts them; 0 outside it."""
    finer = 2 if abs(to_source[1, 1] / to_source[2, 2]) > _ALIASING_FROM else 1
    matrix = _TO_OPENCV @ to_source @ _FROM_FINER[finer] / to_source[2, 2]
    large = (size[0] * finer, size[1] * finer)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    border = cv2.BORDER_REPLICATE if repeat_edge else cv2.BORDER_CONSTANT
    if matrix[2, :2].any():
        result = cv2.warpPerspective(source, matrix, large, flags=flags, borderMode=border)
    else:
        result = cv2.warpAffine(*_cut_out(source, matrix[:2], large), large, flags=flags, borderMode=border)
    return result if finer == 1 else cv2.resize(result, size, interpolation=cv2.INTER_AREA)


def _cut_out(source: Array, matrix: Floats, size: Size) -> tuple[Array, Floats]:
    """Return the part of a picture that a warp reads, and the warp from it.

    A stored frame has left the processor's caches, and copying fetches it four times as fast as warping does.
    """
    if source.ndim == 2:
        return source, matrix
    corners = matrix @ [[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]]
    (left, right), (top, bottom) = (
        (min(max(int(min(values)) - 1, 0), length - 1), max(int(max(values)) + 3, 1))
        for values, length in zip(corners.tolist(), source.shape[1::-1], strict=True)
    )
    return source[top:bottom, left:right].copy(), matrix - [[0, 0, left], [0, 0, top]]


def clear_outside(crop: Array, to_source: Floats, source_size: Size, rim_px: float = 0) -> None:
    """Zero what an upright crop shows beyond its source's edge."""
    x, y = (to_source[i, i] * (np.arange(crop.shape[1 - i]) + 0.5) + to_source[i, 2] for i in (0, 1))
    crop[(y < rim_px) | (y > source_size[1] - rim_px)] = 0
    crop[:, (x < rim_px) | (x > source_size[0] - rim_px)] = 0
