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
_WIDEST_VIEW_DEG = 45  # from the side; beyond it the app finds no walk
_CASIA_B_KINDS = {"nm": "normal", "bg": "bag", "cl": "coat"}
_CASIA_C_KINDS = {"n": "normal", "s": "slow", "q": "fast", "b": "bag"}
_KTH_SCENES = {"1": "outdoor", "2": "zoom", "3": "clothes", "4": "indoor"}

_Place = tuple[Role, str, dict[str, str]]  # role, condition and covariates


def _role(in_gallery: bool) -> Role:
    return "gallery" if in_gallery else "probe"


def _casia_a(name: re.Match[str]) -> _Place:
    side = name["view"] == "00"
    return _role(side and int(name["take"]) <= 2), "side" if side else "oblique", {"view": name["view"]}


def _casia_b(name: re.Match[str]) -> _Place | None:
    if abs(int(name["view"]) - 90) > _WIDEST_VIEW_DEG:
        return None
    kind = _CASIA_B_KINDS[name["kind"]]
    return _role(kind == "normal" and int(name["take"]) <= 4), kind, {"view": name["view"]}


def _casia_c(name: re.Match[str]) -> _Place:
    kind = _CASIA_C_KINDS[name["kind"]]
    return _role(kind == "normal" and int(name["take"]) <= 1), kind, {}


def _kth(name: re.Match[str]) -> _Place:
    scene, walking = _KTH_SCENES[name["scene"]], name["gait"] == "walking"
    return _role(walking and scene == "outdoor"), scene if walking else name["gait"], {"scene": scene}


# How a sample's path ends, and its place in the experiment.
_LAYOUTS: tuple[tuple[str, Callable[[re.Match[str]], _Place | None]], ...] = (
    (r"(?P<person>[^/]+)/(?P<view>00|45)_(?P<take>[1-4])", _casia_a),
    (r"(?P<person>[^/]+)/(?P<kind>nm|bg|cl)-(?P<take>\d\d)/(?P<view>\d{3})", _casia_b),
    (r"(?P<person>\d{3})-(?P<kind>nm|bg|cl)-(?P<take>\d\d)-(?P<view>\d{3})\.avi", _casia_b),
    (r"(?P<person>[^/]+)/f(?P<kind>[nsqb])(?P<take>\d\d)", _casia_c),
    (r"(?P<person>person\d+)_(?P<gait>walking|jogging|running)_d(?P<scene>[1-4])(_uncomp)?\.avi", _kth),
)


def read_dataset(folder: Path) -> list[Row]:
    """Return the rows of CASIA A, B or C, KTH, or any set in OpenGait's person/sequence/view folders."""
    folder = folder.resolve()
    rows = list(_read_published_layout(folder, folder, _DEEPEST)) or _read_opengait_layout(folder)
    if {row.role for row in rows} != {"gallery", "probe"}:
        raise GaitviewerError(
            f"{folder}: this folder holds no gallery and probes laid out as CASIA A, B or C, KTH or OpenGait's "
            "person/sequence/view folders of pictures. Unpack any archives in it, or write a manifest."
        )
    if len(rows) > MAX_ROWS:
        raise GaitviewerError(f"{folder}: an experiment may have {MAX_ROWS} samples at most.")
    return [replace(row, number=number) for number, row in enumerate(rows, 1)]


def _read_published_layout(root: Path, folder: Path, depth: int) -> Iterator[Row]:
    for path in natsorted(folder.glob("[!.]*")):
        written = path.relative_to(root).as_posix()
        for ending, place_of in _LAYOUTS:
            if name := re.search(f"(?:^|/){ending}$", written):
                if place := place_of(name):
                    yield Row(written, path, name["person"], place[0], place[1], covariates=place[2])
                break
        else:
            if depth > 1 and path.is_dir():
                yield from _read_published_layout(root, path, depth - 1)


def _read_opengait_layout(root: Path) -> list[Row]:
    """Return rows in which the first half of each person's sequences is the gallery."""
    views = [view for view in natsorted(root.glob("[!.]*/[!.]*/[!.]*")) if any(view.glob("*.png"))]
    sequences: dict[str, list[str]] = defaultdict(list)
    for person, sequence in dict.fromkeys(view.parts[-3:-1] for view in views):
        sequences[person].append(sequence)
    rows = []
    for view in views:
        person, sequence, angle = view.parts[-3:]
        role = _role(sequences[person].index(sequence) < len(sequences[person]) / 2)
        rows.append(Row(f"{person}/{sequence}/{angle}", view, person, role, covariates={"view": angle}))
    return rows
