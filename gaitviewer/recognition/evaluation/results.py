"""What an experiment gives, as plain arrays for a window, a figure or a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.recognition.evaluation.manifest import Row
from gaitviewer.recognition.evaluation.metrics import STRANGER, Metrics, compute_metrics
from gaitviewer.recognition.identification import Identification
from gaitviewer.recognition.matchers.training import Training

SD_SUFFIX = " SD"  # of the column that holds the deviation of a study's other column


@dataclass(frozen=True)
class ProbeResult:
    row: Row
    answer: Identification | None  # None if it could not be analysed, which counts as a miss
    error: str | None
    is_stranger: bool

    @property
    def match(self) -> str | None:
        return self.answer.match if self.answer else None

    @cached_property
    def rank(self) -> int | None:
        """The true person's place, from 1."""
        names = [candidate.person for candidate in self.answer.ranking] if self.answer else []
        return names.index(self.row.person) + 1 if self.row.person in names else None

    @property
    def is_miss(self) -> bool:
        """Someone of the gallery who is not ranked first, or a stranger who is given a name."""
        return self.match is not None if self.is_stranger else self.rank != 1

    def to_json(self) -> dict[str, Any]:
        row = self.row
        said = {"path": row.written_path, "person": row.person, "condition": row.condition}
        frames = {"first_frame": row.first_frame, "last_frame": row.last_frame}
        failed: dict[str, Any] = {"match": None, "reason": self.error, "ranking": []}
        return said | frames | (self.answer.to_json() if self.answer else failed)


@dataclass(frozen=True, eq=False)
class CrossView:
    """Rank-1 with a gallery of one view at a time."""

    views: tuple[str, ...]
    rank1: Mapping[str, Floats]  # by condition, (probe view, gallery view); NaN where either has no rows

    def average_by_view(self, condition: str) -> list[float | None]:
        """Return each probe view's mean over the other gallery views."""
        return [_average(np.delete(rates, view)) for view, rates in enumerate(self.rank1[condition])]

    def average(self, condition: str) -> float | None:
        """Return the mean over all pairs of different views."""
        return _average(self.rank1[condition][~np.eye(len(self.views), dtype=bool)])

    def to_json(self) -> dict[str, Any]:
        by_view = {name: dict(zip(self.views, self.average_by_view(name), strict=True)) for name in self.rank1}
        return {"cross_view": {name: self.average(name) for name in self.rank1}, "cross_view_by_view": by_view}


def _average(rates: Floats) -> float | None:
    return None if np.isnan(rates).all() else float(np.nanmean(rates))


@dataclass(frozen=True, eq=False)
class MethodResult:
    people: tuple[str, ...]  # the gallery's, sorted; the columns of the matrices
    probes: tuple[ProbeResult, ...]  # in the manifest's order
    cross_view: CrossView | None = None  # if the gallery's rows have several views

    @cached_property
    def scores(self) -> Floats:
        """(probes, people), higher for closer and NaN where there is none: the distance matrix, negated."""
        scores = np.full((len(self.probes), len(self.people)), np.nan)
        for row, probe in zip(scores, self.probes, strict=True):
            for candidate in probe.answer.ranking if probe.answer else ():
                row[self._columns[candidate.person]] = candidate.score
        return scores

    @cached_property
    def confusion(self) -> Ints:
        """(people + 1, people + 1): true person by first name. The last row is strangers, the last column failures."""
        counts = np.zeros((len(self.people) + 1,) * 2, int)
        first = [probe.answer.ranking[0].person if probe.answer else None for probe in self.probes]
        np.add.at(counts, (self._numbers([probe.row.person for probe in self.probes]), self._numbers(first)), 1)
        return counts

    @cached_property
    def conditions(self) -> dict[str, Metrics]:
        names = np.array([probe.row.condition for probe in self.probes])
        return {name: self._metrics(np.flatnonzero(names == name)) for name in dict.fromkeys(names.tolist())}

    @cached_property
    def overall(self) -> Metrics:
        return self._metrics(np.arange(len(self.probes)))

    def to_json(self) -> dict[str, Any]:
        return {
            "conditions": {name: metrics.to_json() for name, metrics in self.conditions.items()},
            "overall": self.overall.to_json(),
            "probes": [probe.to_json() for probe in self.probes],
        } | (self.cross_view.to_json() if self.cross_view else {})

    @cached_property
    def _columns(self) -> dict[str | None, int]:
        return {name: column for column, name in enumerate(self.people)}

    def _numbers(self, names: Sequence[str | None]) -> Ints:
        return np.array([self._columns.get(name, STRANGER) for name in names])

    def _metrics(self, chosen: Ints) -> Metrics:
        probes = [self.probes[index] for index in chosen]
        truth, accepted = self._numbers([p.row.person for p in probes]), self._numbers([p.match for p in probes])
        return compute_metrics(self.scores[chosen], truth, np.array([p.rank or np.inf for p in probes]), accepted)


@dataclass(frozen=True)
class Study:
    """A table. If `is_curve`, its first column is an x axis and the others are rank-1 or its SD, as fractions."""

    title: str
    note: str  # how to read it
    columns: tuple[str, ...]
    rows: tuple[tuple[str | float | None, ...], ...]
    is_curve: bool = False

    def to_json(self) -> dict[str, Any]:
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        return {"title": self.title, "note": self.note, "rows": rows}


@dataclass(frozen=True, eq=False)
class Evaluation:
    source: Path
    methods: Mapping[str, MethodResult]
    studies: Mapping[str, Study]
    errors: tuple[str, ...]  # one for each row that could not be analysed
    notes: tuple[str, ...] = ()
    training: Training | None = None  # what `combined` learnt from the train rows

    def tabulate_cross_view(self) -> Study | None:
        """Return the table that papers print, with a row for each method and condition."""
        tables = {method: result.cross_view for method, result in self.methods.items() if result.cross_view}
        rows = tuple(
            (method, condition, *table.average_by_view(condition), table.average(condition))
            for method, table in tables.items()
            for condition in table.rank1
        )
        if not rows:
            return None
        note = "Rank-1 for each probe view, averaged over galleries of each other view."
        return Study("Across views", note, ("Method", "Condition", *next(iter(tables.values())).views, "Mean"), rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "methods": {name: result.to_json() for name, result in self.methods.items()},
            "studies": {name: study.to_json() for name, study in self.studies.items()},
            "errors": list(self.errors),
            "notes": list(self.notes),
        }
