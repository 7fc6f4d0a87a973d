"""Resampling, on inputs whose answers can be worked out on paper."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.detection.transforms import measure_magnification, resample, transform_points


@given(st.floats(0.5, 2.8), st.floats(0, 30), st.floats(0, 30))
def test_resampling_keeps_a_spot_where_the_transform_puts_it(scale, x, y):
    picture = np.zeros((120, 120), np.float32)
    picture[50:70, 40:60] = 1
    to_source = np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
    moments = cv2.moments(resample(picture, to_source, (160, 160)))
    centre = np.array([[moments["m10"], moments["m01"]]]) / moments["m00"] + 0.5
    assert transform_points(centre, to_source)[0] == pytest.approx((50, 60), abs=0.25)
    assert measure_magnification(centre[0], to_source) == pytest.approx(scale)
