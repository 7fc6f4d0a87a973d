"""What a row is given, and what it gives back."""

import pkgutil
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from joblib.externals.loky import get_reusable_executor

from benchmarks.speed import clips


class Figure(NamedTuple):
    """One line of the table. Without a target it is only for information."""

    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""


class Skipped(Exception):
    """Raised by a row that lacks something, with the reason."""


@dataclass(frozen=True)
class Bench:
    """Each row runs in a process of its own, with compiled kernels, an empty cache and an empty `folder`."""

    folder: Path
    inputs: Path  # generated once, and kept between runs
    peer: Path | None  # a Python that has MediaPipe
    data: Path | None  # a folder with walk_*.mp4, to be used instead of generated walks
    quick: bool  # shrink the long inputs: enough to see that a row works
    real: Path | None = None  # a folder of real clips

    def copy_clip(self, name: str) -> Path:
        """Return the row's own copy of one of `clips.SCENES`."""
        return Path(shutil.copy(clips.render_clip(name, self.inputs), self.folder))

    def repeat_clip(self, name: str, seconds: float) -> Path:
        """Return that clip over and over. Each length has its own fingerprint."""
        return clips.repeat_clip(clips.render_clip(name, self.inputs), seconds, self.folder)


def time_call(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median seconds on the clock."""
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return median(taken)


def run_row(row: str, bench: Bench) -> list[Figure]:
    try:
        return list(pkgutil.resolve_name(row)(bench) or ())
    finally:  # or this process would wait minutes for a batch's idle workers
        get_reusable_executor().shutdown()


def compile_kernels(bench: Bench) -> None:
    """Compile and load the kernels. A row calls this to leave start-up out of its figure."""
    from gaitviewer.pipeline.stages import analyze
    from gaitviewer.settings import Settings

    analysis = analyze(clips.render_clip("small", bench.inputs), Settings(silhouettes="background", use_cache=False))
    assert analysis.walks[0].distributions.any()
