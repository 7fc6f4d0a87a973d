"""What `combined` knows of a walk: which way its outline faces at each height, and how that changes in a step."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Bools, Floats, Pixels
from gaitviewer.common.harmonics import solve_ridge
from gaitviewer.recognition.matchers.frames import select_seen_frames
from gaitviewer.recognition.matchers.side_view import SIZE_PX, warp_to_side_view, weigh_by_view
from gaitviewer.silhouette.step_signals import measure_leg_spread
from gaitviewer.silhouette.walk import Walk

# A bag or a coat spoils only some of these strips.
PARTS = ("head", "shoulders", "chest", "waist", "hips", "thighs", "shanks", "feet")
# Fine in height, which a change of view keeps, and coarse across, which it does not.
ROWS, _COLUMNS, _DIRECTIONS = 3 * len(PARTS), 4, 12
STATISTICS = 4  # over the frames: the mean, the deviation, and the slopes against the legs' spread and its rate
SIZE = ROWS * STATISTICS * _COLUMNS * _DIRECTIONS  # in that order, so that a strip's cues lie together

_BODY_COLUMNS, _LEG_ROWS, _HEAD_ROWS = slice(8, 56), slice(41, 62), slice(0, 8)
_CELL_PX, _MARGIN_PX = 2, 3
_SOBEL_STEP = 8 * 255  # its response, summed across an edge from 0 to 255
_FAINT = 20  # a weaker response is not worth counting
_HARDLY_ANY_PX = 0.01  # of outline in a cell
_RIDGE = 0.05  # keeps a slope small where a short walk cannot settle it
_LEAST_SPREAD = 1e-6
_AREA_SLACK, _SWOLLEN_HEAD, _FEWEST_SOUND = 0.3, 1.5, 3

# What another camera would do to a silhouette, as shifts in pixels: it broadens the trunk and shortens the stride,
# slopes the ground either way, leans the body, and moves the waist.
_BROADENING = (0.19, 0.52, 0.81, 0.94), (-0.16, 0.2, 0.2, 0.04)  # at these parts of the height
_SLOPE, _LEAN_PX, _LEAN_PIVOT, _WAIST_PX = 0.25, 3.0, 0.7, 1.2


def describe_walk(walk: Walk, with_variation: bool = True) -> Floats:
    """Return the walk's cues in the first row, (rows, SIZE). It needs neither a fitted body nor counted steps.

    The other rows are changes that say nothing of who it is: half that from the walk's start to its end, and one for
    each of the distortions that another camera would make.
    """
    frames = select_seen_frames(walk)
    masks, weights = warp_to_side_view(walk, frames), weigh_by_view(walk)[frames]
    spread = measure_leg_spread(masks, _LEG_ROWS)  # it stands in for the phase of the step
    swing, sound = np.column_stack([spread, np.gradient(spread)]), _find_sound(masks)
    masks, weights, swing = masks[sound], weights[sound], swing[sound]
    swing /= swing.std(axis=0) + _LEAST_SPREAD
    edges = _describe_frames(masks)
    whole = _summarise(edges, swing, weights)
    if not with_variation:
        return whole[None]
    half = (len(masks) + 1) // 2
    start, end = (_summarise(edges[span], swing[span], weights[span]) for span in (np.s_[:half], np.s_[-half:]))
    distorted = (np.array([cv2.remap(mask, x, y, cv2.INTER_LINEAR) for mask in masks]) for x, y in _list_distortions())
    changes = [_summarise(_describe_frames(other), swing, weights) - whole for other in distorted]
    return np.array([whole, (start - end) / 2, *changes])


def compute_edge_histograms(masks: Pixels) -> Floats:
    """Return (frames, rows, columns, directions): how many outline pixels face each way, near each point of a grid."""
    sheet = np.pad(masks, ((0, 0), (_MARGIN_PX, _MARGIN_PX), (0, 0))).reshape(-1, SIZE_PX)
    dx, dy = (
        part.reshape(len(masks), -1, SIZE_PX)[:, _MARGIN_PX:-_MARGIN_PX, _BODY_COLUMNS].astype(np.float32)
        for part in cv2.spatialGradient(cv2.GaussianBlur(sheet, (5, 5), 1))
    )
    height, width = (size // _CELL_PX for size in dx.shape[1:])
    strong = np.flatnonzero(dx * dx + dy * dy > _FAINT**2)
    row, column = np.divmod(strong, dx.shape[2])
    cells = (row // _CELL_PX * width + column // _CELL_PX) * _DIRECTIONS
    dx, dy = dx.ravel()[strong], dy.ravel()[strong]
    share, direction = np.modf(np.arctan2(dy, dx) * (_DIRECTIONS / (2 * np.pi)) + _DIRECTIONS)
    counts = np.bincount(
        np.concatenate([cells + (direction.astype(int) + turn) % _DIRECTIONS for turn in (0, 1)]),
        (np.stack([1 - share, share]) * np.hypot(dx, dy) / _SOBEL_STEP).ravel(),
        len(masks) * height * width * _DIRECTIONS,
    ).astype(np.float32)
    across = _build_pooling(width, _COLUMNS) @ counts.reshape(-1, width, _DIRECTIONS)
    pooled = _build_pooling(height, ROWS) @ across.reshape(len(masks), height, -1)
    return pooled.reshape(len(masks), ROWS, _COLUMNS, _DIRECTIONS)


def _describe_frames(masks: Pixels) -> Floats:
    """Return a row for each frame. As in the SoPF, square roots put rare directions on a level with common ones."""
    return np.sqrt(compute_edge_histograms(masks).reshape(len(masks), -1) + _HARDLY_ANY_PX)


def _summarise(edges: Floats, swing: Floats, weights: Floats) -> Floats:
    weights = weights / weights.sum()
    mean = weights @ edges
    slopes = solve_ridge(swing - weights @ swing, edges, weights, np.full(2, _RIDGE))
    statistics = np.stack([mean, np.sqrt(weights @ (edges - mean) ** 2), *slopes])
    return statistics.reshape(STATISTICS, ROWS, -1).transpose(1, 0, 2).ravel()


def _find_sound(masks: Pixels) -> Bools:
    """Return which masks are of the usual size, and not a piece of the body blown up to its full height."""
    areas, heads = masks.sum(axis=(1, 2)), masks[:, _HEAD_ROWS].sum(axis=(1, 2))
    sound = (np.abs(areas - np.median(areas)) < _AREA_SLACK * np.median(areas)) & (
        heads <= _SWOLLEN_HEAD * np.median(heads)
    )
    return sound if sound.sum() >= _FEWEST_SOUND else np.ones(len(masks), bool)


def _list_distortions() -> Floats:
    """Return (distortions, 2, SIZE_PX, SIZE_PX): the x and y from which each pixel is taken."""
    y, x = np.indices((SIZE_PX, SIZE_PX))
    up, middle = 1 - (y + 0.5) / SIZE_PX, (SIZE_PX - 1) / 2
    slope = _SLOPE * (x - middle) * (1 - up)
    broader = middle + (x - middle) / (1 + np.interp(up, *_BROADENING))
    leaning, lifted = x + _LEAN_PX * (up - _LEAN_PIVOT), y + _WAIST_PX * np.sin(np.pi * up)
    return np.array([(broader, y), (x, y - slope), (x, y + slope), (leaning, y), (x, lifted)], np.float32)


def _build_pooling(fine: int, coarse: int) -> Floats:
    """Return overlapping weights, so that an edge which moves a little changes the result a little."""
    apart = np.arange(coarse)[:, None] + 0.5 - (np.arange(fine) + 0.5) * coarse / fine
    return np.exp(-2 * apart**2).astype(np.float32)
