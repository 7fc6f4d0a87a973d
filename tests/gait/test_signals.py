from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.biped.figure import JOINT
from gaitviewer.gait.signals import FEATURES, compute_cycle_features, compute_features, compute_signals, cycles
from tests.gait.walker import CYCLE_S, walker

MAGNITUDE, PHASE = (FEATURES.index(f"ankle_stride_width_{part}_1") for part in ("magnitude", "phase"))


def pendulums(seconds, frames_a_cycle=32):
    """The ankles are 0.3 cos(2π phase) apart, and level."""
    _, fit = walker(seconds, frames_a_cycle / CYCLE_S)
    sagittal = np.zeros_like(fit.sagittal)
    sagittal[:, JOINT["left_ankle"], 0] = 0.3 * np.cos(2 * np.pi * fit.phase)
    return replace(fit, sagittal=sagittal)


def test_signals_are_left_minus_right():
    _, fit = walker()
    fit.sagittal[0, [JOINT["left_ankle"], JOINT["right_ankle"]]] = (0.2, -0.4), (-0.1, -0.45)
    fit.sagittal[0, [JOINT["left_knee"], JOINT["right_knee"]]] = (0.1, -0.2), (-0.02, -0.23)
    assert compute_signals(fit)[0] == pytest.approx([0.05, 0.03, 0.3, 0.12])


def test_features_are_the_papers_equation():
    _, fit = walker()
    window = compute_signals(fit)[40 - 16 : 40 + 16]
    spectrum = np.array(
        [[s @ np.exp(-2j * np.pi * n * np.arange(32) / 32) / 32 for n in (1, 2, 3, 4)] for s in window.T]
    )
    found = compute_features(fit)[40]
    assert found[:16] * np.exp(1j * found[16:]) == pytest.approx(spectrum.ravel())


@pytest.mark.parametrize("seconds", [0.6, 1.3, 4])
def test_a_short_walk_is_continued_periodically(seconds):
    fit = pendulums(seconds)
    found = compute_features(fit)
    assert found[:, MAGNITUDE] == pytest.approx(0.15, abs=0.002)
    assert np.exp(1j * found[:, PHASE]) == pytest.approx(np.exp(2j * np.pi * (fit.phase - 0.5)), abs=0.01)


def test_a_window_of_one_cycle_does_not_depend_on_the_frame_rate():
    slow_motion = pendulums(3, frames_a_cycle=110)
    assert compute_features(slow_motion, None)[:, MAGNITUDE] == pytest.approx(0.15, abs=0.001)
    assert np.ptp(compute_features(slow_motion, 32)[:, MAGNITUDE]) > 0.02


def test_cycles_start_at_left_heel_strikes_and_are_mostly_filmed():
    fit = pendulums(3 * CYCLE_S)  # from phase 0.8 to 3.8
    assert cycles(fit) == [range(7, 39), range(39, 71), range(71, 103)]
    first, *_, last = compute_cycle_features(fit)
    assert last[:, MAGNITUDE] == pytest.approx(first[:, MAGNITUDE], abs=0.002)
    fit.excluded[50] = True
    assert cycles(fit) == [range(7, 39), range(71, 103)]


def test_one_step_gives_one_cycle():
    assert [cycle.shape for cycle in compute_cycle_features(pendulums(0.6))] == [(32, 32)]
