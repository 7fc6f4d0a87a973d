"""From a walk, and the user's double stance if there is one, to a pose in every frame."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

from gaitviewer.biped import body
from gaitviewer.biped.fitting.confidence import SIGNS, measure_signs, to_confidence
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.double_stance import SET_BY_HAND, BodyEstimate, fit_double_stance, refine_body
from gaitviewer.biped.fitting.drawn_body import solve_drawn_body
from gaitviewer.biped.fitting.facing import goes_backwards, reverse_time
from gaitviewer.biped.fitting.gait_type import classify_gait
from gaitviewer.biped.fitting.landmark_targets import measure_naming_cost_px
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.paper_tracker import track_frame_by_frame
from gaitviewer.biped.fitting.priors import (
    to_crop_targets,
)
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.biped.fitting.start import Start, build_typical_start, search_start
from gaitviewer.biped.fitting.tracker import Tracker
from gaitviewer.biped.projection import (
    SAGITTAL_SHARE,
    TILTS_SHOW_BELOW,
    compute_views,
)
from gaitviewer.common.arrays import Array, Bools, Floats
from gaitviewer.common.progress import Progress, silent
from gaitviewer.corrections.entries import DrawnBody, Gait
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import LINK_ENDS

_STRETCH_FRAMES = 320  # a long walk is fitted in stretches, which bounds memory and lets its cycle change
_THINNED_SWEEPS = 2  # in each hot round, for frames that stand for their neighbours too
_CLEARLY_NEARER = 0.9
_PER_FRAME = ("views", "poses", "expected", "phase", "visibility", "purity", "signs")


class Hints(NamedTuple):
    """What the user has said that bears on the whole walk's tracking."""

    drawn: DrawnBody | None = None
    gait: Gait | None = None
    stance_frame: int | None = None  # in which to fit the shape, if no body is drawn

    def renumber(self, to_frame: Callable[[int], int]) -> Self:
        drawn = self.drawn and self.drawn.changed(frame=to_frame(self.drawn.frame))
        return self._replace(
            drawn=drawn, stance_frame=None if self.stance_frame is None else to_frame(self.stance_frame)
        )


NO_HINTS = Hints()


@dataclass(frozen=True, eq=False)
class Tracking:
    """The sampler's result in the crops' own terms."""

    walk: Walk
    gait: Gait
    stance_frame: int
    views: Floats
    shape: Floats
    colours: Floats
    poses: Floats
    expected: Floats  # the walker's own cycle at each frame
    phase: Floats  # of the right leg, in cycles from its foot strike
    visibility: Floats  # of each frame's silhouette, as in `Residuals`
    purity: Floats
    signs: Floats  # of a wrong fit, as `measure_signs` gives them

    @cached_property
    def confidence(self) -> Floats:
        return to_confidence(self.signs)

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self) if field.name != "walk"}

    @classmethod
    def from_arrays(cls, walk: Walk, arrays: Mapping[str, Array]) -> Self:
        values: dict[str, Any] = {name: array.item() if array.ndim == 0 else array for name, array in arrays.items()}
        return cls(walk, **values)


def track_body(
    walk: Walk, hints: Hints = NO_HINTS, preset: Preset = "default", progress: Progress = silent
) -> Tracking:
    """Fit the body to every frame. It is a pure function of its arguments."""
    if walk.interpolated is None:
        return _track(walk, hints, preset, progress, sweeps=1)
    return _track_observed_frames(walk, ~walk.interpolated, hints, preset, progress)


def _track(walk: Walk, hints: Hints, preset: Preset, progress: Progress, sweeps: int) -> Tracking:
    if goes_backwards(walk):
        return _track_in_reverse(walk, hints, preset, progress, sweeps)
    progress(0, "Fitting the body")
    views, by_hand, as_published = compute_views(walk), hints.drawn, preset == "paper"
    row = None if hints.stance_frame is None else hints.stance_frame - walk.first_frame
    stance = solve_drawn_body(walk, views, by_hand) if by_hand else fit_double_stance(walk, views, as_published, row)
    first, *others = _split_stretches(walk, stance.row)
    lead = _start_lead_tracker(
        Observations(walk, views, first[0], stance.ceiling), stance._replace(row=stance.row - first[0].start), hints
    )
    if as_published:
        return _track_as_published(walk, views, stance, lead)
    lead.search(sweeps)
    if not lead.shape[body.HALF_BREADTH]:
        lead.settle_sides()
    lead.learn_colours()
    results: dict[str, Any] = {}
    for number, (frames, kept) in enumerate([first, *others]):
        progress((number + 0.5) / (len(others) + 1), "Fitting the body")
        tracker = (
            _start_next_tracker(lead, Observations(walk, views, frames, stance.ceiling), sweeps) if number else lead
        )
        for name, values in _finish(tracker).items():
            whole = results.setdefault(name, np.empty((len(walk), *values.shape[1:])))
            whole[kept] = values[kept.start - frames.start : kept.stop - frames.start]
    results["phase"] = np.maximum.accumulate(results["phase"])
    gait = hints.gait or classify_gait(walk, compute_joints(views, lead.shape, results["poses"]), results["phase"])
    if gait != lead.start.gait:
        return _track(walk, hints._replace(gait=gait), preset, progress, sweeps)
    return Tracking(walk, gait, walk.first_frame + stance.row, views, lead.shape, lead.colours, **results)


def _track_observed_frames(walk: Walk, observed: Bools, hints: Hints, preset: Preset, progress: Progress) -> Tracking:
    """Track the frames that were looked at, and interpolate the poses. Interpolated masks would blunt the swing."""
    said = [frame for frame in (hints.stance_frame, hints.drawn and hints.drawn.frame) if frame is not None]
    rows = np.union1d(np.flatnonzero(observed), np.array([walk.first_frame, walk.last_frame, *said]) - walk.first_frame)
    hints = hints.renumber(lambda frame: walk.first_frame + int(np.searchsorted(rows, frame - walk.first_frame)))
    result = _track(walk.select(rows), hints, preset, progress, _THINNED_SWEEPS)
    filled: dict[str, Any] = {"views": compute_views(walk)}
    for name in set(_PER_FRAME) - {"views"}:
        spline = CubicSpline if name in ("poses", "expected") else partial(make_interp_spline, k=1)
        filled[name] = spline(walk.times_s[rows], getattr(result, name))(walk.times_s)
    stance_frame = walk.first_frame + int(rows[result.stance_frame - walk.first_frame])
    return replace(result, walk=walk, stance_frame=stance_frame, **filled)


def _track_in_reverse(walk: Walk, hints: Hints, preset: Preset, progress: Progress, sweeps: int) -> Tracking:
    ends = walk.first_frame + walk.last_frame
    result = _track(reverse_time(walk), hints.renumber(lambda frame: ends - frame), preset, progress, sweeps)
    forwards: dict[str, Any] = {name: getattr(result, name)[::-1].copy() for name in _PER_FRAME}
    forwards["phase"] *= -1
    return replace(result, walk=walk, stance_frame=ends - result.stance_frame, **forwards)


def _split_stretches(walk: Walk, stance_row: int) -> list[tuple[slice, slice]]:
    """Return the frames to fit and those to keep, the double stance's first. They overlap so that they join."""
    cycle = count_cycle_frames(walk.step_phase / 2)
    count = -(-len(walk) // max(_STRETCH_FRAMES, int(3 * cycle)))
    ends, margin = np.linspace(0, len(walk), count + 1).astype(int).tolist(), int(cycle / 2)
    stretches = [(slice(max(a - margin, 0), min(b + margin, len(walk))), slice(a, b)) for a, b in pairwise(ends)]
    return sorted(stretches, key=lambda stretch: not stretch[1].start <= stance_row < stretch[1].stop)


def _start_lead_tracker(observed: Observations, stance: BodyEstimate, hints: Hints) -> Tracker:
    """Return the tracker of the stretch that decides the shape, the colours and the sides."""
    walk, shape = observed.walk, stance.shape.copy()
    colours = observed.sample_colours(shape, stance.pose[None], np.array([stance.row]))
    likelihood = observed.build_likelihood(colours)
    start, is_flat = build_typical_start(walk, hints.gait), not shape[body.HALF_BREADTH]
    # Off the side view, a body with its legs misnamed explains the outline best by hardly swinging them.
    start = search_start(observed, likelihood, shape, start if is_flat else _match_landmarks(start, observed))
    if hints.drawn is None:
        return Tracker(observed, start, shape, colours, likelihood, (body.HALF_BREADTH,) if is_flat else ())
    held = to_crop_targets(walk, hints.drawn.frame, {name: hints.drawn.joints[name] for name in LINK_ENDS})
    # How far the sole is below the ankle is learnt where the ankle was placed, and keeps the body at that height.
    shape, fixed = refine_body(walk, observed.views, stance, held=held).shape, (*SET_BY_HAND, body.SHAPE["foot_drop"])
    if observed.views[stance.row, SAGITTAL_SHARE] > TILTS_SHOW_BELOW:
        start = _match_legs(stance, start, observed)
    tracker = Tracker(observed, start, shape.copy(), colours, likelihood, fixed, {stance.row: held})
    tracker.poses[stance.row] = stance.pose
    return tracker


def _match_legs(stance: BodyEstimate, start: Start, observed: Observations) -> Start:
    """Return the start, or the same half a cycle on: whichever has the legs as the double stance has them."""

    def difference(option: Start) -> float:
        row = [stance.row]
        pose = option.build_poses(option.compute_phase(observed.walk)[row], stance.shape, observed.views[row])[0]
        return float(np.abs(pose - stance.pose)[body.LEGS[:, :2]].sum())

    return min(start, start.with_legs_exchanged(), key=difference)


def _match_landmarks(start: Start, observed: Observations) -> Start:
    """Return the start, or the same half a cycle on: whichever has the legs as the landmarks name them."""
    walk = observed.walk

    def measure_cost_px(option: Start) -> float:
        poses = option.build_poses(option.compute_phase(walk), body.SHAPE_MEAN, observed.views)
        return measure_naming_cost_px(walk, compute_joints(observed.views, body.SHAPE_MEAN, poses))

    # From the front or back, places in the picture hardly tell the two apart, but the lead is the left foot's.
    led, other = (start, start.with_legs_exchanged())[:: 1 if walk.is_mirrored else -1]
    margin = _CLEARLY_NEARER if walk.step_signal == "lead" else 1
    return other if measure_cost_px(other) < margin * measure_cost_px(led) else led


def _start_next_tracker(lead: Tracker, observed: Observations, sweeps: int) -> Tracker:
    everything = tuple(range(len(lead.shape)))
    tracker = Tracker(
        observed, lead.start, lead.shape, lead.colours, observed.build_likelihood(lead.colours), everything
    )
    tracker.search(sweeps)
    return tracker


def _finish(tracker: Tracker) -> dict[str, Floats]:
    tracker.refine()
    poses = tracker.filter_poses()
    signs = measure_signs(tracker.observed, tracker.shape, tracker.poses, poses, tracker.expected, tracker.phase)
    return {"poses": poses, "signs": signs} | {
        name: getattr(tracker, name) for name in ("expected", "phase", "visibility", "purity")
    }


def _track_as_published(walk: Walk, views: Floats, stance: BodyEstimate, lead: Tracker) -> Tracking:
    """Track frame by frame. The cycle is used only to name the gait and to count phase, never to place a limb."""
    poses = track_frame_by_frame(walk, views, stance, lead.colours)
    start = _match_legs(
        stance._replace(row=stance.row - lead.observed.walk.first_frame + walk.first_frame), lead.start, lead.observed
    )
    phase, signs = start.compute_phase(walk), np.empty((len(walk), len(SIGNS)))
    for _, kept in _split_stretches(walk, 0):
        typical = start.build_poses(phase[kept], stance.shape, views[kept])
        signs[kept] = measure_signs(
            Observations(walk, views, kept), stance.shape, poses[kept], poses[kept], typical, phase[kept]
        )
    frame, trust = walk.first_frame + stance.row, walk.seen.astype(float)
    return Tracking(
        walk, start.gait, frame, views, stance.shape, lead.colours, poses, poses, phase, trust, trust, signs
    )
