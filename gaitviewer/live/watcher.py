"""One camera's frames in a bounded buffer, out of which each pass is cut when it ends."""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.detection.frame_store import WORKING_AREA, shrink_to_area
from gaitviewer.live.crossings import LONGEST_S, Crossing, CrossingTracker
from gaitviewer.live.foreground import ForegroundDetector
from gaitviewer.live.provisional import Provisional, ProvisionalTracker
from gaitviewer.video.camera import CameraFrame
from gaitviewer.video.clip import Size
from gaitviewer.video.memory_clip import StoredFrame

_LARGEST_AREA = 1280 * 720  # the pipeline looks no closer
_LEAD_S = 1.2  # kept before a walker is first noticed, which is late if they were in the camera's first picture
_MOST_FPS = 40
MOST_FRAMES = round((LONGEST_S + _LEAD_S) * _MOST_FPS)
_LONGEST_SKIP_S = 0.15  # in more, a walker could not be told from the next


class Take(NamedTuple):
    """The footage of one pass, and where its walker was seen."""

    size: Size
    frames: list[StoredFrame]
    times_s: Floats  # (n,) from the first frame
    x: Floats  # (n,) of the walker's trunk at those times


class Watcher:
    """One thread may `store` while another calls the rest."""

    def __init__(self, camera_size: Size, on_take: Callable[[Take], object]) -> None:
        self.size = shrink_to_area(camera_size, _LARGEST_AREA)
        self.provisional: Provisional | None = None  # None while nobody walks
        self.frames: deque[StoredFrame] = deque(maxlen=MOST_FRAMES)
        self._lock, self._on_take = threading.Lock(), on_take
        self._working_size = shrink_to_area(self.size, WORKING_AREA)
        self._detector, self._tracker = ForegroundDetector(self.size), CrossingTracker(self.size)
        self._body: ProvisionalTracker | None = None
        self._stored_s = self._seen_s = -np.inf

    def store(self, frame: CameraFrame) -> Pixels | None:
        """Put a frame in the buffer and return its picture, unless it comes too soon after the last."""
        if frame.time_s - self._stored_s < 1 / _MOST_FPS:
            return None
        picture = frame.render(self.size)
        working = picture if self._working_size == self.size else frame.render(self._working_size)
        stored, self._stored_s = StoredFrame.compress(frame.time_s, picture, working), frame.time_s
        with self._lock:
            self.frames.append(stored)
        return picture

    def advance(self) -> bool:
        """Look at the newest frame, or at one on the way to it, and return False if there was none to look at.

        Frames in between stay in the buffer for the full fit, and only the newest gets a provisional body.
        """
        with self._lock:
            unseen = [frame for frame in self.frames if frame.time_s > self._seen_s]
        if not unseen:
            return False
        frame = [unseen[0], *(each for each in unseen if each.time_s <= self._seen_s + _LONGEST_SKIP_S)][-1]
        self._seen_s = frame.time_s
        blobs = self._detector.detect(frame.time_s, frame.render(self._working_size))
        for crossing in self._tracker.add(frame.time_s, blobs):
            self._cut(crossing)
        self._follow(frame is unseen[-1])
        needed_s = min([frame.time_s, *(crossing.times_s[0] for crossing in self._tracker.crossings)]) - _LEAD_S
        with self._lock:
            while self.frames[0].time_s < needed_s:
                self.frames.popleft()
        return True

    def finish(self) -> None:
        """Cut the passes that are under way, since no more frames will come."""
        while self.advance():
            pass
        for crossing in self._tracker.finish():
            self._cut(crossing)
        self.provisional = self._body = None
        self.frames.clear()

    def _follow(self, is_newest: bool) -> None:
        walker = self._tracker.walker
        if self._body is None or self._body.crossing is not walker:
            self.provisional, self._body = None, ProvisionalTracker(walker, self.size) if walker else None
        if self._body and is_newest and self._body.crossing.times_s[-1] == self._seen_s:
            self.provisional = self._body.fit_newest()

    def _cut(self, crossing: Crossing) -> None:
        with self._lock:
            frames = [frame for frame in self.frames if crossing.times_s[0] - _LEAD_S <= frame.time_s <= self._seen_s]
        if frames:
            x = np.array([blob.x for blob in crossing.blobs])
            self._on_take(Take(self.size, frames, np.array(crossing.times_s) - frames[0].time_s, x))
