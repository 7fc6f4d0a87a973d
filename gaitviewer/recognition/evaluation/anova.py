"""The SoPF paper's analysis of variance: what makes two walks far apart, the person or the circumstances?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation.results import Study
from gaitviewer.recognition.evaluation.samples import Sample
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.settings import Preset

_MOST_WALKS = 300  # pairs grow with the square
_COLUMNS = ("Source", "Degrees of freedom", "Sum of squares", "F", "p")


def run_anova(samples: Sequence[Sample], methods: Sequence[str], preset: Preset, progress: Progress) -> Study:
    walks = [
        (signature, {**measured, **row.covariates, "condition": row.condition, "person": row.person})
        for sample, row in ((sample, sample.row) for sample in samples if not sample.error)
        for signature, measured in zip(sample.signatures["sopf"], sample.measured, strict=True)
        if len(signature)
    ]
    if not walks:
        raise GaitviewerError("The ANOVA needs walks whose steps can be counted.")
    walks = sorted(walks, key=lambda walk: walk[1]["person"])[:_MOST_WALKS]
    # Each walk stands as a person of its own, so that the space knows nothing of who is who.
    matcher = SopfMatcher([signature for signature, _ in walks], np.arange(len(walks)), preset)
    distances = np.empty((len(walks), len(walks)))
    for number, (signature, _) in enumerate(walks):
        progress(number / len(walks), "Measuring the distance between every two walks")
        distances[number] = np.exp(-matcher.score([signature]).people)
    names = dict.fromkeys(["person", *(name for _, facts in walks for name in facts)])
    differs = {n: np.array([a.get(n) != b.get(n) for (_, a), (_, b) in combinations(walks, 2)]) for n in names}
    note = (
        f"SoPF distances between every two of {len(walks)} walks, by whether each covariate is the same or differs. "
        "Pairs share walks, so p is smaller than it should be; compare the F values."
    )
    pairs = (distances + distances.T)[np.triu_indices(len(walks), 1)] / 2
    return Study("ANOVA of distances", note, _COLUMNS, tuple(compute_anova(pairs, differs)))


def compute_anova(values: Floats, factors: Mapping[str, Bools]) -> list[tuple[str | float | None, ...]]:
    """Return the main effects of two-level factors, each after all the others (type II). Constant ones are left out.

    Factors that always change together cannot be told apart, and share a row.
    """
    together = defaultdict(list)
    for name, levels in factors.items():
        if levels.any() and not levels.all():
            together[levels.tobytes()].append(name)
    varying = {" = ".join(names): factors[names[0]] for names in together.values()}

    def unexplained(without: str | None) -> tuple[float, int]:
        design = np.column_stack([np.ones(len(values)), *(v for name, v in varying.items() if name != without)])
        weights, _, rank, _ = np.linalg.lstsq(design, values)
        return float(np.square(values - design @ weights).sum()), len(values) - int(rank)

    error, error_freedom = unexplained(None)
    rows: list[tuple[str | float | None, ...]] = []
    for name in varying:
        squares, freedom = unexplained(name)
        if freedom > error_freedom > 0 and error > 0:
            ratio = (squares - error) / (error / error_freedom)
            rows.append((name, 1, squares - error, ratio, float(stats.f.sf(ratio, 1, error_freedom))))
        else:  # the others together determine it, or nothing is left to judge it by
            rows.append((name, freedom - error_freedom, None, None, None))
    return [*rows, ("error", error_freedom, error, None, None)]
