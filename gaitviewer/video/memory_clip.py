"""Footage that is held in memory alone. Its path names no file, but opens as a clip while the footage is held."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self
from weakref import WeakValueDictionary

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.video.clip import Clip, Size

_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92)


class StoredFrame(NamedTuple):
    time_s: float
    jpeg: bytes
    working: Pixels | None  # the same picture, not compressed, at the size at which the pipeline first asks for it

    @classmethod
    def compress(cls, time_s: float, picture: Pixels, working: Pixels | None = None) -> Self:
        return cls(time_s, cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes(), working)

    def render(self, size: Size) -> Pixels:
        if self.working is not None and self.working.shape[1::-1] == size:
            return self.working
        picture = np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))
        return cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2RGB)


class MemoryFootage:
    def __init__(self, name: str, size: Size, frames: Sequence[StoredFrame]) -> None:
        self.size, self.frames = size, frames
        self.fingerprint = secrets.token_hex(16)  # no other footage has these pictures
        self.path = Path("/in memory", self.fingerprint, name).absolute()
        self.times_s = np.array([frame.time_s for frame in frames]) - frames[0].time_s
        _held[self.path] = self

    def compact(self) -> None:
        """Keep only the compressed pictures, which take a fifth of the memory or less."""
        self.frames = [frame._replace(working=None) for frame in self.frames]


_held: WeakValueDictionary[Path, MemoryFootage] = WeakValueDictionary()


def find_in_memory(path: Path) -> MemoryFootage | None:
    return _held.get(path)


class MemoryClip(Clip):
    is_silhouette, holds_frames = False, True

    def __init__(self, footage: MemoryFootage) -> None:
        self._footage = footage
        self.path, self.size, self.times_s = footage.path, footage.size, footage.times_s
        self.fingerprint, self.keyframes, self.notes = footage.fingerprint, np.arange(len(self)), ()

    def frame(self, index: int, size: Size | None = None) -> Pixels:
        return self._footage.frames[index].render(size or self.size)

    def close(self) -> None:
        """Do nothing, since there is no file."""
