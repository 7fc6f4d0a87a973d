"""The foot and ankle, the reference bands and the deviation from them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.biped.fit import ANGLES
from gaitviewer.corrections.entries import Corrections, Labels
from gaitviewer.gait.measures import measure_walk
from gaitviewer.gait.normative import build_reference, score_deviation
from tests.gait.walker import CYCLE_S, STRIDE, walker


def test_the_natural_adult_reference_is_the_textbook_walk():
    reference = build_reference("adult", math.nan)
    thigh, knee, ankle = (reference.bands[curve].mean_deg for curve in ("thigh", "knee", "ankle"))
    assert (knee.argmax(), knee.max()) == pytest.approx((73, 61), abs=3)
    assert (thigh.max(), thigh.min()) == pytest.approx((25, -18), abs=3)
    assert (ankle.argmax(), ankle.argmin()) == pytest.approx((46, 65), abs=4)
    assert reference.list_values()["double_support_pct"][0] == pytest.approx(25, abs=2)
    assert all((band.sd_deg > 1).all() for band in reference.bands.values())


@pytest.mark.parametrize("age_group", ["adult", "child"])
def test_faster_people_swing_further_and_stand_less_and_nothing_is_extrapolated(age_group):
    references = [build_reference(age_group, speed) for speed in (0.55, 0.6, 0.8, 1.1)]
    assert (np.diff([np.ptp(each.bands["thigh"].mean_deg) for each in references]) > 0).all()
    assert (np.diff([each.stance_pct for each in references]) < 0).all()
    assert build_reference(age_group, 5).speed_heights_per_s < 1.2


def test_the_reference_follows_the_pace_and_the_age_group():
    child, adult = (Corrections(labels=Labels(age_group=group), height_m=1.2) for group in (None, "adult"))
    references = [measure_walk(*walker(), said).reference for said in (Corrections(), child, adult)]
    assert [each.age_group for each in references] == ["adult", "child", "adult"]
    assert references[0].speed_heights_per_s == pytest.approx(STRIDE / CYCLE_S, abs=0.01)
    running = measure_walk(*walker(gait="run", swing=0.65))
    assert running.reference is None and running.mean("sagittal_deviation_deg") is None


def test_the_deviation_is_the_rms_over_thigh_knee_and_ankle():
    stride = measure_walk(*walker()).strides[0]
    bands = build_reference("adult", stride.values["speed_heights_per_s"]).bands
    curves = {curve: bands[curve].mean_deg + off for curve, off in (("thigh", 1), ("knee", -5), ("ankle", 7))}
    scored = score_deviation(replace(stride, curves_deg=curves), "adult")
    assert scored.values["sagittal_deviation_deg"] == pytest.approx(5)


def test_the_ankles_peaks():
    measures = measure_walk(*walker())
    assert [measures.mean(f"ankle_{key}_deg") for key in ("max", "min", "range")] == pytest.approx([10, -10, 20], 0.02)


@pytest.mark.parametrize(("foot_deg", "first"), [(15, "heel"), (-2, "flat"), (-20, "toe"), (math.nan, "")])
def test_the_sole_says_what_lands_first(foot_deg, first):
    walk, fit = walker()
    fit.angles_deg[:, ANGLES.index("left_foot")] = foot_deg
    measures = measure_walk(walk, fit)
    assert measures.describe_first_contact("left") == first
    assert measures.spread("foot_contact_deg", "left").mean == pytest.approx(foot_deg, nan_ok=True)
