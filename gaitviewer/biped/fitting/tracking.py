"""From a walk, and the user's double stance if there is one, to a pose in every frame."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fit import Gait
from gaitviewer.biped.fitting.confidence import confidence
from gaitviewer.biped.fitting.cycle import frames_per_cycle
from gaitviewer.biped.fitting.double_stance import SET_BY_HAND, Posture, automatic_stance, refined, stance_by_hand
from gaitviewer.biped.fitting.facing import goes_backwards, reverse_time
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.paper_tracker import track_frame_by_frame
from gaitviewer.biped.fitting.priors import near_side_of, placed_joints
from gaitviewer.biped.fitting.start import Start, best_start
from gaitviewer.biped.fitting.tracker import Tracker
from gaitviewer.biped.projection import views_of
from gaitviewer.common.arrays import Array, Floats
from gaitviewer.common.progress import Progress, silent
from gaitviewer.corrections.entries import DrawnBody
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk

_STRETCH_FRAMES = 320  # a long walk is fitted in stretches, which bounds memory and lets its cycle change
_PER_FRAME = ("views", "poses", "expected", "phase", "wholeness", "cleanness", "confidence")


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
    wholeness: Floats  # of each frame's silhouette, as in `Misfit`
    cleanness: Floats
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
        return _tracked_in_reverse(walk, by_hand, preset, progress)
    progress(0, "Fitting the body")
    views = views_of(walk)
    stance = stance_by_hand(walk, views, by_hand) if by_hand else automatic_stance(walk, views)
    first, *others = _stretches(walk, stance.row)
    lead = _lead_tracker(
        Observations(walk, views, first[0], stance.ceiling), stance._replace(row=stance.row - first[0].start), by_hand
    )
    if preset == "paper":
        return _as_published(walk, views, stance, lead)
    lead.search()
    if not by_hand:
        lead.settle_sides()
    lead.learn_colours()
    results: dict[str, Any] = {}
    for number, (frames, kept) in enumerate([first, *others]):
        progress((number + 0.5) / (len(others) + 1), "Fitting the body")
        tracker = _following(lead, Observations(walk, views, frames, stance.ceiling)) if number else lead
        for name, values in _results(tracker).items():
            whole = results.setdefault(name, np.empty((len(walk), *values.shape[1:])))
            whole[kept] = values[kept.start - frames.start : kept.stop - frames.start]
    results["phase"] = np.maximum.accumulate(results["phase"])
    return Tracking(walk, lead.start.gait, walk.first_frame + stance.row, views, lead.shape, lead.colours, **results)


def _tracked_in_reverse(walk: Walk, by_hand: DrawnBody | None, preset: Preset, progress: Progress) -> Tracking:
    ends = walk.first_frame + walk.last_frame
    result = track_body(reverse_time(walk), by_hand and by_hand.changed(frame=ends - by_hand.frame), preset, progress)
    forwards: dict[str, Any] = {name: getattr(result, name)[::-1].copy() for name in _PER_FRAME}
    forwards["phase"] *= -1
    return replace(result, walk=walk, stance_frame=ends - result.stance_frame, **forwards)


def _stretches(walk: Walk, stance_row: int) -> list[tuple[slice, slice]]:
    """The frames to fit and those of them to keep, the stance's stretch first. They overlap so that they join."""
    cycle = frames_per_cycle(walk.step_phase / 2)
    count = -(-len(walk) // max(_STRETCH_FRAMES, int(3 * cycle)))
    ends, margin = np.linspace(0, len(walk), count + 1).astype(int).tolist(), int(cycle / 2)
    stretches = [(slice(max(a - margin, 0), min(b + margin, len(walk))), slice(a, b)) for a, b in pairwise(ends)]
    return sorted(stretches, key=lambda stretch: not stretch[1].start <= stance_row < stretch[1].stop)


def _lead_tracker(footage: Observations, stance: Posture, by_hand: DrawnBody | None) -> Tracker:
    """For the stretch that decides the shape, the colours, the gait and the sides."""
    walk = footage.walk
    colours = footage.colours(stance.shape, stance.pose[None], np.array([stance.row]))
    evidence = footage.evidence(colours)
    start = best_start(footage, evidence, stance.shape)
    if not by_hand:
        return Tracker(footage, start, stance.shape.copy(), colours, evidence, (body.HALF_BREADTH,))
    start = _nearest_to(stance, start, walk)
    held = placed_joints(walk, by_hand.frame, by_hand.joints, near_side_of(walk))
    # How far the sole is below the ankle is learnt where the ankle was placed, and keeps the body at that height.
    shape = refined(walk, footage.views, stance, held=held).shape
    tracker = Tracker(
        footage, start, shape.copy(), colours, evidence, (*SET_BY_HAND, body.FOOT_DROP), {stance.row: held}
    )
    tracker.poses[stance.row] = stance.pose
    return tracker


def _nearest_to(stance: Posture, start: Start, walk: Walk) -> Start:
    """The start, or the same half a cycle on: whichever has the legs as the stance has them."""
    links = [body.NEAR_THIGH, body.NEAR_SHANK, body.FAR_THIGH, body.FAR_SHANK]

    def difference(option: Start) -> float:
        return float(np.abs(option.poses(option.phase(walk)[[stance.row]], stance.shape) - stance.pose)[0, links].sum())

    return min(start, start.with_legs_exchanged(), key=difference)


def _following(lead: Tracker, footage: Observations) -> Tracker:
    everything = tuple(range(len(lead.shape)))
    tracker = Tracker(footage, lead.start, lead.shape, lead.colours, footage.evidence(lead.colours), everything)
    tracker.search()
    return tracker


def _results(tracker: Tracker) -> dict[str, Floats]:
    tracker.refine()
    return {
        "poses": tracker.poses,
        "expected": tracker.expected,
        "phase": tracker.phase,
        "wholeness": tracker.wholeness,
        "cleanness": tracker.cleanness,
        "confidence": confidence(tracker.footage, tracker.shape, tracker.poses, tracker.expected, tracker.phase),
    }


def _as_published(walk: Walk, views: Floats, stance: Posture, lead: Tracker) -> Tracking:
    """The cycle is used only to name the gait and to count phase, never to place a limb."""
    poses = track_frame_by_frame(walk, views, stance, lead.colours)
    start = _nearest_to(stance, lead.start, walk)
    phase, believed = start.phase(walk), np.empty(len(walk))
    for _, kept in _stretches(walk, 0):
        typical = start.poses(phase[kept], stance.shape)
        believed[kept] = confidence(Observations(walk, views, kept), stance.shape, poses[kept], typical, phase[kept])
    frame, trust = walk.first_frame + stance.row, walk.seen.astype(float)
    return Tracking(
        walk, start.gait, frame, views, stance.shape, lead.colours, poses, poses, phase, trust, trust, believed
    )
