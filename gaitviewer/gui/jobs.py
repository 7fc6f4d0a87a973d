"""Work that runs beside the window, with progress and Cancel."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from gaitviewer.common.progress import Progress
from gaitviewer.errors import CancelledError, GaitviewerError

_Result = TypeVar("_Result")
_POLL_S = 0.005
_REPORT_EVERY_S = 0.05  # faster than this, progress only costs repaints


class _Relay(QObject):
    """Carries calls to the window's thread. It outlives every runner, so a worker never touches a deleted object."""

    posted = Signal(object)
    problem = Signal(str)  # of a job whose caller gave no `failed`

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], None]) -> None:
        call()


@cache
def get_relay() -> _Relay:
    return _Relay()


@dataclass(eq=False)
class _Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], None] | None
    cancelled: threading.Event = field(default_factory=threading.Event)


_unfinished: set[_Job] = set()


def is_idle() -> bool:
    """Whether no job is running or waiting. A result may still be on its way to the window."""
    return not _unfinished


def stop_all(patience_s: float) -> bool:
    """Cancel every job. False if one is still running after the wait, as compilation can be."""
    for job in list(_unfinished):
        job.cancelled.set()
    deadline = time.monotonic() + patience_s
    while _unfinished and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return not _unfinished


def run_detached(work: Callable[[], object]) -> None:
    """Finish something off, such as closing a file, in a thread that no Cancel stops and whose result nobody awaits."""
    job = _Job(lambda progress: work(), None, None)
    job.cancelled.set()
    _unfinished.add(job)

    def perform() -> None:
        try:
            work()
        finally:
            _unfinished.discard(job)

    threading.Thread(target=perform).start()


def wait_for_abandoned(progress: Progress) -> None:
    """Wait, in a job, for cancelled and detached work to end. Till then it may hold a clip open, or write its cache."""
    while any(job.cancelled.is_set() for job in list(_unfinished)):
        progress(0, "Closing the clip")
        time.sleep(_POLL_S)


class Runner(QObject):
    """One line of background work: its jobs run one at a time, and their callbacks run in the window's thread."""

    progressed = Signal(float, str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._relay = get_relay()
        self._wanted: list[_Job] = []  # whose outcome is awaited; only the window's thread touches it
        self._waiting: deque[_Job] = deque()
        self._lock = threading.Lock()
        self._has_thread = False
        self.destroyed.connect(partial(_cancel, self._wanted))

    @property
    def busy(self) -> bool:
        return bool(self._wanted)

    def run(
        self,
        work: Callable[[Progress], _Result],
        done: Callable[[_Result], object] | None = None,
        failed: Callable[[str], None] | None = None,
    ) -> None:
        """Run a job in place of the earlier ones, which are cancelled and their results dropped."""
        earlier = list(self._wanted)
        _cancel(earlier)
        self.queue(work, done, failed)
        del self._wanted[: len(earlier)]

    def queue(
        self,
        work: Callable[[Progress], _Result],
        done: Callable[[_Result], object] | None = None,
        failed: Callable[[str], None] | None = None,
    ) -> None:
        """Run after the earlier jobs. `failed` gets the text of an error; without it the window shows the text."""
        job = _Job(work, done, failed)
        self._wanted.append(job)
        _unfinished.add(job)
        with self._lock:
            self._waiting.append(job)
            if not self._has_thread:
                self._has_thread = True
                threading.Thread(target=self._serve, name="gaitviewer job", daemon=True).start()
        if len(self._wanted) == 1:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._wanted:
            _cancel(self._wanted)
            self._wanted.clear()
            self.busy_changed.emit(False)

    def post(self, call: Callable[[], None]) -> None:
        """Run this in the window's thread, unless the job that calls it is cancelled first."""
        self._post(self._running, call)

    def _post(self, job: _Job, call: Callable[[], None]) -> None:
        self._relay.posted.emit(lambda: call() if isValid(self) and job in self._wanted else None)

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._has_thread = False
                    self.__dict__.pop("_running", None)  # or its closures would keep their data alive
                    return
                self._running = self._waiting.popleft()
            self._perform(self._running)

    def _perform(self, job: _Job) -> None:
        reported_s = 0.0

        def progress(fraction: float, doing: str) -> None:
            nonlocal reported_s
            if job.cancelled.is_set():
                raise CancelledError
            if time.monotonic() - reported_s > _REPORT_EVERY_S:
                reported_s = time.monotonic()
                self._post(job, lambda: self.progressed.emit(fraction, doing))

        result, error = None, None
        try:
            if job.cancelled.is_set():
                raise CancelledError
            result = job.work(progress)
        except Exception as raised:
            error = raised
        self._post(job, lambda: self._finish(job, result, error))
        _unfinished.discard(job)

    def _finish(self, job: _Job, result: object, error: Exception | None) -> None:
        self._wanted.remove(job)
        if not self._wanted:
            self.busy_changed.emit(False)
        if error is None:
            if job.done:
                job.done(result)
        elif isinstance(error, GaitviewerError):
            (job.failed or self._relay.problem.emit)(str(error))
        elif not isinstance(error, CancelledError):
            if job.failed:
                job.failed(f"Something unexpected went wrong: {error}")
            raise error


def _cancel(jobs: list[_Job], *_: object) -> None:
    for job in jobs:
        job.cancelled.set()
