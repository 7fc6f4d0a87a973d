"""A file stands in for the camera."""

import os
import shutil

import av
import numpy as np
import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.video.camera import Camera, Recorder, cameras
from gaitviewer.video.opening import open_clip
from tests.video.numbered import Recipe, number_of
from tests.video.test_browser import wait_until


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    return Camera.of_file(Recipe(frames=500, fps=50).write(tmp_path_factory.mktemp("camera") / "source"))


def test_a_recording_holds_every_frame_from_start_to_stop_at_its_time(camera, tmp_path):
    with Recorder(camera) as recorder:
        wait_until(lambda: recorder.preview is not None and number_of(recorder.preview) >= 3)
        recorder.start(tmp_path / "new" / "take.mp4")
        wait_until(lambda: recorder.recorded_s >= 0.3)
        path = recorder.stop()
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0
    with open_clip(path) as clip:
        numbers = np.array([number_of(frame) for frame in clip.frames()])
        assert (numbers[0] > 3, len(numbers) > 15, clip.notes) == (True, True, ())
        assert set(np.diff(numbers)) == {1}
        assert clip.times_s == pytest.approx((numbers - numbers[0]) / 50)


def test_a_recording_can_be_read_even_if_it_is_never_finished(camera, tmp_path):
    with Recorder(camera) as recorder:
        recorder.start(tmp_path / "take.mp4")
        wait_until(lambda: recorder.recorded_s >= 1)
        left_behind = shutil.copy(tmp_path / "take.mp4", tmp_path / "killed.mp4")
    assert len(open_clip(left_behind)) >= 25


def test_an_earlier_recording_is_never_overwritten(camera, tmp_path):
    (tmp_path / "take.mp4").write_text("earlier")
    with Recorder(camera) as recorder, pytest.raises(GaitviewerError, match=r"take\.mp4"):
        recorder.start(tmp_path / "take.mp4")
    assert (tmp_path / "take.mp4").read_text() == "earlier"


def test_a_camera_that_cannot_be_read_says_so_and_leaves_no_file(tmp_path):
    with Recorder(Camera.of_file(tmp_path / "unplugged")) as recorder:
        recorder.start(tmp_path / "take.mp4")
        wait_until(lambda: recorder.error)
        with pytest.raises(GaitviewerError, match="unplugged cannot be read"):
            recorder.stop()
    assert not list(tmp_path.iterdir())


def test_a_system_without_cameras_lists_none(monkeypatch):
    def no_driver(name):
        raise av.error.FileNotFoundError(2, "No such file or directory")

    monkeypatch.setattr(av, "enumerate_input_devices", no_driver)
    assert cameras() == []
