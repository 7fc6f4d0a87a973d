"""From scores to an answer: a ranking, and a name only if a stranger would hardly have come so close."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.methods import get_matcher
from gaitviewer.settings import Preset

FEWEST_TO_CALIBRATE = 4  # people
_CYCLE_NAMES = 5


class Candidate(NamedTuple):
    person: str
    score: float  # higher is closer; the scale is the method's own
    walk: int  # the id of this person's enrolled walk that is most like the probe


@dataclass(frozen=True)
class Identification:
    method: str
    ranking: tuple[Candidate, ...]  # best first
    match: str | None
    reason: str  # a sentence on why there is a match, or none
    calibrated: bool  # False if the gallery is too small to tell strangers from members
    threshold: float | None = None  # the score that a match needs, if the scores can say
    cycle_votes: tuple[tuple[str, ...], ...] = ()  # for each gait cycle, the HMM's first few names, best first
    votes: Mapping[str, "Identification"] = field(default_factory=dict)  # each method's own answer, if asked for
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        ranking = [{"person": candidate.person, "score": candidate.score} for candidate in self.ranking]
        return {"match": self.match, "reason": self.reason, "ranking": ranking}


class Identifier:
    """Names probes by one method, trained and calibrated on a set of named walks."""

    def __init__(
        self,
        method: str,
        signatures: Sequence[Signature],
        names: Sequence[str],
        preset: Preset,
        walk_ids: Sequence[int] | None = None,
    ) -> None:
        self.method = method
        self.names = sorted(set(names))
        numbers = {name: number for number, name in enumerate(self.names)}
        self.matcher = get_matcher(method)(signatures, np.array([numbers[name] for name in names]), preset)
        self._walk_ids = np.arange(len(names)) if walk_ids is None else np.array(walk_ids)
        self._threshold = self.matcher.threshold() if len(self.names) >= FEWEST_TO_CALIBRATE else None

    def identify(self, probe: Sequence[Signature]) -> Identification:
        scores = self.matcher.score(probe)
        evidence = scores.people if scores.evidence is None else scores.evidence
        order = np.lexsort((-evidence, -scores.people)).tolist()
        walks, values = self._closest_walks(scores.walks), scores.people.tolist()
        ranking = tuple(Candidate(self.names[person], values[person], walks[person]) for person in order)
        cycles = [] if scores.cycles is None else np.argsort(-scores.cycles, axis=1)[:, :_CYCLE_NAMES].tolist()
        cycle_votes = tuple(tuple(self.names[person] for person in cycle) for cycle in cycles)
        match, reason = self._decide(ranking[0].person, evidence[order[0]])
        threshold = self._threshold if scores.evidence is None else None
        return Identification(self.method, ranking, match, reason, self._threshold is not None, threshold, cycle_votes)

    def _decide(self, closest: str, evidence: float) -> tuple[str | None, str]:
        if self._threshold is None:
            return None, (
                f"{closest} is closest, but this gallery is too small to tell a match from a stranger. "
                f"That takes {FEWEST_TO_CALIBRATE} people or more."
            )
        if evidence < self._threshold:
            return None, f"Nobody in the gallery is close enough. A stranger could come as close as {closest} does."
        return closest, f"A stranger would rarely come this close to {closest}. A match is a lead, not proof."

    def _closest_walks(self, walk_scores: Floats | None) -> list[int]:
        people = self.matcher.people
        order = np.lexsort((np.zeros(len(people)) if walk_scores is None else -walk_scores, people))
        return self._walk_ids[order[np.searchsorted(people[order], np.arange(len(self.names)))]].tolist()
