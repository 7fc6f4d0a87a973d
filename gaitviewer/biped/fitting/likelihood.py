"""Turning a walk's masks and pictures into the tables that the energy reads."""

from copy import copy
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from gaitviewer.biped.fitting import outline
from gaitviewer.biped.fitting.appearance import CANDIDATES, NO_COLOURS, estimate_colours
from gaitviewer.biped.fitting.bands import BAND_COUNT, BAND_DEPTH, BAND_Y, to_bands
from gaitviewer.biped.fitting.energy import COST_UNIT, Likelihood
from gaitviewer.biped.fitting.sampler import render_parts
from gaitviewer.biped.projection import SAGITTAL_SHARE, TILTS_SHOW_BELOW
from gaitviewer.common.arrays import Array, Floats, Ints, Pixels
from gaitviewer.common.kernels import inlined_kernel, kernel
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_HEIGHT, CROP_WIDTH, HALF_STRIDE, Walk

_COLOUR_WEIGHT = 1.0  # a pixel of quite the wrong colour against one of the right colour
_INNER_EDGE_WEIGHT = 1.2
_INNER_EDGE_LEVELS = 6.0  # a step of this many levels a pixel is half an edge
_CONTOUR_SD_PX = 2.5
_CONTOUR_WEIGHT = 0.8
_AREA_WEIGHT = 2e-4
_NEAR_PARTS = 3  # those of the nearer leg
_GOOD_TRUST = 0.6  # of the best frame's
_FURTHEST_PX = 50.0  # from the contour; the tables hold no greater cost
_COST_PER_LEVEL = np.float32(2 * COST_UNIT / 255)
_LEGS_REACH_PX = HALF_STRIDE * BODY_PX


class Observations:
    """Some frames of a walk in bands, decoded once for all the rounds of a fit."""

    def __init__(self, walk: Walk, views: Floats, frames: slice, ceiling: float = 0.0) -> None:
        """What is above the crop's row `ceiling` is treated as not filmed."""
        self.walk = walk.section(walk.first_frame + frames.start, walk.first_frame + frames.stop - 1)
        self.views = views[frames]
        corners = self.walk.to_crop(np.array([[0, 0], walk.picture_size], float))
        x, y = np.clip(np.sort(corners, axis=1), (0, ceiling), (CROP_WIDTH, CROP_HEIGHT)).transpose(2, 0, 1)
        if self.walk.in_sight is not None:
            y = y.clip(self.walk.in_sight[:, :1], self.walk.in_sight[:, 1:])
        # What was filmed: first and end column, first and end band.
        self.windows: Ints = np.hstack([np.round(x), np.searchsorted(BAND_Y, y)]).astype(np.int64)
        around_legs = np.clip(x, CENTRE_X - _LEGS_REACH_PX, CENTRE_X + _LEGS_REACH_PX)
        self.filmed = np.ptp(around_legs, axis=1) / (2 * _LEGS_REACH_PX)  # the part of the legs' usual room

    def __len__(self) -> int:
        return len(self.views)

    @cached_property
    def masks(self) -> Pixels:
        return np.array([to_bands(mask) for mask in self.walk.masks])

    def within(self, reach: Pixels) -> Self:
        """Return a copy with the masks cut down to where `reach` is 1."""
        cleaned = copy(self)
        cleaned.masks = self.masks * reach
        return cleaned

    @cached_property
    def pictures(self) -> Pixels:
        """(n, colour, band, column); empty for ready-made silhouettes."""
        pictures = np.zeros((len(self.walk.pictures or ()), 3, BAND_COUNT, CROP_WIDTH), np.uint8)
        for planes, picture in zip(pictures, self.walk.pictures or (), strict=True):
            cv2.split(to_bands(picture), list(planes))
        return pictures

    def sample_colours(self, shape: Floats, poses: Floats, frames: Ints) -> Floats:
        """Return the colours under these poses of these frames."""
        if not len(self.pictures):
            return NO_COLOURS
        return estimate_colours(
            render_parts(self.views[frames], shape, poses), self.masks[frames], self.pictures[frames]
        )

    def build_likelihood(self, colours: Floats, visibility: Floats | float = 1.0) -> Likelihood:
        """Return tables of overlap and colour. Where legs are hidden, a limb outside the silhouette costs less."""
        visibility = np.full(len(self), visibility, np.float32)
        covering = np.empty((len(self), BAND_COUNT, 2, CROP_WIDTH + 2), np.int16)
        _sum_covering_costs(
            self.masks, self.pictures, self.windows, visibility, colours, CANDIDATES, _COLOUR_WEIGHT, covering
        )
        contour, unused = np.zeros((len(self), BAND_COUNT, CROP_WIDTH + 2), np.int16), np.zeros(outline.PART_COUNT)
        areas = (
            cv2.reduce(self.masks.reshape(-1, CROP_WIDTH), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(len(self), -1)
            @ BAND_DEPTH
            / 255
        )
        return Likelihood(covering, contour, unused, areas, 0.0, self.walk.seen.astype(float), self.views)

    def build_final_likelihood(self, colours: Floats, visibility: Floats, purity: Floats) -> Likelihood:
        """Return the tables for when it is known which leg is nearer and which frames are damaged."""
        return self.with_near_leg(self.build_likelihood(colours, visibility))._replace(
            trust=purity * (1 + visibility) / 2
        )

    def with_near_leg(self, likelihood: Likelihood) -> Likelihood:
        """Return the tables with the nearer leg's own edges, which show where it passes in front of the other."""
        weights = np.zeros(outline.PART_COUNT)
        weights[:_NEAR_PARTS] = _INNER_EDGE_WEIGHT if len(self.pictures) else 0
        return likelihood._replace(contour=self._inner_edges, contour_weights=weights)

    @cached_property
    def _inner_edges(self) -> Array:
        edges = np.zeros((len(self), BAND_COUNT, CROP_WIDTH + 2), np.int16)
        _reward_inner_edges(self.pictures, self.masks, _INNER_EDGE_LEVELS, edges)
        frontal = self.views[:, SAGITTAL_SHARE] < TILTS_SHOW_BELOW  # there, neither leg stays in front
        edges[frontal] = 0
        return edges

    def build_contour_likelihood(self, saturating: bool) -> Likelihood:
        """Return tables of distance to the contour, with area. A cost that saturates lets an arm or a bag go."""
        likelihood = self.build_likelihood(NO_COLOURS)
        for table, mask in zip(likelihood.contour, (self.walk.masks > 127).view(np.uint8), strict=True):
            distance = sum(cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (mask, 1 - mask))
            gaussian = (np.minimum(distance, _FURTHEST_PX) / _CONTOUR_SD_PX) ** 2 / 2
            table[:, 1:-1] = to_bands(COST_UNIT * (1 - np.exp(-gaussian) if saturating else gaussian))
        weights = np.full(outline.PART_COUNT, _CONTOUR_WEIGHT)
        return add_area_term(likelihood._replace(contour_weights=weights, trust=np.ones(len(self))))


def pick_frames(trust: Floats, count: int, turn: int = 0) -> Ints:
    """Return up to `count` of the better frames, scattered so that they fall at all phases. Each turn gives others."""
    good = np.flatnonzero(trust >= _GOOD_TRUST * trust.max())
    golden = (np.arange(count) + turn * count) * (np.sqrt(5) - 1) / 2 % 1
    return good if len(good) <= count else np.unique(good[(golden * len(good)).astype(np.int64)])


def add_area_term(likelihood: Likelihood) -> Likelihood:
    """Return the tables with the squared difference between the body's area and the silhouette's."""
    return likelihood._replace(area_weight=_AREA_WEIGHT)


@kernel
def _sum_covering_costs(
    masks: Pixels,
    pictures: Pixels,
    windows: Ints,
    visibility: Floats,
    colours: Floats,
    candidates: Array,
    weight: float,
    sums: Array,
) -> None:
    """Write two tables for each band, the body's and the feet's. Each takes the best colour that can be there."""
    columns = masks.shape[2]
    costs, unlike = np.zeros(columns, np.int16), np.zeros(columns, np.float32)
    for frame in range(len(masks)):
        left, right, top, bottom = windows[frame]
        for band in range(masks.shape[1]):
            for table in range(2):
                known = False
                unlike[:] = 1
                for kind in range(len(colours)):
                    if candidates[band, table, kind] and colours[kind, 3]:
                        known = True
                        _apply_geman_mcclure(pictures[frame], band, colours[kind], unlike)
                colour_weight = np.float32(weight * COST_UNIT if known else 0)
                for x in range(columns):
                    overlap = np.float32(COST_UNIT) - np.float32(masks[frame, band, x]) * _COST_PER_LEVEL
                    cost = overlap + colour_weight * (unlike[x] - np.float32(0.5))
                    costs[x] = np.int16(min(cost, cost * visibility[frame]))
                # What was not filmed neither draws the body nor repels it.
                costs[: left if top <= band < bottom else columns] = 0
                costs[right:] = 0
                row, total = sums[frame, band, table], 0
                for x in range(columns):
                    row[x] = total
                    total += costs[x]
                row[columns:] = total


@inlined_kernel
def _apply_geman_mcclure(picture: Pixels, band: int, colour: Floats, least: Floats) -> None:
    red, green, blue, scale = np.float32(colour[0]), np.float32(colour[1]), np.float32(colour[2]), np.float32(colour[3])
    for x in range(len(least)):
        dr, dg, db = picture[0, band, x] - red, picture[1, band, x] - green, picture[2, band, x] - blue
        residual = np.float32(dr * dr + dg * dg + db * db)
        least[x] = min(least[x], residual / (scale * scale + residual))


@kernel
def _reward_inner_edges(pictures: Pixels, masks: Pixels, levels: float, edges: Array) -> None:
    half_edge = np.float32(12 * levels**2)  # summed over three colours, across two pixels
    for frame in range(len(pictures)):
        for band in range(masks.shape[1]):
            for x in range(masks.shape[2] - 2):
                slope = np.float32(0)
                for plane in range(3):
                    step = np.float32(pictures[frame, plane, band, x + 2]) - np.float32(pictures[frame, plane, band, x])
                    slope += step * step
                inside = np.float32(masks[frame, band, x + 1] > 0)
                edges[frame, band, x + 2] = np.int16(np.float32(-COST_UNIT) * inside * slope / (slope + half_edge))
