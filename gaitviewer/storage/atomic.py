"""Writing a file so that a crash or a full disk leaves either the old one or the new one, never a part."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaitviewer.errors import GaitviewerError

OWNER_ONLY_FILE, OWNER_ONLY_FOLDER = 0o600, 0o700


@contextmanager
def atomic_write(path: Path, private: bool = False, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden draft's path to write to, which becomes `path` if the block ends without an error.

    The folder is made if need be. A `private` file can be read by its owner only. A `durable` one is on the
    disk when the block ends, and so outlives a power cut.
    """
    draft = path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}")
    try:
        path.parent.mkdir(OWNER_ONLY_FOLDER if private else 0o777, parents=True, exist_ok=True)
        draft.touch(OWNER_ONLY_FILE if private else 0o666, exist_ok=False)
        yield draft
        if durable:
            _flush(draft, os.O_RDWR)
        if not private and path.is_file():
            with suppress(OSError):  # a memory stick has no modes
                shutil.copymode(path, draft)
        draft.replace(path)
        if durable:
            with suppress(OSError):  # Windows cannot open a folder
                _flush(path.parent, os.O_RDONLY)
    except OSError as error:
        raise GaitviewerError(f"{path}: The file cannot be written ({error.strerror or error}).") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
