"""A gallery's SQLite file: its tables, and transactions that turn every failure into a message."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.atomic import OWNER_ONLY_FILE

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"gait")
_WAIT_S = 30  # for another window to finish writing
_OLDEST_SQLITE = (3, 37)  # for STRICT tables

_SCHEMA = (
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT",
    """CREATE TABLE walks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
        clip TEXT NOT NULL, direction TEXT NOT NULL, source TEXT NOT NULL,
        fingerprint TEXT NOT NULL, first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL,
        first_x REAL NOT NULL, last_x REAL NOT NULL, height_px REAL NOT NULL) STRICT""",
    "CREATE INDEX walks_by_person ON walks (person)",
    "CREATE INDEX walks_by_clip ON walks (fingerprint)",
    """CREATE TABLE contents (
        walk INTEGER PRIMARY KEY REFERENCES walks ON DELETE CASCADE,
        corrections TEXT NOT NULL, thumbnail BLOB NOT NULL, crops BLOB NOT NULL) STRICT""",
    """CREATE TABLE signatures (
        walk INTEGER NOT NULL REFERENCES walks ON DELETE CASCADE,
        method TEXT NOT NULL, recipe TEXT NOT NULL, columns INTEGER NOT NULL, checksum INTEGER NOT NULL,
        numbers BLOB NOT NULL, PRIMARY KEY (walk, method)) STRICT""",
    "CREATE TABLE state (revision INTEGER NOT NULL) STRICT",
    "INSERT INTO state VALUES (0)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)

# Made when first needed, since a file of version 1 may lack them and be read-only.
MASK_VERSIONS_TABLE = """CREATE TABLE IF NOT EXISTS mask_versions (
    walk INTEGER PRIMARY KEY REFERENCES walks ON DELETE CASCADE,
    number INTEGER NOT NULL, network TEXT NOT NULL) STRICT"""
LEARNT_TABLE = "CREATE TABLE IF NOT EXISTS learnt (key TEXT NOT NULL, revision INTEGER NOT NULL, arrays BLOB) STRICT"
TRAINING_TABLE = "CREATE TABLE IF NOT EXISTS training (arrays BLOB NOT NULL) STRICT"

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another window or command is using this gallery. Try again when it has finished.",
    sqlite3.SQLITE_FULL: "the disk is full. The gallery is as it was.",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. The gallery is as it was.",
    sqlite3.SQLITE_READONLY: "this gallery or its folder is read-only.",
    sqlite3.SQLITE_CANTOPEN: "this gallery cannot be opened. Check that it is still there and that you may use it.",
    sqlite3.SQLITE_NOTADB: "this is not a gallery, or it is damaged. The file was left as it is.",
}


class ReadOnlyError(GaitviewerError):
    """The gallery can be read but not written just now."""


def build_damage_error(path: Path, cause: object) -> GaitviewerError:
    return GaitviewerError(f"{path}: this gallery is damaged: {cause}. The file was left as it is.")


def open_database(path: Path, create: bool) -> None:
    """Check that the file is a gallery that this release can read. If it is missing or empty, maybe make one."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise GaitviewerError(
            f"{path}: galleries need SQLite 3.37 or newer, and this Python has {sqlite3.sqlite_version}."
        )
    try:
        if create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, OWNER_ONLY_FILE))
        if not path.is_file():
            raise GaitviewerError(f"{path}: there is no such gallery. Enrol someone to make it.")
    except OSError as error:
        raise GaitviewerError(f"{path}: the gallery cannot be made there ({error.strerror}).") from error
    with _connect(path) as database:
        # The first read also rolls back a creation that was killed, which leaves the file empty.
        if database.execute("PRAGMA page_count").fetchone()[0] == 0:
            if not create:
                raise GaitviewerError(f"{path}: this file is empty. Enrol someone to make it a gallery.")
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_schema").fetchone():  # another window may have been first
                with suppress(OSError):  # a memory stick has no modes, and another's file keeps its own
                    path.chmod(OWNER_ONLY_FILE)
                for statement in _SCHEMA:
                    database.execute(statement)
            database.execute("COMMIT")
        _check_version(path, database)


@contextmanager
def transaction(path: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection of its own whose changes are made all or not at all, so that any thread may call it."""
    with _connect(path) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_version(path, database)
        yield database
        database.execute("COMMIT")


def erase_remnants(path: Path) -> None:
    """Rewrite the file. Secure deletion zeroes rows, but not copies left behind when pages were rearranged."""
    with _connect(path) as database:
        database.execute("VACUUM")


def _check_version(path: Path, database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise GaitviewerError(f"{path}: {_CAUSES[sqlite3.SQLITE_NOTADB]}")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise GaitviewerError(
            f"{path}: this gallery is from a newer version of gaitviewer (format {version}). Update to open it."
        )
    if version < 1:
        raise build_damage_error(path, "it has no version")


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        # SQLite takes no host, so a Windows share goes in the path. "rw" makes no file in place of one that was moved.
        parts = urlsplit(path.absolute().as_uri())
        address = f"file://{'//' + parts.netloc if parts.netloc else ''}{parts.path}?mode=rw"
        with closing(sqlite3.connect(address, timeout=_WAIT_S, isolation_level=None, uri=True)) as database:
            for setting in ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF", "cell_size_check = ON"):
                database.execute(f"PRAGMA {setting}")
            # A gallery may come from anyone, and a view or a trigger in it could run for ever.
            if database.execute("SELECT 1 FROM sqlite_schema WHERE type IN ('view', 'trigger')").fetchone():
                raise GaitviewerError(f"{path}: {_CAUSES[sqlite3.SQLITE_NOTADB]}")
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code not in _CAUSES:
            raise build_damage_error(path, error) from error
        unwritable = code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR)
        raise (ReadOnlyError if unwritable else GaitviewerError)(f"{path}: {_CAUSES[code]}") from error
