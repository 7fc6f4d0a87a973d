"""Names for results, under which they overwrite no input, no other clip's results and no file of the user's."""

import itertools
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gaitviewer.errors import GaitviewerError

_LONGEST_NAME_BYTES = 200  # file systems allow 255, and endings are added
_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|\0-\x1f]' if os.name == "nt" else r"[/\0]")
_WALK_NUMBER = re.compile(r"\.walk\d+(?=\.\w+$)")


def name_clip(path: Path) -> str:
    """Return the file's stem or the folder's name."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100  resolve() would take a link's target for its name
    return sanitize_name(whole.name if os.path.isdir(whole) else whole.stem)  # noqa: PTH112


def sanitize_name(name: str) -> str:
    """Return any text as the name of one file: never a path, and short enough."""
    name = _NOT_IN_A_NAME.sub("_", name) if name.strip(". ") else "clip"
    return name if len(os.fsencode(name)) <= _LONGEST_NAME_BYTES else name[: _LONGEST_NAME_BYTES // 4]


def choose_names(
    inputs: Sequence[Path], folder: Path, patterns: Iterable[str], reserved: Iterable[str] = ()
) -> dict[Path, str]:
    """Give each input its own name if that is free, or else one with its folder's name in front, or a number behind."""
    patterns = list(patterns)
    present = {_normalize_name(file) for file in _list_files(folder, patterns)}
    taken = {_normalize_name(file) for file in (*reserved, *_find_inputs_inside(folder, inputs))}
    names: dict[Path, str] = {}

    def claim(path: Path, name: str) -> bool:
        files = {_normalize_name(pattern.format(name=name, walk="")) for pattern in (*patterns, "{name}.json")}
        if files & taken or (files & present and not _is_record_of(folder / f"{name}.json", path)):
            return False
        names[path] = name
        taken.update(files)
        return True

    for path in [path for path in inputs if not claim(path, name_clip(path))]:
        next(name for name in _propose_names(path) if claim(path, name))
    return names


def find_numbered_files(folder: Path, pattern: str, name: str) -> set[Path]:
    """Return the files of one format that are there for each of a clip's several walks."""
    plain = pattern.format(name=name, walk="")
    return {folder / file for file in _list_files(folder, [pattern]) if _WALK_NUMBER.subn("", file) == (plain, 1)}


def _propose_names(path: Path) -> Iterator[str]:
    name, parent = name_clip(path), path.resolve().parent.name
    if parent:
        yield sanitize_name(f"{parent}_{name}")
    yield from (f"{name}-{number}" for number in itertools.count(2))


def _normalize_name(file: str) -> str:
    """Return the name as Windows and macOS compare it, and the same for all of a clip's walks."""
    return _WALK_NUMBER.sub("", unicodedata.normalize("NFC", file).casefold())


def _list_files(folder: Path, patterns: Iterable[str]) -> Iterator[str]:
    for inside in {Path(pattern).parent for pattern in patterns}:
        yield from (file.relative_to(folder).as_posix() for file in (folder / inside).glob("*"))


def _find_inputs_inside(folder: Path, inputs: Iterable[Path]) -> Iterator[str]:
    """Yield the inputs in the output folder, and the folders there that hold them."""
    for path in map(Path.resolve, inputs):
        if path.is_relative_to(folder.resolve()):
            inside = path.relative_to(folder.resolve())
            yield from (part.as_posix() for part in (inside, *inside.parents))


def _is_record_of(record: Path, clip: Path) -> bool:
    """Whether an earlier export was of this clip, though the clip may since have been moved or cut anew."""
    from gaitviewer.video.fingerprint import list_names
    from gaitviewer.video.opening import open_clip

    try:
        earlier = json.loads(record.read_bytes())["input"]
        if earlier["path"] == str(clip.resolve()):
            return True
        if Path(earlier["path"]).exists():  # a copy may have corrections of its own
            return False
        with open_clip(clip) as opened:
            return earlier["fingerprint"] in list_names(opened.fingerprint)
    except (OSError, ValueError, LookupError, TypeError, GaitviewerError):
        return False
