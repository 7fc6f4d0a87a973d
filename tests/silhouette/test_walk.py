"""A walk's coordinates and stored form."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.silhouette.walk import CENTRE_X, GROUND_Y, Walk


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


def test_a_crop_of_a_leftward_walk_is_mirrored_about_its_origin(plain):
    walk = replace(plain[1], direction="left")
    ahead_and_up = np.array([[CENTRE_X + 10, GROUND_Y - 20]])
    assert walk.to_picture(ahead_and_up, 5)[0] == pytest.approx(walk.origins[5] - walk.scales[5] * np.array([10, 20]))
