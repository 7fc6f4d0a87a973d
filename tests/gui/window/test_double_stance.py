import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gaitviewer.gui import stance_panel


@pytest.fixture
def panel(at_work, monkeypatch):
    monkeypatch.setattr(stance_panel, "_START_MS", 1)
    monkeypatch.setattr(stance_panel, "_SWEEP_MS", 1)
    at_work.press("C")
    at_work.wait(lambda: at_work.window.stance.run)
    return at_work.window.stance


def test_the_choice_of_frame_is_explained_and_another_can_be_used(at_work, panel):
    user, chosen = at_work, at_work.fit.stance_frame
    assert f"frame {chosen} has the least against it" in panel.reason.text()
    assert (panel.use_button.isEnabled(), user.window.curves.isVisible()) == (False, False)
    user.press(*["Right"] * 7)
    assert "off the beat" in panel.reason.text()
    other = next(frame for frame in panel.choice.candidates if frame > chosen)
    user.go_to(other)
    user.click("Use this frame")
    assert (user.fit.stance_frame, user.steps) == (other, ["Choose the double stance"])
    assert f"frame {other}, which you chose" in panel.reason.text()
    user.press("Ctrl+Z")
    assert user.fit.stance_frame == chosen
    user.click("Explain")
    assert (panel.isVisible(), user.window.curves.isVisible()) == (False, True)


def test_the_sampler_plays_on_the_video_and_changes_nothing_until_it_is_kept(at_work, panel):
    user, tool, seen = at_work, at_work.view.tool, []
    tool.sweep_changed.connect(lambda: seen.append(tool.sweep))
    user.click("From rough")
    user.wait(lambda: len(seen) > len(panel.run.figures))
    assert seen == [*range(len(panel.run.figures)), panel.run.best]
    assert (tool.figure(), user.view.handles(), user.steps) == (panel.run.figures[panel.run.best], [], [])
    user.press("Esc")
    assert (user.view.tool, tool.sweep) == (tool, None)

    placed = user.drag_handle("left_knee", 14, 0)
    user.click("From my pose")
    assert panel.run.figures[0].point("left_knee") == pytest.approx(placed, abs=1.5)
    chart = panel.energy.views[0]
    place = chart.map_to_pixels(60, panel.run.energies[60]).toPoint()
    QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert tool.sweep == 60
    shown = tool.figure()
    user.click("Keep")
    assert user.document.corrections.stances[-1].joints["left_knee"] == shown.point("left_knee")
