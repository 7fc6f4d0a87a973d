"""Generated walks in loops, along a corridor and with unusual gaits, fitted with the person network."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.views import CORRIDOR, GAITS, ROUTES, measure_angle_errors_deg, measure_contact_errors_s
from gaitviewer import editing
from gaitviewer.biped.figure import JOINT
from gaitviewer.pipeline.stages import analyze, revise
from gaitviewer.settings import Settings
from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import HEEL_TOE
from gaitviewer.synthetic.scene import Scene

TOWARDS, AWAY = CORRIDOR["towards, 0.15, 6°"], CORRIDOR["away, 0.09, 3°"]


@pytest.fixture(scope="module")
def followed(filmed, network_file):
    """`followed(scene)` gives its analysis and its truth."""

    @cache
    def follow(scene, silhouettes="auto"):
        path, footage = filmed(scene)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GAITVIEWER_MODEL", str(network_file))
            return analyze(path, Settings(silhouettes=silhouettes)), footage.truth

    return follow


def measure_misses(fit, truth, joint="ankle"):
    """How far each side's joint is from the true one of that name, in body heights."""
    frames = fit.first_frame + np.arange(len(fit))
    names = [f"{side}_{joint}" for side in SIDES]
    misses = [np.linalg.norm(fit.joints[:, JOINT[name]] - truth.joints_px[name][frames], axis=1) for name in names]
    return np.array(misses) / truth.height_px[frames]


@pytest.mark.parametrize("name", ["shuffle", "step_to", "toe_walk", "toddle"])
def test_unusual_gaits_are_walks_with_their_own_angles_and_cadence(followed, name):
    analysis, truth = followed(GAITS[name])
    (walk,) = analysis.walks
    assert walk.fit.gait == "walk"
    assert not walk.measures.backwards
    assert walk.measures.mean("cadence_spm") == pytest.approx(GAITS[name].walkers.person.steps_per_minute, rel=0.04)
    assert np.less(measure_angle_errors_deg(analysis, truth), (3, 4.5, 8)).all()
    assert measure_misses(walk.fit, truth).mean() < 0.025


def test_the_networks_masks_give_true_angles_and_contacts_and_keep_a_stiff_knee(followed):
    analysis, truth = followed(Scene(Walker(replace(HEEL_TOE, stiff_knee="left"))), "network")
    (walk,) = analysis.walks
    assert np.less(measure_angle_errors_deg(analysis, truth), (3, 4.5, 6.5)).all()
    for side in SIDES:
        assert np.nanmax(walk.fit.knee_deg(side)) == pytest.approx(truth.angles_deg[f"{side}_knee"].max(), abs=9)
    for kind in ("heel_strike", "toe_off"):
        assert np.median(np.abs(measure_contact_errors_s(analysis, truth, kind))) < 0.03


@pytest.mark.parametrize("view_deg", [-40, 40])
def test_an_oblique_walk_is_no_run_whichever_leg_leads_first(followed, view_deg):
    analysis, truth = followed(Scene(Walker(HEEL_TOE, view_deg=view_deg), distance_m=5.5, size=(640, 360)))
    assert [walk.fit.gait for walk in analysis.walks] == ["walk"]
    assert np.median(np.abs(measure_contact_errors_s(analysis, truth, "heel_strike"))) < 0.04


def test_a_loop_is_one_walk_whose_legs_keep_their_names_and_whose_angles_need_a_side_view(followed):
    analysis, truth = followed(ROUTES["loop"])
    (walk,) = analysis.walks
    assert len(walk.fit) > 0.95 * len(analysis.times_s)
    assert np.quantile(measure_misses(walk.fit, truth), 0.9) < 0.06
    view_deg, knee_deg = truth.view_deg[walk.fit.first_frame :][: len(walk.fit)], walk.fit.knee_deg("left")
    assert np.isnan(knee_deg[view_deg > 78]).all()
    assert np.isfinite(knee_deg[view_deg < 35]).all()
    assert np.less(measure_angle_errors_deg(analysis, truth)[:2], (4, 5.5)).all()
    assert walk.measures.mean("cadence_spm") == pytest.approx(110, rel=0.03)


def test_passes_there_and_back_meet_in_a_turn_that_enters_no_mean(followed):
    analysis = followed(ROUTES["there and back"])[0]
    there, back = analysis.walks
    assert (there.walk.direction, back.walk.direction) == ("right", "left")
    assert back.walk.first_frame - there.walk.last_frame <= 1
    assert back.times_s[0] == pytest.approx(2.8, abs=0.3)
    assert there.measures.turns[-1].last_frame == there.walk.last_frame
    assert back.measures.turns[0].first_frame == back.walk.first_frame


@pytest.mark.parametrize("scene", [TOWARDS, AWAY])
def test_a_corridor_gives_cadence_width_and_sway_but_no_angles(followed, scene):
    analysis, truth = followed(scene)
    (walk,) = analysis.walks
    assert analysis.frame_table()[["left_knee_deg", "right_thigh_deg"]].isna().all(axis=None)
    assert walk.measures.mean("knee_max_deg") is None
    assert walk.measures.mean("cadence_spm") == pytest.approx(110, rel=0.05)
    assert walk.measures.mean("step_width_heights") == pytest.approx(scene.walkers.person.step_width, abs=0.03)
    assert walk.measures.mean("trunk_sway_deg") == pytest.approx(np.ptp(truth.angles_deg["trunk_sway"]), abs=3)
    assert np.median(measure_misses(walk.fit, truth)) < 0.04
    assert np.median(np.abs(measure_contact_errors_s(analysis, truth, "heel_strike"))) < 0.15  # on the right legs


@pytest.mark.parametrize("edit", ["pin", "stance"])
def test_a_joint_placed_from_the_front_is_met(followed, edit):
    analysis = followed(TOWARDS)[0]
    walk, frame = analysis.walks[0], 60
    figure = walk.fit.figure(frame)
    placed = np.add(figure.point("left_knee"), (6, 0))
    figure = figure.dragged("left_knee", placed, keep_lengths=False)
    if edit == "pin":
        corrections = editing.pin(analysis.corrections, walk, frame, figure, ["left_knee"])
    else:
        corrections = editing.set_stance(analysis.corrections, walk, frame, figure)
    mended = revise(analysis, corrections).walks[0].fit
    assert mended.figure(frame).point("left_knee") == pytest.approx(placed, abs=1)
    assert not mended.doubtful[frame - mended.first_frame]


def test_snap_pulls_a_misplaced_leg_back_from_the_front(followed):
    analysis, truth = followed(TOWARDS)
    walk, frame = analysis.walks[0], 60
    figure, true = walk.fit.figure(frame), truth.joints_px["left_ankle"][frame]
    astray = figure.dragged("left_ankle", true + np.array([0.06 * truth.height_px[frame], 0]), keep_lengths=False)
    assert abs(editing.snap(walk, frame, astray).point("left_ankle")[0] - true[0]) < 0.03 * truth.height_px[frame]
