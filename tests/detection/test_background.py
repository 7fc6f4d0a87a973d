"""The background model, on a textured wall."""

import cv2
import numpy as np
import pytest

from gaitviewer.detection.background import BackgroundModel, BackgroundSample


@pytest.mark.parametrize("exposure", [0.5, 1, 1.4])
def test_only_the_intruder_is_foreground_whatever_the_exposure(exposure):
    wall = cv2.resize(np.random.default_rng(0).integers(60, 170, (9, 16, 3), np.uint8), (160, 90))
    model = BackgroundModel(range(1), None, [BackgroundSample(wall, wall, np.eye(3))] * 15, (160, 90))
    picture = cv2.rectangle(wall.copy(), (70, 20, 16, 50), (180, 10, 10), -1)
    foreground = model.detect_foreground(0, cv2.convertScaleAbs(picture, alpha=exposure))
    assert cv2.boundingRect(foreground) == pytest.approx((70, 20, 16, 50), abs=1)
