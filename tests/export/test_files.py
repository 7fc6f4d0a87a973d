"""Whatever the names and whatever goes wrong, an export loses nothing and leaves no half of a file."""

import errno
import json
from dataclasses import replace
from pathlib import Path

import pytest

import gaitviewer.export
from gaitviewer import export_results
from gaitviewer.corrections.entries import Corrections
from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.export import tables
from gaitviewer.export.file_names import choose_names
from gaitviewer.export.formats import FORMATS, Format, write_as
from gaitviewer.export.summary import choose_summary_path, summarize_walks, update_summary, write_summary
from gaitviewer.settings import Settings


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_inputs_that_share_a_name_get_their_own(tmp_path):
    inputs = [tmp_path / name for name in ("a/x.mp4", "b/x.mp4", "b/X.avi", "c/b_x.mp4", "x.strides.mp4")]
    names = choose_names(inputs, tmp_path / "out", ["{name}.csv", "{name}.strides.csv"])
    assert [names[path] for path in inputs] == ["x", "x-2", "X-3", "b_x", f"{tmp_path.name}_x.strides"]


def test_only_a_clips_own_earlier_results_are_overwritten(analysed, out):
    first = analysed("a/x.mp4")
    for _ in range(2):
        export_results(first, ["json", "csv"], out)
    assert names_in(out) == ["x.csv", "x.json"]
    (out / "x.json").write_text("my own notes")
    export_results(first, ["json"], out)
    assert (names_in(out), (out / "x.json").read_text()) == (["a_x.json", "x.csv", "x.json"], "my own notes")


@pytest.mark.parametrize(("moved", "name"), [(True, "x.json"), (False, "b_x.json")])
def test_results_follow_a_moved_clip_but_not_a_copy(analysed, out, moved, name):
    first = analysed("a/x.mp4")
    export_results(first, ["json"], out)
    if moved:
        first.path.unlink()
    assert export_results(analysed("b/x.mp4"), ["json"], out) == [out / name]


def test_names_that_macos_takes_for_the_same_are_kept_apart(tmp_path):
    composed, decomposed = tmp_path / "a" / "Zo\u00eb.mp4", tmp_path / "b" / "Zoe\u0308.mp4"
    assert choose_names([composed, decomposed], tmp_path / "out", ["{name}.csv"])[decomposed].startswith("b_")


def test_an_input_is_never_overwritten(analysed, tmp_path):
    analysis = analysed()
    with pytest.raises(GaitviewerError, match="footage itself"):
        write_as("video", analysis, analysis.path)
    other = tmp_path / "green.overlay.mp4"
    assert choose_names([analysis.path, other], tmp_path, ["{name}.overlay.mp4"])[analysis.path] != "green"


@pytest.mark.parametrize("stored", [True, False])
def test_the_empty_scene_is_never_overwritten(analysed, tmp_path, stored):
    export_results(analysed(), ["json"], tmp_path)
    scene = tmp_path / "green.png"
    scene.write_text("nobody")
    given = (
        {"corrections": Corrections(empty_scene=scene.name)} if stored else {"settings": Settings(empty_scene=scene)}
    )
    with pytest.raises(GaitviewerError, match="empty scene"):
        export_results(replace(analysed(), **given), ["png"], tmp_path)
    assert scene.read_text() == "nobody"


@pytest.mark.parametrize("name", ["../x", "..", "/x", "{walk}", "=1+1", "<b>x</b>", "$a$", "長" * 200])
def test_a_name_stays_inside_the_folder(analysed, out, tmp_path, name):
    paths = export_results(analysed(), ["events", "silhouettes"], out, name)
    assert [path.resolve().parent for path in paths] == [out, out / "silhouettes"]
    assert all(map(Path.exists, paths))
    assert names_in(tmp_path) == ["green.mp4", "out"]


def test_a_full_disk_leaves_the_earlier_file(analysed, out, monkeypatch):
    def fail_half_way(path, rows):
        path.write_text("walk,fr")
        raise OSError(errno.ENOSPC, "No space left on device")

    (path,) = export_results(analysed(), ["csv"], out)
    before = path.read_bytes()
    monkeypatch.setattr(tables, "write_rows", fail_half_way)
    with pytest.raises(GaitviewerError, match=r"green\.csv.*No space"):
        export_results(analysed(), ["csv"], out, "green")
    assert (names_in(out), path.read_bytes()) == (["green.csv"], before)


def test_cancelling_leaves_no_file(analysed, out):
    def cancel(fraction, doing):
        if fraction > 0.05:
            raise CancelledError

    with pytest.raises(CancelledError):
        export_results(analysed(), ["video"], out, progress=cancel)
    assert names_in(out) == []


def test_each_walk_gets_its_own_motion_file(analysed, out):
    export_results(analysed(second_from=90), ["mot"], out)
    assert names_in(out) == ["green.walk1.mot", "green.walk2.mot"]


def test_a_deleted_walk_leaves_no_file_behind(analysed, out):
    export_results(analysed(second_from=90), ["json", "mot"], out)
    others = ["evergreen.walk1.mot", "green.walk1.txt"]
    for name in others:
        (out / name).touch()
    export_results(analysed(), ["json", "mot"], out)
    assert names_in(out) == sorted(["green.json", "green.mot", *others])


def test_a_summary_does_not_replace_another_table(out):
    out.mkdir()
    (out / "summary.csv").write_text("my,own\n")
    assert choose_summary_path(out).name == "summary-2.csv"


def test_a_new_format_is_one_file_and_one_line(analysed, out, tmp_path, monkeypatch):
    (tmp_path / "counts.py").write_text(
        "def write(analysis, path, progress): path.write_text(str(len(analysis.walks)))"
    )
    monkeypatch.setattr(gaitviewer.export, "__path__", [*gaitviewer.export.__path__, str(tmp_path)])
    monkeypatch.setitem(FORMATS, "count", Format("Count", "The number of walks", "{name}.txt", "counts:write"))
    assert [path.read_text() for path in export_results(analysed(), ["count"], out)] == ["1"]


def test_new_results_replace_the_earlier_files_that_were_not_asked_for_again(analysed, out, table):
    export_results(analysed(height_m=1.8), ["json", "strides"], out)
    export_results(analysed(height_m=1.8), ["trc"], out)
    before, markers = table(out / "green.strides.csv")[0], (out / "green.trc").read_text()
    (out / "green.pdf").write_text("my own notes")
    assert export_results(analysed(height_m=0.9), ["json"], out) == [out / "green.json"]
    after = table(out / "green.strides.csv")[0]
    assert float(after["speed_mps"]) == pytest.approx(float(before["speed_mps"]) / 2, abs=0.001)
    assert (out / "green.trc").read_text() != markers
    assert (out / "green.pdf").read_text() == "my own notes"


def test_the_same_results_leave_the_other_files_alone(analysed, out):
    export_results(analysed(), ["json", "strides"], out)
    (out / "green.strides.csv").write_text("untouched")
    export_results(analysed(), ["json"], out)
    assert (out / "green.strides.csv").read_text() == "untouched"


def test_an_earlier_file_that_can_no_longer_be_made_is_removed(analysed, out):
    export_results(analysed(), ["json", "trc", "mot"], out)
    export_results(analysed(height_m=None, second_from=90), ["json"], out)
    assert names_in(out) == ["green.json", "green.walk1.mot", "green.walk2.mot"]


def test_tables_beside_a_record_that_lists_no_formats_are_replaced_too(analysed, out):
    (record,) = export_results(analysed(), ["json"], out)
    record.write_text(json.dumps({"input": json.loads(record.read_text())["input"]}))
    for name in ("green.strides.csv", "green.png"):
        (out / name).write_text("old")
    export_results(analysed(), ["json"], out)
    assert [(out / name).read_text() == "old" for name in ("green.strides.csv", "green.png")] == [False, True]


def test_an_earlier_summary_gets_a_clips_new_rows_and_keeps_the_others(analysed, out, table):
    write_summary([analysed("=a.mp4", second_from=90), analysed("=b.mp4")], out / "summary.csv")
    other = table(out / "summary.csv")[-1]
    update_summary(summarize_walks(analysed("=a.mp4", height_m=0.9)), out)
    new, kept = table(out / "summary.csv")
    assert (new["name"], new["height_m"], kept) == ("'=a", "0.9", other)
