"""Paths worked out on paper, of a box 100 pixels tall at 20 frames/s."""

import numpy as np
import pytest

from gaitviewer.detection.tracks import Detection
from gaitviewer.live.crossings import LONGEST_S, CrossingTracker

BOX = np.full((100, 20), 255, np.uint8)


def find_passes(*people, seconds=8):
    """Each person is (times, places), and is out of view at other times. Gives (facing, start, when it was over)."""
    tracker, found = CrossingTracker((4000, 200)), []
    for time_s in np.arange(0, seconds, 0.05):
        places = [np.interp(time_s, *path, np.nan, np.nan) for path in people]
        blobs = [Detection.from_mask(0, BOX, (x, 50), 1) for x in places if np.isfinite(x)]
        found += [(crossing.facing, crossing.times_s[0], time_s) for crossing in tracker.add(time_s, blobs)]
    return np.array(found).reshape(-1, 3)


@pytest.mark.parametrize(
    ("people", "expected"),
    [
        pytest.param([((1, 4), (0, 300))], [(1, 1, 4.4)], id="is hidden"),
        pytest.param([((1, 4), (3680, 3980))], [(1, 1, 4.1)], id="leaves"),
        pytest.param([((0, 3, 6), (0, 300, 0))], [(1, 0, 3.4), (-1, 3.5, 6.1)], id="turns round"),
        pytest.param([((0, 3, 6, 8), (0, 0, 300, 300))], [(1, 1.8, 6.4)], id="stands before and after"),
        pytest.param([((0, 3), (0, 300)), ((2, 5), (0, 300))], [(1, 0, 3.4), (1, 2, 5.4)], id="a queue"),
        pytest.param([((0, 8), (400, 400)), ((1, 4), (300, 0))], [(-1, 1, 4.1)], id="beside a lecturer"),
        pytest.param([((0, 2), (0, 200)), ((1, 4), (110, 410))], [(1, 0, 4.4)], id="in two pieces"),
        pytest.param([(range(9), [0, 20] * 4 + [0])], [], id="sways"),
        pytest.param([((0, 1), (0, 50))], [], id="one step"),
    ],
)
def test_a_pass_ends_soon_after_the_walker_stops_advancing(people, expected):
    assert find_passes(*people) == pytest.approx(np.reshape(expected, (-1, 3)), abs=0.11)


def test_an_endless_pass_is_cut():
    ends_s = find_passes(((0, 30), (0, 3000)), seconds=25)[:, 2]
    assert ends_s == pytest.approx([LONGEST_S, 2 * LONGEST_S], abs=0.2)
