"""The interface that every kind of clip has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from gaitviewer.common.arrays import Floats, Ints, Pixels

Size = tuple[int, int]  # width, height


class Clip(ABC):
    """Pictures as a player shows them, RGB (height, width, 3). A clip serves one thread; open another for the next."""

    path: Path
    size: Size
    times_s: Floats  # one for each frame, rising from 0
    keyframes: Ints  # the frames that decode without those before them, rising from 0
    fingerprint: str  # of the pictures, whatever the file's name, place and tags
    is_silhouette: bool  # ready-made masks, given as 0 and 255
    filmed_fps: float | None = None  # as the camera wrote it down, which in slow motion is not the rate of playing
    rate_from: Literal["file", "assumed", "user"] = "file"
    holds_frames: bool = False  # in memory, so that another store of them would be a second copy
    stretch: float = 1.0  # the factor by which a rate that the user gave has lengthened the times
    notes: tuple[str, ...]  # what the user should know, such as that the file is cut short

    @abstractmethod
    def frame(self, index: int, size: Size | None = None) -> Pixels:
        """Return one picture, scaled to `size` if given."""

    def frames(self, first: int = 0, last: int | None = None, size: Size | None = None) -> Iterator[Pixels]:
        """Yield pictures `first` to `last` inclusive, as fast as they decode."""
        stop = len(self) if last is None else min(last + 1, len(self))
        return (self.frame(index, size) for index in range(max(first, 0), stop))

    @abstractmethod
    def close(self) -> None:
        """Let go of the file."""

    def __len__(self) -> int:
        return len(self.times_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
