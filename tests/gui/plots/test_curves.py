from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from gaitviewer.charts.chart import GHOST
from gaitviewer.charts.walk import chart_elevations, chart_flexions, chart_signals
from gaitviewer.gui import theme
from gaitviewer.gui.plots.curves import CurvesPanel
from gaitviewer.gui.plots.sopf import SopfPanel
from gaitviewer.synthetic import sample
from tests.gui.desk import button_named


@pytest.fixture
def curves(desk):
    return desk.show(CurvesPanel, 830, 200)


def layers(view, label):
    return [layer for layer in view.chart.layers if layer.label == label]


def test_with_no_clip_it_says_what_to_do(curves):
    assert curves.empty.isVisible() and "Open a video" in curves.empty.advice.text()


def test_the_knee_is_painted_in_its_legs_colour_where_the_axes_say(desk, curves):
    walk = desk.open()
    desk.document.seek(walk.walk.first_frame)
    knee = curves.grid.views[1]
    picture = knee.grab().toImage()
    for side in ("left", "right"):
        peak = 20 + walk.fit.knee_deg(side)[20:].argmax()
        x, y = knee.map_to_pixels(walk.walk.times_s[peak], walk.fit.knee_deg(side)[peak]).toTuple()
        around = [picture.pixelColor(int(x) + i, int(y) + j).getRgb() for i in (-1, 0, 1) for j in (-1, 0, 1, 2)]
        assert np.abs(np.subtract(around, QColor(theme.colours().of_side(side)).getRgb())).max(axis=1).min() < 40


def test_a_click_seeks_and_every_plot_shows_that_frame(desk, curves):
    walk = desk.open()
    desk.click_data(curves.grid.views[0], 2.0, 10)
    assert desk.document.frame == 60
    assert [view.live.x for view in curves.grid.views] == pytest.approx([2.0] * 3)
    left = walk.fit.knee_deg("left")[60 - walk.walk.first_frame]
    assert curves.grid.views[1].live.dots[0].text == f"L {left:.0f}°"


@pytest.mark.parametrize(("tab", "curve_count"), [("Elevation", 7), ("Signals", 4)])
def test_the_elevations_and_four_signals_follow_the_video(desk, curves, tab, curve_count):
    desk.open()
    desk.click_tab(curves.tabs, tab)
    desk.document.seek(30)
    assert [dot.x for view in curves.grid.views for dot in view.live.dots] == pytest.approx([1.0] * curve_count)


def test_the_elevations_add_up_to_the_flexions_and_the_feet_part_most(desk):
    walk = desk.open()
    (hip, knee, ankle), (trunk, thigh, shank, foot) = (
        [c.lines[0].y for c in f(walk)] for f in (chart_flexions, chart_elevations)
    )
    assert (hip, knee) == (pytest.approx(thigh + trunk), pytest.approx(thigh - shank))
    assert ankle == pytest.approx(foot - shank)
    spans = {chart.title: np.ptp(chart.lines[0].y) for chart in chart_signals(walk)}
    assert spans["Ankle stride width"] > spans["Knee stride width"] > spans["Ankle elevation"] > spans["Knee elevation"]


def test_heel_strikes_are_marked_where_the_knee_is_nearly_straight(desk, curves):
    desk.open()
    left, right = layers(curves.grid.views[1], "Heel strike")
    assert len(left.x) >= 2 and len(right.x) >= 2
    assert max(*left.y, *right.y) < 20


def test_a_pin_shows_its_reach_and_the_curve_before_it(desk, curves):
    before = desk.open()
    desk.pin_knee(50)
    knee, index = curves.grid.views[1], 50 - before.walk.first_frame
    ghost = next(line for line in knee.chart.lines if line.style == GHOST and line.colour == "left")
    (now,) = layers(knee, "Left")
    ((start_s, end_s),) = layers(knee, "Refitted")[0].x
    assert ghost.y[index] == before.fit.knee_deg("left")[index]
    assert abs(now.y[index] - ghost.y[index]) > 5
    assert start_s < 50 / 30 < end_s
    outside = (now.x < start_s) | (now.x > end_s)
    assert outside.any() and np.array_equal(now.y[outside], before.fit.knee_deg("left")[outside])
    assert layers(knee, "Pin")[0].x == pytest.approx([50 / 30])

    desk.document.history.undo()
    desk.settle()
    assert np.array_equal(layers(knee, "Left")[0].y, before.fit.knee_deg("left"))


def test_doubtful_and_excluded_frames_are_shaded(desk):
    walk = desk.open()
    frames = walk.walk.first_frame + np.arange(len(walk.fit))
    fit = replace(walk.fit, confidence=np.where((frames >= 40) & (frames < 60), 0.1, 1), excluded=frames >= 55)
    shaded = {layer.label: np.ravel(layer.x) for layer in chart_flexions(replace(walk, fit=fit), None)[0].layers}
    assert shaded["Doubtful"] == pytest.approx([39.5 / 30, 54.5 / 30], abs=1e-3)
    assert shaded["Excluded"] == pytest.approx([54.5 / 30, frames[-1] / 30], abs=1e-3)


def test_cycle_curves_lie_on_the_adult_band_and_a_click_goes_to_that_point_of_a_stride(desk, curves):
    walk = desk.open()
    desk.click_tab(curves.tabs, "Cycle")
    knee = curves.grid.views[1]
    (band,) = layers(knee, "Adults ± 1 SD")
    assert 68 <= band.x[band.high.argmax()] <= 78
    means = [line for line in knee.chart.lines if line.label]
    assert [line.x[line.y.argmax()] for line in means] == pytest.approx([73, 73], abs=6)
    desk.click_data(knee, 73, 30)
    assert walk.fit.knee_deg(walk.fit.near_side)[desk.document.frame - walk.walk.first_frame] > 45


def test_zoom_is_shared_by_every_time_axis_and_the_button_undoes_it(desk, curves):
    sopf = desk.show(SopfPanel, 530, 200)
    times_s = desk.open().walk.times_s
    desk.click_tab(sopf.tabs, "Over time")
    assert not curves.grid.reset_button.isVisible()
    desk.scroll(curves.grid.views[0], 2.0, 10, notches=4)
    start, end = zoomed = curves.grid.views[0].x_range
    assert start < 2 < end and end - start < 0.5 * np.ptp(times_s)
    desk.click_tab(curves.tabs, "Signals")
    views = [*curves.grid.views, *sopf.grid.views]
    assert np.array([view.x_range for view in views]) == pytest.approx(np.array([zoomed] * 5))
    desk.click_data(views[0], 2.0, 0)
    assert desk.document.frame == 60
    assert views[0].describe_shown().x_range == pytest.approx(zoomed)
    desk.click(curves.grid.reset_button)
    assert np.array([view.x_range for view in views]) == pytest.approx(np.array([times_s[[0, -1]]] * 5))
    assert not curves.grid.reset_button.isVisible() and not sopf.grid.reset_button.isVisible()


def test_zoom_outlasts_a_pin_but_not_another_clip(desk, curves):
    desk.open()
    desk.scroll(curves.grid.views[0], 2.0, 10, notches=4)
    desk.pin_knee(60)
    assert np.ptp(curves.grid.views[0].x_range) < 2
    other = desk.open(sample.FOLDER / "probes/probe_2.mp4")
    assert curves.grid.views[0].x_range == pytest.approx(other.walk.times_s[[0, -1]])


def test_a_plain_drag_seeks_and_one_with_shift_pans(desk, curves):
    desk.open()
    hip, knee, _ = curves.grid.views
    desk.scroll(hip, 2.0, 10, notches=4)
    before = knee.x_range
    desk.drag_data(hip, (2.0, 10), (before[1] + 1, 10))
    assert desk.document.time_s == pytest.approx(before[1], abs=0.02) and knee.x_range == before
    frame = desk.document.frame
    desk.drag_data(hip, (1.8, 10), (2.1, 10), Qt.KeyboardModifier.ShiftModifier)
    assert np.subtract(before, knee.x_range) == pytest.approx([0.3, 0.3], abs=0.02) and desk.document.frame == frame


def test_a_hidden_panel_rests_and_catches_up_when_shown(desk, curves):
    curves.hide()
    walk = desk.open()
    assert not curves.grid.views
    curves.show()
    desk.settle()
    assert curves.walk is walk and len(curves.grid.views) == 3


def test_closing_the_clip_takes_its_curves_away(desk, curves):
    desk.open()
    desk.document.close(desk.document.clip)
    assert curves.empty.isVisible() and not curves.grid.views


def test_plots_are_saved_as_png_on_white_and_as_svg_with_their_text(desk, curves):
    desk.open()
    for name in ("knees", "knees.svg"):
        desk.will_answer(desk.folder / name)
        desk.click(button_named(curves, "Save these plots as PNG or SVG"))
    with Image.open(desk.folder / "knees.png") as picture:
        assert picture.width > 2000 and picture.convert("RGB").getpixel((2, 2)) == (255, 255, 255)
    texts = {text.strip() for text in ElementTree.parse(desk.folder / "knees.svg").getroot().itertext()}
    assert {"Knee flexion", "Left", "Right", "Time (s)", "Flexion (°)", "40"} <= texts
