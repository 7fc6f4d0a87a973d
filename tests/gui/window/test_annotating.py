import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gaitviewer.charts.sketch import INK, describe_annotation

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


def click_at(user, *points):
    for point in points:
        QTest.mouseClick(user.view, LEFT, pos=user.on_screen(point).toPoint())
    user.settle()


def values(user):
    corrections = user.document.corrections
    return [describe_annotation(each, corrections, user.document.walks) for each in corrections.annotations]


def is_ink(colour):
    return max(abs(a - b) for a, b in zip(colour.getRgb(), QColor(INK).getRgb(), strict=True)) < 40


def test_each_annotation_is_one_step_refits_nothing_and_is_there_next_time(at_work, video):
    user, walk, frame = at_work, at_work.document.walk, at_work.document.frame
    user.press("A")
    click_at(user, (40, 40), (40, 140), (140, 140))
    user.click("Ruler")
    user.drag(user.view, user.on_screen((300, 30)), user.on_screen((360, 110)))
    user.drag(user.timeline, user.on_timeline(frame - 10), user.on_timeline(frame + 5), SHIFT)
    user.press("T")
    user.will_type("<b>limp</b> & $x$")
    click_at(user, (200, 20))
    assert user.steps == ["Draw an angle", "Draw a ruler", "Write a note"]
    assert user.document.walk is walk
    angle, length, note = values(user)
    assert (angle, float(length.removesuffix(" px")), note) == ("90°", pytest.approx(100, abs=1), "<b>limp</b> & $x$")
    stored = user.document.corrections.annotations
    assert [(each.first_frame - frame, each.last_frame - frame) for each in stored] == [(0, 0), (0, 0), (-10, 5)]
    assert "&lt;b&gt;limp" in user.timeline._tip(user.on_timeline(frame - 8, 2))
    assert is_ink(user.timeline.grab().toImage().pixelColor(user.on_timeline(frame - 8, 2).toPoint()))
    user.document.edit_clip("Set the height", height_m=1.8)
    user.settle()
    assert float(values(user)[1].removesuffix(" m")) == pytest.approx(180 / user.fit.stature_px.mean(), rel=0.04)
    user.choose("Reset the whole clip")
    user.relaunch()
    assert user.open(video).document.corrections.annotations == stored


def test_an_annotation_is_moved_removed_and_abandoned(at_work):
    user = at_work
    user.choose("Measure an angle")
    click_at(user, (40, 40), (40, 140))
    user.press("Esc")
    click_at(user, (40, 40), (40, 140), (140, 140))
    user.drag(user.view, user.on_screen((140, 140)), user.on_screen((140, 40)))
    assert values(user) == ["45°"]
    click_at(user, (40, 40))
    user.press("Del")
    assert (values(user), user.steps) == ([], ["Draw an angle", "Move the angle", "Remove the angle"])
    user.press("Ctrl+Z", "Ctrl+Z")
    assert values(user) == ["90°"]


def test_a_frame_is_copied_and_saved_whole_with_its_annotations(at_work, tmp_path):
    user = at_work
    user.choose("Draw an arrow")
    user.drag(user.view, user.on_screen((30, 60)), user.on_screen((120, 60)))
    user.press("Z", "Ctrl+Shift+C")
    user.will_type(tmp_path / "frame.png")
    user.press("Ctrl+Shift+S")
    for image in (QApplication.clipboard().image(), QImage(str(tmp_path / "frame.png"))):
        assert image.size().toTuple() == (1280, 720)
        assert any(is_ink(image.pixelColor(QPoint(200, y))) for y in range(157, 164))
        assert image.pixelColor(QPoint(1200, 60)).lightness() > 60
