import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gaitviewer import editing
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.synthetic import sample
from tests.gui.desk import button_named

CLIPS = sample.gallery_clips()


def people(panel):
    return {person.name: person.walks for person in Gallery(panel.gallery.gallery.path).people()}


def run(desk, panel, title):
    next(spec for spec in panel.action_specs() if spec.title == title).run()
    desk.settle()


def test_a_gallery_of_one_short_walk_works_and_says_that_it_is_too_small(desk, panel):
    desk.will_answer(desk.folder / "lab")
    desk.click(button_named(panel, "New gallery…"))
    assert panel.hint.title.text() == "Nobody is enrolled yet" and not panel.identify_button.isEnabled()
    desk.open(CLIPS["Figure A"][0])
    desk.will_answer("<b>=1+1</b>")
    desk.click(panel.enrol_button)
    assert people(panel) == {"<b>=1+1</b>": 1} and panel.people.chosen.person == "<b>=1+1</b>"

    desk.open()
    desk.click(panel.identify_button)
    assert panel.answer.title.text() == "Too few people to be sure"
    assert "<b>=1+1</b>" in panel.answer.reason.text()
    assert panel.answer.reason.textFormat() == Qt.TextFormat.PlainText


def test_one_walk_of_a_clip_is_enrolled_unless_all_are_asked_for(desk, five):
    desk.open(CLIPS["Figure F"][0])
    desk.document.edit_walk("Split", editing.split, 50)
    desk.settle()
    for walks in (1, 2):
        desk.will_answer("Fay")
        desk.click(five.enrol_button)
        assert people(five)["Fay"] == walks
        desk.press(five.all_walks, Qt.Key.Key_Space)


def test_the_same_walk_under_a_second_name_is_noticed(desk, five):
    desk.open(CLIPS["Figure A"][0])
    desk.will_answer("Ada")
    desk.will_answer(button="Cancel")
    desk.click(five.enrol_button)
    assert desk.said[-1] == "No walk was enrolled." and "Ada" not in people(five)


def test_a_folder_of_people_is_enrolled_and_a_bad_clip_is_named(desk, five):
    folder = shutil.copytree(CLIPS["Figure F"][0].parent, desk.folder / "class" / "Fay")
    (folder / "empty.mp4").touch()
    desk.will_answer(folder.parent)
    run(desk, five, "Enrol a folder of people…")
    assert people(five)["Fay"] == 2 and len(five.people.entries) == 6
    assert "empty.mp4" in desk.problems[0]


def test_several_files_are_enrolled_under_one_name(desk, five):
    typed = " ".join(f'"{desk.copy_of(clip)}"' for clip in CLIPS["Figure F"])
    desk.will_answer(typed)
    desk.will_answer("Fay")
    run(desk, five, "Enrol files…")
    assert people(five)["Fay"] == 2


def test_people_are_found_renamed_and_removed_from_the_keyboard(desk, five):
    listed = five.people
    desk.qtbot.keyClicks(listed.search, "re c")
    assert [entry.person for entry in listed.entries] == ["Figure C"]
    listed.search.clear()
    desk.click_row(listed.list, 1)
    assert [entry.title for entry in listed.entries[1:4]] == ["Figure B", "b_going_left.mp4", "b_going_right.mp4"]
    desk.press(listed.list, Qt.Key.Key_Down)
    desk.press(listed.list, Qt.Key.Key_Return)
    assert desk.document.clip.name == "b_going_left.mp4"

    for answer, walks in (("Cancel", 2), ("Remove", 1)):
        desk.will_answer(button=answer)
        desk.press(listed.list, Qt.Key.Key_Delete)
        assert people(five)["Figure B"] == walks
    desk.will_answer("Ben")
    desk.press(listed.list, Qt.Key.Key_F2)
    assert listed.chosen.person == "Ben"
    desk.will_answer(button="Remove")
    desk.press(listed.list, Qt.Key.Key_Delete)
    assert list(people(five)) == ["Figure A", "Figure C", "Figure D", "Figure E"]


def test_a_file_that_is_no_gallery_is_reported_and_kept(desk, panel):
    (notes := desk.folder / "notes.gallery").write_text("not a gallery")
    desk.will_answer(notes)
    desk.click(button_named(panel, "Open…"))
    assert "notes.gallery" in desk.problems[0] and notes.read_text() == "not a gallery"
    assert panel.no_gallery.isVisible()


@pytest.mark.parametrize(
    ("folder", "answer"), [("class recordings", "Delete"), ("class recordings", "Keep"), ("own", None)]
)
def test_removing_a_person_offers_to_delete_only_their_camera_recordings(desk, five, folder, answer):
    (desk.folder / folder).mkdir()
    video, other = (desk.folder / folder / name for name in ("fay.mp4", "other.mp4"))
    for path in (video, other):
        shutil.copy(CLIPS["Figure F"][0], path)
    five.enrolling.enrol_when_ready(desk.document.open(video), "Fay")
    desk.settle()
    desk.will_answer(button="Remove")
    if answer:
        desk.will_answer(button=answer)
    desk.click(five.people.remove_button)
    assert "Fay" not in people(five) and other.exists()
    assert video.exists() == bool(desk.document.clips) == (answer != "Delete")


def test_what_a_command_changed_shows_when_the_window_is_active_again(desk, five):
    window, elsewhere = QWidget(), QWidget()
    desk.qtbot.addWidget(elsewhere)
    QVBoxLayout(window).addWidget(five)

    def activate(widget):
        widget.show()
        widget.activateWindow()
        desk.qtbot.waitUntil(widget.isActiveWindow)
        desk.settle()

    activate(window)
    activate(elsewhere)
    Gallery(five.gallery.gallery.path).remove("Figure B")
    activate(window)
    five.setParent(None)
    assert len(five.people.entries) == 4
