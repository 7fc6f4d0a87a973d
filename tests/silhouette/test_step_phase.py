"""The phase of steps whose times are known."""

import numpy as np
import pytest

from gaitviewer.silhouette.step_signals import find_rhythm
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_WIDTH


@pytest.mark.parametrize("limp", [0, 0.035])
def test_the_phase_follows_a_quickening_pace_even_with_a_limp(limp):
    times_s = np.arange(600) / 30
    steps = 1.6 * times_s + 0.015 * times_s**2
    spread = 0.08 + 0.04 * np.cos(2 * np.pi * steps) + limp * np.cos(np.pi * steps)
    from_a_leg = np.abs(np.abs(np.arange(CROP_WIDTH) - CROP_WIDTH / 2) - BODY_PX * spread[:, None, None])
    masks = np.repeat(255 * np.clip(2 - from_a_leg, 0, 1), CROP_HEIGHT, axis=1).astype(np.uint8)
    phase = find_rhythm(times_s, masks, np.ones(600), None, np.ones(600), None).phase
    assert np.abs(phase - steps - round(phase[300] - steps[300]))[15:-15].max() < 0.08
