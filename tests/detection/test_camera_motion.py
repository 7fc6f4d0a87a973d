"""Registration of views whose transforms are known."""

import cv2
import numpy as np
import pytest

from gaitviewer.detection.camera_motion import estimate_camera_path, is_static
from gaitviewer.detection.transforms import resample, transform_points

TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 120, 3), np.uint8), (720, 360))


def test_a_pan_is_measured_to_a_fraction_of_a_pixel_and_a_tripod_is_recognised():
    views = [np.array([[1, 0, 20 + 4.3 * i], [0, 1, 50 + 3 * np.sin(i)], [0, 0, 1]]) for i in range(30)]
    pictures = [resample(TEXTURE, view, (320, 180)) for view in views]
    centre = np.array([[160.0, 90.0]])
    for found, view in zip(estimate_camera_path(pictures), views, strict=True):
        assert transform_points(centre, views[0] @ found) == pytest.approx(transform_points(centre, view), abs=0.4)
    assert not is_static(pictures)
    assert is_static([cv2.rectangle(pictures[0].copy(), (9 * i, 30, 50, 130), (0, 0, 0), -1) for i in range(30)])
