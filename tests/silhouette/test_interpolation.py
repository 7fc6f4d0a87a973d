"""Masks and landmarks between the frames that the network is run on."""

import cv2
import numpy as np
import pytest

from gaitviewer.biped.fitting.tracking import Hints, track_body
from gaitviewer.detection.tracks import Bearing, Detection
from gaitviewer.detection.transforms import resample
from gaitviewer.silhouette.interpolation import choose_frames, interpolate_track
from gaitviewer.storage.stored_walk import decode_walk, encode_walk

TIMES_S = np.arange(31) / 30
CHOSEN = np.arange(0, 31, 2)


def draw(frame, is_misnamed=False):
    """A figure of 100 pixels whose straight legs swing by 25° once a second, with its true landmarks."""
    hip, swing = np.array([60.0 + 2 * frame, 60]), np.radians(25) * np.sin(2 * np.pi * TIMES_S[frame])
    downs = np.array([(np.sin(angle), np.cos(angle)) for angle in (swing, -swing)])
    ankles = hip + 46 * downs
    points = np.vstack([[hip - (0, 35)] * 2, [hip] * 2, hip + 23 * downs, ankles, ankles, np.add(ankles, (7, 0))])
    mask = np.zeros((120, 200), np.uint8)
    for start, end, width in ((hip - (0, 42), hip, 16), *((hip, ankle, 7) for ankle in ankles)):
        cv2.line(mask, *(np.round(16 * (at - 0.5)).astype(int).tolist() for at in (start, end)), 255, width, 16, 4)
    landmarks = np.column_stack([points, np.ones(12)])[np.arange(12) ^ is_misnamed]
    found = Detection.from_mask(frame, mask, (0, 0), 1, landmarks)
    object.__setattr__(found, "bearing", Bearing(1, np.sin(swing) * (1 - 2 * is_misnamed)))
    return found


def measure_leg_overlap(found):
    ours, true = (
        resample(each.mask, np.linalg.inv(each.to_picture()), (200, 120))[70:] > 127
        for each in (found, draw(found.frame))
    )
    return (ours & true).sum() / (ours | true).sum()


@pytest.mark.parametrize(("fps", "spacing"), [(10, 1), (20, 1), (25, 2), (30, 2), (60, 4), (240, 16)])
def test_the_network_is_run_about_fifteen_times_a_second_unless_the_person_is_small(fps, spacing):
    assert choose_frames(np.arange(100) / fps, 300).tolist() == [*range(0, 99, spacing), 99]
    assert len(choose_frames(np.arange(100) / fps, 90)) == 100


@pytest.mark.parametrize("misnamed", [(), (6, 8, 20)], ids=["named rightly", "legs exchanged in places"])
def test_swinging_legs_are_where_they_would_have_been_seen(misnamed):
    track = interpolate_track([draw(frame, frame in misnamed) for frame in CHOSEN.tolist()], TIMES_S, CHOSEN)
    assert [(each.frame, each.is_interpolated) for each in track] == [(n, n % 2 == 1) for n in range(31)]
    for found in track[1::2]:
        assert measure_leg_overlap(found) > 0.85
        either = (np.abs(found.landmarks - draw(found.frame, naming).landmarks).max() for naming in (False, True))
        assert min(either) < 0.3


def test_nothing_is_made_up_where_the_network_saw_nobody():
    track = interpolate_track([draw(frame) for frame in (0, 2, 4, 8, 10, 14)], TIMES_S, CHOSEN)
    assert [each.frame for each in track] == [0, 1, 2, 3, 4, 8, 9, 10, 14]


@pytest.fixture(scope="module")
def halved(shoot, network_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAITVIEWER_MODEL", str(network_file))
        scene = shoot(fps=30, seconds=2, size=(640, 360))
        return scene, scene.find("network").walks[0]


def test_a_walk_has_a_mask_in_every_frame_and_is_stored_with_which_are_interpolated(halved):
    scene, walk = halved
    assert walk.interpolated.mean() == pytest.approx(0.5, abs=0.05)
    assert scene.overlap(walk.section(walk.first_frame + 1, walk.last_frame)) > 0.8
    assert np.array_equal(decode_walk(encode_walk(walk)).interpolated, walk.interpolated)


def test_the_fit_ignores_interpolated_masks_unless_the_user_chooses_such_a_frame(halved):
    walk = halved[1]
    emptied = walk.select(np.arange(len(walk)))
    emptied.masks[walk.interpolated] = 0
    assert np.allclose(track_body(emptied).poses, track_body(walk).poses)
    chosen = walk.first_frame + int(np.flatnonzero(walk.interpolated)[10])
    assert track_body(walk, Hints(stance_frame=chosen)).stance_frame == chosen
