from dataclasses import replace

import numpy as np
import pytest

from gaitviewer import editing
from gaitviewer.charts.sopf import SopfTrace
from gaitviewer.gui.plots.sopf import SopfPanel
from tests.analyses import with_walk


@pytest.fixture
def sopf(desk):
    panel = desk.show(SopfPanel, 530, 200)
    desk.open()
    return panel


def test_the_point_and_the_distribution_are_those_of_the_frame(desk, sopf):
    trace, distribution = sopf.grid.views
    desk.document.seek(40)
    index, (line,) = 40 - desk.document.walk.walk.first_frame, trace.chart.lines
    assert trace.live.dots[0][:2] == pytest.approx((line.x[index], line.y[index]))
    assert distribution.live.heatmap.values**2 == pytest.approx(desk.document.walk.distributions[index], abs=1e-6)
    picture = distribution.grab().toImage()
    desk.document.seek(48)
    assert distribution.grab().toImage() != picture


def test_a_click_on_the_trace_goes_to_its_frame(desk, sopf):
    (line,) = sopf.grid.views[0].chart.lines
    top = int(np.nanargmax(line.y))
    desk.click_data(sopf.grid.views[0], line.x[top], line.y[top])
    assert desk.document.frame == desk.document.walk.walk.first_frame + top


def test_any_two_coordinates_are_shown_against_each_other_and_over_time(desk, sopf):
    desk.choose(sopf.up, "c4")
    plane = sopf.grid.views[0].chart
    desk.click_tab(sopf.tabs, "Over time")
    first, fourth = sopf.grid.views[0].chart.lines
    assert (plane.y.label, fourth.label) == ("c4", "c4")
    assert np.array_equal(plane.lines[0].y, fourth.y, equal_nan=True) and np.nanvar(first.y) > np.nanvar(fourth.y)
    desk.click_data(sopf.grid.views[0], 1.0, 0)
    assert abs(desk.document.frame - 30) <= 1


def test_a_frame_of_half_a_person_does_not_take_over_the_space(desk):
    whole = desk.open()
    masks, seen = whole.walk.masks.copy(), whole.walk.seen.copy()
    masks[30, 40:], seen[30] = 0, False
    trace = SopfTrace.compute(with_walk(whole, masks=masks, seen=seen))
    assert np.isnan(trace.coordinates[30]).all()
    assert trace.space.eigenvalues == pytest.approx(SopfTrace.compute(whole).space.eigenvalues, rel=0.1)


def test_each_eigenvalue_is_the_variance_of_its_coordinate(desk, sopf):
    variance = np.nanvar(sopf.grid.views[0].chart.lines[0].x, ddof=1)
    desk.click_tab(sopf.tabs, "Eigen-images")
    eigenvalues = [float(view.chart.note) for view in sopf.grid.views]
    assert len(eigenvalues) == 10 and eigenvalues == sorted(eigenvalues, reverse=True)
    assert eigenvalues[0] == pytest.approx(variance, abs=1e-4)


def test_the_trace_follows_a_body_that_is_shaped_anew(desk, sopf):
    before = desk.document.walk
    frame = before.fit.stance_frame
    figure = before.fit.figure(frame)
    short = replace(figure, joints=(figure.joints + figure.point("hip")) / 2)
    desk.document.edit_walk("Shape the body", editing.set_stance, frame, short)
    desk.settle()
    old, new = (SopfTrace.compute(walk).coordinates[:, 0] for walk in (before, desk.document.walk))
    assert not np.array_equal(old, new, equal_nan=True)
    assert np.array_equal(sopf.grid.views[0].chart.lines[0].x, new, equal_nan=True)
