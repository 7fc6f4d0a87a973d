"""Changes of illumination, which are gradual across a picture, whereas a body begins at an edge."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Pixels
from gaitviewer.common.kernels import kernel

BLACK_OFFSET = 8  # grey levels added before a ratio of brightness is taken, so that noise in the dark counts little
LOG_UNIT = 200  # of the logarithm of brightness, so that 2 is one percent

# Logarithmic, but for an offset that keeps noise in the dark small, and straight where cameras compress highlights.
_LOG = np.round(LOG_UNIT * np.cumsum(1 / np.clip(np.arange(256) + 16, 0, 110))).astype(np.int16)
_GENTLE = 9  # the steepest slope of a soft shadow, for each pixel


def measure_light_change(picture: Pixels, scene: Pixels) -> tuple[Array, Array]:
    """Return how much two grey pictures differ, and how much of that came abruptly; both in `LOG_UNIT`s.

    The abrupt part is the least sum of steep slopes along any path from a place where the two agree.
    """
    change: Array = cv2.subtract(cv2.LUT(picture, _LOG), cv2.LUT(scene, _LOG))
    size, steep = np.abs(change), np.zeros_like(change)
    abrupt = size.copy()
    _spread(change, steep, abrupt)
    return size, abrupt


@kernel
def _spread(change: Array, steep: Array, abrupt: Array) -> None:
    """Fill in the slopes, and lower `abrupt` along them in one sweep down and one up."""
    height, width = change.shape
    for y in range(height):
        above, row, below, slopes = change[max(y - 1, 0)], change[y], change[min(y + 1, height - 1)], steep[y, 1:]
        for x in range(width - 2):
            across, down = abs(row[x + 2] - row[x]), abs(below[x + 1] - above[x + 1])
            slopes[x] = max((max(across, down) + min(across, down) // 2) // 2 - _GENTLE, 0)
    for turn in range(2 * height - 1):
        y = min(turn, 2 * height - 2 - turn)
        row, before, slopes = abrupt[y], abrupt[max(y - 1, 0) if turn < height else y + 1], steep[y]
        for x in range(width):
            row[x] = min(row[x], before[x] + slopes[x])
        rightwards, leftwards = row[0], row[width - 1]
        for x in range(width):
            back = np.uint64(width - 1 - x)
            row[x] = rightwards = min(row[x], rightwards + slopes[x])
            row[back] = leftwards = min(row[back], leftwards + slopes[back])
