"""A manifest's rows, analysed: each clip once, whatever the number of its rows and of the things asked of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.pipeline.batch import run_jobs
from gaitviewer.pipeline.stages import analyze, analyze_range
from gaitviewer.recognition.evaluation.manifest import Row, overlap_message
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.methods import Describers
from gaitviewer.recognition.outlines import REDRAWN_SOURCE, should_redraw
from gaitviewer.recognition.records import describe
from gaitviewer.settings import Settings
from gaitviewer.storage.gallery_records import WalkLocation

_FIRST_PASS = 0.9  # of the progress shown; few experiments need a second


@dataclass(frozen=True, eq=False)
class Sample:
    row: Row
    signatures: Mapping[str, list[Signature]] = field(default_factory=dict)  # by describer, one for each walk
    footage: Sequence[WalkLocation] = ()
    measured: Sequence[Mapping[str, str]] = ()  # each walk's direction and gait
    source: str | None = None  # of its masks
    error: str | None = None  # why it has no walk


def analyze_rows(rows: Sequence[Row], describers: Describers, settings: Settings, progress: Progress) -> list[Sample]:
    """In the rows' order. Those that the background model outlined are redrawn if the network outlined others."""
    samples = _analyzed(rows, describers, settings, False, scale_progress(progress, 0, _FIRST_PASS))
    if should_redraw(mask_sources(samples.values())):
        again = [sample.row for sample in samples.values() if sample.source == REDRAWN_SOURCE]
        samples |= _analyzed(again, describers, settings, True, scale_progress(progress, _FIRST_PASS, 1))
    return [samples[row.number] for row in rows]


def mask_sources(samples: Iterable[Sample]) -> set[str]:
    return {sample.source for sample in samples if sample.source}


def _analyzed(
    rows: Sequence[Row], describers: Describers, settings: Settings, redraw: bool, progress: Progress
) -> dict[int, Sample]:
    by_clip = defaultdict(list)
    for row in rows:
        by_clip[row.path].append(row)
    work, samples = partial(_samples_of_clip, describers=describers, settings=settings, redraw=redraw), {}
    for outcome in run_jobs({path: partial(work, rows=own) for path, own in by_clip.items()}, progress):
        for sample in outcome.result or [Sample(row, error=outcome.error) for row in by_clip[outcome.path]]:
            samples[sample.row.number] = sample
    return samples


def refuse_copies(source: Path, samples: Sequence[Sample]) -> None:
    """The manifest's own check cannot see that two files are the same footage."""
    enrolled = defaultdict(list)
    for sample in samples:
        for footage in sample.footage if sample.row.role == "gallery" else ():
            enrolled[footage.fingerprint].append((footage, sample.row))
    for sample in samples:
        for footage in sample.footage if sample.row.role == "probe" else ():
            for other, row in enrolled[footage.fingerprint]:
                if footage.shared_frames(other):
                    raise GaitviewerError(f"{source}: {overlap_message(row, sample.row)}")


def _samples_of_clip(
    path: Path, progress: Progress, rows: list[Row], describers: Describers, settings: Settings, redraw: bool
) -> list[Sample]:
    clip = analyze(path, settings, progress=progress).require_walks()
    return [_sample(clip, row, describers, redraw) for row in rows]


def _sample(clip: ClipAnalysis, row: Row, describers: Describers, redraw: bool) -> Sample:
    try:
        walks, signatures = describe(clip, analyze_range(clip, row.first_frame, row.last_frame), describers, redraw)
    except NoWalkError as error:
        return Sample(row, error=str(error))
    footage = [WalkLocation.of(walk.walk, clip.fingerprint) for walk in walks]
    measured = [{"direction": walk.walk.direction, "gait": walk.fit.gait} for walk in walks]
    return Sample(row, signatures, footage, measured, walks[0].walk.source)
