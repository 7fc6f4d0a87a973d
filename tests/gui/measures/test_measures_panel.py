import pytest
from PySide6.QtCore import QPoint, Qt

from gaitviewer import editing
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.measures.panel import MeasuresPanel
from gaitviewer.study.label_text import parse_height_m
from tests.gui.desk import copied


@pytest.fixture
def measures(desk):
    panel = desk.show(MeasuresPanel, 330, 400)
    desk.open()
    return panel


def tiles(panel):
    return {name.text(): (float(value.text()), unit.text()) for name, value, unit in panel.tiles}


def type_height(desk, panel, text):
    panel.height_m.selectAll()
    desk.qtbot.keyClicks(panel.height_m, text)
    desk.press(panel.height_m, Qt.Key.Key_Return)


@pytest.mark.parametrize("text", ["1.75", "1,75", " 1.75 m", "175", "175cm", "175 CM"])
def test_a_height_is_read_as_people_write_it(text):
    assert parse_height_m(text) == 1.75


@pytest.mark.parametrize("text", ["tall", "5'9", "17", "175 m", "1.75 cm", "-1.7", "nan", "0"])
def test_what_is_no_height_is_refused(text):
    with pytest.raises(GaitviewerError, match="not a height"):
        parse_height_m(text)


def test_nothing_is_in_metres_until_a_height_is_typed_and_undo_takes_it_back(desk, measures):
    speed, unit = tiles(measures)["Speed"]
    assert unit == "heights/s" and not any("(m" in row[0] for row in measures.table.rows)
    type_height(desk, measures, "200")
    assert tiles(measures)["Speed"] == (pytest.approx(2 * speed, abs=0.02), "m/s")
    assert measures.height_m.text() == "2 m"
    desk.document.history.undo()
    desk.settle()
    assert tiles(measures)["Speed"] == (speed, "heights/s") and measures.height_m.text() == ""


def test_a_wrong_height_is_explained_and_changes_nothing(desk, measures):
    type_height(desk, measures, "17")
    assert "not a height" in desk.problems[0] and len(desk.problems) == 1
    assert desk.document.corrections.height_m is None


def test_both_legs_fit_the_panel_without_scrolling_sideways(measures):
    assert measures.table.horizontalScrollBar().maximum() == 0


def test_the_copied_summary_has_one_number_in_each_cell(desk, measures):
    desk.click(measures.copy_button)
    titles, *rows = copied()
    both = {row[0]: float(row[titles.index("Both mean")]) for row in rows}
    assert both["Cadence (steps/min)"] == pytest.approx(120 / both["Stride time (s)"], rel=0.01)


def test_a_click_on_a_stride_goes_to_its_heel_strike(desk, measures):
    desk.choose(measures.view, "Each stride")
    desk.click_row(measures.table, 1, 1)
    assert desk.document.time_s == pytest.approx(desk.document.walk.measures.strides[1].start.time_s, abs=1 / 59)


def test_excluded_strides_are_counted(desk, measures):
    frame = round(desk.document.walk.measures.strides[0].start.moment) + 2
    desk.document.edit_walk("Exclude", editing.exclude, frame, frame + 1)
    desk.settle()
    assert "1 excluded by hand" in measures.notes.text()


def test_the_joint_angles_have_a_page_of_their_own(desk, measures):
    whole = list(measures.table.rows)
    desk.choose(measures.view, "Joint angles")
    assert [row[0].split()[0].strip(",") for row in measures.table.rows] == [
        *["Hip"] * 3,
        *["Knee"] * 3,
        *["Ankle"] * 3,
        "Foot",
        "Sagittal",
        "Trunk",
        "First",
    ]
    assert all(row in whole for row in measures.table.rows)


def test_a_tick_leaves_a_stride_out_and_takes_it_back(desk, measures):
    desk.choose(measures.view, "Each stride")
    desk.click_row(measures.table, 0, 1)
    assert [stride.left_out for stride in desk.document.walk.measures.strides[:3]] == [None, "omitted", None]
    desk.click_row(measures.table, 0, 1)
    assert desk.document.corrections.omitted_strides == ()


def test_the_near_leg_alone_leaves_the_other_column_empty(desk, measures):
    desk.click(measures.near_only, QPoint(8, measures.near_only.height() // 2))
    _, left, right = measures.table.rows[0]
    assert (bool(left), bool(right)) == (
        desk.document.walk.direction == "left",
        desk.document.walk.direction == "right",
    )
