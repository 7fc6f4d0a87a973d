"""A kernel density of each pixel's background (Elgammal, Harwood and Davis, 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.common.kernels import inlined_kernel, kernel
from gaitviewer.detection.illumination import BLACK_OFFSET, LOG_UNIT, measure_light_change
from gaitviewer.detection.transforms import build_scaling, clear_outside, resample
from gaitviewer.video.clip import Size
from gaitviewer.video.pictures import Pictures

_SHADED, _UNTINTED, _TINTED = 1, 2, 3  # as a shadow would be; brighter or darker than that; of another colour
_LEAST_EDGE = 0.04 * LOG_UNIT
_LEAST_BANDWIDTH = 2.5  # grey levels; compression hides noise in still areas but not next to what moves
_EDGE_SLACK_PX = 0.3  # of misregistration or change of focus, which matters in proportion to the gradient
_LEAST_DENSITY = 0.4  # as a share of a kernel's peak; a passing walker leaves fewer samples than this
_SAME_SIGMAS = 3.0
_DARKEST_SHADOW = 0.55
_SATURATED = 248
_GRID = 24  # points across, for exposure
_RIM_PX = 2  # cameras leave dark lines at the picture's edge, which move with the camera and not with the scene
_SIGMA_PER_MEDIAN = 1.2  # turns a pixel's median absolute deviation into the kernel's bandwidth


class BackgroundSample(NamedTuple):
    """A frame that a background model may learn from."""

    picture: Pixels
    small: Pixels
    to_canvas: Floats  # from `small`


@dataclass(frozen=True, eq=False)
class BackgroundPlate:
    """The part of a background model that is kept for segmenting the people found with it."""

    frames: range
    to_canvas: Floats | None  # from the frame store's pictures; None on a tripod
    pictures: Pictures  # the empty scene, and the kernel's bandwidth in quarters of a grey level

    @property
    def rim_px(self) -> int:
        """The width of the picture's edge that cannot be compared with the background."""
        return 0 if self.to_canvas is None else _RIM_PX

    def crop(self, frame: int, to_frame: Floats, size: Size) -> tuple[Pixels, Floats]:
        """Return the empty scene and its noise in a crop."""
        plate, noise = _decode_plate(self)
        to_plate = to_frame if self.to_canvas is None else self.to_canvas[frame - self.frames.start] @ to_frame
        to_noise = build_scaling(get_size(plate), get_size(noise)) @ to_plate
        return resample(plate, to_plate, size, repeat_edge=True), resample(noise, to_noise, size, repeat_edge=True)


@lru_cache(maxsize=2)
def _decode_plate(background: BackgroundPlate) -> tuple[Pixels, Floats]:
    return background.pictures[0], np.maximum(
        background.pictures[1][..., 0] / np.float32(4), np.float32(_LEAST_BANDWIDTH)
    )


class BackgroundModel:
    """The background of some consecutive frames, on a canvas that holds all their views."""

    def __init__(
        self, frames: range, to_canvas: Floats | None, samples: Sequence[BackgroundSample], canvas: Size
    ) -> None:
        self.frames = frames
        self._to_canvas = to_canvas
        self._chosen = samples
        self._canvas = canvas
        rough = _compute_median(self._align([sample.small for sample in samples])[0])
        self._gains = [
            _estimate_gains(sample.small, self._warp_to_frame(rough, sample.to_canvas)) for sample in samples
        ]
        views, unseen = self._align(
            [_apply_gains(s.small, gains) for s, gains in zip(samples, self._gains, strict=True)]
        )
        self._samples, self._median = np.stack(views), _compute_median(views)
        self._grey = grey = cv2.cvtColor(self._median, cv2.COLOR_RGB2GRAY)
        deviations = [_compute_fine_difference(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), grey) for view in views]
        for deviation, outside in zip(deviations, unseen, strict=False):
            cv2.subtract(deviation, outside, deviation)
        sigma = _SIGMA_PER_MEDIAN * cv2.blur(_compute_median(deviations).astype(np.float32), (3, 3))
        self._bandwidth = np.hypot(sigma, np.float32(_LEAST_BANDWIDTH))

    def detect_foreground(self, frame: int, small: Pixels) -> Pixels:
        """Return the mask of what the background does not explain in a small picture."""
        to_canvas = np.eye(3) if self._to_canvas is None else self._to_canvas[frame - self.frames.start]
        gains = _estimate_gains(small, self._warp_to_frame(self._median, to_canvas))
        if self._to_canvas is not None:
            small = resample(_replace_rim(small), np.linalg.inv(to_canvas), self._canvas, repeat_edge=True)
        labels = np.zeros(self._bandwidth.shape, np.uint8)
        _classify(small, gains, self._median, self._samples, self._bandwidth, labels)
        left, top, width, height = cv2.boundingRect(labels)
        if width:
            part = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
            grey = cv2.cvtColor(small[part], cv2.COLOR_RGB2GRAY)
            grey = cv2.addWeighted(grey, float(gains[1]), grey, 0, BLACK_OFFSET * float(gains[1] - 1))
            labels[part] = _remove_shadows(labels[part], grey, self._grey[part].copy())
        changed = self._warp_to_frame(labels, to_canvas)
        if self._to_canvas is not None:
            clear_outside(changed, np.eye(3), get_size(changed), _RIM_PX)
        return changed

    def build_plate(self) -> BackgroundPlate:
        """Return the median of the samples at their full size, with the noise."""
        pictures = [
            _apply_gains(sample.picture, gains) for sample, gains in zip(self._chosen, self._gains, strict=True)
        ]
        grow = build_scaling(get_size(self._chosen[0].small), get_size(pictures[0]))
        to_canvas = None if self._to_canvas is None else grow @ self._to_canvas @ np.linalg.inv(grow)
        plate, noise = _compute_median(self._align(pictures)[0]), cv2.convertScaleAbs(self._bandwidth, alpha=4)
        return BackgroundPlate(self.frames, to_canvas, Pictures.of([plate, noise]))

    def _warp_to_frame(self, on_canvas: Pixels, to_canvas: Floats) -> Pixels:
        if self._to_canvas is None:
            return on_canvas
        return resample(on_canvas, to_canvas, get_size(self._chosen[0].small))

    def _align(self, pictures: list[Pixels]) -> tuple[list[Pixels], list[Pixels]]:
        """Return the samples' pictures, of any one size, on the canvas, and the masks of what each does not see.

        That part is black and white by turns, which leaves the median alone.
        """
        if self._to_canvas is None:
            return pictures, []
        grow = build_scaling(get_size(self._chosen[0].small), get_size(pictures[0]))
        canvas = round(self._canvas[0] * grow[0, 0]), round(self._canvas[1] * grow[1, 1])
        filler, full = np.zeros((canvas[1], canvas[0], 3), np.uint8), np.full(pictures[0].shape[:2], 255, np.uint8)
        views, unseen = [], []
        for picture, sample in zip(pictures, self._chosen, strict=True):
            back = grow @ np.linalg.inv(grow @ sample.to_canvas)
            unseen.append(cv2.threshold(resample(full, back, canvas), 63, 255, cv2.THRESH_BINARY_INV)[1])
            views.append(cv2.copyTo(filler, unseen[-1], resample(_replace_rim(picture), back, canvas, True)))
            cv2.bitwise_not(filler, filler, unseen[-1])
        return views, unseen


def get_size(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def _remove_shadows(labels: Pixels, grey: Pixels, scene: Pixels) -> Pixels:
    """Return the foreground without shadows, which lie flat or have soft edges as even a grey leg does not."""
    _, abrupt = measure_light_change(grey, scene)
    edged = (labels > 0) & (abrupt >= _LEAST_EDGE)
    changed = (labels == _TINTED) | ((labels == _UNTINTED) & edged)
    upright: Pixels = cv2.morphologyEx(edged.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 2), np.uint8))
    return cv2.medianBlur((changed | upright) * np.uint8(255), 3)


def _compute_fine_difference(grey: Pixels, other: Pixels) -> Pixels:
    """Return the absolute difference without its smooth part, which is a change of light."""
    difference = cv2.addWeighted(grey, 1, other, -1, 128)
    return cv2.absdiff(difference, cv2.blur(difference, (9, 9)))


def _replace_rim(picture: Pixels) -> Pixels:
    inner = picture[_RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX]
    return cv2.copyMakeBorder(inner, _RIM_PX, _RIM_PX, _RIM_PX, _RIM_PX, cv2.BORDER_REPLICATE)


def _compute_median(pictures: Sequence[Pixels]) -> Pixels:
    stacked = np.stack(pictures)
    _sort_half(stacked.reshape(len(pictures), -1))
    return stacked[len(pictures) // 2].copy()


@kernel
def _sort_half(values: Pixels) -> None:
    """Bring each column's median to its middle, by exchanges on whole blocks: thirty times `np.median`'s speed."""
    count, length = values.shape
    for start in range(0, length, 2048):
        for sweep in range(count // 2 + 1):
            for row in range(count - 1 - sweep):
                upper, lower = values[row, start : start + 2048], values[row + 1, start : start + 2048]
                for i in range(len(upper)):
                    upper[i], lower[i] = min(upper[i], lower[i]), max(upper[i], lower[i])


def _estimate_gains(picture: Pixels, reference: Pixels) -> Floats:
    """Return the gain of each channel that brings a picture to the reference's exposure."""
    step = max(picture.shape[1] // _GRID, 1)
    own, usual = (each[::step, ::step].reshape(-1, 3).T.astype(np.float32, order="C") for each in (picture, reference))
    unsaturated = np.maximum(own, usual) < _SATURATED
    gains = np.sort(np.where(unsaturated, (usual + BLACK_OFFSET) / (own + BLACK_OFFSET), np.inf))
    counts = unsaturated.sum(axis=1)
    return np.where(counts, gains[range(3), counts // 2], np.float64(1))


def _apply_gains(picture: Pixels, gains: Floats) -> Pixels:
    return cv2.transform(picture, np.column_stack([np.diag(gains), BLACK_OFFSET * (gains - 1)]))


@inlined_kernel
def _apply_gain(value: int, gain: float, usual: int) -> float:
    """Return a value corrected for exposure. One that is saturated may be any brighter."""
    exposed = min((value + BLACK_OFFSET) * gain - BLACK_OFFSET, 255.0)
    return max(exposed, float(usual)) if value >= _SATURATED else exposed


@kernel
def _classify(
    picture: Pixels, gains: Floats, median: Pixels, samples: Pixels, bandwidth: Floats, labels: Pixels
) -> None:
    """Write how each pixel that the background does not explain differs from it."""
    height, width = bandwidth.shape
    gaps, row_gains = np.empty(3 * width, np.float32), np.empty(3 * width, np.float32)
    offset = np.float32(BLACK_OFFSET)
    for i in range(3 * width):
        row_gains[i] = gains[i % 3]
    for y in range(height):
        # Most pixels are plainly the scene, which a loop simple enough to be vectorised finds first.
        row, usual_row = picture[y].ravel(), median[y].ravel()
        for i in range(3 * width):
            exposed = min((np.float32(row[i]) + offset) * row_gains[i] - offset, np.float32(255))
            gaps[i] = (exposed - np.float32(usual_row[i])) ** 2
        for x in range(width):
            if gaps[3 * x] + gaps[3 * x + 1] + gaps[3 * x + 2] < 3 * _SAME_SIGMAS**2 * bandwidth[y, x] ** 2:
                continue
            usual = median[y, x, 0], median[y, x, 1], median[y, x, 2]
            red = _apply_gain(picture[y, x, 0], gains[0], usual[0])
            green = _apply_gain(picture[y, x, 1], gains[1], usual[1])
            blue = _apply_gain(picture[y, x, 2], gains[2], usual[2])
            distance = ((red - usual[0]) ** 2 + (green - usual[1]) ** 2 + (blue - usual[2]) ** 2) / 3
            variance = bandwidth[y, x] ** 2
            across = float(median[y, min(x + 1, width - 1), 1]) - float(median[y, max(x - 1, 0), 1])
            down = float(median[min(y + 1, height - 1), x, 1]) - float(median[max(y - 1, 0), x, 1])
            variance += _EDGE_SLACK_PX**2 * (across**2 + down**2) / 4
            if distance < _SAME_SIGMAS**2 * variance:
                continue
            density = 0.0
            for sample in range(len(samples)):
                seen = samples[sample, y, x, 0], samples[sample, y, x, 1], samples[sample, y, x, 2]
                apart = ((red - seen[0]) ** 2 + (green - seen[1]) ** 2 + (blue - seen[2]) ** 2) / 3
                density += max(1 - apart / (_SAME_SIGMAS**2 * variance), 0.0)  # Epanechnikov's kernel
            if density > _LEAST_DENSITY * len(samples):
                continue
            # A shadow darkens the scene and keeps its chromaticity.
            ratio = (red + green + blue) / (float(usual[0]) + float(usual[1]) + float(usual[2]) + 1)
            tint = (red - ratio * usual[0]) ** 2 + (green - ratio * usual[1]) ** 2 + (blue - ratio * usual[2]) ** 2
            labels[y, x] = _TINTED if tint > 6 * variance else _SHADED if _DARKEST_SHADOW < ratio < 1 else _UNTINTED
