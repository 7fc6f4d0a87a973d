"""Many inputs over all cores. Each is analysed once, and one that fails does not stop the others."""

import gc
import logging
import math
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from operator import methodcaller
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed

from gaitviewer.common.arrays import Floats
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis

Result = TypeVar("Result")
Work = Callable[[Path, Progress], Result]

_WITH_WALKS = methodcaller("require_walks")
_HEARTBEAT_S = 0.1  # between reports of progress, each of which is a chance to cancel
_WHOLE = 255  # a fraction done is kept in one byte, so that it is never read half written
_LARGEST_REUSED_BYTES = 30_000_000
_NEARLY_DONE = 0.99  # 1 is kept for a job that has ended

_pool_sizes: list[int] = []  # one for each batch that is running
_log = logging.getLogger(__name__)


class Outcome(NamedTuple, Generic[Result]):
    """What became of one input: a result, or an error that names the input and the cause."""

    path: Path
    result: Result | None = None
    error: str | None = None


class _Board(NamedTuple):
    """Each job's fraction done, in a file for all processes. None keeps it open, or Windows could not delete it."""

    path: Path

    @classmethod
    def create(cls, path: Path, jobs: int) -> "_Board":
        path.write_bytes(bytes(jobs))
        return cls(path)

    def read(self) -> Floats:
        return np.frombuffer(self.path.read_bytes(), np.uint8) / _WHOLE

    def write(self, job: int, fraction: float) -> None:
        with self.path.open("r+b", buffering=0) as file:
            file.seek(job)
            file.write(bytes([max(int(fraction * _WHOLE), 0)]))

    def stop(self) -> None:
        """Tell the workers to give up."""
        self.path.with_name("stop").touch()

    def is_stopped(self) -> bool:
        return self.path.with_name("stop").exists()


def analyze_many(
    paths: Iterable[str | PathLike[str]],
    settings: Settings = DEFAULTS,
    progress: Progress = silent,
    then: Callable[["ClipAnalysis"], Result] = _WITH_WALKS,
) -> Iterator[Outcome[Result]]:
    """Yield one outcome for each distinct path, in order. `then` runs in the worker, and its value is the result."""

    def work(path: Path, share: Progress) -> Result:
        from gaitviewer.pipeline.stages import analyze  # here, so that the workers start without waiting for it

        return then(analyze(path, settings, progress=share))

    return for_each(paths, work, progress)


def for_each(
    paths: Iterable[str | PathLike[str]], work: Work[Result], progress: Progress = silent
) -> Iterator[Outcome[Result]]:
    """Run `work` on each distinct path, in order. It is sent to a worker with every path, so keep it small."""
    return run_jobs(dict.fromkeys(map(Path, paths), work), progress)


def run_jobs(jobs: Mapping[Path, Work[Result]], progress: Progress = silent) -> Iterator[Outcome[Result]]:
    """Run each path's own work, in order."""
    return run_in_order(list(jobs.items()), progress)


def run_in_order(
    jobs: Sequence[tuple[Path, Work[Result]]], progress: Progress = silent
) -> Generator[Outcome[Result], None, None]:
    """Yield each job's outcome. Jobs may share a path. LOKY_MAX_CPU_COUNT limits the cores."""
    count, done, after_crash = len(jobs), 0, False
    if min(count, cpu_count()) == 1:
        for number, (path, work) in enumerate(jobs):
            yield _attempt(work, path, scale_progress(progress, number / count, (number + 1) / count))
        return
    while done < count:
        # A worker that dies takes the others with it. The next input is then tried alone, to find whose fault it was.
        turn = jobs[done : done + 1 if after_crash else count]
        try:
            with closing(_run_in_workers(turn, progress, done, count)) as outcomes:
                for outcome in outcomes:
                    done += 1
                    yield outcome
            after_crash = False
        except BrokenProcessPool:
            if after_crash:
                path, done = jobs[done][0], done + 1
                yield Outcome(path, error=f"{path}: Its analysis was ended, most likely for lack of memory.")
            after_crash = not after_crash


def _run_in_workers(
    jobs: Sequence[tuple[Path, Work[Result]]], progress: Progress, before: int, count: int
) -> Generator[Outcome[Result], None, None]:
    """Yield the jobs' outcomes. Workers report through a file, which is read while a thread awaits them."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ThreadPoolExecutor(1) as waiter,
        _share_pool(min(count, cpu_count())) as workers,
    ):
        board = _Board.create(Path(folder, "progress"), len(jobs))
        surroundings = Path.cwd(), _read_own_variables(), cpu_count(), workers
        calls = (
            delayed(_run_in_worker)(*job, board, n, *surroundings)
            for n, job in enumerate(jobs)
            if not board.is_stopped()
        )
        with _ignore_interrupts():
            outcomes = Parallel(workers, return_as="generator", batch_size=1)(calls)
        try:
            for _ in jobs:
                coming, finished = waiter.submit(next, outcomes), False
                while not finished:
                    finished = bool(wait([coming], _HEARTBEAT_S).done)
                    fractions = board.read()
                    doing = f"Analysed {before + np.count_nonzero(fractions == 1)} of {count} clips"
                    progress((before + float(fractions.sum())) / count, doing)
                yield coming.result()
        finally:  # the workers are asked to stop rather than killed, so that they clear away their drafts
            board.stop()
            waiter.shutdown()
            with suppress(BrokenProcessPool):
                list(outcomes)


def _run_in_worker(
    path: Path,
    work: Work[Result],
    board: _Board,
    number: int,
    folder: Path,
    variables: dict[str, str],
    cores: int,
    workers: int,
) -> Outcome[Result] | None:
    from gaitviewer.detection.thread_pool import limit_threads

    reported_s = -math.inf
    # Workers are kept between batches, while the caller may have moved or named another cache or network.
    os.chdir(folder)
    for name in _read_own_variables():
        del os.environ[name]
    os.environ.update(variables)

    def report(fraction: float, doing: str) -> None:
        nonlocal reported_s
        if time.monotonic() - reported_s < _HEARTBEAT_S / 2:
            return
        reported_s = time.monotonic()
        if board.is_stopped():
            raise CancelledError
        board.write(number, min(fraction, _NEARLY_DONE))
        # The last jobs take over the cores of those that have ended. joblib limits the other libraries.
        limit_threads(cores // min(workers, int(np.sum(board.read() < 1))))

    try:
        report(0, "")
        return _attempt(work, path, report)
    except CancelledError:
        return None
    finally:
        board.write(number, 1)
        _settle_memory()


@cache
def _settle_memory() -> None:
    """Make a worker's later jobs cheaper, once its first has loaded the libraries."""
    gc.collect()
    gc.freeze()  # their objects stay for good
    np.empty(_LARGEST_REUSED_BYTES, np.uint8)  # glibc reuses blocks up to the largest that it has seen freed


@contextmanager
def _share_pool(wanted: int) -> Iterator[int]:
    """Yield the number of workers to ask for. Another number would shut down the pool of a batch that is running."""
    _pool_sizes.append(workers := next(iter(_pool_sizes[:1]), wanted))
    try:
        yield workers
    finally:
        _pool_sizes.remove(workers)


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Ignore Ctrl+C. Workers started in here keep doing so, and the caller stops them in good order."""
    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            restoring.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _read_own_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith("GAITVIEWER_")}


def _attempt(work: Work[Result], path: Path, progress: Progress) -> Outcome[Result]:
    try:
        return Outcome(path, work(path, progress))
    except CancelledError:
        raise
    except GaitviewerError as error:
        return Outcome(path, error=str(error))
    except OSError as error:
        return Outcome(path, error=f"{error.filename or path}: {error.strerror or error}")
    except Exception as error:  # a fault met in one clip must not cost a night's batch
        _log.debug("Unexpected error in %s", path, exc_info=True)
        return Outcome(path, error=f"{path}: An unexpected error stopped its analysis ({error!r}).")
