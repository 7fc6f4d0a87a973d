"""An unexpected error goes to a log and a dialog, and the window carries on."""

import logging
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QMessageBox, QWidget

from gaitviewer import __version__
from gaitviewer.common.paths import data_folder
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.dialogs import show_message
from gaitviewer.gui.jobs import get_relay

_LOG_BYTES = 500_000


def get_log_path() -> Path:
    return data_folder() / "errors.log"


def install_handler(window: QWidget) -> None:
    seen: set[str] = set()

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            get_relay().posted.emit(window.close)
        elif isinstance(error, GaitviewerError):
            get_relay().problem.emit(str(error))
        elif (details := "".join(traceback.format_exception(error))) not in seen:
            seen.add(details)  # an error in painting would otherwise come back with every dialog that is closed
            _log(details)
            get_relay().posted.emit(lambda: _show(window, error, details))

    sys.excepthook = report
    threading.excepthook = lambda fault: report(fault.exc_type, fault.exc_value or SystemError(), fault.exc_traceback)


def _log(details: str) -> None:
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(get_log_path(), maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter(f"%(asctime)s gaitviewer {__version__} on {sys.platform}\n%(message)s"))
        handler.emit(logging.makeLogRecord({"msg": details}))
        handler.close()


def _show(window: QWidget, error: BaseException, details: str) -> None:
    if any(box.isVisible() for box in window.findChildren(QMessageBox, "fault")):
        return
    text = (
        f"Something went wrong inside gaitviewer ({type(error).__name__}). Your corrections and galleries are "
        f"intact, and you can carry on.\n\nIf you report it, please include {get_log_path()}."
    )
    show_message(window, "Unexpected error", text, details).setObjectName("fault")
