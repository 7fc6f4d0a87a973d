"""What one corrections file holds, and reading and writing it."""

import json
import os
from pathlib import Path
from typing import Annotated, Final, Literal
from urllib.parse import quote, unquote_to_bytes

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from gaitviewer.corrections.entries import Corrections
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import atomic_write

VERSION: Final = 2
MAX_FILE_BYTES = 20_000_000  # some 30,000 pinned frames

_Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]  # safe as a file's name


class UnreadableCorrectionsError(GaitviewerError):
    """A corrections file that is damaged or too new. Nothing overwrites it; `set_aside` gets it out of the way."""

    def __init__(self, message: str, file: Path | None = None) -> None:
        super().__init__(message)
        self.file = file


class Opening(BaseModel):
    """The footage's first frames, by which it is known when only its end has changed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    frames: int = Field(gt=0)
    fingerprint: _Name


class StoredCorrections(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["gaitviewer-corrections"]
    version: Literal[1, 2]
    fingerprint: _Name
    file_hash: _Name | None = None
    opening: Opening | None = None
    history: _Name | None = None  # the same in each save of one clip, wherever it moves; a copy gets its own
    saved: AwareDatetime
    clip: str | None = None  # in a spare: where the clip was, percent-encoded since a path need not be UTF-8
    only_copy: bool = False
    corrections: Corrections

    @property
    def names(self) -> set[str]:
        """What the footage is called, in either version."""
        return {self.fingerprint, self.file_hash or self.fingerprint}

    @property
    def history_id(self) -> str:
        """In version 1 a file and its spare have only their time in common."""
        return self.history or f"{self.saved:%Y%m%d%H%M%S%f}"

    @property
    def clip_path(self) -> Path | None:
        return Path(os.fsdecode(unquote_to_bytes(self.clip))) if self.clip else None

    def at(self, clip: Path, only_copy: bool = False) -> "StoredCorrections":
        """Return these as the spare of the clip at an absolute path."""
        place = {"clip": quote(os.fsencode(clip), safe="/\\: "), "only_copy": only_copy}
        return self.model_copy(update={"version": VERSION, "history": self.history_id, **place})


def read_stored(path: Path) -> StoredCorrections | None:
    """Return what the file holds, or None if there is no such file."""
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
        return StoredCorrections.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'the whole'}: {first['msg']}"
    except (OSError, ValueError, RecursionError) as error:
        cause = str(error)
    raise UnreadableCorrectionsError(
        f"{path}: The corrections file is damaged ({cause}). It is kept as it is; mend it or move it away to go on.",
        path,
    )


def write_stored(path: Path, stored: StoredCorrections, private: bool = False) -> None:
    text = stored.model_dump_json(indent=1, exclude_defaults=True).encode() + b"\n"
    if len(text) > MAX_FILE_BYTES:
        raise GaitviewerError(f"{path}: The corrections would take more than {MAX_FILE_BYTES // 1_000_000} MB.")
    with atomic_write(path, private) as draft:
        draft.write_bytes(text)
