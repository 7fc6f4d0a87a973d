import csv
import json
import shutil

import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.export.experiment import save_experiment
from gaitviewer.recognition.evaluation import samples
from gaitviewer.recognition.evaluation.experiment import evaluate
from gaitviewer.recognition.evaluation.studies import STUDIES
from gaitviewer.settings import Settings


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def manifest(tmp_path):
    def written(*rows):
        with (tmp_path / "trial.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("path", "person", "role", "condition", "first_frame", "last_frame"), *rows])
        return tmp_path / "trial.csv"

    return written


def split(take, figures, takes=(0, 2)):
    return [(take(figure, n), figure, "probe" if n == 2 else "gallery") for figure in figures for n in takes]


def test_members_strangers_and_failures_are_all_counted_and_saved(manifest, take, tmp_path):
    (tmp_path / "empty.mp4").touch()
    odd = [(take("F", 2), "=$x^$", "probe", "new"), ("empty.mp4", "A", "probe")]
    evaluation = evaluate(manifest(*split(take, "ABCDE", range(3)), *odd))
    result = evaluation.to_json()["methods"]["combined"]
    assert [probe["match"] for probe in result["probes"]] == [*"ABCDE", None, None]
    assert result["probes"][-1]["ranking"] == [] and evaluation.errors[0].startswith("Row 18: ")
    assert result["conditions"]["all"]["cmc"] == pytest.approx([5 / 6] * 5)
    assert result["conditions"]["new"]["strangers_accepted"] == 0
    confusion = evaluation.methods["combined"].confusion
    assert (confusion.diagonal().tolist(), confusion[0, -1], confusion[-1].sum()) == ([1] * 5 + [0], 1, 1)

    saved = {path.name: path for path in save_experiment(evaluation, tmp_path)}
    assert json.loads(saved["trial.results.json"].read_text()) == json.loads(json.dumps(evaluation.to_json()))
    *_, stranger, failed = csv.DictReader(saved["trial.combined.scores.csv"].read_text().splitlines())
    assert (stranger["person"], failed["A"]) == ("'=$x^$", "")
    assert "=$x^$" in saved["trial.combined.distances.svg"].read_text()
    assert saved["trial.det.png"].read_bytes().startswith(b"\x89PNG")


def test_a_probes_label_has_no_bearing_on_its_scores(manifest, take):
    gallery = [row for row in split(take, "AB") if row[2] == "gallery"]
    alone = evaluate(manifest(*gallery, (take("A", 2), "A", "probe")))
    among_others = evaluate(manifest(*gallery, (take("A", 2), "B", "probe"), (take("B", 2), "A", "probe")))
    assert (alone.methods["combined"].scores[0] == among_others.methods["combined"].scores[0]).all()


def test_a_clip_is_analysed_once_however_many_rows_and_methods_use_it(manifest, take, monkeypatch):
    analysed, analyze = [], samples.analyze
    monkeypatch.setattr(samples, "analyze", lambda path, *a, **k: analysed.append(path) or analyze(path, *a, **k))
    rows = [(take("A", 0), "A", "gallery", "", 0, 21), (take("A", 0), "A", "probe", "", 22, 44)]
    rows.append((take("B", 0), "B", "gallery"))
    assert not evaluate(manifest(*rows), ["combined", "gei"], Settings(use_cache=False)).errors
    assert analysed == [take("A", 0), take("B", 0)]


def test_a_copy_of_a_gallery_clip_cannot_be_a_probe(manifest, take, tmp_path):
    shutil.copytree(take("A", 0), tmp_path / "copy")
    with pytest.raises(GaitviewerError, match="rows 2 and 3 put the same frames"):
        evaluate(manifest((take("A", 0), "A", "gallery"), ("copy", "A", "probe"), (take("B", 0), "B", "gallery")))


def test_the_papers_settings_tell_two_unlike_figures_apart(manifest, take):
    evaluation = evaluate(manifest(*split(take, "EF")), ["sopf", "hmm"], Settings("paper"))
    assert [result.overall.rank1 for result in evaluation.methods.values()] == [1, 1]


def test_the_studies(manifest, take):
    rows = split(take, "BDE", range(3))
    studies = evaluate(manifest(*rows), ["gei"], studies=[name for name in STUDIES if name != "resolution"]).studies
    ratios = {row[0]: row[3] for row in studies["anova"].rows}
    assert ratios["person"] > 10 * ratios["direction"]
    assert studies["gallery-size"].rows == ((2, 1, 0), (3, 1, None))
    assert studies["single-frame"].rows == (("one frame", 1), ("whole walk", 1))
    assert "shares walks" in studies["cycle-split"].note and studies["cycle-split"].rows[1][1] == 1


def test_the_resolution_study_runs_from_small_to_full_size(manifest, take):
    rows = evaluate(manifest(*split(take, "BD")[:3]), ["gei"], studies=["resolution"]).studies["resolution"].rows
    assert [row[0] for row in rows] == [16, 24, 32, 48, 96] and rows[-1][1] == 1
