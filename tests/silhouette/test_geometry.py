"""Crops, smoothing, rhythm and registration, on inputs whose answers can be worked out on paper."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.common.smoothing import fit_local_line
from gaitviewer.detection.camera_motion import estimate_camera_path, is_static
from gaitviewer.detection.tracks import Detection
from gaitviewer.detection.transforms import measure_magnification, resample, transform_points
from gaitviewer.silhouette.step_phase import estimate_rhythm
from gaitviewer.silhouette.walk import Walk

TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 120, 3), np.uint8), (720, 360))


@given(st.floats(0.5, 2.8), st.floats(0, 30), st.floats(0, 30))
def test_resampling_keeps_a_spot_where_the_transform_puts_it(scale, x, y):
    picture = np.zeros((120, 120), np.float32)
    picture[50:70, 40:60] = 1
    to_source = np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
    moments = cv2.moments(resample(picture, to_source, (160, 160)))
    centre = np.array([[moments["m10"], moments["m01"]]]) / moments["m00"] + 0.5
    assert transform_points(centre, to_source)[0] == pytest.approx((50, 60), abs=0.25)
    assert measure_magnification(centre[0], to_source) == pytest.approx(scale)


@given(st.floats(-200, 200), st.floats(-200, 200), st.integers(0, 59))
def test_crop_and_picture_points_convert_both_ways(plain, x, y, index):
    walk, point = plain[1], np.array([[x, y]])
    assert walk.to_crop(walk.to_picture(point, index), index) == pytest.approx(point, abs=1e-9)


def test_a_section_survives_being_stored(plain):
    whole = plain[1]
    part = Walk.from_arrays(whole.section(10, 29).to_arrays())
    assert (part.first_frame, part.last_frame, part.picture_size) == (10, 29, (320, 180))
    assert np.array_equal(part.masks, whole.masks[10:30])
    assert np.array_equal(part.pictures[19], whole.pictures[29])


def test_a_detection_measures_the_trunk_and_not_an_arm():
    mask = np.zeros((140, 100), np.uint8)
    mask[20:120, 30:50], mask[50:54, 50:90] = 255, 255
    seen = Detection.from_mask(0, mask, (100, 200), 2)
    assert (seen.top, seen.bottom, seen.area) == (240, 440, 4 * (2000 + 160))
    assert seen.x == pytest.approx(180, abs=2)


@given(st.floats(-50, 50), st.floats(-50, 50))
def test_a_line_is_recovered_to_its_ends_across_a_gap_and_an_outlier(start, slope):
    times_s = np.arange(100) / 25
    values, weights = start + slope * times_s, np.ones(100)
    values[20] += 30
    values[50:80], weights[50:80] = 0, 0
    fitted, slopes = fit_local_line(times_s, values, weights, 0.3)
    assert fitted == pytest.approx(start + slope * times_s, abs=0.05)
    assert slopes == pytest.approx(slope, abs=0.2)


@pytest.mark.parametrize("limp", [0, 0.035])
def test_the_phase_follows_a_quickening_pace_even_with_a_limp(limp):
    times_s = np.arange(600) / 30
    steps = 1.6 * times_s + 0.015 * times_s**2
    spread = 0.08 + 0.04 * np.cos(2 * np.pi * steps) + limp * np.cos(np.pi * steps)
    phase = estimate_rhythm(times_s, spread, np.ones(600), None).phase
    assert np.abs(phase - steps - round(phase[300] - steps[300]))[15:-15].max() < 0.08


def test_a_pan_is_measured_to_a_fraction_of_a_pixel_and_a_tripod_is_recognised():
    views = [np.array([[1, 0, 20 + 4.3 * i], [0, 1, 50 + 3 * np.sin(i)], [0, 0, 1]]) for i in range(30)]
    pictures = [resample(TEXTURE, view, (320, 180)) for view in views]
    centre = np.array([[160.0, 90.0]])
    for found, view in zip(estimate_camera_path(pictures), views, strict=True):
        assert transform_points(centre, views[0] @ found) == pytest.approx(transform_points(centre, view), abs=0.4)
    assert not is_static(pictures)
    assert is_static([cv2.rectangle(pictures[0].copy(), (9 * i, 30, 50, 130), (0, 0, 0), -1) for i in range(30)])
