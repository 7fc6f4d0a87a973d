"""Generated footage as the camera, frame by frame and without a clock."""

import gc
from functools import partial

import numpy as np
import pytest

from gaitviewer.biped.figure import JOINT
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.errors import GaitviewerError
from gaitviewer.live import feed
from gaitviewer.live.passes import Pass
from gaitviewer.live.watcher import MOST_FRAMES, Watcher
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import DEFAULTS, Settings
from gaitviewer.storage.corrections_file import save_corrections
from gaitviewer.synthetic.scene import Scene
from gaitviewer.video.camera import Camera, CameraFrame
from gaitviewer.video.opening import open_clip

GREY = np.full((36, 64, 3), 128, np.uint8)


def watch(path, look_every=1):
    """Gives the takes, and each frame's provisional body."""
    takes, bodies = [], {}
    with open_clip(path) as clip:
        watcher = Watcher(clip.size, takes.append)
        for index, time_s in enumerate(clip.times_s):
            watcher.store(CameraFrame(time_s, clip.size, partial(clip.frame, index)))
            while index % look_every == 0 and watcher.advance():
                if watcher.provisional and watcher.provisional.times_s[-1] == time_s:
                    bodies[index] = watcher.provisional
    watcher.finish()
    return takes, bodies


@pytest.fixture(scope="module")
def watched(filmed):
    return watch(filmed(Scene())[0])


@pytest.fixture(scope="module")
def from_the_file(filmed):
    return analyze(filmed(Scene())[0], Settings(use_cache=False), NO_CORRECTIONS).walks[0]


def test_the_provisional_body_is_on_the_walker_and_keeps_its_legs_apart(watched, walk_footage):
    bodies, truth = watched[1], walk_footage.truth
    frames = [frame for frame, body in bodies.items() if np.isfinite(body.knees_deg[-1]).all()]
    assert len(frames) > 50
    names = [f"{side}_{joint}" for side in ("left", "right") for joint in ("knee", "ankle")]
    found = np.array([bodies[frame].figure.joints[[JOINT[name] for name in names]] for frame in frames])
    true = np.stack([truth.joints_px[name][frames] for name in names], axis=1)
    errors_px = [np.linalg.norm(found - either, axis=2).mean() for either in (true, np.roll(true, 2, axis=1))]
    assert min(errors_px) < 0.04 * truth.height_px.mean()
    assert len(bodies[frames[-1]].trace) == len(frames)


def test_a_pass_gets_the_very_fit_that_its_file_gets(watched, from_the_file):
    [take] = watched[0]
    filmed = Pass(1, take)
    verdict = filmed.judge(filmed.analyse(DEFAULTS), None, "combined")
    np.testing.assert_array_equal(verdict.walk.fit.joints, from_the_file.fit.joints)


def test_a_slow_computer_drops_provisional_bodies_but_no_frame_of_the_pass(filmed, watched):
    [take], bodies = watch(filmed(Scene())[0], look_every=10)
    assert [frame.time_s for frame in take.frames] == [frame.time_s for frame in watched[0][0].frames]
    assert len(bodies) >= 4 and len(bodies[max(bodies)].times_s) == len(bodies)


@pytest.mark.parametrize(("is_followed", "most"), [(True, 40), (False, MOST_FRAMES)])
def test_the_buffer_is_bounded_even_if_nothing_keeps_up_with_it(is_followed, most):
    watcher = Watcher((64, 36), pytest.fail)
    for index in range(MOST_FRAMES + 50):
        watcher.store(CameraFrame(index / 30, (64, 36), lambda size: GREY))
        assert not is_followed or watcher.advance()
    assert 30 < len(watcher.frames) <= most


def test_nothing_of_a_pass_can_be_stored_by_its_path(watched, home):
    footage = Pass(1, watched[0][0]).footage
    with pytest.raises(GaitviewerError, match="Pass 1 is only in memory"):
        save_corrections(footage.path, footage.fingerprint, NO_CORRECTIONS.changed(height_m=1.7))
    assert not list(home.iterdir())


def test_a_pass_that_is_let_go_can_no_longer_be_opened(watched):
    filmed = Pass(1, watched[0][0])
    path = filmed.footage.path
    assert len(open_clip(path)) == len(watched[0][0].frames)
    del filmed
    gc.collect()
    with pytest.raises(GaitviewerError, match="no such file"):
        open_clip(path)


def test_late_frames_are_dropped_until_the_camera_is_taken_to_have_lost_time(monkeypatch):
    now_s, rendered = [0.0], []

    def stream(camera, closing):
        for index in range(30):
            now_s[0] = index / 10 + 0.5 * (index >= 10)
            yield CameraFrame(index / 10, (64, 36), lambda size, index=index: rendered.append(index) or GREY)

    monkeypatch.setattr(feed, "stream_frames", stream)
    monkeypatch.setattr(feed, "time", type("Clock", (), {"monotonic": lambda: now_s[0]}))
    feed.Feed([Camera("Webcam", "", "any")], pytest.fail)._thread.join()
    assert rendered[:10] == list(range(10)) and rendered[10] in (14, 15) and rendered[-1] == 29
