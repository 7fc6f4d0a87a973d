"""Whether what moved is a walk that can be measured, and how good its masks are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from gaitviewer.common.arrays import Bools, Pixels
from gaitviewer.silhouette.assembly import Candidate
from gaitviewer.silhouette.causes import Cause
from gaitviewer.silhouette.passes import FEWEST_FRAMES
from gaitviewer.silhouette.viewing import STEEPEST_DEG
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, GROUND_Y, Walk

SMALLEST_PX = 24  # of a person's height; a leg is then two pixels wide

_LEAST_SWING = 0.008  # body heights
_LEAST_REGULARITY = 0.3
_STEP_LENGTHS = (0.1, 1.4)  # body heights
_LEVEL_HEAD = 0.19  # body heights; more than a head, which a mask may lose
_STEEPEST_STAIRS = 0.6
_STEPS_ON_THE_SPOT = 3  # fewer are a shifting of the feet
_STEPS_IF_POOR = 2.5  # in ragged masks, any lurch looks like a step or two
_MOST_STEPS_HZ = 5.5
_UPPER_BODY = slice(round(GROUND_Y - BODY_PX), round(GROUND_Y - 0.5 * BODY_PX))
_TOUCHING = 0.3  # body heights between two trunks
_POOR = 0.2
_SPOTLESS_DOUBT = 0.012
_GUESSWORK = 0.6  # such masks show what was expected, not what was there


def refusal(candidate: Candidate) -> Cause | None:
    walk, steps = candidate.walk, candidate.rhythm
    if not _looks_human(walk) or _falls(walk) or _stoops(walk) or flaws(candidate) > _GUESSWORK:
        return Cause.NO_STEPS
    if np.median(walk.scales) * BODY_PX < SMALLEST_PX:
        return Cause.TOO_SMALL
    count = float(np.ptp(walk.step_phase))
    if candidate.travel is None and count < _STEPS_ON_THE_SPOT:
        return Cause.NO_STEPS
    if count < _STEPS_IF_POOR and is_poor(candidate):
        return Cause.NO_STEPS
    if abs(walk.view_deg) > STEEPEST_DEG and np.ptp(walk.times_s) > 1:
        return Cause.FRONTAL
    if walk.whole.sum() < FEWEST_FRAMES or count < 1 or (candidate.travel or 1) < 0.35:
        return Cause.TOO_SHORT
    stepping = steps.swing > _LEAST_SWING and steps.regularity > _LEAST_REGULARITY
    if candidate.travel is None:
        stepping = stepping and steps.swing > 2.5 * _LEAST_SWING and steps.regularity > 0.6
    else:
        stepping = stepping and _STEP_LENGTHS[0] < candidate.travel / count < _STEP_LENGTHS[1]
    plausible = count / np.ptp(walk.times_s) < _MOST_STEPS_HZ and abs(walk.view_deg) <= STEEPEST_DEG
    return None if stepping and plausible else Cause.NO_STEPS


def _some_masks(walk: Walk) -> Pixels:
    rows = np.flatnonzero(walk.whole if walk.whole.any() else np.ones(len(walk), bool))
    return walk.masks[rows[:: len(rows) // 64 + 1]]


def _looks_human(walk: Walk) -> bool:
    """A trunk above legs, and not much else: no shadow, car or patch of leaves has that for long."""
    shape = _some_masks(walk).mean(axis=0) / 255
    middle = round(CENTRE_X)
    trunk = shape[_UPPER_BODY, middle - 4 : middle + 4].mean()
    widths = shape.sum(axis=1) / BODY_PX
    upper, legs = widths[_UPPER_BODY].mean(), widths[_UPPER_BODY.stop : round(GROUND_Y)].mean()
    return bool(trunk > 0.4 and upper < 0.33 and 0.03 < legs < 0.36)


def _falls(walk: Walk) -> bool:
    """Whether the feet go up or down the picture more than any stairs or raised camera would make them."""
    across, down = np.ptp(walk.origins - walk.camera_shifts, axis=0)
    grown, height = BODY_PX * np.ptp(walk.scales), BODY_PX * np.median(walk.scales)
    return bool(down > _STEEPEST_STAIRS * across + 0.3 * height and down > 3 * grown)


def _stoops(walk: Walk) -> bool:
    """Whether the head leaves its level for much of the time, as in crouching and jumping."""
    tops = (_some_masks(walk) > 127).any(axis=2).argmax(axis=1)
    return bool(np.quantile(np.abs(GROUND_Y - tops - BODY_PX), 0.8) > _LEVEL_HEAD * BODY_PX)


def flaws(candidate: Candidate) -> float:
    """About 0.05 for clean masks: close calls, a head and trunk that change from frame to frame, and lost frames."""
    walk = candidate.walk
    areas = walk.masks[:, _UPPER_BODY].sum(axis=(1, 2))[walk.whole].astype(float)
    flicker = np.abs(np.diff(areas, 2)).mean() / (areas.mean() + 1) if len(areas) > 2 else 1
    return float(candidate.doubt + flicker + 0.2 * (1 - candidate.rhythm.regularity))


def is_poor(candidate: Candidate) -> bool:
    return flaws(candidate) > _POOR


def is_spotless(candidate: Candidate) -> bool:
    """Whether the masks are as good as the person network's would be."""
    return candidate.doubt < _SPOTLESS_DOUBT and not is_poor(candidate)


def untangled(walks: Sequence[Walk]) -> list[Walk]:
    """In order, with one walk for each person, and unseen where two overlap."""
    kept: list[Walk] = []
    for walk in sorted(walks, key=lambda walk: -walk.seen.sum() * np.median(walk.scales)):
        if all(_overlap(walk, other).mean() < 0.6 for other in kept):
            kept.append(walk)
    for one, other in combinations(range(len(kept)), 2):
        hidden = _overlap(kept[one], kept[other]), _overlap(kept[other], kept[one])
        for index, frames in zip((one, other), hidden, strict=True):
            if frames.any():
                kept[index] = replace(kept[index], seen=kept[index].seen & ~frames)
    return sorted(kept, key=lambda walk: (walk.first_frame, walk.origins[0, 0]))


def _overlap(walk: Walk, other: Walk) -> Bools:
    """The frames of `walk` in which `other` is on the same spot of the picture."""
    overlap = np.zeros(len(walk), bool)
    frames = np.arange(max(walk.first_frame, other.first_frame), min(walk.last_frame, other.last_frame) + 1)
    own, theirs = frames - walk.first_frame, frames - other.first_frame
    heights = BODY_PX * walk.scales[own], BODY_PX * other.scales[theirs]
    aside, lower = (walk.origins[own] - other.origins[theirs]).T
    overlap[own] = (np.abs(aside) < _TOUCHING * np.mean(heights, axis=0)) & (lower < heights[0]) & (-lower < heights[1])
    return overlap
