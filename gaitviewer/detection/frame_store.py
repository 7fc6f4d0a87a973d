"""A clip at the size at which it is searched, decoded once as far as memory allows."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.detection.transforms import build_scaling
from gaitviewer.video.clip import Clip, Size

WORKING_AREA = 640 * 360  # a walker a third as tall as the picture still has more pixels than a crop
_MEMORY_BYTES = 350e6  # 17 s at 30 frames/s; a longer clip is decoded more than once
_BLOCK_FRAMES, _BLOCKS_KEPT = 16, 3  # for frames that are wanted again after their chunk has gone
_CALM_S, _CALM_INTERVAL_S = 0.7, 0.12  # after this long without change, a look this often will do
_TINY, _CHANGE_LEVELS, _STRAY_PX = (
    0.25,
    14,
    2,
)  # the scale at which change is sought, its grey levels, and what noise does
_CHUNKS_KEPT = 2  # so that a walk that began in the chunk before is still in memory when it ends
_WORTH_SHRINKING = 0.9  # a smaller change of scale would blur the picture and save little

# A short clip's frames go where the last one's were, because fresh memory costs as much as converting them does.
_spare_buffer: list[Pixels] = []


def _take_buffer(size: int) -> Pixels:
    with suppress(IndexError):
        if len(buffer := _spare_buffer.pop()) >= size:
            return buffer
    return np.empty(max(size, int(_MEMORY_BYTES)), np.uint8)  # what is never written to takes no memory


def shrink_to_area(size: Size, area: float) -> Size:
    """Return a size of the same shape with about so many pixels, or this one if it has hardly more."""
    shrink = (area / (size[0] * size[1])) ** 0.5
    return size if shrink > _WORTH_SHRINKING else (2 * round(size[0] * shrink / 2), 2 * round(size[1] * shrink / 2))


class FrameStore:
    """A clip's frames by number. They are read in chunks of some seconds, of which the latest are kept."""

    def __init__(self, clip: Clip, area: float = WORKING_AREA, times_s: Floats | None = None) -> None:
        self.clip = clip
        self.times_s = clip.times_s if times_s is None else times_s
        self.size = shrink_to_area(clip.size, area)
        self.from_picture: Floats = build_scaling(clip.size, self.size)
        # How far the scene has moved in the picture, filled in by whoever registers the frames.
        self.camera_shifts: Floats = np.zeros((len(clip), 2))
        self.zooms: Floats = np.ones(len(clip))  # and how much it has grown, where that is beyond doubt
        room = _MEMORY_BYTES / (3 * max(area, WORKING_AREA))
        count = 1 if len(clip) <= room else int(np.ceil(_CHUNKS_KEPT * len(clip) / room))
        starts = np.linspace(0, len(clip), count + 1).astype(int)
        self.chunks = [range(start, stop) for start, stop in pairwise(starts.tolist())]
        self._kept: dict[range, list[Pixels]] = {}
        self._blocks: dict[int, list[Pixels]] = {}
        self._buffer: Pixels | None = None

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def rate_hz(self) -> float:
        return (len(self) - 1) / float(self.times_s[-1])

    def remove_zoom(self, frames: Sequence[int], x: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """Return places and heights in these frames as the lens would show them at its usual focal length there."""
        zooms, middle = self.zooms[frames] / np.median(self.zooms[frames]), self.clip.size[0] / 2
        return middle + (x - middle) / zooms, heights / zooms

    def read(self, chunk: range) -> Iterator[Pixels]:
        """Yield the frames of one of `chunks` as they are decoded, and keep them in place of the oldest chunk."""
        if len(self._kept) == _CHUNKS_KEPT:
            del self._kept[next(iter(self._kept))]
        pictures = []
        for picture in self._decode(chunk):
            pictures.append(picture)
            yield picture
        self._kept[chunk] = pictures

    def _decode(self, chunk: range) -> Iterator[Pixels]:
        """Yield a chunk's pictures. While nothing moves few are converted, and each stands for those that follow."""
        unused = None if self.clip.holds_frames else iter(self._make_room(len(chunk)))
        calm, calm_from_s, looked_s = None, 0.0, -np.inf
        for frame in chunk:
            time_s = self.times_s[frame]
            is_due = time_s - looked_s > _CALM_INTERVAL_S
            if looked_s - calm_from_s < _CALM_S or is_due:
                picture = self.clip.frame(frame, self.size)
                if unused:
                    np.copyto(place := next(unused), picture)
                    picture = place
            if is_due:
                tiny, looked_s = cv2.resize(picture, None, fx=_TINY, fy=_TINY), time_s
                if calm is None or np.count_nonzero(cv2.absdiff(tiny, calm) > _CHANGE_LEVELS) > _STRAY_PX:
                    calm, calm_from_s = tiny, time_s
            yield picture

    def _make_room(self, frames: int) -> Pixels:
        """Return one array, which goes back to the system when it is freed, as hundreds of pictures do not."""
        shape = (frames, self.size[1], self.size[0], 3)
        if len(self.chunks) > 1:
            _spare_buffer.clear()
            return np.empty(shape, np.uint8)
        self._buffer = _take_buffer(math.prod(shape))
        return self._buffer[: math.prod(shape)].reshape(shape)

    def __getitem__(self, frame: int) -> Pixels:
        for chunk, pictures in self._kept.items():
            if frame in chunk:
                return pictures[frame - chunk.start]
        first = frame - frame % _BLOCK_FRAMES
        if first not in self._blocks:
            if len(self._blocks) == _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[first] = list(self.clip.frames(first, first + _BLOCK_FRAMES - 1, self.size))
        return self._blocks[first][frame - first]

    def release(self) -> None:
        """Free the frames' memory now, whoever still holds this object."""
        self._kept.clear()
        self._blocks.clear()
        if self._buffer is not None:
            _spare_buffer[:], self._buffer = [self._buffer], None
