"""Other tests take the generator's truth on trust, so it is checked here against geometry and the pictures."""

from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.motion import Walker, move
from gaitviewer.synthetic.people import CHILD, FIGURES, RUNNER
from gaitviewer.synthetic.scene import Damage, RenderedClip, Scene

TIMES_S = np.arange(400) / 100
PEOPLE = [FIGURES["A"], FIGURES["E"], CHILD, RUNNER]


@pytest.mark.parametrize("direction", SIDES)
@pytest.mark.parametrize("person", PEOPLE)
def test_the_stated_angles_and_lengths_are_those_of_the_joints(person, direction):
    motion = move(Walker(person, direction), TIMES_S)
    for side in SIDES:
        for link, top, bottom in (("thigh", "hip", "knee"), ("shank", "knee", "ankle")):
            x, y, _ = (motion.joints_m[f"{side}_{bottom}"] - motion.joints_m[f"{side}_{top}"]).T
            forwards = x if direction == "right" else -x
            assert np.degrees(np.arctan2(forwards, -y)) == pytest.approx(motion.angles_deg[f"{side}_{link}"], abs=0.1)
            assert np.hypot(x, y) == pytest.approx(getattr(person, link) * person.height_m, abs=0.001)


def test_someone_going_right_has_the_right_side_to_the_camera():
    joints_m = move(Walker(), TIMES_S).joints_m
    assert (joints_m["right_knee"][:, 2] < joints_m["left_knee"][:, 2]).all()


@pytest.mark.parametrize("person", PEOPLE)
def test_heels_strike_in_turn_at_the_stated_cadence(person):
    strikes = [event for event in move(Walker(person), TIMES_S).events if event.event == "heel_strike"]
    assert {strike.side for strike in strikes[::2]} == set(SIDES) - {strike.side for strike in strikes[1::2]}
    assert 60 / np.diff([strike.time_s for strike in strikes]).mean() == pytest.approx(person.steps_per_minute, 0.015)


def test_the_foot_that_carries_the_body_stays_where_it_is():
    motion = move(Walker(), TIMES_S)
    midstance = np.abs(motion.phase % 1 - 0.25) < 0.1
    assert np.abs(np.gradient(motion.joints_m["left_toe"][:, 0], TIMES_S)[midstance]).max() < 0.15


def test_a_stiff_knee_bends_far_less_than_the_other():
    angles_deg = move(Walker(replace(FIGURES["A"], stiff_knee="right")), TIMES_S).angles_deg
    assert angles_deg["right_knee"].max() < angles_deg["left_knee"].max() - 20


@pytest.mark.parametrize("camera", ["still", "pan"])
def test_the_true_joints_and_height_lie_on_the_body_in_the_picture(camera):
    footage = RenderedClip(Scene(Walker(view_deg=20), camera=camera, shake_deg=0.5, shadow=0, noise=0))
    for frame in (15, 40, 70):
        drawn = np.abs(footage.frame(frame).astype(int) - footage.empty_scene(frame)).max(-1) > 10
        mask = footage.mask(frame) > 127
        assert np.sum(drawn & mask) / np.sum(drawn | mask) > 0.85
        for joint in ("hip", "neck", "left_knee", "left_ankle", "right_knee", "right_ankle"):
            x, y = footage.truth.joints_px[joint][frame].astype(int)
            assert mask[y, x]
        assert mask.any(1).sum() == pytest.approx(footage.truth.height_px[frame], rel=0.04)


def test_damage_keeps_to_its_place_and_time():
    whole, spoilt = RenderedClip(Scene()), RenderedClip(Scene(damage=(Damage("occluder", (0.25, 0.5, 0.5, 1), 1, 2),)))
    rows, columns = np.nonzero((whole.frame(45) != spoilt.frame(45)).any(-1))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (135, 269, 120, 239)
    assert np.array_equal(whole.frame(10), spoilt.frame(10))
