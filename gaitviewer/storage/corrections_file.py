"""Corrections on disk: a file beside the clip, and a spare in the data folder under the footage's fingerprint.

The spare is what finds a moved clip's corrections, and the only copy where the clip's folder cannot be written.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Final, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from gaitviewer.common.paths import data_folder
from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import OWNER_ONLY_FOLDER, atomic_write

SUFFIX = ".gaitviewer.json"
VERSION: Final = 1
MAX_FILE_BYTES = 20_000_000  # some 30,000 pinned frames
_LOCK_WAIT_S = 5


class UnreadableCorrectionsError(GaitviewerError):
    """A corrections file that is damaged or too new. Nothing overwrites it; `set_aside` gets it out of the way."""

    def __init__(self, message: str, file: Path | None = None) -> None:
        super().__init__(message)
        self.file = file


@dataclass(frozen=True)
class Saved:
    path: Path
    beside_clip: bool  # False if they could only go to the data folder, which the user should be told
    corrections: Corrections  # as stored, with what another window has saved meanwhile


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["gaitviewer-corrections"]
    version: Literal[1]
    fingerprint: str = Field(pattern=r"^\w{1,64}$")
    saved: AwareDatetime
    only_copy: bool = False
    corrections: Corrections


def corrections_path(clip: Path) -> Path:
    clip = Path(os.path.abspath(clip))  # noqa: PTH100  "." gets a name, and a link keeps its own
    return clip.parent / (clip.name + SUFFIX)


def load_corrections(clip: Path, fingerprint: str) -> Corrections:
    """Return the corrections made to this footage, under whatever name. Those of other footage are never given."""
    beside, spare = _read(corrections_path(clip)), _read(_spare_path(fingerprint))
    if spare and spare.fingerprint != fingerprint:
        spare = None
    if beside and beside.fingerprint == fingerprint:
        return spare.corrections if spare and spare.only_copy and spare.saved > beside.saved else beside.corrections
    found = spare or _find_orphan(corrections_path(clip).parent, fingerprint)
    return found.corrections if found else NO_CORRECTIONS


def save_corrections(
    clip: Path, fingerprint: str, corrections: Corrections, based_on: Corrections | None = None
) -> Saved:
    """Store them for good, or raise. Given `based_on`, the value before this edit, others' edits are kept too."""
    path, spare_path = corrections_path(clip), _spare_path(fingerprint)
    with _lock_for_writing():
        on_disk = load_corrections(clip, fingerprint)
        if based_on is not None:
            corrections = _merge(based_on, corrections, on_disk)
        stored = _Stored(
            format="gaitviewer-corrections",
            version=VERSION,
            fingerprint=fingerprint,
            saved=datetime.now(UTC),
            corrections=corrections,
        )
        try:
            if not clip.exists():
                raise GaitviewerError(f"{clip}: The clip has been moved.")
            _keep_if_of_other_footage(path, fingerprint)
            _write(path, stored)
        except GaitviewerError:
            _write(spare_path, stored.model_copy(update={"only_copy": True}), private=True)
            return Saved(spare_path, False, corrections)
        with suppress(GaitviewerError):
            _write(spare_path, stored, private=True)
        return Saved(path, True, corrections)


def correction_files(clip: Path) -> list[Path]:
    """Return every copy of a clip's corrections, for deleting them with it."""
    beside = corrections_path(clip)
    with suppress(GaitviewerError):
        if stored := _read(beside):
            return [beside, _spare_path(stored.fingerprint)]
    return [beside]


def set_aside(file: Path) -> Path:
    """Rename an unreadable corrections file, so that its clip opens again, and say what it is now called."""
    kept = next(name for n in count(1) if not (name := file.with_name(f"{file.name}.kept{n}")).exists())
    try:
        return file.rename(kept)
    except OSError as error:
        raise GaitviewerError(f"{file}: The file cannot be renamed ({error.strerror}).") from error


def _spare_path(fingerprint: str) -> Path:
    return data_folder() / "corrections" / f"{fingerprint}.json"


def _read(path: Path) -> _Stored | None:
    if not os.path.isfile(path):  # noqa: PTH113  unlike Path's, it takes a name that is too long as absent
        return None
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
        content = json.loads(path.read_bytes())
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise UnreadableCorrectionsError(
                f"{path}: These corrections were saved by a newer version of gaitviewer. Update it to open them.", path
            )
        return _Stored.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'the whole'}: {first['msg']}"
    except (OSError, ValueError, RecursionError) as error:
        cause = str(error)
    raise UnreadableCorrectionsError(
        f"{path}: The corrections file is damaged ({cause}). It is kept as it is; mend it or move it away to go on.",
        path,
    )


def _write(path: Path, stored: _Stored, private: bool = False) -> None:
    text = stored.model_dump_json(indent=1, exclude_defaults=True).encode() + b"\n"
    if len(text) > MAX_FILE_BYTES:
        raise GaitviewerError(f"{path}: The corrections would take more than {MAX_FILE_BYTES // 1_000_000} MB.")
    with atomic_write(path, private) as draft:
        draft.write_bytes(text)


def _find_orphan(folder: Path, fingerprint: str) -> _Stored | None:
    """Return a file of this footage that kept the clip's earlier name, and of which this computer has no spare."""
    with suppress(OSError):
        names = set(os.listdir(folder))  # noqa: PTH208  data sets have thousands of clips to a folder
        for name in sorted(n for n in names if n.endswith(SUFFIX) and n.removesuffix(SUFFIX) not in names):
            with suppress(UnreadableCorrectionsError):
                if (stored := _read(folder / name)) and stored.fingerprint == fingerprint:
                    return stored
    return None


def _keep_if_of_other_footage(path: Path, fingerprint: str) -> None:
    """Save a spare of the file if it belongs to an earlier clip of the same name."""
    earlier = _read(path)
    if earlier and earlier.fingerprint != fingerprint:
        spare = _read(_spare_path(earlier.fingerprint))
        if spare is None or spare.saved < earlier.saved:
            _write(_spare_path(earlier.fingerprint), earlier, private=True)


def _merge(base: Corrections, mine: Corrections, theirs: Corrections) -> Corrections:
    """Return both sets of changes to `base`. Where both changed one value, mine holds."""
    if theirs == base:
        return mine
    merged = {}
    for name, own in mine:
        before, other = getattr(base, name), getattr(theirs, name)
        if isinstance(own, tuple):
            added = [item for item in own if item not in before]
            merged[name] = (*(i for i in other if i not in added and (i in own or i not in before)), *added)
        else:
            merged[name] = other if own == before else own
    return Corrections.model_validate(merged)


@contextmanager
def _lock_for_writing() -> Iterator[None]:
    """Keep two windows from reading and writing at once. Without a usable data folder, saving still goes ahead."""
    from filelock import FileLock

    folder = data_folder() / "corrections"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / "lock", timeout=_LOCK_WAIT_S))
        yield
