import csv
import math
from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.cli import main
from gaitviewer.corrections.entries import Corrections
from gaitviewer.errors import GaitviewerError
from gaitviewer.gait.measures import measure_walk
from gaitviewer.pipeline import batch
from gaitviewer.pipeline.stages import analyze, revise
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import ATYPICAL, Person
from tests.gait.walker import CYCLE_S, walker

TRUE_CADENCE = pytest.approx(110, abs=2)


def assert_only_times_are_withheld(walk, unspoilt):
    assert walk.gait == "walk"
    assert walk.cadence_spm is None
    assert walk.measures.mean("speed_heights_per_s") is None
    assert all(math.isnan(stride.values["stride_time_s"]) for stride in walk.measures.strides)
    assert any("withheld" in note for note in walk.measures.notes)
    for key, slack in (("knee_max_deg", 3), ("stride_length_heights", 0.02)):
        assert walk.measures.mean(key) == pytest.approx(unspoilt.measures.mean(key), abs=slack)


@pytest.mark.parametrize(
    ("played_fps", "doubt"),
    [(10, "seems to be slow motion"), (4, "seems to be slow motion"), (70, "seems to be sped up")],
)
def test_a_false_rate_gives_no_times_until_the_true_one_is_given(studio, unspoilt, played_fps, doubt):
    clip = studio.analyze(studio.pictures, played_fps)
    (walk,) = clip.walks
    assert walk.doubts == (doubt,)
    assert_only_times_are_withheld(walk, unspoilt)
    (mended,) = revise(clip, Corrections(fps=studio.FPS)).walks
    assert (mended.cadence_spm, mended.doubts) == (TRUE_CADENCE, ())
    assert np.array_equal(mended.fit.joints, walk.fit.joints)


def test_slow_motion_in_the_middle_takes_a_rate_for_those_frames(studio, unspoilt):
    pictures = studio.shoot(fps=45, seconds=3.6)[1]
    clip = studio.analyze(pictures[:54:3] + pictures[54:108] + pictures[108::3], 15)
    (walk,) = clip.walks
    assert walk.doubts[0] == "seems to be partly slow motion"
    assert_only_times_are_withheld(walk, unspoilt)
    assert revise(clip, Corrections(fps=45)).walks[0].cadence_spm is None
    mended = analyze(clip.path, Settings(fps_ranges=[(18, 71, 45)]))
    assert (mended.walks[0].cadence_spm, mended.walks[0].doubts) == (TRUE_CADENCE, ())
    assert mended.times_s[-1] == pytest.approx(3.6 - 1 / 15)
    with pytest.raises(GaitviewerError, match="from frame 500"):
        analyze(clip.path, Settings(fps_ranges=[(500, 600, 45)]))


@pytest.mark.parametrize(
    ("person", "options"),
    [
        (Person(cadence_spm=55, stride=0.5, knee_lift=0.7), {"fps": 10, "seconds": 6}),
        (ATYPICAL["toddle"], {"fps": 25, "seconds": 2.5, "distance_m": 3}),
    ],
)
def test_a_slow_patient_and_a_toddler_are_measured_without_a_question(studio, person, options):
    footage, pictures = studio.shoot(Walker(person), **options)
    (walk,) = studio.analyze(pictures, footage.scene.fps).walks
    assert (walk.cadence_spm, walk.measures.doubts) == (pytest.approx(person.cadence_spm, abs=3), ())


def test_a_toddlers_cadence_is_doubted_in_an_adult():
    walk, fit = walker()
    walk = replace(walk, times_s=walk.times_s * 120 / CYCLE_S / 190)
    assert measure_walk(walk, fit, height_m=0.9).mean("cadence_spm") == pytest.approx(190, abs=2)
    assert measure_walk(walk, fit, height_m=1.8).mean("cadence_spm") is None


def test_a_folders_rate_is_said_to_be_assumed_until_it_is_given(studio, tmp_path):
    folder = studio.footage.write_silhouettes(tmp_path / "masks")
    (walk,) = analyze(folder).walks
    assert walk.doubts == ("25 frames/s assumed",)
    assert any("assumed 25 frames/s" in note for note in walk.measures.notes)
    assert analyze(folder, Settings(fps=20)).walks[0].doubts == ()


def test_doubts_reach_the_printed_line_the_summary_and_enrolment(studio, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(batch, "cpu_count", lambda: 1)
    clip = studio.write(studio.pictures, 10)

    def run(*words):
        with pytest.raises(SystemExit):
            main(list(map(str, words)))
        return "".join(capsys.readouterr())

    printed = run("analyze", clip, "--out", tmp_path, "--export", "summary")
    with (tmp_path / "summary.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["cadence_spm"], row["doubts"]) == ("", "seems to be slow motion")
    assert "slow motion" in printed
    assert "steps/min" not in printed
    assert "slow motion" in run("enroll", tmp_path / "lab.gallery", "Ada", clip)
    assert "steps/min" in run("analyze", clip, "--out", tmp_path, "--fps-range", "0-59=20")
    assert "60-239=120" in run("analyze", clip, "--out", tmp_path, "--fps-range", "20")
    assert "no range" in run("analyze", clip, "--out", tmp_path, "--fps-range", "9-3=20")
