"""The robust local line."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.common.smoothing import fit_local_line


@given(st.floats(-50, 50), st.floats(-50, 50))
def test_a_line_is_recovered_to_its_ends_across_a_gap_and_an_outlier(start, slope):
    times_s = np.arange(100) / 25
    values, weights = start + slope * times_s, np.ones(100)
    values[20] += 30
    values[50:80], weights[50:80] = 0, 0
    fitted, slopes = fit_local_line(times_s, values, weights, 0.3)
    assert fitted == pytest.approx(start + slope * times_s, abs=0.05)
    assert slopes == pytest.approx(slope, abs=0.2)
