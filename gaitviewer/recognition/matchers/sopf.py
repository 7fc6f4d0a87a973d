"""Nearest neighbour between traces in the Space of Probability Functions."""

from collections.abc import Sequence

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matcher import Matcher, Scores, Signature, sample_evenly
from gaitviewer.recognition.matchers.frames import select_frames, split_steps
from gaitviewer.recognition.matchers.whitening import fit_whitening
from gaitviewer.settings import Preset
from gaitviewer.sopf.distance import multi_cycle_distance
from gaitviewer.sopf.space import DIMENSIONS, Space

_DIMENSIONS = 40  # the paper's ten lose small differences of build
_PHASES = np.arange(10) / 10  # at which a step is sampled
_SHRINKAGE = 0.02  # of the covariance between one person's steps, in mean variances
_NEAREST = 1e-12  # so that identical traces have a finite score
_MAX_TRAINING_WALKS = 300  # walks; more do not move the space


class SopfMatcher(Matcher):
    """Compares steps aligned by gait phase in a whitened space or, under the paper's preset, cycles as published."""

    label = "SoPF"
    description = "The trace that the edges’ relational distribution draws as the person walks."
    version = 1

    def __init__(self, signatures: Sequence[Signature], people: Ints, preset: Preset) -> None:
        super().__init__(signatures, people, preset)
        frames = np.concatenate(
            [signatures[walk][:, 1:] for walk in sample_evenly(len(signatures), _MAX_TRAINING_WALKS)]
        )
        self._space = Space.learn(frames, DIMENSIONS if preset == "paper" else _DIMENSIONS)
        if preset == "paper":
            self._traces = list(map(self._trace, signatures))
            return
        steps = list(map(self._steps, signatures))
        self._first_steps = np.cumsum([0, *map(len, steps[:-1])])
        enrolled, self._owners = np.concatenate(steps), np.repeat(people, list(map(len, steps)))
        usual = np.array([enrolled[self._owners == person].mean(axis=0) for person in range(self.count)])
        self._whitening = fit_whitening((enrolled - usual[self._owners]).reshape(-1, _DIMENSIONS), _SHRINKAGE)
        self._enrolled = self._whiten(enrolled)

    @staticmethod
    def signature(walk: WalkAnalysis) -> Signature:
        """Return a row for each frame: its step phase, then its distribution."""
        frames = select_frames(walk)
        return np.column_stack([walk.walk.step_phase[frames], walk.distributions[frames].reshape(len(frames), -1)])

    def score(self, probe: Sequence[Signature]) -> Scores:
        """Score by the median, over the probe's cycles or steps, of each one's distance to its best match."""
        if self.preset == "paper":
            by_probe = [
                [multi_cycle_distance(trace, other, cycle, other_cycle) for other, other_cycle in self._traces]
                for trace, cycle in map(self._trace, probe)
            ]
            return self.nearest(_to_similarity(np.median(by_probe, axis=0)))
        from scipy.spatial.distance import cdist

        steps = self._whiten(np.concatenate(list(map(self._steps, probe))))
        to_walks = np.minimum.reduceat(cdist(steps, self._enrolled, "sqeuclidean"), self._first_steps, axis=1)
        to_walks = _to_similarity(to_walks / steps.shape[1])
        by_step = [self.nearest(closeness).people for closeness in to_walks]
        return Scores(np.median(by_step, axis=0), np.median(to_walks, axis=0))

    def match_steps(self, probe: Sequence[Signature], person: int) -> tuple[Floats, Floats, Ints, Floats]:
        """Return the probe's steps and a person's, and for each of the former the closest one and its similarity."""
        from scipy.spatial.distance import cdist

        enrolled = [self.signatures[walk] for walk in np.flatnonzero(self.people == person).tolist()]
        own, theirs = (np.concatenate(list(map(self._steps, walks))) for walks in (probe, enrolled))
        distances = cdist(self._whiten(own), self._whiten(theirs), "sqeuclidean") / own[0].size
        return own, theirs, distances.argmin(axis=1), _to_similarity(distances.min(axis=1))

    def locate(self, walks: Sequence[Signature]) -> Floats:
        return np.array([self.embed(signature[:, 1:]).mean(axis=0) for signature in walks])

    def embed(self, distributions: Floats) -> Floats:
        """Return these frames as points of the space in which walks are compared, (n, dimensions)."""
        points = self._space.project(distributions)
        return points if self.preset == "paper" else points @ self._whitening

    def _trace(self, signature: Signature) -> tuple[Floats, float]:
        """Return the walk's trace, and the frames in its gait cycle."""
        return self._space.project(signature[:, 1:]), 2 / float(np.median(np.diff(signature[:, 0])))

    def _steps(self, signature: Signature) -> Floats:
        """Return the trace resampled as (steps, phases, dimensions)."""
        phase, trace, steps = signature[:, 0], self._trace(signature)[0], []
        for step in split_steps(phase):
            weights = [np.interp(_PHASES, phase[step], frame, period=1) for frame in np.eye(len(step))]
            steps.append(np.transpose(weights) @ trace[step])
        return np.array(steps)

    def _whiten(self, steps: Floats) -> Floats:
        return (steps @ self._whitening).reshape(len(steps), -1)


def _to_similarity(distances: Floats) -> Floats:
    """Return minus the logarithm, in which strangers' scores are near enough to normal for a threshold."""
    return -np.log(distances + _NEAREST)
