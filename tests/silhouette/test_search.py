"""Who gets a walk, and where it begins and ends."""

from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.corrections.entries import MarkedWalk
from gaitviewer.detection import frame_store
from gaitviewer.errors import CancelledError
from gaitviewer.settings import Settings
from gaitviewer.silhouette.search import find_walks
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import Damage


@pytest.fixture(params=["background", "network"])
def source(request):
    if request.param == "network":
        request.getfixturevalue("network")
    return request.param


def test_two_who_cross_are_not_exchanged(shoot, source):
    scene = shoot((Walker(), Walker(FIGURES["C"], "left", middle=(0, 0.8), seed=1)))
    walks = sorted(scene.find(source).walks, key=lambda walk: walk.direction, reverse=True)
    assert [(walk.direction, len(walk)) for walk in walks] == [("right", 60), ("left", 60)]
    for number, walk in enumerate(walks):
        assert scene.strays(walk, number) < 0.07
        assert not walk.seen[28:32].any()
        assert walk.seen[:20].all()


def test_a_bystander_gets_no_walk_and_a_pillar_interrupts_one(shoot, source):
    bystander = Walker(FIGURES["C"], "left", middle=(1.3, 0.8), stands_s=((-9, 99),))
    scene = shoot((Walker(), bystander), damage=(Damage("occluder", (0.33, 0, 0.45, 1)),))
    (walk,) = scene.find(source).walks
    behind = np.abs(scene.footage.truth.joints_px["hip"][:, 0] / 320 - 0.39) < 0.03
    assert len(walk) == 60
    assert scene.strays(walk) < 0.07
    assert not walk.seen[behind].any()
    assert walk.seen.mean() > 0.7


def test_one_who_follows_another_has_a_walk_of_their_own(shoot):
    scene = shoot((Walker(middle=(-0.7, 0)), Walker(FIGURES["D"], middle=(0.7, 0.3), seed=1)), seconds=2)
    walks = scene.find().walks
    assert len(walks) == 2
    assert max(scene.strays(walk, number) for number, walk in enumerate(walks)) < 0.05


def test_passing_below_someone_who_stands_does_not_break_a_walk(shoot, drawn):
    scene = shoot(size=(320, 240))
    masks = [scene.footage.mask(index) for index in range(60)]
    head, above = np.flatnonzero(masks[0].any(axis=1))[0], masks[30][::2, ::2]
    above = above[above.any(axis=1)][:, above.any(axis=0)]
    for mask in masks:
        mask[head - 4 - len(above) : head - 4, 150 : 150 + above.shape[1]] = above
    (walk,) = find_walks(drawn((np.dstack([mask] * 3) for mask in masks), is_silhouette=True)).walks
    assert len(walk) == 60
    assert walk.seen.all()
    assert scene.overlap(walk) > 0.9


def test_a_turn_is_in_neither_walk(shoot):
    there, back = shoot(Walker(turns_s=(2.5,)), seconds=5).find().walks
    assert (there.direction, back.direction) == ("right", "left")
    assert 38 < there.last_frame < 49
    assert 51 < back.first_frame < 62


def test_standing_for_most_of_a_clip_ends_one_walk_and_begins_another(shoot):
    before, after = shoot(Walker(stands_s=((1.8, 6),)), seconds=8).find().walks
    assert (before.first_frame, after.last_frame) == (0, 159)
    assert (before.last_frame, after.first_frame) == pytest.approx((36, 120), abs=6)


def test_a_walk_lasts_from_entering_to_leaving_and_empty_frames_are_mostly_skipped(shoot):
    scene = shoot(Walker(direction="left"), seconds=9, distance_m=3.5)
    clip = scene.clip()
    (walk,) = find_walks(clip).walks
    inside = np.flatnonzero(np.abs(scene.footage.truth.joints_px["hip"][:, 0] - 160) < 160)
    assert (walk.first_frame, walk.last_frame) == pytest.approx((inside[0], inside[-1]), abs=2)
    assert scene.overlap(walk) > 0.92
    assert len(clip.asked) < len(clip) - 30


def test_a_clip_that_does_not_fit_in_memory_gives_the_same_walk(plain, monkeypatch):
    scene, whole = plain
    monkeypatch.setattr(frame_store, "_MEMORY_BYTES", 3 * frame_store.WORKING_AREA * 32)
    (walk,) = scene.find().walks
    assert len(walk) == len(whole)
    assert scene.overlap(walk) > 0.92


def test_legs_that_are_hidden_do_not_lift_the_ground(shoot, plain):
    (walk,) = shoot(damage=(Damage("hole", (0, 0.56, 1, 1), 1, 2),)).find().walks
    assert walk.origins[:, 1] == pytest.approx(plain[1].origins[:, 1], abs=2)
    assert not walk.seen[21:40].any()


@pytest.mark.parametrize("view_deg", [-40, 45])
def test_an_oblique_view_is_estimated(shoot, view_deg):
    (walk,) = shoot(Walker(view_deg=view_deg), field_deg=53, distance_m=5.5).find().walks
    assert walk.view_deg == pytest.approx(view_deg, abs=4)


@pytest.mark.parametrize("fps", [10, 120])
def test_a_runner_s_steps_are_counted_at_any_frame_rate(shoot, fps):
    scene = shoot(Walker(replace(FIGURES["A"], gait="run")), seconds=1.5, fps=fps, distance_m=5.5)
    (walk,) = scene.find().walks
    assert np.ptp(walk.step_phase) == pytest.approx(2 * np.ptp(scene.footage.truth.phase), rel=0.06)


def test_a_distant_walker_is_outlined_from_a_larger_picture(shoot):
    scene = shoot(size=(1280, 720), distance_m=16, seconds=2, fps=12)
    (walk,) = scene.find().walks
    assert scene.overlap(walk) > 0.93  # the working size gives 0.90


def test_a_mark_makes_a_walk_of_what_was_too_short_but_never_a_second_one(shoot, plain):
    def mark(scene, frame):
        truth = scene.footage.truth
        at, height_px = tuple(truth.joints_px["hip"][frame, :2].tolist()), float(truth.height_px[frame])
        return [MarkedWalk(frame=frame, at=at, height_px=height_px, direction="right")]

    brief = shoot(Walker(start_s=1, end_s=1.4))
    assert not brief.find().walks
    (walk,) = brief.find(marks=mark(brief, 24)).walks
    assert (walk.first_frame, walk.last_frame) == pytest.approx((20, 28), abs=1)
    assert brief.overlap(walk) > 0.85
    assert len(plain[0].find(marks=mark(plain[0], 30)).walks) == 1


def test_progress_only_rises_and_can_cancel(plain):
    fractions = []
    find_walks(plain[0].clip(), progress=lambda fraction, _: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    def cancel(*_):
        raise CancelledError

    clip = plain[0].clip()
    with pytest.raises(CancelledError):
        find_walks(clip, progress=cancel)
    assert len(clip.asked) == 1


def test_the_network_does_not_follow_on_into_someone_in_other_clothes(plain, drawn, network):
    scene, _ = plain
    pictures = [picture.copy() for picture in scene.pictures]
    for index in range(30, 60):
        body = scene.footage.mask(index) > 127
        pictures[index][body] = pictures[index][body] // 3 + np.uint8([170, 0, 0])
    walks = find_walks(drawn(pictures), Settings(silhouettes="network")).walks
    assert [(walk.first_frame, walk.last_frame) for walk in walks] == [(0, 29), (30, 59)]
