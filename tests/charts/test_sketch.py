from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gaitviewer.biped.fit import measure_elevations_deg
from gaitviewer.charts.sketch import Label, Placing, Stroke, sketch_events, sketch_joint_angles
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.settings import DEFAULTS
from tests.gait.walker import walker


def analysed(direction="right"):
    walk, fit = walker(2.6, direction=direction)
    fit = replace(fit, angles_deg=measure_elevations_deg(fit.sagittal))
    return WalkAnalysis(SimpleNamespace(walk=walk), fit, NO_CORRECTIONS, DEFAULTS)


@pytest.mark.parametrize("direction", ["left", "right"])
def test_each_arc_spans_the_angle_that_its_label_gives(direction):
    walk = analysed(direction)
    for frame in range(walk.first_frame, walk.first_frame + 30, 4):
        sketch = sketch_joint_angles(walk, frame, Placing(2, 5 + 7j))
        assert len(sketch) == 18
        for sector, label in zip(sketch[::3], sketch[2::3], strict=True):
            vertex, first, *_, last, _ = sector.points
            said = abs(float(label.text.split()[-1].replace("−", "-").rstrip("°")))
            assert abs(np.angle((last - vertex) / (first - vertex), deg=True)) == pytest.approx(said, abs=0.6)


def test_no_angle_is_drawn_from_the_front():
    walk = analysed()
    walk.fit.shows_sagittal[3] = False
    assert sketch_joint_angles(walk, walk.first_frame + 3, Placing(1)) == []


def test_an_event_is_named_on_its_foot_from_its_own_frame_on():
    walk = analysed()
    event = next(e for e in walk.measures.events[2:] if (e.side, e.event) == ("left", "heel_strike"))
    frame = round(event.moment)

    def is_named(at):
        return any("Left heel strike" in getattr(item, "text", "") for item in sketch_events(walk, at, Placing(1)))

    assert [is_named(frame + step) for step in (-1, 0, 3, 12)] == [False, True, True, False]
    rings = [np.mean(item.points[1:]) for item in sketch_events(walk, frame, Placing(1)) if isinstance(item, Stroke)]
    assert complex(*walk.fit.figure(frame).point("left_heel")) == pytest.approx(rings[-1])


def test_a_label_at_the_edge_stays_in_the_picture():
    assert Label(195 + 2j, 1, "note", "white").find_corner(60 + 20j, 200 + 100j, 1) == 140 + 0j
