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

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.common.kernels import kernel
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
_CHROMA_BIN = np.searchsorted(_CHROMA_EDGES, np.arange(256), side="right").astype(np.uint8) - 1
_CHROMA_BINS = len(_CHROMA_EDGES) - 1
_SHADE_BINS = 20
_EDGE_SLACK_PX = 0.2
_CORE_NOISE = 0.75  # of the kernel's bandwidth; the density's long tails hold the rest
_USUAL_SHADOW_PX = 100  # pixels' worth of belief in the usual depths, lest dark clothes be learnt as a shadow
_BRIGHTENING = 0.02  # for each grey level, against the chance of a wall shadow: light that dims in patches also swells
_NO_SHADOW = 0.01  # a smaller chance is not counted
_BEYOND_REACH = 0.002  # the chance of the walker below which a pixel is not looked at
_LEAST_ODDS = np.float32(np.exp(-5))  # so that no single pixel outvotes its neighbours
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
    """One frame's crop beside the background. Those that the model does not learn from may be narrower."""

    picture: Pixels  # (CROP_HEIGHT, CROP_WIDTH, 3) YCrCb
    plate: Pixels  # the empty scene behind it, in the same light
    noise: Floats  # in grey levels; 0 outside the picture
    gradual: Floats  # 1 where the picture's difference from the plate has no edge around it, as with a soft shadow
    faint: Floats  # the same as expected of a walker, whose edges show only if they differ enough

    @classmethod
    def from_rgb(cls, picture: Pixels, plate: Pixels, noise: Floats) -> "MattingInput":
        """Relight the plate, and measure how gradually the picture departs from it."""
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
        plate = relight(picture, cv2.cvtColor(plate, cv2.COLOR_RGB2YCrCb), noise, build_body_prior(noise.shape[1]))
        size, abrupt = measure_light_change(cv2.extractChannel(picture, 0), cv2.extractChannel(plate, 0))
        return cls(picture, plate, noise, *_measure_gradualness(size, abrupt))


class _Parameters(NamedTuple):
    shaded: Floats  # (CROP_HEIGHT, CROP_WIDTH) the chance that what is not the walker is in shadow
    colours: Floats  # (_BANDS, luma, chroma, chroma) the walker's density
    depths: Floats  # (_BANDS, 2, _SHADE_BINS) the density of a hard and of a soft shadow's share of the light
    brightening: float  # the density of light that swells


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
        solid = clean_up_mask(odds, build_body_prior(odds.shape[1]))
        unsure = cv2.erode(cv2.inRange(odds, -2, 2), np.ones((2, 2), np.uint8))
        uncertainty = cv2.countNonZero(unsure) / max(cv2.countNonZero(solid), 1)
        return estimate_alpha(crop.picture, crop.plate, solid, crop.noise), uncertainty

    def _classify(self, crop: MattingInput) -> tuple[Array, Floats]:
        """Return the log odds of the walker, and the chance of shadow otherwise."""
        (shaded, *others), width = self._parameters, crop.noise.shape[1]
        shaded = np.ascontiguousarray(shaded[:, (CROP_WIDTH - width) // 2 : (CROP_WIDTH + width) // 2])
        ratio, shade = _compute_likelihoods(*crop, build_body_prior(width), shaded, *others)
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
    return _Parameters(shaded, colours.astype(np.float32), _build_depth_prior(), _BRIGHTENING * _WALL_SHADOW)


@cache
def _build_depth_prior() -> Floats:
    depths = np.interp((np.arange(_SHADE_BINS) + 0.5) / _SHADE_BINS, *_DEPTH_PRIOR)
    hard = np.where(np.arange(1, _BANDS + 1) * _BAND_PX > _FLOOR_Y, _FLOOR_HARDNESS, _WALL_HARDNESS)
    return (np.column_stack([hard, 1 - hard])[..., None] * depths / depths.mean()).astype(np.float32)


@kernel
def _measure_gradualness(size: Array, abrupt: Array) -> tuple[Floats, Floats]:
    width = size.shape[1]
    gradual, faint = np.empty(size.shape, np.float32), np.empty(size.shape, np.float32)
    for y in range(CROP_HEIGHT):
        for x in range(width):
            change = np.float32(size[y, x])
            share = np.float32(abrupt[y, x]) / (change + np.float32(8))
            ramp = (np.float32(_ABRUPT_ABOVE) - share) / np.float32(_ABRUPT_ABOVE - _GRADUAL_BELOW)
            gradual[y, x] = min(max(ramp, np.float32(0)), np.float32(1))
            contrast = np.float32(1) + change * change / np.float32(_FAINT_CHANGE**2)
            faint[y, x] = np.float32(_EDGELESS) + np.float32(_EDGELESS_IF_FAINT) / contrast
    return gradual, faint


@kernel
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
    brightening: float,
) -> tuple[Floats, Floats]:
    """Return each pixel's odds of being the walker, and its chance of shadow otherwise."""
    width = noise.shape[1]
    ratio, shade = np.empty(noise.shape, np.float32), np.empty(noise.shape, np.float32)
    # Looking things up comes first, so that the arithmetic is a loop of its own, which is vectorised.
    row = np.empty((9, width), np.float32)
    luma, red, blue, usual, usual_red, usual_blue = row[0], row[1], row[2], row[3], row[4], row[5]
    slopes, depth_densities, walker = row[6], row[7], row[8]
    one = np.float32(1)
    for y in range(CROP_HEIGHT):
        band, above, below, first, end = y // _BAND_PX, max(y - 1, 0), min(y + 1, CROP_HEIGHT - 1), width, 0
        for x in range(width):
            ratio[y, x], shade[y, x] = _LEAST_ODDS, picture[y, x, 0] + np.float32(3) * noise[y, x] < plate[y, x, 0]
            if body[y, x] >= _BEYOND_REACH:
                first, end = min(first, x), x + 1
        for x in range(np.uint64(first), np.uint64(end)):
            luma[x], red[x], blue[x] = picture[y, x, 0], picture[y, x, 1] - 128, picture[y, x, 2] - 128
            usual[x], usual_red[x], usual_blue[x] = plate[y, x, 0], plate[y, x, 1] - 128, plate[y, x, 2] - 128
            left, right = np.maximum(np.int64(x) - 1, 0), np.minimum(np.int64(x) + 1, width - 1)
            across, down = (
                plate[y, right, 0] - np.float32(plate[y, left, 0]),
                plate[below, x, 0] - np.float32(plate[above, x, 0]),
            )
            slopes[x] = across * across + down * down
            depth = np.uint32(min(luma[x] / (usual[x] + np.float32(1e-3)) * _SHADE_BINS, _SHADE_BINS - 1))
            depth_densities[x] = (one - gradual[y, x]) * depths[band, 0, depth] + gradual[y, x] * depths[band, 1, depth]
            grey = picture[y, x, 0] // np.uint8(256 // _LUMA_BINS)
            walker[x] = colours[band, grey, _CHROMA_BIN[picture[y, x, 1]], _CHROMA_BIN[picture[y, x, 2]]]
        noises, softs, alikes, bodies, shadeds = noise[y], gradual[y], faint[y], body[y], shaded[y]
        ratios, shades = ratio[y], shade[y]
        for x in range(np.uint64(first), np.uint64(end)):
            variance = np.float32(_CORE_NOISE**2) * noises[x] ** 2 + np.float32(_EDGE_SLACK_PX**2 / 4) * slopes[x]
            variance += np.float32(1e-3)
            tint_variance = np.float32(_TINT_VARIANCE) + np.float32(_TINT_PER_LUMA) * variance
            apart = ((red[x] - usual_red[x]) ** 2 + (blue[x] - usual_blue[x]) ** 2) / tint_variance
            apart += (luma[x] - usual[x]) ** 2 / variance
            # Student's t with six degrees of freedom, near enough: compression gives noise long tails.
            scene = np.float32(_SCENE_PEAK) / (np.sqrt(variance) * tint_variance * (one + apart / np.float32(7)) ** 5)
            share, soft, alike, is_darker = (
                luma[x] / (usual[x] + np.float32(1e-3)),
                softs[x],
                alikes[x],
                luma[x] < usual[x],
            )
            darkening = shadeds[x] * depth_densities[x] / max(usual[x], one)
            light = darkening if is_darker else soft * np.float32(brightening)
            tint = min((red[x] - share * usual_red[x]) ** 2 + (blue[x] - share * usual_blue[x]) ** 2, np.float32(1e6))
            tint_variance += np.float32(2)
            light *= np.float32(_SHADOW_PEAK) / (tint_variance * (one + tint / tint_variance / np.float32(6)) ** 4)
            light /= (one - soft) * (one - alike) + soft * alike
            other = (one - shadeds[x]) * scene + light + np.float32(2e-9)
            odds = min(max(bodies[x] * walker[x] / ((one - bodies[x]) * other), _LEAST_ODDS), one / _LEAST_ODDS)
            ratios[x] = odds if noises[x] else np.float32(_OUTSIDE_ODDS)
            shades[x] = light / other * np.float32(is_darker & (noises[x] > 0))
    return ratio, shade


def _update_parameters(crops: MattingInput, odds: Floats, shade: Floats) -> _Parameters:
    """Return the parameters that suit these classifications: the M step."""
    inside = crops.noise > 0
    walker = inside / (1 + np.exp(-odds))
    rest = inside - walker
    shadow = rest * shade
    trusted = walker * (odds > 0) * np.minimum(build_body_prior() * 10, 1)
    colours: Array = np.zeros((_BANDS, _LUMA_BINS, _CHROMA_BINS, _CHROMA_BINS), np.float32)
    depths: Array = np.zeros((_BANDS, 2, _SHADE_BINS), np.float32)
    _count_histograms(crops.picture, crops.plate, crops.gradual, trusted, shadow, colours, depths)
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
    brightening = _BRIGHTENING * float(shaded[:_WALL_ROWS].mean())
    return _Parameters(shaded.astype(np.float32), colours.astype(np.float32), depths.astype(np.float32), brightening)


def _blur_bins(counts: Floats, axis: int) -> Floats:
    """Return a histogram with some of each bin given to either neighbour."""
    bins = np.arange(counts.shape[axis])
    before, after = (counts.take(bins + side, axis, mode="clip") for side in (-1, 1))
    return (1 - 2 * _BIN_LEAK) * counts + _BIN_LEAK * (before + after)


@kernel
def _count_histograms(
    pictures: Pixels, plates: Pixels, gradual: Floats, walker: Floats, shadow: Floats, colours: Floats, depths: Floats
) -> None:
    for i in range(len(walker)):
        for y in range(CROP_HEIGHT):
            band = y // _BAND_PX
            for x in range(CROP_WIDTH):
                luma = pictures[i, y, x, 0]
                if walker[i, y, x]:
                    red, blue = _CHROMA_BIN[pictures[i, y, x, 1]], _CHROMA_BIN[pictures[i, y, x, 2]]
                    colours[band, luma // (256 // _LUMA_BINS), red, blue] += walker[i, y, x]
                if (shadow[i, y, x] > _NO_SHADOW) & (luma < plates[i, y, x, 0]):
                    depth = int(luma / plates[i, y, x, 0] * _SHADE_BINS)
                    depths[band, 0, depth] += shadow[i, y, x] * (1 - gradual[i, y, x])
                    depths[band, 1, depth] += shadow[i, y, x] * gradual[i, y, x]
