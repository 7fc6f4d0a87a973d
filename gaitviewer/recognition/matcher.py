"""What a method of identification provides. A new one is a subclass in its own file and a line in `methods.py`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matchers.frames import get_silhouettes
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk

Signature = Floats  # (rows, columns): all that a method needs to know of one walk


class Scores(NamedTuple):
    """How like the probe each person is. Higher is closer."""

    people: Floats  # (people,)
    walks: Floats | None = None  # (enrolled walks,) to choose which of a person's walks to show
    cycles: Floats | None = None  # (cycles, people) if the method judges each gait cycle alone
    evidence: Floats | None = None  # (people,) on one scale for every probe, if `people` is not
    parts: Floats | None = None  # (people, body parts) if `people` is their sum

    @property
    def comparable(self) -> Floats:
        """The scores that can be compared from one probe to another."""
        return self.people if self.evidence is None else self.evidence


class Matcher(ABC):
    """Learns from a gallery's signatures alone, and scores probes against it."""

    label: ClassVar[str]
    description: ClassVar[str]  # one line, for a tooltip
    version: ClassVar[int] = 1  # raise it when `signature` changes, and galleries compute theirs again
    scores_first_rows: ClassVar[bool] = False  # and learns from the other rows of a few hundred walks only
    impostor_spread: float | None = None  # the deviation of scores between different people, if it is always alike
    impostor_freedom: ClassVar[int] = 30  # of Student's t for those scores; fewer where look-alikes stand out more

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

    def locate(self, walks: Sequence[Signature]) -> Floats:
        """Return a point for each walk, (walks, size), such that those which score alike lie close together."""
        return np.array([signature.mean(axis=0) for signature in walks])

    def nearest(self, walk_scores: Floats) -> Scores:
        """Give each person the score of their closest walk."""
        best = np.full(self.count, -np.inf)
        np.maximum.at(best, self.people, walk_scores)
        return Scores(best, walk_scores)


class SilhouetteMatcher(Matcher):
    """A method that needs no fitted body, and so also takes the walks that cannot be measured."""

    @staticmethod
    @abstractmethod
    def describe(walk: Walk) -> Signature:
        """Return the features of the walk's seen frames."""

    @classmethod
    def signature(cls, walk: WalkAnalysis) -> Signature:
        return cls.describe(get_silhouettes(walk))


def sample_evenly(count: int, most: int) -> Ints:
    """Return all of `count` indices, or `most` of them evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def choose_training_set(people: Ints, most: int) -> Ints:
    """Return at most this many walks, spread over the gallery and keeping each person's together."""
    count = int(people.max()) + 1
    chosen = np.flatnonzero(np.isin(people, sample_evenly(count, max(most * count // len(people), most // 4))))
    return chosen[sample_evenly(len(chosen), most)]
