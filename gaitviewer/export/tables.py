"""Tidy CSV tables: a row for each frame, stride or event, and a column for each variable."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.progress import Progress
from gaitviewer.export.files import write_rows
from gaitviewer.gait.signals import FEATURES, PAPER_WINDOW, SIGNALS, export_signals
from gaitviewer.gait.strides import CYCLE_PCT, Curve
from gaitviewer.gait.tables import EVENTS, FRAMES, STRIDES, Rows, list_frame_rows, stack_rows
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.traces import compute_trace, learn_space
from gaitviewer.sopf.space import DIMENSIONS


def write_frames(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _write_per_walk(analysis, path, *FRAMES)


def write_strides(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _write_per_walk(analysis, path, *STRIDES)


def write_events(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    _write_per_walk(analysis, path, *EVENTS)


def write_signals(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    window = PAPER_WINDOW if analysis.settings.preset == "paper" else None
    columns = (*SIGNALS, *FEATURES)
    _write_per_frame(analysis, path, columns, lambda walk: export_signals(walk.fit, window))


def write_sopf(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    columns = [f"sopf_{number}" for number in range(1, DIMENSIONS + 1)]
    _write_per_frame(analysis, path, columns, lambda walk: compute_trace(walk, learn_space(walk)))


def write_cycles(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    curves = get_args(Curve)

    def rows(walk: WalkAnalysis) -> Rows:
        for number, stride in enumerate(walk.measures.strides):
            for values in np.column_stack([CYCLE_PCT, *(stride.curves_deg[curve] for curve in curves)]).tolist():
                yield number, stride.side, stride.left_out, *values

    _write_per_walk(analysis, path, ("stride", "side", "left_out", "cycle_pct", *(f"{c}_deg" for c in curves)), rows)


def _write_per_frame(
    analysis: ClipAnalysis, path: Path, columns: Sequence[str], values: Callable[[WalkAnalysis], Floats]
) -> None:
    names = ("frame", "time_s", *columns, "excluded")
    _write_per_walk(analysis, path, names, lambda walk: list_frame_rows(walk, values(walk)))


def _write_per_walk(
    analysis: ClipAnalysis, path: Path, columns: Iterable[str], rows: Callable[[WalkAnalysis], Rows]
) -> None:
    write_rows(path, [("walk", *columns), *stack_rows(analysis.walks, rows)])
