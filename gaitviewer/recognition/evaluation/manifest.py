"""The table that says which clips are the gallery and which are the probes."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gaitviewer.errors import GaitviewerError

Role = Literal["gallery", "probe", "train"]

MAX_ROWS = 100_000  # CASIA B, the largest set that the app lays out, has 13,640 sequences
_MAX_BYTES = 50_000_000
_MOST_TITLE_LINES = 50
_SEPARATORS = ",;\t|"
_REQUIRED = ("path", "person", "role")
_KNOWN = (*_REQUIRED, "condition", "first_frame", "last_frame")
_ROLES: dict[str, Role] = {"gallery": "gallery", "probe": "probe", "train": "train"}
_NO_CONDITION = "all"
# A spreadsheet may write 12 as 12.0 or 12,00. Three zeros could as well be thousands.
_FRAME = re.compile(r"\+?([0-9]{1,9})([.,]0{1,2})?")


@dataclass(frozen=True)
class Row:
    """One sample: whatever walks lie in a range of a clip."""

    written_path: str
    path: Path
    person: str
    role: Role
    condition: str = _NO_CONDITION
    first_frame: int | None = None
    last_frame: int | None = None
    covariates: Mapping[str, str] = field(default_factory=dict)
    number: int = 0  # as a spreadsheet or an editor counts them


def read_manifest(path: Path) -> list[Row]:
    try:
        rows = [_parse_row(path.parent, number, cells) for number, cells in _read_records(_read_text(path))]
        _check_spelling(rows)
        _check_overlap(rows)
        if not rows:
            raise GaitviewerError("it has no rows below its header.")
    except GaitviewerError as error:
        raise GaitviewerError(f"{path}: {error}") from error
    return rows


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise GaitviewerError(f"a manifest may be {_MAX_BYTES // 10**6} MB at most.")
        return unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
    except OSError as error:
        raise GaitviewerError(f"the manifest cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise GaitviewerError("this is not UTF-8 text. Save the manifest as “CSV UTF-8”.") from error


def _read_records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the rows below the header that are not empty or comments, with their numbers."""
    header_line, separator, names = _find_header(text)
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise GaitviewerError(f"the header names the column “{repeated[0]}” twice.")
    reader = csv.reader(io.StringIO(text).readlines()[header_line:], delimiter=separator, skipinitialspace=True)
    try:
        for count, raw in enumerate(reader):
            number, cells = header_line + reader.line_num, [cell.strip() for cell in raw]
            if count >= MAX_ROWS:
                raise GaitviewerError(f"a manifest may have {MAX_ROWS} rows at most.")
            is_comment = bool(cells) and cells[0].startswith("#") and not _ROLES.keys() & map(str.lower, cells)
            if not any(cells) or is_comment or list(map(_normalise_column, cells)) == names:
                continue
            if any(cells[len(names) :]):
                raise GaitviewerError(f"row {number} has more cells than the header. Quote any with “{separator}”.")
            yield number, {name: cell for name, cell in zip(names, cells, strict=False) if name}
    except csv.Error as error:
        raise GaitviewerError(f"row {header_line + reader.line_num} cannot be read ({error}).") from error


def _find_header(text: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])
            names = list(map(_normalise_column, cells))
            if set(_REQUIRED) <= set(names):
                return number, separator, names
    raise GaitviewerError("no header was found. A manifest is a CSV with the columns path, person and role.")


def _normalise_column(cell: str) -> str:
    letters = re.sub(r"[\W_]", "", cell).lower()
    return next((name for name in _KNOWN if name.replace("_", "") == letters), cell.strip().lower())


def _parse_row(folder: Path, number: int, cells: Mapping[str, str]) -> Row:
    for name in _REQUIRED:
        if not cells.get(name):
            raise GaitviewerError(f"row {number} has no {name}.")
    role = _ROLES.get(cells["role"].lower())
    if role is None:
        raise GaitviewerError(f"row {number} has the role “{cells['role']}”. A role is gallery, probe or train.")
    try:
        path = (folder / cells["path"].replace("\\", "/")).resolve(strict=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise GaitviewerError(
            f"row {number} names “{cells['path']}”, which is not there. Paths start from the manifest's folder."
        ) from error
    first, last = (_parse_frame(number, name, cells.get(name, "")) for name in ("first_frame", "last_frame"))
    if first is not None and last is not None and last < first:
        raise GaitviewerError(f"row {number} ends at frame {last}, before it starts at {first}.")
    covariates = {name: cell for name, cell in cells.items() if name not in _KNOWN}
    condition = cells.get("condition") or _NO_CONDITION
    return Row(cells["path"], path, cells["person"], role, condition, first, last, covariates, number)


def _parse_frame(number: int, column: str, cell: str) -> int | None:
    if not cell:
        return None
    if not (found := _FRAME.fullmatch(cell)):
        raise GaitviewerError(f"row {number} has the {column} “{cell}”. Write a frame number in plain digits.")
    return int(found[1])


def _check_spelling(rows: Sequence[Row]) -> None:
    """Refuse “Ada” beside “ada”, or “007” beside “7”, which would make a member of the gallery a stranger."""
    for column in ("person", "condition"):
        first_seen: dict[str, Row] = {}
        for row in rows:
            value = getattr(row, column)
            other = first_seen.setdefault(" ".join(value.casefold().split()).lstrip("0"), row)
            if getattr(other, column) != value:
                raise GaitviewerError(
                    f"row {other.number} has the {column} “{getattr(other, column)}” and row {row.number} “{value}”. "
                    "Spell them alike, or plainly apart."
                )


def _check_overlap(rows: Sequence[Row]) -> None:
    by_clip = defaultdict(list)
    for row in rows:
        by_clip[row.path].append(row)
    for same_clip in by_clip.values():
        reaches: dict[Role, tuple[float, Row]] = {}  # the row of each role that ends last so far
        for row in sorted(same_clip, key=lambda row: row.first_frame or 0):
            for role, (end, other) in reaches.items():
                if role != row.role and end >= (row.first_frame or 0):
                    raise GaitviewerError(explain_overlap(other, row))
            end = float("inf") if row.last_frame is None else row.last_frame
            if row.role not in reaches or end > reaches[row.role][0]:
                reaches[row.role] = end, row


def explain_overlap(one: Row, other: Row) -> str:
    first, second = sorted((one.number, other.number))
    roles = "training and the test" if "train" in (one.role, other.role) else "gallery and among the probes"
    return (
        f"rows {first} and {second} put the same frames of “{one.written_path}” in the {roles}. "
        "A walk must not be matched with itself."
    )
