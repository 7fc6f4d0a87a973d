"""One person's measures over their visits."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gaitviewer.errors import GaitviewerError
from gaitviewer.gait.pooling import Pool
from gaitviewer.gait.quantities import Quantity
from gaitviewer.study.comparison import Difference, Legs, StrideChoice
from gaitviewer.study.intervals import Estimate, Sample, estimate_difference, estimate_mean, estimate_slope
from gaitviewer.study.label_text import fold
from gaitviewer.study.measured_clip import MeasuredClip, list_labels

if TYPE_CHECKING:
    from pandas import DataFrame

    from gaitviewer.pipeline.analysis import ClipAnalysis

_SLOPE_DAYS = 30


class Visit(NamedTuple):
    date: datetime.date
    condition: str
    pool: Pool


class Course(NamedTuple):
    """One measure over the visits."""

    quantity: Quantity
    samples: tuple[Sample, ...]
    overall: Difference  # the last visit against the first
    slope: Estimate  # for each 30 days


@dataclass(frozen=True, eq=False)
class Trend:
    """A person's visits in order of date, and the course of every measure."""

    person: str
    choice: StrideChoice
    clips: tuple[MeasuredClip, ...]
    visits: tuple[Visit, ...]
    courses: tuple[Course, ...]
    notes: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.person}, {self.visits[0].date} to {self.visits[-1].date}"

    def list_cells(self) -> list[list[str]]:
        """Return the table as people read it, under its header."""
        ends = [str(visit.date) for visit in (self.visits[0], self.visits[-1])]
        rows = [["Measure", *ends, "Change", "Verdict", f"Slope per {_SLOPE_DAYS} days (95%)"]]
        for q, _, overall, slope in self.courses:
            fine = q._replace(decimals=q.decimals + 1)  # a month is a small part of most courses
            rate = "" if np.isnan(slope.value) else f"{fine.text(slope.value, True)} ({slope.describe_interval(fine)})"
            change = q.text(overall.change.value, signed=True)
            rows.append([q.title, overall.first.text(q), overall.second.text(q), change, overall.verdict, rate])
        return rows

    def list_records(self) -> list[dict[str, object]]:
        """Return a record for each measure at each visit."""
        return [
            {"measure": course.quantity.key, "person": self.person, "date": str(visit.date)}
            | {"condition": visit.condition, **sample._asdict()}
            | dict(zip(("low", "high"), estimate_mean(sample)[1:], strict=True))
            | dict(zip((f"slope_per_{_SLOPE_DAYS}_days", "slope_low", "slope_high"), course.slope, strict=True))
            for course in self.courses
            for visit, sample in zip(self.visits, course.samples, strict=True)
        ]

    def table(self) -> "DataFrame":
        """Return a row for each measure at each visit."""
        from pandas import DataFrame

        return DataFrame(self.list_records())


def compute_trend(
    clips: Iterable["MeasuredClip | ClipAnalysis"], legs: Legs = "both", movement: str | None = None
) -> Trend:
    """Follow one person over the dates of their clips.

    Args:
        clips: Analyses or measured clips, with one condition on each date.
        legs: "both", "near" (the camera), "left" or "right".
        movement: "walking", "running" or "walking backwards". By default walking, if there is any.
    """
    given = [MeasuredClip.of(clip) for clip in clips]
    people = list_labels(given, "person")
    if len(people) != 1 or not all(clip.labels.person for clip in given):
        raise GaitviewerError("A trend needs clips that are all labelled with one person.")
    choice, by_date = StrideChoice.make(given, legs, movement), defaultdict(list)
    for clip in filter(choice.has_strides, given):
        if clip.labels.date:
            by_date[clip.labels.date].append(clip)
    if len(by_date) < 2:
        raise GaitviewerError(f"A trend needs strides of {people[0]} on two or more dates. Label the clips' dates.")
    for date, same_day in by_date.items():
        if len({fold(clip.labels.condition) for clip in same_day}) > 1:
            raise GaitviewerError(f"{people[0]} has several conditions on {date}. Choose one for the trend.")
    visits = tuple(Visit(day, own[0].labels.condition, choice.pool(own)) for day, own in sorted(by_date.items()))
    used = tuple(clip for visit in visits for clip in by_date[visit.date])
    pool, months = choice.pool(used), np.array([(visit.date - visits[0].date).days / _SLOPE_DAYS for visit in visits])

    def follow(quantity: Quantity) -> Course:
        samples = tuple(choice.sample(visit.pool, quantity.key) for visit in visits)
        ends = samples[0], samples[-1]
        overall = Difference(quantity, *ends, estimate_difference(*ends), pool.find_error_limit(quantity.key))
        return Course(quantity, samples, overall, estimate_slope(months, np.array([each.mean for each in samples])))

    notes = ["The change is the last visit minus the first, with strides as the unit. A slope needs three visits."]
    if undated := [clip.path.name for clip in given if not clip.labels.date]:
        notes.append(f"Left out, for want of a date: {', '.join(undated)}.")
    courses = tuple(course for course in map(follow, pool.quantities) if any(each.n for each in course.samples))
    return Trend(people[0], choice, used, visits, courses, (*notes, *choice.explain_gaps(given)))
