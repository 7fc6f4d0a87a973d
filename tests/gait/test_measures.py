from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.biped.figure import JOINT
from gaitviewer.corrections.entries import Corrections, EventEdit, ScaleLine
from gaitviewer.gait.measures import measure_walk
from gaitviewer.gait.quantities import QUANTITIES
from tests.gait.walker import CYCLE_S, LANDING, LEAN_DEG, LEAVING, STATURE_PX, STRIDE, SWING, time_at, walker

QUANTITY = {quantity.key: quantity for quantity in QUANTITIES}


def times(measures, side, kind):
    return [event.time_s for event in measures.events if (event.side, event.event) == (side, kind)]


def edits(*changes):
    return Corrections(
        events=[
            EventEdit(frame=round(moment), at=(0, 0), action=action, side="left", event="heel_strike", moment=moment)
            for action, moment in changes
        ]
    )


@pytest.mark.parametrize(
    ("fps", "jitter", "within_s"), [(30, 0, 0.007), (30, 0.3, 0.01), (240, 0, 0.005), (12, 0, 0.03)]
)
def test_events_fall_between_frames(fps, jitter, within_s):
    measures = measure_walk(*walker(fps=fps, jitter=jitter))
    strikes, lifts = np.arange(1, 5) - LANDING, np.arange(2, 5) - SWING + LEAVING
    assert times(measures, "left", "heel_strike") == pytest.approx(time_at(strikes, fps), abs=within_s)
    assert times(measures, "left", "toe_off") == pytest.approx(time_at(lifts, fps), abs=within_s)
    assert times(measures, "right", "heel_strike") == pytest.approx(time_at(strikes[:3] + 0.5, fps), abs=within_s)


@pytest.mark.parametrize("direction", ["left", "right"])
def test_an_even_walk(direction):
    measures = measure_walk(*walker(fps=60, direction=direction), height_m=1.75)
    stance = 1 - SWING + LANDING + LEAVING
    expected = {
        "cadence_spm": 120 / CYCLE_S,
        "stride_time_s": CYCLE_S,
        "step_time_s": CYCLE_S / 2,
        "stance_time_s": stance * CYCLE_S,
        "swing_time_s": (1 - stance) * CYCLE_S,
        "stance_pct": 100 * stance,
        "double_support_s": (2 * stance - 1) * CYCLE_S,
        "speed_mps": 1.75 * STRIDE / CYCLE_S,
        "stride_length_m": 1.75 * STRIDE,
        "step_length_m": 1.75 * STRIDE / 2,
        "hip_range_deg": 40,
        "hip_max_deg": 25 + LEAN_DEG,
        "hip_min_deg": -15 + LEAN_DEG,
        "knee_min_deg": 5,
        "trunk_lean_deg": LEAN_DEG,
    }
    assert {key: measures.mean(key) for key in expected} == pytest.approx(expected, rel=0.03)
    assert measures.mean("flight_time_s") is None
    assert measures.mean_curve_deg("hip", "right")[[0, 25, 50]] == pytest.approx([29, 9, -11], abs=0.5)


def test_a_limp_shows_on_its_own_side():
    measures = measure_walk(*walker(right_lag=0.56, right_ahead=0.03))
    time, length, knee = (
        measures.summary(QUANTITY[key]) for key in ("step_time_s", "step_length_heights", "knee_max_deg")
    )
    assert (time.left.mean, time.right.mean) == pytest.approx((0.44 * CYCLE_S, 0.56 * CYCLE_S), abs=0.005)
    assert (length.left.mean, length.right.mean) == pytest.approx(
        (0.44 * STRIDE - 0.03, 0.56 * STRIDE + 0.03), abs=0.005
    )
    assert time.asymmetry_pct == pytest.approx(-24, abs=1)
    assert knee.asymmetry_pct == pytest.approx(100 * 20 / 55, abs=0.5)


def test_a_runner_flies():
    walk, fit = walker(fps=60, gait="run", swing=0.65)
    measures = measure_walk(replace(walk, rate_from="user"), fit)  # a runner this slow is otherwise doubted
    assert measures.mean("stance_time_s") == pytest.approx(0.35 * CYCLE_S, abs=0.025)
    assert measures.mean("flight_time_s") == pytest.approx(0.15 * CYCLE_S, abs=0.025)
    assert measures.mean("double_support_s") is None
    assert "double_support_s" not in [quantity.key for quantity in measures.quantities]


def test_a_runner_who_lands_on_a_straight_knee_still_leaves_the_ground():
    walk, fit = walker(fps=60, gait="run", swing=0.65)
    before = measure_walk(walk, fit)
    under_hip = np.abs(fit.sagittal[:, JOINT["left_ankle"], 0]) < 0.03
    fit.angles_deg[under_hip, 2] = fit.angles_deg[under_hip, 1]
    assert times(measure_walk(walk, fit), "left", "toe_off") == pytest.approx(
        times(before, "left", "toe_off"), abs=0.002
    )


@pytest.mark.parametrize("followed", [0, 0.8])
def test_walking_backwards_is_the_same_walk_in_reverse(followed):
    walk, fit = walker(fps=60)
    forwards = measure_walk(walk, fit)
    rewound = {name: getattr(fit, name)[::-1] for name in ("joints", "sagittal", "angles_deg")}
    origins = walk.origins[::-1]
    shifts = followed * (origins[0] - origins)
    rewound["joints"] = rewound["joints"] + shifts[:, None]
    backwards = measure_walk(replace(walk, origins=origins + shifts, camera_shifts=shifts), replace(fit, **rewound))
    assert (forwards.backwards, backwards.backwards) == (False, True)
    for key in ("cadence_spm", "stance_pct", "speed_heights_per_s", "step_length_heights"):
        assert backwards.mean(key) == pytest.approx(forwards.mean(key), rel=0.01)
    assert (forwards.reference is None, backwards.reference is None) == (False, True)


def test_without_a_scale_nothing_is_in_metres():
    measures = measure_walk(*walker())
    assert measures.mean("speed_mps") is measures.mean("stride_length_m") is None
    assert measures.mean("stride_length_heights") == pytest.approx(STRIDE, rel=0.01)
    assert not {"m", "m/s"} & {quantity.unit for quantity in measures.quantities}


def test_a_drawn_line_gives_the_scale_unless_a_height_is_passed():
    line = ScaleLine(start=(0, 0), end=(0.3 * STATURE_PX, 0.4 * STATURE_PX), length_m=0.8)
    corrections = Corrections(scale_line=line, height_m=2)
    assert measure_walk(*walker(), corrections).scale == (pytest.approx(1.6), "line")
    assert measure_walk(*walker(), corrections, 1.7).scale == (1.7, "height")
    assert measure_walk(*walker(), Corrections(height_m=2)).scale == (2, "height")


@pytest.mark.parametrize(
    ("scene", "source"),
    [
        ({"roll_deg": 12}, "picture"),
        ({"view_deg": 35}, "picture"),
        ({"treadmill": True}, "stance_foot"),
        ({"treadmill": True, "gait": "run", "swing": 0.65}, "stance_foot"),
    ],
)
def test_distance_does_not_depend_on_the_scene(scene, source):
    measures = measure_walk(*walker(**scene))
    assert measures.travel.source == source
    assert measures.mean("stride_length_heights") == pytest.approx(STRIDE, rel=0.015)


def test_a_camera_that_half_follows_does_not_shorten_the_stride():
    walk, fit = walker()
    drift = np.column_stack([np.linspace(0, -100, len(walk)), np.zeros(len(walk))])
    for shifts in (drift, np.full_like(drift, np.nan)):
        measures = measure_walk(replace(walk, camera_shifts=shifts), replace(fit, joints=fit.joints + drift[:, None]))
        assert measures.mean("stride_length_heights") == pytest.approx(STRIDE, rel=0.015)


def test_excluded_and_doubtful_strides_are_left_out_and_counted():
    walk, fit = walker()
    fit.excluded[10] = True
    fit.confidence[93:105] = 0.1
    fit.angles_deg[[10, *range(93, 105)]] = 90
    measures = measure_walk(walk, fit)
    assert [stride.left_out for stride in measures.strides] == ["excluded", None, None, None, "doubtful"]
    assert "3 of 5. Left out: 1 excluded by hand, 1 with a doubtful fit." in measures.notes[0]
    assert measures.mean("hip_range_deg") == pytest.approx(40, abs=0.5)


def test_a_false_strike_makes_no_short_stride():
    walk, fit = walker()
    heel = fit.sagittal[:, JOINT["left_heel"], 0]
    heel[:18] = -0.1
    heel[17] = 0.3  # at phase 1.3, in place of the true one at 1
    measures = measure_walk(walk, fit)
    assert measures.strides[0].left_out == "doubtful"
    assert measures.mean("cadence_spm") == pytest.approx(120 / CYCLE_S, rel=0.005)


def test_nothing_is_reported_from_a_doubtful_walk():
    for seconds in (0.9, 4):
        walk, fit = walker(seconds)
        fit.confidence[:] = 0.1
        assert [measure_walk(walk, fit, height_m=1.7).mean(key) for key in QUANTITY] == [None] * len(QUANTITY)


@pytest.mark.parametrize(("seconds", "rough"), [(2.6, True), (4, False)])
def test_asymmetry_from_one_stride_is_called_rough(seconds, rough):
    assert any("Asymmetry is rough" in note for note in measure_walk(*walker(seconds)).notes) == rough


def test_a_single_step_has_a_pace_but_no_stride():
    measures = measure_walk(*walker(0.9), height_m=2)
    assert measures.mean("cadence_spm") == pytest.approx(120 / CYCLE_S)
    assert measures.mean("speed_mps") == pytest.approx(2 * STRIDE / CYCLE_S)
    assert measures.mean("stride_length_m") is None
    assert "no whole stride" in measures.notes[0]


def test_a_moved_event_stays_moved_after_a_small_refit():
    before = measure_walk(*walker())
    strike = [event for event in before.events if (event.side, event.event) == ("left", "heel_strike")][1]
    after = measure_walk(*walker(), edits(("remove", strike.moment + 0.7), ("add", strike.moment + 3)))
    assert np.subtract(*(times(m, "left", "heel_strike") for m in (after, before))) == pytest.approx([0, 0.1, 0, 0])
    assert [event.moment for event in after.events if event.by_hand] == [strike.moment + 3]


def test_a_deleted_strike_does_not_make_a_stride_of_twice_the_length():
    strike = [e for e in measure_walk(*walker()).events if (e.side, e.event) == ("left", "heel_strike")][1]
    after = measure_walk(*walker(), edits(("remove", strike.moment)))
    assert [stride.left_out for stride in after.strides] == ["incomplete", "incomplete", None, None]
    assert after.mean("stride_time_s") == pytest.approx(CYCLE_S, abs=0.005)
    assert not any(c.side == "left" and c.first_moment <= strike.moment + 5 <= c.last_moment for c in after.contacts)
