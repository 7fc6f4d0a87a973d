"""Arguments and options that several commands share."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import Preset, RateRange, SilhouetteChoice

# Text, so that results name each input as it was typed. One that cannot be read fails by itself.
Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT", help="Video files, or folders of frames or of silhouettes."),
]
GalleryPath = Annotated[Path, Argument(metavar="GALLERY", readable=False, help="The gallery's file.")]

Silhouettes = Annotated[SilhouetteChoice, Option(help="What finds the person's outline.")]
PresetName = Annotated[
    Preset, Option("--preset", help="`paper` takes the papers' methods in place of the default ones.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Compute everything anew, and keep nothing.")]
Fps = Annotated[float | None, Option(metavar="N", help="The true frame rate of slow motion or of a folder.")]
FpsRanges = Annotated[
    list[str] | None,
    Option("--fps-range", metavar="FIRST-LAST=N", help="The true frame rate of these frames, such as 60-239=120."),
]
Mirrored = Annotated[bool, Option("--mirrored", help="Left and right are exchanged, as a selfie camera does.")]
EmptyScene = Annotated[
    Path | None, Option(metavar="PICTURE", exists=True, dir_okay=False, help="The scene with nobody in it.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]


def parse_names(given: list[str] | None, every: Iterable[str]) -> list[str]:
    """Return the names from an option that is repeated, or that lists names with commas."""
    names = ",".join(given or ()).lower().replace(",", " ").split()
    return list(dict.fromkeys(each for name in names for each in (every if name == "all" else [name])))


def parse_rate_ranges(given: list[str] | None) -> tuple[RateRange, ...]:
    """Return the ranges of `--fps-range`."""
    ranges = []
    for text in given or ():
        if not (parts := re.fullmatch(r"(\d{1,9})[-–](\d{1,9})=(\d+(?:[.,]\d+)?)", text.replace(" ", ""))):
            raise GaitviewerError(f"--fps-range takes two frames and a rate, such as 60-239=120, not {text!r}.")
        ranges.append(RateRange(int(parts[1]), int(parts[2]), float(parts[3].replace(",", "."))))
    return tuple(ranges)


def require_writable(folder: Path) -> None:
    """Make the folder and try a write now, and not after a night's analysis."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise GaitviewerError(f"{folder}: The folder cannot be written ({error.strerror}).") from error
