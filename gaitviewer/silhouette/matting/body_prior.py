"""Where in a crop any body can be."""

from functools import cache

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_WIDTH, GROUND_Y

# Half-widths in body heights, from above the head to below the sole: where a body nearly always is, and can reach.
_HEIGHTS = (1.07, 1.0, 0.95, 0.86, 0.8, 0.6, 0.48, 0.3, 0.1, 0.0, -0.04)
_CORE = (0.0, 0.0, 0.035, 0.025, 0.05, 0.05, 0.05, 0.0, 0.0, 0.0, 0.0)
_REACH = (0.0, 0.1, 0.13, 0.14, 0.18, 0.26, 0.26, 0.34, 0.38, 0.34, 0.0)
_CORE_CHANCE, _LIMB_CHANCE = 0.95, 0.35  # within the core, and at best outside it
_STRAY_CHANCE = 5e-4  # anywhere, so that the odds stay finite
_PLACEMENT_PX = 1.5  # how far a crop is commonly off


@cache
def build_body_prior(width: int = CROP_WIDTH) -> Floats:
    """Return for each pixel of a crop's middle columns the chance that it is part of some body."""
    heights = (GROUND_Y - np.arange(CROP_HEIGHT) - 0.5) / BODY_PX
    aside = np.abs(np.arange(width) + 0.5 - width / 2) / BODY_PX
    core, reach = (np.interp(heights, _HEIGHTS[::-1], widths[::-1])[:, None] for widths in (_CORE, _REACH))
    chance = np.where(aside < core, _CORE_CHANCE, _LIMB_CHANCE * np.exp(-3 * (aside / (reach + 1e-6)) ** 2))
    return cv2.GaussianBlur(chance.astype(np.float32), (0, 0), _PLACEMENT_PX) + np.float32(_STRAY_CHANCE)
