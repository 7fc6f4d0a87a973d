"""Tracking all frames together. In a silhouette nothing tells crossing legs apart, but the cycle does."""

from dataclasses import dataclass, field

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import frames_per_cycle, local_mean, own_poses
from gaitviewer.biped.fitting.energy import Evidence, Prior
from gaitviewer.biped.fitting.likelihood import Observations, spread_frames
from gaitviewer.biped.fitting.mask_cleanup import needs_cleaning, within_reach
from gaitviewer.biped.fitting.priors import (
    Held,
    cyclic_prior,
    departure_energy,
    follow_landmarks,
    hold,
    shape_belief,
    size_of,
)
from gaitviewer.biped.fitting.proposals import SHAPE_STEPS, steps_that_keep
from gaitviewer.biped.fitting.residuals import Misfit
from gaitviewer.biped.fitting.sampler import energies, sample_poses, sample_shape, skeletons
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

    footage: Observations
    start: Start
    shape: Floats
    colours: Floats
    evidence: Evidence
    fixed_shape: tuple[int, ...] = ()
    held: dict[int, Held] = field(default_factory=dict)  # joints placed by hand, for some frames

    def __post_init__(self) -> None:
        self.phase = self.start.phase(self.footage.walk)
        self.expected = self.start.poses(self.phase, self.shape)
        self.poses = self.expected.copy()
        self.wholeness: Floats = np.ones(len(self.poses))
        self.cleanness = self.evidence.trust
        self._rounds, self._vagueness = 0, 1.0
        self._size = size_of(self.shape) if self.held else 1.0

    def search(self) -> None:
        for settings in _SEARCHING:
            self._round(*settings)
            self._weigh_frames()

    def settle_sides(self) -> None:
        """Make the first leg the one nearer the camera, and give the body its breadth."""
        evidence = self.footage.with_near_leg(self.evidence)
        if not first_leg_is_nearer(self.footage.walk, evidence, self.shape, self.poses, self.phase):
            self.expected = exchanged(self.shape, self.expected)[1]
            self.shape, self.poses = exchanged(self.shape, self.poses)
            self.phase, self.start = self.phase + 0.5, self.start.with_legs_exchanged()
        self.shape, self.poses = broadened(self.footage.views, self.shape, self.poses)
        self.fixed_shape = ()
        self._learn_cycle()

    def learn_colours(self) -> None:
        frames = spread_frames(self.evidence.trust, 6)
        self.colours = self.footage.colours(self.shape, self.poses[frames], frames)

    def refine(self) -> None:
        if needs_cleaning(self.footage.walk):
            self.footage = self.footage.within(within_reach(self.footage.views, self.shape, self.poses))
            self._weigh_frames()
        self.evidence = self.footage.final_evidence(self.colours, self.wholeness, self.cleanness)
        for settings in _REFINING:
            self._round(*settings)
        frames = np.arange(len(self.poses))
        self.poses = settled(self.evidence, self._prior(1.0), self.shape, self.poses, frames, self.phase)

    def _weigh_frames(self) -> None:
        misfit = Misfit.of(self.footage, self.shape, self.poses, self.expected)
        self.wholeness, self.cleanness, self._vagueness = misfit.wholeness, misfit.cleanness, misfit.vagueness
        self.evidence = self.evidence._replace(trust=self._soundness)

    @property
    def _soundness(self) -> Floats:
        return self.wholeness * self.cleanness

    def _prior(self, looseness: float) -> Prior:
        prior = cyclic_prior(self.expected, frames_per_cycle(self.phase), looseness)
        follow_landmarks(
            prior, self.footage.walk, skeletons(self.footage.views, self.shape, self.poses), self._vagueness
        )
        for index, joints in self.held.items():
            hold(prior, index, joints)
        return prior

    def _untangle(self, prior: Prior) -> None:
        """Crossing legs fit the outline as well when exchanged, and no small step leads from one to the other."""
        frames = np.arange(len(self.poses))
        options = np.array([*(self.poses[:, order] for order in _EXCHANGES), self.expected])
        costs = [
            energies(self.evidence, prior, self.shape, poses, frames) + departure_energy(prior, poses) * _UNTANGLING
            for poses in options
        ]
        self.poses = options[np.argmin(costs, axis=0), frames]

    def _round(self, temperature: float, step: float, looseness: float, sweeps: int, shape_repeats: int) -> None:
        self._rounds += 1
        prior, evidence, seed = self._prior(looseness), self.evidence, self._rounds
        self._untangle(prior)
        schedule = np.tile([temperature, step], (sweeps, 1))
        sample_poses(evidence, prior, self.shape, self.poses, np.arange(len(self.poses)), schedule, _REPEATS, seed)
        steps = steps_that_keep(SHAPE_STEPS, self.fixed_shape)
        if len(steps):
            frames = spread_frames(self._soundness, _SHAPE_FRAMES, seed)
            belief = shape_belief(self.shape, self._size, _SHAPE_PRIOR_WEIGHT, self._vagueness)
            sample_shape(
                evidence, prior, self.shape, self.poses, frames, belief, steps, shape_repeats, _SHAPE_TEMPERATURE, seed
            )
        self._learn_cycle()

    def _learn_cycle(self) -> None:
        weights = self._soundness * self.footage.filmed
        expected, self.phase = own_poses(self.start.gait, self.phase, self.poses, weights)
        # A frame that shows little goes wherever the cycle goes.
        self.poses += (1 - weights[:, None]) * (expected - self.expected)
        self.expected = expected


def settled(evidence: Evidence, prior: Prior, shape: Floats, poses: Floats, frames: Ints, phase: Floats) -> Floats:
    """The mean of a few more samples, which is steadier than any one of them. Other frames stay as they are."""
    sample, total = poses.copy(), np.zeros_like(poses)
    for seed in range(_AVERAGED_SWEEPS):
        sample_poses(evidence, prior, shape, sample, frames, np.array([_LAST_HEAT]), _REPEATS, 100 + seed)
        total += sample - prior.expected
    departure = local_mean(total / _AVERAGED_SWEEPS, np.ones(len(poses)), _SMOOTHING_CYCLES * frames_per_cycle(phase))
    sample[frames] = (prior.expected + departure)[frames]
    return sample
