"""Soft shadows against bodies."""

import cv2
import numpy as np
import pytest

from gaitviewer.detection.illumination import LOG_UNIT, measure_light_change


def test_a_soft_shadow_is_gradual_and_a_body_of_the_same_darkness_is_abrupt():
    wall, patch = np.full((80, 160), 90, np.uint8), np.zeros((80, 80))
    patch[20:60, 20:60] = 1
    picture = wall * (1 - 0.4 * np.hstack([cv2.GaussianBlur(patch, (0, 0), 6), patch]))
    size, abrupt = measure_light_change(picture.astype(np.uint8), wall)
    assert size[40, [40, 120]] == pytest.approx(LOG_UNIT * np.log((90 + 16) / (54 + 16)), rel=0.05)
    assert abrupt[40, 40] == 0
    assert abrupt[40, 120] > size[40, 120] / 3
