"""Keeping a long session's memory steady, without stalling the window."""

import ctypes
import gc
import platform
import sys

from PySide6.QtCore import QObject, QTimer

_EVERY_MS = 250
_WORTH_A_PASS = 2000  # new objects
_M_ARENA_MAX = -8  # glibc's name for the setting


def share_one_heap() -> None:
    """Keep glibc from giving threads heaps of their own, each of which grows to the largest job that it has served."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class GarbageCollector(QTimer):
    """Collects garbage in the window's thread alone, and briefly.

    Left to itself, Python collects in whichever thread allocates. A worker would then destroy Qt's objects, which may
    crash, and each pass through the libraries' objects would stall the window for a tenth of a second.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_EVERY_MS)
        self._modules = 0
        self.timeout.connect(self._collect)
        self.destroyed.connect(lambda: gc.enable())
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()  # what an import makes stays for good
        elif gc.get_count()[0] > _WORTH_A_PASS:
            gc.collect()
