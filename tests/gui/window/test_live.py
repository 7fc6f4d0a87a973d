"""A lecture in the real window, with videos as the camera."""

import hashlib
import tempfile

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gaitviewer.gui.live.window import LOOK_AGAIN
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.storage.corrections_copies import corrections_path
from gaitviewer.synthetic import sample
from gaitviewer.video import camera


def press(user, key):
    live = user.window.live
    live.activateWindow()
    user.wait(live.isActiveWindow)
    QTest.keyClick(live.windowHandle(), key)
    user.settle()


def walk_past(user, video):
    live = user.window.live
    live.begin([video])
    user.wait(lambda: live.feed and not live.feed.is_running)
    user.settle()
    return live.recent.passes[-1]


def list_files(*folders):
    return {
        path: hashlib.sha256(path.read_bytes()).hexdigest()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".ini"  # the window's layout
    }


def test_a_pass_is_named_inspected_and_corrected_with_nothing_on_disk_until_it_is_enrolled(
    user, walk_video, home, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    live, opened = user.window.live, user.window.identify.gallery
    opened.open(tmp_path / "class.gallery", create=True)
    user.settle()
    opened.enrol_files(lambda: {sample.gallery_clips()["Figure F"][0]: "Fay"})
    user.settle()
    before = list_files(home, tmp_path)

    recent = walk_past(user, walk_video)
    assert recent.verdict.answer.ranking[0].person == "Fay"
    assert live.stage.last is recent and live.stage.is_last_in_view
    assert [view.chart.note for view in live.plots.grid.views] == ["full fit"] * 3
    QTest.mouseClick(live.strip.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(40, 30))
    user.settle()
    user.focus()
    assert user.document.walk is recent.verdict.walk and user.view.feed.is_current
    user.choose("Pin this pose")
    user.document.analyse_again()
    user.settle()
    assert len(recent.verdict.analysis.corrections.pins) == 1
    assert list_files(home, tmp_path) == before

    user.will_type("Ada")
    press(user, Qt.Key.Key_E)
    [kept] = (tmp_path / "class recordings").glob("*.mp4")
    gallery = Gallery(tmp_path / "class.gallery")
    [enrolled] = gallery.walks("Ada")
    assert enrolled.clip == str(kept) and len(gallery.load(enrolled.id).corrections.pins) == 1
    assert corrections_path(kept).exists() and [clip.path for clip in user.document.clips] == [kept]
    assert live.strip.item(0).text().splitlines()[::2] == ["Ada", "Enrolled"] and not live.enrol_button.isEnabled()

    live.close()
    assert live.feed is None and not live.recent.passes


def test_a_camera_that_is_missing_or_unplugged_gets_a_message_and_can_be_chosen_again(user, monkeypatch):
    live, webcam = user.window.live, camera.Camera("Webcam", "color=size=64x48:rate=10:duration=0.3", "lavfi")

    def choose(title):
        live.source.setCurrentIndex(live.source.findText(title))
        live.source.activated.emit(live.source.currentIndex())
        user.settle()

    monkeypatch.setattr(camera, "cameras", list)
    user.click("Live from a camera")
    assert live.stage.message == camera.NO_CAMERA and not user.window.notices.problem.text
    monkeypatch.setattr(camera, "cameras", lambda: [webcam])
    feeds = []
    for title in (LOOK_AGAIN, "Webcam"):
        choose(title)
        user.wait(lambda: "Webcam has stopped" in live.stage.message)
        feeds.append(live.feed)
    assert feeds[0] is not feeds[1] and all(feed.picture for feed in feeds)
