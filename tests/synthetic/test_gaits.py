"""The gaits and routes that are unlike a healthy, straight, side-on walk, checked against their joints."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.motion import Walker, move
from gaitviewer.synthetic.people import ATYPICAL, HEEL_TOE
from gaitviewer.synthetic.scene import RenderedClip, Scene

TIMES_S = np.arange(1000) / 200
PEOPLE = {"heel_toe": HEEL_TOE, **ATYPICAL}


@pytest.mark.parametrize("radius_m", [np.inf, -1.5])
@pytest.mark.parametrize("gait", PEOPLE)
def test_a_foot_stays_on_one_spot_of_the_floor_between_its_contacts_and_is_clear_of_it_otherwise(gait, radius_m):
    motion = move(Walker(PEOPLE[gait], radius_m=radius_m), TIMES_S)
    for side in SIDES:
        heel, toe = motion.joints_m[f"{side}_heel"], motion.joints_m[f"{side}_toe"]
        height_m = np.minimum(heel[:, 1], toe[:, 1])
        moves_m = np.where(heel[:, 1:2] < toe[:, 1:2], np.gradient(heel, axis=0), np.gradient(toe, axis=0))
        contacts = [contact for contact in motion.contacts if contact.side == side]
        assert len(contacts) >= 5
        assert height_m.min() > -0.003
        for start, end in pairwise(contacts):
            span = np.flatnonzero((start.time_s < TIMES_S) & (end.time_s > TIMES_S))
            if start.event == "heel_strike":
                assert np.ptp(np.cumsum(moves_m[span], 0), axis=0).max() < 0.008
            else:
                assert height_m[span[len(span) // 4 : -len(span) // 4]].min() > 0.005


@pytest.mark.parametrize("gait", ATYPICAL)
def test_no_atypical_gait_is_a_scaled_normal_one(gait):
    motion, normal = move(Walker(ATYPICAL[gait]), TIMES_S), move(Walker(HEEL_TOE), TIMES_S)
    names = ["left_thigh", "left_knee", "left_foot"]
    own = np.concatenate([motion.angles_deg[name] for name in names])
    usual = np.concatenate([np.interp(motion.phase, normal.phase, normal.angles_deg[n], period=1) for n in names])
    assert np.sqrt(np.mean((own - usual * (own @ usual) / (usual @ usual)) ** 2)) > 7


def test_each_gait_has_its_clinical_sign():
    motions = {gait: move(Walker(person), TIMES_S) for gait, person in PEOPLE.items()}
    shuffle = motions["shuffle"]
    assert 0.2 < shuffle.travel_m[-1] / np.ptp(shuffle.phase) / ATYPICAL["shuffle"].height_m < 0.3
    assert motions["toe_walk"].joints_m["left_heel"][:, 1].min() > 0.04
    assert motions["crouch"].angles_deg["left_knee"].min() > 35
    assert np.abs(motions["heel_toe"].angles_deg["left_ankle"]).max() < 25
    left_m, right_m = (motions["step_to"].joints_m[f"{side}_ankle"][:, 0] for side in SIDES)
    assert (left_m - right_m).max() < 0.08 < 0.3 < (right_m - left_m).max()
    assert np.ptp(motions["step_to"].joints_m["right_ankle"][:, 2]) > 0.05  # the paretic foot swings round the side


def test_zenis_events_lie_near_the_true_contacts_in_a_healthy_walk():
    motion = move(Walker(HEEL_TOE), TIMES_S)
    for time_s, *kind in motion.events[1:-1]:
        assert min(abs(time_s - contact_s) for contact_s, *other in motion.contacts if other == kind) < 0.05
    assert len(motion.events) > 12


def test_the_foot_is_level_when_flat_and_the_ankle_is_then_the_shanks_forward_tilt():
    motion = move(Walker(HEEL_TOE, "left"), TIMES_S)
    angles_deg, phase = motion.angles_deg, motion.phase % 1
    flat = np.abs(phase - 0.25) < 0.04
    assert angles_deg["left_foot"][flat] == pytest.approx(0, abs=0.5)
    x, y, _ = (motion.joints_m["left_knee"] - motion.joints_m["left_ankle"])[flat].T
    assert angles_deg["left_ankle"][flat] == pytest.approx(np.degrees(np.arctan2(-x, y)), abs=0.5)
    assert angles_deg["left_foot"][phase < 0.01].min() > 10


def test_a_loop_keeps_its_radius_and_its_stride():
    loop, straight = (move(Walker(HEEL_TOE, radius_m=radius_m), TIMES_S) for radius_m in (0.9, np.inf))
    centres_m = loop.joints_m["hip"] + 0.9 * np.cross(loop.forwards, [0, 1, 0])
    assert np.ptp(centres_m[:, ::2], axis=0).max() < 0.05
    assert loop.travel_m[-1] == pytest.approx(straight.travel_m[-1])


@pytest.mark.parametrize("view_deg", [90, -90])
def test_step_width_and_sway_show_along_the_line_of_sight(view_deg):
    person = replace(HEEL_TOE, step_width=0.2, sway_deg=6)
    truth = RenderedClip(Scene(Walker(person, view_deg=view_deg))).truth
    at = truth.joints_m
    leftwards = np.sign(view_deg)  # someone who faces the camera has their left on the picture's right
    assert truth.view_deg == pytest.approx(90, abs=1)
    assert truth.step_width_m == pytest.approx(0.35)
    assert leftwards * (at["left_ankle"] - at["right_ankle"])[:, 0] == pytest.approx(0.35)
    x, y, _ = (at["neck"] - at["hip"]).T
    assert np.degrees(np.arctan2(leftwards * x, y)) == pytest.approx(truth.angles_deg["trunk_sway"], abs=0.05)
    assert truth.angles_deg["trunk_sway"][np.abs(truth.phase % 1 - 0.3) < 0.02] == pytest.approx(6, abs=0.3)
