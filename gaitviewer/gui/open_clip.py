"""One clip in the window: its corrections, their history, and the analysis that follows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from gaitviewer.common.progress import Progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.jobs import Runner
from gaitviewer.settings import Settings
from gaitviewer.study.measured_clip import MeasuredClip, walk_at_once

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Floats
    from gaitviewer.corrections.entries import Corrections, Labels
    from gaitviewer.gait.measures import Measures
    from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
    from gaitviewer.storage.corrections_file import Choice, Found

State = Literal["waiting", "analysing", "ready", "stopped", "failed"]


@dataclass(frozen=True)
class ClipInfo:
    """What is known of a clip as soon as it opens."""

    size: tuple[int, int]
    times_s: Floats
    fingerprint: str


@dataclass(frozen=True)
class WalkSummary:
    """What stays in memory of every walk, however many clips are open."""

    first_frame: int
    last_frame: int
    direction: str
    gait: str
    backwards: bool
    doubtful_frames: int
    confidence: float
    measures: Measures

    @classmethod
    def of(cls, analysed: WalkAnalysis) -> WalkSummary:
        walk, fit = analysed.walk, analysed.fit
        doubtful, confidence = int(fit.doubtful.sum()), float(fit.confidence.mean())
        measures, extent = analysed.measures, (walk.first_frame, walk.last_frame)
        return cls(*extent, walk.direction, fit.gait, measures.backwards, doubtful, confidence, measures)

    @property
    def frames(self) -> int:
        return self.last_frame - self.first_frame + 1


class OpenClip(QObject):
    changed = Signal()  # its state, info, corrections or walks
    refitted = Signal(object)  # the ClipAnalysis that follows an edit

    def __init__(self, path: Path, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.path, self.settings = path, settings
        self.state: State = "waiting"
        self.problem = ""  # why it failed, or why it has no walk
        self.save_problem = ""  # why the latest corrections are not on disk
        self.saved_elsewhere: Path | None = None  # where they went, if the clip's folder could not be written
        self.unreadable_file: Path | None = None  # the corrections file that keeps it from opening
        self.choice: Choice | None = None  # other corrections on offer, until the first edit
        self.wants_network = False
        self.info: ClipInfo | None = None
        self.corrections: Corrections | None = None  # the latest; the analysis catches up in the background
        self.early_labels: Labels | None = None  # from the file beside it, until its turn to be opened comes
        self.analysis: ClipAnalysis | None = None  # let go while other clips are looked at
        self.walks: tuple[WalkAnalysis, ...] = ()  # grows during the first analysis
        self.walks_before_edit: tuple[WalkAnalysis, ...] = ()
        self.summaries: tuple[WalkSummary, ...] = ()
        self.frame = 0
        self.history = QUndoStack(self)
        self.runner = Runner(self)
        self._last_saved: Corrections | None = None  # only while saving fails

    @property
    def name(self) -> str:
        return self.path.name or str(self.path)

    @property
    def folder(self) -> Path:
        """Where to offer to save what is made from it."""
        return self.path.parent

    @property
    def notes(self) -> list[str]:
        """All but the note that names a command, since the window offers the person network itself."""
        return [note for note in self.analysis.notes if "`gaitviewer" not in note] if self.analysis else []

    @property
    def reviewed(self) -> bool:
        return self.corrections is not None and self.corrections.reviewed

    @property
    def is_up_to_date(self) -> bool:
        """Whether the walks show every correction."""
        return self.analysis is not None and self.analysis.corrections == self.corrections

    @property
    def measured(self) -> MeasuredClip | None:
        """What a study needs of it, once it is analysed."""
        if self.state != "ready" or self.corrections is None:
            return None
        walks = tuple(walk.measures for walk in self.summaries)
        return MeasuredClip(self.path, self.corrections.labels, walks, walk_at_once(self.summaries))

    def get_label(self, key: str) -> str:
        labels = self.corrections.labels if self.corrections else self.early_labels
        return str((labels and getattr(labels, key)) or "")

    def take_labels(self, stored: Corrections) -> None:
        """Take the labels and the height from corrections that a job has just saved."""
        if (before := self.corrections) is None:
            self.early_labels = stored.labels
            if self.runner.busy:  # it may have read the file as it was
                self.start()
            self.changed.emit()
            return
        self.corrections = before.changed(labels=stored.labels, height_m=stored.height_m)
        if self.state == "ready" and self.analysis:
            self.start()
            return
        if self.state == "ready" and (before.height_m, before.labels.age_group) != (
            stored.height_m,
            stored.labels.age_group,
        ):
            self.state = "waiting"  # to be measured again in its turn
        self.changed.emit()

    def compute_analysis(self, progress: Progress = silent) -> ClipAnalysis:
        """Return the analysis with the latest corrections, from memory or the cache if possible. Call it in a job."""
        from gaitviewer.pipeline.stages import analyze, revise

        analysis, corrections = self.analysis, self.corrections
        if analysis is None or corrections is None:
            return analyze(self.path, self.settings, corrections, progress)
        return revise(analysis, corrections, progress)

    def start(self) -> None:
        """Bring the analysis up to date."""
        if self.info is None:
            self.runner.run(self._read, self._on_opened, self._fail)
        elif self.analysis is None:
            self.walks, self.wants_network = (), False
            self.runner.run(self._analyse, self._on_analysed, self._fail)
        else:
            self.runner.run(self._revise, self._on_analysed, self._fail)
        self.state, self.problem = "analysing" if self.analysis is None else "ready", ""
        self.changed.emit()

    def stop(self) -> None:
        self.runner.cancel()
        self.state = "stopped"
        self.changed.emit()

    def release_analysis(self) -> None:
        self.analysis, self.walks, self.walks_before_edit = None, (), ()

    def correct(self, before: Corrections, after: Corrections) -> None:
        """Make this change, save it and refit. What another window has saved meanwhile is taken in."""
        self.corrections, self._last_saved = after, self._last_saved or before
        self.choice = None
        self._save()
        if self.state == "analysing":
            self.changed.emit()  # the analysis under way is finished first, and then revised
        else:
            self.start()

    def save_again(self) -> None:
        if self._last_saved and self.corrections:
            self.correct(self._last_saved, self.corrections)

    def list_ways_to_save(self) -> dict[str, Callable[[], object]]:
        """Return what the user can do about `save_problem`, by its title."""
        return {"Try again": self.save_again}

    def _save(self) -> None:
        from gaitviewer.storage.corrections_file import save_corrections

        assert self.info and self.corrections
        try:
            saved = save_corrections(self.path, self.info.fingerprint, self.corrections, self._last_saved)
        except GaitviewerError as error:
            self.save_problem = str(error)
        else:
            self.corrections, self._last_saved, self.save_problem = saved.corrections, None, ""
            self.saved_elsewhere = None if saved.beside_clip else saved.path

    def _read(self, progress: Progress) -> tuple[ClipInfo, Found]:
        from gaitviewer.storage.corrections_file import find_corrections
        from gaitviewer.storage.corrections_format import UnreadableCorrectionsError
        from gaitviewer.video.opening import open_clip

        progress(0, "Opening")
        self.unreadable_file = None
        try:
            with open_clip(self.path, self.settings.fps) as clip:
                info = ClipInfo(clip.size, clip.times_s, clip.fingerprint)
            return info, find_corrections(self.path, info.fingerprint)
        except UnreadableCorrectionsError as error:
            self.unreadable_file = error.file
            raise

    def _on_opened(self, opened: tuple[ClipInfo, Found]) -> None:
        self.info, found = opened
        self.corrections, self.choice = found.corrections, found.choice
        self.start()

    def _analyse(self, progress: Progress) -> ClipAnalysis:
        from gaitviewer.pipeline.stages import analyze

        def on_walk(walk: WalkAnalysis) -> None:
            _precompute(walk)
            self.runner.post(lambda: self._show((*self.walks, walk)))

        return analyze(self.path, self.settings, self.corrections, progress, on_walk)

    def _revise(self, progress: Progress) -> ClipAnalysis:
        earlier, analysis = self.walks, self.compute_analysis(progress)
        for walk in analysis.walks:
            _precompute(walk, is_tracked_anew=all(walk.tracking is not other.tracking for other in earlier))
        return analysis

    def _show(self, walks: tuple[WalkAnalysis, ...]) -> None:
        self.walks = walks
        if self.analysis or len(walks) > len(self.summaries):
            self.summaries = tuple(map(WalkSummary.of, walks))
        self.changed.emit()

    def _on_analysed(self, analysis: ClipAnalysis) -> None:
        assert self.info
        if analysis.fingerprint != self.info.fingerprint:
            self._start_afresh()
            return
        edited = self.analysis is not None
        self.wants_network = analysis.search.network_would_help
        self.walks_before_edit = self.walks if edited else ()
        self.analysis, self.state = analysis, "ready"
        self.info = ClipInfo(analysis.size, analysis.times_s, analysis.fingerprint)
        if not analysis.walks:
            self.problem = "Every walk in it was deleted." if analysis.search.walks else " ".join(self.notes)
        behind = not self.is_up_to_date  # asked first, since the document may let go of a finished analysis at once
        self._show(analysis.walks)
        if behind:
            self.start()
        elif edited:
            self.refitted.emit(analysis)

    def _start_afresh(self) -> None:
        """Drop the corrections and their history, because the file was replaced by other footage."""
        self.release_analysis()
        self.info, self.corrections, self._last_saved, self.summaries = None, None, None, ()
        self.history.clear()
        self.start()

    def _fail(self, problem: str) -> None:
        self.state, self.problem = "failed", problem
        self.changed.emit()


def name_clips(clips: Sequence[OpenClip]) -> dict[OpenClip, str]:
    """Name each clip with as many of its folders as tell it from the others, since data sets repeat file names."""
    names, depth = {clip: clip.name for clip in clips}, 1
    while True:
        counts, depth = Counter(names.values()), depth + 1
        alike = [clip for clip, name in names.items() if counts[name] > 1 and depth < len(clip.path.parts)]
        if not alike:
            return names
        names |= {clip: "/".join(clip.path.parts[-depth:]) for clip in alike}


def _precompute(walk: WalkAnalysis, is_tracked_anew: bool = True) -> object:
    """Work out a walk's lazy values, whose first use must not be in the window's thread."""
    return walk.measures, is_tracked_anew and walk.cleaned
