"""A camera that is being watched, on two threads: one reads every frame, the other follows as fast as it can."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from gaitviewer.common.arrays import Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.live.passes import Pass
from gaitviewer.live.provisional import Provisional
from gaitviewer.live.watcher import Take, Watcher
from gaitviewer.settings import DEFAULTS
from gaitviewer.synthetic import sample
from gaitviewer.video.camera import Camera, CameraFrame, stream_frames
from gaitviewer.video.opening import open_clip

_REHEARSED_EVERY = 3  # frames
_LATEST_S = 0.25  # a frame that is read later than this is dropped, so that the next is in time
_CATCHING_UP_S = 1.0  # if dropping frames has not helped by then, the camera's clock has lost time for good
_BETWEEN_VIDEOS_S = 2.0  # in which the last walker's name can be read
_CLOCK_DRIFT = 0.002  # by which a camera's clock may be slower than the computer's
_SILENCE_S = 5.0  # without a frame, after which a camera is taken to have hung
_CLOSING_S = 2.0  # and is abandoned after this


@cache
def rehearse() -> None:
    """Put the sample through all that a pass needs, so that the first walker waits for no library or kernel."""
    takes: list[Take] = []
    with open_clip(sample.PROBE) as clip:
        watcher = Watcher(clip.size, takes.append)
        for index in range(0, len(clip), _REHEARSED_EVERY):
            watcher.store(CameraFrame(clip.times_s[index], clip.size, partial(clip.frame, index)))
            watcher.advance()
    watcher.finish()
    for take in takes:
        Pass(0, take).analyse(DEFAULTS)


class LivePicture(NamedTuple):
    pixels: Pixels
    time_s: float  # on the camera's clock
    filmed_s: float  # the same moment by `time.monotonic`
    camera: Camera


class Feed:
    """Watches each camera in turn until it ends, from the moment it is made. A window polls the attributes."""

    def __init__(self, cameras: Sequence[Camera], on_take: Callable[[Take], object]) -> None:
        """`on_take` is called with each pass as it ends, in another thread."""
        self.camera = cameras[0]
        self.picture: LivePicture | None = None
        self._on_take, self._closing = on_take, threading.Event()
        self._watcher: Watcher | None = None
        self._error = ""
        self._heard_s = time.monotonic()
        self._thread = threading.Thread(target=self._run, args=(cameras,), name="camera", daemon=True)
        self._thread.start()

    @property
    def provisional(self) -> Provisional | None:
        return watcher.provisional if (watcher := self._watcher) else None

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def problem(self) -> str:
        """Why no pictures come, if that is not because a video has ended."""
        if self.is_running and self.camera.driver and time.monotonic() - self._heard_s > _SILENCE_S:
            return f"{self.camera.name} gives no pictures. Check that it is connected."
        return self._error

    def close(self) -> None:
        """Let go of the camera, and drop any pass that is under way."""
        self._closing.set()
        self._thread.join(_CLOSING_S)

    def _run(self, cameras: Sequence[Camera]) -> None:
        try:
            # After each small product, BLAS's spare threads would spin on the core that the picture needs.
            with threadpool_limits(1, "blas"):
                for number, camera in enumerate(cameras):
                    if not self._closing.wait(_BETWEEN_VIDEOS_S if number else 0):
                        self.camera = camera
                        self._watch(camera)
        except GaitviewerError as error:
            self._error = str(error)

    def _watch(self, camera: Camera) -> None:
        arrived, ended, follower = threading.Event(), threading.Event(), None
        clock_s = np.inf  # what to add to the camera's time, as the promptest frame shows
        in_time_s = time.monotonic()
        try:
            with closing(stream_frames(camera, self._closing)) as frames:
                for frame in frames:
                    now_s = time.monotonic()
                    clock_s = min(clock_s + _CLOCK_DRIFT * (now_s - self._heard_s), now_s - frame.time_s)
                    self._heard_s = now_s
                    if follower is None:
                        self._watcher = Watcher(frame.size, self._pass_on)
                        follower = threading.Thread(target=self._follow, args=(arrived, ended), daemon=True)
                        follower.start()
                    if now_s - in_time_s > _CATCHING_UP_S:
                        clock_s = now_s - frame.time_s
                    if now_s - (filmed_s := clock_s + frame.time_s) < _LATEST_S:
                        in_time_s = now_s
                        self._store(frame, filmed_s)
                        arrived.set()
        finally:
            ended.set()
            arrived.set()
            if follower:
                follower.join()

    def _store(self, frame: CameraFrame, filmed_s: float) -> None:
        assert self._watcher
        if (pixels := self._watcher.store(frame)) is not None:
            self.picture = LivePicture(pixels, frame.time_s, filmed_s, self.camera)

    def _follow(self, arrived: threading.Event, ended: threading.Event) -> None:
        watcher = self._watcher
        assert watcher
        while not ended.is_set():
            arrived.clear()
            if not watcher.advance() and not ended.is_set():
                arrived.wait()
        watcher.finish()

    def _pass_on(self, take: Take) -> None:
        if not self._closing.is_set():
            self._on_take(take)
