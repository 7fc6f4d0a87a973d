"""How well a matrix of scores identifies and verifies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest

from gaitviewer.common.arrays import Floats, Ints

STRANGER = -1  # in place of a person's number


@dataclass(frozen=True, eq=False)
class Metrics:
    """The rates of one set of probes. They are fractions, and None where there is nothing to take one of."""

    probes: int  # strangers included
    strangers: int
    cmc: Floats  # (people,) of the gallery's own people's probes, the part ranked first, in the first two, ...
    false_accept: Floats  # at each threshold, rising; the ROC is 1 - false_reject against it, the DET false_reject
    false_reject: Floats
    eer: float | None
    matched_rightly: float | None  # of the probes of the gallery's people, accepted under the right name
    strangers_accepted: float | None

    @property
    def rank1(self) -> float | None:
        return float(self.cmc[0]) if len(self.cmc) else None

    @property
    def rank1_interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval. It takes the probes as independent, which several of one person are not quite."""
        if self.rank1 is None:
            return None
        count = self.probes - self.strangers
        low, high = binomtest(round(self.rank1 * count), count).proportion_ci(method="wilson")
        return float(low), float(high)

    def to_json(self) -> dict[str, Any]:
        names = ("probes", "rank1", "rank1_interval", "eer", "strangers", "matched_rightly", "strangers_accepted")
        return {name: getattr(self, name) for name in names} | {"cmc": self.cmc.tolist()}


def compute_metrics(scores: Floats, truth: Ints, ranks: Floats, accepted: Ints) -> Metrics:
    """Return the rates of identification and verification.

    Args:
        scores: (probes, people), NaN where there is none.
        truth: Each probe's own column, or STRANGER.
        ranks: The place of each probe's person from 1, or infinity.
        accepted: The column that each probe was matched with, or STRANGER.
    """
    own = truth[:, None] == np.arange(scores.shape[1])
    members = truth != STRANGER
    genuine, impostor = np.where(np.isnan(scores[own]), -np.inf, scores[own]), scores[~own & ~np.isnan(scores)]
    false_accept, false_reject = compute_error_rates(genuine, impostor)
    places = np.arange(1, scores.shape[1] + 1)
    return Metrics(
        probes=len(truth),
        strangers=int((~members).sum()),
        cmc=np.searchsorted(np.sort(ranks[members]), places, "right") / members.sum() if members.any() else np.empty(0),
        false_accept=false_accept,
        false_reject=false_reject,
        eer=compute_eer(false_accept, false_reject) if len(false_accept) else None,
        matched_rightly=float(np.mean(accepted[members] == truth[members])) if members.any() else None,
        strangers_accepted=None if members.all() else float(np.mean(accepted[~members] != STRANGER)),
    )


def compute_error_rates(genuine: Floats, impostor: Floats) -> tuple[Floats, Floats]:
    """Return the false accept and false reject rates with each score in turn, then infinity, as the threshold."""
    if not len(genuine) or not len(impostor):
        return np.empty(0), np.empty(0)
    thresholds = np.unique(np.concatenate([genuine[np.isfinite(genuine)], impostor, [np.inf]]))
    # One division each, so that rates which are equal compare equal.
    false_accept = (len(impostor) - np.searchsorted(np.sort(impostor), thresholds)) / len(impostor)
    return false_accept, np.searchsorted(np.sort(genuine), thresholds) / len(genuine)


def compute_eer(false_accept: Floats, false_reject: Floats) -> float:
    """Return the mean of the two rates at the better threshold beside their crossing, as in FVC2000."""
    after = int(np.argmax(false_accept <= false_reject))
    before = after if false_accept[after] == false_reject[after] else max(after - 1, 0)
    return float((false_accept + false_reject)[[before, after]].min() / 2)
