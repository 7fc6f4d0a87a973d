import numpy as np
import pytest

from gaitviewer.sopf.distance import multi_cycle_distance, normalised_distance, unnormalised_distance


def circling(cycle_frames, cycles, radius=1.0, start=0.0):
    angles = 2 * np.pi * (start + np.arange(round(cycle_frames * cycles)) / cycle_frames)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def test_the_best_offset_counts():
    assert unnormalised_distance(circling(20, 1, start=0.25), circling(20, 3, radius=3)) == pytest.approx(4)


def test_only_the_normalised_distance_ignores_speed():
    fast, slow = circling(20, 1), circling(40, 1)
    assert normalised_distance(fast, slow, 40) == pytest.approx(0)
    assert unnormalised_distance(fast, slow) > 0.5


@pytest.mark.parametrize("other_cycle_frames", [20, 30])
def test_the_median_ignores_one_spoilt_cycle(other_cycle_frames):
    trace = circling(20, 3, radius=2)
    trace[20:40] = 50
    other = circling(other_cycle_frames, 2)
    assert multi_cycle_distance(trace, other, 20, other_cycle_frames) == pytest.approx(1, abs=0.01)


def test_a_trace_shorter_than_a_cycle_is_stretched_by_speed_and_not_by_length():
    assert multi_cycle_distance(circling(20, 0.6), circling(40, 2), 20, 40) == pytest.approx(0)


def test_either_trace_may_be_the_shorter():
    assert unnormalised_distance(circling(20, 3, radius=3), circling(20, 1)) == pytest.approx(4)


def test_cycles_of_nearly_one_length_are_not_stretched():
    assert multi_cycle_distance(circling(20, 1), circling(20, 2), 20, 20.9) == pytest.approx(0)
    assert multi_cycle_distance(circling(20, 1), circling(20, 2), 20, 21.1) > 0.005
