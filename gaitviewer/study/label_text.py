"""Labels as people type them, and as the names of folders and files give them."""

import datetime
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import HEIGHTS_M

KEYS = ("person", "date", "condition")  # the labels by which clips are grouped and chosen

_HEIGHT = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(c?m)?", re.IGNORECASE)
_DATE_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MOST_WILDCARDS = 6  # in one name; matching takes exponentially longer with each


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(label: object) -> str:
    """Return what labels are matched by, so that “Ada” and “ada ” are one person."""
    return tidy(str(label or "")).casefold()


def parse_height_m(text: str) -> float | None:
    """Return metres from "1.75", "1,75 m" or "175 cm". No person's height in metres is also one in centimetres."""
    if not text.strip():
        return None
    if written := _HEIGHT.fullmatch(text.strip()):
        number, unit = float(written[1].replace(",", ".")), (written[2] or "").lower()
        for name, height_m in (("m", number), ("cm", number / 100)):
            if unit in ("", name) and HEIGHTS_M[0] <= height_m <= HEIGHTS_M[1]:
                return height_m
    raise GaitviewerError(f"“{text}” is not a height from {HEIGHTS_M[0]} to {HEIGHTS_M[1]} m. Try 1.75 or 175 cm.")


def parse_date(text: str) -> datetime.date | None:
    """Return the date in "2025-03-14", "20250314", "14.3.2025" or "14 March 2025", if it can mean only one."""
    if not (text := tidy(text)):
        return None
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)))
    readings = set()
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            readings.add(datetime.datetime.strptime(words, order).date())
    if len(readings) > 1:
        raise GaitviewerError(f"“{text}” could be {' or '.join(map(str, sorted(readings)))}. Write the year first.")
    if not readings:
        raise GaitviewerError(f"“{text}” is not a date. Write it as 2025-03-14.")
    return readings.pop()


def read_path_labels(path: Path, pattern: str) -> dict[str, str]:
    """Return what a pattern such as "{person}/{date}/*" finds in the end of a clip's path, with or without suffix."""
    wanted, path = re.split(r"[/\\]", pattern.strip().strip("/\\")), path.absolute()
    keys = [key.lower() for key in re.findall(r"\{(.*?)\}", pattern)]
    if not keys or len(set(keys)) < len(keys) or not set(keys) <= set(KEYS):
        raise GaitviewerError(f"“{pattern}” must hold {{person}}, {{date}} or {{condition}}, each once at most.")
    expression = re.compile("/".join(map(_translate, wanted)), re.IGNORECASE)
    for name in (path.name if path.is_dir() else path.stem, path.name):
        if found := expression.fullmatch("/".join((*path.parts[:-1], name)[-len(wanted) :])):
            return found.groupdict()
    raise GaitviewerError(f"{path}: Its path does not end like “{pattern}”.")


def _translate(name: str) -> str:
    """Return the regular expression for one name of a pattern."""
    pieces = re.split(r"(\{.*?\}|\*+)", name)
    if len(pieces) // 2 > _MOST_WILDCARDS:
        raise GaitviewerError(f"“{name}” has more than {_MOST_WILDCARDS} labels and stars.")
    pieces[::2] = map(re.escape, pieces[::2])
    for place in range(1, len(pieces), 2):
        key = pieces[place].strip("{}*").lower()
        whole_date = r"\d{4}[-_. ]\d\d?[-_. ]\d\d?|" if key == "date" else ""  # its separators end no label
        pieces[place] = f"(?P<{key}>{whole_date}[^/]+?)" if key else "[^/]*?"
    return "".join(pieces)
