"""The connected cameras, and their frames as they come."""

import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gaitviewer.common.arrays import Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.video.clip import Size
from gaitviewer.video.opening import open_clip
from gaitviewer.video.orientation import Orientation

NO_CAMERA = "No camera was found. Connect one and choose it above, or play a video in its place."

_DRIVER = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
# Best first. Over USB 2, a webcam reaches 30 frames/s at 720p only in MJPEG, for which each driver has its own word.
_MJPEG = {"v4l2": {"input_format": "mjpeg"}, "dshow": {"vcodec": "mjpeg"}}.get(_DRIVER, {})
_MODES: tuple[dict[str, str], ...] = ({"framerate": "30", "video_size": "1280x720", **_MJPEG}, {"framerate": "30"}, {})
_SCREEN = "Capture screen"  # macOS lists its displays among the cameras
_POLL_S = 0.005


@dataclass(frozen=True)
class Camera:
    name: str
    address: str
    driver: str | None  # None for a video file

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Return a video that plays once, in real time, as if a camera saw it."""
        return cls(path.name, str(path.absolute()), None)


class CameraFrame(NamedTuple):
    time_s: float  # on the camera's clock
    size: Size
    render: Callable[[Size], Pixels]  # as RGB, until the next frame is asked for


def cameras() -> list[Camera]:
    """Return the connected cameras, the default first."""
    try:
        devices = av.enumerate_input_devices(_DRIVER)
    except (av.FFmpegError, ValueError):
        return []
    prefix = "video=" if _DRIVER == "dshow" else ""
    return [
        Camera(device.description or device.name, prefix + device.name, _DRIVER)
        for device in sorted(devices, key=lambda device: (not device.is_default, device.name))
        if "video" in (device.media_types or ["video"]) and not device.description.startswith(_SCREEN)
    ]


def stream_frames(camera: Camera, closing: threading.Event) -> Generator[CameraFrame, None, None]:
    """Yield frames at the pace at which they are filmed, until a video ends or `closing` is set."""
    if camera.driver is None:
        yield from _play(Path(camera.address), closing)
        return
    try:
        with _open(camera) as container:
            yield from _capture(container, closing)
    except (av.FFmpegError, OSError, IndexError) as error:
        cause = getattr(error, "strerror", "it gives no video")
        raise GaitviewerError(
            f"{camera.name} cannot be read ({cause}). "
            "Check that it is connected, that no other program uses it, and that the app may use cameras."
        ) from error
    if not closing.is_set():
        raise GaitviewerError(f"{camera.name} has stopped giving pictures.")


def _play(path: Path, closing: threading.Event) -> Iterator[CameraFrame]:
    with open_clip(path) as clip:
        clip.frame(0)  # the decoder's start is no part of the clip's time
        started_s = time.monotonic()
        for index, time_s in enumerate(clip.times_s.tolist()):
            if closing.wait(started_s + time_s - time.monotonic()):
                return
            yield CameraFrame(time_s, clip.size, partial(clip.frame, index))


def _open(camera: Camera) -> InputContainer:
    for mode in _MODES[:-1]:
        with suppress(av.FFmpegError):
            return av.open(camera.address, "r", camera.driver, mode)
    return av.open(camera.address, "r", camera.driver)


def _capture(container: InputContainer, closing: threading.Event) -> Iterator[CameraFrame]:
    stream, orientation = container.streams.video[0], None
    scalers: defaultdict[Size, VideoReformatter] = defaultdict(VideoReformatter)

    def render(frame: av.VideoFrame, orientation: Orientation, size: Size) -> Pixels:
        return orientation.render(frame, size, scalers[size])

    for packet in _poll_packets(container, closing):
        if closing.is_set():
            return
        with suppress(av.InvalidDataError):  # webcams garble a frame now and then
            for frame in packet.decode():
                orientation = orientation or Orientation.from_frame(frame, stream.sample_aspect_ratio)
                time_s = time.monotonic() if frame.time is None else frame.time
                yield CameraFrame(time_s, orientation.size, partial(render, frame, orientation))


def _poll_packets(container: InputContainer, closing: threading.Event) -> Iterator[av.Packet]:
    while not closing.wait(_POLL_S):
        with suppress(av.BlockingIOError):  # how macOS says that the next picture is not there yet
            yield from container.demux(video=0)
            return
