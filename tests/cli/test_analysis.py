import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from gaitviewer import analyze, editing
from gaitviewer.storage.corrections_file import save_corrections
from gaitviewer.video.writer import write_video


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def walk_of(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))["walks"][0]


def test_a_clip_gives_its_known_motion(run, walk_video, walk_footage):
    person, truth = walk_footage.walkers[0].person, walk_footage.truth
    code, out, err = run(f"analyze walk.mp4 --out o --height {person.height_m} --export TRC,mot --export dlc")
    assert (code, err) == (0, "")
    assert "walking, facing right" in out
    endings = [".csv", ".dlc.csv", ".json", ".mot", ".trc"]
    assert sorted(path.name for path in Path("o").iterdir()) == [f"walk{ending}" for ending in endings]
    walk = walk_of("o/walk.json")
    assert walk["cadence_spm"] == pytest.approx(person.steps_per_minute, rel=0.03)
    assert walk["speed_mps"] == pytest.approx(np.ptp(truth.travel_m) / walk_footage.times_s[-1], rel=0.05)
    errors = [float(r["left_knee_deg"]) - truth.angles_deg["left_knee"][int(r["frame"])] for r in rows_of("o/walk.csv")]
    assert np.abs(errors).mean() < 6


def test_bad_inputs_are_named_and_the_others_are_still_done(run, walk_video):
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("This is no video.")
    write_video(Path("nobody.mp4"), [np.full((90, 160, 3), 99, np.uint8)] * 30, np.arange(30) / 30)
    code, out, err = run("analyze missing.mp4 empty.mp4 text.mp4 nobody.mp4 walk.mp4 --out o --export summary")
    assert code == 1
    causes = {"missing": "no such file", "empty": "is empty", "text": "cannot be decoded", "nobody": "Nobody"}
    for line, (name, cause) in zip(err.splitlines(), causes.items(), strict=False):
        assert line.startswith(f"{name}.mp4: ")
        assert cause in line
        assert name not in out
    assert err.endswith("4 of 5 inputs failed.\n")
    assert sorted(path.name for path in Path("o").iterdir()) == ["summary.csv", "walk.csv", "walk.json"]
    assert [bool(row["error"]) for row in rows_of("o/summary.csv")] == [True, True, True, True, False]


def test_an_unusable_output_folder_is_reported_before_any_work(run, walk_video):
    code, _, err = run("analyze missing.mp4 --out walk.mp4/o")
    assert (code, err.count("\n")) == (1, 1)
    assert "cannot be written" in err


def test_a_second_run_analyses_nothing_and_keeps_the_names(run, walk_video, monkeypatch):
    Path("b").mkdir()
    shutil.copy(walk_video, "b")
    assert run("analyze walk.mp4 b/walk.mp4 --out o").code == 0
    before = {path.name: path.read_bytes() for path in Path("o").iterdir()}
    assert set(before) == {"walk.csv", "walk.json", "b_walk.csv", "b_walk.json"}
    for stage in ("find_walks", "track_body"):
        monkeypatch.setattr(f"gaitviewer.pipeline.stages.{stage}", None)
    assert run("analyze b/walk.mp4 walk.mp4 --out o").code == 0
    assert {path.name: path.read_bytes() for path in Path("o").iterdir()} == before
    assert run("analyze walk.mp4 --out o --no-cache").code == 1


def test_corrections_are_used_and_counted(run, walk_video):
    analysis = analyze(walk_video)
    save_corrections(walk_video, analysis.fingerprint, editing.exclude(analysis.corrections, analysis.walks[0], 40, 41))
    run("analyze walk.mp4 --out o")
    assert [row["frame"] for row in rows_of("o/walk.csv") if not row["hip_x"]] == ["40", "41"]
    assert walk_of("o/walk.json")["corrections"] == 1


def test_a_folder_of_silhouettes_at_its_true_rate(run, walk_footage):
    walk_footage.write_silhouettes(Path("take.1"))
    assert run("analyze take.1/ --out o --fps 30").code == 0
    cadence_spm = walk_footage.walkers[0].person.steps_per_minute
    assert walk_of("o/take.1.json")["cadence_spm"] == pytest.approx(cadence_spm, rel=0.03)
    assert walk_of("o/take.1.json")["speed_mps"] is None
