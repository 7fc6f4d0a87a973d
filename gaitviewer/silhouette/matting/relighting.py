"""The background plate in the light of one frame."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.common.kernels import kernel
from gaitviewer.detection.illumination import BLACK_OFFSET

_COARSE = 4  # pixels across the blocks in which the light is measured
_GAIN_BINS = 200  # of one percent
_SPREAD_BLOCKS = 1.5  # sigma; enough to carry the light across a body
_OVERALL_WEIGHT = 0.05  # of the whole crop's change, which decides where no background is near
_MOST_GAIN, _MOST_TINT = 0.12, 10  # a pixel further from the crop's exposure or the plate's colour is not background


def relight(picture: Pixels, plate: Pixels, noise: Floats, body: Floats) -> Pixels:
    """Return the plate in a picture's light, both YCrCb. The change around the walker holds behind them too."""
    sums = np.zeros((len(noise) // _COARSE, noise.shape[1] // _COARSE, 4), np.float32)
    _sum_light_change(picture, plate, noise, body, np.zeros(_GAIN_BINS), sums)
    near: Array = cv2.GaussianBlur(sums, (9, 9), _SPREAD_BLOCKS)
    near += _OVERALL_WEIGHT * np.array(cv2.mean(sums), np.float32) + np.array([0, 0, 0, 1e-6], np.float32)
    change: Array = cv2.resize(near[..., :3] / near[..., 3:], plate.shape[1::-1])
    lit = np.empty_like(plate)
    _apply_light(plate.ravel(), change.ravel(), lit.ravel())
    return lit


@kernel
def _sum_light_change(picture: Pixels, plate: Pixels, noise: Floats, body: Floats, gains: Floats, sums: Floats) -> None:
    """Write weighted sums, in blocks, of the relative change in luma, the two changes in chroma, and 1."""
    height, width = noise.shape
    total = 0.0
    for y in range(0, height, _COARSE):
        for x in range(0, width, _COARSE):
            if noise[y, x] > 0:
                gain = (picture[y, x, 0] + BLACK_OFFSET) / (plate[y, x, 0] + BLACK_OFFSET)
                gains[min(int(100 * gain + 0.5), _GAIN_BINS - 1)] += 1 - body[y, x]
                total += 1 - body[y, x]
    middle, below = 0, gains[0]
    while below < total / 2:
        middle, below = middle + 1, below + gains[middle + 1]
    exposure = middle / 100
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            gain = (picture[y, x, 0] + BLACK_OFFSET) / (plate[y, x, 0] + BLACK_OFFSET)
            red, blue = float(picture[y, x, 1]) - float(plate[y, x, 1]), float(picture[y, x, 2]) - float(plate[y, x, 2])
            if noise[y, x] > 0 and abs(gain - exposure) < _MOST_GAIN and abs(red) + abs(blue) < _MOST_TINT:
                weight, row, column = (1 - body[y, x]) ** 8, y // _COARSE, x // _COARSE
                sums[row, column, 0] += weight * (gain - 1)
                sums[row, column, 1] += weight * red
                sums[row, column, 2] += weight * blue
                sums[row, column, 3] += weight


@kernel
def _apply_light(old: Pixels, by: Floats, new: Pixels) -> None:
    for i in range(0, len(old), 3):
        by[i] *= np.float32(old[i]) + np.float32(BLACK_OFFSET)
    for i in range(len(old)):
        new[i] = min(max(np.int32(np.float32(old[i]) + by[i] + np.float32(0.5)), 0), 255)
