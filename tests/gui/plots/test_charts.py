from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment

from gaitviewer.charts.chart import Axis, Bars, Chart, Cursor, Dot, Heatmap, Line, Markers, Ribbon, Spans
from gaitviewer.charts.figures import save_figure
from gaitviewer.gui import theme
from gaitviewer.gui.plots.grid import ChartGrid
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.text import measure_width
from tests.gui.desk import copied

X = np.arange(11.0)
GAPPED = np.where((X > 3) & (X < 7), np.nan, 5)
SQUARE = Axis(range=(0, 10), ticks=())


@pytest.fixture
def grid(desk):
    return desk.show(lambda _: ChartGrid(), 400, 240)


def show(grid, chart):
    grid.set_charts("Test", [chart])
    grid.grab()
    return grid.views[0]


def find_colour(picture):
    """Which pixels are not grey."""
    return np.ptp(np.array(picture.convert("RGB"), int), axis=2) > 20


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(low=st.floats(-500, 500), span=st.floats(0.01, 1000), width_px=st.integers(200, 1500))
def test_ticks_tell_the_truth_and_never_overlap(grid, low, span, width_px):
    grid.resize(width_px, 200)
    view = show(grid, Chart("", Axis(unit=" s", range=(low, low + span)), Axis()))
    assert view.x_axis.ticks
    for value, text in view.x_axis.ticks:
        assert float(text.removesuffix(" s").replace("−", "-")) == pytest.approx(value, abs=span / 1000)
    for (first, one), (second, other) in pairwise(view.x_axis.ticks):
        apart_px = view.map_to_pixels(second, 0).x() - view.map_to_pixels(first, 0).x()
        assert apart_px > (measure_width(one) + measure_width(other)) / 2


@pytest.mark.parametrize(
    "layer",
    [
        Line(X, GAPPED, "left"),
        Markers(X, GAPPED, "left"),
        Ribbon(X, GAPPED - 1, GAPPED + 1, "left", opacity=1),
        Bars(X, GAPPED + 1, 1, "left"),
        Spans.where(~np.isnan(GAPPED), X, "left", "")._replace(opacity=1),
    ],
    ids=lambda layer: type(layer).__name__,
)
def test_each_layer_leaves_its_gap_on_screen_and_in_a_file(grid, tmp_path, layer):
    chart = Chart("", SQUARE, SQUARE, [layer])
    save_figure([[chart]], tmp_path / "chart.png", "png")
    for picture in (ImageQt.fromqpixmap(show(grid, chart).grab()), Image.open(tmp_path / "chart.png")):
        fifths = np.array_split(find_colour(picture), 5, axis=1)
        assert [fifth.any() for fifth in fifths] == [True, True, False, True, True]


def test_a_matrix_has_its_first_row_at_the_top_beside_its_name(grid, tmp_path):
    names = Axis(range=(0, 2), ticks=[(0.5, "Ada"), (1.5, "Bo")])
    heatmap = Heatmap(np.array([[0.0, 1], [0, 0]]), (0, 1), square=False)
    view = show(grid, Chart("", names, names._replace(inverted=True), heatmap=heatmap))
    picture, marked = view.grab().toImage(), view.map_to_pixels(1.5, 0.5).toPoint()
    assert picture.pixelColor(marked).name() == theme.colours().text and marked.y() < view.height() / 2
    assert picture.pixelColor(view.map_to_pixels(0.5, 1.5).toPoint()).name() == theme.colours().raised
    assert [name for _, name in view.y_axis.ticks] == ["Ada", "Bo"]
    save_figure([[view.chart]], tmp_path / "matrix.png", "png")
    grey = np.array(Image.open(tmp_path / "matrix.png").convert("L"))
    height, width = grey.shape
    assert grey[height // 4, 3 * width // 4] < 60 and grey[3 * height // 4, 3 * width // 4] > 200


def test_nothing_of_an_earlier_chart_stays(grid):
    assert find_colour(ImageQt.fromqpixmap(show(grid, Chart("", SQUARE, SQUARE, [Line(X, X, "left")])).grab())).any()
    assert not find_colour(ImageQt.fromqpixmap(show(grid, Chart("", SQUARE, SQUARE)).grab())).any()


def test_a_long_walk_is_shown_a_page_at_a_time_that_follows_the_cursor(grid):
    times_s = np.arange(18_000) / 30
    view = show(grid, Chart("Knee", Axis(range=(0, 600), page_s=8), Axis(), [Line(times_s, np.sin(times_s), "left")]))
    for time_s in (0, 7.9, 8.1, 431, 600, 2):
        grid.set_cursors([Cursor(time_s)])
        start, end = view.x_range
        assert 0 <= start <= time_s <= end <= 600 and end - start == pytest.approx(8)
        assert find_colour(ImageQt.fromqpixmap(view.grab())).any(axis=0).mean() > 0.7


def test_the_cursor_moves_without_the_curves_being_painted_and_items_are_reused(grid, monkeypatch):
    painted, paint = [], pg.PlotCurveItem.paint
    monkeypatch.setattr(pg.PlotCurveItem, "paint", lambda item, *rest: (painted.append(item), paint(item, *rest)))
    view = show(grid, Chart("", Axis(range=(0, 10), page_s=10), SQUARE, [Line(X, X, "left")]))
    (curve,), before = painted, view.grab().toImage()
    grid.set_cursors([Cursor(5, [Dot(5, 5, "left", "5°")])])
    assert view.grab().toImage() != before and painted == [curve]
    show(grid, Chart("", SQUARE, SQUARE, [Line(X, X[::-1], "right")]))
    assert painted == [curve, curve]


@pytest.mark.filterwarnings("error")
def test_a_name_stays_text_in_a_legend_and_in_a_figure(qtbot, desk):
    name = "_<i>$a^{$"
    chart, legend = Chart("", SQUARE, SQUARE, [Line(X, X, 0, name)]), Legend()
    qtbot.addWidget(legend)
    legend.explain([chart])
    assert name in QTextDocumentFragment.fromHtml(legend.text()).toPlainText()
    save_figure([[chart]], desk.folder / "chart.svg", "svg")
    assert name in ElementTree.parse(desk.folder / "chart.svg").getroot().itertext()


def test_a_table_copies_its_selection_and_a_name_stays_text(desk):
    table = desk.show(lambda _: Table("People"), 300, 200)
    table.set_rows([Column("Name", numeric=False), Column("Score")], [["=1+1", "-0.5"], ["<b>x</b>", ""]])
    desk.press(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert copied() == [["Name", "Score"], ["'=1+1", "-0.5"], ["<b>x</b>", ""]]
    desk.click_row(table, 1)
    desk.press(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert copied()[1:] == [["<b>x</b>", ""]]
