import json
import shutil

import numpy as np
import pytest

from gaitviewer import Gallery, forget_clip
from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections
from gaitviewer.storage import cache
from gaitviewer.storage.corrections_copies import corrections_path
from gaitviewer.storage.corrections_file import load_corrections, save_corrections
from gaitviewer.storage.erasure import erase_traces
from gaitviewer.storage.gallery_file import GalleryFile
from gaitviewer.storage.gallery_records import EnrolledWalk, MaskVersion, WalkLocation, WalkRecord
from gaitviewer.video.opening import open_clip
from tests.video.numbered import Recipe, picture, rewrap

TALL = Corrections(height_m=1.93)


def work_on(path, corrections=TALL):
    """Correct a clip and cache its pictures, and return its fingerprint."""
    with open_clip(path) as clip:
        cache.note_source(clip.fingerprint, path)
        cache.store(clip.fingerprint, "key", {"pictures": np.ones(3)})
        if corrections:
            save_corrections(path, clip.fingerprint, corrections)
        return clip.fingerprint


def enrolled(path, name):
    return EnrolledWalk(1, "Ada", str(path), "left", "given", WalkLocation(str(name), 0, 9, 0, 9, 99), MaskVersion())


def held(home):
    return {path for path in home.rglob("*") if path.is_file() and path.name != "lock"}


@pytest.fixture
def video(tmp_path):
    return Recipe(frames=12, options={"bf": "0"}).write(tmp_path / "ada")


@pytest.fixture
def others(tmp_path, home):
    """All that is held of someone else's clip."""
    work_on(Recipe(frames=3).write(tmp_path / "ben", lambda number: picture(number + 50)))
    return held(home)


@pytest.mark.parametrize("fate", ["kept", "deleted", "deleted with its file", "renamed", "shortened"])
def test_forgetting_a_clip_leaves_nothing_of_it(fate, others, video, home):
    work_on(video)
    if fate == "shortened":
        work_on(rewrap(video, video.with_name("short.mp4"), frames=11).replace(video))
    elif fate == "renamed":
        video = video.rename(video.with_name("new.mp4"))
    elif fate != "kept":
        video.unlink()
    if fate == "deleted with its file":
        corrections_path(video).unlink()
    assert forget_clip(video)
    assert held(home) == others
    assert [file.name for file in video.parent.glob("*.json")] == ["ben.mp4.gaitviewer.json"]
    assert video.exists() != fate.startswith("deleted")
    assert not forget_clip(video)


def test_forgetting_a_copy_leaves_the_original_its_corrections(video):
    name = work_on(video)
    copy = shutil.copy(video, video.with_name("copy.mp4"))
    work_on(copy, Corrections(height_m=1.5))
    forget_clip(copy)
    assert (load_corrections(video, name), load_corrections(copy, name)) == (TALL, NO_CORRECTIONS)


@pytest.mark.parametrize("version", [1, 2], ids=["enrolled in version 1", "enrolled today"])
@pytest.mark.parametrize("deleted", [False, True])
def test_a_removed_walk_leaves_only_the_file_beside_a_video_that_is_still_there(version, deleted, others, video, home):
    name = work_on(video)
    if deleted:
        video.unlink()
    erase_traces([enrolled(video, name.file_hash if version == 1 else name)], [])
    assert held(home) == others
    assert corrections_path(video).exists() != deleted


def test_a_version_1_spare_goes_with_a_walk_that_was_enrolled_today(video, home):
    name, spares = work_on(video, None), home / "data" / "corrections"
    spares.mkdir(parents=True)
    old = {
        "format": "gaitviewer-corrections",
        "version": 1,
        "fingerprint": name.file_hash,
        "saved": "2027-01-01T00:00Z",
    }
    (spares / f"{name.file_hash}.json").write_text(json.dumps(old | {"corrections": {"height_m": 1.93}}))
    assert load_corrections(video, name) == TALL
    video.unlink()
    erase_traces([enrolled(video, name)], [])
    assert not held(home)


def test_corrections_stay_while_another_walk_of_the_clip_is_enrolled(video):
    name = work_on(video)
    corrections_path(video).unlink()
    erase_traces([enrolled(video, name)], [enrolled(video, name)])
    assert (load_corrections(video, name), cache.load(name, "key")) == (TALL, None)


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_cached_pictures_go_when_the_last_copy_of_their_footage_does(fate, others, video, home):
    name, copy = work_on(video, None), shutil.copy(video, video.with_name("copy.mp4"))
    work_on(copy, None)
    video.unlink()
    cache.drop_orphans()
    assert cache.load(name, "key")
    copy.unlink()
    if fate == "replaced":
        Recipe(frames=5).write(copy.with_suffix(""))
    cache.drop_orphans()
    assert held(home) == others


def test_removing_a_person_whose_video_is_deleted_leaves_nothing_of_them(others, video, home, tmp_path):
    location = WalkLocation(work_on(video), 0, 9, 0.0, 9.0, 99.0)
    walk = WalkRecord(str(video), "left", "given", location, b"", "{}", b"", {}, MaskVersion())
    GalleryFile(tmp_path / "lab.gallery", create=True).add("Ada", [walk])
    video.unlink()
    Gallery(tmp_path / "lab.gallery").remove("Ada")
    assert held(home) == others
    assert not corrections_path(video).exists()
