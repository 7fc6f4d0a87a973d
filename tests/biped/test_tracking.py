from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy import UNUSUAL
from benchmarks.known_joints import Errors, Known
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting import tracking
from gaitviewer.biped.fitting.step_count import recount_steps
from gaitviewer.pipeline.stages import analyze, analyze_walk
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import Person
from gaitviewer.synthetic.scene import Damage, Scene
from gaitviewer.video.writer import write_video

RUN = Scene(Walker(Person(gait="run"), "left"), seconds=1.5)
BEHIND_A_BIN = Scene(damage=(Damage("occluder", (0.46, 0.66, 0.58, 1)),))


def assert_follows(fit, known, slack_deg=0):
    errors = Errors.of(fit, known)
    thigh_deg, knee_deg = errors.angles_deg.mean(axis=(0, 1))
    assert len(fit) >= 0.9 * len(known.hip)
    assert errors.sides_right
    assert not errors.swapped.any()
    assert errors.joints.mean() < 2
    assert thigh_deg < 3 + slack_deg
    assert knee_deg < 4 + slack_deg


@pytest.mark.parametrize("name", UNUSUAL)
def test_walks_come_out_as_they_are(fitted, name):
    analysis, known = fitted(UNUSUAL[name])
    (walk,) = analysis.walks
    assert walk.fit.gait == "walk"
    slack_deg = 1.5 if name == "crouch" else 0  # of 25°; under a leaning trunk the hip is placed too far forward
    assert_follows(walk.fit, known, slack_deg)
    assert Errors.of(walk.fit, known).peak_knee_deg < 7 + slack_deg


def test_a_child_keeps_its_short_legs(fitted):
    fit = fitted(UNUSUAL["child"])[0].walks[0].fit
    hip, knee, ankle = (fit.sagittal[0, JOINT[f"left_{joint}"]] for joint in ("hip", "knee", "ankle"))
    assert np.linalg.norm(hip - knee) + np.linalg.norm(knee - ankle) == pytest.approx(0.43, abs=0.025)


def test_running_is_recognised_even_in_slow_motion(fitted):
    analysis, known = fitted(RUN)
    (run,) = analysis.walks
    assert run.fit.gait == "run"
    assert_follows(run.fit, known)
    assert analyze_walk(replace(run.walk, times_s=4 * run.walk.times_s)).fit.gait == "run"


def test_the_same_walk_gives_the_same_fit(fitted):
    (walk,) = fitted(Scene())[0].walks
    assert np.array_equal(analyze_walk(walk.walk).fit.joints, walk.fit.joints)


def test_a_mirrored_clip_gives_the_same_angles_with_the_sides_exchanged(fitted, filmed, tmp_path):
    scene = UNUSUAL["limp"]
    footage, fit = filmed(scene)[1], fitted(scene)[0].walks[0].fit
    write_video(tmp_path / "mirrored.mp4", (frame[:, ::-1].copy() for frame in footage.frames()), footage.times_s)
    mirrored = analyze(tmp_path / "mirrored.mp4").walks[0].fit
    assert np.abs(mirrored.angles_deg[:, [0, 4, 5, 1, 2]] - fit.angles_deg[:, [0, 1, 2, 4, 5]]).mean() < 1.5


def test_someone_who_walks_backwards_faces_the_way_they_do(filmed, tmp_path):
    footage = filmed(Scene())[1]
    write_video(tmp_path / "backwards.mp4", reversed(list(footage.frames())), footage.times_s)
    (walk,) = analyze(tmp_path / "backwards.mp4").walks
    assert walk.walk.direction == "right"
    assert_follows(walk.fit, Known(*(values[::-1] for values in Known.generated(footage.truth))))
    assert (np.diff(walk.fit.phase) >= 0).all()


def test_stretches_of_a_long_walk_join_without_a_jump(fitted, monkeypatch):
    analysis, known = fitted(Scene(seconds=7, size=(960, 216), distance_m=9.5))
    monkeypatch.setattr(tracking, "_STRETCH_FRAMES", 50)
    assert_follows(analyze_walk(analysis.walks[0].walk).fit, known)


def test_a_miscounted_step_does_not_exchange_the_legs(fitted):
    analysis, known = fitted(Scene())
    walk = analysis.walks[0].walk
    slipped = replace(walk, step_phase=walk.step_phase + np.clip((np.arange(len(walk)) - 35) / 20, 0, 1))
    assert_follows(analyze_walk(recount_steps(slipped)).fit, known)


def test_hidden_legs_are_doubtful_and_seen_ones_are_not(fitted):
    analysis, known = fitted(BEHIND_A_BIN)
    (walk,) = analysis.walks
    assert_follows(walk.fit, known)
    from_bin = np.abs(known.hip[walk.fit.first_frame :][: len(walk.fit), 0] / 480 - 0.52)
    assert walk.fit.doubtful[from_bin < 0.02].all()
    assert not walk.fit.doubtful[(from_bin > 0.17) & (from_bin < 0.3)].any()
    assert not fitted(Scene())[0].walks[0].fit.doubtful[10:-10].any()


def test_the_fitted_body_cleans_a_shadow_from_the_mask(fitted):
    clean = fitted(Scene())[0].walks[0].walk
    masks = clean.masks.copy()
    masks[:, 104:110, :8] = 255
    cleaned = analyze_walk(replace(clean, masks=masks)).cleaned.masks
    assert not cleaned[:, 104:110, :8].any()
    assert cleaned.sum() > 0.99 * clean.masks.sum()


def test_the_papers_tracker_keeps_to_the_legs(fitted):
    analysis, known = fitted(Scene(), "paper")
    fit = analysis.walks[0].fit
    legs = fit.joints[:, [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("knee", "ankle")]]
    legs, true = legs.reshape(-1, 2, 2, 2), known.legs[fit.first_frame :][: len(fit)]
    # It may exchange the legs as they cross, so each frame takes the better naming.
    errors = [np.linalg.norm(named - true, axis=3).mean(axis=(1, 2)) for named in (legs, legs[:, ::-1])]
    assert np.min(errors, axis=0).mean() < 0.03 * known.height_px.mean()
