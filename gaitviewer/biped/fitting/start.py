"""Where tracking starts: whether this is a walk or a run, and the typical cycle that best explains its silhouettes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fit import Gait
from gaitviewer.biped.fitting.appearance import NO_COLOURS
from gaitviewer.biped.fitting.cycle import build_typical_poses
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.likelihood import Observations, pick_frames
from gaitviewer.biped.fitting.priors import build_flat_prior
from gaitviewer.biped.fitting.sampler import score_poses
from gaitviewer.biped.projection import compute_views
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk

# The near leg's phase when the legs are furthest apart: at heel strike in a walk, at the other's toe-off in a run.
_PHASE_AT_WIDEST = {"walk": 0.0, "run": -0.08}
_BREAK_INTO_RUN_SPM, _CADENCE_SPREAD_SPM = 142.0, 20.0
_SLOWEST_SPM = 65.0  # a cadence below this is more often slow motion than a walk
_TELLING_RISE_PX = 0.9  # of the head at the widest stride; this much counts as much as any cadence
_HEAD_ROWS = slice(0, round(GROUND_Y - 0.86 * BODY_PX))
_HALF_HEAD_PX = 0.05 * BODY_PX
_STANCE_KNEE = np.radians(15)
_SEARCHES = (
    ("lag", 0.12),
    ("amplitude", 0.35),
    ("dx", 6),
    ("dy", 4),
    ("crouch", 0.2),
    ("dx", 2),
    ("lag", 0.04),
    ("near_bend", 0.6),
    ("far_bend", 0.6),
    ("amplitude", 0.15),
    ("dy", 1.5),
)
_ROUGH_SEARCHES = (("dx", 6), ("lag", 0.5), ("lag", 0.1), ("lean", 0.12), ("amplitude", 0.35), ("dy", 4), ("dx", 3))
_ROUGH_FRAMES, _COMPARED_FRAMES = 120, 13
_TRIALS = np.linspace(-1, 1, 7)


class Start(NamedTuple):
    """A typical cycle with a few things changed, enough to begin near a limp, a shuffle or a crouch."""

    gait: Gait
    lag: float  # cycles
    amplitude: float = 1.0  # scales every angle of the legs
    dx: float = 0.0
    dy: float = 0.0
    lean: float = 0.0  # radians by which the whole body tilts forwards
    crouch: float = 0.0  # radians more at both knees
    near_bend: float = 0.0  # the part by which this knee bends more in the swing
    far_bend: float = 0.0

    def phase(self, walk: Walk) -> Floats:
        return walk.step_phase / 2 + self.lag

    def poses(self, phase: Floats, shape: Floats) -> Floats:
        """A field may hold one value for each phase, so that several starts are tried at once."""
        poses = build_typical_poses(self.gait, phase, shape)
        poses[:, body.X] += self.dx
        poses[:, body.Y] += self.dy
        poses[:, body.LEAN] += self.lean
        for first, bend in ((body.NEAR_THIGH, self.near_bend), (body.FAR_THIGH, self.far_bend)):
            thigh, shank, foot = leg = poses[:, first : first + 3].T
            swing = bend * np.maximum(thigh - shank - _STANCE_KNEE, 0)
            leg[:] = self.amplitude * leg - self.lean
            thigh += 0.6 * self.crouch
            shank -= swing + 0.4 * self.crouch
            foot -= swing
        return poses

    def with_value(self, name: str, value: Any) -> Self:
        return self._replace(**{name: value})

    def with_legs_exchanged(self) -> Self:
        return self._replace(lag=self.lag + 0.5, near_bend=self.far_bend, far_bend=self.near_bend)


def search_start(observed: Observations, likelihood: Likelihood, shape: Floats) -> Start:
    return _search(observed, likelihood, shape, _SEARCHES)[0]


def search_rough_start(walk: Walk, shape: Floats) -> tuple[Start, float]:
    """A quick look at the outlines in the middle of a walk. Returns their mean energy too."""
    first = max((len(walk) - _ROUGH_FRAMES) // 2, 0)
    observed = Observations(
        replace(walk, pictures=None), compute_views(walk), slice(first, min(first + _ROUGH_FRAMES, len(walk)))
    )
    return _search(observed, observed.build_likelihood(NO_COLOURS), shape, _ROUGH_SEARCHES)


def _search(
    observed: Observations, likelihood: Likelihood, shape: Floats, searches: Sequence[tuple[str, float]]
) -> tuple[Start, float]:
    """Try a few values of one thing after another, each within its reach."""
    walk, prior = observed.walk, build_flat_prior(len(observed))
    frames = pick_frames(likelihood.trust * observed.filmed, _COMPARED_FRAMES)

    gait = classify_gait(walk)
    start, least = Start(gait, _PHASE_AT_WIDEST[gait]), np.inf
    for name, reach in searches:
        values = getattr(start, name) + reach * _TRIALS
        trials = start.with_value(name, np.repeat(values, len(frames)))
        repeated = np.tile(frames, len(values))
        poses = trials.poses(walk.step_phase[repeated] / 2 + trials.lag, shape)
        costs = score_poses(likelihood, prior, shape, poses, repeated).reshape(len(values), -1).mean(axis=1)
        start, least = start.with_value(name, float(values[costs.argmin()])), float(costs.min())
    return start, least


def classify_gait(walk: Walk) -> Gait:
    """A walker is lowest when the legs are furthest apart, and a runner, who is then in the air, highest."""
    widths = walk.masks[:, _HEAD_ROWS].sum(axis=2, dtype=np.uint16) / 255
    crown = np.minimum(widths / _HALF_HEAD_PX, 1).sum(axis=1)
    angle = 2 * np.pi * walk.step_phase
    weights = walk.whole + 0.01 * walk.seen
    design = np.column_stack([np.cos(angle), np.sin(angle), np.ones(len(walk)), angle])
    rise_px = np.linalg.lstsq(design * weights[:, None], crown * weights, rcond=None)[0][0]
    cadence_spm = 60 * np.ptp(walk.step_phase) / np.ptp(walk.times_s)
    # The rise can outvote the cadence, which slow motion or a folder with no frame rate gets wrong.
    pace = np.tanh((cadence_spm - _BREAK_INTO_RUN_SPM) / _CADENCE_SPREAD_SPM)
    pace = pace if cadence_spm > _SLOWEST_SPM else pace / 2
    return "run" if rise_px / _TELLING_RISE_PX + pace > 0 else "walk"
