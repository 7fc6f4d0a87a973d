"""Sets of clips: those in folders, and those that a study file lists. The file holds paths and nothing else."""

import json
import os
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from gaitviewer.common.progress import Progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import atomic_write

SUFFIX = ".gaitstudy"
_FORMAT, _VERSION = "gaitviewer-study", 1
_MAX_BYTES = 5_000_000  # some 50,000 clips
_DEEPEST = 4  # below a chosen folder, which is enough for any data set's layout


def save_study(clips: Iterable[str | PathLike[str]], path: str | PathLike[str]) -> None:
    """Write a study file. Paths start from its folder, so it can move with the footage.

    Args:
        clips: Their paths. Labels stay in each clip's corrections.
        path: The file, which should end in ".gaitstudy". It is replaced if it exists.
    """
    folder = Path(path).resolve().parent
    whole = [Path(clip).absolute().parent.resolve() / Path(clip).name for clip in clips]
    listed = [Path(os.path.relpath(clip, folder)) if clip.anchor == folder.anchor else clip for clip in whole]
    content = {"format": _FORMAT, "version": _VERSION, "clips": [clip.as_posix() for clip in listed]}
    with atomic_write(Path(path)) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def list_clips(paths: Iterable[str | PathLike[str]], progress: Progress = silent) -> list[Path]:
    """Return the clips in these paths, each once. A folder with none stands for itself, so that opening it says why.

    Args:
        paths: Clips, folders of clips or study files.
        progress: Called with the fraction done and a few words.
    """
    clips: dict[str, Path] = {}
    for path in map(Path, paths):
        inside = _read_study(path) if path.suffix.lower() == SUFFIX else list(_search(path, _DEEPEST, progress))
        for clip in inside or [path]:
            clips.setdefault(os.path.realpath(clip), clip)
    return list(clips.values())


def _search(path: Path, depth: int, progress: Progress) -> Iterator[Path]:
    from natsort import natsorted

    from gaitviewer.video.opening import is_clip

    progress(0, "Looking for clips")
    inner = natsorted(path.glob("[!.]*")) if depth and path.is_dir() else []
    if is_clip(path) and not any(each.is_file() and is_clip(each) for each in inner):
        yield path
    else:
        for each in inner:
            yield from _search(each, depth - 1, progress)


def _read_study(path: Path) -> list[Path]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise GaitviewerError(f"{path}: A study file may be {_MAX_BYTES // 10**6} MB at most.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise GaitviewerError(f"{path}: The study file cannot be read ({error.strerror}).") from error
    except (ValueError, RecursionError) as error:
        raise GaitviewerError(f"{path}: The study file is damaged ({error}).") from error
    match content:
        case {"format": str(kind), "version": int(version)} if kind == _FORMAT and version > _VERSION:
            raise GaitviewerError(f"{path}: This study was saved by a newer version of gaitviewer.")
        case {"format": str(kind), "clips": [_, *_] as clips} if kind == _FORMAT and all(map(_is_path, clips)):
            names = (os.fsdecode(clip.strip().encode(errors="surrogateescape")) for clip in clips)  # in any locale
            return [Path(os.path.normpath(path.resolve().parent / name.replace("\\", "/"))) for name in names]
    raise GaitviewerError(f"{path}: This is not a study file, which lists the paths of one or more clips.")


def _is_path(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value
