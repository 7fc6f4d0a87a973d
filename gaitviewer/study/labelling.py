"""Labelling many clips at once. Labels and heights are kept in each clip's corrections, and nowhere else."""

import datetime
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from gaitviewer.corrections.entries import Corrections, Labels
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.corrections_file import load_corrections, save_corrections
from gaitviewer.study.clip_sets import list_clips
from gaitviewer.study.label_text import fold, parse_date, parse_height_m, read_path_labels, tidy
from gaitviewer.video.opening import open_clip

Changes = Mapping[str, Any]  # by the fields of `Labels`, and "height_m"; values may be text as typed


class StoredClip(NamedTuple):
    fingerprint: str
    corrections: Corrections

    @classmethod
    def read(cls, path: Path) -> "StoredClip":
        with open_clip(path) as clip:
            return cls(clip.fingerprint, load_corrections(path, clip.fingerprint))


def label_clips(paths: Iterable[str | PathLike[str]], pattern: str | None = None, **labels: Any) -> dict[Path, Labels]:
    """Store labels with these clips' corrections, and return each clip's. Nothing is stored if any is refused.

    Args:
        paths: Clips, folders of clips or study files.
        pattern: Takes labels from the end of each path, such as "{person}/{date}/*" or "{person}_{condition}".
        labels: `person`, `date`, `condition`, `examiner`, `notes`, `age_group` or `height_m`. "" removes one.
    """
    stored = {path: StoredClip.read(path) for path in list_clips(paths)}
    before = {path: clip.corrections for path, clip in stored.items()}
    after = before | apply_labels(before, plan_changes(stored, pattern, labels))
    for path, clip in stored.items():
        if after[path] != before[path]:
            save_corrections(path, clip.fingerprint, after[path], based_on=before[path])
    return {path: corrections.labels for path, corrections in after.items()}


def plan_changes(paths: Iterable[Path], pattern: str | None, typed: Changes) -> dict[Path, Changes]:
    """Return each clip's changes, checked. What is typed holds over what the pattern finds."""
    typed, changes = _parse(typed), dict[Path, Changes]()
    for path in paths:
        found = read_path_labels(path, pattern) if pattern else {}
        try:
            changes[path] = _parse({key: text for key, text in found.items() if key not in typed}) | typed
        except GaitviewerError as error:
            raise GaitviewerError(f"{path}: {error}") from error
    return changes


def apply_labels(clips: Mapping[Path, Corrections], changes: Mapping[Path, Changes]) -> dict[Path, Corrections]:
    """Return the corrections that change, with each person's height passed on to their other clips."""
    after = dict(clips)
    for path, change in changes.items():
        labels = clips[path].labels.changed(**{key: value for key, value in change.items() if key != "height_m"})
        after[path] = clips[path].changed(labels=labels, height_m=change.get("height_m", clips[path].height_m))
    measured = {path for path, change in changes.items() if "height_m" in change}
    if len({fold(after[path].labels.person) for path in measured if after[path].height_m} - {""}) > 1:
        raise GaitviewerError("These clips are of several people. Give a height to one person's clips at a time.")
    shared = {
        path: after[path].changed(height_m=_find_height(path, clips, after, measured))
        for path in after.keys() - measured
        if after[path].labels.person
    }
    return {path: new for path, new in (after | shared).items() if new != clips[path]}


def _find_height(
    path: Path, before: Mapping[Path, Corrections], after: Mapping[Path, Corrections], measured: set[Path]
) -> float | None:
    """Return a clip's height in the light of its person's others. Another day's stays, since children grow."""
    own = after[path]
    person, date = fold(own.labels.person), own.labels.date
    others = [p for p, each in after.items() if p != path and each.height_m and fold(each.labels.person) == person]
    if same_day := [other for other in others if other in measured and after[other].labels.date == date]:
        return after[same_day[0]].height_m
    if own.height_m:  # it is somebody else's if the clip has just passed to a person who is known
        was = fold(before[path].labels.person)
        others = [o for o in others if was not in ("", person) and fold(before[o].labels.person) == person]

    def count_days_apart(other: Path) -> int:
        return abs((after[other].labels.date or datetime.date.min) - (date or datetime.date.min)).days

    return after[min(others, key=count_days_apart)].height_m if others else own.height_m


def _parse(typed: Changes) -> dict[str, Any]:
    readers: dict[str, Any] = {
        "date": parse_date,
        "height_m": parse_height_m,
        "notes": str.strip,
        "age_group": lambda text: fold(text) or None,
    }
    parsed = {key: readers.get(key, tidy)(value) if isinstance(value, str) else value for key, value in typed.items()}
    try:
        Corrections(height_m=parsed.get("height_m"))
        Labels(**{key: value for key, value in parsed.items() if key != "height_m"})
    except ValidationError as error:
        first = error.errors()[0]
        raise GaitviewerError(f"The label “{first['loc'][0]}” is refused: {first['msg']}.") from error
    return parsed
