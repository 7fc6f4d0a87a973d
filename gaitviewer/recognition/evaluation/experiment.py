"""An experiment, from a manifest or a data set's folder to its results."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from pathlib import Path

import numpy as np
from natsort import natsorted

from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation.cross_view import run_cross_view
from gaitviewer.recognition.evaluation.datasets import read_dataset
from gaitviewer.recognition.evaluation.manifest import Row, read_manifest
from gaitviewer.recognition.evaluation.results import Evaluation
from gaitviewer.recognition.evaluation.samples import (
    TRAINING_CUES,
    Sample,
    analyze_rows,
    collect_sources,
    refuse_copies,
)
from gaitviewer.recognition.evaluation.studies import get_study
from gaitviewer.recognition.evaluation.trials import run_trial
from gaitviewer.recognition.matchers.training import Training
from gaitviewer.recognition.methods import DEFAULT_METHOD, get_extractors
from gaitviewer.recognition.outlines import explain_mismatch
from gaitviewer.settings import DEFAULTS, Settings

_ANALYSING = 0.8  # of the time


def evaluate(
    source: str | PathLike[str],
    methods: Sequence[str] = (DEFAULT_METHOD,),
    settings: Settings = DEFAULTS,
    studies: Sequence[str] = (),
    progress: Progress = silent,
    train: int = 0,
) -> Evaluation:
    """Train on any train rows, enrol the gallery rows, identify the probe rows, and run any of `studies.STUDIES`.

    With `train`, that many people, the first by name, are trained on and not tested.
    """
    source = Path(source)
    extractors = get_extractors(methods)
    for study in studies:
        extractors |= get_study(study).extractors(methods)
    rows = _set_aside(source, _read_rows(source), train)
    _check_roles(source, rows)
    rows = [row for row in rows if row.role != "train" or DEFAULT_METHOD in methods]
    samples = analyze_rows(rows, extractors, settings, scale_progress(progress, 0, _ANALYSING))
    refuse_copies(source, samples)
    errors = _list_errors(samples)
    enrolled = {sample.row.person for sample in samples if sample.row.role == "gallery" and not sample.error}
    if len(enrolled) < 2:
        who = "only one person's gallery rows hold" if enrolled else "no gallery row holds"
        raise GaitviewerError(f"{source}: {who} a walk. {errors[0]}")
    steps = np.linspace(_ANALYSING, 1, 2 + 2 * len(methods) + len(studies)).tolist()
    shares = (scale_progress(progress, start, end) for start, end in pairwise(steps))
    learning, tested = next(shares), [sample for sample in samples if sample.row.role != "train"]
    training = _learn(source, samples, learning) if len(tested) < len(samples) else None
    results = {
        method: replace(
            run_trial(tested, method, settings.preset, None, next(shares), training),
            cross_view=run_cross_view(tested, method, settings.preset, training, next(shares)),
        )
        for method in methods
    }
    tables = {study: get_study(study).run(tested, methods, settings.preset, next(shares)) for study in studies}
    notes = explain_mismatch(collect_sources(samples))
    if training:
        notes += (f"The combined method was trained on {training.people} other people.",)
        notes += ("The studies do not use that training.",) if studies else ()
    return Evaluation(source, results, tables, errors, notes, training)


def train(
    source: str | PathLike[str], people: int = 0, settings: Settings = DEFAULTS, progress: Progress = silent
) -> tuple[Training, tuple[str, ...]]:
    """Return what `combined` learns from a manifest or a data set's folder, and why any rows could not be used.

    Args:
        source: Its train rows are used or, if it has none, all of its rows.
        people: Use this many people, the first by name, in place of those rows.
        settings: The choices for the analysis.
        progress: Called with the fraction done and a few words.
    """
    source = Path(source)
    rows = _set_aside(source, _read_rows(source), people)
    rows = [row for row in rows if row.role == "train"] or [replace(row, role="train") for row in rows]
    samples = analyze_rows(rows, {}, settings, scale_progress(progress, 0, _ANALYSING))
    return _learn(source, samples, scale_progress(progress, _ANALYSING, 1)), _list_errors(samples)


def _read_rows(source: Path) -> list[Row]:
    return read_dataset(source) if source.is_dir() else read_manifest(source)


def _set_aside(source: Path, rows: list[Row], count: int) -> list[Row]:
    """Return the rows with those of the first `count` people as train rows."""
    people = natsorted({row.person for row in rows})
    if not 0 <= count <= len(people):
        raise GaitviewerError(f"{source}: it has {len(people)} people, so {count} cannot be trained on.")
    chosen = set(people[:count])
    return [replace(row, role="train") if row.person in chosen else row for row in rows]


def _check_roles(source: Path, rows: Sequence[Row]) -> None:
    people = {role: {row.person for row in rows if row.role == role} for role in ("gallery", "probe", "train")}
    for role in ("gallery", "probe"):
        if not people[role]:
            left = " once the training people are set aside" if people["train"] else ""
            raise GaitviewerError(f"{source}: no row has the role “{role}”{left}.")
    if len(people["gallery"]) < 2:
        raise GaitviewerError(
            f"{source}: the gallery holds one person, “{min(people['gallery'])}”, who could only be ranked first. "
            "An experiment needs two or more."
        )
    if shared := people["train"] & (people["gallery"] | people["probe"]):
        raise GaitviewerError(f"{source}: “{min(shared)}” is both trained on and tested. Train on other people.")


def _list_errors(samples: Sequence[Sample]) -> tuple[str, ...]:
    return tuple(f"Row {sample.row.number}: {sample.error}" for sample in samples if sample.error)


def _learn(source: Path, samples: Sequence[Sample], progress: Progress) -> Training:
    walks = [(cues[0], s.row.person) for s in samples for cues in s.signatures.get(TRAINING_CUES, ())]
    try:
        return Training.learn(np.array([cues for cues, _ in walks]), [person for _, person in walks], progress)
    except ValueError as error:
        raise GaitviewerError(f"{source}: {error}") from error
