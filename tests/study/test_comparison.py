"""Comparisons and trends of walkers whose knees bend by known amounts, against SciPy's own tests."""

import datetime
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader
from scipy import stats

from gaitviewer import GaitviewerError, Labels, MeasuredClip, compare, compute_trend, select_clips, write_study
from gaitviewer.gait.measures import measure_walk
from tests.gait.walker import walker

KEY = "knee_max_deg"


@cache
def measured(gait="walk"):
    return measure_walk(*walker(gait=gait, swing=0.42 if gait == "walk" else 0.65))


def clip(person, condition, *knees_deg, day=None, gait="walk", notes=""):
    """A clip of one pass with a left stride for each peak."""
    stride = measured(gait).counted("left")[0]
    strides = tuple(replace(stride, values=stride.values | {KEY: knee}) for knee in knees_deg)
    date = None if day is None else datetime.date(2025, 1, 1) + datetime.timedelta(day)
    labels = Labels(person=person, condition=condition, date=date, notes=notes)
    return MeasuredClip(Path(f"{person}_{condition}_{day}_{gait}"), labels, (replace(measured(gait), strides=strides),))


def knee(comparison):
    return next(row for row in comparison.differences if row.quantity.key == KEY)


def interval(test):
    return pytest.approx(tuple(test.confidence_interval()))


def test_the_same_people_are_paired_and_many_strides_give_nobody_more_weight():
    before = [clip("a", "x", *[50] * 40), clip("b", "x", 58, 62), clip("c", "x", 41), clip("alone", "x", 5)]
    after = [clip("c", "y", 55), clip("A ", "y", 62), clip("b", "y", 73)]
    result = compare(before, after)
    assert (result.design, result.title, knee(result).verdict) == ("paired", "y against x", "higher")
    assert knee(result).change[1:] == interval(stats.ttest_rel([62, 73, 55], [50, 60, 41]))
    assert any("alone" in note for note in result.notes)


def test_two_groups_get_welchs_interval_over_people():
    first, second = [50, 60, 41], [70, 45, 80, 66]
    result = compare(*([clip(f"p{k}", c, k - 1, k + 1) for k in knees] for c, knees in (("x", first), ("y", second))))
    assert (result.design, knee(result).verdict, knee(result).second.n) == ("independent", "uncertain", 4)
    assert knee(result).change[1:] == interval(stats.ttest_ind(second, first, equal_var=False))


def test_one_person_against_a_group_is_taken_out_of_it():
    controls = [clip(name, "x", k) for name, k in zip("abcd", (58, 60, 62, 0), strict=True)]
    result = compare(controls, [clip("d", "y", 30, 32)])
    assert result.design == "case"
    assert knee(result).change[1:] == interval(stats.ttest_ind([31], [58, 60, 62]))


def test_one_persons_change_within_the_error_says_so_however_steady_it_is():
    result = compare([clip("a", "x", 60, 60.1, 60.2)], [clip("a", "y", 63, 63.1, 63.3)])
    assert knee(result).change[1:] == interval(stats.ttest_ind([63, 63.1, 63.3], [60, 60.1, 60.2], equal_var=False))
    assert (result.design, knee(result).verdict) == ("strides", "within error")


def test_a_run_is_not_mixed_in():
    result = compare([clip("a", "x", 60), clip("a", "x", 100, 100, gait="run")], [clip("a", "y", 50)])
    assert knee(result).change.value == -10 and np.isnan(knee(result).change.low)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda: [], "no clip"),
        (lambda: [clip("a", "x", 1)], "in both sets"),
        (lambda: [clip("", "y", 1), clip("", "z", 1)], "Label it"),
        (lambda: [clip("a", "y")], "no stride"),
        (lambda: [replace(clip("a", "y", 1), is_crowded=True)], "Several people"),
    ],
)
def test_what_cannot_be_compared_is_refused(second, cause):
    with pytest.raises(GaitviewerError, match=cause):
        compare([clip("a", "x", 1)], second())


def test_a_trend_has_the_slope_of_its_visits():
    visits = [clip("a", "x", k - 1, k + 1, day=day) for day, k in ((60, 53), (0, 40), (30, 45), (90, 56))]
    course = next(each for each in compute_trend(visits).courses if each.quantity.key == KEY)
    assert (course.slope.value, course.overall.change.value) == pytest.approx((5.6, 16))
    assert select_clips(visits, date="31 January 2025", person="A") == [visits[2]]
    with pytest.raises(GaitviewerError, match="several conditions"):
        compute_trend([*visits, clip("a", "with a cane", 50, day=0)])


@pytest.mark.filterwarnings("error")
def test_the_report_and_the_table_keep_labels_as_text_and_lose_no_long_comment(tmp_path):
    result = compare([clip("Ada", "=1+1", 50, 52, notes="line\n" * 40 + "last")], [clip("Ada", "$a^{$", 70, 72)])
    write_study(result, tmp_path / "a.pdf")
    write_study(result, tmp_path / "a.csv")
    first, second = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "a.pdf").pages)
    assert "$a^{$ against =1+1" in first and "51 ± 1 71 ± 1 +20 +14 to +26 higher" in first
    assert "last" in second and "knee 5.4°" in second
    assert "knee_max_deg,'=1+1,$a^{$,51," in (tmp_path / "a.csv").read_text()
