from collections import Counter


def test_each_layout_has_a_key_and_keeps_its_own_sizes(at_work):
    window, user = at_work.window, at_work
    window.arrangement.rows.moveSplitter(400, 1)
    inspecting = window.side.width(), window.curves.height()
    user.press("F3")
    assert window.side.width() > 1.5 * inspecting[0]
    assert window.side.height() == window.arrangement.height()
    assert (window.clip_list.visibleRegion().isEmpty(), window.measures.isVisible()) == (True, True)
    user.press("F2")
    assert (window.side.width(), window.curves.height()) == inspecting
    user.press("F3", "F5")
    assert window.isFullScreen()
    assert window.view.width() == window.width()
    assert not any(part.isVisible() for part in (window.menuBar(), window.status, window.side, window.transport))
    user.press("Esc")
    assert (window.isFullScreen(), window.arrangement.current, window.menuBar().isVisible()) == (False, "measure", True)
    user.press("F5")
    user.relaunch()
    assert not user.window.isFullScreen()


def test_no_key_does_two_things(user):
    keys = Counter(key.toString() for _, action in user.window.commands for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
