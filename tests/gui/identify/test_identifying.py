import pytest
from PySide6.QtCore import Qt

from gaitviewer.gui.compare.window import CompareWindow
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.pipeline import versions
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.synthetic import sample
from tests.gui.desk import copied

ENROLLED = sample.FOLDER / "gallery/Figure A/a_going_right.mp4"


def identified(desk, panel, clip=sample.PROBE):
    desk.open(clip)
    desk.click(panel.identify_button)
    assert not desk.problems
    return panel.answer


def test_a_member_is_named_with_the_evidence(desk, five):
    answer = identified(desk, five)
    assert answer.isVisible() and answer.title.text() == "Match: Figure A"
    assert {method.text() for method, _ in answer.votes} == {"SoPF", "HMM", "GEI"}
    assert "Figure A" in [person.text() for _, person in answer.votes]
    assert len(answer.cycles.rows) >= 2
    assert answer.pair.names == ("This walk", "Figure A")
    desk.document.seek(40)
    assert answer.evidence.walkers.index == 40 - desk.document.walk.walk.first_frame
    desk.press(answer.ranking, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert [(row[1], row[3]) for row in copied()[1:2]] == [("Figure A", "yes")] and len(copied()) == 6


def test_a_stranger_gets_a_ranking_but_no_name(desk, five):
    answer = identified(desk, five, sample.FOLDER / "probes/probe_6.mp4")
    assert answer.title.text() == "No match" and len(answer.answer.ranking) == 5


def test_another_candidate_can_be_set_beside_the_probe_and_compared(desk, five):
    answer = identified(desk, five)
    desk.click_row(answer.ranking, 1)
    second = answer.answer.ranking[1].person
    assert answer.pair.names[1] == second
    assert answer.evidence.walkers.parts.sum() == pytest.approx(answer.answer.ranking[1].score, abs=1e-6)
    desk.click(answer.compare_button)
    assert five.findChild(CompareWindow).pair.names == ("A: probe_1.mp4", f"B: {second}")


def test_choosing_a_method_asks_again(desk, five):
    answer = identified(desk, five)
    desk.choose(five.method, "HMM")
    assert answer.answer.method == "hmm" and answer.evidence.walkers.parts is None
    assert [view.chart.title for view in answer.evidence.grid.views] == ["States", "Each state's pose", "Each cycle"]
    assert "dotted line" in answer.ranking.toolTip()
    for method, person in answer.votes:
        assert method.x() + method.fontMetrics().horizontalAdvance(method.text()) + 6 < person.x()


def test_an_enrolled_walk_is_not_matched_with_itself(desk, five):
    answer = identified(desk, five, ENROLLED)
    assert "left out" in answer.reason.text()
    assert answer.pair.walks[1].walk.direction == "left"


def test_an_answer_never_stays_beside_another_clip(desk, five):
    answer = identified(desk, five)
    desk.open(ENROLLED)
    assert not answer.isVisible() and five.hint.advice.text() == "Choose Identify."


def test_a_removed_person_leaves_the_answer_and_the_comparison(desk, five):
    answer = identified(desk, five)
    desk.click(answer.compare_button)
    five.gallery.remove("Figure A")
    desk.settle()
    assert "Figure A" not in [candidate.person for candidate in answer.answer.ranking]
    assert not five.findChild(CompareWindow).isVisible() and not desk.problems


@pytest.mark.parametrize("gallery_is_open", [True, False])
def test_correcting_an_enrolled_walk_updates_the_gallery(desk, five, gallery_is_open):
    path = five.gallery.gallery.path
    if not gallery_is_open:
        five.gallery.close()
    desk.open(ENROLLED)
    desk.pin_knee(50)
    five.gallery.open(path)
    desk.settle()
    stored = Gallery(path)
    pins = [pin.frame for walk in stored.walks("Figure A") for pin in stored.load(walk.id).corrections.pins]
    assert pins == [50] and "The gallery now has the corrected walk." in desk.said


def test_identify_can_be_asked_for_before_the_clip_is_analysed(desk, five):
    desk.document.open(desk.copy_of(sample.PROBE))
    desk.click(five.identify_button)
    assert five.answer.title.text() == "Match: Figure A"


def test_the_last_gallery_is_open_again_next_time(desk, five):
    later = desk.show(IdentifyPanel, 330, 400)
    later.reopen_last()
    desk.settle()
    assert later.name.text() == "class" and len(later.people.entries) == 5


def test_a_new_question_shows_its_verdict_however_far_the_last_was_scrolled(desk, five):
    bar = identified(desk, five).verticalScrollBar()
    bar.setValue(bar.maximum())
    assert five.answer.title.visibleRegion().isEmpty()
    assert not identified(desk, five, ENROLLED).title.visibleRegion().isEmpty()


def test_a_correction_undone_while_the_gallery_was_closed_leaves_it_too(desk, five):
    path = five.gallery.gallery.path
    desk.open(ENROLLED)
    desk.pin_knee(50)
    five.gallery.close()
    desk.document.history.undo()
    five.gallery.open(path)
    desk.settle()
    stored = Gallery(path)
    assert [stored.load(walk.id).corrections.pins for walk in stored.walks("Figure A")] == [(), ()]


def test_a_gallery_that_must_be_updated_shows_its_progress(desk, five, monkeypatch):
    monkeypatch.setattr(versions, "FIT_VERSION", -1)
    steps = []
    five.gallery.training.progressed.connect(lambda _, doing: steps.append((doing, five.updating.isVisible())))
    desk.choose(five.method, "GEI")
    desk.settle()
    assert any(doing.startswith("Updating the gallery: ") and is_shown for doing, is_shown in steps)
    assert not five.updating.isVisible() and not desk.problems
