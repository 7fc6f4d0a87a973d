"""The people and walks in a gallery's file. Each call is one transaction, so two windows can share the file."""

import dataclasses
import sqlite3
import unicodedata
import zlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Corrections
from gaitviewer.errors import GaitviewerError
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.gallery_database import (
    LEARNT_TABLE,
    MASK_VERSIONS_TABLE,
    TRAINING_TABLE,
    build_damage_error,
    erase_remnants,
    open_database,
    transaction,
)
from gaitviewer.storage.gallery_records import (
    EnrolledPerson,
    EnrolledWalk,
    MaskVersion,
    SignatureKey,
    WalkLocation,
    WalkRecord,
)
from gaitviewer.storage.stored_walk import decode_walk
from gaitviewer.video.fingerprint import list_names

MAX_NAME_LENGTH = 200
_NUMBER = np.dtype("<f4")
_FIRST_ROW_BITS = 2**63 - 2**32  # of a checksum; SQLite's integers are signed
_WALK_COLUMNS = f"walks.id, name, clip, direction, source, number, network, {', '.join(WalkLocation._fields)}"

_Rows = TypeVar("_Rows")
_PEOPLE_ROWS = TypeAdapter(list[tuple[str, int, int]])
_WALK_ROWS = TypeAdapter(
    list[tuple[int, str, str, str, str, int | None, str | None, str, int, int, float, float, float]]
)
_MASK_ROWS = TypeAdapter(list[tuple[str, int | None, str | None]])
_BYTES = TypeAdapter(bytes)
_CONTENT_ROW = TypeAdapter(tuple[str, bytes])


class GalleryFile:
    def __init__(self, path: str | PathLike[str], create: bool = False) -> None:
        self.path = Path(path)
        open_database(self.path, create)

    def revision(self) -> int:
        """Return a number that changes whenever anyone changes the people or their walks."""
        with transaction(self.path) as database:
            return database.execute("SELECT total(revision) FROM state").fetchone()[0]

    def mask_versions(self) -> list[tuple[str, MaskVersion]]:
        """Return each source and version of masks that the enrolled walks have."""
        with transaction(self.path) as database:
            rows = database.execute(f"SELECT DISTINCT source, number, network FROM {_join_walks(database)}").fetchall()
        return [(row[0], _to_mask_version(*row[1:])) for row in self._typed(_MASK_ROWS, rows)]

    def people(self) -> list[EnrolledPerson]:
        with transaction(self.path) as database:
            rows = database.execute(
                """SELECT name, count(*), min(walks.id) FROM people JOIN walks ON people.id = person
                GROUP BY people.id ORDER BY name COLLATE NOCASE"""
            ).fetchall()
        return [EnrolledPerson(*row) for row in self._typed(_PEOPLE_ROWS, rows)]

    def walks(self, person: str | None = None) -> list[EnrolledWalk]:
        with transaction(self.path) as database:
            if person is None:
                return self._walks(database, "1")
            return self._walks(database, "name = ?", _clean(person))

    def walks_from(self, fingerprint: str) -> list[EnrolledWalk]:
        with transaction(self.path) as database:
            return self._walks_from(database, fingerprint)

    def thumbnail(self, walk_id: int) -> bytes:
        return self._content(walk_id, "thumbnail")[1]

    def corrections(self, walk_id: int) -> Corrections:
        try:
            return Corrections.model_validate_json(self._content(walk_id, "thumbnail")[0])
        except ValidationError as error:
            raise build_damage_error(self.path, f"the corrections of walk {walk_id} cannot be read") from error

    def walk(self, walk_id: int) -> Walk:
        try:
            return decode_walk(self._content(walk_id, "crops")[1])
        except ValueError as error:
            raise build_damage_error(self.path, f"in walk {walk_id}, {error}") from error

    def add(self, person: str, records: Iterable[WalkRecord]) -> list[tuple[EnrolledWalk, bool]]:
        """Store the records that are not there yet. Return each one's enrolled walk, and whether it is new."""
        name, added = _validate_name(person), []
        with transaction(self.path, write=True) as database:
            name = _find_spelling(database, name) or name
            for record in records:
                same_clip = self._walks_from(database, record.location.fingerprint)
                known = [walk for walk in same_clip if walk.location.shared_frames(record.location)]
                enrolled = known[0] if known else insert_walk(database, name, record)
                added.append((dataclasses.replace(enrolled, doubts=record.doubts), not known))
        return added

    def replace(self, walk_id: int, records: Iterable[WalkRecord]) -> None:
        """Put these in the place of a walk, under the same person. The first keeps its id."""
        with transaction(self.path, write=True) as database:
            for old in self._walks(database, "walks.id = ?", walk_id):
                database.execute("DELETE FROM walks WHERE id = ?", (walk_id,))
                for number, record in enumerate(records):
                    insert_walk(database, old.person, record, None if number else walk_id)

    def rename(self, person: str, name: str) -> None:
        person, name = _clean(person), _validate_name(name)
        with transaction(self.path, write=True) as database:
            if (known := _find_spelling(database, name)) not in (None, person):
                raise GaitviewerError(f"{self.path}: someone in this gallery is already named “{known}”.")
            if not database.execute("UPDATE people SET name = ? WHERE name = ?", (name, person)).rowcount:
                raise GaitviewerError(f"{self.path}: nobody in this gallery is named “{person}”.")
            _count_change(database)

    def spell(self, person: str) -> str:
        """Return the name as the gallery has it, or would store it."""
        with transaction(self.path) as database:
            return _find_spelling(database, name := _validate_name(person)) or name

    def move(self, walk_ids: Iterable[int], person: str) -> None:
        """Give these walks to a person who is in the gallery, and erase anyone who is left with none."""
        with transaction(self.path, write=True) as database:
            if (name := _find_spelling(database, _clean(person))) is None:
                raise GaitviewerError(f"{self.path}: nobody in this gallery is named “{person}”.")
            query = "UPDATE walks SET person = (SELECT id FROM people WHERE name = ?) WHERE id = ?"
            database.executemany(query, [(name, walk_id) for walk_id in walk_ids])
            _drop_people_without_walks(database)

    def has_training(self) -> bool:
        with transaction(self.path) as database:
            return _has_table(database, "training") and bool(database.execute("SELECT 1 FROM training").fetchone())

    def training(self) -> bytes | None:
        with transaction(self.path) as database:
            row = _has_table(database, "training") and database.execute("SELECT arrays FROM training").fetchone()
        return self._typed(_BYTES, row[0]) if row else None

    def keep_training(self, arrays: bytes | None) -> None:
        with transaction(self.path, write=True) as database:
            database.execute(TRAINING_TABLE)
            database.execute("DELETE FROM training")
            if arrays:
                database.execute("INSERT INTO training VALUES (?)", (arrays,))
            _count_change(database)

    def remove(self, walk_ids: Iterable[int]) -> None:
        """Erase these walks, and anyone who is left with none."""
        with transaction(self.path, write=True) as database:
            database.executemany("DELETE FROM walks WHERE id = ?", [(walk_id,) for walk_id in walk_ids])
            database.execute("DROP TABLE IF EXISTS learnt")  # it describes them too
            _drop_people_without_walks(database)
        try:
            erase_remnants(self.path)
        except GaitviewerError as error:
            raise GaitviewerError(
                f"{self.path}: the walks were removed and overwritten, but the file could not be rewritten to clear "
                "stray copies of names. The next removal will do so; it needs free space as large as the gallery."
            ) from error

    def signatures(self, keys: Mapping[int, SignatureKey], first_rows: Container[int] = ()) -> dict[int, Floats]:
        """Return the signature with the key given for each walk, where it is stored whole.

        Of the walks in `first_rows`, only the first row is read.
        """
        query = """SELECT rowid, columns, checksum FROM signatures WHERE walk = ? AND method = ? AND recipe = ?
            AND typeof(numbers) = 'blob' AND typeof(checksum) = 'integer' AND typeof(columns) = 'integer'"""
        found = {}
        with transaction(self.path) as database:
            for walk_id, key in keys.items():
                for row, columns, checksum in database.execute(query, (walk_id, *key)):
                    with database.blobopen("signatures", "numbers", row, readonly=True) as blob:
                        wanted = min(columns * _NUMBER.itemsize, len(blob)) if walk_id in first_rows else len(blob)
                        numbers, is_part = blob.read(max(wanted, 0)), wanted < len(blob)
                    if not (checksum ^ _checksum(columns, numbers)) & (_FIRST_ROW_BITS if is_part else -1):
                        found[walk_id] = np.frombuffer(numbers, _NUMBER).reshape(-1, columns)
        return found

    def learnt(self, key: str) -> bytes | None:
        """Return what a method has learnt from the gallery as it is now, if that was kept under this key."""
        with transaction(self.path) as database:
            query = "SELECT arrays FROM learnt WHERE key = ? AND revision = (SELECT revision FROM state)"
            row = _has_table(database, "learnt") and database.execute(query, (key,)).fetchone()
        return row[0] if row and isinstance(row[0], bytes) else None

    def keep_learnt(self, key: str, arrays: memoryview, revision: int) -> None:
        """Store it in place of any other, unless the gallery has changed since `revision`."""
        with transaction(self.path, write=True) as database:
            if database.execute("SELECT 1 FROM state WHERE revision = ?", (revision,)).fetchone():
                database.execute(LEARNT_TABLE)
                database.execute("DELETE FROM learnt")
                query = "INSERT INTO learnt (rowid, key, revision, arrays) VALUES (1, ?, ?, zeroblob(?))"
                database.execute(query, (key, revision, len(arrays)))
                with database.blobopen("learnt", "arrays", 1) as blob:  # binding it would copy it twice
                    blob.write(arrays)

    def keep_signatures(self, walk_id: int, signatures: Mapping[SignatureKey, Floats], revision: int) -> None:
        """Store what was computed again, unless the gallery has changed since `revision`."""
        with transaction(self.path, write=True) as database:
            if database.execute("SELECT 1 FROM state WHERE revision = ?", (revision,)).fetchone():
                _write_signatures(database, walk_id, signatures)

    def _walks(self, database: sqlite3.Connection, condition: str, *values: object) -> list[EnrolledWalk]:
        query = f"SELECT {_WALK_COLUMNS} FROM {_join_walks(database)} WHERE {condition} ORDER BY 1"
        rows = self._typed(_WALK_ROWS, database.execute(query, values).fetchall())
        return [EnrolledWalk(*row[:5], WalkLocation(*row[7:]), _to_mask_version(*row[5:7])) for row in rows]

    def _walks_from(self, database: sqlite3.Connection, fingerprint: str) -> list[EnrolledWalk]:
        """Return the walks of this footage, with its present fingerprint even if they are stored under its earlier."""
        walks = self._walks(database, "fingerprint IN (?, ?)", *list_names(fingerprint))
        return [replace(walk, location=walk.location._replace(fingerprint=fingerprint)) for walk in walks]

    def _content(self, walk_id: int, column: str) -> tuple[str, bytes]:
        with transaction(self.path) as database:
            row = database.execute(f"SELECT corrections, {column} FROM contents WHERE walk = ?", (walk_id,)).fetchone()
        if row is None:
            raise GaitviewerError(f"{self.path}: walk {walk_id} is no longer in this gallery.")
        return self._typed(_CONTENT_ROW, row)

    def _typed(self, kind: TypeAdapter[_Rows], rows: Any) -> _Rows:
        try:
            return kind.validate_python(rows, strict=True)
        except ValidationError as error:
            raise build_damage_error(self.path, "a row holds a value of the wrong type") from error


def insert_walk(
    database: sqlite3.Connection, name: str, record: WalkRecord, walk_id: int | None = None
) -> EnrolledWalk:
    database.execute("INSERT OR IGNORE INTO people (name) VALUES (?)", (name,))
    described = (_clean(record.clip), record.direction, record.source)
    (person,) = database.execute("SELECT id FROM people WHERE name = ?", (name,)).fetchone()
    row = (walk_id, person, *described, *record.location)
    (new_id,) = database.execute(f"INSERT INTO walks VALUES (?{', ?' * 10}) RETURNING id", row).fetchone()
    contents = (new_id, record.corrections, record.thumbnail, record.crops)
    database.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", contents)
    database.execute(MASK_VERSIONS_TABLE)
    database.execute("INSERT INTO mask_versions VALUES (?, ?, ?)", (new_id, *record.mask_version))
    _write_signatures(database, new_id, record.signatures)
    _count_change(database)
    return EnrolledWalk(new_id, name, *described, record.location, record.mask_version)


def _join_walks(database: sqlite3.Connection) -> str:
    """Return SQL for the walks with their people and their masks' versions, which are NULL where none is stored."""
    has_table = _has_table(database, "mask_versions")
    versions = "mask_versions" if has_table else "(SELECT NULL AS walk, NULL AS number, NULL AS network)"
    return f"walks JOIN people ON people.id = person LEFT JOIN {versions} ON walk = walks.id"


def _has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (name,)).fetchone())


def _drop_people_without_walks(database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM people WHERE id NOT IN (SELECT person FROM walks)")
    _count_change(database)


def _to_mask_version(number: int | None, network: str | None) -> MaskVersion:
    return MaskVersion() if number is None else MaskVersion(number, network or "")


def _write_signatures(database: sqlite3.Connection, walk_id: int, signatures: Mapping[SignatureKey, Floats]) -> None:
    for key, signature in signatures.items():
        numbers, columns = signature.astype(_NUMBER).tobytes(), signature.shape[1]
        row = (walk_id, *key, columns, _checksum(columns, numbers), numbers)
        database.execute("INSERT OR REPLACE INTO signatures VALUES (?, ?, ?, ?, ?, ?)", row)


def _checksum(columns: int, numbers: bytes) -> int:
    """Return a CRC-32 of all the numbers, below one of the first row that lets it be read alone."""
    first, rest = np.split(np.frombuffer(numbers, np.uint8), [max(columns * _NUMBER.itemsize, 0)])
    of_first = zlib.crc32(first.data, zlib.crc32(repr(columns).encode()))
    return of_first << 32 & _FIRST_ROW_BITS | zlib.crc32(rest.data, of_first)


def _count_change(database: sqlite3.Connection) -> None:
    database.execute("UPDATE state SET revision = revision + 1")


def _find_spelling(database: sqlite3.Connection, name: str) -> str | None:
    """Return the gallery's spelling of this name. As two people, “Ben” and “ben” would spoil each other's match."""
    names = [str(known) for (known,) in database.execute("SELECT name FROM people")]
    return name if name in names else next((known for known in names if known.casefold() == name.casefold()), None)


def _clean(text: str) -> str:
    """Return one spelling for what looks the same, and nothing that SQLite cannot store."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).strip()


def _validate_name(name: str) -> str:
    name = _clean(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise GaitviewerError(f"A person's name must be one line of 1 to {MAX_NAME_LENGTH} characters.")
    return name
