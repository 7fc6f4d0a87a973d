import math
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.gui.timeline.lanes import STANCE_TOPS
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import Scene

LEFT = Qt.MouseButton.LeftButton


def shank_px(figure):
    return math.dist(figure.point("left_knee"), figure.point("left_ankle"))


def test_a_drag_is_a_preview_and_its_release_one_step_with_a_local_effect(at_work):
    user = at_work
    user.go_to(45)
    before = user.fit
    user.drag_handle("left_ankle", 10, -18, release=False)
    assert shank_px(user.view.tool.figure()) == pytest.approx(shank_px(before.figure(45)))
    assert user.steps == []
    user.press("Esc")
    QTest.mouseRelease(user.view, LEFT)
    assert user.steps == []
    np.testing.assert_array_equal(user.view.tool.figure().joints, before.figure(45).joints)

    user.drag_handle("left_ankle", 10, -18)
    assert user.steps == ["Pin the left ankle"]
    assert user.handle("left_ankle").kind == "pinned"
    assert user.document.ghost is before
    np.testing.assert_array_equal(user.fit.joints[:10], before.joints[:10])

    user.go_to(70)
    user.press("K", "Ctrl+Left")
    assert user.document.frame == 45
    user.press("Del")
    assert [pin.frame for pin in user.document.corrections.pins] == [70]


def test_arrow_keys_nudge_a_selected_joint_and_otherwise_step(at_work):
    user = at_work
    frame, (x, y) = user.document.frame, user.handle("left_knee").point
    user.press("J", "J", "J", "Right", "Right", "Up")
    assert user.document.frame == frame
    assert user.document.corrections.pins[0].joints["left_knee"] == pytest.approx((x + 2, y - 1), abs=0.5)
    user.press("Esc", "Right")
    assert user.document.frame == frame + 1


def test_a_joint_out_of_sight_is_fetched_from_the_edge(at_work):
    user = at_work
    user.view.zoom_by(6, user.on_screen(user.handle("neck").point))
    user.settle()
    ankle = user.handle("left_ankle")
    assert user.on_screen(ankle.point).y() > user.view.height() > user.view.place_of(ankle).y()
    target = user.drag_handle("left_ankle", 0, -40)
    assert user.document.corrections.pins[0].joints["left_ankle"] == pytest.approx(target, abs=0.5)


def test_correct_the_fit_reshapes_the_whole_walk_and_snap_pulls_the_body_back(at_work):
    user = at_work
    automatic = user.fit
    user.press("Home", "C")
    assert user.document.frame == automatic.stance_frame
    user.drag_handle("whole_body", 14, 0)
    hip = automatic.figure(user.document.frame).point("hip")
    moved = math.dist(user.view.tool.figure().point("hip"), hip)
    user.click("Snap")
    assert math.dist(user.view.tool.figure().point("hip"), hip) < moved / 2
    user.drag_handle("neck", 0, 25)
    assert user.steps == ["Move the body", "Snap the body", "Place the neck"]
    assert (user.fit.joints[:, 1, 1] - automatic.joints[:, 1, 1]).mean() > 4
    user.click("Done")
    user.choose("Reset this walk's fit")
    np.testing.assert_array_equal(user.fit.joints, automatic.joints)


def test_swapping_excluding_and_cutting(at_work):
    user = at_work
    before = user.fit
    user.press("Ctrl+T")
    assert user.handle("left_ankle").point == pytest.approx(
        before.figure(user.document.frame).point("right_ankle"), abs=0.5
    )

    user.drag(user.timeline, user.on_timeline(20), user.on_timeline(29), Qt.KeyboardModifier.ShiftModifier)
    user.press("X")
    assert (np.flatnonzero(user.fit.excluded) + user.fit.first_frame).tolist() == list(range(20, 30))
    user.press("Left", "X")
    assert not user.fit.excluded.any()

    user.go_to(45)
    user.press("Ctrl+K")
    assert user.document.walks[1].walk.first_frame == 45
    user.go_to(50)
    user.press("Shift+I", "PgUp", "Ctrl+Del")
    assert [walk.walk.first_frame for walk in user.document.walks] == [50]
    user.press(*["Ctrl+Z"] * len(user.steps))
    assert user.document.corrections == NO_CORRECTIONS
    np.testing.assert_array_equal(user.fit.joints, before.joints)


def test_events_are_dragged_deleted_and_added(at_work):
    user = at_work

    def strikes():
        return [e.moment for e in user.document.walk.measures.events if (e.side, e.event) == ("left", "heel_strike")]

    found, y = strikes(), STANCE_TOPS["left"] + 4
    user.drag(user.timeline, user.on_timeline(found[1], y), user.on_timeline(found[1] + 2, y))
    assert strikes() == pytest.approx([found[0], found[1] + 2, *found[2:]], abs=0.1)
    user.press("Alt+Right")
    assert user.window.status.line.text() == f"Left heel strike at {strikes()[1] / 30:.3f} s"
    user.press("Shift+Del")
    assert len(strikes()) == len(found) - 1
    user.choose("Add a left heel strike here")
    assert strikes()[1] == user.document.frame


def test_the_next_walk_starts_with_the_whole_walker_in_view(at_work):
    at_work.press("Home", "PgDown")
    assert at_work.handle("hip").point[0] == pytest.approx(240, abs=100)


def test_a_height_or_a_drawn_line_gives_metres(at_work):
    user = at_work
    user.will_type("1,8")
    user.choose("Set the person's height…")
    assert user.document.walk.measures.scale == (1.8, "height")
    x, stature_px = user.handle("hip").point[0], user.fit.stature_px.mean()
    user.choose("Draw a known length")
    user.will_type("0.8")
    user.drag(user.view, user.on_screen((x, 40)), user.on_screen((x, 40 + stature_px / 2)))
    assert user.document.walk.measures.scale.height_m == pytest.approx(1.6, rel=0.03)
    assert user.view.tool is user.view.pinning


def test_a_height_in_centimetres_is_refused(at_work):
    def type_and_give_up(dialog):
        QTest.keyClicks(dialog.focusWidget(), "175")
        QTest.keyClick(dialog, Qt.Key.Key_Return)
        dialog.close()

    at_work.will(type_and_give_up)
    at_work.choose("Set the person's height…")
    assert at_work.steps == []


def test_the_true_frame_rate_sets_the_clock(at_work):
    at_work.will_type("60")
    at_work.choose("Set the true frame rate…")
    at_work.go_to(30)
    assert at_work.window.transport.time.text() == "0.50 s"


def test_a_deleted_or_missed_walk_can_be_marked(at_work, walk_footage):
    user = at_work
    user.go_to(user.fit.stance_frame)
    frame, truth = user.document.frame, walk_footage.truth
    user.press("Ctrl+Del")
    assert "deleted" in user.window.notices.trouble.text
    user.press("C")
    x, sole = truth.joints_px["hip"][frame, 0], max(truth.joints_px[f"{s}_heel"][frame, 1] for s in ("left", "right"))
    user.drag(user.view, user.on_screen((x, sole - truth.height_px[frame])), user.on_screen((x, sole)))
    user.click("Follow")
    assert user.document.corrections.stances == ()
    later = frame + 8 if frame < 45 else frame - 8
    assert math.dist(user.fit.figure(later).point("hip"), truth.joints_px["hip"][later]) < 0.06 * truth.height_px[later]


def test_a_click_chooses_between_two_people(user, filmed, tmp_path):
    pair = Walker(middle=(-1.3, 0)), Walker(FIGURES["B"], middle=(1.3, 0), seed=2)
    path, footage = filmed(Scene(pair, seconds=1.8, distance_m=5.5))
    user.open(tmp_path / shutil.copy(path, tmp_path)).go_to(27)
    for truth in (*footage.truths, footage.truths[0]):
        x, y = truth.joints_px["hip"][27]
        QTest.mouseClick(user.view, LEFT, pos=user.on_screen((x, y)).toPoint() + QPoint(0, -25))
        assert user.fit.figure(27).point("hip")[0] == pytest.approx(x, abs=10)


def test_an_empty_scene_that_cannot_be_read_is_explained_and_undone(at_work, tmp_path):
    user = at_work
    (tmp_path / "scene.png").write_text("no picture")
    user.will_type(tmp_path / "scene.png")
    user.choose("Use a picture of the empty scene…")
    assert user.document.corrections.empty_scene == "scene.png"
    assert "scene.png" in user.window.notices.trouble.text
    user.press("Ctrl+Z")
    assert user.document.clip.is_up_to_date and not user.window.notices.trouble.isVisible()
