"""Telling a change of light from a body. Light changes gradually across a picture; a body begins at an edge."""

import cv2
import numpy as np
from numba import njit

from gaitviewer.common.arrays import Array, Floats, Pixels

UNIT = 200  # of the logarithm of brightness, so that 2 is one percent

# Logarithmic, but for an offset that keeps noise in the dark small, and straight where cameras compress highlights.
_LOG = np.round(UNIT * np.cumsum(1 / np.clip(np.arange(256) + 16, 0, 110))).astype(np.int16)
_GENTLE = 9  # the steepest slope of a soft shadow, for each pixel
_COARSE = 4  # pixels across the blocks in which the light is measured


@njit(cache=True, nogil=True)
def light_change(picture: Pixels, scene: Pixels) -> tuple[Array, Array]:
    """How much two grey pictures differ, and how much of that came abruptly; both in `UNIT`s.

    The abrupt part is the least sum of steep slopes along any path from a place where the two agree.
    """
    height, width = picture.shape
    change = np.empty((height, width), np.int16)
    for y in range(height):
        for x in range(width):
            change[y, x] = _LOG[picture[y, x]] - _LOG[scene[y, x]]
    steep = np.zeros((height, width), np.int16)
    for y in range(height):
        above, row, below, slopes = change[max(y - 1, 0)], change[y], change[min(y + 1, height - 1)], steep[y, 1:]
        for x in range(width - 2):
            across, down = abs(row[x + 2] - row[x]), abs(below[x + 1] - above[x + 1])
            slopes[x] = max((max(across, down) + min(across, down) // 2) // 2 - _GENTLE, 0)
    abrupt = np.abs(change)
    size = abrupt.copy()
    for y in range(height):
        _spread(abrupt[y], abrupt[max(y - 1, 0)], steep[y])
    for y in range(height - 2, -1, -1):
        _spread(abrupt[y], abrupt[y + 1], steep[y])
    return size, abrupt


@njit(nogil=True, inline="always")
def _spread(row: Array, before: Array, steep: Array) -> None:
    for x in range(len(row)):
        row[x] = min(row[x], before[x] + steep[x])
    last = len(row) - 1
    rightwards, leftwards = row[0], row[last]
    for x in range(len(row)):
        rightwards = min(row[x], rightwards + steep[x])
        row[x] = rightwards
        leftwards = min(row[last - x], leftwards + steep[last - x])
        row[last - x] = leftwards


def relit(picture: Pixels, plate: Pixels, noise: Floats, body: Floats) -> Pixels:
    """The empty scene in a picture's light, both YCrCb. The change around the walker holds behind them too."""
    sums = _light_around(picture, plate, noise, body)
    near: Array = cv2.GaussianBlur(sums, (9, 9), 1.5)
    near += 0.05 * np.array(cv2.mean(sums), np.float32) + np.array([0, 0, 0, 1e-6], np.float32)
    change: Array = cv2.resize(near[..., :3] / near[..., 3:], plate.shape[1::-1])
    return _in_light(plate, change)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _light_around(picture: Pixels, plate: Pixels, noise: Floats, body: Floats) -> Floats:
    """Weighted sums, in blocks, of the relative change in luma, the two changes in chroma, and 1."""
    height, width = noise.shape
    gains = np.zeros(200)
    for y in range(0, height, _COARSE):
        for x in range(0, width, _COARSE):
            if noise[y, x] > 0:
                gains[min(int(100 * (picture[y, x, 0] + 8.0) / (plate[y, x, 0] + 8.0) + 0.5), 199)] += 1 - body[y, x]
    exposure = np.searchsorted(np.cumsum(gains), gains.sum() / 2) / 100
    sums = np.zeros((height // _COARSE, width // _COARSE, 4), np.float32)
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            gain = (picture[y, x, 0] + 8.0) / (plate[y, x, 0] + 8.0)
            red, blue = float(picture[y, x, 1]) - float(plate[y, x, 1]), float(picture[y, x, 2]) - float(plate[y, x, 2])
            if noise[y, x] > 0 and abs(gain - exposure) < 0.12 and abs(red) + abs(blue) < 10:
                weight, row, column = (1 - body[y, x]) ** 8, y // _COARSE, x // _COARSE
                sums[row, column, 0] += weight * (gain - 1)
                sums[row, column, 1] += weight * red
                sums[row, column, 2] += weight * blue
                sums[row, column, 3] += weight
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _in_light(plate: Pixels, change: Floats) -> Pixels:
    lit = np.empty_like(plate)
    old, new, by = plate.ravel(), lit.ravel(), change.ravel()
    for i in range(0, len(old), 3):
        by[i] *= np.float32(old[i]) + np.float32(8)
    for i in range(len(old)):
        new[i] = min(max(np.int32(np.float32(old[i]) + by[i] + np.float32(0.5)), 0), 255)
    return lit
