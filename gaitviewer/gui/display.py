"""Advice in place of an abort, where Qt's system libraries or a display are missing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gaitviewer.errors import GaitviewerError

_LIBRARIES = (
    "On Debian or Ubuntu, install them with:\n  sudo apt-get install libegl1 libgl1 libdbus-1-3 libfontconfig1 "
    "libglib2.0-0 libxkbcommon0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
_WITHOUT = "The commands analyze, enroll, identify and evaluate need no window; see `gaitviewer --help`."


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def require_display() -> None:
    if not has_display():
        raise GaitviewerError(f"There is no display for the window. Over SSH, connect with `ssh -X`.\n{_WITHOUT}")


def require_qt() -> None:
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise GaitviewerError(f"The window lacks Qt's libraries ({error}). {_LIBRARIES}\n{_WITHOUT}") from error


@contextmanager
def explain_qt_failure() -> Iterator[None]:
    """Give advice if Qt cannot reach the screen. It aborts the process then, so this is its message handler."""
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

    heard: list[str] = []

    def listen(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        heard.append(message)
        if kind == QtMsgType.QtFatalMsg:
            unreachable = any("could not connect to display" in line for line in heard)
            advice = (
                f"The display {os.environ.get('DISPLAY', '')} does not answer. Check the variable DISPLAY."
                if unreachable
                else f"Qt may lack system libraries ({heard[0].strip()}). {_LIBRARIES}"
            )
            print(f"The window cannot open. {advice}\n{_WITHOUT}", file=sys.stderr, flush=True)
            os._exit(1)

    earlier = qInstallMessageHandler(listen)
    try:
        yield
    finally:
        qInstallMessageHandler(earlier)
