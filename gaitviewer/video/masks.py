"""Ready-made silhouettes: telling them from photographs, and reading them as 0 and 255."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.video.clip import Size

LEAST_VIDEO_PEAK = 100  # a figure in a video is at least this bright; noise in a black frame is not

_SAMPLED = 7  # pictures looked at to tell silhouettes from photographs
_MOST_GREY = 0.3  # of a silhouette's own area: soft edges and JPEG ringing
_MOST_GREY_OF_PICTURE = 0.05  # a photograph in hard light has more
_DARK, _BRIGHT = 0.1, 0.85  # of the brightest pixel; JPEG ringing stays within these
_NEARLY_BRIGHT = 0.75
_WHITE_GROUND = 0.6  # of every picture; no figure covers so much, so it is the ground that is white
_MARGIN = 0.25  # of the tallest crop, on every side, so that no figure seems to be cut off by the picture's edge


def choose_samples(frames: int) -> list[int]:
    """Return the frames by which a clip is judged."""
    return np.unique(np.linspace(0, frames - 1, _SAMPLED).round().astype(int)).tolist()


def take_brightest_channel(picture: Pixels) -> Pixels:
    """Return one channel in which a mask of any colour shows."""
    return np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])


def is_two_levelled(grey: Pixels, peak: int, area: int | None = None) -> bool:
    """Return whether a picture is black and `peak`, but for soft edges. A crop gives the `area` that it is shown in."""
    dark, bright = np.count_nonzero(grey <= _DARK * peak), np.count_nonzero(grey >= _BRIGHT * peak)
    between = grey.size - dark - bright
    return bool(between <= _MOST_GREY * min(dark, bright) and between <= _MOST_GREY_OF_PICTURE * (area or grey.size))


def could_be_mask(grey: Pixels) -> bool:
    """Return whether a video's frame is empty, or so nearly two-levelled that the others are worth a look."""
    peak = max(int(grey.max()), LEAST_VIDEO_PEAK)
    return bool(np.mean((grey > _DARK * peak) & (grey < _NEARLY_BRIGHT * peak)) <= _MOST_GREY_OF_PICTURE)


def has_white_ground(masks: Sequence[np.ndarray], cropped: bool = False) -> bool:
    """Return whether the figure is the dark part. It may fill most of a crop, but not the corners beside its head."""
    if cropped:
        return bool(np.median([mask[0, [0, -1]].mean() for mask in masks]) == 1)
    return bool(min(mask.mean() for mask in masks) > _WHITE_GROUND)


def measure_canvas(crops: Sequence[Size]) -> Size:
    """Return the size of a picture in which `place_on_canvas` has room for any of these."""
    width, height = np.max(crops, axis=0).tolist()
    return 2 * (width + round(_MARGIN * height)), height + 2 * round(_MARGIN * height)


def place_on_canvas(mask: np.ndarray, size: Size) -> np.ndarray:
    """Return a cropped figure as on a treadmill: on one floor, and centred on its upper body, which swings least."""
    canvas = np.zeros(size[::-1], bool)
    rows, columns = np.nonzero(mask)
    if rows.size:
        floor = round(size[1] * (1 + _MARGIN) / (1 + 2 * _MARGIN))
        middle = round(columns[rows <= (rows[0] + rows[-1]) / 2].mean())
        canvas[rows - rows[-1] + floor - 1, columns - middle + size[0] // 2] = True
    return canvas


def render_mask(mask: np.ndarray, size: Size) -> Pixels:
    """Return a mask as an RGB picture of this size."""
    return cv2.cvtColor(resize_picture(mask * np.uint8(255), size), cv2.COLOR_GRAY2RGB)


def resize_picture(picture: Pixels, size: Size) -> Pixels:
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
