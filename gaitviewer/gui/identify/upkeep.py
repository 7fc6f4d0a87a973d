"""The user's decisions about a gallery: walks that were held back, what a check finds, and its training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_files
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.identify.review_dialog import Case, ask_cases
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.feed import make_image
from gaitviewer.gui.plots.wording import counted

if TYPE_CHECKING:
    from gaitviewer.recognition.audit import Finding
    from gaitviewer.recognition.records import HeldWalk


class Upkeep(QObject):
    def __init__(self, opened: OpenGallery, parent: QWidget) -> None:
        super().__init__(parent)
        self._opened, self._parent = opened, parent
        self.checking = Runner(self)
        opened.held.connect(self._review_held)
        opened.opened.connect(self.checking.cancel)

    def check(self) -> None:
        gallery = self._opened.gallery
        assert gallery

        def work(progress: Progress) -> list[tuple[Finding, Case]]:
            first, cases = {person.name: person.first_walk for person in gallery.people()}, []
            for found in gallery.check(progress):
                shown = (found.walk.id if found.walk else first[found.person], first[found.other])
                words = f"{found}\n{'It' if found.walk else found.person} would be filed under {found.other}."
                pictures = [make_image(gallery.thumbnail(walk)) for walk in shown]
                cases.append((found, Case(words, pictures, "Move" if found.walk else "Merge")))
            return cases

        self.checking.run(work, self._review_findings, self._opened.failed.emit)

    def attach(self) -> None:
        for path in ask_files(self._parent, "Attach a training", "Trainings (*.training)"):
            self._opened.attach(path)

    def _review_held(self, held: list[HeldWalk]) -> None:
        cases = [
            Case(
                f"{Path(record.clip).name}, frames {record.location.span}, as {person}\n{reason}",
                [QImage.fromData(record.thumbnail)],
                "Enrol" if can_be_forced else None,
            )
            for person, record, reason, can_be_forced in held
        ]
        advice = f"{counted(len(held), 'walk was', 'walks were')} held back. Tick any that shows the person named."
        if ticked := ask_cases(self._parent, "Held back", advice, cases, "Enrol the ticked"):
            self._opened.release([held[place] for place in ticked])

    def _review_findings(self, found: list[tuple[Finding, Case]]) -> None:
        if not found:
            self._opened.said.emit("No duplicate and no misfiled walk was found.")
            return
        advice = "Tick what should be mended. This cannot be undone."
        ticked = ask_cases(self._parent, "Check the gallery", advice, [case for _, case in found], "Mend the ticked")
        self._opened.mend([found[place][0] for place in ticked])
