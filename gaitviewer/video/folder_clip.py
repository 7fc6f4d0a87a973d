"""A folder of photographs or ready-made silhouettes as a clip."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import ExifTags, Image, ImageOps

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.video import masks
from gaitviewer.video.clip import Clip, Size
from gaitviewer.video.fingerprint import Fingerprint, checksum_picture
from gaitviewer.video.limits import check_length, check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".pbm", ".webp")
FOLDER_FPS = 25.0  # the rate of the public gait data sets

_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)  # what Pillow raises
_LONGEST_GAP = 12  # missing frames; a longer jump in the files' numbers is taken as mere naming
_MOST_SIZES = 3  # among whole pictures and strays; silhouettes of more sizes have been cropped


class _Header(NamedTuple):
    size: Size
    checksum: int


@dataclass(frozen=True, eq=False)
class _Listing:
    files: tuple[Path, ...]
    size: Size
    fingerprint: str
    is_silhouette: bool
    is_inverted: bool  # a dark figure on white
    is_cropped: bool  # each silhouette to its own size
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
            return masks.resize_picture(read_picture(file), size or self.size)
        grey = masks.take_brightest_channel(read_picture(file))
        mask = (grey > grey.max() // 2) != self._listing.is_inverted
        if self._listing.is_cropped:
            mask = masks.place_on_canvas(mask, self.size)
        return masks.render_mask(mask, size or self.size)

    def close(self) -> None:
        """No file stays open."""


def list_frame_files(folder: Path) -> list[Path]:
    """Return the folder's frames in natural order, without pictures named unlike most, such as a thumbnail."""
    with os.scandir(folder) as entries:  # which know their kind without asking the disk again
        files = [
            each
            for each in entries
            if each.name.lower().endswith(PICTURE_SUFFIXES) and each.name[0] != "." and each.is_file()
        ]
    patterns = [re.sub(r"\d+", "0", file.name.lower()) for file in files]
    for usual, count in Counter(patterns).most_common(1):
        if 2 * count > len(files):
            files = [file for file, pattern in zip(files, patterns, strict=True) if pattern == usual]
    return [folder / name for name in natsorted((file.name for file in files), alg=ns.IGNORECASE)]


def read_picture(path: Path) -> Pixels:
    """Return a picture file, upright, as RGB."""
    try:
        if not path.stat().st_size:  # pipes and devices too, on which reading would wait for ever
            raise ValueError("the file is empty")
        with Image.open(path) as image:
            check_size(path, image.size, least_px=1)  # a cropped silhouette may be narrow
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
    headers = {file: header for file, _ in dated if (header := _read_header(file))}
    sizes = Counter(header.size for header in headers.values())
    if not sizes:
        raise GaitviewerError(f"{folder}: The folder holds no frames (PNG, JPEG, BMP or TIFF pictures).")
    usual, count = sizes.most_common(1)[0]
    canvas = masks.measure_canvas(list(sizes))
    is_cropped = (len(sizes) > _MOST_SIZES or 2 * count <= len(headers)) and all(
        masks.is_two_levelled(grey, grey.max(), canvas[0] * canvas[1]) for grey in _read_samples(tuple(headers))
    )
    files = tuple(file for file, header in headers.items() if is_cropped or header.size == usual)
    if 2 * len(files) <= len(dated):
        raise GaitviewerError(f"{folder}: The pictures differ in size or are damaged, so they are not one clip.")
    if len(files) < 2:
        raise GaitviewerError(f"{folder}: The folder holds a single picture, not a clip.")
    odd = natsorted(file.name for file in dict(dated).keys() - set(files))
    notes = (f"Left out as damaged or of another size: {len(odd)} of the pictures, from {odd[0]} on.",) if odd else ()
    greys = _read_samples(files)
    size = canvas if is_cropped else (greys[-1].shape[1], greys[-1].shape[0])
    check_size(folder, size)
    checksums = (headers[file].checksum for file in files)
    return _Listing(
        files,
        size,
        Fingerprint.compute(files, (*size, _read_turn(files[0])), checksums),
        is_cropped or all(masks.is_two_levelled(grey, grey.max()) for grey in greys),
        masks.has_white_ground([grey > grey.max() // 2 for grey in greys], is_cropped),
        is_cropped,
        notes,
    )


def _read_header(file: Path) -> _Header | None:
    try:
        with file.open("rb") as opened, Image.open(opened) as image:
            return _Header(image.size, checksum_picture(opened, image.format))
    except _UNREADABLE:
        return None


def _read_turn(file: Path) -> int:
    """Return the EXIF number for how a picture is turned when it is shown."""
    with Image.open(file) as image:
        turn = image.getexif().get(ExifTags.Base.Orientation)
    return turn if isinstance(turn, int) and turn > 0 else 1


def _read_samples(files: tuple[Path, ...]) -> list[Pixels]:
    return [masks.take_brightest_channel(read_picture(files[number])) for number in masks.choose_samples(len(files))]


def _number_frames(files: tuple[Path, ...]) -> Floats:
    """Return each file's frames since the first, with gaps where files numbered one by one are missing."""
    numbers = np.array([float(("0", *re.findall(r"\d+", file.stem))[-1]) for file in files])
    steps = np.diff(numbers)
    if np.median(steps) == 1 and steps.min() == 1 and steps.max() <= _LONGEST_GAP + 1:
        return numbers - numbers[0]
    return np.arange(len(files), dtype=float)
