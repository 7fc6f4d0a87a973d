"""Playing the current clip at its own timing, and jumping to what deserves a look."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gaitviewer.gui.document import Document

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Bools

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_TICK_MS = 4
_LONGEST_JUMP_S = 0.1  # a computer that cannot keep up plays slowly instead of in leaps


class Player(QObject):
    changed = Signal()  # playing, the speed or repeating

    def __init__(self, document: Document, picture_is_current: Callable[[], bool]) -> None:
        super().__init__(document)
        self.speed, self.repeats = 1.0, False
        self._document, self._picture_is_current = document, picture_is_current
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._position_s, self._ticked_s, self._frame = 0.0, 0.0, -1
        self._timer.timeout.connect(self._advance)
        document.history.indexChanged.connect(self.pause)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def play(self) -> None:
        if self._document.frame_count:
            first, last = self._range()
            if self._document.frame >= last:
                self._document.seek(first)
            self._ticked_s, self._frame = time.monotonic(), -1
            self._timer.start()
            self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.changed.emit()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def change_speed(self, steps: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)])

    def set_repeating(self, repeats: bool) -> None:
        self.repeats = repeats
        self.changed.emit()

    def go_to(self, frame: int) -> None:
        self.pause()
        self._document.seek(frame)

    def step(self, frames: int) -> None:
        self.go_to(self._document.frame + frames)

    def next_walk(self, step: int) -> None:
        walks, walk = self._document.walks, self._document.walk
        if walk:
            chosen = walks[(walks.index(walk) + step) % len(walks)]
            self._document.select_walk(chosen, chosen.fit.stance_frame)  # at its ends, they are half out of view

    def next_pin(self, step: int) -> None:
        places = [
            (pin.frame, number)
            for number, walk in enumerate(self._document.walks)
            for pin in (*walk.corrections.pins, *walk.corrections.stances)
        ]
        self._visit(places, step, "Nothing is pinned. Drag a joint to pin it.")

    def next_doubt(self, step: int) -> None:
        """Go to the least confident frame of the next doubtful stretch."""
        places = [
            (walk.fit.first_frame + first + int(walk.fit.confidence[first : last + 1].argmin()), number)
            for number, walk in enumerate(self._document.walks)
            for first, last in find_runs(walk.fit.doubtful)
        ]
        self._visit(places, step, "No frame of this clip is doubtful.")

    def _visit(self, places: list[tuple[int, int]], step: int, otherwise: str) -> None:
        """Go to the next of `places`, each a frame and its walk's number. After the last comes the first."""
        document = self._document
        if not (places and document.walk):
            document.said.emit(otherwise)
            return
        here, ordered = (document.frame, document.walks.index(document.walk)), sorted(places)[::step]
        frame, number = next((p for p in ordered if (p > here if step > 0 else p < here)), ordered[0])
        self.pause()
        document.select_walk(document.walks[number], frame)

    def _range(self) -> tuple[int, int]:
        document = self._document
        if self.repeats and document.span:
            return document.span
        if self.repeats and document.walk:
            return document.walk.first_frame, document.walk.last_frame
        return 0, document.frame_count - 1

    def _advance(self) -> None:
        document = self._document
        if not (document.clip and document.clip.info):
            self.pause()
            return
        if not self._picture_is_current():
            return
        if document.frame != self._frame:
            self._position_s = document.time_s
        now_s = time.monotonic()
        self._position_s += self.speed * min(now_s - self._ticked_s, _LONGEST_JUMP_S)
        self._ticked_s = now_s
        times_s, (first, last) = document.clip.info.times_s, self._range()
        frame = int(times_s.searchsorted(self._position_s, "right")) - 1
        if self.repeats and not first <= frame < last:
            frame, self._position_s = first, float(times_s[first])
        elif frame >= last:
            self.pause()
        self._frame = frame
        document.seek(frame)


def find_runs(flags: Bools) -> list[tuple[int, int]]:
    """Return the first and last index of each run of true values."""
    import numpy as np

    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [(first, stop - 1) for first, stop in zip(edges[::2], edges[1::2], strict=True)]
