import json
import os
import shutil
import threading
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication

from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.gui.eraser import erase_clips
from gaitviewer.pipeline import stages
from gaitviewer.storage import cache
from gaitviewer.storage.corrections_copies import corrections_path
from gaitviewer.storage.corrections_file import load_corrections, save_corrections
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import Scene
from gaitviewer.video.browser import Browser

NOBODY = Scene(Walker(end_s=0.01, middle=(50, 0)), seconds=1)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(200, 200), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(200, 200), *how))


def listed(user):
    tree = user.window.clip_list.tree
    return [tree.topLevelItem(row).text(0) for row in range(tree.topLevelItemCount())]


def stored(user):
    clip = user.document.clip
    return load_corrections(clip.path, clip.info.fingerprint)


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qt has only this constructor
def test_a_dropped_folder_is_analysed_once_listed_worst_first_and_reviewed(user, video, filmed, tmp_path, monkeypatch):
    folder, calls, analyze = tmp_path / "study", [], stages.analyze
    monkeypatch.setattr(stages, "analyze", lambda path, *rest: calls.append(path.name) or analyze(path, *rest))
    (folder / "more").mkdir(parents=True)
    for name, source in (("a.mp4", video), ("b.mp4", video), ("more/empty.mp4", filmed(NOBODY)[0])):
        shutil.copy(source, folder / name)
    drop(user.window, folder)
    user.settle()
    assert calls == ["a.mp4", "b.mp4", "empty.mp4"]
    assert [clip.analysis is not None for clip in user.document.clips] == [True, False, False]

    second = user.document.clips[1]
    second.summaries = (replace(second.summaries[0], doubtful_frames=80),)
    user.press("Ctrl+PgUp")
    assert user.document.clip is second
    user.press("R")
    assert listed(user) == ["empty.mp4", "a.mp4", "b.mp4"]
    user.relaunch()
    assert user.open(corrections_path(folder / "b.mp4")).document.clip.reviewed


def test_the_picture_shows_during_the_analysis_which_can_be_cancelled_and_resumed(user, video, monkeypatch):
    analyze, go_on = stages.analyze, threading.Event()

    def held_up(path, settings, corrections, progress, on_walk):
        while not go_on.wait(0.01):
            progress(0.4, "Looking")
        return analyze(path, settings, corrections, progress, on_walk)

    monkeypatch.setattr(stages, "analyze", held_up)
    user.window.files.open_paths([video])
    user.wait(lambda: user.view.feed.image and user.window.status.bar.value() == 40)
    user.click("Cancel", user.window.status)
    assert (user.document.clip.state, user.document.walks) == ("stopped", ())
    go_on.set()
    user.click("Analyse")
    assert len(user.document.walks) == 1


def test_bad_input_is_explained(user, filmed, tmp_path):
    (tmp_path / "empty.mp4").touch()
    markup = "&lt;text.mp4" if os.name == "nt" else "<b>text.mp4"
    (tmp_path / markup).write_text("no video")
    for name, cause in (("gone.mp4", "no such file"), ("empty.mp4", "empty"), (markup, "not a video")):
        page = user.open(tmp_path / name).window.video_panel.unopened
        assert page.isVisible() and name in page.title.text() and cause in page.advice.text()
        user.click("Close")
    assert user.window.welcome.isVisible()
    trouble = user.open(filmed(NOBODY)[0]).window.notices.trouble
    assert trouble.isVisible() and trouble.text == user.document.analysis.notes[0]


def test_a_damaged_corrections_file_is_kept(user, video):
    corrections_path(video).write_text("{ cut off")
    assert "damaged" in user.open(video).window.video_panel.unopened.advice.text()
    user.click("Set that file aside")
    assert user.document.walks
    assert [file.read_text() for file in video.parent.glob("*.kept1")] == ["{ cut off"]


def test_a_failed_save_is_shown_and_made_good(at_work, full_disk):
    user = at_work
    with full_disk():
        user.press("K")
        assert "not saved" in user.window.notices.trouble.text
        user.will(lambda dialog: dialog.reject())
        assert not user.window.close()
    user.click("Try again")
    assert len(stored(user).pins) == 1
    assert not user.window.notices.trouble.isVisible()


def test_a_read_only_folder_is_mentioned(at_work, video, read_only):
    read_only(video.parent)
    at_work.press("K")
    assert "cannot be written" in at_work.window.notices.note.text
    assert len(stored(at_work).pins) == 1


def test_what_another_window_saves_survives_edits_and_undo(at_work, video):
    user = at_work
    save_corrections(video, user.document.clip.info.fingerprint, NO_CORRECTIONS.changed(height_m=1.6))
    user.press("K")
    assert (stored(user).height_m, len(stored(user).pins)) == (1.6, 1)
    user.press("Ctrl+Z")
    assert stored(user) == user.document.corrections == NO_CORRECTIONS.changed(height_m=1.6)


def test_corrections_stay_off_footage_that_replaces_the_clip(at_work, video, filmed):
    at_work.press("K")
    shutil.copy(filmed(NOBODY)[0], video)
    at_work.choose("Analyse again")
    assert (at_work.document.corrections, at_work.steps, at_work.document.frame_count) == (NO_CORRECTIONS, [], 30)


def test_exports_hold_the_corrections(at_work, video, tmp_path):
    user = at_work
    user.press("K")

    def choose_tables(dialog):
        for title in ("Report (PDF)", "Export"):
            next(child for child in dialog.findChildren(QAbstractButton) if child.text() == title).click()

    user.will(choose_tables)
    user.choose("Export…")
    assert sorted(file.name for file in (video.parent / "results").iterdir()) == ["walk.csv", "walk.json"]
    assert json.loads((video.parent / "results" / "walk.json").read_text())["corrections"] == 1
    assert "2 files" in user.window.notices.news.text
    user.will_type(tmp_path / "report")
    user.choose("Save a report…")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_cache_is_cleared_and_the_corrections_stay(at_work):
    at_work.press("K")
    assert cache.size_bytes()
    at_work.will(lambda dialog: next(b for b in dialog.findChildren(QAbstractButton) if b.text() == "Clear").click())
    at_work.choose("Clear the cache…")
    assert (cache.size_bytes(), len(stored(at_work).pins)) == (0, 1)


def test_clips_of_one_name_are_told_apart_by_their_folders(user, video, tmp_path):
    paths = [tmp_path / person / "normal" / "side.mp4" for person in ("001", "002")]
    for path in paths:
        path.parent.mkdir(parents=True)
        shutil.copy(video, path)
    user.open(*paths)
    assert sorted(listed(user)) == ["001/normal/side.mp4", "002/normal/side.mp4"]
    assert user.window.windowTitle() == "001/normal/side.mp4 – gaitviewer"


def test_the_current_clip_stays_in_sight_in_a_long_list(user, video, tmp_path):
    broken = [tmp_path / f"{number}.mp4" for number in range(30)]
    for path in broken:
        path.touch()
    tree = user.open(video, *broken).window.clip_list.tree
    user.wait(lambda: listed(user)[-1] == video.name)
    assert tree.viewport().rect().contains(tree.visualItemRect(tree.currentItem()).center())


def test_a_report_is_offered_beside_its_clip(at_work):
    at_work.will_type("report")
    at_work.choose("Save a report…")
    assert at_work.document.clip.path.with_name("report.pdf").exists()


def test_a_copy_offers_a_fresh_start_that_leaves_the_original_alone(at_work, video):
    user = at_work
    user.press("K")
    original = user.document.clip
    user.open(shutil.copy(video, video.with_name("copy.mp4")))
    assert str(video) in user.window.notices.choice.text and len(user.document.corrections.pins) == 1
    user.click("Start afresh")
    assert stored(user) == NO_CORRECTIONS and not user.window.notices.choice.isVisible()
    assert len(load_corrections(video, original.info.fingerprint).pins) == 1


def test_corrections_of_changed_footage_are_offered(user, video):
    save_corrections(video, "earlier", NO_CORRECTIONS.changed(height_m=1.6))
    user.open(video)
    assert user.document.corrections == NO_CORRECTIONS
    user.click("Apply them")
    assert stored(user).height_m == user.document.analysis.corrections.height_m == 1.6


def test_forgetting_a_clip_closes_it_and_leaves_only_the_footage(at_work, video, home):
    user = at_work
    user.press("K")
    cached = f"{user.document.analysis.fingerprint}/*"
    assert [*home.rglob(cached)]
    user.will(lambda dialog: next(b for b in dialog.buttons() if b.text() == "Forget").click())
    user.choose("Forget this clip…")
    assert (user.document.clips, user.window.files.recent(), list(video.parent.iterdir())) == ([], [], [video])
    assert not [*home.rglob("*.json"), *home.rglob(cached)]


def test_footage_is_deleted_only_once_the_picture_has_let_go_of_it(at_work, video, monkeypatch):
    close, was_there = Browser.close, []

    def close_slowly(browser):
        time.sleep(0.3)
        close(browser)
        was_there.append(video.exists())

    monkeypatch.setattr(Browser, "close", close_slowly)
    erase_clips(at_work.document, [video], with_footage=True)
    at_work.settle()
    assert (was_there, video.exists()) == ([True], False)
