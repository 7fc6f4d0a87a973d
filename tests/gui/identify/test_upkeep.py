from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from gaitviewer.synthetic import sample
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import RenderedClip, Scene
from tests.gui.desk import button_named
from tests.gui.identify.test_enrolling import CLIPS, people, run


def will_tick(desk, words, verb):
    """In the dialog that follows any that are being answered, tick the case with these words and accept."""

    def look():
        dialog = QApplication.activeModalWidget()
        if dialog and any(words in label.text() for label in dialog.findChildren(QLabel)):
            timer.stop()
            desk.qtbot.mouseClick(dialog.findChild(QCheckBox), Qt.MouseButton.LeftButton, pos=QPoint(8, 10))
            desk.qtbot.mouseClick(button_named(dialog, verb), Qt.MouseButton.LeftButton)
            desk.answering.start()

    desk.answering.stop()
    timer = QTimer(desk.document, interval=10, timeout=look)
    timer.start()


def test_a_member_under_a_new_name_is_held_back_then_enrolled_then_found_and_merged(desk, five):
    five.gallery.remove_walk("Figure D", five.gallery.gallery.walks("Figure D")[1].id)
    desk.open(CLIPS["Figure D"][1])
    will_tick(desk, "It looks like Figure D", "Enrol the ticked")
    five.enrolling.enrol_when_ready(desk.document.clip, "Dora")
    desk.settle()
    assert people(five)["Dora"] == 1
    will_tick(desk, "Dora and Figure D seem to be one person", "Mend the ticked")
    run(desk, five, "Check the gallery…")
    assert "Dora" not in people(five) and people(five)["Figure D"] == 2


def test_two_people_are_merged_from_the_list(desk, five):
    desk.click_row(five.people.list, 1)
    desk.will_answer("Figure A")
    desk.click(five.people.merge_button)
    assert "Figure B" not in people(five) and people(five)["Figure A"] == 4


def test_all_open_clips_are_identified_in_a_table_even_one_from_the_front(desk, five):
    scene = Scene(Walker(view_deg=90), seconds=2, fps=25, size=(240, 135))
    desk.open(sample.PROBE)
    desk.document.open(RenderedClip(scene).write_silhouettes(desk.folder / "front"))
    desk.settle()
    run(desk, five, "Identify all open clips")
    side, front = five.overview.table.rows
    assert (side[:2], front[:2]) == ([sample.PROBE.name, sample.PROBE_PERSON], ["front", "No match"])
    desk.click_row(five.overview.table, 1)
    assert five.answer.title.text() == "Not enrolled from this view"
