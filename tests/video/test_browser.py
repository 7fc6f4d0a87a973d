import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaitviewer.errors import CancelledError
from gaitviewer.video.browser import Browser
from tests.video.numbered import Recipe, number_of


@pytest.fixture(scope="module")
def clip_path(tmp_path_factory):
    return Recipe(frames=240, options={"g": "40", "sc_threshold": "0"}).write(tmp_path_factory.mktemp("clip") / "c")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_steps_and_jumps_from_several_threads_give_their_own_frames(clip_path):
    wanted = [*range(100, 60, -1), *np.random.default_rng(0).integers(240, size=60).tolist()]
    with Browser(clip_path) as browser, ThreadPoolExecutor(3) as pool:
        browser.fill_previews()
        assert list(pool.map(lambda index: number_of(browser.exact(index)), wanted)) == wanted
        assert browser.exact(wanted[-1], (72, 48)).shape == (48, 72, 3)


def test_a_step_back_keeps_the_frames_behind_it(clip_path):
    with Browser(clip_path) as browser:
        browser.exact(70)
        assert browser.nearest(66) is None
        browser.exact(69)
        assert np.array_equal(browser.nearest(66), browser.clip.frame(66))


def test_once_previewed_every_frame_has_its_own_picture_without_decoding(clip_path):
    with Browser(clip_path) as browser:
        browser.fill_previews()
        wait_until(lambda: browser.previewed == 1)
        assert [number_of(browser.nearest(index)) for index in range(240)] == list(range(240))
    assert "previews" not in [thread.name for thread in threading.enumerate()]


def test_previews_of_a_clip_too_long_for_memory_follow_the_user(clip_path, monkeypatch):
    monkeypatch.setattr("gaitviewer.video.browser.PREVIEW_BYTES", 150_000)
    with Browser(clip_path) as browser:
        browser.fill_previews()
        for index in (10, 230, 100):
            wait_until(lambda index=index: browser.nearest(index) is not None)
            assert number_of(browser.nearest(index)) == index
            assert browser.previewed < 0.7


def test_a_closed_browser_does_not_open_the_file_again(tmp_path):
    browser = Browser(Recipe(frames=3).write(tmp_path / "clip"))
    browser.close()
    with pytest.raises(CancelledError):
        browser.exact(1)
