import numpy as np
import pytest
from PIL import Image

from gaitviewer.errors import GaitviewerError
from gaitviewer.video.opening import open_clip
from tests.video.numbered import number_of, picture


def fill(folder, names, draw=picture):
    for number, name in enumerate(names):
        Image.fromarray(draw(number)).save(folder / name)
    return folder


def numbers(folder):
    with open_clip(folder) as clip:
        return [number_of(frame) for frame in clip.frames()]


def figure(number):
    mask = np.zeros((60, 80), bool)
    mask[10:50, 10 + number : 25 + number] = True
    return mask


@pytest.mark.parametrize("pattern", ["{}.png", "Walk 2 ({}).JPG", "кадр_{:03}.bmp", "t{}.5.tif"])
def test_frames_sort_naturally(pattern, tmp_path):
    assert numbers(fill(tmp_path, [pattern.format(n) for n in range(1, 13)])) == list(range(12))


def test_stray_files_are_ignored_and_leave_the_fingerprint_alone(tmp_path):
    clean = open_clip(fill(tmp_path, [f"f{n}.png" for n in range(5)]))
    fill(tmp_path, ["background.png", "f2 copy.png"])
    for name in ("Thumbs.db", "._f1.png", "notes.txt"):
        (tmp_path / name).write_text("x")
    (tmp_path / "more.png").mkdir()
    assert numbers(tmp_path) == list(range(5))
    assert open_clip(tmp_path).fingerprint == clean.fingerprint


MASKS = {
    "0 and 1": (".png", lambda mask: mask.astype(np.uint8)),
    "0 and 255": (".png", lambda mask: mask * np.uint8(255)),
    "one bit": (".png", lambda mask: mask),
    "16 bits": (".png", lambda mask: mask.astype(np.uint16)),
    "red": (".png", lambda mask: mask[..., None] * np.array([128, 0, 0], np.uint8)),
    "black on white": (".bmp", lambda mask: ~mask * np.uint8(255)),
    "transparent": (".png", lambda mask: np.dstack([np.zeros((*mask.shape, 3), np.uint8), mask * np.uint8(255)])),
    "jpeg": (".jpg", lambda mask: mask * np.uint8(255)),
}


@pytest.mark.parametrize("kind", MASKS)
def test_masks_come_as_0_and_255_however_they_are_stored(kind, tmp_path):
    suffix, store = MASKS[kind]
    masks = [figure(number) & (number > 0) for number in range(5)]
    with open_clip(fill(tmp_path, [f"{n}{suffix}" for n in range(5)], lambda n: store(masks[n]))) as clip:
        assert clip.is_silhouette
        assert all(np.array_equal(frame[..., 1], 255 * mask) for frame, mask in zip(clip.frames(), masks, strict=True))


def test_photographs_are_not_taken_for_masks_even_when_dark(tmp_path):
    assert not open_clip(fill(tmp_path, ["1.png", "2.png"], lambda n: picture(n) // 8)).is_silhouette


def test_a_photograph_is_turned_as_its_camera_says(tmp_path):
    for number in range(2):
        exif = Image.Exif()
        exif[0x0112] = 6  # to be turned clockwise
        Image.fromarray(np.rot90(picture(number + 5))).save(tmp_path / f"{number}.jpg", exif=exif)
    assert (open_clip(tmp_path).size, numbers(tmp_path)) == ((144, 96), [5, 6])


def test_the_rate_is_assumed_with_a_note_or_set_and_missing_frames_leave_their_time(tmp_path):
    fill(tmp_path, [f"{n}.png" for n in (7, 8, 9, 12, 13)])
    assumed, told = open_clip(tmp_path), open_clip(tmp_path, fps=50)
    assert assumed.times_s == pytest.approx([0, 0.04, 0.08, 0.2, 0.24])
    assert "25 frames/s is assumed" in assumed.notes[0]
    assert (told.times_s, told.notes) == (pytest.approx([0, 0.02, 0.04, 0.1, 0.12]), ())


def test_an_unreadable_picture_is_left_out_by_name(tmp_path):
    fill(tmp_path, [f"{n}.png" for n in range(6)])
    (tmp_path / "3.png").write_bytes(b"")
    assert numbers(tmp_path) == [0, 1, 2, 4, 5]
    assert "3.png" in open_clip(tmp_path).notes[0]


def test_a_picture_that_is_cut_short_is_named(tmp_path):
    fill(tmp_path, [f"{n}.png" for n in range(6)])
    (tmp_path / "3.png").write_bytes((tmp_path / "3.png").read_bytes()[:100])
    with pytest.raises(GaitviewerError, match=r"3\.png: The picture cannot be read"):
        numbers(tmp_path)


def test_photographs_of_all_sizes_are_no_clip(tmp_path):
    with pytest.raises(GaitviewerError, match="differ in size"):
        open_clip(fill(tmp_path, ["1.png", "2.png", "3.png"], lambda n: picture(n, (90 + n, 60))))
