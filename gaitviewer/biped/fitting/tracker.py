"""Tracking all frames together. In a silhouette nothing tells crossing legs apart, but the cycle does."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import count_cycle_frames, fit_own_cycle
from gaitviewer.biped.fitting.energy import Likelihood, Prior
from gaitviewer.biped.fitting.landmark_targets import follow_landmarks
from gaitviewer.biped.fitting.likelihood import Observations, pick_frames
from gaitviewer.biped.fitting.mask_cleanup import compute_reach, needs_cleaning
from gaitviewer.biped.fitting.priors import (
    JointTargets,
    build_cyclic_prior,
    build_shape_prior,
    hold_joints,
    measure_size,
    score_departure,
)
from gaitviewer.biped.fitting.proposals import select_steps
from gaitviewer.biped.fitting.residuals import Residuals
from gaitviewer.biped.fitting.sampler import compute_joints, sample_poses, sample_shape, score_poses
from gaitviewer.biped.fitting.sides import broaden, exchange_legs, legs_are_named_rightly
from gaitviewer.biped.fitting.start import Start
from gaitviewer.biped.fitting.typical_cycle import TYPICAL_SERIES
from gaitviewer.biped.projection import SAGITTAL_SHARE
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.common.smoothing import smooth


class Round(NamedTuple):
    temperature: float
    step_size: float
    looseness: float  # of the prior
    plainness: float = 0.0  # of the cycle; legs that bounce off each other fit the outline as well as legs that cross
    turns_feet: bool = False


_SEARCHING = (Round(8.0, 2.5, 1.5, 8.0, True), Round(4.0, 2.0, 1.5, 2.0, True), Round(2.0, 1.5, 1.2, 0.5, True))
_REFINING = (Round(2.0, 1.5, 1.0), Round(1.5, 1.2, 1.0, 0, True), Round(1.0, 1.0, 1.0), Round(1.0, 1.0, 1.0))
_REPEATS, _SHAPE_REPEATS = 3, 2  # of the moves, in a visit to a frame and in a round
_AVERAGED_SWEEPS, _AVERAGED_REPEATS, _LAST_HEAT, _SMOOTHING_CYCLES = 3, 2, (0.5, 0.6), 0.015
_SHAPE_FRAMES, _COLOUR_FRAMES = 28, 6
_SHAPE_PRIOR_WEIGHT, _SHAPE_TEMPERATURE = 0.9, 0.1

# Orders of a pose's values: as it is, and with the legs, the lower legs or the thighs exchanged.
_EXCHANGES = [
    np.where(np.isin(np.arange(body.POSE_SIZE), np.array(values)), body.POSE_EXCHANGED, np.arange(body.POSE_SIZE))
    for values in ((), body.LEGS, body.LEGS[:, 1:], body.THIGHS)
]
_UNTANGLING = 3.0  # an unexpected pose is also a jerk, which frames judged one by one do not pay for
_MOST_GAIN = 100.0  # that a picture is taken to give to another pose, against what the prior charges for it
_FOOT_TURNS, _FOOT_DOUBT = np.radians([0, -60, -40, -20, 20]), 0.15  # the cycle's own feet may point the wrong way too

# Real departures from the cycle are smooth, so their jitter measures the pictures' noise. Unsteadiness is its ratio
# to that of clean footage, and these are the powers of it by which other knowledge then counts for more.
_CLEAN_JITTER = np.radians(3.5)
_NEARER_THE_CYCLE, _LESS_DEPARTURE, _USUAL_SHAPE, _LIKE_LEGS, _WEAKER_LANDMARKS = 0.8, 2, 2, 2, 0.5
_LIKE_LEGS_IN_NOISE = 1.5  # the same power of the masks' noise level
_SHOWS_DEPARTURES = 0.3  # of the sagittal share; nearer the front they are the sampler's own wander


@dataclass
class Tracker:
    """The state of the fit to one stretch of frames."""

    observed: Observations
    start: Start
    shape: Floats
    colours: Floats
    likelihood: Likelihood
    fixed_shape: tuple[int, ...] = ()
    held: dict[int, JointTargets] = field(default_factory=dict)  # joints placed by hand, for some frames

    def __post_init__(self) -> None:
        self.phase = self.start.compute_phase(self.observed.walk)
        self.expected = self.start.build_poses(self.phase, self.shape, self.observed.views)
        self.poses = self.expected.copy()
        self.visibility: Floats = np.ones(len(self.poses))
        self.purity = self.likelihood.trust
        self._frames = np.arange(len(self.poses))
        self._rounds, self._noise_level, self._unsteadiness = 0, 1.0, 1.0
        self._size = measure_size(self.shape) if self.held else 1.0

    def search(self, sweeps: int) -> None:
        """Run the hot rounds, which find the legs and the walker's own cycle."""
        for settings in _SEARCHING:
            self._run_round(settings, sweeps)
            self._weigh_frames()

    def settle_sides(self) -> None:
        """Name the legs of a flat body, and give it its breadth."""
        likelihood = self.observed.with_near_leg(self.likelihood)
        if not legs_are_named_rightly(self.observed.walk, likelihood, self.shape, self.poses, self.phase):
            self.expected = exchange_legs(self.shape, self.expected)[1]
            self.shape, self.poses = exchange_legs(self.shape, self.poses)
            self.phase, self.start = self.phase + 0.5, self.start.with_legs_exchanged()
        self.shape, self.poses = broaden(self.observed.views, self.shape, self.poses)
        self.fixed_shape = ()
        self._learn_cycle()

    def learn_colours(self) -> None:
        frames = pick_frames(self.likelihood.trust, _COLOUR_FRAMES)
        self.colours = self.observed.sample_colours(self.shape, self.poses[frames], frames)

    def refine(self) -> None:
        """Run the cool rounds on cleaned masks, and end on the mean of the last samples."""
        if needs_cleaning(self.observed.walk):
            self.observed = self.observed.within(compute_reach(self.observed.views, self.shape, self.poses))
            self._weigh_frames()
        self.likelihood = self.observed.build_final_likelihood(self.colours, self.visibility, self.purity)
        for settings in _REFINING:
            self._run_round(settings)
        self.poses = average_samples(
            self.likelihood, self._build_prior(1.0), self.shape, self.poses, self._frames, self.phase
        )

    def filter_poses(self) -> Floats:
        """Return the poses with that part of the legs' departures from the cycle which is not noise."""
        poses = self.poses.copy()
        kept = (
            np.minimum(self.observed.views[:, SAGITTAL_SHARE] / _SHOWS_DEPARTURES, 1)
            / self._unsteadiness**_LESS_DEPARTURE
        )
        poses[:, body.LEGS] += (self.expected - poses)[:, body.LEGS] * (1 - kept[:, None, None])
        return poses

    def _weigh_frames(self) -> None:
        residuals = Residuals.of(self.observed, self.shape, self.poses, self.expected)
        self.visibility, self.purity, self._noise_level = residuals.visibility, residuals.purity, residuals.noise_level
        self.likelihood = self.likelihood._replace(trust=self._reliability)
        jitter = np.abs(np.diff((self.poses - self.expected)[:, body.LEGS[:, :2]], 2, axis=0))
        if self._rounds > 1 and len(jitter):  # the first round is too hot to tell
            self._unsteadiness = max(self._unsteadiness, min(float(jitter.mean() / _CLEAN_JITTER), self._noise_level))

    @property
    def _reliability(self) -> Floats:
        return self.visibility * self.purity

    def _build_prior(self, looseness: float) -> Prior:
        prior = build_cyclic_prior(self.expected, count_cycle_frames(self.phase), looseness)
        prior.spread[body.LEGS] /= self._unsteadiness**_NEARER_THE_CYCLE
        joints = compute_joints(self.observed.views, self.shape, self.poses)
        strength = self._noise_level / self._unsteadiness**_WEAKER_LANDMARKS
        follow_landmarks(prior, self.observed.walk, self.observed.views, joints, strength)
        for index, targets in self.held.items():
            hold_joints(prior, index, targets)
        return prior

    def _take_best(self, prior: Prior, options: Floats, departure_weight: float) -> None:
        """Give each frame the best of some poses (option, frame, value), between which no small step leads.

        The first option is the present one.
        """
        costs = departure_weight * score_departure(prior, options)
        hopeful = costs < costs[0] + _MOST_GAIN
        costs[hopeful] += score_poses(self.likelihood, prior, self.shape, options[hopeful], np.nonzero(hopeful)[1])
        costs[~hopeful] = np.inf
        self.poses = options[np.argmin(costs, axis=0), self._frames]

    def _run_round(self, settings: Round, sweeps: int = 1) -> None:
        self._rounds += 1
        prior, likelihood, seed = self._build_prior(settings.looseness), self.likelihood, self._rounds
        # Crossing legs fit the outline as well when exchanged, and a foot that points the wrong way feels no pull.
        self._take_best(prior, np.array([*(self.poses[:, order] for order in _EXCHANGES), self.expected]), _UNTANGLING)
        for foot in body.FEET if settings.turns_feet else ():
            turns = np.outer(_FOOT_TURNS, np.arange(body.POSE_SIZE) == foot)
            self._take_best(prior, self.poses + turns[:, None], _FOOT_DOUBT)
        schedule = np.tile([settings.temperature, settings.step_size], (sweeps, 1))
        sample_poses(likelihood, prior, self.shape, self.poses, self._frames, schedule, _REPEATS, seed)
        if len(steps := select_steps(self.fixed_shape)):
            frames, weight = (
                np.random.default_rng(seed).permutation(pick_frames(self._reliability, _SHAPE_FRAMES, seed)),
                self._unsteadiness**_USUAL_SHAPE,
            )
            shape_prior = build_shape_prior(self.shape, self._size, _SHAPE_PRIOR_WEIGHT * weight, self._noise_level)
            sample_shape(
                likelihood,
                prior,
                self.shape,
                self.poses,
                frames,
                shape_prior,
                steps,
                _SHAPE_REPEATS,
                _SHAPE_TEMPERATURE,
                seed,
            )
        self._learn_cycle(settings.plainness)

    def _learn_cycle(self, plainness: float = 0.0) -> None:
        weights = self._reliability * self.observed.filmed
        likeness = self._noise_level**_LIKE_LEGS_IN_NOISE * self._unsteadiness**_LIKE_LEGS
        expected, self.phase = fit_own_cycle(
            self.start.amplitude * TYPICAL_SERIES[self.start.gait],
            self.phase,
            self.poses,
            weights,
            self.observed.views,
            likeness,
            plainness,
        )
        # A frame that shows little goes wherever the cycle goes.
        self.poses += (1 - weights[:, None]) * (expected - self.expected)
        self.expected = expected


def average_samples(
    likelihood: Likelihood, prior: Prior, shape: Floats, poses: Floats, frames: Ints, phase: Floats
) -> Floats:
    """Return the mean of a few more samples, which is steadier than any one. Other frames stay as they are."""
    sample, total = poses.copy(), np.zeros_like(poses)
    for seed in range(_AVERAGED_SWEEPS):
        sample_poses(likelihood, prior, shape, sample, frames, np.array([_LAST_HEAT]), _AVERAGED_REPEATS, 100 + seed)
        total += sample - prior.expected
    departure = smooth(total / _AVERAGED_SWEEPS, _SMOOTHING_CYCLES * count_cycle_frames(phase))
    sample[frames] = (prior.expected + departure)[frames]
    return sample
