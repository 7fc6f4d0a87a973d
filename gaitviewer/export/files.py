"""Rows of cells that no spreadsheet runs as formulas."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_DECIMALS = 4  # a tenth of a millisecond or millimetre


def format_cell(value: object) -> str:
    """Return a cell's text: empty if unknown, and behind an apostrophe if a spreadsheet would take it for a formula."""
    if isinstance(value, float | np.floating):
        return f"{round(float(value), _DECIMALS):z.10g}" if math.isfinite(value) else ""
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return "" if value is None else str(value)


def write_rows(path: Path, rows: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(map(format_cell, row) for row in rows)
