"""Where tracking starts: the typical cycle, changed in a few ways, that best explains a walk's silhouettes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.appearance import NO_COLOURS
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.gait_type import guess_gait
from gaitviewer.biped.fitting.likelihood import Observations, pick_frames
from gaitviewer.biped.fitting.priors import build_flat_prior
from gaitviewer.biped.fitting.sampler import score_poses
from gaitviewer.biped.fitting.typical_cycle import build_typical_poses
from gaitviewer.biped.projection import FORWARD, SAGITTAL_SHARE, compute_views
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.corrections.entries import Gait
from gaitviewer.silhouette.walk import Walk

# The phase at which the legs are furthest apart: at heel strike in a walk, at the other's toe-off in a run.
_PHASE_AT_WIDEST = {"walk": 0.0, "run": -0.08}
# And from there to each signal's peak. A foot gains its lead quickly and loses it slowly, so that sinusoid peaks late.
_PHASE_AT_PEAK = {"spread": 0.0, "feet": -0.04, "lead": 0.07}
_STANCE_KNEE = np.radians(15)
_THIGH_IN_CROUCH = 0.6  # of the knee's extra bend; the shank has the rest
# What is searched, one after another, and how far either way.
_SEARCHES: tuple[tuple[str, float], ...] = (
    ("lag", 0.12),
    ("amplitude", 0.75),
    ("dx", 6),
    ("dy", 4),
    ("stoop", 0.3),
    ("crouch", 0.2),
    ("dx", 3),
    ("amplitude", 0.2),
    ("lag", 0.04),
    ("right_bend", 0.6),
    ("left_bend", 0.6),
    ("amplitude", 0.1),
    ("dy", 1.5),
)
_LEAD_SEARCHES = _SEARCHES[1:]  # landmarks time the steps better than the outline of a body that is not yet in place
# Feet time short steps better than an outline that hardly opens. One of them may never pass the other.
_SHORT_STEP_SEARCHES = tuple(search for search in _SEARCHES if search[0] != "lag")
_STEP_TO_SEARCHES = (("amplitude", 0.75), ("dx", 6), ("stagger", 0.15), *_SHORT_STEP_SEARCHES, ("stagger", 0.05))
_STEP_TO_GAIN = 80.0  # pixels a frame; a shuffle's legs gain up to half of this by being staggered
_END_ON_SEARCHES = (("dx", 6), ("dy", 4))  # from the front, an outline shows no more
_ROUGH_SEARCHES = (
    *(("dx", 6), ("lag", 0.5), ("lag", 0.1), ("lean", 0.12)),
    *(("amplitude", 0.75), ("dy", 4), ("dx", 3), ("amplitude", 0.15)),
)
_ROUGH_FRAMES, _FEWEST_COMPARED = 120, 13
_COMPARED_SHARE = 0.2  # of the frames, since a long walk has more views and paces in which a few may mislead
_SHOWS_SWING = 0.15  # of the sagittal share
_TRIALS = np.linspace(-1, 1, 7)


class Start(NamedTuple):
    """A typical cycle with a few things changed, enough to begin near a limp, a shuffle or a crouch."""

    gait: Gait
    lag: float  # cycles
    amplitude: float = 1.0  # scales every angle of the legs
    dx: float = 0.0
    dy: float = 0.0
    lean: float = 0.0  # radians by which the whole body tilts forwards
    stoop: float = 0.0  # and the trunk alone, about its middle
    crouch: float = 0.0  # radians more at both knees
    left_bend: float = 0.0  # the part by which this knee bends more in the swing
    right_bend: float = 0.0
    stagger: float = 0.0  # radians by which the right leg stays ahead, as when the other only catches up with it

    def compute_phase(self, walk: Walk) -> Floats:
        return walk.step_phase / 2 + self.lag

    def build_poses(self, phase: Floats, shape: Floats, views: Floats) -> Floats:
        """Return a pose for each phase and view. A field may hold a value for each, to try several starts at once."""
        poses = build_typical_poses(self.gait, phase, shape)
        poses[:, body.X] += (self.dx - self.stoop * shape[body.TRUNK_LENGTH] / 2) * views[:, FORWARD]
        poses[:, body.Y] += self.dy
        poses[:, body.TRUNK] -= self.lean + self.stoop
        for columns, bend, ahead in zip(body.LEGS, (self.left_bend, self.right_bend), (-1, 1), strict=True):
            thigh, shank, foot = leg = poses[:, columns].T
            swing = bend * np.maximum(thigh - shank - _STANCE_KNEE, 0)
            leg[:] = self.amplitude * leg - self.lean
            leg[:2] += ahead * self.stagger
            thigh += _THIGH_IN_CROUCH * self.crouch
            shank -= swing + (1 - _THIGH_IN_CROUCH) * self.crouch
            foot -= swing
            poses[:, columns] = leg.T
        return poses

    def with_value(self, name: str, value: Any) -> Self:
        return self._replace(**{name: value})

    def with_legs_exchanged(self) -> Self:
        return self._replace(
            lag=self.lag + 0.5, left_bend=self.right_bend, right_bend=self.left_bend, stagger=-self.stagger
        )


def build_typical_start(walk: Walk, gait: Gait | None = None) -> Start:
    """Return the unchanged cycle of this gait, or of the one that the silhouettes suggest, in time with the steps."""
    gait = gait or guess_gait(walk)
    return Start(gait, _PHASE_AT_WIDEST[gait] + _PHASE_AT_PEAK[walk.step_signal])


def search_start(observed: Observations, likelihood: Likelihood, shape: Floats, typical: Start) -> Start:
    """Return the changes to the typical start that best explain the silhouettes. The legs keep their names."""
    side_on = np.mean(observed.views[:, SAGITTAL_SHARE] > _SHOWS_SWING) * np.ptp(observed.walk.step_phase) >= 1
    frames = _pick_compared(observed, max(round(_COMPARED_SHARE * len(observed)), _FEWEST_COMPARED))
    search = partial(_search, observed, likelihood, frames, shape, typical)
    if not side_on:
        return search(_END_ON_SEARCHES)[0]
    if observed.walk.step_signal != "feet":
        return search(_LEAD_SEARCHES if observed.walk.step_signal == "lead" else _SEARCHES)[0]
    (even, cost), (staggered, staggered_cost) = search(_SHORT_STEP_SEARCHES), search(_STEP_TO_SEARCHES)
    return staggered if staggered_cost < cost - _STEP_TO_GAIN else even


def search_rough_start(walk: Walk, shape: Floats) -> tuple[Start, float]:
    """Return a start from a quick look at the outlines in the middle of a walk, and their mean energy."""
    first = max((len(walk) - _ROUGH_FRAMES) // 2, 0)
    middle = Observations(replace(walk, pictures=None), compute_views(walk), slice(first, first + _ROUGH_FRAMES))
    rows = _pick_compared(middle, _FEWEST_COMPARED)
    few = Observations(middle.walk.select(rows), middle.views[rows], slice(0, len(rows)))
    likelihood = few.build_likelihood(NO_COLOURS)
    return _search(few, likelihood, np.arange(len(rows)), shape, build_typical_start(middle.walk), _ROUGH_SEARCHES)


def _pick_compared(observed: Observations, count: int) -> Ints:
    shown = observed.walk.seen * observed.filmed * (observed.views[:, SAGITTAL_SHARE] + _SHOWS_SWING)
    return pick_frames(shown, count)


def _search(
    observed: Observations,
    likelihood: Likelihood,
    frames: Ints,
    shape: Floats,
    start: Start,
    searches: Sequence[tuple[str, float]],
) -> tuple[Start, float]:
    walk, prior, least = observed.walk, build_flat_prior(len(observed)), np.inf
    for name, reach in searches:
        values = getattr(start, name) + reach * _TRIALS
        trials = start.with_value(name, np.repeat(values, len(frames)))
        repeated = np.tile(frames, len(values))
        poses = trials.build_poses(walk.step_phase[repeated] / 2 + trials.lag, shape, observed.views[repeated])
        costs = score_poses(likelihood, prior, shape, poses, repeated).reshape(len(values), -1).mean(axis=1)
        start, least = start.with_value(name, float(values[costs.argmin()])), float(costs.min())
    return start, least
