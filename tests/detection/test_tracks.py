"""Detections, blobs and their linking, on rectangles."""

from types import SimpleNamespace

import numpy as np
import pytest

from gaitviewer.detection.blobs import detect_blobs
from gaitviewer.detection.linker import Linker
from gaitviewer.detection.tracks import Detection


def box(frame, x, top=0):
    """A detection 100 pixels tall whose trunk is at `x`."""
    return Detection.from_mask(frame, np.full((100, 20), 255, np.uint8), (x - 10, top), 1)


def link(frames):
    """Return the x of each track's detections, from each frame's at 10 frames/s."""
    store = SimpleNamespace(rate_hz=10, times_s=np.arange(len(frames)) / 10, camera_shifts=np.zeros((len(frames), 2)))
    linker = Linker(store, 1)
    ended = [track for frame, xs in enumerate(frames) for track in linker.add(frame, [box(frame, x) for x in xs])]
    return sorted([round(detection.x) for detection in track] for track in ended + linker.finish())


def test_a_detection_measures_the_trunk_and_not_an_arm():
    mask = np.zeros((140, 100), np.uint8)
    mask[20:120, 30:50], mask[50:54, 50:90] = 255, 255
    seen = Detection.from_mask(0, mask, (100, 200), 2)
    assert (seen.top, seen.bottom, seen.area) == (240, 440, 4 * (2000 + 160))
    assert seen.x == pytest.approx(180, abs=2)


def test_two_who_touch_are_two_blobs_and_a_shadow_on_the_floor_is_none():
    mask = np.zeros((140, 400), np.uint8)
    mask[20:120, 30:50], mask[30:120, 120:140], mask[114:120, 30:330] = 255, 255, 255
    assert sorted(blob.x for blob in detect_blobs(0, mask, 1)) == pytest.approx([40, 130], abs=1)


def test_the_nearest_pair_does_not_take_the_only_blob_within_another_track_s_reach():
    assert link([[100, 150], [130, 200]]) == [[100, 130], [150, 200]]


def test_a_blob_beyond_the_gate_starts_a_track_of_its_own():
    assert link([[100]] * 5 + [[300]]) == [[100] * 5, [300]]


def test_a_track_keeps_its_speed_through_a_gap_but_ends_after_a_second():
    start = [[100 + 20 * frame] for frame in range(10)]
    assert len(link(start + [[]] * 5 + [[400]])) == 1
    assert len(link(start + [[]] * 12 + [[540]])) == 2


def test_a_blob_in_which_two_have_merged_goes_to_neither():
    crossing = [[100 + 10 * frame, 300 - 10 * frame] for frame in range(21)]
    tracks = link([[200] if abs(a - b) <= 20 else [a, b] for a, b in crossing])
    assert tracks == [[x for x in xs if abs(x - 200) > 10] for xs in (range(100, 301, 10), range(300, 99, -10))]


def test_one_blob_of_two_people_one_above_the_other_is_shared_out():
    store = SimpleNamespace(rate_hz=10, times_s=np.arange(21) / 10, camera_shifts=np.zeros((21, 2)))
    linker = Linker(store, 1)
    for frame in range(21):
        mask = np.zeros((220, 400), np.uint8)
        mask[:100, 180:220], mask[108:208, 80 + 10 * frame : 120 + 10 * frame] = 255, 255
        linker.add(frame, detect_blobs(frame, mask, 1))
    places = sorted([(detection.top, detection.bottom) for detection in track] for track in linker.finish())
    assert places == [[(0, 100)] * 21, [(108, 208)] * 21]
