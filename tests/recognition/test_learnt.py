"""A large gallery, which reads little of its signatures and keeps what it has learnt. Here ten walks count as large."""

import sqlite3
from contextlib import closing

import pytest

from gaitviewer.recognition import learnt, stored_signatures
from gaitviewer.recognition.evidence import map_gallery
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.storage.gallery_file import GalleryFile


@pytest.fixture(autouse=True)
def reads(monkeypatch):
    """The number of rows of each `combined` signature that is read."""
    rows, read = [], GalleryFile.signatures

    def note(*arguments):
        found = read(*arguments)
        rows.extend(len(signature) for signature in found.values() if signature.size > 1)
        return found

    monkeypatch.setattr(learnt, "FEWEST_WALKS", 10)
    monkeypatch.setattr(GalleryFile, "signatures", note)
    return rows


def run(gallery, statement):
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_it_opens_again_to_the_same_answer_and_reads_signatures_only_for_the_map(gallery, clip, reads):
    first = gallery.identify(clip("B", 2))
    reads.clear()
    again = Gallery(gallery.path).identify(clip("B", 2))
    assert again.match == "B" and not reads
    assert (again.ranking, again.threshold) == (first.ranking, first.threshold)
    assert map_gallery(again, [0, 1]).probe == pytest.approx(map_gallery(first, [0, 1]).probe)


def test_what_it_has_learnt_does_not_outlive_a_change(gallery, clip):
    gallery.prepare()
    gallery.rename("B", "Zoe")
    assert Gallery(gallery.path).identify(clip("B", 2)).match == "Zoe"
    kept = run(gallery, "SELECT arrays FROM learnt")[0][0]
    gallery.remove("Zoe")
    stored = gallery.path.read_bytes()
    assert not any(kept[start : start + 64] in stored for start in range(1000, len(kept) - 1000, len(kept) // 20))
    assert len(Gallery(gallery.path).identify(clip("B", 2)).ranking) == 4


@pytest.mark.parametrize("damage", ["zeroblob(100)", "substr(arrays, 1, 50000)", "NULL"])
def test_it_is_learnt_again_if_what_was_kept_is_damaged(gallery, clip, damage):
    first = gallery.identify(clip("B", 2))
    run(gallery, f"UPDATE learnt SET arrays = {damage}")
    assert Gallery(gallery.path).identify(clip("B", 2)).ranking == first.ranking


def test_walks_that_it_does_not_learn_from_are_read_in_part_and_still_found(gallery, clip, reads, monkeypatch):
    monkeypatch.setattr(stored_signatures, "_MOST_WHOLE", 6)
    assert [gallery.identify(clip(figure, 2)).ranking[0].person for figure in "ABCDE"] == list("ABCDE")
    assert reads.count(1) == 4 and len(reads) == 10


def test_a_damaged_first_row_is_noticed_when_it_is_read_alone(gallery):
    file = GalleryFile(gallery.path)
    ((walk, *key),) = run(gallery, "SELECT walk, method, recipe FROM signatures WHERE method = 'combined' LIMIT 1")
    assert (file.signatures({walk: key}, {walk})[walk] == file.signatures({walk: key})[walk][:1]).all()
    run(gallery, "UPDATE signatures SET numbers = CAST(x'01020304' || substr(numbers, 5) AS BLOB)")
    assert not file.signatures({walk: key}, {walk})
