"""A folder of photographs or ready-made silhouettes as a clip."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageOps

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.video.clip import Clip, Size
from gaitviewer.video.fingerprint import compute_fingerprint
from gaitviewer.video.limits import check_length, check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".pbm", ".webp")
FOLDER_FPS = 25.0  # the rate of the public gait data sets

_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)  # what Pillow raises
_SAMPLED = 7  # pictures looked at to tell silhouettes from photographs
_MOST_GREY = 0.3  # of a silhouette's own area: soft edges and JPEG ringing
_LONGEST_GAP = 12  # missing frames; a longer jump in the files' numbers is taken as mere naming
_MOST_GREY_OF_PICTURE = 0.05  # a photograph in hard light has more
_DARK, _BRIGHT = 0.1, 0.85  # of the brightest pixel; JPEG ringing stays within these
_WHITE_GROUND = 0.6  # of every picture; no figure covers so much, so it is the ground that is white


@dataclass(frozen=True, eq=False)
class _Listing:
    files: tuple[Path, ...]
    size: Size
    fingerprint: str
    is_silhouette: bool
    is_inverted: bool  # a dark figure on white
    notes: tuple[str, ...]


class FolderClip(Clip):
    def __init__(self, path: Path) -> None:
        files = list_frame_files(path)
        check_length(path, len(files))
        self._listing = _build_listing(path, tuple((file, file.stat().st_mtime_ns) for file in files))
        self.path, self.size, self.fingerprint = path, self._listing.size, self._listing.fingerprint
        self.is_silhouette, self.notes = self._listing.is_silhouette, self._listing.notes
        self.times_s = _number_frames(self._listing.files) / FOLDER_FPS
        self.keyframes = np.arange(len(self.times_s))

    def frame(self, index: int, size: Size | None = None) -> Pixels:
        if not 0 <= index < len(self):
            raise IndexError(f"frame {index} of {len(self)}")
        file = self._listing.files[index]
        if not self.is_silhouette:
            return _resize(read_picture(file), size or self.size)
        grey = _take_brightest_channel(read_picture(file))
        mask = (grey > grey.max() // 2) != self._listing.is_inverted
        return cv2.cvtColor(_resize(mask * np.uint8(255), size or self.size), cv2.COLOR_GRAY2RGB)

    def close(self) -> None:
        """No file stays open."""


def list_frame_files(folder: Path) -> list[Path]:
    """Return the folder's frames in natural order, without pictures named unlike most, such as a thumbnail."""
    files = [f for f in folder.iterdir() if f.suffix.lower() in PICTURE_SUFFIXES and f.name[0] != "." and f.is_file()]
    patterns = [re.sub(r"\d+", "0", file.name.lower()) for file in files]
    for usual, count in Counter(patterns).most_common(1):
        if 2 * count > len(files):
            files = [file for file, pattern in zip(files, patterns, strict=True) if pattern == usual]
    return natsorted(files, key=lambda file: file.name, alg=ns.IGNORECASE)


def read_picture(path: Path) -> Pixels:
    """Return a picture file, upright, as RGB."""
    try:
        if not path.stat().st_size:  # pipes and devices too, on which reading would wait for ever
            raise ValueError("the file is empty")
        with Image.open(path) as image:
            check_size(path, image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith(("I", "F")):  # deeper than 8 bits, which Pillow would clip
                deep = np.asarray(image, np.float32)
                return cv2.cvtColor(cv2.convertScaleAbs(deep, alpha=255 / max(deep.max(), 1)), cv2.COLOR_GRAY2RGB)
            if image.has_transparency_data:
                opacity = image.convert("RGBA").getchannel("A")
                if np.asarray(opacity).mean() < 128:  # a figure cut out of its picture is its own mask
                    return np.array(opacity.convert("RGB"))
            return np.array(image.convert("RGB"))
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or error
        raise GaitviewerError(f"{path}: The picture cannot be read ({cause}).") from error


@lru_cache(maxsize=8)
def _build_listing(folder: Path, dated: tuple[tuple[Path, int], ...]) -> _Listing:
    sizes = {file: _read_size(file) for file, _ in dated}
    usual = Counter(filter(None, sizes.values())).most_common(1)
    if not usual:
        raise GaitviewerError(f"{folder}: The folder holds no frames (PNG, JPEG, BMP or TIFF pictures).")
    files = tuple(file for file, size in sizes.items() if size == usual[0][0])
    if 2 * len(files) <= len(sizes):
        raise GaitviewerError(f"{folder}: The pictures differ in size or are damaged, so they are not one clip.")
    if len(files) < 2:
        raise GaitviewerError(f"{folder}: The folder holds a single picture, not a clip.")
    odd = [file.name for file, size in sizes.items() if size != usual[0][0]]
    notes = (f"Left out as damaged or of another size: {len(odd)} of the pictures, from {odd[0]} on.",) if odd else ()
    two_levelled, white = [], []
    for number in np.unique(np.linspace(0, len(files) - 1, _SAMPLED).round().astype(int)):
        grey = _take_brightest_channel(read_picture(files[number]))
        two_levelled.append(_is_two_levelled(grey))
        white.append(np.mean(grey > grey.max() // 2))
    size = grey.shape[1], grey.shape[0]
    return _Listing(files, size, compute_fingerprint(files), all(two_levelled), bool(min(white) > _WHITE_GROUND), notes)


def _read_size(file: Path) -> Size | None:
    try:
        with Image.open(file) as image:
            return image.size
    except _UNREADABLE:
        return None


def _take_brightest_channel(picture: Pixels) -> Pixels:
    """Return one channel in which a mask of any colour shows."""
    return np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])


def _is_two_levelled(grey: Pixels) -> bool:
    peak = float(grey.max())
    dark, bright = np.count_nonzero(grey <= _DARK * peak), np.count_nonzero(grey >= _BRIGHT * peak)
    between = grey.size - dark - bright
    return bool(between <= _MOST_GREY * min(dark, bright) and between <= _MOST_GREY_OF_PICTURE * grey.size)


def _resize(picture: Pixels, size: Size) -> Pixels:
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _number_frames(files: tuple[Path, ...]) -> Floats:
    """Return each file's frames since the first, with gaps where files numbered one by one are missing."""
    numbers = np.array([float(("0", *re.findall(r"\d+", file.stem))[-1]) for file in files])
    steps = np.diff(numbers)
    if np.median(steps) == 1 and steps.min() == 1 and steps.max() <= _LONGEST_GAP + 1:
        return numbers - numbers[0]
    return np.arange(len(files), dtype=float)
