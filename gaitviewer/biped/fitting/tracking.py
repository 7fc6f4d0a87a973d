"""From a walk, and the user's double stance if there is one, to a pose in every frame."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fit import Gait
from gaitviewer.biped.fitting.confidence import estimate_confidence
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.double_stance import (
    SET_BY_HAND,
    BodyEstimate,
    fit_double_stance,
    refine_body,
    solve_drawn_body,
)
from gaitviewer.biped.fitting.facing import goes_backwards, reverse_time
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.paper_tracker import track_frame_by_frame
from gaitviewer.biped.fitting.priors import near_side_of, to_crop_targets
from gaitviewer.biped.fitting.start import Start, search_start
from gaitviewer.biped.fitting.tracker import Tracker
from gaitviewer.biped.projection import compute_views
from gaitviewer.common.arrays import Array, Floats
from gaitviewer.common.progress import Progress, silent
from gaitviewer.corrections.entries import DrawnBody
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk

_STRETCH_FRAMES = 320  # a long walk is fitted in stretches, which bounds memory and lets its cycle change
_PER_FRAME = ("views", "poses", "expected", "phase", "visibility", "purity", "confidence")


@dataclass(frozen=True, eq=False)
class Tracking:
    """The sampler's result in the crops' own terms, the near leg first."""

    walk: Walk
    gait: Gait
    stance_frame: int
    views: Floats
    shape: Floats
    colours: Floats
    poses: Floats
    expected: Floats  # the walker's own cycle at each frame
    phase: Floats  # of the near leg, in cycles from its foot strike
    visibility: Floats  # of each frame's silhouette, as in `Misfit`
    purity: Floats
    confidence: Floats

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self) if field.name != "walk"}

    @classmethod
    def from_arrays(cls, walk: Walk, arrays: Mapping[str, Array]) -> Self:
        values: dict[str, Any] = {name: array.item() if array.ndim == 0 else array for name, array in arrays.items()}
        return cls(walk, **values)


def track_body(
    walk: Walk, by_hand: DrawnBody | None = None, preset: Preset = "default", progress: Progress = silent
) -> Tracking:
    """A pure function of its arguments."""
    if goes_backwards(walk):
        return _track_in_reverse(walk, by_hand, preset, progress)
    progress(0, "Fitting the body")
    views = compute_views(walk)
    stance = solve_drawn_body(walk, views, by_hand) if by_hand else fit_double_stance(walk, views)
    first, *others = _split_stretches(walk, stance.row)
    lead = _start_lead_tracker(
        Observations(walk, views, first[0], stance.ceiling), stance._replace(row=stance.row - first[0].start), by_hand
    )
    if preset == "paper":
        return _track_as_published(walk, views, stance, lead)
    lead.search()
    if not by_hand:
        lead.settle_sides()
    lead.learn_colours()
    results: dict[str, Any] = {}
    for number, (frames, kept) in enumerate([first, *others]):
        progress((number + 0.5) / (len(others) + 1), "Fitting the body")
        tracker = _start_next_tracker(lead, Observations(walk, views, frames, stance.ceiling)) if number else lead
        for name, values in _finish(tracker).items():
            whole = results.setdefault(name, np.empty((len(walk), *values.shape[1:])))
            whole[kept] = values[kept.start - frames.start : kept.stop - frames.start]
    results["phase"] = np.maximum.accumulate(results["phase"])
    return Tracking(walk, lead.start.gait, walk.first_frame + stance.row, views, lead.shape, lead.colours, **results)


def _track_in_reverse(walk: Walk, by_hand: DrawnBody | None, preset: Preset, progress: Progress) -> Tracking:
    ends = walk.first_frame + walk.last_frame
    result = track_body(reverse_time(walk), by_hand and by_hand.changed(frame=ends - by_hand.frame), preset, progress)
    forwards: dict[str, Any] = {name: getattr(result, name)[::-1].copy() for name in _PER_FRAME}
    forwards["phase"] *= -1
    return replace(result, walk=walk, stance_frame=ends - result.stance_frame, **forwards)


def _split_stretches(walk: Walk, stance_row: int) -> list[tuple[slice, slice]]:
    """The frames to fit and those of them to keep, the stance's stretch first. They overlap so that they join."""
    cycle = count_cycle_frames(walk.step_phase / 2)
    count = -(-len(walk) // max(_STRETCH_FRAMES, int(3 * cycle)))
    ends, margin = np.linspace(0, len(walk), count + 1).astype(int).tolist(), int(cycle / 2)
    stretches = [(slice(max(a - margin, 0), min(b + margin, len(walk))), slice(a, b)) for a, b in pairwise(ends)]
    return sorted(stretches, key=lambda stretch: not stretch[1].start <= stance_row < stretch[1].stop)


def _start_lead_tracker(observed: Observations, stance: BodyEstimate, by_hand: DrawnBody | None) -> Tracker:
    """For the stretch that decides the shape, the colours, the gait and the sides."""
    walk = observed.walk
    colours = observed.colours(stance.shape, stance.pose[None], np.array([stance.row]))
    likelihood = observed.build_likelihood(colours)
    start = search_start(observed, likelihood, stance.shape)
    if not by_hand:
        return Tracker(observed, start, stance.shape.copy(), colours, likelihood, (body.HALF_BREADTH,))
    start = _match_legs(stance, start, walk)
    held = to_crop_targets(walk, by_hand.frame, by_hand.joints, near_side_of(walk))
    # How far the sole is below the ankle is learnt where the ankle was placed, and keeps the body at that height.
    shape = refine_body(walk, observed.views, stance, held=held).shape
    tracker = Tracker(
        observed, start, shape.copy(), colours, likelihood, (*SET_BY_HAND, body.FOOT_DROP), {stance.row: held}
    )
    tracker.poses[stance.row] = stance.pose
    return tracker


def _match_legs(stance: BodyEstimate, start: Start, walk: Walk) -> Start:
    """The start, or the same half a cycle on: whichever has the legs as the stance has them."""
    links = [body.NEAR_THIGH, body.NEAR_SHANK, body.FAR_THIGH, body.FAR_SHANK]

    def difference(option: Start) -> float:
        return float(np.abs(option.poses(option.phase(walk)[[stance.row]], stance.shape) - stance.pose)[0, links].sum())

    return min(start, start.with_legs_exchanged(), key=difference)


def _start_next_tracker(lead: Tracker, observed: Observations) -> Tracker:
    everything = tuple(range(len(lead.shape)))
    tracker = Tracker(
        observed, lead.start, lead.shape, lead.colours, observed.build_likelihood(lead.colours), everything
    )
    tracker.search()
    return tracker


def _finish(tracker: Tracker) -> dict[str, Floats]:
    tracker.refine()
    return {
        "poses": tracker.poses,
        "expected": tracker.expected,
        "phase": tracker.phase,
        "visibility": tracker.visibility,
        "purity": tracker.purity,
        "confidence": estimate_confidence(
            tracker.observed, tracker.shape, tracker.poses, tracker.expected, tracker.phase
        ),
    }


def _track_as_published(walk: Walk, views: Floats, stance: BodyEstimate, lead: Tracker) -> Tracking:
    """The cycle is used only to name the gait and to count phase, never to place a limb."""
    poses = track_frame_by_frame(walk, views, stance, lead.colours)
    start = _match_legs(stance, lead.start, walk)
    phase, believed = start.phase(walk), np.empty(len(walk))
    for _, kept in _split_stretches(walk, 0):
        typical = start.poses(phase[kept], stance.shape)
        believed[kept] = estimate_confidence(
            Observations(walk, views, kept), stance.shape, poses[kept], typical, phase[kept]
        )
    frame, trust = walk.first_frame + stance.row, walk.seen.astype(float)
    return Tracking(
        walk, start.gait, frame, views, stance.shape, lead.colours, poses, poses, phase, trust, trust, believed
    )
