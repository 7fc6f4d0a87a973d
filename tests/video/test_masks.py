"""Silhouettes as data sets and papers hand them out."""

import numpy as np
import pytest
from PIL import Image

from gaitviewer.video.opening import is_clip, open_clip
from gaitviewer.video.writer import write_video
from tests.video.numbered import picture


def figure(number):
    """A trunk, and a leg that reaches further each frame. Frame 0 is empty."""
    mask = np.zeros((96, 128), bool)
    mask[10 + number % 2 : 80, 20 + number : 32 + number] = number > 0
    mask[6:12, 24 + number : 28 + number] = mask[70:80, 16 + number : 34 + 3 * number] = number > 0
    return mask


MASKS = [figure(number) for number in range(12)]


def as_gif(path, greys, **options):
    first, *others = map(Image.fromarray, greys)
    first.save(path / "walk.gif", save_all=True, append_images=others, duration=40, **options)
    return path / "walk.gif"


def as_mp4(path, greys):
    write_video(path / "walk.mp4", [np.dstack([grey] * 3) for grey in greys], np.arange(len(greys)) / 25, crf=28)
    return path / "walk.mp4"


SAVED = {
    "gif": lambda path: as_gif(path, [mask * np.uint8(255) for mask in MASKS]),
    "transparent gif": lambda path: as_gif(path, [np.uint8([0, 0, 0, 255]) * m[..., None] for m in MASKS], disposal=2),
    "mp4": lambda path: as_mp4(path, [mask * np.uint8(255) for mask in MASKS]),
    "mp4, black on white": lambda path: as_mp4(path, [~mask * np.uint8(255) for mask in MASKS]),
}


@pytest.mark.parametrize("kind", SAVED)
def test_silhouettes_in_a_gif_or_video_come_as_0_and_255(kind, tmp_path):
    path = SAVED[kind](tmp_path)
    with open_clip(path) as clip:
        assert is_clip(path) and clip.is_silhouette
        assert clip.times_s == pytest.approx(np.arange(12) / 25)
        assert any("25 frames/s is assumed" in note for note in clip.notes) == ("gif" in kind)
        for number in (7, 0, 11, 3):
            assert np.count_nonzero(clip.frame(number)[..., 0] != 255 * MASKS[number]) <= 3


@pytest.mark.parametrize("brightness", [lambda number: number > 0, lambda number: 0.1, lambda number: 0])
def test_a_video_that_is_dark_or_starts_black_is_not_taken_for_silhouettes(brightness, tmp_path):
    greys = [np.uint8(picture(number)[..., 1] * brightness(number)) for number in range(8)]
    with open_clip(as_mp4(tmp_path, greys)) as clip:
        assert not clip.is_silhouette


@pytest.mark.parametrize("inverted", [False, True])
def test_silhouettes_cropped_to_their_own_sizes_stand_on_one_spot(inverted, tmp_path):
    for number, mask in enumerate(MASKS[1:]):
        rows, columns = np.nonzero(mask)
        crop = mask[rows.min() : rows.max() + 1 + number % 3, columns.min() : columns.max() + 1]
        Image.fromarray(crop != inverted).save(tmp_path / f"{number}.png")
    with open_clip(tmp_path, fps=25) as clip:
        placed = [np.nonzero(frame[..., 0]) for frame in clip.frames()]
        assert (clip.is_silhouette, clip.notes) == (True, ())
    assert [len(rows) for rows, _ in placed] == [mask.sum() for mask in MASKS[1:]]
    assert len({(rows[-1], columns[0]) for rows, columns in placed}) == 1  # the sole's row, and the head's column
