"""Starting and ending the application. Qt is imported late, so that its absence can be explained."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gaitviewer import __version__
from gaitviewer.common.paths import bundled, data_folder
from gaitviewer.gui import display

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gaitviewer.gui.main_window import MainWindow

_THREAD_TURN_S = 0.0002  # the window needs the interpreter many times a frame, and must not wait 5 ms for each
_PATIENCE_S = 3


def run(paths: Iterable[Path]) -> int:
    """Show the window with these clips, and give the exit code when it closes."""
    display.require_display()
    window = start()
    window.identify.reopen_last()
    window.files.open_paths(list(paths))
    return finish()


def run_live(videos: Sequence[Path], gallery: Path | None) -> int:
    """Show Live with these videos or else a camera, and give the exit code when the windows close."""
    display.require_display()
    window = start()
    if gallery:
        window.identify.gallery.open(gallery)
    else:
        window.identify.reopen_last()
    window.live.begin(videos)
    return finish()


def start(unattended: bool = False) -> MainWindow:
    """Show the window and return it. If nobody attends it, faults go to the terminal and nothing is loaded ahead."""
    get_application()
    from gaitviewer.gui import faults, memory
    from gaitviewer.gui.main_window import MainWindow

    memory.share_one_heap()
    sys.setswitchinterval(_THREAD_TURN_S)
    window = MainWindow()
    window.show()
    if not unattended:
        faults.install_handler(window)
        memory.GarbageCollector(window)
        window.warming.start()
    return window


def finish() -> int:
    code = get_application().exec()
    stop(code)
    return code


def stop(code: int = 0) -> None:
    """End all background work."""
    from PySide6.QtCore import QSettings

    from gaitviewer.gui import jobs

    QSettings().sync()
    if not jobs.stop_all(_PATIENCE_S):
        sys.stdout.flush()
        os._exit(code)  # a kernel is still compiling, and Python would crash if it shut down under it


def get_application() -> QApplication:
    display.require_qt()
    from PySide6.QtCore import QSettings
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from gaitviewer.gui import theme

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        with display.explain_qt_failure():
            app = QApplication(["gaitviewer"])
    app.setOrganizationName("gaitviewer")
    app.setApplicationName("gaitviewer")
    app.setApplicationVersion(__version__)
    app.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(data_folder()))
    if not app.styleSheet():
        theme.restore()
    return app
