"""One table for a batch, with a row for each walk."""

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from gaitviewer.corrections.entries import Labels
from gaitviewer.export.file_names import name_clip
from gaitviewer.export.files import format_cell, write_rows
from gaitviewer.export.record import count_corrections
from gaitviewer.gait.quantities import QUANTITIES
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.skeleton import SIDES
from gaitviewer.storage.atomic import atomic_write

Row = dict[str, object]

_WALK = ("walk", "first_frame", "last_frame", "direction", "gait", "view_deg", "source", "height_m", "corrections")
_COLUMNS = (
    *("name", "path", *_WALK, "strides", "strides_left_out", "backwards", *Labels.model_fields),
    *(
        f"{quantity.key}{part}"
        for quantity in QUANTITIES
        for part in ("", "_sd", "_left", "_right", "_asymmetry_pct")[: 5 if quantity.has_asymmetry else 4]
    ),
    *("doubts", "notes", "error"),
)


def write_summary(analyses: Iterable[ClipAnalysis], path: str | PathLike[str]) -> None:
    """Write one CSV with a row for each walk.

    Args:
        analyses: The clips' analyses. One without a walk gets a row that says why.
        path: The file, which is replaced if it exists.
    """
    write_summary_rows([row for analysis in analyses for row in summarize_walks(analysis)], Path(path))


def write_summary_rows(rows: Iterable[Row], path: Path) -> None:
    with atomic_write(path) as draft:
        write_rows(draft, [_COLUMNS, *([row.get(column) for column in _COLUMNS] for row in rows)])


def summarize_walks(analysis: ClipAnalysis, name: str | None = None) -> list[Row]:
    """Return a row for each walk, or one that says why there is none."""
    clip: Row = {"name": name or name_clip(analysis.path), "path": str(analysis.path)}
    clip |= dict(analysis.corrections.labels)
    rows = []
    for number, analysed in enumerate(analysis.walks):
        walk, measures = analysed.walk, analysed.measures
        height_m = measures.scale and measures.scale.height_m
        about = (walk.first_frame, walk.last_frame, walk.direction, measures.gait, float(walk.view_deg), walk.source)
        row = clip | dict(zip(_WALK, (number, *about, height_m, count_corrections(analysed.corrections)), strict=True))
        counted = len(measures.counted())
        row |= {
            "strides": counted,
            "strides_left_out": len(measures.strides) - counted,
            "backwards": int(measures.backwards),
            "doubts": "; ".join(analysed.doubts),
            "notes": " ".join(analysis.notes),
        }
        for summary in map(measures.summary, QUANTITIES):
            key = summary.quantity.key
            row |= {key: summary.both.mean, f"{key}_sd": summary.both.sd, f"{key}_asymmetry_pct": summary.asymmetry_pct}
            row |= {f"{key}_{side}": getattr(summary, side).mean for side in SIDES}
        rows.append(row)
    return rows or [clip | {"error": " ".join(analysis.notes)}]


def choose_summary_path(folder: Path) -> Path:
    """Return `summary.csv`, with a number if a file of that name is not an earlier summary."""
    start = ",".join(_COLUMNS[:4]).encode()
    paths = (folder / f"summary{f'-{number}' if number > 1 else ''}.csv" for number in itertools.count(1))
    return next(path for path in paths if not path.exists() or (path.is_file() and path.read_bytes().startswith(start)))


def update_summary(rows: Sequence[Row], folder: Path) -> None:
    """Put these clips' new rows in place of their old ones, if the folder holds an earlier summary with any."""
    path, pending = choose_summary_path(folder), defaultdict(list)
    if not path.exists():
        return
    for row in rows:
        pending[format_cell(row["name"])].append({column: format_cell(value) for column, value in row.items()})
    with path.open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        earlier, names = list(csv.DictReader(file)), set(pending)
    if names.intersection(row["name"] for row in earlier):
        merged = [new for row in earlier for new in (pending.pop(row["name"], []) if row["name"] in names else [row])]
        columns = list(dict.fromkeys([*filter(None, earlier[0]), *_COLUMNS]))  # the user may have added some
        with (
            atomic_write(path) as draft,
            draft.open("w", newline="", encoding="utf-8", errors="surrogateescape") as out,
        ):
            writer = csv.DictWriter(out, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(merged)
