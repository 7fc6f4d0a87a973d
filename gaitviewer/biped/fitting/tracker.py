"""Tracking all frames together. In a silhouette nothing tells crossing legs apart, but the cycle does."""

from dataclasses import dataclass, field

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import count_cycle_frames, fit_own_cycle, local_mean
from gaitviewer.biped.fitting.energy import Likelihood, Prior
from gaitviewer.biped.fitting.likelihood import Observations, pick_frames
from gaitviewer.biped.fitting.mask_cleanup import compute_reach, needs_cleaning
from gaitviewer.biped.fitting.priors import (
    JointTargets,
    build_cyclic_prior,
    build_shape_prior,
    follow_landmarks,
    hold_joints,
    measure_size,
    score_departure,
)
from gaitviewer.biped.fitting.proposals import SHAPE_STEPS, select_steps
from gaitviewer.biped.fitting.residuals import Residuals
from gaitviewer.biped.fitting.sampler import compute_joints, sample_poses, sample_shape, score_poses
from gaitviewer.biped.fitting.sides import broadened, exchanged, first_leg_is_nearer
from gaitviewer.biped.fitting.start import Start
from gaitviewer.common.arrays import Floats, Ints

_THIGHS = (body.NEAR_THIGH, body.FAR_THIGH)
_LOWER_LEGS = (body.NEAR_SHANK, body.NEAR_FOOT, body.FAR_SHANK, body.FAR_FOOT)
# Orders of a pose's values: as it is, and with the legs, the lower legs or the thighs exchanged.
_EXCHANGES = [
    np.where(np.isin(np.arange(body.POSE_SIZE), values), body.POSE_EXCHANGED, np.arange(body.POSE_SIZE))
    for values in ((), _THIGHS + _LOWER_LEGS, _LOWER_LEGS, _THIGHS)
]
_UNTANGLING = 3.0  # an unexpected pose is also a jerk, which frames judged one by one do not pay for
_SHAPE_FRAMES = 20
_SHAPE_PRIOR_WEIGHT = 0.6
_SHAPE_TEMPERATURE = 0.1
_SMOOTHING_CYCLES = 0.015

# Each round: temperature, step size, how loose the prior is, sweeps, and passes over the shape's moves.
_SEARCHING = ((8.0, 2.5, 1.5, 2, 2), (4.0, 2.0, 1.5, 2, 2), (2.0, 1.5, 1.2, 2, 2))
_REFINING = ((2.0, 1.5, 1.0, 2, 2), (1.5, 1.2, 1.0, 2, 2), (1.0, 1.0, 1.0, 2, 2))
_REPEATS = 2
_AVERAGED_SWEEPS = 4
_LAST_HEAT = (1.0, 0.8)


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
        self.phase = self.start.phase(self.observed.walk)
        self.expected = self.start.poses(self.phase, self.shape)
        self.poses = self.expected.copy()
        self.visibility: Floats = np.ones(len(self.poses))
        self.purity = self.likelihood.trust
        self._rounds, self._noise_level = 0, 1.0
        self._size = measure_size(self.shape) if self.held else 1.0

    def search(self) -> None:
        for settings in _SEARCHING:
            self._round(*settings)
            self._weigh_frames()

    def settle_sides(self) -> None:
        """Make the first leg the one nearer the camera, and give the body its breadth."""
        likelihood = self.observed.with_near_leg(self.likelihood)
        if not first_leg_is_nearer(self.observed.walk, likelihood, self.shape, self.poses, self.phase):
            self.expected = exchanged(self.shape, self.expected)[1]
            self.shape, self.poses = exchanged(self.shape, self.poses)
            self.phase, self.start = self.phase + 0.5, self.start.with_legs_exchanged()
        self.shape, self.poses = broadened(self.observed.views, self.shape, self.poses)
        self.fixed_shape = ()
        self._learn_cycle()

    def learn_colours(self) -> None:
        frames = pick_frames(self.likelihood.trust, 6)
        self.colours = self.observed.colours(self.shape, self.poses[frames], frames)

    def refine(self) -> None:
        if needs_cleaning(self.observed.walk):
            self.observed = self.observed.within(compute_reach(self.observed.views, self.shape, self.poses))
            self._weigh_frames()
        self.likelihood = self.observed.build_final_likelihood(self.colours, self.visibility, self.purity)
        for settings in _REFINING:
            self._round(*settings)
        frames = np.arange(len(self.poses))
        self.poses = average_samples(self.likelihood, self._prior(1.0), self.shape, self.poses, frames, self.phase)

    def _weigh_frames(self) -> None:
        residuals = Residuals.of(self.observed, self.shape, self.poses, self.expected)
        self.visibility, self.purity, self._noise_level = residuals.visibility, residuals.purity, residuals.noise_level
        self.likelihood = self.likelihood._replace(trust=self._reliability)

    @property
    def _reliability(self) -> Floats:
        return self.visibility * self.purity

    def _prior(self, looseness: float) -> Prior:
        prior = build_cyclic_prior(self.expected, count_cycle_frames(self.phase), looseness)
        follow_landmarks(
            prior, self.observed.walk, compute_joints(self.observed.views, self.shape, self.poses), self._noise_level
        )
        for index, joints in self.held.items():
            hold_joints(prior, index, joints)
        return prior

    def _untangle(self, prior: Prior) -> None:
        """Crossing legs fit the outline as well when exchanged, and no small step leads from one to the other."""
        frames = np.arange(len(self.poses))
        options = np.array([*(self.poses[:, order] for order in _EXCHANGES), self.expected])
        costs = [
            score_poses(self.likelihood, prior, self.shape, poses, frames) + score_departure(prior, poses) * _UNTANGLING
            for poses in options
        ]
        self.poses = options[np.argmin(costs, axis=0), frames]

    def _round(self, temperature: float, step: float, looseness: float, sweeps: int, shape_repeats: int) -> None:
        self._rounds += 1
        prior, likelihood, seed = self._prior(looseness), self.likelihood, self._rounds
        self._untangle(prior)
        schedule = np.tile([temperature, step], (sweeps, 1))
        sample_poses(likelihood, prior, self.shape, self.poses, np.arange(len(self.poses)), schedule, _REPEATS, seed)
        steps = select_steps(SHAPE_STEPS, self.fixed_shape)
        if len(steps):
            frames = pick_frames(self._reliability, _SHAPE_FRAMES, seed)
            shape_prior = build_shape_prior(self.shape, self._size, _SHAPE_PRIOR_WEIGHT, self._noise_level)
            sample_shape(
                likelihood,
                prior,
                self.shape,
                self.poses,
                frames,
                shape_prior,
                steps,
                shape_repeats,
                _SHAPE_TEMPERATURE,
                seed,
            )
        self._learn_cycle()

    def _learn_cycle(self) -> None:
        weights = self._reliability * self.observed.filmed
        expected, self.phase = fit_own_cycle(self.start.gait, self.phase, self.poses, weights)
        # A frame that shows little goes wherever the cycle goes.
        self.poses += (1 - weights[:, None]) * (expected - self.expected)
        self.expected = expected


def average_samples(
    likelihood: Likelihood, prior: Prior, shape: Floats, poses: Floats, frames: Ints, phase: Floats
) -> Floats:
    """The mean of a few more samples, which is steadier than any one of them. Other frames stay as they are."""
    sample, total = poses.copy(), np.zeros_like(poses)
    for seed in range(_AVERAGED_SWEEPS):
        sample_poses(likelihood, prior, shape, sample, frames, np.array([_LAST_HEAT]), _REPEATS, 100 + seed)
        total += sample - prior.expected
    departure = local_mean(total / _AVERAGED_SWEEPS, np.ones(len(poses)), _SMOOTHING_CYCLES * count_cycle_frames(phase))
    sample[frames] = (prior.expected + departure)[frames]
    return sample
