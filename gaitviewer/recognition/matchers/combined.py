"""Several cues to a person's outline and gait, each judged in a space of its own, voting together."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matcher import MAX_COHORT, Matcher, Scores, Signature, sample_evenly
from gaitviewer.recognition.matchers.cues import CUES
from gaitviewer.recognition.matchers.frames import frames_per_step, select_frames
from gaitviewer.settings import Preset
from gaitviewer.sopf.space import find_principal_axes

_SIZES = [cue.size for cue in CUES for _ in cue.view_powers]
_PARTS = [slice(end - size, end) for size, end in zip(_SIZES, np.cumsum(_SIZES), strict=True)]
_WEIGHTS = np.array([cue.weight for cue in CUES for _ in cue.view_powers], np.float32)
_VIEW_POWERS = np.concatenate([cue.view_powers for cue in CUES], dtype=np.float32)
_VIEW = -1  # the signature's last column is the cosine of the view's angle

_MAX_TRAINING_WALKS = 200  # walks; more hardly change the spaces
_MOST_AXES = 128
# How much a direction is discounted for each kind of variation along it. That between people counts too, or the one
# or two ways in which people differ most, such as girth, would decide everything.
_BETWEEN_WALKS, _BETWEEN_PEOPLE = 1.5, 0.5
_FLOOR = 0.004  # of all the variation: what is assumed along directions that the gallery never shows
_FOLDS = 6  # of people, each left out of training in turn to serve as impostors
_DEVIATIONS = 3.3  # above strangers' mean best score; its tail is long, and this admits about one in fifty
_USUAL_SPREAD, _USUAL_SPREAD_PEOPLE = 0.03, 10  # a prior on the cohort's spread, and how many people it is worth
_SHORTEST = np.float32(1e-9)  # added to a length that is divided by


class CombinedMatcher(Matcher):
    """Scores a person by the weighted mean of the parts' cosines.

    A part that is unlike everybody's, as under a bag or a coat, has a cosine near 0 with all of them, and so abstains.
    """

    label = "Combined"
    description = "The body’s outline through a step, and the legs’ swing. The most accurate."
    version = 1

    def __init__(self, signatures: Sequence[Signature], people: Ints, preset: Preset) -> None:
        super().__init__(signatures, people, preset)
        self._training = _choose_training_set(people, _MAX_TRAINING_WALKS)
        training = np.array([signatures[walk] for walk in self._training])
        self._spaces = [_fit_space(training[..., part], people[self._training]) for part in _PARTS]
        self._enrolled = [
            space(np.array([signature[0, part] for signature in signatures]))
            for part, space in zip(_PARTS, self._spaces, strict=True)
        ]
        self._trust = np.array([signature[0, _VIEW] for signature in signatures])[:, None] ** _VIEW_POWERS
        self._owners = csr_array((np.ones(len(people), np.float32), (people, np.arange(len(people)))))
        self._lengths = np.column_stack([_lengths(self._owners @ walks) for walks in self._enrolled])

    @staticmethod
    def signature(walk: WalkAnalysis) -> Signature:
        """Return the whole walk's cues, then half their change from its start to its end, which shows their noise."""
        frames = select_frames(walk)
        a_step = np.searchsorted(frames, frames[0] + frames_per_step(walk.walk)) + 1
        half = max(len(frames) // 2, a_step)
        summaries = [cue.summarise(walk, frames) for cue in CUES]
        whole, start, end = (
            np.concatenate([summary(span).ravel() for summary in summaries])
            for span in (np.s_[:], np.s_[:half], np.s_[-half:])
        )
        return np.column_stack([[whole, (start - end) / 2], [np.cos(np.radians(walk.walk.view_deg)), 0]])

    def score(self, probe: Sequence[Signature]) -> Scores:
        """Average the walks' scores, not their cues: a stranger's mean walk would come closer than any single one."""
        people, walks = self._scores(np.array([signature[0] for signature in probe]))
        return Scores(people.mean(axis=0), walks.mean(axis=0))

    def threshold(self) -> float:
        """Return the score that a match needs. A small cohort says little of its spread, so a prior is mixed in."""
        best, people = self._score_cohort(), min(self.count, MAX_COHORT)
        variance = np.average([best.var(ddof=1), _USUAL_SPREAD**2], weights=[people, _USUAL_SPREAD_PEOPLE])
        return float(best.mean() + _DEVIATIONS * np.sqrt(variance))

    def _score_cohort(self) -> Floats:
        """Return the impostor cohort's best scores, each in spaces whose training set lacks that person."""
        unseen = np.flatnonzero(~np.isin(self.people, self.people[self._training]))
        if len(unseen) >= MAX_COHORT:
            return self._score_against_others(unseen[sample_evenly(len(unseen), MAX_COHORT)])
        walks = sample_evenly(len(self.people), MAX_COHORT)
        folds, best = self.people % _FOLDS, []
        for fold in np.unique(folds[walks]):
            rest = np.flatnonzero(folds != fold)
            renumbered = np.unique(self.people[rest], return_inverse=True)[1]
            without = CombinedMatcher([self.signatures[walk] for walk in rest.tolist()], renumbered, self.preset)
            best.append(without._scores(self._cues(walks[folds[walks] == fold]))[0].max(axis=1))
        return np.concatenate(best)

    def _score_against_others(self, walks: Ints) -> Floats:
        scores = self._scores(self._cues(walks))[0]
        scores[np.arange(len(walks)), self.people[walks]] = -np.inf
        return scores.max(axis=1)

    def _cues(self, walks: Ints) -> Floats:
        return np.array([self.signatures[walk][0] for walk in walks])

    def _scores(self, cues: Floats) -> tuple[Floats, Floats]:
        """Score each row against each person's mean, and against each enrolled walk."""
        people, walks = np.zeros((self.count, len(cues))), np.zeros((len(self.people), len(cues)))
        weights = _WEIGHTS * cues[:, _VIEW, None] ** _VIEW_POWERS
        for number, part in enumerate(_PARTS):
            cosines = self._enrolled[number] @ self._spaces[number](cues[:, part]).T
            cosines *= np.outer(self._trust[:, number], weights[:, number])
            people += self._owners @ cosines / self._lengths[:, number, None]
            walks += cosines
        return people.T, walks.T


def _fit_space(training: Floats, people: Ints) -> Callable[[Floats], Floats]:
    """Return a function from cues to whitened unit vectors, trained on one part's signatures, (walks, 2, size)."""
    centre = training[:, 0].mean(axis=0)
    cues, same = training[:, 0] - centre, (people[:, None] == people).astype(np.float32)
    usual = same @ cues / same.sum(axis=1, keepdims=True)
    variation = np.concatenate([_BETWEEN_WALKS * (cues - usual) + _BETWEEN_PEOPLE * usual, training[:, 1]])
    axes, variances = find_principal_axes(variation, _MOST_AXES)
    floor = _FLOOR * variances.sum()
    taken = axes * (1 - np.sqrt(floor / (variances + floor)))[:, None].astype(np.float32)

    def whiten(rows: Floats) -> Floats:
        rows = rows - centre
        rows -= rows @ axes.T @ taken
        rows /= _lengths(rows)[:, None]
        return rows

    return whiten


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows)) + _SHORTEST


def _choose_training_set(people: Ints, most: int) -> Ints:
    """Return at most this many walks, spread over the gallery and keeping each person's together."""
    count = int(people.max()) + 1
    chosen = np.flatnonzero(np.isin(people, sample_evenly(count, max(most * count // len(people), most // 4))))
    return chosen[sample_evenly(len(chosen), most)]
