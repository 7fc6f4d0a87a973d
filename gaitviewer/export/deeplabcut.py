"""Joints as DeepLabCut writes them, which most pose tools read."""

from pathlib import Path

import numpy as np

from gaitviewer.biped.figure import JOINTS
from gaitviewer.common.arrays import Floats
from gaitviewer.common.progress import Progress
from gaitviewer.export.files import write_rows
from gaitviewer.pipeline.analysis import ClipAnalysis

_COORDS = ("x", "y", "likelihood")


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write a row for every frame of the clip. A second person in view gets `hip_2` and so on."""
    people = _assign_individuals(analysis)
    parts = [f"{joint}_{number + 1}" if number else joint for number in range(len(people)) for joint in JOINTS]
    header = [
        ["scorer", *["gaitviewer"] * len(parts) * len(_COORDS)],
        ["bodyparts", *(part for part in parts for _ in _COORDS)],
        ["coords", *_COORDS * len(parts)],
    ]
    values = np.hstack(people).reshape(len(analysis.times_s), -1)
    write_rows(path, [*header, *([frame, *row] for frame, row in enumerate(values.tolist()))])


def _assign_individuals(analysis: ClipAnalysis) -> list[Floats]:
    """Return (frames, joints, 3) for as many people as are ever in view together."""
    people: list[Floats] = []
    free_from: list[int] = []
    for analysed in analysis.walks:
        fit, first = analysed.fit, analysed.first_frame
        place = next((place for place, frame in enumerate(free_from) if frame <= first), len(people))
        if place == len(people):
            people.append(np.full((len(analysis.times_s), len(JOINTS), len(_COORDS)), np.nan))
            free_from.append(0)
        free_from[place] = first + len(fit)
        rows = people[place][first : free_from[place]]
        rows[..., :2], rows[..., 2] = fit.seen_joints, fit.confidence[:, None]
        rows[fit.excluded] = np.nan
    return people
