"""Any frame of a clip at once, for a person who steps and scrubs.

Decoding a frame means decoding all since its keyframe, which can take most of a second. So a thread keeps a small
compressed preview of every frame, to be shown while the exact picture is decoded.
"""

import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.video.clip import Clip, Size
from gaitviewer.video.opening import open_clip

PREVIEW_BYTES = 160_000_000
RECENT_BYTES = 80_000_000  # a dozen frames of 1080p
_LARGEST_PREVIEW_PX, _SMALLEST_PREVIEW_PX = 640 * 360, 256 * 144
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 75)
_JPEG_BYTES_A_PIXEL = 0.16  # of detailed outdoor footage at that quality
_KEPT_BEHIND = 8  # a step back decodes these frames anyway, and the next step will want them
_SHORTEST_SPAN = 30  # frames previewed in one go, so that seeking costs little
_GIVE_WAY_S = 0.015  # between previews while an exact picture is decoded: playback comes first, yet they get made
_IDLE_S = 0.1  # between looks at where the user is, once there is room for no more previews


class Browser:
    """Gives a clip's frames to any thread. Its pictures are shared, so they must not be changed."""

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.clip: Clip = open_clip(path, fps)  # for its size, times and fingerprint; pictures come from `exact`
        self._decoding, self._storing = threading.Lock(), threading.Lock()
        self._recent: OrderedDict[int, tuple[Size | None, Pixels]] = OrderedDict()
        self._previews: dict[int, Pixels] = {}
        self._wanted = self._decoded = 0
        self._stopping = threading.Event()
        self._filler: threading.Thread | None = None

    def exact(self, index: int, size: Size | None = None) -> Pixels:
        """Return this frame in full quality, however long it takes."""
        self._wanted = index
        with self._decoding:
            if self._stopping.is_set():  # decoding would open the file again
                raise CancelledError
            size_held, picture = self._recent.get(index, (None, None))
            return self._decode(index, size) if picture is None or size_held != size else picture

    def nearest(self, index: int) -> Pixels | None:
        """Return the best picture of this very frame that needs no decoding, of any size; None if there is none yet."""
        self._wanted = index
        if recent := self._recent.get(index):
            return recent[1]
        preview = self._previews.get(index)
        return None if preview is None else cv2.imdecode(preview, cv2.IMREAD_COLOR)

    def fill_previews(self) -> None:
        """Start making previews, from the frame last asked for outwards. It costs about one decoding of the clip."""
        with self._storing:
            if self._filler is None:
                self._filler = threading.Thread(target=self._fill, name="previews", daemon=True)
                self._filler.start()

    @property
    def previewed(self) -> float:
        """The part of the clip that has previews."""
        return len(self._previews) / len(self.clip)

    def close(self) -> None:
        self._stopping.set()
        if self._filler:
            self._filler.join()
        with self._decoding:
            self.clip.close()
            self._recent.clear()
            self._previews.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _decode(self, index: int, size: Size | None) -> Pixels:
        width, height = size or self.clip.size
        room = max(RECENT_BYTES // (3 * width * height), 2)
        first = index
        if 0 < self._decoded - index <= 2 * _KEPT_BEHIND:
            keyframe = self.clip.keyframes[np.searchsorted(self.clip.keyframes, index, "right") - 1]
            first = max(index - min(_KEPT_BEHIND, room - 1), int(keyframe))
        for number in range(first, index + 1):
            self._recent[number] = size, self.clip.frame(number, size)
            self._recent.move_to_end(number)
            while len(self._recent) > room:
                self._recent.popitem(last=False)
        self._decoded = index
        return self._recent[index][1]

    def _fill(self) -> None:
        starts = self.clip.keyframes[np.unique(self.clip.keyframes // _SHORTEST_SPAN, return_index=True)[1]]
        stops, cursors = np.append(starts[1:], len(self.clip)), starts.copy()  # each span is done up to its cursor
        size, used = _choose_preview_size(self.clip), 0
        # A failure here is left for `exact` to report: previews are only a convenience.
        with suppress(GaitviewerError), open_clip(self.clip.path) as clip:
            while clip.fingerprint == self.clip.fingerprint and not self._stopping.is_set():
                away = np.maximum(np.maximum(starts - self._wanted, self._wanted - stops + 1), 0)
                if not (cursors < stops).any():
                    return
                span = int(np.argmin(np.where(cursors < stops, away, np.inf)))
                if used > PREVIEW_BYTES:
                    furthest = int(np.argmax(np.where(cursors > starts, away, -1)))
                    if away[furthest] <= away[span]:
                        self._stopping.wait(_IDLE_S)
                        continue
                    used -= sum(self._previews.pop(n).nbytes for n in range(starts[furthest], cursors[furthest]))
                    cursors[furthest] = starts[furthest]
                    continue
                while cursors[span] < stops[span] and used <= PREVIEW_BYTES and self._wait_for_turn():
                    index = int(cursors[span])
                    self._previews[index] = cv2.imencode(".jpg", clip.frame(index, size), _JPEG)[1]
                    used += self._previews[index].nbytes
                    cursors[span] += 1

    def _wait_for_turn(self) -> bool:
        return not self._stopping.wait(_GIVE_WAY_S if self._decoding.locked() else 0)


def _choose_preview_size(clip: Clip) -> Size:
    """Return the largest size at which the whole clip's previews fit, within limits."""
    pixels = np.clip(PREVIEW_BYTES / len(clip) / _JPEG_BYTES_A_PIXEL, _SMALLEST_PREVIEW_PX, _LARGEST_PREVIEW_PX)
    scale = min(float(np.sqrt(pixels / (clip.size[0] * clip.size[1]))), 1)
    return max(round(clip.size[0] * scale), 1), max(round(clip.size[1] * scale), 1)
