"""A manifest's rows, analysed: each clip once, whatever the number of its rows and of the things asked of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.pipeline.batch import run_jobs
from gaitviewer.pipeline.stages import analyze, analyze_range, cut_unfitted
from gaitviewer.recognition.evaluation.manifest import Row, explain_overlap
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.matchers.cues import describe_walk
from gaitviewer.recognition.matchers.frames import AnyWalk, get_silhouettes, get_walk
from gaitviewer.recognition.methods import VIEW, Extractors, needs_fit
from gaitviewer.recognition.outlines import choose_resegmented
from gaitviewer.recognition.records import extract_signatures, list_walks
from gaitviewer.settings import Settings
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.gallery_records import WalkLocation

TRAINING_CUES = "training"  # all that is extracted from a train row

_FIRST_PASS = 0.9  # of the progress shown; few experiments need a second


@dataclass(frozen=True, eq=False)
class Sample:
    row: Row
    signatures: Mapping[str, list[Signature]] = field(default_factory=dict)  # by extractor, one for each walk
    locations: Sequence[WalkLocation] = ()
    measured: Sequence[Mapping[str, str]] = ()  # each walk's direction and gait
    source: str | None = None  # of its masks
    error: str | None = None  # why it has no walk

    @property
    def views_deg(self) -> list[float]:
        return [view.item() for view in self.signatures.get(VIEW, ())]

    def list_usable(self, method: str) -> list[Signature]:
        """Return the method's signatures of the walks that it can use."""
        return [signature for signature in self.signatures.get(method, ()) if len(signature)]


def analyze_rows(rows: Sequence[Row], extractors: Extractors, settings: Settings, progress: Progress) -> list[Sample]:
    """Return a sample for each row, in order. Where their masks' sources differ, the network outlines them all."""
    samples = _analyze_clips(rows, extractors, settings, frozenset(), scale_progress(progress, 0, _FIRST_PASS))
    if resegmented := choose_resegmented(collect_sources(samples.values())):
        again = [sample.row for sample in samples.values() if sample.source in resegmented]
        samples |= _analyze_clips(again, extractors, settings, resegmented, scale_progress(progress, _FIRST_PASS, 1))
    return [samples[row.number] for row in rows]


def collect_sources(samples: Iterable[Sample]) -> set[str]:
    return {sample.source for sample in samples if sample.source}


def _analyze_clips(
    rows: Sequence[Row], extractors: Extractors, settings: Settings, resegmented: Set[str], progress: Progress
) -> dict[int, Sample]:
    by_clip = defaultdict(list)
    for row in rows:
        by_clip[row.path].append(row)
    work, samples = partial(_analyze_clip, extractors=extractors, settings=settings, resegmented=resegmented), {}
    for outcome in run_jobs({path: partial(work, rows=own) for path, own in by_clip.items()}, progress):
        for sample in outcome.result or [Sample(row, error=outcome.error) for row in by_clip[outcome.path]]:
            samples[sample.row.number] = sample
    return samples


def refuse_copies(source: Path, samples: Sequence[Sample]) -> None:
    """Raise if a probe is another row's walk under another file name, which the manifest's own check cannot see."""
    enrolled = defaultdict(list)
    for sample in samples:
        for location in sample.locations if sample.row.role != "probe" else ():
            enrolled[location.fingerprint].append((location, sample.row))
    for sample in samples:
        for location in sample.locations if sample.row.role == "probe" else ():
            for other, row in enrolled[location.fingerprint]:
                if location.shared_frames(other):
                    raise GaitviewerError(f"{source}: {explain_overlap(row, sample.row)}")


def _analyze_clip(
    path: Path, progress: Progress, rows: list[Row], extractors: Extractors, settings: Settings, resegmented: Set[str]
) -> list[Sample]:
    fit = any(row.role != "train" for row in rows) and needs_fit(extractors)
    clip = analyze(path, settings, progress=progress, fit=fit)
    list_walks(clip)
    return [
        _build_sample(clip, row, {TRAINING_CUES: _extract_cues} if row.role == "train" else extractors, resegmented)
        for row in rows
    ]


def _extract_cues(walk: AnyWalk) -> Signature:
    return describe_walk(get_silhouettes(walk), with_variation=False).astype(np.float32)


def _build_sample(clip: ClipAnalysis, row: Row, extractors: Extractors, resegmented: Set[str]) -> Sample:
    frames = row.first_frame, row.last_frame
    inside: list[AnyWalk] = [*analyze_range(clip, *frames), *cut_unfitted(clip, *frames)]
    try:
        walks, signatures = extract_signatures(clip, inside, extractors, resegmented)
    except NoWalkError as error:
        return Sample(row, error=str(error))
    locations = [WalkLocation.of(get_walk(walk), clip.fingerprint) for walk in walks]
    measured = [
        {"direction": walk.direction} | ({} if isinstance(walk, Walk) else {"gait": walk.gait}) for walk in walks
    ]
    return Sample(row, signatures, locations, measured, get_walk(walks[0]).source)
