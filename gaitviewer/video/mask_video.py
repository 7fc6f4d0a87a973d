"""A video or GIF of ready-made silhouettes as a clip."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gaitviewer.common.arrays import Pixels
from gaitviewer.video import masks
from gaitviewer.video.clip import Size
from gaitviewer.video.file_clip import FileClip


class _Levels(NamedTuple):
    peak: int
    is_inverted: bool  # a dark figure on white


class MaskVideo(FileClip):
    is_silhouette = True

    def __init__(self, path: Path, levels: _Levels) -> None:
        super().__init__(path)
        self._levels = levels

    def frame(self, index: int, size: Size | None = None) -> Pixels:
        bright = masks.take_brightest_channel(super().frame(index)) > self._levels.peak // 2
        return masks.render_mask(bright != self._levels.is_inverted, size or self.size)


def open_file(path: Path) -> FileClip:
    """Return a video file as a clip, of silhouettes if that is what it shows."""
    clip = FileClip(path)
    levels = clip.may_be_silhouettes and _measure_levels(path, clip.fingerprint)
    return MaskVideo(path, levels) if levels else clip


@lru_cache(maxsize=8)
def _measure_levels(path: Path, _fingerprint: str) -> _Levels | None:
    """Return how the video shows its silhouettes, or None if it shows anything else."""
    greys = []
    with FileClip(path) as clip:
        for number in masks.choose_samples(len(clip)):
            greys.append(masks.take_brightest_channel(clip.frame(number)))
            if not masks.could_be_mask(greys[-1]):
                return None
    peak = max(int(grey.max()) for grey in greys)
    bright = [grey > peak // 2 for grey in greys]
    shows_a_figure = peak >= masks.LEAST_VIDEO_PEAK and any(0 < mask.mean() < 1 for mask in bright)
    if shows_a_figure and all(masks.is_two_levelled(grey, peak) for grey in greys):
        return _Levels(peak, masks.has_white_ground(bright))
    return None
