"""Where corrections lie: a file beside the clip, and a spare in the data folder under the footage's fingerprint.

The spare is what finds a moved clip's corrections, and the only copy where the clip's folder cannot be written.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from gaitviewer.common.paths import data_folder
from gaitviewer.storage.atomic import OWNER_ONLY_FOLDER
from gaitviewer.storage.corrections_format import (
    StoredCorrections,
    UnreadableCorrectionsError,
    read_stored,
    write_stored,
)

SUFFIX = ".gaitviewer.json"
_LOCK_WAIT_S = 5

Whereabouts = Literal["here", "gone", "unknown", "elsewhere"]


def make_absolute(clip: Path) -> Path:
    return Path(os.path.abspath(clip))  # noqa: PTH100  "." gets a name, and a link keeps its own


def corrections_path(clip: Path) -> Path:
    clip = make_absolute(clip)
    return clip.parent / (clip.name + SUFFIX)


def get_spares_folder() -> Path:
    return data_folder() / "corrections"


def locate(stored: StoredCorrections, clip: Path) -> Whereabouts:
    """Return where the clip that a spare was saved for now is, as seen from the clip at this absolute path."""
    other = stored.clip_path
    if other is None:
        return "unknown"
    if is_same_place(other, clip):
        return "here"
    return "elsewhere" if os.path.exists(other) else "gone"  # noqa: PTH110  it takes an impossible name as absent


def is_same_place(one: Path, other: Path) -> bool:
    """Return whether two absolute paths name one entry of one folder, whether or not it is still there."""
    with suppress(ValueError):
        return one.name == other.name and os.path.realpath(one.parent) == os.path.realpath(other.parent)
    return False


def read_spares(names: Iterable[str]) -> Iterator[StoredCorrections]:
    """Yield the spares of the footage with these fingerprints: one for each history, and that of version 1."""
    folder, wanted = get_spares_folder(), set(names)
    for name in sorted(wanted):
        for file in (folder / f"{name}.json", *sorted((folder / name).glob("[!.]*.json"))):
            if (stored := read_stored(file)) and stored.names & wanted:
                yield stored


def write_spare(spare: StoredCorrections) -> Path:
    path = get_spares_folder() / spare.fingerprint / f"{spare.history}.json"
    write_stored(path, spare, private=True)
    return path


def read_orphans(folder: Path, names: Iterable[str]) -> Iterator[StoredCorrections]:
    """Yield this footage's files in a folder that were left behind by a clip that has been renamed."""
    with suppress(OSError):
        present = set(os.listdir(folder))  # noqa: PTH208  data sets have thousands of clips to a folder
        for name in sorted(n for n in present if n.endswith(SUFFIX) and n.removesuffix(SUFFIX) not in present):
            with suppress(UnreadableCorrectionsError):
                if (stored := read_stored(folder / name)) and stored.names.intersection(names):
                    yield stored.at(folder / name.removesuffix(SUFFIX))


@contextmanager
def lock_for_writing() -> Iterator[None]:
    """Keep two windows from reading and writing at once. Without a usable data folder, saving still goes ahead."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            get_spares_folder().mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            held.enter_context(FileLock(get_spares_folder() / "lock", timeout=_LOCK_WAIT_S))
        yield
