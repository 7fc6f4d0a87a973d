import hashlib

import pytest
from PIL import Image, PngImagePlugin

from gaitviewer.video.opening import open_clip
from tests.video.numbered import Recipe, picture, rewrap


def fingerprint(path):
    with open_clip(path) as clip:
        return clip.fingerprint


@pytest.mark.parametrize("name", ["tagged.mp4", "tagged.mov", "tagged.mkv"])
def test_tags_and_container_leave_a_videos_fingerprint_alone(name, tmp_path):
    path = Recipe().write(tmp_path / "clip")
    assert fingerprint(rewrap(path, tmp_path / name, title="Visit 2")) == fingerprint(path)


def test_a_video_that_is_shown_upside_down_is_other_footage(tmp_path):
    path = Recipe().write(tmp_path / "clip")
    assert fingerprint(rewrap(path, tmp_path / "turned.mp4", rotation=180)) != fingerprint(path)


def test_uncompressed_videos_differ_by_their_pictures(tmp_path):
    raw = Recipe(".avi", "rawvideo", {}, frames=2)
    one, other = raw.write(tmp_path / "one"), raw.write(tmp_path / "other", lambda number: picture(number + 2))
    assert fingerprint(one) != fingerprint(other)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_folders_fingerprint_follows_every_picture_but_no_tag(suffix, tmp_path):
    for number in range(20):
        Image.fromarray(picture(number)).save(tmp_path / f"{number}{suffix}")
    before, exif, text = fingerprint(tmp_path), Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x013B] = "A photographer"
    text.add_text("Comment", "Visit 2")
    Image.fromarray(picture(1)).save(tmp_path / f"1{suffix}", exif=exif, pnginfo=text)
    assert fingerprint(tmp_path) == before
    (tmp_path / f"19{suffix}").unlink()
    assert fingerprint(tmp_path) == before.truncate(19) != before
    Image.fromarray(picture(77)).save(tmp_path / f"1{suffix}")
    assert fingerprint(tmp_path) != before.truncate(19)


def test_the_fingerprint_of_version_1_is_still_known(tmp_path):
    path = Recipe().write(tmp_path / "clip")
    whole = path.read_bytes()
    assert fingerprint(path).file_hash == hashlib.sha256(len(whole).to_bytes(8, "little") + whole).hexdigest()[:32]
