"""Results that can be computed again, kept to save the time. No failure here is ever the user's problem."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from gaitviewer.common import paths
from gaitviewer.common.arrays import Array
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import OWNER_ONLY_FOLDER, atomic_write

DEFAULT_LIMIT_MB = 2000  # some thousands of walks
_SLACK = 0.05  # of the limit, freed beyond need so that the folder is not measured after every entry

_room_bytes: dict[Path, float] = {}  # what this process may still add before it measures the folder again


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
        for folder in (root.parent, root):
            folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        with atomic_write(path, private=True, durable=False) as draft, draft.open("wb") as file:
            np.savez(file, *arrays.values(), names=np.array(list(arrays), str), allow_pickle=False)
        _room_bytes[root] = _room_bytes.get(root, 0) - path.stat().st_size
        if _room_bytes[root] < 0:
            _trim()
            _room_bytes[root] = _SLACK * limit_bytes()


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
    for path in _root().glob("*/*"):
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
            path.parent.rmdir()
