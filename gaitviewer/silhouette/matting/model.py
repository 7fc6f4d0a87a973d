"""A colour model that separates a walker from the background and from shadows.

Each pixel is the scene, the scene in shadow, or the walker. Shadows and the walker both travel with the crop, so the
shadow's place and depth and the walker's colours at each height are learnt from the walk itself, by EM under a prior
of where any body can be.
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
_NEIGHBOURS_PX = (1.2, 2)  # sigmas across and down
_OWN_WEIGHT, _NEIGHBOURS_WEIGHT = 0.4, 0.9  # over 1 together, as neighbours are partly independent evidence
_OUTSIDE_ODDS = 0.2  # of the walker beyond the picture's edge: against, but weakly, so as not to erode the rim
_FLOOR_Y = GROUND_Y - 0.08 * BODY_PX  # below the ankles, shadows are common and sharp
_WALL_SHADOW, _FLOOR_SHADOW = 0.02, 0.15  # the chance of shadow before anything is learnt
_WALL_HARDNESS, _FLOOR_HARDNESS = 0.05, 0.5  # the chance that such a shadow has a sharp edge
_SHADOW_LIMITS = (0.005, 0.8)  # of the learnt chance, so that no pixel is decided by its place alone
_DEPTH_PRIOR = (0.25, 0.6, 1), (0.01, 1, 1.5)  # shares of the light left in shadow, and their relative densities
_GRADUAL_BELOW, _ABRUPT_ABOVE = 0.125, 0.375  # the share of a change of light that came at edges
_EDGELESS, _EDGELESS_IF_FAINT = 0.04, 0.9  # the chance that a body shows no edge, and what no contrast adds to it
_FAINT_CHANGE = 20  # `LOG_UNIT`s of contrast at which half of that is added
_TINT_VARIANCE, _TINT_PER_LUMA = 3, 0.15  # chroma's variance: its least, and its share of luma's
_SCENE_PEAK, _SHADOW_PEAK = 0.07, 0.16  # normalise the densities in three and two dimensions; near (2π)^(-n/2)
_BIN_LEAK = 0.25  # of a colour bin, to each neighbour in height and in luma: a binomial kernel
_COLOUR_MIXTURE = (0.85, 0.08, 0.06, 0.01)  # as at this height; as anywhere on the body; of any luma; of any colour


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
    shaded: Floats  # (CROP_HEIGHT, CROP_WIDTH) the chance that what is not the walker is in shadow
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
        ratio, shade = _compute_likelihoods(*crop, build_body_prior(), *self._parameters)
        odds = cv2.log(ratio)
        # Neighbours settle what a pixel's own colour leaves open; those above and below most, since bodies stand.
        neighbours = cv2.GaussianBlur(odds, (7, 11), sigmaX=_NEIGHBOURS_PX[0], sigmaY=_NEIGHBOURS_PX[1])
        return cv2.addWeighted(odds, _OWN_WEIGHT, neighbours, _NEIGHBOURS_WEIGHT, 0), shade


def _compute_bin_volumes() -> Floats:
    widths = np.diff(_CHROMA_EDGES)
    return 256 / _LUMA_BINS * np.outer(widths, widths)


def _build_initial_parameters(grey: bool) -> _Parameters:
    chroma = np.zeros(_CHROMA_BINS)
    chroma[_CHROMA_BIN[128]] = 1
    chroma = chroma if grey else np.full(_CHROMA_BINS, 1 / _CHROMA_BINS)
    colours = np.tile(np.outer(chroma, chroma) / _LUMA_BINS / _compute_bin_volumes(), (_BANDS, _LUMA_BINS, 1, 1))
    shaded = np.full((CROP_HEIGHT, CROP_WIDTH), _WALL_SHADOW, np.float32)
    shaded[round(_FLOOR_Y) :] = _FLOOR_SHADOW
    return _Parameters(shaded, colours.astype(np.float32), _build_depth_prior())


@cache
def _build_depth_prior() -> Floats:
    depths = np.interp((np.arange(_SHADE_BINS) + 0.5) / _SHADE_BINS, *_DEPTH_PRIOR)
    hard = np.where(np.arange(1, _BANDS + 1) * _BAND_PX > _FLOOR_Y, _FLOOR_HARDNESS, _WALL_HARDNESS)
    return (np.column_stack([hard, 1 - hard])[..., None] * depths / depths.mean()).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _measure_gradualness(size: Array, abrupt: Array) -> tuple[Floats, Floats]:
    gradual, faint = np.empty(size.shape, np.float32), np.empty(size.shape, np.float32)
    for y in range(CROP_HEIGHT):
        for x in range(CROP_WIDTH):
            change = np.float32(size[y, x])
            share = np.float32(abrupt[y, x]) / (change + np.float32(8))
            ramp = (np.float32(_ABRUPT_ABOVE) - share) / np.float32(_ABRUPT_ABOVE - _GRADUAL_BELOW)
            gradual[y, x] = min(max(ramp, np.float32(0)), np.float32(1))
            contrast = np.float32(1) + change * change / np.float32(_FAINT_CHANGE**2)
            faint[y, x] = np.float32(_EDGELESS) + np.float32(_EDGELESS_IF_FAINT) / contrast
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
    ratio = np.full((CROP_HEIGHT, CROP_WIDTH), _OUTSIDE_ODDS, np.float32)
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
            tint_variance = _TINT_VARIANCE + _TINT_PER_LUMA * variance
            apart = (luma - usual) ** 2 / variance + ((red - usual_red) ** 2 + (blue - usual_blue) ** 2) / tint_variance
            # Student's t with six degrees of freedom, near enough: compression gives noise long tails.
            scene = _SCENE_PEAK / (np.sqrt(variance) * tint_variance * (1 + apart / 7) ** 5)
            share, soft, alike = luma / (usual + 1e-6), gradual[y, x], faint[y, x]
            if luma < usual:
                depth = int(share * _SHADE_BINS)
                light = shaded[y, x] * ((1 - soft) * depths[band, 0, depth] + soft * depths[band, 1, depth]) / usual
            else:
                light = soft * brightening
            tint, tint_variance = (red - share * usual_red) ** 2 + (blue - share * usual_blue) ** 2, tint_variance + 2
            light *= _SHADOW_PEAK / (tint_variance * (1 + tint / tint_variance / 6) ** 4)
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
    colours = _blur_bins(_blur_bins(colours, 0), 1)
    anywhere = colours.sum(axis=0) / (colours.sum() + 1e-6)
    any_luma = anywhere.sum(axis=0) / _LUMA_BINS
    colours = colours / (colours.sum(axis=(1, 2, 3), keepdims=True) + 20)
    parts = colours, anywhere, any_luma, 1 / anywhere.size
    colours = sum(share * part for share, part in zip(_COLOUR_MIXTURE, parts, strict=True)) / _compute_bin_volumes()
    depths = depths + _USUAL_SHADOW_PX * _build_depth_prior()
    depths *= _SHADE_BINS / depths.sum(axis=(1, 2), keepdims=True)
    shaded, others = (cv2.GaussianBlur(part.sum(axis=0), (0, 0), sigmaX=6, sigmaY=2) for part in (shadow, rest))
    shaded = np.clip(shaded / (others + 1), *_SHADOW_LIMITS)
    return _Parameters(*(part.astype(np.float32) for part in (shaded, colours, depths)))


def _blur_bins(counts: Floats, axis: int) -> Floats:
    """Return a histogram with some of each bin given to either neighbour."""
    bins = np.arange(counts.shape[axis])
    before, after = (counts.take(bins + side, axis, mode="clip") for side in (-1, 1))
    return (1 - 2 * _BIN_LEAK) * counts + _BIN_LEAK * (before + after)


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
        if luma < plates[i, y, x, 0]:
            depth = int(luma / plates[i, y, x, 0] * _SHADE_BINS)
            depths[band, 0, depth] += shadow[i, y, x] * (1 - gradual[i, y, x])
            depths[band, 1, depth] += shadow[i, y, x] * gradual[i, y, x]
    return colours, depths
