"""A clip at the size at which it is searched, decoded once as far as memory allows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import CROP_SIZE
from gaitviewer.silhouette.warping import resample, resizing
from gaitviewer.video.clip import Clip

WORKING_AREA = 640 * 360  # a walker a third as tall as the picture still has more pixels than a crop
_MEMORY_BYTES = 230e6
_BLOCK_FRAMES, _BLOCKS_KEPT = 16, 3  # for frames that are wanted again after their stretch has gone
_CALM_S, _GLANCE_S = 0.7, 0.12  # after this long without change, a look this often will do
_TINY, _STIRRING, _STRAY_PX = 0.25, 14, 2  # the scale at which change is sought, its grey levels, and what noise does
_STRETCHES_KEPT = 2  # so that a walk that began in the stretch before is still in memory when it ends

# A short clip's frames go where the last one's were, because fresh memory costs as much as converting them does.
_spare_store: list[Pixels] = []


def _take_store(size: int) -> Pixels:
    with suppress(IndexError):
        if len(store := _spare_store.pop()) >= size:
            return store
    return np.empty(max(size, int(_MEMORY_BYTES)), np.uint8)  # what is never written to takes no memory


class Footage:
    """Frames come in stretches of some seconds, of which the latest are kept."""

    def __init__(self, clip: Clip, area: float = WORKING_AREA) -> None:
        self.clip = clip
        self.times_s = clip.times_s
        width, height = clip.size
        shrink = min(1.0, (area / (width * height)) ** 0.5)
        self.size = clip.size if shrink > 0.9 else (2 * round(width * shrink / 2), 2 * round(height * shrink / 2))
        self.from_picture: Floats = resizing(clip.size, self.size)
        # How far the scene has moved in the picture, filled in by whoever registers the frames.
        self.camera_shifts: Floats = np.zeros((len(clip), 2))
        room = _MEMORY_BYTES / (3 * max(area, WORKING_AREA))
        count = 1 if len(clip) <= room else int(np.ceil(_STRETCHES_KEPT * len(clip) / room))
        starts = np.linspace(0, len(clip), count + 1).astype(int)
        self.stretches = [range(start, stop) for start, stop in pairwise(starts.tolist())]
        self._kept: dict[range, list[Pixels]] = {}
        self._blocks: dict[int, list[Pixels]] = {}
        self._store: Pixels | None = None

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def rate_hz(self) -> float:
        return (len(self) - 1) / float(self.times_s[-1])

    def read(self, stretch: range) -> Iterator[Pixels]:
        """The frames of one of `stretches`, each as soon as it is decoded. They are kept in place of the oldest."""
        if len(self._kept) == _STRETCHES_KEPT:
            del self._kept[next(iter(self._kept))]
        pictures = []
        for picture in self._pictures(stretch):
            pictures.append(picture)
            yield picture
        self._kept[stretch] = pictures

    def _pictures(self, stretch: range) -> Iterator[Pixels]:
        """While nothing stirs, few frames are turned into pictures, and the same picture stands for those between."""
        # One array goes back to the system when it is freed, as hundreds of separate pictures do not.
        shape = (len(stretch), self.size[1], self.size[0], 3)
        if len(self.stretches) > 1:
            _spare_store.clear()
            unused = iter(np.empty(shape, np.uint8))
        else:
            self._store = _take_store(math.prod(shape))
            unused = iter(self._store[: math.prod(shape)].reshape(shape))
        calm, calm_from_s, latest_s = None, 0.0, -np.inf
        for frame in stretch:
            time_s = self.times_s[frame]
            if latest_s - calm_from_s < _CALM_S or time_s - latest_s > _GLANCE_S:
                picture, latest_s = next(unused), time_s
                picture[:] = self.clip.frame(frame, self.size)
                tiny = cv2.resize(picture, None, fx=_TINY, fy=_TINY)
                if calm is None or np.count_nonzero(cv2.absdiff(tiny, calm) > _STIRRING) > _STRAY_PX:
                    calm, calm_from_s = tiny, time_s
            yield picture

    def __getitem__(self, frame: int) -> Pixels:
        for stretch, pictures in self._kept.items():
            if frame in stretch:
                return pictures[frame - stretch.start]
        first = frame - frame % _BLOCK_FRAMES
        if first not in self._blocks:
            if len(self._blocks) == _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[first] = list(self.clip.frames(first, first + _BLOCK_FRAMES - 1, self.size))
        return self._blocks[first][frame - first]

    def forget(self) -> None:
        """Give up the frames' memory now, whoever still holds this object."""
        self._kept.clear()
        self._blocks.clear()
        if self._store is not None:
            _spare_store[:], self._store = [self._store], None

    def crop(self, frame: int, to_picture: Floats) -> Pixels:
        return resample(self[frame], self.from_picture @ to_picture, CROP_SIZE)
