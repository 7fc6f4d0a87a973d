"""What a walk's silhouettes show of things in the way: an edge that cuts the body, a skirt, or a second figure."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from gaitviewer.common.arrays import Bools, Floats, Ints, Pixels
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, GROUND_Y, Obstruction, Walk

_SAMPLES = 48
_TOUCHING_PX = 1.5  # of the crop, from the picture's edge
_CUT_HEAD = 0.075  # body heights of outline along that edge; a crown that only touches it has less
_RIM_PX, _CUT_TRUNK = 6, 0.12  # a registered picture has a blank rim, but no crown is as broad as this
_ANKLE_PX = 8  # the lowest rows, in which feet are at several levels and cut legs all end at one
_SAME_LEVEL_PX, _FLAT = 0.5, 0.44  # and the share of those columns that end at the lowest level
_EDGE_LEVELS, _EDGE_QUANTILE = 12, 0.3  # of contrast, along most of the crop's width
_LONG_STEPS = 0.12  # body heights by which the legs open; with such steps, real feet are never both flat
_SIDE_ON_DEG = 40
_APART_QUANTILE, _OPEN_QUANTILE = 0.7, 0.9
_CLOTH, _PARTED = 0.27, 0.02  # body heights at the widest stride: more than two shins fill, and the gap between them
_HEM = 0.6  # of that width; ankles that are narrower come out from under a hem
_BAND = 0.03  # body heights; a row with less outline, on average, is hidden
_TWO_HEADS, _TWO_TRUNKS = 0.21, 0.27  # body heights across
_SLIDING, _MAYBE_SLIDING = 0.47, 0.32  # the share of the upper body's outline that comes and goes


def select_rows(highest: float, lowest: float) -> slice:
    """Return the crop's rows between two levels, given in body heights above the ground."""
    return slice(round(GROUND_Y - highest * BODY_PX), round(GROUND_Y - lowest * BODY_PX))


_HEAD, _CHEST, _UPPER_BODY = select_rows(0.98, 0.81), select_rows(0.85, 0.69), select_rows(1, 0.55)
_LEGS, _SHINS, _FEET = select_rows(0.5, 0.1), select_rows(0.23, 0.11), select_rows(0.1, 0)
_ANKLES = select_rows(0.1, 0.06)


def measure_spans(solid: Bools) -> Floats:
    """Return the distance from each row's first pixel to its last, in body heights."""
    return solid.any(axis=-1) * (solid.shape[-1] - solid.argmax(axis=-1) - solid[..., ::-1].argmax(axis=-1)) / BODY_PX


def mark_cuts(walk: Walk) -> Walk:
    """Return the walk with `in_sight`, if the picture's edge or something in front cuts off the head or the feet."""
    rows = _sample(walk, max(_SAMPLES, round(4 * np.ptp(walk.step_phase))))
    masks = walk.masks[rows]
    solid, each = masks > 127, np.arange(len(rows))
    top, bottom = solid.max(axis=2).argmax(axis=1), CROP_HEIGHT - solid.max(axis=2)[:, ::-1].argmax(axis=1)
    ceiling, floor = walk.to_crop(np.array([[0, 0], walk.picture_size], float))[rows, :, 1].T
    at_top, at_bottom = top - ceiling < _TOUCHING_PX, floor - bottom < _TOUCHING_PX
    if walk.pictures is None and np.mean(at_top & at_bottom) > 0.5:  # silhouettes that were cropped to the body
        return walk
    crown = masks[each, np.minimum(top + 1, CROP_HEIGHT - 1)].sum(axis=1) / (255 * BODY_PX)
    head = (at_top & (crown > _CUT_HEAD)) | ((top - ceiling < _RIM_PX) & (crown > _CUT_TRUNK))
    flatness, spans = _measure_flatness(masks, bottom), measure_spans(solid[:, _FEET]).max(axis=1)
    # A wall is there all along, whereas the picture's edge may cut only someone who comes closer.
    walled = _end_flat(flatness, spans) and _ends_at_a_wall(walk, rows, spans, bottom)
    cut = np.column_stack([head, (at_bottom & _end_flat(flatness[at_bottom], spans[at_bottom])) | walled])
    stride = 2 * round(len(rows) / max(float(np.ptp(walk.step_phase)), 1)) + 1
    cut = median_filter(cut, (2 * stride + 1, 1), mode="reflect")
    if not cut.any():
        return walk
    limits = np.column_stack([ceiling, np.full(len(rows), np.median(bottom)) if walled else floor])
    nearest = np.interp(np.arange(len(walk)), rows, each).round().astype(int)
    return replace(walk, in_sight=np.where(cut, limits.clip(1, CROP_HEIGHT - 1), (0, CROP_HEIGHT))[nearest])


def _measure_flatness(masks: Pixels, bottom: Ints) -> Floats:
    """Return, for each mask, the share of its lowest columns that end at one level."""
    rows = (bottom[:, None] + np.arange(-_ANKLE_PX, 1)).clip(0, CROP_HEIGHT - 1)
    lowest = masks[np.arange(len(rows))[:, None], rows] / 255
    ends = np.maximum.accumulate(lowest[:, ::-1], axis=1).sum(axis=1)
    filled = lowest.max(axis=1) > 0.5
    return (ends > ends.max(axis=1, keepdims=True) - _SAME_LEVEL_PX).sum(axis=1) / np.maximum(filled.sum(axis=1), 1)


def _end_flat(flatness: Floats, spans: Floats) -> bool:
    """Return whether both legs end at one level even when they are furthest apart, where feet are on heel and toe."""
    return bool(len(spans) and np.median(flatness[spans >= np.quantile(spans, _APART_QUANTILE)]) > _FLAT)


def _ends_at_a_wall(walk: Walk, rows: Ints, spans: Floats, bottom: Ints) -> bool:
    """Return whether a flat end is no pair of flat feet: the legs open wide, or an edge runs along it."""
    if walk.pictures is None:
        return False
    if np.ptp(np.quantile(spans, [1 - _OPEN_QUANTILE, _OPEN_QUANTILE])) > _LONG_STEPS:
        return True
    contrasts = []
    for row, end in list(zip(rows, bottom.clip(2, CROP_HEIGHT - 2), strict=True))[::4]:
        above, below = walk.pictures[row][[end - 2, end + 1]].astype(float)
        contrasts.append(np.quantile(np.abs(above - below).max(axis=1), _EDGE_QUANTILE))
    return bool(np.median(contrasts) > _EDGE_LEVELS)


def find_obstruction(walk: Walk) -> Obstruction:
    """Return what covers the limbs or is mixed up with them all along, if anything."""
    solid = walk.masks[_sample(walk)] > 127
    widths = solid.sum(axis=2) / BODY_PX
    if has_company(walk):
        return "company"
    if walk.is_cut[:, 1].mean() > 0.5:
        return ""
    if widths[:, _LEGS].mean(axis=0).min() < _BAND:
        return "band"
    gaps = (measure_spans(solid) - widths)[:, _SHINS].mean(axis=1)
    shins, ankles = (np.quantile(widths[:, rows].mean(axis=1), _OPEN_QUANTILE) for rows in (_SHINS, _ANKLES))
    is_cloth = (shins > _CLOTH or ankles < _HEM * shins) and np.quantile(gaps, _OPEN_QUANTILE) < _PARTED
    return "skirt" if is_cloth and abs(walk.view_deg) < _SIDE_ON_DEG else ""


def has_company(walk: Walk, surely: bool = True) -> bool:
    """Return whether a second head and trunk are in the outline, beside the walker's or sliding past them."""
    solid = walk.masks[_sample(walk)] > 127
    usual = solid[:, _UPPER_BODY].mean(axis=0)
    heads, trunks = (np.median(measure_spans(solid[:, rows]).mean(axis=1)) for rows in (_HEAD, _CHEST))
    slides = np.minimum(usual, 1 - usual).sum() > (_SLIDING if surely else _MAYBE_SLIDING) * usual.sum()
    return bool(slides or (heads > _TWO_HEADS and trunks > _TWO_TRUNKS and abs(walk.view_deg) < _SIDE_ON_DEG))


def _sample(walk: Walk, count: int = _SAMPLES) -> Ints:
    rows = np.flatnonzero(walk.whole if walk.whole.any() else np.ones(len(walk), bool))
    return rows[np.unique(np.linspace(0, len(rows) - 1, count).astype(int))]
