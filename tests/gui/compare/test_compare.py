import numpy as np
import pytest
from PySide6.QtCore import Qt

from gaitviewer.charts.comparison import match_phase
from gaitviewer.gui.compare.window import CompareWindow
from gaitviewer.synthetic import sample


def compared(desk):
    window = desk.show(CompareWindow, 1180, 640)
    window.compare()
    desk.settle()
    return window


def test_a_shorter_walk_repeats_its_whole_cycles():
    other = np.linspace(0.25, 1.75, 31)  # 20 frames a cycle
    assert match_phase(np.array([0.0, 0.5, 1.5, 2.0, 7.5]), other) == pytest.approx([15, 5, 25, 15, 5])


def test_a_phase_that_was_never_filmed_has_no_frame():
    assert match_phase(np.array([3.25, 3.75]), np.linspace(0, 0.5, 11)) == pytest.approx([5, np.nan], nan_ok=True)


def test_one_uncorrected_walk_leaves_nothing_to_compare(desk):
    desk.open()
    window = compared(desk)
    assert window.empty.isVisible() and "second clip" in window.empty.advice.text()


def test_two_people_going_opposite_ways_swing_the_same_leg_together(desk):
    desk.open(sample.FOLDER / "gallery/Figure B/b_going_left.mp4")
    desk.open(sample.FOLDER / "gallery/Figure A/a_going_right.mp4")
    window = compared(desk)
    assert (window.first.currentText(), window.second.currentText()) == ("a_going_right.mp4", "b_going_left.mp4")
    first, second = window.grid.views[0].chart.lines[:2]
    assert 0.9 < np.corrcoef(first.y, second.y)[0, 1] < 0.9999

    started = window.slider.value()
    desk.qtbot.waitUntil(lambda: window.slider.value() != started)
    desk.click_data(window.grid.views[0], 2.0, 10)
    index = window.walkers.index
    assert first.x[index] == pytest.approx(2.0, abs=0.04)
    desk.press(window.slider, Qt.Key.Key_Right)
    assert window.walkers.index == index + 1
    desk.click_tab(window.tabs, "Mean stride")
    assert [view.chart.title for view in window.grid.views] == [
        f"{side} {joint}" for side in ("Left", "Right") for joint in ("hip", "knee", "ankle")
    ]


def test_a_corrected_walk_is_set_beside_itself_before(desk):
    before = desk.open()
    desk.pin_knee(50)
    window = compared(desk)
    assert window.second.currentText() == "probe_1.mp4, before correction"
    now, earlier = window.grid.views[1].chart.lines[:2]
    assert earlier.y == pytest.approx(before.fit.knee_deg("left"))
    assert np.abs(now.y - earlier.y).max() > 5
