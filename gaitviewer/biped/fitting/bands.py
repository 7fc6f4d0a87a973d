"""The fit reads a crop in horizontal bands: two rows deep where limbs are upright, one row deep among the feet."""

import math

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.kernels import inlined_kernel
from gaitviewer.silhouette.walk import CROP_HEIGHT

_FINE_FROM_ROW = 92
_TOPS = np.concatenate([np.arange(0, _FINE_FROM_ROW, 2), np.arange(_FINE_FROM_ROW, CROP_HEIGHT)])

BAND_COUNT = len(_TOPS)
BAND_DEPTH = np.diff(_TOPS, append=CROP_HEIGHT).astype(np.float64)
BAND_Y = _TOPS + BAND_DEPTH / 2
_BAND_FROM_HALF_ROW = np.searchsorted(BAND_Y, np.arange(2 * CROP_HEIGHT + 1) / 2).astype(np.uint64)


@inlined_kernel
def find_band(y: float) -> np.uint64:
    """Return the first band whose middle is at or below this height."""
    return _BAND_FROM_HALF_ROW[np.uint64(math.ceil(2 * min(max(y, 0.0), CROP_HEIGHT)))]


def to_bands(crop: Pixels) -> Pixels:
    """Return (row, column, ...) as (band, column, ...)."""
    upper = cv2.addWeighted(crop[0:_FINE_FROM_ROW:2], 0.5, crop[1:_FINE_FROM_ROW:2], 0.5, 0)
    return np.concatenate([upper, crop[_FINE_FROM_ROW:]])
