"""Changes of illumination, which are gradual across a picture, whereas a body begins at an edge."""

import numpy as np
from numba import njit

from gaitviewer.common.arrays import Array, Pixels

BLACK_OFFSET = 8  # grey levels added before a ratio of brightness is taken, so that noise in the dark counts little
LOG_UNIT = 200  # of the logarithm of brightness, so that 2 is one percent

# Logarithmic, but for an offset that keeps noise in the dark small, and straight where cameras compress highlights.
_LOG = np.round(LOG_UNIT * np.cumsum(1 / np.clip(np.arange(256) + 16, 0, 110))).astype(np.int16)
_GENTLE = 9  # the steepest slope of a soft shadow, for each pixel


@njit(cache=True, nogil=True)
def measure_light_change(picture: Pixels, scene: Pixels) -> tuple[Array, Array]:
    """Return how much two grey pictures differ, and how much of that came abruptly; both in `LOG_UNIT`s.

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
