"""The chance that a stranger would score as a probe does, whatever the method's scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.recognition.matcher import Matcher, Signature, sample_evenly

FALSE_MATCH_RATE = 0.01  # the chance below which a name is given

_FOLDS, _ENOUGH_WALKS, _MOST_WALKS = 6, 30, 100
_MAD_TO_DEVIATION = 1.4826
_SAME_PERSON = 3.5  # deviations; a higher score is taken for the same person under another name, and is no impostor's
# How many people's scores each prior is worth: the method's usual spread against the cohort's, and the cohort's mean
# and spread against those of the probe itself.
_USUAL_WORTH, _MEAN_WORTH, _SPREAD_WORTH = 100, 10, 20
_LEAST_SPREAD = 1e-12


@dataclass(frozen=True)
class Impostors:
    """How one person scores against another: a mean and a spread, with a heavy tail."""

    mean: float
    spread: float
    freedom: int  # of Student's t

    @classmethod
    def measure(cls, whole: Matcher, build: Callable[[Sequence[Signature], Ints], Matcher]) -> Self:
        """Score enrolled walks against the other people, by matchers that were trained without them."""
        walks, cohort = _select_cohort(whole), []
        folds = np.unique(whole.people[walks], return_inverse=True)[1] % _FOLDS
        for fold in np.unique(folds):
            rest, out = walks[folds != fold], walks[folds == fold]
            without = build(
                [whole.signatures[n] for n in rest.tolist()], np.unique(whole.people[rest], return_inverse=True)[1]
            )
            cohort += [
                without.score([whole.signatures[n]]).comparable for n in out[sample_evenly(len(out), _MOST_WALKS)]
            ]
            if len(cohort) >= _ENOUGH_WALKS:
                break
        scores, usual = np.concatenate(cohort), whole.impostor_spread
        middle = np.median(scores)
        rough = max(_MAD_TO_DEVIATION * float(np.median(np.abs(scores - middle))), usual or 0)
        scores = scores[scores <= middle + _SAME_PERSON * rough]
        variance = float(scores.var(ddof=1))
        if usual:
            variance = (whole.count * variance + _USUAL_WORTH * usual**2) / (whole.count + _USUAL_WORTH)
        return cls(float(scores.mean()), variance**0.5 + _LEAST_SPREAD, whole.impostor_freedom)

    def adapt(self, others: Floats) -> Self:
        """Return what to expect of one probe, given its scores against all but the closest person.

        A coat or another camera moves and shrinks all of a probe's scores, the true one too.
        """
        others = others[others <= self.mean + _SAME_PERSON * self.spread]
        mean = (_MEAN_WORTH * self.mean + others.sum()) / (_MEAN_WORTH + len(others))
        variance = (_SPREAD_WORTH * self.spread**2 + np.square(others - mean).sum()) / (_SPREAD_WORTH + len(others))
        return type(self)(float(mean), float(variance**0.5), self.freedom)

    def compute_chance(self, score: float, people: int) -> float:
        """Return the chance that a stranger scores at least this against one of so many people."""
        from scipy.special import stdtr

        return float(1 - stdtr(self.freedom, (score - self.mean) / self.spread) ** people)

    def compute_threshold(self, people: int) -> float:
        """Return the score at which that chance is FALSE_MATCH_RATE."""
        from scipy.special import stdtrit

        return float(self.mean + self.spread * stdtrit(self.freedom, (1 - FALSE_MATCH_RATE) ** (1 / people)))


def _select_cohort(whole: Matcher) -> Ints:
    """Return the walks to measure by: of a large gallery, only those that were read whole, which are plenty."""
    walks = np.arange(len(whole.people))
    read_whole = walks[[len(signature) > 1 for signature in whole.signatures]]
    return read_whole if whole.scores_first_rows and len(np.unique(whole.people[read_whole])) > 1 else walks


def describe_chance(chance: float) -> str:
    """Return a chance in words, no finer than its model deserves."""
    if chance < 1 / 10_000:
        return "under 1 in 10,000"
    return f"about 1 in {float(f'{1 / chance:.2g}'):,.0f}" if chance < 1 / 2 else "over 1 in 2"
