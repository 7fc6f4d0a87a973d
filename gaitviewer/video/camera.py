"""A connected camera: a live picture, and recording it into a clip."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gaitviewer.common.arrays import Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.video.orientation import Orientation
from gaitviewer.video.writer import VideoWriter

NO_CAMERA = "No camera was found. Connect one, or film with a phone and open the file."

_DRIVER = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
# Best first. Over USB 2, a webcam reaches 30 frames/s at 720p only in MJPEG, for which each driver has its own word.
_MJPEG = {"v4l2": {"input_format": "mjpeg"}, "dshow": {"vcodec": "mjpeg"}}.get(_DRIVER, {})
_MODES: tuple[dict[str, str], ...] = ({"framerate": "30", "video_size": "1280x720", **_MJPEG}, {"framerate": "30"}, {})
_SCREEN = "Capture screen"  # macOS lists its displays among the cameras
_POLL_S = 0.005
_CLOSING_S = 2  # a camera that has hung is abandoned after this


@dataclass(frozen=True)
class Camera:
    name: str
    address: str
    driver: str | None  # None for a video file

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Return a video that plays once, in real time, as if a camera saw it."""
        return cls(path.name, str(path.absolute()), None)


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


class Recorder:
    """Reads the camera on a thread of its own from the moment it is made. A window polls the attributes."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.preview: Pixels | None = None  # the newest picture, RGB
        self.recorded_s = 0.0
        self.error: str | None = None  # why no more pictures come; `stop` still gives what was recorded
        self._writing, self._closing = threading.Lock(), threading.Event()
        self._path: Path | None = None
        self._writer: VideoWriter | None = None
        self._started_s = 0.0
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    @property
    def is_recording(self) -> bool:
        return self._path is not None

    def start(self, path: Path) -> None:
        """Record from the next picture on into a new MP4, which stays readable even if the app is killed."""
        with self._writing:
            if self._path:
                raise GaitviewerError(f"{self._path} is still being recorded.")
            try:
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                path.touch(0o600, exist_ok=False)  # it shows a face, so it is for its owner only
            except OSError as error:
                raise GaitviewerError(f"{path}: The recording cannot be written ({error.strerror}).") from error
            self._path, self.recorded_s = path, 0.0

    def stop(self) -> Path:
        """Finish the clip and return its path. The live picture goes on."""
        with self._writing:
            path, writer, self._path, self._writer = self._path, self._writer, None, None
        if path is None:
            raise GaitviewerError("Nothing is being recorded.")
        try:
            if writer:
                writer.close()
        except (av.FFmpegError, OSError) as error:
            raise GaitviewerError(f"{path}: The recording's end cannot be written ({error.strerror}).") from error
        if not self.recorded_s:
            path.unlink(missing_ok=True)
            raise GaitviewerError(self.error or f"{self.camera.name} gave no pictures to record.")
        return path

    def close(self) -> None:
        """Let go of the camera. A recording under way is kept."""
        self._closing.set()
        self._thread.join(_CLOSING_S)
        with suppress(GaitviewerError):
            self.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _run(self) -> None:
        try:
            with self._open() as container:
                self._read(container)
        except (av.FFmpegError, OSError, IndexError) as error:
            cause = getattr(error, "strerror", "it gives no video")
            self.error = (
                f"{self.camera.name} cannot be read ({cause}). "
                "Check that it is connected, that no other program uses it, and that the app may use cameras."
            )

    def _open(self) -> InputContainer:
        for mode in _MODES[:-1]:
            with suppress(av.FFmpegError):
                return av.open(self.camera.address, "r", self.camera.driver, mode)
        return av.open(self.camera.address, "r", self.camera.driver)

    def _read(self, container: InputContainer) -> None:
        stream, scaler, opened_s = container.streams.video[0], VideoReformatter(), time.monotonic()
        orientation = None
        for packet in self._poll_packets(container):
            with suppress(av.InvalidDataError):  # webcams garble a frame now and then
                for frame in packet.decode():
                    time_s = time.monotonic() - opened_s if frame.time is None else frame.time
                    if self._closing.wait(0 if self.camera.driver else opened_s + time_s - time.monotonic()):
                        return
                    orientation = orientation or Orientation.from_frame(frame, stream.sample_aspect_ratio)
                    picture = orientation.render(frame, None, scaler)
                    if not self._record(picture, time_s):
                        return
                    self.preview = picture
        self.error = f"{self.camera.name} has stopped giving pictures."

    def _poll_packets(self, container: InputContainer) -> Iterator[av.Packet]:
        while not self._closing.wait(_POLL_S):
            with suppress(av.BlockingIOError):  # how macOS says that the next picture is not there yet
                yield from container.demux(video=0)
                return

    def _record(self, picture: Pixels, time_s: float) -> bool:
        with self._writing:
            if self._path is None:
                return True
            try:
                if self._writer is None:
                    size = picture.shape[1], picture.shape[0]
                    self._writer, self._started_s = VideoWriter(self._path, size, live=True), time_s
                self._writer.write(picture, time_s - self._started_s)
            except (av.FFmpegError, OSError) as error:
                self.error = f"{self._path}: The recording cannot be written ({error.strerror})."
                return False
            self.recorded_s = time_s - self._started_s
            return True
