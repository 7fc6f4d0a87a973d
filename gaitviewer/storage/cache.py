"""Results that can be computed again, kept to save the time. No failure here is ever the user's problem."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitviewer.common import paths
from gaitviewer.common.arrays import Array
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import OWNER_ONLY_FOLDER, atomic_write
from gaitviewer.video.fingerprint import list_names

DEFAULT_LIMIT_MB = 2000  # some thousands of walks
_SLACK = 0.05  # of the limit, freed beyond need so that the folder is not measured after every entry
_SOURCE = ".source"  # the ending of a file that says where a clip's footage was seen

_room_bytes: dict[Path, float] = {}  # what this process may still add before it measures the folder again
_swept: set[Path] = set()


class Source(NamedTuple):
    """A place where cached footage was seen."""

    path: str
    version: list[int]  # the file's size and time of change
    names: list[str]  # its fingerprints


def load(fingerprint: str, key: str) -> dict[str, Array] | None:
    """Return what was stored for this clip under this key, or None if it is absent or damaged."""
    path = _entry(fingerprint, key)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            names = stored["names"].tolist()
            arrays = {name: stored[f"arr_{number}"] for number, name in enumerate(names)}
    except Exception:  # damage surfaces from zipfile, zlib and NumPy's header parser as a dozen kinds of error
        return None
    with suppress(OSError):
        os.utime(path)  # the least recently used go first
    return arrays


def store(fingerprint: str, key: str, arrays: Mapping[str, Array]) -> None:
    """Keep plain arrays, if there is room."""
    path, root = _entry(fingerprint, key), _root()
    with suppress(GaitviewerError, OSError):
        _make_root()
        with atomic_write(path, private=True, durable=False) as draft, draft.open("wb") as file:
            np.savez(file, *arrays.values(), names=np.array(list(arrays), str), allow_pickle=False)
        _room_bytes[root] = _room_bytes.get(root, 0) - path.stat().st_size
        if _room_bytes[root] < 0:
            _trim()
            _room_bytes[root] = _SLACK * limit_bytes()


def note_source(fingerprint: str, clip: Path) -> None:
    """Remember that the footage is here, which keeps `drop_orphans` off its entries."""
    with suppress(GaitviewerError, OSError):
        path = os.path.abspath(clip)  # noqa: PTH100  a link keeps its own name
        source = Source(path, _read_version(path), list(list_names(fingerprint)))
        file = _folder(fingerprint) / f"{_file_name(path)}{_SOURCE}"
        if _read_source(file) != source:
            _make_root()
            with atomic_write(file, private=True, durable=False) as draft:
                draft.write_text(json.dumps(source))


def list_sources() -> list[Source]:
    return [source for file in _root().glob(f"*/*{_SOURCE}") if (source := _read_source(file))]


def drop_orphans() -> None:
    """Drop the entries of footage that has been deleted or replaced wherever it was seen."""
    for folder in _root().glob("*"):
        is_wanted = False
        for file in folder.glob(f"[!.]*{_SOURCE}"):
            source = _read_source(file)
            if source and source.version == _read_version(source.path):
                is_wanted = True
            else:
                with suppress(OSError):
                    file.unlink()
        if not is_wanted:
            shutil.rmtree(folder, ignore_errors=True)


def drop_orphans_once() -> None:
    """Drop them if this process has not yet. It reads a file for every cached clip."""
    if _root() not in _swept:
        _swept.add(_root())
        drop_orphans()


def drop(fingerprint: str) -> None:
    """Forget everything about one clip."""
    shutil.rmtree(_folder(fingerprint), ignore_errors=True)


def clear() -> None:
    shutil.rmtree(_root(), ignore_errors=True)


def size_bytes() -> int:
    return sum(size for _, size, _ in _list_entries())


def limit_bytes() -> int:
    """Return the cache's largest size, which `GAITVIEWER_CACHE_MB` sets."""
    asked = os.environ.get("GAITVIEWER_CACHE_MB", "")
    return (int(asked) if asked.isdecimal() else DEFAULT_LIMIT_MB) * 1_000_000


def _root() -> Path:
    return paths.cache_folder() / "clips"


def _make_root() -> None:
    for folder in (_root().parent, _root()):
        folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)


def _read_source(file: Path) -> Source | None:
    try:
        return Source(*json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _read_version(path: str) -> list[int]:
    """Return what changes when a file is replaced or a folder emptied, or nothing if it is gone."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return []
    return [status.st_size, status.st_mtime_ns]


def _folder(fingerprint: str) -> Path:
    return _root() / _file_name(fingerprint)


def _entry(fingerprint: str, key: str) -> Path:
    return _folder(fingerprint) / f"{_file_name(key)}.npz"


def _file_name(text: str) -> str:
    """Return a hash of the text. A fingerprint may come from anybody's gallery, so none is used as a path."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _list_entries() -> list[tuple[float, int, Path]]:
    """Return each entry's time of last use, size and path. Drafts left by a crash count too."""
    entries = []
    for path in _root().glob("*/*.npz"):
        with suppress(OSError):  # another process may be trimming
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    return entries


def _trim() -> None:
    entries = sorted(_list_entries())
    excess = sum(size for _, size, _ in entries) - (1 - _SLACK) * limit_bytes()
    for _, size, path in entries:
        if excess <= 0:
            break
        excess -= size
        with suppress(OSError):
            path.unlink()
            if not any(path.parent.glob("*.npz")):
                shutil.rmtree(path.parent)
