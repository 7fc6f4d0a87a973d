"""Tidy CSV tables: a row for each frame, stride or event, and a column for each variable."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.common.arrays import Floats
from gaitviewer.common.progress import Progress
from gaitviewer.corrections.entries import HANDLES, SIDES
from gaitviewer.export.files import write_rows
from gaitviewer.export.traces import compute_trace, learn_space
from gaitviewer.gait.quantities import QUANTITIES
from gaitviewer.gait.signals import FEATURES, PAPER_WINDOW, SIGNALS, compute_features, compute_signals
from gaitviewer.gait.strides import CYCLE_PCT
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.sopf.space import DIMENSIONS

_POSE = (
    *(f"{joint}_{axis}" for joint in HANDLES for axis in "xy"),
    "trunk_deg",
    *(f"{side}_{angle}_deg" for angle in ("thigh", "shank", "hip", "knee") for side in SIDES),
)

Rows = Iterable[Sequence[object]]


def write_frames(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    def pose(walk: WalkAnalysis) -> Floats:
        fit = walk.fit
        return np.column_stack(
            [
                *(fit.joints[:, JOINT[joint]] for joint in HANDLES),
                fit.angle_deg("trunk"),
                *(fit.angle_deg(f"{side}_{link}") for link in ("thigh", "shank") for side in SIDES),
                *(flexion(side) for flexion in (fit.hip_deg, fit.knee_deg) for side in SIDES),
                fit.confidence,
            ]
        )

    _write_per_frame(analysis, path, (*_POSE, "confidence"), pose)


def write_signals(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    window = PAPER_WINDOW if analysis.settings.preset == "paper" else None
    columns = (*SIGNALS, *FEATURES)
    _write_per_frame(
        analysis, path, columns, lambda walk: np.hstack([compute_signals(walk.fit), compute_features(walk.fit, window)])
    )


def write_sopf(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    columns = [f"sopf_{number}" for number in range(1, DIMENSIONS + 1)]
    _write_per_frame(analysis, path, columns, lambda walk: compute_trace(walk, learn_space(walk)))


def write_events(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    def rows(walk: WalkAnalysis) -> Rows:
        return [(e.time_s, e.moment, e.side, e.event, int(e.by_hand)) for e in walk.measures.included_events]

    _write_per_walk(analysis, path, ("time_s", "frame", "side", "event", "by_hand"), rows)


def write_strides(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    keys = [quantity.key for quantity in QUANTITIES]

    def rows(walk: WalkAnalysis) -> Iterator[Sequence[object]]:
        for number, stride in enumerate(walk.measures.strides):
            values = [stride.values[key] for key in keys]
            yield number, stride.side, stride.start.time_s, stride.end.time_s, stride.left_out, *values

    _write_per_walk(analysis, path, ("stride", "side", "start_s", "end_s", "left_out", *keys), rows)


def write_cycles(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    def rows(walk: WalkAnalysis) -> Iterator[Sequence[object]]:
        for number, stride in enumerate(walk.measures.strides):
            curves = stride.curves_deg
            for values in np.column_stack([CYCLE_PCT, curves["hip"], curves["knee"], curves["trunk"]]).tolist():
                yield number, stride.side, stride.left_out, *values

    columns = ("stride", "side", "left_out", "cycle_pct", "hip_deg", "knee_deg", "trunk_deg")
    _write_per_walk(analysis, path, columns, rows)


def _write_per_frame(
    analysis: ClipAnalysis, path: Path, columns: Sequence[str], values: Callable[[WalkAnalysis], Floats]
) -> None:
    """A frame that the user excluded keeps its row, with no values."""

    def rows(walk: WalkAnalysis) -> Iterator[Sequence[object]]:
        excluded = walk.fit.excluded
        for index, known in enumerate(np.where(excluded[:, None], np.nan, values(walk)).tolist()):
            yield walk.walk.first_frame + index, float(walk.walk.times_s[index]), *known, int(excluded[index])

    _write_per_walk(analysis, path, ("frame", "time_s", *columns, "excluded"), rows)


def _write_per_walk(
    analysis: ClipAnalysis, path: Path, columns: Sequence[str], rows: Callable[[WalkAnalysis], Rows]
) -> None:
    body = ((number, *row) for number, walk in enumerate(analysis.walks) for row in rows(walk))
    write_rows(path, [("walk", *columns), *body])
