import pytest

from gaitviewer.corrections.entries import Corrections, OmittedStride
from gaitviewer.gait.measures import measure_walk
from gaitviewer.gait.pooling import pool_walks
from gaitviewer.gait.quantities import QUANTITIES
from tests.gait.walker import walker

QUANTITY = {quantity.key: quantity for quantity in QUANTITIES}


def test_runs_are_not_mixed_into_walking():
    walk, run = measure_walk(*walker()), measure_walk(*walker(9, gait="run", swing=0.65))
    pool = pool_walks([run, walk, walk])
    assert len(pool.counted()) == 2 * len(walk.counted())
    assert pool.mean("stance_pct") == pytest.approx(walk.mean("stance_pct"))
    assert "Not mixed in: 1 running." in pool.notes
    assert pool_walks([run, walk], movement="running").strides == run.strides


def test_the_near_leg_is_the_one_on_the_cameras_side_in_each_pass():
    there, back = (measure_walk(*walker(direction=direction)) for direction in ("right", "left"))
    assert pool_walks([there, back], near_only=True).counted() == [*there.counted("right"), *back.counted("left")]


def test_metres_are_pooled_only_if_every_walk_has_a_scale():
    scaled, plain = measure_walk(*walker(), height_m=1.8), measure_walk(*walker())
    assert QUANTITY["speed_mps"] in pool_walks([scaled, scaled]).quantities
    assert QUANTITY["speed_mps"] not in pool_walks([scaled, plain]).quantities


def test_an_omitted_stride_leaves_the_other_legs_alone():
    before = measure_walk(*walker())
    omitted = OmittedStride(frame=before.strides[1].middle_frame + 1, at=(0, 0))
    after = measure_walk(*walker(), Corrections(omitted_strides=[omitted]))
    assert [stride.left_out for stride in after.strides] == [None, "omitted", *[None] * (len(before.strides) - 2)]


def test_a_difference_is_not_given_where_its_error_is_unknown():
    measures = measure_walk(*walker(right_lag=0.55))
    for stride in measures.strides:
        stride.values["stride_time_s"] = float("nan")
    assert measures.describe_sides(QUANTITY["stance_pct"]) == ""


def test_a_difference_between_legs_is_given_only_beyond_the_error():
    slight, plain = (measure_walk(*walker(right_lag=lag)) for lag in (0.505, 0.55))
    assert slight.describe_sides(QUANTITY["step_time_s"]) == "within error"  # 11 ms
    assert plain.describe_sides(QUANTITY["step_time_s"]) in ("-0.11", "-0.12")  # 113 ms
    assert plain.describe_sides(QUANTITY["knee_max_deg"]) == "+20"
    assert all(plain.find_error_limit(quantity.key) > 0 for quantity in plain.quantities)
