"""Mishaps that cross the layers, from a path to its fit."""

import shutil

import numpy as np
import pytest

from benchmarks.robustness.originals import footage
from gaitviewer import editing
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.export.formats import export_results
from gaitviewer.pipeline.stages import analyze, revise
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.storage.corrections_file import save_corrections


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return [footage(figure).write(folder / f"{figure}.mp4") for figure in "AB"]


@pytest.fixture
def corrected(clips, tmp_path):
    """A clip's analysis with one saved pin."""
    plain = analyze(shutil.copy(clips[0], tmp_path / "walk.mp4"))
    (walk,) = plain.walks
    pinned = editing.pin(NO_CORRECTIONS, walk, 20, walk.fit.figure(20).moved(3, 0))
    save_corrections(plain.path, plain.fingerprint, pinned)
    return revise(plain, pinned)


def same_fit(one, other):
    return np.array_equal(one.walks[0].fit.joints, other.walks[0].fit.joints)


def test_corrections_follow_their_footage_and_not_its_name(corrected, clips):
    moved = corrected.path.rename(corrected.path.with_name("moved.mp4"))
    shutil.copy(clips[1], corrected.path)
    assert analyze(corrected.path).corrections == NO_CORRECTIONS
    assert same_fit(analyze(moved), corrected)
    with pytest.raises(GaitviewerError, match="has changed"):
        export_results(corrected, ["video"], moved.parent / "out")


def test_cancelling_at_any_stage_leaves_the_same_result_to_be_had(corrected, home):
    for limit in (0.1, 0.5, 0.8):

        def cancel(fraction, doing, limit=limit):
            if fraction >= limit:
                raise CancelledError

        shutil.rmtree(home / "cache", ignore_errors=True)
        with pytest.raises(CancelledError):
            analyze(corrected.path, progress=cancel)
        assert same_fit(analyze(corrected.path), corrected)


def test_a_damaged_cache_is_rebuilt(corrected, home):
    sizes = {entry: entry.stat().st_size for entry in home.glob("cache/**/*.npz")}
    for entry, size in sizes.items():
        entry.write_bytes(entry.read_bytes()[: size // 2])
    assert same_fit(analyze(corrected.path), corrected)
    assert sizes
    assert all(entry.stat().st_size == size for entry, size in sizes.items())


def test_on_a_full_disk_exports_and_enrolment_say_so_and_change_nothing(corrected, clips, tmp_path, full_disk):
    gallery, other = Gallery(tmp_path / "lab.gallery", create=True), analyze(clips[1])
    gallery.enroll("A", corrected)
    formats = ["csv", "json", "video", "silhouettes"]
    export_results(corrected, formats, tmp_path / "out", "walk")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for key in formats:
        with full_disk(60), pytest.raises(GaitviewerError, match=r"walk.*cannot be written"):
            export_results(other, [key], tmp_path / "out", "walk")
    with full_disk(gallery.path.stat().st_size), pytest.raises(GaitviewerError, match="disk is full"):
        gallery.enroll("B", other)
    assert [person.name for person in gallery.people()] == ["A"]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
