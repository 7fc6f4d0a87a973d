import io
import pickle
import shutil
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.methods import METHODS
from gaitviewer.storage import stored_walk
from gaitviewer.storage.gallery_file import GalleryFile
from gaitviewer.storage.gallery_records import MaskVersion, WalkLocation, WalkRecord
from gaitviewer.storage.stored_walk import decode_walk, encode_walk
from gaitviewer.video.opening import open_clip

VERSION_1 = Path(__file__).with_name("version_1.gallery")  # generated figures; never write it again


@pytest.fixture
def example(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path))


@pytest.fixture
def new(tmp_path):
    return GalleryFile(tmp_path / "lab.gallery", create=True)


def record(mark, size=3000):
    """Every part of it spells out the mark."""
    filling = mark.encode() * (size // len(mark))
    signatures = {("m", "r"): np.frombuffer(filling[:400], "<f4")[None]}
    footage = WalkLocation(mark, 0, 9, 0.0, 9.0, 90.0)
    return WalkRecord(
        f"/clips/{mark}.mp4", "left", "given", footage, filling, mark, filling, signatures, MaskVersion(2, mark)
    )


def run_sql(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement, values)


def test_version_1_opens_whole(example):
    gallery = Gallery(example)
    assert [(w.person, w.clip, w.direction, w.source, w.location.last_frame) for w in gallery.walks()] == [
        ("Ada", "/clips/ada.mp4", "right", "background", 20),
        ("Zoë", "/clips/zoe", "left", "given", 24),
    ]
    ada, zoe = gallery.load(1), gallery.load(2)
    assert (ada.walk.masks.sum(), zoe.walk.masks.sum(), zoe.walk.times_s[-1]) == (6423963, 8649451, 0.96)
    assert ada.walk.pictures[20].shape == gallery.thumbnail(2).shape == (120, 112, 3)
    assert ada.fit.figure(9).point("left_knee") == pytest.approx((245.86, 176.66), abs=1)
    assert (ada.fit.excluded.sum(), ada.corrections.height_m) == (2, 1.75)
    for method in METHODS:
        gallery.prepare(method)


def test_a_newer_version_is_refused_and_kept(example):
    run_sql(example, "PRAGMA user_version = 2")
    before = example.read_bytes()
    with pytest.raises(GaitviewerError, match="newer version"):
        GalleryFile(example, create=True)
    assert example.read_bytes() == before


@pytest.mark.parametrize("spoil", [lambda whole: whole[:9000], lambda whole: b"x" + whole[1:], lambda _: b"path,role"])
def test_a_damaged_file_is_reported_and_kept(example, spoil):
    example.write_bytes(spoilt := spoil(example.read_bytes()))
    with pytest.raises(GaitviewerError, match=r"version_1\.gallery: .*damaged"):
        GalleryFile(example, create=True).add("Ben", [record("ben")])
    assert example.read_bytes() == spoilt


def test_another_programs_database_is_left_alone(tmp_path):
    run_sql(tmp_path / "other.db", "CREATE TABLE notes (text)")
    with pytest.raises(GaitviewerError, match="not a gallery"):
        GalleryFile(tmp_path / "other.db", create=True)


def test_a_damaged_signature_is_passed_over_and_damaged_crops_are_reported(new):
    new.add("Ada", [record("one"), record("two")])
    run_sql(new.path, "UPDATE signatures SET numbers = zeroblob(400) WHERE walk = 1")
    assert list(new.signatures({1: ("m", "r"), 2: ("m", "r")})) == [2]
    with pytest.raises(GaitviewerError, match="damaged: in walk 1"):
        new.walk(1)


def test_a_missing_gallery_is_not_made_by_reading(new):
    new.path.unlink()
    for read in (new.people, lambda: GalleryFile(new.path)):
        with pytest.raises(GaitviewerError, match=r"lab\.gallery"):
            read()
    assert not new.path.exists()


def test_two_writers_lose_nothing_and_enrol_nothing_twice(tmp_path):
    def enrol(name):
        file = GalleryFile(tmp_path / "shared.gallery", create=True)
        return [file.add(name, [record(f"{name}{n}"), record(f"both{n}")])[1][1] for n in range(10)]

    with ThreadPoolExecutor(2) as pool:
        were_new = list(pool.map(enrol, ["Ada", "Ben"]))
    assert np.sum(were_new, axis=0).tolist() == [1] * 10
    assert len(GalleryFile(tmp_path / "shared.gallery").walks()) == 30


def test_a_full_disk_enrols_none_and_loses_nothing(new, full_disk):
    new.add("Ada", [record("ada")])
    with full_disk(new.path.stat().st_size + 20_000), pytest.raises(GaitviewerError, match="disk is full"):
        new.add("Ben", [record("small"), record("large", 200_000)])
    assert [walk.person for walk in new.walks()] == ["Ada"]


def test_removing_a_person_leaves_none_of_their_bytes(new):
    for number in range(30):
        new.add("SECRET name", [record(f"SECRET{number}", 500 * (number + 1))])
        new.add(f"Other {number}", [record(f"other{number}")])
    new.rename("SECRET name", "SECRET renamed")
    before = new.path.read_bytes()
    assert b"SECRET" in before
    new.remove(walk.id for walk in new.walks("SECRET renamed"))
    assert b"SECRET" not in new.path.read_bytes() and new.path.stat().st_size < len(before) / 2
    assert list(new.path.parent.iterdir()) == [new.path] and len(new.people()) == 30


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_its_owner_can_read_a_gallery_even_after_it_is_rewritten(new, tmp_path):
    new.remove([])
    (chosen_in_a_dialog := tmp_path / "empty.gallery").touch(0o644)
    GalleryFile(chosen_in_a_dialog, create=True)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (new.path, chosen_in_a_dialog)] == [0o600] * 2


def test_names_stay_text_and_have_one_spelling(new):
    for name in ("x'); DROP TABLE walks;--", "Zoe\u0308 ", "ZOË"):
        new.add(name, [record(name)])
    assert [person[:2] for person in new.people()] == [("x'); DROP TABLE walks;--", 1), ("Zoë", 2)]
    for name, cause in (("zoë", "already named “Zoë”"), (" ", "one line"), ("a\nb", "one line")):
        with pytest.raises(GaitviewerError, match=cause):
            new.rename("x'); DROP TABLE walks;--", name)
    new.rename("Zoë", "ZOË")
    assert len(new.walks("ZOË")) == 2


@pytest.fixture(scope="module")
def stored():
    with closing(sqlite3.connect(f"{VERSION_1.as_uri()}?immutable=1", uri=True)) as database:
        return decode_walk(database.execute("SELECT crops FROM contents WHERE walk = 1").fetchone()[0])


@given(first=st.integers(0, 17), length=st.integers(2, 20))
def test_any_section_of_a_walk_comes_back_exactly(stored, first, length):
    section = stored.section(first, first + length)
    np.testing.assert_equal(decode_walk(encode_walk(section)).to_arrays(), section.to_arrays())


@pytest.mark.parametrize(
    "change",
    [
        {"direction": np.array([print], object)},
        {"scales": np.full(21, 1e-9)},
        {"focal_px": np.array(1e300)},
        {"step_signal": np.array("guess")},
        {"times_s": np.arange(21.0) // 2},
        {"masks": np.zeros((21, 9, 9), np.uint8)},
        {"masks": np.zeros((21, 120, 112), np.uint8)},
        {"pictures": np.zeros(9000, np.uint8)},
        {"picture_ends": np.arange(21)[::-1]},
    ],
)
def test_arrays_that_are_not_a_walk_are_refused_and_never_unpickled(stored, change):
    np.savez(file := io.BytesIO(), **dict(np.load(io.BytesIO(encode_walk(stored)))) | change)
    with pytest.raises(ValueError, match=r"^its "):
        decode_walk(file.getvalue())


def test_a_walk_that_would_unpack_too_large_is_refused(stored, monkeypatch):
    monkeypatch.setattr(stored_walk, "_MAX_BYTES", stored.masks.nbytes)
    with pytest.raises(ValueError, match="take more than"):
        decode_walk(encode_walk(stored))


def test_a_file_with_a_view_is_refused(example):
    run_sql(example, "CREATE VIEW everyone AS SELECT * FROM people")
    with pytest.raises(GaitviewerError, match="not a gallery"):
        GalleryFile(example)


def test_a_signature_computed_before_a_change_is_not_stored(new):
    new.add("Ada", [record("one")])
    before, key = new.revision(), ("m", "later")
    new.replace(1, [record("two")])
    for revision, kept in ((before, []), (new.revision(), [1])):
        new.keep_signatures(1, {key: np.ones((1, 1))}, revision)
        assert list(new.signatures({1: key})) == kept


def test_two_people_in_the_same_frames_are_two_walks():
    one = WalkLocation("clip", 0, 9, 0.0, 90.0, 90.0)
    assert one.shared_frames(WalkLocation("clip", 5, 19, 50.0, 190.0, 90.0)) == 5
    assert one.shared_frames(one._replace(first_x=90.0, last_x=0.0)) == 0


def test_version_1_takes_new_walks_with_their_mask_versions(example):
    GalleryFile(example).add("Ben", [record("ben")])
    assert [walk.mask_version for walk in GalleryFile(example).walks()] == [(1, ""), (1, ""), (2, "ben")]


def test_footage_enrolled_under_its_version_1_fingerprint_is_recognised(new, walk_video):
    with open_clip(walk_video) as clip:
        today = replace(record("a"), location=record("a").location._replace(fingerprint=clip.fingerprint))
    ((old, _),) = new.add("Ada", [record(clip.fingerprint.file_hash)])
    (found,) = new.walks_from(clip.fingerprint)
    assert (found.id, found.location.shared_frames(today.location)) == (old.id, 10)
    assert new.add("Ben", [pickle.loads(pickle.dumps(today))]) == [(found, False)]  # as from a batch's worker


def test_a_gallery_is_made_on_a_disk_that_has_no_file_modes(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "chmod", refuse)
    assert GalleryFile(tmp_path / "stick.gallery", create=True).people() == []
