import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections, Pin
from gaitviewer.errors import GaitviewerError
from gaitviewer.skeleton import HANDLES
from gaitviewer.storage.corrections_copies import corrections_path
from gaitviewer.storage.corrections_file import find_corrections, load_corrections, save_corrections, set_aside
from gaitviewer.storage.corrections_format import UnreadableCorrectionsError
from gaitviewer.video.opening import open_clip
from tests.video.numbered import Recipe, picture, rewrap

VERSION_1 = Path(__file__).with_name("corrections_v1.json")
ONE, OTHER = "0123456789abcdef0123456789abcdef", "f" * 32


def pinned(*frames):
    return Corrections(pins=[Pin(frame=frame, at=(1, 2), joints={"hip": (frame, 3.5)}) for frame in frames])


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "walk.mp4").touch()
    return tmp_path / "walk.mp4"


def test_version_1_opens_whole(clip):
    shutil.copy(VERSION_1, corrections_path(clip))
    loaded = load_corrections(clip, ONE)
    assert loaded.model_dump(mode="json", exclude_unset=True) == json.loads(VERSION_1.read_text())["corrections"]
    assert (loaded.pins[0].joints["left_knee"], loaded.height_m) == ((270.25, 178.5), 1.75)


def fingerprint(path):
    with open_clip(path) as opened:
        return opened.fingerprint


def write_version_1(file, name, **fields):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(json.loads(VERSION_1.read_text()) | {"fingerprint": name} | fields))
    return Corrections.model_validate(json.loads(file.read_text())["corrections"])


@pytest.fixture
def video(tmp_path):
    return Recipe().write(tmp_path / "walk")


@pytest.fixture
def frames(tmp_path):
    (tmp_path / "frames").mkdir()
    for number in range(12):
        Image.fromarray(picture(number)).save(tmp_path / "frames" / f"{number}.png")
    return tmp_path / "frames"


@pytest.fixture
def elsewhere(tmp_path_factory):
    return tmp_path_factory.mktemp("elsewhere") / "new.mp4"


@pytest.mark.parametrize("place", ["beside", "spare", "orphan"])
def test_version_1_opens_whole_for_real_footage_and_is_saved_as_version_2(place, video, home):
    old_name = fingerprint(video).file_hash
    file = {
        "beside": corrections_path(video),
        "spare": home / "data" / "corrections" / f"{old_name}.json",
        "orphan": corrections_path(video.with_name("old.mp4")),
    }[place]
    made = write_version_1(file, old_name)
    assert [load_corrections(video, fingerprint(video)) for _ in range(2)] == [made] * 2
    assert json.loads(file.read_text())["version"] == 1
    saved = save_corrections(video, fingerprint(video), made.changed(height_m=1.5), based_on=made)
    assert json.loads(saved.path.read_text())["version"] == 2
    assert load_corrections(video, fingerprint(video)) == load_corrections(video, old_name) == saved.corrections


def test_a_version_1_spare_of_a_read_only_clip_beats_the_older_file(video, home):
    old_name = fingerprint(video).file_hash
    write_version_1(corrections_path(video), old_name)
    later = {"saved": "2027-01-02T11:00:00Z", "only_copy": True, "corrections": {"height_m": 1.5}}
    made = write_version_1(home / "data" / "corrections" / f"{old_name}.json", old_name, **later)
    assert [load_corrections(video, fingerprint(video)) for _ in range(2)] == [made] * 2


def test_corrections_outlive_a_change_of_tags(video, home):
    save_corrections(video, fingerprint(video), pinned(1))
    shutil.rmtree(home)
    rewrap(video, video.with_name("tagged.mp4"), title="Visit 2").replace(video)
    found = find_corrections(video, fingerprint(video))
    assert (found.corrections, found.choice) == (pinned(1), None)


def test_corrections_outlive_a_folders_last_picture(frames):
    save_corrections(frames, fingerprint(frames), pinned(1))
    (frames / "11.png").unlink()
    found = find_corrections(frames, fingerprint(frames))
    assert (found.corrections, found.choice) == (pinned(1), None)


@pytest.mark.parametrize("deleted", [0, 10], ids=["the first picture", "a late picture before a pin"])
def test_corrections_of_frames_that_have_moved_are_offered_and_not_applied(deleted, frames):
    save_corrections(frames, fingerprint(frames), pinned(10))
    (frames / f"{deleted}.png").unlink()
    found = find_corrections(frames, fingerprint(frames))
    assert (found.corrections, found.choice.corrections) == (NO_CORRECTIONS, pinned(10))
    assert "not applied" in found.notes[0]


@pytest.mark.parametrize("with_file", [False, True])
def test_work_done_while_a_clip_was_elsewhere_comes_back_with_it(with_file, clip, elsewhere):
    save_corrections(clip, ONE, pinned(1))
    clip.rename(elsewhere)
    if with_file:
        shutil.copy(corrections_path(clip), corrections_path(elsewhere))
    save_corrections(elsewhere, ONE, pinned(1, 2), based_on=pinned(1))
    elsewhere.rename(clip)
    assert [load_corrections(clip, ONE) for _ in range(2)] == [pinned(1, 2)] * 2
    assert save_corrections(clip, ONE, pinned(1, 2, 3), based_on=pinned(1, 2)).corrections == pinned(1, 2, 3)


@pytest.mark.parametrize("moved_first", [False, True])
def test_a_copy_says_what_it_inherits_and_a_fresh_start_spares_the_original(moved_first, clip, elsewhere):
    save_corrections(clip, ONE, pinned(1))
    if moved_first:
        clip = clip.rename(clip.with_name("renamed.mp4"))
        assert find_corrections(clip, ONE).choice is None
    found = find_corrections(shutil.copy(clip, elsewhere), ONE)
    assert (found.corrections, found.choice.corrections) == (pinned(1), NO_CORRECTIONS)
    assert str(clip) in found.notes[0]
    save_corrections(elsewhere, ONE, NO_CORRECTIONS, based_on=pinned(1))
    assert (load_corrections(clip, ONE), load_corrections(elsewhere, ONE)) == (pinned(1), NO_CORRECTIONS)
    elsewhere.unlink()
    assert load_corrections(clip.rename(clip.with_name("moved.mp4")), ONE) == pinned(1)


@pytest.mark.parametrize("with_file", [False, True])
def test_a_deleted_copys_later_work_is_offered_and_not_imposed(with_file, clip, elsewhere):
    save_corrections(clip, ONE, pinned(1))
    shutil.copy(clip, elsewhere)
    if with_file:
        shutil.copy(corrections_path(clip), corrections_path(elsewhere))
    save_corrections(elsewhere, ONE, pinned(7))
    assert find_corrections(clip, ONE).choice is None
    elsewhere.unlink()
    found = find_corrections(clip, ONE)
    assert (found.corrections, found.choice.corrections) == (pinned(1), pinned(7))


def test_the_file_beside_the_clip_names_no_folder(clip):
    assert clip.parent.name not in save_corrections(clip, ONE, pinned(1)).path.read_text()


_points = st.tuples(*[st.floats(-1e5, 1e5)] * 2)
_joints = st.dictionaries(st.sampled_from(HANDLES), _points, min_size=1)
_pins = st.lists(st.builds(Pin, frame=st.integers(0, 10**6), at=_points, joints=_joints), max_size=3)


@given(_pins, st.none() | st.text(), st.none() | st.floats(1, 2000))
def test_what_is_saved_comes_back_exactly(tmp_path_factory, pins, scene, fps):
    clip = tmp_path_factory.mktemp("frames")
    corrections = Corrections(pins=pins, empty_scene=scene, fps=fps)
    assert save_corrections(clip, ONE, corrections).path == clip.with_name(f"{clip.name}.gaitviewer.json")
    assert load_corrections(clip, ONE) == corrections


def test_a_clip_moved_without_its_file_keeps_its_corrections(clip, tmp_path_factory):
    save_corrections(clip, ONE, pinned(1))
    assert load_corrections(clip.rename(tmp_path_factory.mktemp("elsewhere") / "new.mp4"), ONE) == pinned(1)


def test_a_clip_renamed_on_another_computer_finds_the_file_it_left(clip, home):
    save_corrections(clip, ONE, pinned(1))
    shutil.rmtree(home)
    assert load_corrections(clip.rename(clip.with_name("new.mp4")), ONE) == pinned(1)


def test_a_clip_moved_while_open_keeps_its_later_corrections(clip):
    save_corrections(clip, ONE, pinned(1))
    moved = clip.rename(clip.with_name("new.mp4"))
    corrections_path(clip).rename(corrections_path(moved))
    assert not save_corrections(clip, ONE, pinned(1, 2)).beside_clip
    assert load_corrections(moved, ONE) == pinned(1, 2)


def test_other_footage_of_the_same_name_neither_gets_nor_destroys_them(clip, home):
    save_corrections(clip, ONE, pinned(1))
    shutil.rmtree(home)
    assert load_corrections(clip, OTHER) == NO_CORRECTIONS
    save_corrections(clip, OTHER, pinned(9))
    assert (load_corrections(clip, ONE), load_corrections(clip, OTHER)) == (pinned(1), pinned(9))


def test_a_read_only_folder_sends_them_to_the_data_folder(clip, home, read_only):
    save_corrections(clip, ONE, pinned(1))
    read_only(clip.parent)
    saved = save_corrections(clip, ONE, pinned(1, 2))
    assert (saved.beside_clip, saved.path.is_relative_to(home)) == (False, True)
    assert load_corrections(clip, ONE) == pinned(1, 2)


def test_a_full_disk_is_reported_and_keeps_the_earlier_ones(clip, full_disk):
    save_corrections(clip, ONE, pinned(1))
    with full_disk(100), pytest.raises(GaitviewerError, match="cannot be written"):
        save_corrections(clip, ONE, pinned(1, 2))
    assert load_corrections(clip, ONE) == pinned(1)
    assert set(clip.parent.iterdir()) == {clip, corrections_path(clip)}


def test_two_windows_keep_each_others_edits_and_removals(clip):
    save_corrections(clip, ONE, pinned(1, 2))
    save_corrections(clip, ONE, pinned(2, 3).changed(height_m=1.6), based_on=pinned(1, 2))
    saved = save_corrections(clip, ONE, pinned(1, 2, 4).changed(reviewed=True), based_on=pinned(1, 2))
    assert saved.corrections == load_corrections(clip, ONE) == pinned(2, 3, 4).changed(height_m=1.6, reviewed=True)


def test_saves_at_the_same_moment_lose_nothing(clip):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda frame: save_corrections(clip, ONE, pinned(frame), NO_CORRECTIONS), range(12)))
    assert sorted(pin.frame for pin in load_corrections(clip, ONE).pins) == list(range(12))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace("1.75", "NaN"), "height_m"),
        (lambda text: text.replace('"frame": 52', '"frame": -1'), r"pins\.0\.frame"),
        (lambda text: text.replace('"version": 1', '"version": 3, "novel": 1'), "newer version"),
    ],
)
def test_an_unreadable_file_is_reported_and_never_overwritten(spoil, cause, clip):
    text = spoil(VERSION_1.read_text())
    corrections_path(clip).write_text(text)
    for attempt in (lambda: load_corrections(clip, ONE), lambda: save_corrections(clip, ONE, pinned(1))):
        with pytest.raises(UnreadableCorrectionsError, match=rf"walk\.mp4\.gaitviewer\.json: .*{cause}"):
            attempt()
    assert corrections_path(clip).read_text() == text


def test_with_a_damaged_file_set_aside_the_last_saved_corrections_return(clip):
    save_corrections(clip, ONE, pinned(1))
    kept = []
    for text in ("{", "}"):
        corrections_path(clip).write_text(text)
        kept.append(set_aside(corrections_path(clip)))
    assert [file.read_text() for file in kept] == ["{", "}"]
    assert load_corrections(clip, ONE) == pinned(1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(encoding, clip):
    corrections_path(clip).write_text(VERSION_1.read_text(), encoding, newline="\r\n")
    assert load_corrections(clip, ONE).pins[0].frame == 52
