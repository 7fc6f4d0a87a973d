"""Two sets of clips compared: one person's visits by their strides, and groups by their people."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.errors import GaitviewerError
from gaitviewer.gait.pooling import Pool, pool_walks
from gaitviewer.gait.quantities import Quantity
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.skeleton import SIDES, Side
from gaitviewer.study.intervals import Estimate, Sample, estimate_case_difference, estimate_difference, estimate_mean
from gaitviewer.study.label_text import KEYS, fold
from gaitviewer.study.measured_clip import MeasuredClip, list_labels

if TYPE_CHECKING:
    from pandas import DataFrame

    from gaitviewer.pipeline.analysis import ClipAnalysis

Legs = Literal["both", "near", "left", "right"]
Design = Literal["strides", "paired", "independent", "case"]

_DESIGNS: dict[Design, str] = {
    "strides": "Each set is one person's, so strides are the unit, and the result holds for these recordings only.",
    "paired": "The same people are in both sets, so each person's change is the unit (paired t intervals).",
    "independent": "The sets are different people, and each person's mean is the unit (Welch's intervals).",
    "case": "One person is set against a group. The interval allows for how the group's members vary.",
}
_LEGS = {"both": "both legs", "near": "the near leg", "left": "the left leg", "right": "the right leg"}
_MOST_NAMED = 4  # clips in one note
VERDICTS = (
    "Intervals are 95%, each by itself, so about one in twenty misses by chance. “Within error” is a difference that "
    "the method's measured error could explain; “uncertain” is a larger one whose interval is missing or holds 0."
)


class Difference(NamedTuple):
    """One measure in both sets."""

    quantity: Quantity
    first: Sample
    second: Sample
    change: Estimate  # second minus first
    error_limit: float

    @property
    def verdict(self) -> str:
        """One of "within error", "uncertain", "higher" and "lower"; empty if either set lacks the measure."""
        if math.isnan(self.change.value):
            return ""
        if abs(self.change.value) <= self.error_limit:
            return "within error"
        if math.isnan(self.error_limit):
            return "uncertain"
        return "higher" if self.change.low > 0 else "lower" if self.change.high < 0 else "uncertain"


@dataclass(frozen=True)
class StrideChoice:
    """Which strides of a study count."""

    legs: Legs
    movement: str

    @classmethod
    def make(cls, clips: Sequence[MeasuredClip], legs: Legs, movement: str | None) -> "StrideChoice":
        if legs not in get_args(Legs):
            raise GaitviewerError(f"legs is one of {', '.join(get_args(Legs))}, not {legs!r}.")
        walks = [walk for clip in clips for walk in clip.require_one_walker().walks]
        return cls(legs, pool_walks(walks, movement=movement).movement)

    def __str__(self) -> str:
        return f"{self.movement}, {_LEGS[self.legs]}"

    @property
    def side(self) -> Side | None:
        return next((side for side in SIDES if side == self.legs), None)

    def pool(self, clips: Iterable[MeasuredClip]) -> Pool:
        return pool_walks([walk for clip in clips for walk in clip.walks], self.legs == "near", self.movement)

    def has_strides(self, clip: MeasuredClip) -> bool:
        return any(walk.movement == self.movement for walk in clip.walks) and bool(self.pool([clip]).counted(self.side))

    def sample(self, pool: Pool, key: str) -> Sample:
        return Sample.of_strides(pool, key, self.side, overlap=self.legs == "both")

    def explain_gaps(self, clips: Sequence[MeasuredClip]) -> list[str]:
        """Return sentences on what these clips hold that does not count."""
        notes = []
        if unused := [clip.path.name for clip in clips if not self.has_strides(clip)]:
            notes.append(f"Left out, for want of a stride that counts: {_list_some(unused)}.")
        if others := sum(walk.movement != self.movement for clip in clips for walk in clip.walks):
            notes.append(f"Passes that are not {self.movement}, and are not mixed in: {others}.")
        doubted = defaultdict(list)
        for clip in clips:
            for note in dict.fromkeys(doubt.note for walk in clip.walks for doubt in walk.doubts):
                doubted[note].append(clip.path.name)
        notes += [f"In {_list_some(names)}: {note}" for note, names in doubted.items()]
        return notes


@dataclass(frozen=True, eq=False)
class Group:
    """One of the two sets, as far as it counts."""

    name: str
    clips: tuple[MeasuredClip, ...]
    people: tuple[Pool, ...]  # in the same order in both sets, if they are paired
    side: Side | None

    @property
    def size(self) -> str:
        strides = sum(len(person.counted(self.side)) for person in self.people)
        counts = ((len(self.people), "person", "people"), (len(self.clips), "clip", "clips"))
        return ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in (*counts, (strides, "stride", "strides")))

    def list_means(self, key: str) -> Floats:
        return np.array([person.spread(key, self.side).mean for person in self.people])

    def stack_curves_deg(self, curve: Curve) -> Floats:
        """Return (n, 101): each person's mean curve, or each stride's if there is one person."""
        if len(self.people) == 1:
            return self.people[0].stack_curves_deg(curve, self.side)
        means = (person.mean_curve_deg(curve, self.side) for person in self.people)
        return np.reshape([mean for mean in means if mean is not None], (-1, len(CYCLE_PCT)))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two sets of clips, and the second minus the first in every measure."""

    groups: tuple[Group, Group]
    design: Design
    choice: StrideChoice
    pool: Pool  # of both, for the reference
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.groups[1].name} against {self.groups[0].name}"

    @property
    def clips(self) -> tuple[MeasuredClip, ...]:
        return self.groups[0].clips + self.groups[1].clips

    def list_cells(self) -> list[list[str]]:
        """Return the table as people read it, under its header."""
        header = ["Measure", *(group.name for group in self.groups), "Difference", "95% interval", "Verdict"]
        return [header] + [
            [q.title, a.text(q), b.text(q), q.text(change.value, signed=True), change.describe_interval(q), row.verdict]
            for row in self.differences
            for q, a, b, change, _ in [row]
        ]

    def list_records(self) -> list[dict[str, object]]:
        """Return the table as programs read it."""
        return [
            {"measure": row.quantity.key, "first": self.groups[0].name, "second": self.groups[1].name}
            | {f"{name}_{k}": v for name in ("first", "second") for k, v in getattr(row, name)._asdict().items()}
            | {"difference": row.change.value, "low": row.change.low, "high": row.change.high}
            | {"error_limit": row.error_limit, "verdict": row.verdict, "design": self.design}
            for row in self.differences
        ]

    def table(self) -> "DataFrame":
        """Return a row for each measure."""
        from pandas import DataFrame

        return DataFrame(self.list_records())


def compare(
    first: Iterable["MeasuredClip | ClipAnalysis"],
    second: Iterable["MeasuredClip | ClipAnalysis"],
    names: tuple[str, str] | None = None,
    legs: Legs = "both",
    movement: str | None = None,
) -> Comparison:
    """Compare two sets of clips. Their `person` labels decide whether strides or people are the unit, and the pairs.

    Args:
        first: Analyses or measured clips, such as those before a treatment.
        second: The others. Differences are these minus the first.
        names: Of the two sets. By default the labels that tell them apart.
        legs: "both", "near" (the camera), "left" or "right".
        movement: "walking", "running" or "walking backwards". By default walking, if there is any.
    """
    given = [[MeasuredClip.of(clip) for clip in clips] for clips in (first, second)]
    _check_sets(*given)
    names, choice = names or _name_sets(*given), StrideChoice.make(given[0] + given[1], legs, movement)
    people = [_group_by_person(filter(choice.has_strides, clips)) for clips in given]
    for name, members in zip(names, people, strict=True):
        if not members:
            raise GaitviewerError(f"“{name}” has no stride that counts ({choice}).")
    design, kept = _choose_design(*map(list, people))
    a, b = (
        Group(name, tuple(c for key in keys for c in by[key]), tuple(choice.pool(by[key]) for key in keys), choice.side)
        for name, by, keys in zip(names, people, kept, strict=True)
    )
    notes = [_DESIGNS[design], *choice.explain_gaps(given[0] + given[1])]
    for group, members, keys in zip((a, b), people, kept, strict=True):
        if dropped := [clips[0].labels.person for key, clips in members.items() if key not in keys]:
            cause = "in the other set too" if design in ("independent", "case") else "in this set alone"
            notes.append(f"Left out of “{group.name}”, for being {cause}: {', '.join(dropped)}.")
    pool = choice.pool(a.clips + b.clips)
    if not pool.has_scale:
        notes.append("Lengths are in body heights. For metres, give every person's height.")
    rows = (_compare_quantity(quantity, a, b, design, choice, pool) for quantity in pool.quantities)
    return Comparison((a, b), design, choice, pool, tuple(row for row in rows if row.verdict), tuple(notes))


def _list_some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _check_sets(first: Sequence[MeasuredClip], second: Sequence[MeasuredClip]) -> None:
    if not (first and second):
        raise GaitviewerError(f"The {'second' if first else 'first'} set has no clip.")
    if both := {clip.path.resolve() for clip in first} & {clip.path.resolve() for clip in second}:
        raise GaitviewerError(f"{min(both)}: It is in both sets.")
    unnamed = [clip for clip in (*first, *second) if not clip.labels.person]
    if unnamed and len(first) + len(second) > 2:
        raise GaitviewerError(f"{unnamed[0].path}: Label it with its person, since people are the unit of a study.")


def _name_sets(first: Sequence[MeasuredClip], second: Sequence[MeasuredClip]) -> tuple[str, str]:
    for key in reversed(KEYS):
        a, b = list_labels(first, key), list_labels(second, key)
        if len(a) == len(b) == 1 and fold(a[0]) != fold(b[0]):
            return a[0], b[0]
    return "A", "B"


def _group_by_person(clips: Iterable[MeasuredClip]) -> dict[str, list[MeasuredClip]]:
    people = defaultdict(list)
    for clip in clips:
        people[fold(clip.labels.person)].append(clip)
    return people


def _choose_design(first: list[str], second: list[str]) -> tuple[Design, tuple[list[str], list[str]]]:
    """Return the design, and who counts in each set. Nobody is in both unless all who count are."""
    shared = [person for person in first if person in second]
    if len(shared) > 1 and 2 * len(shared) >= min(len(first), len(second)):
        return "paired", (shared, shared)
    if len(first) == len(second) == 1:
        return "strides", (first, second)
    if len(first) > len(second):
        first = [person for person in first if person not in shared]
    else:
        second = [person for person in second if person not in shared]
    singles = (len(first) == 1) + (len(second) == 1)
    designs: tuple[Design, ...] = ("independent", "case", "strides")
    return designs[singles], (first, second)


def _compare_quantity(
    quantity: Quantity, a: Group, b: Group, design: Design, choice: StrideChoice, pool: Pool
) -> Difference:
    before, after = a.list_means(quantity.key), b.list_means(quantity.key)
    if design == "strides":
        first, second = (choice.sample(group.people[0], quantity.key) for group in (a, b))
        change = estimate_difference(first, second)
    elif design == "paired":
        changes = after - before
        first, second = (Sample.of(means[np.isfinite(changes)]) for means in (before, after))
        change = estimate_mean(Sample.of(changes))
    else:
        first, second = Sample.of(before), Sample.of(after)
        change = (estimate_case_difference if design == "case" else estimate_difference)(first, second)
    people = 1 if design == "strides" else max(min(first.n, second.n), 1)
    return Difference(quantity, first, second, change, pool.find_error_limit(quantity.key, people))
