"""One hidden Markov model a person over the DFT features of the five-link fit. It sees motion only."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matcher import Matcher, Scores, Signature
from gaitviewer.recognition.matchers.motion import LEADING_COLUMNS, compute_observations, compute_paper_observations
from gaitviewer.recognition.matchers.whitening import fit_whitening
from gaitviewer.settings import Preset

if TYPE_CHECKING:
    from hmmlearn.hmm import GaussianHMM

STATES = 6
FIRST_PLACE_POINTS = 20
_ITERATIONS = 5  # of Baum-Welch; states that start from gait phase have little left to move
_SHRINKAGE = 0.1  # of the shared covariance, in mean variances
_LEAST_SPREAD = 1e-6  # so that a feature which never varies can be scaled
_PRIOR_FRAMES = 1.0  # how much the starting values count, so that a state with no frames keeps them


class HmmMatcher(Matcher):
    """Scores gait cycles under each person's cyclic chain.

    One covariance serves all states and people, except under the paper's preset.
    """

    label = "HMM"
    description = "Hidden Markov models of how the fitted legs move. It sees motion only."
    version = 1

    def __init__(self, signatures: Sequence[Signature], people: Ints, preset: Preset) -> None:
        super().__init__(signatures, people, preset)
        own = [[signatures[walk] for walk in np.flatnonzero(people == person).tolist()] for person in range(self.count)]
        rows = [np.concatenate(walks, dtype=float) for walks in own]
        means = list(map(_average_states, rows))
        deviations = np.concatenate(
            [r[:, LEADING_COLUMNS:] - m[_assign_states(r)] for r, m in zip(rows, means, strict=True)]
        )
        spread = np.maximum(deviations.std(axis=0), _LEAST_SPREAD)
        self._scaling = np.diag(1 / spread)
        if preset != "paper":
            self._scaling = self._scaling @ fit_whitening(deviations / spread, _SHRINKAGE)
        self.models = [self._train(walks, mean @ self._scaling) for walks, mean in zip(own, means, strict=True)]

    @staticmethod
    def signature(walk: WalkAnalysis) -> Signature:
        return compute_paper_observations(walk) if walk.settings.preset == "paper" else compute_observations(walk)

    def score(self, probe: Sequence[Signature]) -> Scores:
        cycles = self._cycles(probe)
        likelihoods = np.array([[model.score(cycle) / len(cycle) for model in self.models] for cycle in cycles])
        # About the logarithm of the squared distance from the states, which is nearer to normal than the likelihood.
        evidence = np.arcsinh(likelihoods.mean(axis=0) + len(self._scaling) * np.log(2 * np.pi) / 2)
        return Scores(score_n_best(likelihoods), cycles=likelihoods, evidence=evidence)

    def decode(self, walk: Signature, person: int) -> tuple[Ints, Floats]:
        """Return each frame's likeliest state in a person's model, and the observation that each state expects."""
        model = self.models[person]
        states = np.concatenate([model.predict(cycle) for cycle in self._cycles([walk])])
        return states, model.means_ @ np.linalg.inv(self._scaling)

    def locate(self, walks: Sequence[Signature]) -> Floats:
        return np.array([(_average_states(walk) @ self._scaling).ravel() for walk in walks])

    def _cycles(self, walks: Sequence[Signature]) -> list[Floats]:
        return [cycle[:, LEADING_COLUMNS:] @ self._scaling for walk in walks for cycle in split_cycles(walk)]

    def _train(self, walks: Sequence[Signature], means: Floats) -> "GaussianHMM":
        from hmmlearn.hmm import GaussianHMM

        published, stay = self.preset == "paper", np.eye(STATES)
        chain = stay + np.roll(stay, 1, axis=1)
        model = GaussianHMM(
            STATES,
            "diag",
            n_iter=_ITERATIONS,
            tol=-np.inf,
            init_params="",
            params="stmc" if published else "tm",
            transmat_prior=1 + _PRIOR_FRAMES * chain,
            means_prior=means,
            means_weight=_PRIOR_FRAMES,
            covars_prior=_PRIOR_FRAMES,
            covars_weight=1 + _PRIOR_FRAMES,
        )
        model.startprob_, model.transmat_ = np.full(STATES, 1 / STATES), chain / 2
        model.means_, model.covars_ = means, np.ones_like(means)
        cycles = self._cycles(walks)
        # It warns of few frames and of a falling likelihood. Both are expected where the priors do the work.
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        return model.fit(np.concatenate(cycles), list(map(len, cycles)))


def score_n_best(likelihoods: Floats) -> Floats:
    """Return each person's mean points a cycle: 20 for first place, 19 for second, and so on."""
    places = np.argsort(np.argsort(-likelihoods, axis=1), axis=1)
    return np.maximum(FIRST_PLACE_POINTS - places, 0).mean(axis=0)


def split_cycles(signature: Signature) -> list[Signature]:
    return np.split(signature, np.flatnonzero(np.diff(signature[:, 0])) + 1)


def _assign_states(rows: Floats) -> Ints:
    return (rows[:, 1] * STATES).astype(int) % STATES


def _average_states(rows: Floats) -> Floats:
    """Return the mean of the frames at each state's phase, or of the nearest if a short walk has none there."""
    apart = np.abs((_assign_states(rows) - np.arange(STATES)[:, None] + STATES // 2) % STATES - STATES // 2)
    nearest = apart == apart.min(axis=1, keepdims=True)
    return nearest @ rows[:, LEADING_COLUMNS:] / nearest.sum(axis=1, keepdims=True)
