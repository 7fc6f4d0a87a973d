"""`gaitviewer demo`: the window with the sample enrolled and a probe playing, or a picture of that."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gaitviewer.errors import GaitviewerError
from gaitviewer.gui import app, display

if TYPE_CHECKING:
    from gaitviewer.gui.main_window import MainWindow
    from gaitviewer.recognition.identification import Identification

_PICTURE = Path("gaitviewer-demo.png")
_PICTURE_SIZE = (1366, 768)
_POLL_MS = 50
_QUIET_POLLS = 3  # one job may start the next


def run(screenshot: Path | None) -> int:
    if not display.has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # it grumbles about having no screen
        screenshot = screenshot or _PICTURE
    if screenshot is None:
        app.start().samples.demonstrate()
        return app.finish()
    window = app.start(unattended=True)
    code = 1
    try:
        answer = demonstrate(window)
        for place, candidate in enumerate(answer.ranking, 1):
            print(f"{place}  {candidate.person}  {candidate.score:.3f}")
        print(answer.reason)
        _save(window, screenshot)
        code = 0
    finally:
        window.document.close_all()
        app.stop(code)
    return code


def demonstrate(window: MainWindow) -> Identification:
    """Run the demonstration until every panel has its picture."""
    answers: list[Identification] = []
    window.identify.identified.connect(answers.append)
    window.resize(*_PICTURE_SIZE)
    window.arrangement.reset()
    window.samples.demonstrate(playing=False)
    wait_until_quiet()
    if not answers:
        clip = window.document.clip
        raise GaitviewerError(
            f"The demonstration failed. {window.notices.problem.text or (clip and clip.problem) or ''}"
        )
    return answers[-1]


def wait_until_quiet() -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    from gaitviewer.gui import jobs

    quiet = 0
    while quiet < _QUIET_POLLS:
        loop = QEventLoop()
        QTimer.singleShot(_POLL_MS, loop.quit)
        loop.exec()
        quiet = quiet + 1 if jobs.is_idle() else 0


def _save(window: MainWindow, path: Path) -> None:
    from gaitviewer.storage.atomic import atomic_write

    with atomic_write(path) as draft:
        if not window.grab().save(str(draft), "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG"):
            raise GaitviewerError(f"{path}: The picture cannot be written.")
    print(f"A picture of the window is in {path}.", file=sys.stderr)
