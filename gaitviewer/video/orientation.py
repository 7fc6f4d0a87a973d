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
from gaitviewer.video.colour import assume_colorspace, build_rgb_matrix, tone_map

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
        if width < frame.width and frame.format.name in _BYTE_PLANES:
            planes = [_shrink(_view_plane(plane), (width, height)) for plane in frame.planes]
            picture = cv2.transform(cv2.merge(planes), build_rgb_matrix(frame))
        else:
            method, matrix = "AREA" if width < frame.width else "BILINEAR", assume_colorspace(frame)
            picture = scaler.reformat(
                frame, width, height, "rgb24", matrix, interpolation=method, threads=1
            ).to_ndarray()
        picture = tone_map(picture, frame.color_trc)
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


def _shrink(plane: Pixels, size: Size) -> Pixels:
    """Return a plane at this size. Halving and warping in OpenCV take a quarter of the time of FFmpeg's scaler."""
    while plane.shape[1] >= 2 * size[0] and plane.shape[0] >= 2 * size[1]:
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
    if plane.shape[::-1] == size:
        return plane
    across, down = plane.shape[1] / size[0], plane.shape[0] / size[1]
    back = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
    return cv2.warpAffine(
        plane, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def _view_plane(plane: VideoPlane) -> Pixels:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
