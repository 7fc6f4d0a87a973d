import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QSizeF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QTabBar,
)

from gaitviewer.charts.palette import DARK
from gaitviewer.gui import playback, theme
from gaitviewer.gui.picture.viewport import Viewport
from gaitviewer.gui.playback import find_runs
from gaitviewer.video.opening import open_clip


def scroll(widget, place, notches):
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(widget, QWheelEvent(place, place, QPoint(), QPoint(0, 120 * notches), *none))


def _is_qts_own(control):
    is_table_corner = type(control) is QAbstractButton  # it has no name in Qt 6.8
    return is_table_corner or type(control) is QHeaderView or control.objectName().startswith("qt_")


def test_stepping_and_scrubbing_end_on_the_very_frame(at_work, video):
    user = at_work
    user.drag(user.timeline, user.on_timeline(80), user.on_timeline(31))
    user.press("Left", "Shift+Right", "Left", settle=False)
    user.settle()
    image = user.view.feed.image
    shown = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., 2::-1]
    with open_clip(video) as clip:
        np.testing.assert_array_equal(shown, clip.frame(39))


def test_playback_runs_to_the_end_or_repeats_the_walk(at_work):
    user, seen = at_work, []
    user.go_to(70)
    user.document.frame_changed.connect(seen.append)
    user.press("+", "+", "Space", settle=False)
    user.wait(lambda: not user.window.player.playing)
    assert seen == sorted(seen)
    assert seen[-1] == 89
    user.go_to(75)
    user.press("L", "Space", settle=False)
    user.wait(lambda: seen[-1] < 75)
    assert user.window.player.playing


def test_playback_follows_the_clock_at_the_chosen_speed(at_work, monkeypatch):
    ticks, seen = itertools.count(), []
    monkeypatch.setattr(playback, "time", SimpleNamespace(monotonic=lambda: 0.0501 * next(ticks)))
    at_work.go_to(70)
    at_work.document.frame_changed.connect(seen.append)
    at_work.press("+", "Space", settle=False)
    at_work.wait(lambda: not at_work.window.player.playing)
    assert seen[:3] == [73, 76, 79]  # twice 0.05 s at 30 frames/s


def test_the_right_button_offers_what_suits_each_place(at_work):
    window, place = at_work.window, QPoint(60, 30)
    for widget, title in (
        (window.view, "Pin this pose"),
        (window.transport, "Delete the walk"),
        (window.clip_list, "Reviewed"),
    ):
        QApplication.sendEvent(
            widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, widget.mapToGlobal(place))
        )
        menu = QApplication.activePopupWidget()
        assert title in [action.text() for action in menu.actions()]
        menu.close()


def test_zoom_keeps_the_place_under_the_pointer_and_a_drag_pans(at_work):
    view, place = at_work.view, QPointF(300, 100)
    under = view.viewport.to_picture(place).toTuple()
    scroll(view, place, 3)
    assert view.viewport.zoom > 1.5
    assert view.viewport.to_picture(place).toTuple() == pytest.approx(under)
    at_work.drag(view, QPointF(10, 10), QPointF(40, 30))
    assert view.viewport.to_picture(place + QPointF(30, 20)).toTuple() == pytest.approx(under)

    timeline, place = at_work.timeline, at_work.on_timeline(60)
    scroll(timeline, place, 4)
    assert timeline.scale.frames < 45
    assert timeline.scale.moment(place.x()) == pytest.approx(60, abs=0.5)
    at_work.press("Home")
    assert timeline.scale.first == 0


def test_each_layer_draws_and_h_leaves_the_bare_picture(at_work):
    user = at_work
    user.press("1")
    bare = user.view.grab().toImage()
    for key in "1234":
        user.press(key)
        assert user.view.grab().toImage() != bare
        user.press("H")
        assert user.view.grab().toImage() == bare
        user.press(key)


def test_n_visits_the_worst_frame_of_each_doubtful_stretch(at_work):
    user, walk = at_work, at_work.document.walk
    confidence = np.ones(len(walk.fit))
    confidence[10:13], confidence[50:52] = (0.4, 0.1, 0.3), (0.2, 0.3)
    user.document.clip._show((replace(walk, fit=replace(walk.fit, confidence=confidence)),))
    user.press("Home")
    visited = []
    for key in ("N", "N", "N", "Shift+N"):
        user.press(key)
        visited.append(user.document.frame - walk.fit.first_frame)
    assert visited == [11, 50, 11, 50]
    assert find_runs(np.array([True, False, True, True])) == [(0, 0), (2, 3)]


def test_keys_are_unique_and_controls_are_named_and_keep_their_own_keys(at_work):
    user, window = at_work, at_work.window
    keys = [key.toString() for _, action in window.commands for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) and "" not in keys
    assert len({spec.title for spec, _ in window.commands}) == len(list(window.commands))
    kinds = QAbstractButton, QComboBox, QAbstractItemView, QAbstractSpinBox, QTabBar
    controls = [c for kind in kinds for c in window.findChildren(kind) if c.isVisible() and not _is_qts_own(c)]
    assert [c for c in controls if not (c.accessibleName() or getattr(c, "text", str)())] == []

    frame = user.document.frame
    window.side.tabBar().setFocus()
    user.press("Right")
    assert (window.side.currentWidget(), user.document.frame) == (window.identify, frame)
    user.press("Esc", "Right")
    assert user.document.frame == frame + 1


def test_the_layout_is_remembered_and_reset_and_fits_a_small_screen(at_work, video):
    user = at_work
    assert user.window.minimumSizeHint().width() <= 1024 and user.window.minimumSizeHint().height() <= 640
    usual, handle = user.window.curves.height(), user.window.arrangement.rows.handle(1)
    user.drag(handle, QPointF(300, 1), QPointF(300, -40))
    changed = user.window.curves.height()
    assert changed > usual + 20
    user.relaunch()
    assert user.open(video).window.curves.height() == pytest.approx(changed, abs=2)
    user.choose("Reset the layout")
    assert user.window.curves.height() == pytest.approx(usual, abs=2)


def test_the_theme_reaches_what_is_painted_by_hand(at_work):
    for title, colours in (("Light", theme.LIGHT), ("Dark", DARK)):
        at_work.choose(title)
        assert at_work.timeline.grab().toImage().pixelColor(1, 1).name() == colours.panel


def test_a_followed_walker_who_comes_closer_stays_within_the_view():
    viewport = Viewport()
    viewport.picture, viewport.area = QSizeF(1920, 1080), QSizeF(800, 400)
    viewport.close_in(200)
    for height_px in (*range(200, 900, 20), 300):
        viewport.follow(QPointF(960, 540), height_px)
        assert 300 < height_px * viewport.scale < 370
