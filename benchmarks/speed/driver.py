"""Works the window as a user would, and times what they would see."""

import os
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Self

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gaitviewer.gui import app, jobs
from gaitviewer.synthetic import sample

_WINDOW_SIZE = (1920, 1080)
_QUIET_S = 0.3
_PATIENCE_S = 900


class Driver(QObject):
    def __init__(self) -> None:
        self.window = app.start()
        super().__init__()
        self.window.resize(*_WINDOW_SIZE)
        self.document, self.view = self.window.document, self.window.view
        self._painted: tuple[int, bool] | None = None  # the frame on screen, and whether it has a body on it
        self._pulse = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.start()
        self.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.view.feed.image is not None:
            self._painted = self.view.feed.frame, bool(self.view.walks_shown())
        return False

    def wait(self, until: Callable[[], object]) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not until():
            assert time.monotonic() < deadline_s, "The window never got there."
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as the real event loop does

    def settle(self) -> Self:
        busy_s = time.monotonic()

        def is_quiet() -> bool:
            nonlocal busy_s
            busy_s = busy_s if jobs.is_idle() else time.monotonic()
            return time.monotonic() - busy_s > _QUIET_S

        self.wait(is_quiet)
        return self

    def open(self, clip: Path) -> tuple[float, float]:
        """The seconds until the first picture is painted, and until one with the body is."""
        self._painted, start_s = None, time.perf_counter()
        self.window.files.open_paths([clip])
        self.wait(lambda: self._painted)
        picture_s = time.perf_counter() - start_s
        self.wait(lambda: self._painted and self._painted[1])
        return picture_s, time.perf_counter() - start_s

    def show_frame(self, frame: int) -> float:
        start_s = time.perf_counter()
        self.document.seek(frame)
        self.wait(lambda: self._painted and self._painted[0] == frame)
        return time.perf_counter() - start_s

    def fastest_playback(self) -> float:
        """Frames a second through the walk, each of them painted."""
        assert self.document.walk
        walk = self.document.walk.walk
        self.view.set_playing(True)
        self.show_frame(walk.first_frame)
        self.settle()
        taken_s = sum(map(self.show_frame, range(walk.first_frame + 1, walk.last_frame + 1)))
        self.view.set_playing(False)
        return (len(walk) - 1) / taken_s

    def drag_knee(self, frame: int) -> tuple[float, float]:
        """The seconds to paint one move of the mouse, and from its release to the new curves."""
        self.show_frame(frame)
        self.settle()
        knee = next(handle for handle in self.view.handles() if handle.key == "left_knee")
        place, moves_s = self.view.place_of(knee).toPoint(), []
        QTest.mousePress(self.view, Qt.MouseButton.LeftButton, pos=place)
        for step in range(4, 16):
            self._painted, start_s = None, time.perf_counter()
            QTest.mouseMove(self.view, place + QPoint(step, 0))
            self.wait(lambda: self._painted)
            moves_s.append(time.perf_counter() - start_s)
        self.settle()
        before, start_s = self.document.walk, time.perf_counter()
        QTest.mouseRelease(self.view, Qt.MouseButton.LeftButton, pos=place + QPoint(step, 0))
        self.wait(lambda: self.window.curves.walk is not before)
        QApplication.processEvents()
        return median(moves_s), time.perf_counter() - start_s

    def longest_stall_ms(self, begin: Callable[[], object]) -> float:
        beats_s = [time.perf_counter()]
        beating = self._pulse.timeout.connect(lambda: beats_s.append(time.perf_counter()))
        begin()
        self.settle()
        QObject.disconnect(beating)
        return 1000 * max(later - earlier for earlier, later in pairwise(beats_s))


def first_launch() -> None:
    """Open the sample's probe at once. Print the time of day at its first overlay, and the longest stall."""
    driver, shown_s = Driver(), []
    stall_ms = driver.longest_stall_ms(lambda: (driver.open(sample.PROBE), shown_s.append(time.time())))
    print(shown_s[0], stall_ms, flush=True)
    os._exit(0)
