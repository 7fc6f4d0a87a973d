"""The tests that a proposed walk must pass, and the quality of its masks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from gaitviewer.common.arrays import Bools, Pixels
from gaitviewer.detection.passes import FEWEST_FRAMES
from gaitviewer.detection.refusals import Refusal
from gaitviewer.detection.view_angle import STEEPEST_DEG
from gaitviewer.silhouette.assembly import WalkProposal
from gaitviewer.silhouette.obstruction import has_company, measure_spans, select_rows
from gaitviewer.silhouette.pathless import hides_angles
from gaitviewer.silhouette.step_signals import STEP_LENGTHS
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_WIDTH, GROUND_Y, Walk

SMALLEST_PX = 24  # of a person's height; a leg is then two pixels wide

# The least swing, in body heights, and regularity of each signal. On the spot no travel bears the steps out.
_TRAVELLING = {"spread": (0.008, 0.3), "feet": (0.005, 0.4), "lead": (0.025, 0.4)}
_ON_THE_SPOT = {"spread": (0.02, 0.6), "feet": (0.01, 0.7), "lead": (0.04, 0.5)}
_STEPS_BY_LEAD = 2
_LEVEL_HEAD = 0.19  # body heights; more than a head, which a mask may lose
_STEEPEST_STAIRS = 0.6
_STEPS_ON_THE_SPOT = 3  # fewer are a shifting of the feet
_STEPS_IF_POOR = 2.5  # in ragged masks, any lurch looks like a step or two
_MOST_STEPS_HZ, _BEYOND_DOUBT = 5.5, 0.8
_UPPER_BODY = slice(round(GROUND_Y - BODY_PX), round(GROUND_Y - 0.5 * BODY_PX))
_TOUCHING = 0.3  # body heights between two trunks
_PLAIN_DEG = 40
_POOR = 0.2
_CLEAN_UNCERTAINTY = 0.012
_UNUSABLE = 0.6  # such masks show what was expected, not what was there
_SHORTEST_TRAVEL = 0.35  # body heights: about one step
_LEAST_TRUNK_FILL = 0.4  # of the columns in the middle of the upper body
_WIDEST_UPPER_BODY, _LEG_WIDTHS = 0.33, (0.03, 0.36)  # body heights, on average over the rows
_GROUND_SLACK = 0.3  # body heights by which lost feet may move the ground
_STOOPING_QUANTILE = 0.8  # a fifth of the frames may have lost the head
_SHOULDERS, _HIPS = slice(0, 2), slice(2, 4)  # of the landmarks
_STEADY_LEAN, _SHOWS_LEAN = np.radians(17), 0.3  # its range, three times any walker's; and the cosine of the view
_IRREGULARITY_WEIGHT = 0.2  # a walk with no rhythm at all is just poor
_SEATED, _LOWER_LEGS = (select_rows(0.42, 0.31), select_rows(0.6, 0.5)), select_rows(0.23, 0)
_PEDAL_LIFT, _PEDAL_REACH, _KNEES_AHEAD = 0.05, 0.42, 0.07  # body heights
_THINNEST_FOOT_PX, _EXTREME = 2, 0.9
_LEAST_LEG_MOTION = 0.1  # of the legs' area, by which their pixels vary
_DUPLICATE = 0.6  # of a walk's frames; one that overlaps another for longer is the same person


def find_refusal(proposal: WalkProposal) -> Refusal | None:
    """Return why a proposal is no measurable walk, or None if it is one."""
    walk, steps = proposal.walk, proposal.rhythm
    if _is_riding(walk):
        return Refusal.RIDING
    if not _looks_human(walk) or _is_falling(walk) or _is_stooping(walk) or score_flaws(proposal) > _UNUSABLE:
        return Refusal.NO_STEPS
    if np.median(walk.scales) * BODY_PX < SMALLEST_PX:
        return Refusal.TOO_SMALL
    if hides_angles(walk):
        return Refusal.FRONTAL
    count = float(np.ptp(walk.step_phase))
    if proposal.travel is None and count < _STEPS_ON_THE_SPOT:
        return Refusal.NO_STEPS
    if count < _STEPS_IF_POOR and is_poor(proposal):
        return Refusal.NO_STEPS
    may_come_back = walk.step_signal == "lead" or np.ptp(walk.headings_deg) > STEEPEST_DEG
    if may_come_back:
        if walk.whole.sum() < FEWEST_FRAMES or count < _STEPS_BY_LEAD:
            return Refusal.TOO_SHORT
    elif abs(walk.view_deg) > STEEPEST_DEG:
        return Refusal.FRONTAL if np.ptp(walk.times_s) > 1 else Refusal.NO_STEPS
    elif walk.whole.sum() < FEWEST_FRAMES or count < 1 or (proposal.travel or 1) < _SHORTEST_TRAVEL:
        return Refusal.TOO_SHORT
    swing, regularity = (_ON_THE_SPOT if proposal.travel is None else _TRAVELLING)[walk.step_signal]
    if count / float(np.ptp(walk.times_s)) > _MOST_STEPS_HZ:  # a flicker, unless the clip is sped up
        regularity = _BEYOND_DOUBT
    stepping = steps.swing > swing and steps.regularity > regularity
    if proposal.travel is not None:  # a path may come back to where it began, but no straight one outruns its steps
        shortest = 0 if may_come_back else STEP_LENGTHS[0]
        stepping = stepping and shortest <= proposal.travel / count < STEP_LENGTHS[1]
    return None if stepping else Refusal.NO_STEPS


def is_identifiable(walk: Walk) -> bool:
    """Return whether these are the silhouettes of someone whose legs move, though no step may be counted."""
    if walk.seen.sum() < FEWEST_FRAMES or np.median(walk.scales) * BODY_PX < SMALLEST_PX or not _looks_human(walk):
        return False
    legs = _sample_masks(walk)[:, _UPPER_BODY.stop :]
    return bool(legs.std(axis=0).sum() > _LEAST_LEG_MOTION * legs.mean(axis=0).sum()) and not _is_riding(walk)


def _sample_masks(walk: Walk) -> Pixels:
    rows = np.flatnonzero(walk.whole if walk.whole.any() else np.ones(len(walk), bool))
    return walk.masks[rows[:: len(rows) // 64 + 1]]


def _looks_human(walk: Walk) -> bool:
    """Return whether there is a trunk above legs and not much else, as no shadow, car or bush has for long."""
    shape = _sample_masks(walk).mean(axis=0) / 255
    middle = round(CENTRE_X)
    trunk = shape[_UPPER_BODY, middle - 4 : middle + 4].mean()
    widths = shape.sum(axis=1) / BODY_PX
    upper, legs = widths[_UPPER_BODY].mean(), widths[_UPPER_BODY.stop : round(GROUND_Y)].mean()
    return bool(trunk > _LEAST_TRUNK_FILL and upper < _WIDEST_UPPER_BODY and _LEG_WIDTHS[0] < legs < _LEG_WIDTHS[1])


def _is_riding(walk: Walk) -> bool:
    """Return whether the knees stay ahead of the seat while both feet go round above the ground, close together."""
    solid = _sample_masks(walk) > 127
    soles = (solid.sum(axis=2) > _THINNEST_FOOT_PX)[:, ::-1].argmax(axis=1)
    lift = np.ptp(np.quantile(soles, [1 - _EXTREME, _EXTREME])) / BODY_PX
    reach = np.quantile(measure_spans(solid[:, _LOWER_LEGS].max(axis=1)), _EXTREME)
    knees, seat = (np.average(np.arange(CROP_WIDTH), weights=solid[:, at].sum(axis=(0, 1)) + 1e-9) for at in _SEATED)
    return bool(lift > _PEDAL_LIFT and reach < _PEDAL_REACH and abs(knees - seat) > _KNEES_AHEAD * BODY_PX)


def _is_falling(walk: Walk) -> bool:
    """Return whether the feet go up or down the picture more than any stairs or raised camera would make them."""
    across, down = np.ptp(walk.origins - walk.camera_shifts, axis=0)
    grown, height = BODY_PX * np.ptp(walk.scales), BODY_PX * np.median(walk.scales)
    return bool(down > _STEEPEST_STAIRS * across + _GROUND_SLACK * height and down > 3 * grown)


def _is_stooping(walk: Walk) -> bool:
    """Return whether the head leaves its level, or the trunk its lean, for much of the time, as in crouching."""
    if walk.landmarks is not None:
        across, down = (walk.landmarks[:, _HIPS] - walk.landmarks[:, _SHOULDERS]).sum(axis=1)[:, :2].T
        leans = np.arctan2(np.abs(across), down)[
            np.isfinite(down) & (np.abs(np.cos(np.radians(walk.headings_deg))) > _SHOWS_LEAN)
        ]
        if len(leans) and np.ptp(np.quantile(leans, [1 - _STOOPING_QUANTILE, _STOOPING_QUANTILE])) > _STEADY_LEAN:
            return True
    tops = (_sample_masks(walk) > 127).any(axis=2).argmax(axis=1)
    return bool(np.quantile(np.abs(GROUND_Y - tops - BODY_PX), _STOOPING_QUANTILE) > _LEVEL_HEAD * BODY_PX)


def score_flaws(proposal: WalkProposal) -> float:
    """Return the sum of uncertain pixels, flicker of head and trunk, and lack of rhythm; about 0.05 for clean masks."""
    walk = proposal.walk
    areas = walk.masks[:, _UPPER_BODY].sum(axis=(1, 2))[walk.whole].astype(float)
    flicker = np.abs(np.diff(areas, 2)).mean() / (areas.mean() + 1) if len(areas) > 2 else 1
    return float(proposal.uncertainty + flicker + _IRREGULARITY_WEIGHT * (1 - proposal.rhythm.regularity))


def is_poor(proposal: WalkProposal) -> bool:
    return score_flaws(proposal) > _POOR


def is_clean(proposal: WalkProposal) -> bool:
    """Return whether the masks are as good as the person network's would be."""
    return proposal.uncertainty < _CLEAN_UNCERTAINTY and not is_poor(proposal)


def is_plain(proposal: WalkProposal) -> bool:
    """Return whether silhouettes alone will do: one person's open steps, straight across the picture."""
    walk = proposal.walk
    is_straight = abs(walk.view_deg) < _PLAIN_DEG and not np.ptp(walk.headings_deg)
    return walk.step_signal == "spread" and is_straight and not has_company(walk, surely=False)


def resolve_overlaps(walks: Sequence[Walk]) -> list[Walk]:
    """Return the walks in order, one for each person, and unseen where two overlap."""
    kept: list[Walk] = []
    for walk in sorted(walks, key=lambda walk: -walk.seen.sum() * np.median(walk.scales)):
        if all(_find_overlap(walk, other).mean() < _DUPLICATE for other in kept):
            kept.append(walk)
    for one, other in combinations(range(len(kept)), 2):
        hidden = _find_overlap(kept[one], kept[other]), _find_overlap(kept[other], kept[one])
        for index, frames in zip((one, other), hidden, strict=True):
            if frames.any():
                kept[index] = replace(kept[index], seen=kept[index].seen & ~frames)
    return sorted(kept, key=lambda walk: (walk.first_frame, walk.origins[0, 0]))


def _find_overlap(walk: Walk, other: Walk) -> Bools:
    """Return the frames of `walk` in which `other` is on the same spot of the picture."""
    overlap = np.zeros(len(walk), bool)
    frames = np.arange(max(walk.first_frame, other.first_frame), min(walk.last_frame, other.last_frame) + 1)
    own, theirs = frames - walk.first_frame, frames - other.first_frame
    heights = BODY_PX * walk.scales[own], BODY_PX * other.scales[theirs]
    aside, lower = (walk.origins[own] - other.origins[theirs]).T
    overlap[own] = (np.abs(aside) < _TOUCHING * np.mean(heights, axis=0)) & (lower < heights[0]) & (-lower < heights[1])
    return overlap
