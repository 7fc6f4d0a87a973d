"""A file, or FFmpeg's test picture, stands in for the camera."""

import threading

import av
import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.video.camera import Camera, cameras, stream_frames
from tests.video.numbered import Recipe, number_of


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Recipe(frames=10, fps=50).write(tmp_path_factory.mktemp("camera") / "source")


def test_a_video_gives_every_frame_at_its_time_and_then_just_ends(video):
    frames = [(f.time_s, number_of(f.render(f.size))) for f in stream_frames(Camera.of_file(video), threading.Event())]
    assert frames == [(pytest.approx(number / 50), number) for number in range(10)]


def test_closing_ends_the_frames(video):
    closing = threading.Event()
    assert len([closing.set() for _ in stream_frames(Camera.of_file(video), closing)]) == 1


def test_a_camera_that_is_unplugged_says_so_after_its_last_picture():
    shapes, camera = [], Camera("Webcam", "testsrc=size=64x48:rate=10:duration=0.3", "lavfi")
    with pytest.raises(GaitviewerError, match="Webcam has stopped giving pictures"):
        shapes.extend(frame.render((32, 24)).shape for frame in stream_frames(camera, threading.Event()))
    assert shapes == [(24, 32, 3)] * 3


def test_a_camera_that_cannot_be_opened_says_what_to_check(tmp_path):
    with pytest.raises(GaitviewerError, match=r"Webcam cannot be read .* no other program"):
        next(stream_frames(Camera("Webcam", str(tmp_path / "unplugged"), "mjpeg"), threading.Event()))


def test_a_system_without_cameras_lists_none(monkeypatch):
    def no_driver(name):
        raise av.error.FileNotFoundError(2, "No such file or directory")

    monkeypatch.setattr(av, "enumerate_input_devices", no_driver)
    assert cameras() == []
