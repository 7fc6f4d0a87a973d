import math
import shutil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from gaitviewer.gui import demo
from gaitviewer.pipeline.stages import analyze
from gaitviewer.synthetic import sample
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import Scene


def plotted(user):
    charts = [view.chart for view in user.window.curves.grid.views]
    return np.concatenate([line.y for chart in charts for line in chart.layers if getattr(line, "readout", "")])


def test_the_curves_follow_a_dragged_joint_and_show_what_its_release_gives(at_work):
    user = at_work
    automatic = plotted(user)
    user.drag_handle("left_knee", 14, -6, release=False)
    user.settle()
    previewed = plotted(user)
    assert np.abs(previewed - automatic).max() > 5 and user.steps == []
    user.press("Esc")
    QTest.mouseRelease(user.view, Qt.MouseButton.LeftButton)
    np.testing.assert_array_equal(plotted(user), automatic)
    user.drag_handle("left_knee", 14, -6)
    np.testing.assert_allclose(plotted(user), previewed)


def test_open_correct_undo_reopen_enrol_and_identify(user, video, filmed, tmp_path):
    user.will_type(video)
    user.click("Open a video…")
    user.focus()
    frame, automatic = user.document.frame, plotted(user)

    target = user.drag_handle("left_knee", 14, -6)
    corrected = plotted(user)
    assert math.dist(user.fit.figure(frame).point("left_knee"), target) < 1
    assert np.abs(corrected - automatic).max() > 5

    user.press("Home", "Ctrl+Z")
    assert user.document.frame == frame
    np.testing.assert_array_equal(plotted(user), automatic)
    user.press("Ctrl+Shift+Z")
    np.testing.assert_array_equal(plotted(user), corrected)

    joints = user.fit.joints
    user.relaunch()
    user.click(video.name)  # from the recent clips
    np.testing.assert_array_equal(plotted(user), corrected)
    np.testing.assert_array_equal(analyze(video).walks[0].fit.joints, joints)

    user.will_type(tmp_path / "lab.gallery")
    user.choose("New gallery…")
    user.will_type("Ada")
    user.click("Enrol…")
    answers = []
    user.window.identify.identified.connect(answers.append)
    probe = tmp_path / "probe.mp4"
    shutil.copy(filmed(Scene(Walker(direction="left", seed=3), seconds=2))[0], probe)
    user.open(probe).click("Identify")
    assert [candidate.person for candidate in answers[-1].ranking] == ["Ada"]

    user.press("F5")
    shown = user.window.presentation
    assert (shown.isVisible(), shown.banner.verdict, shown.evidence.answer) == (True, "Closest: Ada", answers[-1])
    user.press("Ctrl+PgDown")  # to the enrolled clip, which is identified unasked
    assert (user.window.isFullScreen(), user.document.clip.path) == (True, video)
    assert (shown.banner.name, shown.evidence.answer) == ("No answer", None)
    assert "never matched with itself" in shown.advice.text()


def test_the_demo_ranks_the_sample_and_saves_a_picture(qapp, tmp_path, capsys, monkeypatch):
    clips = {name: clips[:1] for name, clips in list(sample.gallery_clips().items())[:2]}
    monkeypatch.setattr(sample, "gallery_clips", lambda: clips)
    monkeypatch.setenv("QT_LOGGING_RULES", "")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert demo.run(tmp_path / "window.png") == 0
    assert capsys.readouterr().out.startswith(f"1  {sample.PROBE_PERSON}")
    assert QImage(str(tmp_path / "window.png")).width() == 1366
    assert not list(sample.FOLDER.rglob("*.gallery"))
