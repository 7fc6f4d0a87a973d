"""From a picture as it is stored to the picture that a player shows."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from gaitviewer.common.arrays import Pixels
from gaitviewer.video.clip import Size
from gaitviewer.video.colour import assume_colorspace, tone_map

_BYTE_PLANES = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p")  # nearly all footage


@dataclass(frozen=True)
class Orientation:
    """A quarter turn or mirroring, as a transposition followed by flips."""

    size: Size  # as shown, in square pixels
    transposed: bool
    flip_x: bool
    flip_y: bool

    @classmethod
    def from_frame(cls, frame: av.VideoFrame, pixel_aspect: Fraction | None) -> Self:
        width, height = round(frame.width * (pixel_aspect or 1)), frame.height
        matrix = frame.side_data.get("DISPLAYMATRIX")
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls((height, width), True, c < 0, b < 0)
        return cls((width, height), False, a < 0, d < 0)

    def render(self, frame: av.VideoFrame, size: Size | None, scaler: VideoReformatter) -> Pixels:
        """Return a frame as RGB, scaled before it is converted. A scaler that is used again keeps its tables."""
        width, height = (size or self.size)[:: -1 if self.transposed else 1]
        frame = _replace_cutout(frame)
        matrix, transfer = assume_colorspace(frame), frame.color_trc
        if width < frame.width and frame.format.name in _BYTE_PLANES:
            frame = _shrink(frame, (width, height))
        method = "AREA" if width < frame.width else "BILINEAR"
        converted = scaler.reformat(frame, width, height, "rgb24", matrix, interpolation=method, threads=1)
        picture = tone_map(converted.to_ndarray(), transfer)
        if self.transposed:
            picture = cv2.transpose(picture)
        if self.flip_x or self.flip_y:
            picture = cv2.flip(picture, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return np.ascontiguousarray(picture)


def _replace_cutout(frame: av.VideoFrame) -> av.VideoFrame:
    """Return the mask of a figure on a transparent ground, as in a GIF, and any other frame as it is."""
    if frame.format.name in ("bgra", "rgba") and (opacity := frame.to_ndarray()[..., 3]).mean() < 128:
        return av.VideoFrame.from_ndarray(np.ascontiguousarray(opacity, np.uint8), "gray")
    return frame


def _shrink(frame: av.VideoFrame, size: Size) -> av.VideoFrame:
    """Return a smaller frame. Halving each plane in OpenCV takes less than half the time of FFmpeg's scaler."""
    small = av.VideoFrame(*size, frame.format.name.replace("420", "422"))  # keeps more of the colour's detail
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for source, target in zip(frame.planes, small.planes, strict=True):
        values = _view_plane(source)
        while values.shape[1] > 2 * target.width and values.shape[0] > 2 * target.height:
            values = cv2.resize(values, (values.shape[1] // 2, values.shape[0] // 2))
        cv2.resize(values, (target.width, target.height), _view_plane(target))
    return small


def _view_plane(plane: VideoPlane) -> Pixels:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
