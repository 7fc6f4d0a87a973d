"""A walk's colour crops, kept compressed so that a long clip fits in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels

_NEAR_LOSSLESS = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def compress(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture, _NEAR_LOSSLESS)[1].tobytes()


@dataclass(frozen=True)
class Pictures:
    """RGB crops. These same bytes are cached and enrolled, so a stored walk gives the fit that it first gave."""

    compressed: tuple[bytes, ...]

    @classmethod
    def of(cls, pictures: Iterable[Pixels]) -> Self:
        return cls(tuple(map(compress, pictures)))

    def __len__(self) -> int:
        return len(self.compressed)

    def __getitem__(self, index: int) -> Pixels:
        return np.asarray(cv2.imdecode(np.frombuffer(self.compressed[index], np.uint8), cv2.IMREAD_COLOR))

    def __iter__(self) -> Iterator[Pixels]:
        return (self[index] for index in range(len(self)))
