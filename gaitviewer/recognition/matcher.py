"""What a method of identification provides. A new one is a subclass in its own file and a line in `methods.py`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.settings import Preset

Signature = Floats  # (rows, columns): all that a method needs to know of one walk

MAX_COHORT = 100  # enrolled walks that serve as impostors when a threshold is set
_FALSE_ACCEPT_RATE = 0.03  # of strangers, at the threshold


class Scores(NamedTuple):
    """How like the probe each person is. Higher is closer."""

    people: Floats  # (people,)
    walks: Floats | None = None  # (enrolled walks,) to choose which of a person's walks to show
    cycles: Floats | None = None  # (cycles, people) if the method judges each gait cycle alone
    evidence: Floats | None = None  # (people,) on one scale for every probe, if `people` is not


class Matcher(ABC):
    """Learns from a gallery's signatures alone, and scores probes against it."""

    label: ClassVar[str]
    description: ClassVar[str]  # one line, for a tooltip
    version: ClassVar[int] = 1  # raise it when `signature` changes, and galleries compute theirs again

    def __init__(self, signatures: Sequence[Signature], people: Ints, preset: Preset) -> None:
        """Train on the signatures. `people` numbers each signature's person, from 0 with no gaps."""
        self.signatures, self.people, self.preset = signatures, people, preset
        self.count = int(people.max()) + 1

    @staticmethod
    @abstractmethod
    def signature(walk: WalkAnalysis) -> Signature:
        """Return the walk's features, as a gallery stores them."""

    @abstractmethod
    def score(self, probe: Sequence[Signature]) -> Scores:
        """Score a probe, which is one or more walks of the same person."""

    def threshold(self) -> float:
        """Return the score that a match needs, from an impostor cohort: enrolled walks, scored against other people.

        It is a prediction limit by Student's t, and so allows for how little a few people tell.
        """
        from scipy.special import stdtrit

        best = []
        for walk in sample_evenly(len(self.people), MAX_COHORT):
            scores = self.score([self.signatures[walk]])
            best.append(
                np.delete(scores.people if scores.evidence is None else scores.evidence, self.people[walk]).max()
            )
        people = min(self.count, len(best))
        deviations = stdtrit(people - 1, 1 - _FALSE_ACCEPT_RATE) * np.sqrt(1 + 1 / people)
        return float(np.mean(best) + deviations * np.std(best, ddof=1))

    def nearest(self, walk_scores: Floats) -> Scores:
        """Give each person the score of their closest walk."""
        best = np.full(self.count, -np.inf)
        np.maximum.at(best, self.people, walk_scores)
        return Scores(best, walk_scores)


def sample_evenly(count: int, most: int) -> Ints:
    """Return all of `count` indices, or `most` of them evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
