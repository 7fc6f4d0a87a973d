"""A colour model that separates a walker from the background and from shadows.

Each pixel is the scene, the scene in shadow, or the walker. Shadows and the walker both travel with the crop, so where
each lies, the walker's colours at each height and the shadow's depth are learnt from the walk itself, by EM from a
prior of where any body can be.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.detection.illumination import measure_light_change
from gaitviewer.silhouette.matting.alpha import estimate_alpha
from gaitviewer.silhouette.matting.body_prior import build_body_prior
from gaitviewer.silhouette.matting.morphology import clean_up_mask
from gaitviewer.silhouette.matting.relighting import relight
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_WIDTH, GROUND_Y

_ROUNDS = 3
_WALL_ROWS = CROP_HEIGHT // 2  # from the top; a shadow there is not on the floor
_BAND_PX = 8  # rows that share their colours
_BANDS = CROP_HEIGHT // _BAND_PX
_LUMA_BINS = 32
_CHROMA_EDGES = np.array([0, 58, 78, 96, 108, 116, 122, 126, 131, 135, 141, 149, 161, 179, 199, 256])  # fine near grey
_CHROMA_BIN = np.searchsorted(_CHROMA_EDGES, np.arange(256), side="right") - 1
_CHROMA_BINS = len(_CHROMA_EDGES) - 1
_SHADE_BINS = 20
_EDGE_SLACK_PX = 0.2
_CORE_NOISE = 0.75  # of the kernel's bandwidth; the density's long tails hold the rest
_USUAL_SHADOW_PX = 100  # pixels' worth of belief in the usual depths, lest dark clothes be learnt as a shadow
_BRIGHTENING = 0.02  # for each grey level, against the chance of a wall shadow: light that dims in patches also swells
_BEYOND_REACH = 0.002  # the chance of the walker below which a pixel is not looked at
_SUREST = 5.0  # log odds; no single pixel outvotes its neighbours by more


class MattingInput(NamedTuple):
    """One frame's crop beside the background."""

    picture: Pixels  # (CROP_HEIGHT, CROP_WIDTH, 3) YCrCb
    plate: Pixels  # the empty scene behind it, in the same light
    noise: Floats  # in grey levels; 0 outside the picture
    gradual: Floats  # 1 where the picture's difference from the plate has no edge around it, as with a soft shadow
    faint: Floats  # the same as expected of a walker, whose edges show only if they differ enough

    @classmethod
    def from_rgb(cls, picture: Pixels, plate: Pixels, noise: Floats) -> "MattingInput":
        """Relight the plate, and measure how gradually the picture departs from it."""
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
        plate = relight(picture, cv2.cvtColor(plate, cv2.COLOR_RGB2YCrCb), noise, build_body_prior())
        size, abrupt = measure_light_change(cv2.extractChannel(picture, 0), cv2.extractChannel(plate, 0))
        return cls(picture, plate, noise, *_measure_gradualness(size, abrupt))


class _Parameters(NamedTuple):
    body: Floats  # (CROP_HEIGHT, CROP_WIDTH) the chance of the walker
    shaded: Floats  # the chance that what is not the walker is in shadow
    colours: Floats  # (_BANDS, luma, chroma, chroma) the walker's density
    depths: Floats  # (_BANDS, 2, _SHADE_BINS) the density of a hard and of a soft shadow's share of the light


class MattingModel:
    """The appearance of a walker and their shadow, learnt from some frames of the walk."""

    def __init__(self, examples: Sequence[MattingInput]) -> None:
        stacked = MattingInput(*(np.stack(part) for part in zip(*examples, strict=True)))
        self._parameters = _build_initial_parameters(grey=bool(np.ptp(stacked.picture[:, ::4, ::4, 1:]) < 8))
        for _ in range(_ROUNDS):
            odds, shade = (np.stack(part) for part in zip(*map(self._classify, examples), strict=True))
            self._parameters = _update_parameters(stacked, odds, shade)

    def segment(self, crop: MattingInput) -> tuple[Pixels, float]:
        """Return a frame's mask, and the share of it that is uncertain."""
        odds, _ = self._classify(crop)
        solid = clean_up_mask(odds, build_body_prior())
        unsure = cv2.erode(cv2.inRange(odds, -2, 2), np.ones((2, 2), np.uint8))
        uncertainty = cv2.countNonZero(unsure) / max(cv2.countNonZero(solid), 1)
        around = cv2.boxFilter(solid, -1, (3, 3), normalize=False)
        return estimate_alpha(crop.picture, crop.plate, solid, around, crop.noise), uncertainty

    def _classify(self, crop: MattingInput) -> tuple[Array, Floats]:
        """Return the log odds of the walker, and the chance of shadow otherwise."""
        ratio, shade = _compute_likelihoods(*crop, *self._parameters)
        odds = cv2.log(ratio)
        # In a clear scene an uncertain pixel is more likely the walker; among wall shadows, a shadow.
        leaning = max(0.3 - 6 * cv2.mean(self._parameters.shaded[:_WALL_ROWS])[0], -0.3)
        # Neighbours settle what a pixel's own colour leaves open; those above and below most, since bodies stand.
        return cv2.addWeighted(odds, 0.4, cv2.GaussianBlur(odds, (7, 11), sigmaX=1.2, sigmaY=2), 0.9, leaning), shade


def _compute_bin_volumes() -> Floats:
    widths = np.diff(_CHROMA_EDGES)
    return 256 / _LUMA_BINS * np.outer(widths, widths)


def _build_initial_parameters(grey: bool) -> _Parameters:
    chroma = np.zeros(_CHROMA_BINS)
    chroma[_CHROMA_BIN[128]] = 1
    chroma = chroma if grey else np.full(_CHROMA_BINS, 1 / _CHROMA_BINS)
    colours = np.tile(np.outer(chroma, chroma) / _LUMA_BINS / _compute_bin_volumes(), (_BANDS, _LUMA_BINS, 1, 1))
    shaded = np.full((CROP_HEIGHT, CROP_WIDTH), 0.02, np.float32)
    shaded[round(GROUND_Y - 0.08 * BODY_PX) :] = 0.15
    return _Parameters(build_body_prior(), shaded, colours.astype(np.float32), _build_depth_prior())


@cache
def _build_depth_prior() -> Floats:
    depths = np.interp((np.arange(_SHADE_BINS) + 0.5) / _SHADE_BINS, (0.25, 0.6, 1), (0.01, 1, 1.5))
    hard = np.where(np.arange(1, _BANDS + 1) * _BAND_PX > GROUND_Y - 0.08 * BODY_PX, 0.5, 0.05)  # sharp near the feet
    return (np.column_stack([hard, 1 - hard])[..., None] * depths / depths.mean()).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _measure_gradualness(size: Array, abrupt: Array) -> tuple[Floats, Floats]:
    gradual, faint = np.empty(size.shape, np.float32), np.empty(size.shape, np.float32)
    for y in range(CROP_HEIGHT):
        for x in range(CROP_WIDTH):
            change = np.float32(size[y, x])
            share = np.float32(abrupt[y, x]) / (change + np.float32(8))
            gradual[y, x] = min(max(np.float32(1.5) - np.float32(4) * share, np.float32(0)), np.float32(1))
            faint[y, x] = np.float32(0.04) + np.float32(0.9 * 400) / (np.float32(400) + change * change)
    return gradual, faint


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _compute_likelihoods(
    picture: Pixels,
    plate: Pixels,
    noise: Floats,
    gradual: Floats,
    faint: Floats,
    body: Floats,
    shaded: Floats,
    colours: Floats,
    depths: Floats,
) -> tuple[Floats, Floats]:
    """Return each pixel's odds of being the walker, and its chance of shadow otherwise."""
    ratio = np.full((CROP_HEIGHT, CROP_WIDTH), 0.2, np.float32)
    shade = np.zeros((CROP_HEIGHT, CROP_WIDTH), np.float32)
    brightening = _BRIGHTENING * shaded[:_WALL_ROWS].mean()
    for y in range(CROP_HEIGHT):
        band = y // _BAND_PX
        for x in range(CROP_WIDTH):
            if body[y, x] < _BEYOND_REACH:
                ratio[y, x], shade[y, x] = np.exp(-_SUREST), picture[y, x, 0] + 3 * noise[y, x] < plate[y, x, 0]
                continue
            if noise[y, x] == 0:
                continue
            luma, red, blue = float(picture[y, x, 0]), picture[y, x, 1] - 128.0, picture[y, x, 2] - 128.0
            usual, usual_red, usual_blue = float(plate[y, x, 0]), plate[y, x, 1] - 128.0, plate[y, x, 2] - 128.0
            across = float(plate[y, min(x + 1, CROP_WIDTH - 1), 0]) - float(plate[y, max(x - 1, 0), 0])
            down = float(plate[min(y + 1, CROP_HEIGHT - 1), x, 0]) - float(plate[max(y - 1, 0), x, 0])
            variance = (_CORE_NOISE * noise[y, x]) ** 2 + _EDGE_SLACK_PX**2 * (across**2 + down**2) / 4
            tint_variance = 3 + 0.15 * variance + 0.004 * (usual_red**2 + usual_blue**2)
            apart = (luma - usual) ** 2 / variance + ((red - usual_red) ** 2 + (blue - usual_blue) ** 2) / tint_variance
            # Student's t with six degrees of freedom, near enough: compression gives noise long tails.
            scene = 0.07 / (np.sqrt(variance) * tint_variance * (1 + apart / 7) ** 5)
            share, soft, alike = luma / (usual + 1e-3), gradual[y, x], faint[y, x]
            if luma < usual:
                depth = int(share * _SHADE_BINS)
                light = shaded[y, x] * ((1 - soft) * depths[band, 0, depth] + soft * depths[band, 1, depth]) / usual
            else:
                light = soft * brightening
            tint, tint_variance = (red - share * usual_red) ** 2 + (blue - share * usual_blue) ** 2, tint_variance + 2
            light *= 0.16 / (tint_variance * (1 + tint / tint_variance / 6) ** 4)
            light /= (1 - soft) * (1 - alike) + soft * alike
            other = (1 - shaded[y, x]) * scene + light + 2e-9
            grey = picture[y, x, 0] // (256 // _LUMA_BINS)
            walker = colours[band, grey, _CHROMA_BIN[picture[y, x, 1]], _CHROMA_BIN[picture[y, x, 2]]]
            odds = body[y, x] * walker / ((1 - body[y, x]) * other)
            ratio[y, x] = min(max(odds, np.exp(-_SUREST)), np.exp(_SUREST))
            shade[y, x] = light / other if luma < usual else 0
    return ratio, shade


def _update_parameters(crops: MattingInput, odds: Floats, shade: Floats) -> _Parameters:
    """Return the parameters that suit these classifications: the M step."""
    inside = crops.noise > 0
    walker = inside / (1 + np.exp(-odds))
    rest = inside - walker
    shadow = rest * shade
    trusted = walker * (odds > 0) * np.minimum(build_body_prior() * 10, 1)
    colours, depths = _count_histograms(crops.picture, crops.plate, crops.gradual, trusted, shadow)
    colours = _blur_bins(_blur_bins(colours, 0, 0.25), 1, 0.25)
    colours = _blur_bins(_blur_bins(colours, 2, 0.08), 3, 0.08)
    anywhere = colours.sum(axis=0) / (colours.sum() + 1e-6)
    any_luma = anywhere.sum(axis=0) / _LUMA_BINS
    colours = colours / (colours.sum(axis=(1, 2, 3), keepdims=True) + 20)
    colours = (0.85 * colours + 0.08 * anywhere + 0.06 * any_luma + 0.01 / anywhere.size) / _compute_bin_volumes()
    depths = _blur_bins(_blur_bins(depths, 0, 0.25), 2, 0.15) + _USUAL_SHADOW_PX * _build_depth_prior()
    depths *= _SHADE_BINS / depths.sum(axis=(1, 2), keepdims=True)
    seen = cv2.GaussianBlur(walker.sum(axis=0) / (inside.sum(axis=0) + 1e-3), (0, 0), 1.5)
    body = np.clip(0.7 * build_body_prior() + 0.3 * np.minimum(seen, 6 * build_body_prior()), 0, 0.95)
    shaded, others = (cv2.GaussianBlur(part.sum(axis=0), (0, 0), sigmaX=6, sigmaY=2) for part in (shadow, rest))
    shaded = np.clip(shaded / (others + 1), 0.005, 0.8)
    return _Parameters(*(part.astype(np.float32) for part in (body, shaded, colours, depths)))


def _blur_bins(counts: Floats, axis: int, share: float) -> Floats:
    """Return a histogram with this share of each bin given to either neighbour."""
    bins = np.arange(counts.shape[axis])
    before, after = (counts.take(bins + side, axis, mode="clip") for side in (-1, 1))
    return (1 - 2 * share) * counts + share * (before + after)


@njit(cache=True, nogil=True)
def _count_histograms(
    pictures: Pixels, plates: Pixels, gradual: Floats, walker: Floats, shadow: Floats
) -> tuple[Floats, Floats]:
    colours = np.zeros((_BANDS, _LUMA_BINS, _CHROMA_BINS, _CHROMA_BINS), np.float32)
    depths = np.zeros((_BANDS, 2, _SHADE_BINS), np.float32)
    for i, y, x in np.ndindex(walker.shape):
        band, luma = y // _BAND_PX, pictures[i, y, x, 0]
        if walker[i, y, x]:
            red, blue = _CHROMA_BIN[pictures[i, y, x, 1]], _CHROMA_BIN[pictures[i, y, x, 2]]
            colours[band, luma // (256 // _LUMA_BINS), red, blue] += walker[i, y, x]
        if shadow[i, y, x] > 0.01 and luma < plates[i, y, x, 0]:
            depth = int(luma / plates[i, y, x, 0] * _SHADE_BINS)
            depths[band, 0, depth] += shadow[i, y, x] * (1 - gradual[i, y, x])
            depths[band, 1, depth] += shadow[i, y, x] * gradual[i, y, x]
    return colours, depths
