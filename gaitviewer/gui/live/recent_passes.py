"""The last few passes, each on its way from the camera to a name and, only if the user asks, to the disk."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_folder
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.live.open_pass import OpenPass
from gaitviewer.gui.open_clip import OpenClip

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.common.arrays import Pixels
    from gaitviewer.live.passes import Pass, Verdict
    from gaitviewer.live.watcher import Take
    from gaitviewer.pipeline.analysis import ClipAnalysis
    from gaitviewer.video.camera import Camera

MOST_PASSES = 10
_MOST_WAITING = 2  # with their pictures not compressed


@dataclass(eq=False)
class RecentPass:
    filmed: Pass
    camera: Camera
    verdict: Verdict | None = None  # None until it is analysed
    problem: str = ""  # why it could not be
    charts: Sequence[Chart] = field(default_factory=list)
    thumbnail: Pixels | None = None
    kept: ClipAnalysis | None = None  # as the analysis of its file
    person: str = ""  # under whom it is enrolled

    @property
    def may_be_enrolled(self) -> bool:
        """Whether it has a walk that is not enrolled, or may yet have one."""
        return not (self.person or self.problem) and (self.verdict is None or self.verdict.walk is not None)

    def describe(self) -> tuple[str, str, str]:
        """Return who it is in a few words, a sentence more, and the words' colour."""
        if self.person:
            return self.person, "Enrolled", "text"
        if self.verdict is None:
            return ("Not analysed", self.problem, "bad") if self.problem else ("Fitting…", "", "muted")
        _, walk, answer, problem = self.verdict
        if walk is None or problem:
            return "No answer" if walk else "No walk", problem, "muted"
        if answer is None:
            return "Nobody I know", "Nobody is enrolled yet. Press E to enrol this person.", "text"
        if answer.match is not None:
            return answer.match, answer.reason, "good"
        return "Nobody I know" if answer.calibrated else "Cannot tell", answer.reason, "text"


class RecentPasses(QObject):
    changed = Signal()
    judged = Signal(object)  # a RecentPass, when it is first analysed
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, identify: IdentifyPanel, parent: QObject) -> None:
        super().__init__(parent)
        self.passes: list[RecentPass] = []  # oldest first
        self.analysing, self.keeping = Runner(self), identify.gallery.changes  # the app waits for those to end
        self._document, self._identify, self._numbers = document, identify, count(1)
        document.corrected.connect(self._take_correction)
        identify.gallery.changed.connect(self._follow_gallery)

    def add(self, take: Take, camera: Camera) -> None:
        from gaitviewer.live.passes import Pass

        recent, settings = RecentPass(Pass(next(self._numbers), take), camera), self._document.settings
        if sum(each.verdict is None and not each.problem for each in self.passes) >= _MOST_WAITING:
            recent.filmed.footage.compact()
        self.passes = [*self.passes, recent][-MOST_PASSES:]
        self._judge(recent, partial(recent.filmed.analyse, settings))
        self.changed.emit()

    def clear(self) -> None:
        self.analysing.cancel()
        self.passes = []
        self.changed.emit()

    def suggest_for_enrolment(self) -> list[RecentPass]:
        """Return the last pass, with the one before if that looks like the same person's way there."""
        last = [recent for recent in self.passes[-2:] if recent.may_be_enrolled]
        if len(last) == 2 and last[0].camera is last[1].camera and last[1].filmed.returns_from(last[0].filmed):
            return last
        return [recent for recent in self.passes[-1:] if recent.may_be_enrolled]

    def inspect(self, recent: RecentPass) -> None:
        """Open a pass in the main window, from memory unless it was kept."""
        if not recent.verdict:
            return
        if recent.kept:
            self._document.open(recent.kept.path)
        elif clip := self._find_open(recent):
            self._document.show(clip)
        else:
            self._document.adopt(OpenPass(recent.verdict.analysis, partial(self.keep, recent), self._document))
        if recent.verdict.walk in self._document.walks:
            self._document.select_walk(recent.verdict.walk, recent.verdict.walk.fit.stance_frame)
        self._document.reveal.emit(None)
        if recent.verdict.answer:
            self._identify.identify()

    def keep(self, recent: RecentPass, then: Callable[[ClipAnalysis], object] | None = None) -> None:
        """Write a pass beside the gallery or, with none open, where the user says."""
        if recent.verdict is None:
            if recent.problem or recent not in self.passes:
                self.failed.emit(f"{recent.filmed.name} was not analysed, and cannot be kept. {recent.problem}")
            else:
                self.analysing.queue(lambda progress: None, lambda _: self.keep(recent, then))
            return
        folder = recent.kept.path.parent if recent.kept else self._choose_folder()
        if folder is None:
            return
        clip, analysis = self._find_open(recent), recent.verdict.analysis

        def work(progress: Progress) -> ClipAnalysis:
            if recent.kept is None or not recent.kept.path.exists():
                recent.kept = recent.filmed.keep(clip.compute_analysis(progress) if clip else analysis, folder)
            return recent.kept

        def take(kept: ClipAnalysis) -> None:
            self._replace_open(recent, kept)
            self.said.emit(f"{recent.filmed.name} is kept as {kept.path}")
            self.changed.emit()
            if then:
                then(kept)

        self.said.emit(f"Keeping {recent.filmed.name}…")
        self.keeping.queue(work, take, self.failed.emit)

    def enrol(self, person: str, chosen: Sequence[RecentPass]) -> None:
        def enrol_kept(recent: RecentPass, kept: ClipAnalysis) -> None:
            if walk := recent.filmed.find_walk(kept):
                self._identify.gallery.enrol(person, kept, [walk])
            else:
                self.failed.emit(f"{recent.filmed.name} has no walk, and was not enrolled.")

        for recent in chosen:
            self.keep(recent, partial(enrol_kept, recent))

    def _judge(self, recent: RecentPass, analyse: Callable[[Progress], ClipAnalysis]) -> None:
        gallery, method = self._identify.gallery.gallery, self._identify.method.currentData()

        def take(verdict: Verdict | None) -> None:
            is_first, recent.verdict = recent.verdict is None, verdict
            self.changed.emit()
            if is_first and verdict:
                self.judged.emit(recent)

        def work(progress: Progress) -> Verdict | None:
            from gaitviewer.charts.live import chart_full_fit

            if recent not in self.passes:  # the computer is too slow, and it has been pushed out already
                return None
            verdict = recent.filmed.judge(analyse(progress), gallery, method)
            if walk := verdict.walk:
                recent.charts = chart_full_fit(walk)
                recent.thumbnail = (
                    walk.walk.pictures[walk.fit.stance_frame - walk.first_frame] if walk.walk.pictures else None
                )
            return verdict

        def fail(problem: str) -> None:
            recent.problem = problem
            self.changed.emit()

        self.analysing.queue(work, take, fail)

    def _take_correction(self, analysis: ClipAnalysis) -> None:
        for recent in self.passes:
            if recent.kept and analysis.path == recent.kept.path:
                recent.kept = analysis
            elif analysis.path != recent.filmed.footage.path:
                continue
            self._judge(recent, lambda progress: analysis)

    def _follow_gallery(self) -> None:
        """Name the enrolled passes as the gallery does, which may have held one back or renamed its person."""
        gallery, kept = self._identify.gallery.gallery, [recent for recent in self.passes if recent.kept]

        def work(progress: Progress) -> dict[str, str]:
            return {walk.location.fingerprint: walk.person for walk in gallery.walks()} if gallery else {}

        def take(people: dict[str, str]) -> None:
            for recent in kept:
                recent.person = people.get(recent.kept.fingerprint, "") if recent.kept else ""
            self.changed.emit()

        if kept:
            self.keeping.queue(work, take, self.failed.emit)

    def _choose_folder(self) -> Path | None:
        if self._identify.gallery.gallery:
            return self._identify.enrolling.recordings_folder()
        return ask_folder(self._identify, "Choose a folder for the pass")

    def _find_open(self, recent: RecentPass) -> OpenClip | None:
        return next((clip for clip in self._document.clips if clip.path == recent.filmed.footage.path), None)

    def _replace_open(self, recent: RecentPass, kept: ClipAnalysis) -> None:
        """Put the file in the place of the pass in the main window, with any correction made while it was written."""
        if clip := self._find_open(recent):
            if clip.corrections is not None and clip.corrections != kept.corrections:
                from gaitviewer.storage.corrections_file import save_corrections

                save_corrections(kept.path, kept.fingerprint, clip.corrections)
            self._document.open(kept.path, clip.frame, show=clip is self._document.clip)
            self._document.close(clip)
