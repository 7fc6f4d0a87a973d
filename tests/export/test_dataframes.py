"""The pandas tables and a walk's everyday values, on walks that are worked out on paper."""

from dataclasses import replace

import pandas as pd
import pytest

from gaitviewer import export_results
from tests.gait.walker import CYCLE_S, LEAN_DEG, STRIDE

TABLES = {"csv": "frame_table", "strides": "stride_table", "events": "event_table"}


@pytest.mark.parametrize("key", TABLES)
def test_a_clips_table_is_its_csv(analysed, out, key):
    analysis = analysed(second_from=90)
    analysis.walks[0].fit.excluded[5] = True
    table = getattr(analysis, TABLES[key])()
    written = pd.read_csv(*export_results(analysis, [key], out), dtype=table.dtypes.to_dict())
    assert len(table) > 2
    pd.testing.assert_frame_equal(table, written, atol=1e-4)


@pytest.mark.parametrize("name", TABLES.values())
def test_a_clip_with_no_walk_has_the_same_columns_and_no_rows(analysed, name):
    analysis = analysed()
    empty, full = getattr(replace(analysis, walks=()), name)(), getattr(analysis, name)()
    assert empty.empty
    assert empty.dtypes.equals(full.dtypes)
    assert getattr(analysis.walks[0], name)().equals(full.drop(columns="walk"))


def test_a_walk_gives_its_everyday_values(analysed):
    first, second = analysed(second_from=90).walks
    assert (first.first_frame, first.last_frame, first.gait, second.direction) == (10, 88, "walk", "left")
    assert first.times_s[20] == pytest.approx(1)
    expected = [120 / CYCLE_S, 1.8 * STRIDE / CYCLE_S, 1.8 * STRIDE]
    assert [first.cadence_spm, first.speed_mps, first.stride_length_m] == pytest.approx(expected, rel=0.005)
    assert analysed(height_m=None).walks[0].speed_mps is None
    frames = first.frame_table()
    assert set(frames[~frames["excluded"]]["trunk_deg"]) == {LEAN_DEG}
    assert frames[["left_knee_deg", "right_knee_deg"]].max().tolist() == pytest.approx([65, 45], abs=0.2)
    assert repr(second) == "<WalkAnalysis: frames 90 to 99, walk, facing left>"
