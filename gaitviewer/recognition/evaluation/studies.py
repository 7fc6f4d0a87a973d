"""The two papers' own studies, on any experiment's samples."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline.stages import analyze_walk
from gaitviewer.recognition.evaluation.anova import run_anova
from gaitviewer.recognition.evaluation.manifest import Row
from gaitviewer.recognition.evaluation.results import SD_SUFFIX, Study
from gaitviewer.recognition.evaluation.samples import Sample
from gaitviewer.recognition.evaluation.trials import run_trial
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.matchers.frames import AnyWalk, get_walk
from gaitviewer.recognition.matchers.hmm import split_cycles
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.recognition.methods import Extractors, compute_signature, get_extractors
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_WIDTH, Walk
from gaitviewer.video.pictures import Pictures

_DRAWS = 20  # of people for each gallery size, as in the five-link paper
_GALLERY_SIZES = (2, 5, 10, 25, 50, 100)
_HEIGHTS_PX = (48, 32, 24, 16)
_HEELS_TOGETHER = 0.5  # the step phase halfway between the legs' widest spreads


class StudyPlan(NamedTuple):
    label: str
    extractors: Callable[[Sequence[str]], Extractors]  # what it needs of each walk, given the experiment's methods
    run: Callable[[Sequence[Sample], Sequence[str], Preset, Progress], Study]


def _rank1(samples: Sequence[Sample], method: str, preset: Preset, extractor: str | None = None) -> float | None:
    return run_trial(samples, method, preset, extractor).overall.rank1


def _run_single_frame(samples: Sequence[Sample], methods: Sequence[str], preset: Preset, progress: Progress) -> Study:
    progress(0, "Identifying from single frames")
    gallery = [sample for sample in samples if sample.row.role == "gallery"]
    names = [sample.row.person for sample in gallery for _ in sample.list_usable("sopf")]
    walks = [signature for sample in gallery for signature in sample.list_usable("sopf")]
    if not walks:
        raise GaitviewerError("The single-frame control needs gallery walks whose steps can be counted.")
    matcher = SopfMatcher(walks, np.unique(names, return_inverse=True)[1], preset)

    def embed_heels_together(walk: Signature) -> Floats:
        return matcher.embed(walk[np.argmin(np.abs(walk[:, 0] % 1 - _HEELS_TOGETHER)), 1:])

    enrolled, members = np.concatenate(list(map(embed_heels_together, walks))), {s.row.person for s in gallery}

    def is_right(probe: Sample) -> bool:
        distances = np.square(enrolled - embed_heels_together(probe.list_usable("sopf")[0])).sum(axis=1)
        return names[int(distances.argmin())] == probe.row.person

    probes = [sample for sample in samples if sample.row.role == "probe" and sample.row.person in members]
    right = [bool(probe.list_usable("sopf")) and is_right(probe) for probe in probes]
    return Study(
        "Single-frame control",
        "The SoPF from the one frame with the heels together, which shows build and clothes but no gait. "
        "Both rows use the same space, trained on the gallery's whole walks.",
        ("Probe", "Rank-1"),
        (("one frame", float(np.mean(right)) if right else None), ("whole walk", _rank1(samples, "sopf", preset))),
    )


def _run_gallery_size(samples: Sequence[Sample], methods: Sequence[str], preset: Preset, progress: Progress) -> Study:
    people = sorted({sample.row.person for sample in samples if sample.row.role == "gallery" and not sample.error})
    sizes = [size for size in _GALLERY_SIZES if size < len(people)] + [len(people)]
    random, rows = np.random.default_rng(0), []
    for number, size in enumerate(sizes):
        draws = {frozenset(random.choice(people, size, replace=False).tolist()) for _ in range(_DRAWS)}
        rates: dict[str, list[float]] = {method: [] for method in methods}
        for drawn in sorted(draws, key=sorted):
            progress(number / len(sizes), f"Trying galleries of {size} people")
            chosen = [sample for sample in samples if sample.row.person in drawn]
            for method in methods if any(sample.row.role == "probe" for sample in chosen) else ():
                rates[method].append(_rank1(chosen, method, preset) or 0)
        means = [float(np.mean(rate)) if rate else None for rate in rates.values()]
        rows.append(
            (size, *means, *(float(np.std(rate, ddof=1)) if len(rate) > 1 else None for rate in rates.values()))
        )
    columns = ("People", *methods, *(method + SD_SUFFIX for method in methods))
    note = f"The mean and standard deviation over up to {_DRAWS} random draws of people, each learnt afresh."
    return Study("Rank-1 against gallery size", note, columns, tuple(rows), is_curve=True)


def _coarse_signature(analysis: AnyWalk, method: str, height_px: int) -> Signature:
    return compute_signature(_coarsen(analysis, height_px), method)


@lru_cache(maxsize=1)  # each method asks in turn
def _coarsen(analysis: AnyWalk, height_px: int) -> AnyWalk:
    small = (round(CROP_WIDTH * height_px / BODY_PX), round(CROP_HEIGHT * height_px / BODY_PX))

    def coarse(crop: Pixels) -> Pixels:
        return cv2.resize(cv2.resize(crop, small, interpolation=cv2.INTER_AREA), (CROP_WIDTH, CROP_HEIGHT))

    walk = get_walk(analysis)
    pictures = walk.pictures and Pictures.of(map(coarse, walk.pictures))
    walk = replace(walk, masks=np.stack(list(map(coarse, walk.masks))), pictures=pictures, landmarks=None)
    return walk if isinstance(analysis, Walk) else analyze_walk(walk, analysis.corrections, analysis.settings)


def _get_coarse_extractors(methods: Sequence[str]) -> Extractors:
    return {f"{m} {px}": partial(_coarse_signature, method=m, height_px=px) for px in _HEIGHTS_PX for m in methods}


def _run_resolution(samples: Sequence[Sample], methods: Sequence[str], preset: Preset, progress: Progress) -> Study:
    rows = [(BODY_PX, *(_rank1(samples, method, preset) for method in methods))]
    for number, height_px in enumerate(_HEIGHTS_PX):
        progress(number / len(_HEIGHTS_PX), f"Identifying people {height_px} pixels tall")
        rows.append((height_px, *(_rank1(samples, method, preset, f"{method} {height_px}") for method in methods)))
    note = "The crops of gallery and probes are reduced and fitted again. Finding the walker is not made harder."
    return Study("Rank-1 against resolution", note, ("Body height (px)", *methods), tuple(rows[::-1]), is_curve=True)


def _run_cycle_split(samples: Sequence[Sample], methods: Sequence[str], preset: Preset, progress: Progress) -> Study:
    progress(0, "Splitting cycles at random")
    members = {sample.row.person for sample in samples if sample.row.role == "gallery"}
    cycles: dict[str, list[tuple[Row, Signature]]] = defaultdict(list)
    for sample in samples:
        for walk in sample.list_usable("hmm") if sample.row.person in members else ():
            cycles[sample.row.person] += [(sample.row, cycle) for cycle in split_cycles(walk)]
    random, split = np.random.default_rng(0), []
    for own in cycles.values():
        for place, (row, cycle) in zip(random.permutation(len(own)), own, strict=True):
            split.append(Sample(replace(row, role="probe" if place < len(own) // 4 else "gallery"), {"hmm": [cycle]}))
    shared = _rank1(split, "hmm", preset) if any(sample.row.role == "probe" for sample in split) else None
    return Study(
        "Random 3:1 split of cycles",
        "The five-link paper's protocol, with the HMM. It shares walks between training and test, so it flatters "
        "a method and is not comparable with any other figure here.",
        ("Protocol", "Rank-1"),
        (("single cycles, walks shared", shared), ("walks kept apart", _rank1(samples, "hmm", preset))),
    )


STUDIES = {
    "anova": StudyPlan("ANOVA of distances", lambda _: get_extractors(["sopf"]), run_anova),
    "single-frame": StudyPlan("Single-frame control", lambda _: get_extractors(["sopf"]), _run_single_frame),
    "gallery-size": StudyPlan("Rank-1 against gallery size", get_extractors, _run_gallery_size),
    "resolution": StudyPlan("Rank-1 against resolution", _get_coarse_extractors, _run_resolution),
    "cycle-split": StudyPlan("Random 3:1 split of cycles", lambda _: get_extractors(["hmm"]), _run_cycle_split),
}


def get_study(study: str) -> StudyPlan:
    if study not in STUDIES:
        raise GaitviewerError(f"There is no study “{study}”. Choose from {', '.join(STUDIES)}.")
    return STUDIES[study]
