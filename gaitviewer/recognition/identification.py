"""From scores to an answer: a ranking, and a name only if a stranger would hardly have come so close."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.common.lazy_list import LazyList
from gaitviewer.errors import NoWalkError
from gaitviewer.recognition.matcher import Matcher, Scores, Signature
from gaitviewer.recognition.matchers.combined import CombinedMatcher
from gaitviewer.recognition.matchers.training import Training
from gaitviewer.recognition.methods import DEFAULT_METHOD, get_matcher
from gaitviewer.recognition.strangers import FALSE_MATCH_RATE, Impostors, describe_chance
from gaitviewer.settings import Preset

FEWEST_TO_CALIBRATE = 4  # people
NEAR_DEG = 30  # between two views in which a person looks much the same

_VIEW_STEP_DEG = 15  # probes within one step of view share their matcher
_CYCLE_NAMES = 5


class Candidate(NamedTuple):
    person: str
    score: float  # higher is closer; the scale is the method's own
    walk: int  # the id of this person's enrolled walk that is most like the probe


class Trial(NamedTuple):
    """What an answer came from, for `evidence` to explain it by."""

    matcher: Matcher
    probe: Sequence[Signature]
    scores: Scores
    order: Sequence[int]  # the matcher's number for each person of the ranking


@dataclass(frozen=True)
class Identification:
    method: str
    ranking: tuple[Candidate, ...]  # best first
    match: str | None
    reason: str  # a sentence on why there is a match, or none
    stranger_chance: float | None = None  # that a stranger would score as the first does; None if it cannot be told
    threshold: float | None = None  # the score that this probe needs for a match, if the scores can say
    view_deg: float = 0  # how far from the side the probe is seen
    is_new_view: bool = False  # too few people, or not the first, were enrolled from near that view
    cycle_votes: tuple[tuple[str, ...], ...] = ()  # for each gait cycle, the HMM's first few names, best first
    votes: Mapping[str, "Identification"] = field(default_factory=dict)  # each method's own answer, if asked for
    notes: tuple[str, ...] = ()
    parts: Floats | None = field(default=None, compare=False)  # (ranking, cues.PARTS) adding up to `combined`'s scores
    # Where the scores are votes, a match is decided on another scale: each person's value, and what a match needs.
    strengths: tuple[float, ...] = ()
    strength_threshold: float | None = None
    trial: Trial | None = field(default=None, compare=False, repr=False)

    @property
    def calibrated(self) -> bool:
        """Whether the gallery can tell this probe from a stranger."""
        return self.stranger_chance is not None

    def to_json(self) -> dict[str, Any]:
        ranking = [{"person": candidate.person, "score": candidate.score} for candidate in self.ranking]
        found = {"stranger_chance": self.stranger_chance, "view_deg": round(self.view_deg), "ranking": ranking}
        return {"match": self.match, "reason": self.reason} | found


class _Comparison:
    """The enrolled walks with which probes from one view are compared."""

    def __init__(self, walks: Ints, matcher: Matcher, build: Callable[[Sequence[Signature], Ints], Matcher]) -> None:
        self.walks, self.matcher, self._build = walks, matcher, build

    @cached_property
    def impostors(self) -> Impostors:
        return Impostors.measure(self.matcher, self._build)

    def find_closest_walks(self, walk_scores: Floats | None) -> Ints:
        people = self.matcher.people
        order = np.lexsort((np.zeros(len(people)) if walk_scores is None else -walk_scores, people))
        return self.walks[order[np.searchsorted(people[order], np.arange(self.matcher.count))]]


class Identifier:
    """Names probes by one method, from each person's walks that were seen most nearly as the probe was."""

    def __init__(
        self,
        method: str,
        signatures: Sequence[Signature],
        names: Sequence[str],
        preset: Preset,
        walk_ids: Sequence[int] | None = None,
        views_deg: Sequence[float] | None = None,
        training: Training | None = None,
        learnt: Mapping[str, Array] | None = None,
    ) -> None:
        """Take the gallery's walks, passing over those of which the method could make no signature.

        With `learnt`, from `to_arrays` for the same walks, no signature is read until another view needs them.
        """
        usable = learnt["usable"].tolist() if learnt else [walk for walk, each in enumerate(signatures) if len(each)]
        self._usable, self._all_views_deg = usable, np.zeros(len(names)) if views_deg is None else np.array(views_deg)
        self.method, self.names = method, sorted({names[walk] for walk in usable})
        numbers = {name: number for number, name in enumerate(self.names)}
        self._signatures = LazyList.select(signatures, usable)
        self._people = np.array([numbers[names[walk]] for walk in usable], int)
        self._walk_ids = (np.arange(len(names)) if walk_ids is None else np.array(walk_ids))[usable]
        self._views_deg = self._all_views_deg[usable]
        kind = get_matcher(method)
        trained: dict[str, Any] = {"training": training} if training and kind is CombinedMatcher else {}
        self._build = lambda signatures, people: kind(signatures, people, preset, **trained)
        self._comparisons: dict[bytes, _Comparison] = {}
        if learnt:
            walks = learnt["walks"]
            matcher = CombinedMatcher(
                LazyList.select(self._signatures, walks), self._people[walks], preset, training, learnt
            )
            comparison = self._comparisons[walks.tobytes()] = _Comparison(walks, matcher, self._build)
            comparison.impostors = Impostors(*learnt["impostors"].tolist())

    def to_arrays(self) -> dict[str, Array]:
        """Return what `combined` learns for the gallery's usual view."""
        usual = self._compare_from(float(np.median(self._views_deg)))
        assert isinstance(usual.matcher, CombinedMatcher)
        own = {"usable": self._usable, "views_deg": self._all_views_deg, "walks": usual.walks}
        own["impostors"] = astuple(usual.impostors)
        return usual.matcher.to_arrays() | {name: np.asarray(values) for name, values in own.items()}

    def prepare(self) -> None:
        """Learn now what a probe from the gallery's usual view will need."""
        if len(self.names) >= FEWEST_TO_CALIBRATE:
            _ = self._compare_from(float(np.median(self._views_deg))).impostors

    def find_closest(self, probe: Sequence[Signature], views_deg: Sequence[float] = ()) -> str:
        """Return the name that `identify` would rank first, without the work of judging it."""
        probe, view_deg = self._choose_walks(probe, views_deg)
        return self.names[_rank(self._compare_from(view_deg).matcher.score(probe))[0]]

    def identify(
        self, probe: Sequence[Signature], views_deg: Sequence[float] = (), keep_trial: bool = False
    ) -> Identification:
        """Answer for the walks of one person, seen at these angles from the side; from the side if none are given."""
        probe, view_deg = self._choose_walks(probe, views_deg)
        comparison = self._compare_from(view_deg)
        scores = comparison.matcher.score(probe)
        order, values = _rank(scores), scores.people.tolist()
        walks = self._walk_ids[comparison.find_closest_walks(scores.walks)].tolist()
        ranking = tuple(Candidate(self.names[person], values[person], walks[person]) for person in order)
        cycles = [] if scores.cycles is None else np.argsort(-scores.cycles, axis=1)[:, :_CYCLE_NAMES].tolist()
        answer = partial(
            Identification,
            self.method,
            ranking,
            view_deg=view_deg,
            cycle_votes=tuple(tuple(self.names[person] for person in cycle) for cycle in cycles),
            parts=None if scores.parts is None else scores.parts[order],
            strengths=() if scores.evidence is None else tuple(scores.evidence[order].tolist()),
            trial=Trial(comparison.matcher, probe, scores, order) if keep_trial else None,
        )
        closest = ranking[0].person
        if len(self.names) < FEWEST_TO_CALIBRATE:
            return answer(
                None,
                f"{closest} is closest, but this gallery is too small to tell a match from a stranger. "
                f"That takes {FEWEST_TO_CALIBRATE} people or more.",
            )
        near = np.unique(self._people[np.abs(self._views_deg - view_deg) <= NEAR_DEG])
        if len(near) < FEWEST_TO_CALIBRATE or order[0] not in near:
            return answer(None, _explain_new_view(view_deg, len(near), closest), is_new_view=True)
        impostors = comparison.impostors.adapt(scores.comparable[near[near != order[0]]])
        chance = impostors.compute_chance(scores.comparable[order[0]], len(near))
        needed = impostors.compute_threshold(len(near))
        threshold, strength_threshold = (needed, None) if scores.evidence is None else (None, needed)
        answer = partial(answer, strength_threshold=strength_threshold)
        strength = f"The chance that a stranger would come as close as {closest} is {describe_chance(chance)}."
        if chance < FALSE_MATCH_RATE:
            return answer(closest, f"{strength} A match is a lead, not proof.", chance, threshold)
        return answer(None, f"Nobody in the gallery is close enough. {strength}", chance, threshold)

    def _choose_walks(self, probe: Sequence[Signature], views_deg: Sequence[float]) -> tuple[list[Signature], float]:
        """Return the probe's usable walks from near one view, and that view: the middle one of those enrolled too."""
        usable = [pair for pair in zip(probe, views_deg or [0] * len(probe), strict=True) if len(pair[0])]
        if not (usable and self.names):
            which = "any enrolled walk" if usable else "this walk"
            raise NoWalkError(
                f"The method “{self.method}” needs a fitted body, and none could be fitted to {which}. "
                f"“{DEFAULT_METHOD}” needs none."
            )
        views = sorted(view for _, view in usable)
        views = [view for view in views if np.abs(self._views_deg - view).min() <= NEAR_DEG] or views
        middle = views[(len(views) - 1) // 2]
        return [signature for signature, view in usable if abs(view - middle) <= NEAR_DEG], middle

    def _compare_from(self, view_deg: float) -> _Comparison:
        apart = np.abs(self._views_deg - _VIEW_STEP_DEG * round(view_deg / _VIEW_STEP_DEG))
        nearest = np.full(len(self.names), np.inf)
        np.minimum.at(nearest, self._people, apart)
        walks = np.flatnonzero(apart <= nearest[self._people] + NEAR_DEG)
        if (key := walks.tobytes()) not in self._comparisons:
            matcher = self._build([self._signatures[walk] for walk in walks], self._people[walks])
            self._comparisons[key] = _Comparison(walks, matcher, self._build)
        return self._comparisons[key]


def _rank(scores: Scores) -> list[int]:
    return np.lexsort((-scores.comparable, -scores.people)).tolist()


def _explain_new_view(view_deg: float, near: int, closest: str) -> str:
    seen = f"This walk is seen about {round(view_deg / 5) * 5}° from the side"
    if near >= FEWEST_TO_CALIBRATE:
        return f"{seen}. {closest} is closest, but was not enrolled from near that view, so nobody is named."
    who = "nobody was" if not near else "only one person was" if near == 1 else f"only {near} people were"
    return (
        f"{seen}, and {who} enrolled from near that view, so nobody is named. "
        f"Enrol {FEWEST_TO_CALIBRATE} people or more from it."
    )
