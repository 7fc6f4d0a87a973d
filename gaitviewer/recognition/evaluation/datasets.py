"""Public data sets as their publishers lay them out, read as if they came with a manifest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from natsort import natsorted

from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation.manifest import MAX_ROWS, Role, Row

_DEEPEST = 4  # person, sequence and view, and one folder round them
# Folders that divide a data set, and the role that each gives. Within "test", the layout or the order decides.
_SPLITS: dict[str, Role | None] = {
    "train": "train",
    "test": None,
    "gallery": "gallery",
    "probe": "probe",
    "query": "probe",
}
_CASIA_B_KINDS = {"nm": "normal", "bg": "bag", "cl": "coat"}
_CASIA_C_KINDS = {"n": "normal", "s": "slow", "q": "fast", "b": "bag"}
_KTH_SCENES = {"1": "outdoor", "2": "zoom", "3": "clothes", "4": "indoor"}

_Place = tuple[Role, str, dict[str, str]]  # role, condition and covariates


def _role(in_gallery: bool) -> Role:
    return "gallery" if in_gallery else "probe"


def _casia_a(name: re.Match[str]) -> _Place:
    side = name["view"] == "00"
    return _role(side and int(name["take"]) <= 2), "side" if side else "oblique", {"view": name["view"]}


def _casia_b(name: re.Match[str]) -> _Place:
    kind = _CASIA_B_KINDS[name["kind"]]
    return _role(kind == "normal" and int(name["take"]) <= 4), kind, {"view": name["view"]}


def _casia_c(name: re.Match[str]) -> _Place:
    kind = _CASIA_C_KINDS[name["kind"]]
    return _role(kind == "normal" and int(name["take"]) <= 1), kind, {}


def _kth(name: re.Match[str]) -> _Place:
    scene, walking = _KTH_SCENES[name["scene"]], name["gait"] == "walking"
    return _role(walking and scene == "outdoor"), scene if walking else name["gait"], {"scene": scene}


# How a sample's path ends, and its place in the experiment.
_LAYOUTS: tuple[tuple[str, Callable[[re.Match[str]], _Place]], ...] = (
    (r"(?P<person>[^/]+)/(?P<view>00|45)_(?P<take>[1-4])", _casia_a),
    (r"(?P<person>[^/]+)/(?P<kind>nm|bg|cl)-(?P<take>\d\d)/(?P<view>\d{3})", _casia_b),
    (r"(?P<person>\d{3})-(?P<kind>nm|bg|cl)-(?P<take>\d\d)-(?P<view>\d{3})\.avi", _casia_b),
    (r"(?P<person>[^/]+)/f(?P<kind>[nsqb])(?P<take>\d\d)", _casia_c),
    (r"(?P<person>person\d+)_(?P<gait>walking|jogging|running)_d(?P<scene>[1-4])(_uncomp)?\.avi", _kth),
)


def read_dataset(folder: Path) -> list[Row]:
    """Return the rows of CASIA A, B or C, KTH, or any set in folders of person/sequence or person/sequence/view."""
    folder = folder.resolve()
    rows = list(_read_published_layout(folder, folder, _DEEPEST)) or _read_opengait_layout(folder)
    if not rows:
        raise GaitviewerError(
            f"{folder}: this folder holds no walks laid out as CASIA A, B or C, KTH or OpenGait's "
            "person/sequence/view or person/sequence folders of pictures. "
            "Unpack any archives in it, or write a manifest."
        )
    if len(rows) > MAX_ROWS:
        raise GaitviewerError(f"{folder}: an experiment may have {MAX_ROWS} samples at most.")
    if not all(splits := [_read_split(row.written_path)[0] == "train" for row in rows]):  # or it is all that there is
        rows = [replace(row, role="train") if is_train else row for row, is_train in zip(rows, splits, strict=True)]
    return [replace(row, number=number) for number, row in enumerate(rows, 1)]


def _read_published_layout(root: Path, folder: Path, depth: int) -> Iterator[Row]:
    for path in natsorted(folder.glob("[!.]*")):
        written = path.relative_to(root).as_posix()
        for ending, place_of in _LAYOUTS:
            if name := re.search(f"(?:^|/){ending}$", written):
                role, condition, covariates = place_of(name)
                yield Row(written, path, name["person"], role, condition, covariates=covariates)
                break
        else:
            if depth > 1 and path.is_dir():
                yield from _read_published_layout(root, path, depth - 1)


def _read_split(written: str) -> tuple[Role | None, list[str]]:
    """Return the role that a path's leading folders give, if any, and the parts below them."""
    role, parts = None, written.split("/")
    while parts and parts[0].lower() in _SPLITS:
        role = _SPLITS[parts.pop(0).lower()] or role
    return role, parts


def _find_sequences(folder: Path, depth: int) -> Iterator[Path]:
    for path in natsorted(path for path in folder.glob("[!.]*") if path.is_dir()):
        if inner := list(_find_sequences(path, depth - 1)) if depth > 1 else []:
            yield from inner
        elif any(path.glob("*.png")):
            yield path


def _read_opengait_layout(root: Path) -> list[Row]:
    """Return rows in which, unless folders say otherwise, each person's first half of sequences is the gallery."""
    rows, sequences = [], defaultdict[str, list[str]](list)
    found = [(path, path.relative_to(root).as_posix()) for path in _find_sequences(root, _DEEPEST + 1)]
    placed = [(path, written, *_read_split(written)) for path, written in found]
    placed = [each for each in placed if len(each[3]) in (2, 3)]
    for person, sequence in dict.fromkeys((parts[0], parts[1]) for *_, parts in placed):
        sequences[person].append(sequence)
    for path, written, role, (person, sequence, *view) in placed:
        if role in (None, "train"):
            role = _role(sequences[person].index(sequence) < len(sequences[person]) / 2)
        rows.append(Row(written, path, person, role, covariates={"view": view[0]} if view else {}))
    return rows
