"""An experiment, from a manifest or a data set's folder to its results."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation.datasets import read_dataset
from gaitviewer.recognition.evaluation.manifest import read_manifest
from gaitviewer.recognition.evaluation.results import Evaluation
from gaitviewer.recognition.evaluation.samples import analyze_rows, collect_sources, refuse_copies
from gaitviewer.recognition.evaluation.studies import get_study
from gaitviewer.recognition.evaluation.trials import run_trial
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
) -> Evaluation:
    """Enrol the gallery rows, identify the probe rows, and run any of `studies.STUDIES`."""
    source = Path(source)
    extractors = get_extractors(methods)
    for study in studies:
        extractors |= get_study(study).extractors(methods)
    rows = read_dataset(source) if source.is_dir() else read_manifest(source)
    samples = analyze_rows(rows, extractors, settings, scale_progress(progress, 0, _ANALYSING))
    refuse_copies(source, samples)
    errors = tuple(f"Row {sample.row.number}: {sample.error}" for sample in samples if sample.error)
    if all(sample.error for sample in samples if sample.row.role == "gallery"):
        raise GaitviewerError(f"{source}: no gallery row holds a walk. {errors[0]}")
    step = (1 - _ANALYSING) / (len(methods) + len(studies))
    shares = (
        scale_progress(progress, _ANALYSING + n * step, _ANALYSING + (n + 1) * step) for n in range(round(1 / step))
    )
    results = {method: run_trial(samples, method, settings.preset, progress=next(shares)) for method in methods}
    tables = {study: get_study(study).run(samples, methods, settings.preset, next(shares)) for study in studies}
    return Evaluation(source, results, tables, errors, explain_mismatch(collect_sources(samples)))
