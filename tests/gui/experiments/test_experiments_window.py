import numpy as np
import pytest
from PySide6.QtCore import Qt

from gaitviewer.gui.experiments.window import ExperimentsWindow
from gaitviewer.synthetic import sample
from tests.gui.desk import button_named, copied

GALLERY = [(clip, name, "gallery", "") for name, clips in list(sample.gallery_clips().items())[:3] for clip in clips]
PROBES = [
    (sample.PROBE, "Figure A", "probe", "<b>named</b>"),
    (sample.FOLDER / "gallery/Figure D/d_going_left.mp4", "Figure D", "probe", "stranger"),
    (sample.FOLDER / "probes/probe_2.mp4", "Figure C", "probe", "=misnamed"),  # it shows B
]


@pytest.fixture
def window(desk):
    made = desk.show(ExperimentsWindow, 1240, 660)
    desk.settle()
    return made


def run(desk, window, rows, methods=("sopf",), studies=()):
    manifest = desk.folder / "trial.csv"
    manifest.write_text("path,person,role,condition\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    desk.will_answer(manifest)
    desk.click(button_named(window, "Manifest…"))
    for key, box in (window.methods | window.studies).items():
        if box.isChecked() != (key in (*methods, *studies)):
            desk.press(box, Qt.Key.Key_Space)
    desk.click(window.run_button)
    return window.results


def test_every_page_shows_a_trial_whose_answers_are_known(desk, window):
    results = run(desk, window, GALLERY + PROBES, ("sopf", "gei"), ("anova", "gallery-size"))
    desk.click(button_named(results, "Copy the table"))
    rank1 = {(row[0], row[1]): row[3] for row in copied()[1:]}
    assert [rank1[name, "SoPF"] for name in ("<b>named</b>", "'=misnamed", "stranger")] == ["100.0", "0.0", ""]
    assert rank1["All together", "GEI"] == "50.0"
    (sopf_bars,) = (layer for layer in results.grid.views[0].chart.layers if layer.label == "SoPF")
    assert sorted(sopf_bars.y) == [0, 100]

    assert not window.saved.text()
    desk.press(window.paper, Qt.Key.Key_Space)
    assert "earlier settings" in window.saved.text()

    desk.click_tab(results.tabs, "Curves")
    assert [view.chart.title for view in results.grid.views] == ["CMC", "ROC", "DET"]
    assert results.grid.views[0].chart.lines[0].y[[0, -1]].tolist() == [50, 100]
    roc = results.grid.views[1].chart.lines[0]
    assert (roc.y[roc.x == 100].max(), roc.y[roc.x == 0].min()) == (100, 0) and (
        np.diff(roc.x) * np.diff(roc.y) >= 0
    ).all()
    desk.choose(results.condition, "stranger")
    assert not results.grid.grab().isNull()
    desk.choose(results.condition, "All conditions")

    desk.click_tab(results.tabs, "Matrices")
    confusion = results.grid.views[0]
    assert confusion.chart.heatmap.values[:3].tolist() == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
    desk.click_data(confusion, 0.5, 0.5)
    assert desk.document.clip.path == sample.PROBE

    desk.click_tab(results.tabs, "Misses")
    assert results.table.rows[0][-1].startswith("Taken for Figure B")
    desk.click_row(results.table, 0)
    assert desk.document.clip.name == "probe_2.mp4"

    desk.click_tab(results.tabs, "Studies")
    assert results.table.rows[0][0] == "person"
    desk.choose(results.study, "Rank-1 against gallery size")
    assert results.grid.views[0].chart.lines[0].x.tolist() == [2, 3]
    assert not desk.problems


def test_a_row_that_cannot_be_analysed_is_listed_and_the_scores_can_be_saved(desk, window):
    (broken := desk.folder / "broken.mp4").write_text("no video")
    results = run(desk, window, [*GALLERY, PROBES[0], (broken, "Figure B", "probe", "")])
    desk.click_tab(results.tabs, "Problems")
    assert "broken.mp4" in results.table.rows[0][0]
    (folder := desk.folder / "out").mkdir()
    desk.will_answer(folder)
    desk.click(window.save_button)
    assert {".csv", ".json", ".png", ".svg"} == {path.suffix for path in folder.iterdir()}


def test_a_wrong_manifest_names_its_row(desk, window):
    run(desk, window, [*GALLERY, (sample.PROBE, "Figure A", "witness", "")])
    assert window.empty.isVisible() and "witness" in window.empty.advice.text() and "8" in window.empty.advice.text()
    assert window.run_button.isEnabled() and not window.save_button.isEnabled()
