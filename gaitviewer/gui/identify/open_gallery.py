"""The gallery that the window has open. Every use of its file happens in a job."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from gaitviewer.common.progress import Progress
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.wording import counted
from gaitviewer.settings import Settings

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
    from gaitviewer.recognition.audit import Finding
    from gaitviewer.recognition.gallery import Gallery
    from gaitviewer.recognition.records import Admission, Enrolment, HeldWalk
    from gaitviewer.storage.gallery_records import EnrolledPerson

_Result = TypeVar("_Result")
_MOST_LISTED = 3  # names in one message
_MOST_ERRORS = 5


class Method(NamedTuple):
    key: str
    label: str
    description: str


class OpenGallery(QObject):
    opened = Signal()  # another gallery, or none
    changed = Signal()  # its people or their walks
    named = Signal(str)  # a person who was enrolled or renamed, once `people` has them
    removed = Signal(str, object)  # a person, and the paths of the clips that only the removed walks came from
    held = Signal(object)  # a list of HeldWalk, on which the user is to decide
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.gallery: Gallery | None = None
        self.people: Sequence[EnrolledPerson] = ()
        self.has_training = False
        self.methods: Sequence[Method] = ()  # the default first
        self.batches = Runner(self)  # many files; the user can cancel it
        self.changes = Runner(self)  # short, in order and never cancelled
        self.training = Runner(self)  # long only when signatures must be computed again
        self._settings = settings
        self._revision: int | None = None
        self._corrected: dict[str, ClipAnalysis] = {}
        self.batches.busy_changed.connect(self.refresh)

    def open(self, path: Path, create: bool = False, then: Callable[[], object] | None = None) -> None:
        """Open a gallery. With `create`, a missing file is made; one that exists is never overwritten."""

        def work(progress: Progress) -> tuple[Gallery, list[Method], int, list[EnrolledPerson], bool]:
            from gaitviewer.recognition.gallery import Gallery
            from gaitviewer.recognition.methods import METHODS

            gallery = Gallery(path, create, self._settings)
            methods = [Method(key, matcher.label, matcher.description) for key, matcher in METHODS.items()]
            return gallery, methods, gallery.revision(), gallery.people(), gallery.has_training()

        def take(result: tuple[Gallery, list[Method], int, list[EnrolledPerson], bool]) -> None:
            self._stop_using()
            self.gallery, self.methods, self._revision, self.people, self.has_training = result
            self.opened.emit()
            self.changed.emit()
            if then:
                then()

        self.changes.queue(work, take, self.failed.emit)

    def close(self) -> None:
        self._stop_using()
        self.gallery, self.people = None, ()
        self.opened.emit()
        self.changed.emit()

    def refresh(self) -> None:
        """Take in what this window or any other has changed."""
        self._change(lambda gallery: None)

    def prepare(self, method: str) -> None:
        """Learn the gallery now, so that the next identification need not wait. That one reports any trouble."""
        if gallery := self.gallery:
            self.training.run(lambda progress: gallery.prepare(method, progress), failed=lambda problem: None)

    def enrol(self, person: str, clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None) -> None:
        def work(gallery: Gallery) -> Admission:
            from gaitviewer.recognition.records import build_records

            return gallery.admit(person, build_records(clip, walks))

        def report(admission: Admission) -> None:
            self._report(admission.enrolled)
            if admission.held:
                self.held.emit(admission.held)

        self.said.emit(f"Enrolling {person}…")
        self._change(work, report)

    def release(self, held: Sequence[HeldWalk]) -> None:
        """Enrol walks that were held back."""
        self._change(
            lambda gallery: [e for each in held for e in gallery.add(each.person, [each.record])], self._report
        )

    def enrol_files(self, find: Callable[[], Mapping[Path, str]], then: Callable[[], None] | None = None) -> None:
        """Enrol the clips that `find` names, in a job. People appear as their clips are done."""
        gallery = self.gallery
        assert gallery

        def work(progress: Progress) -> tuple[list[Enrolment], list[HeldWalk], list[str]]:
            from gaitviewer.recognition.inputs import enroll_paths

            enrolments, held, errors, people = [], [], [], find()
            doing = f"Enrolling {counted(len(people), 'clip')}"
            for outcome in enroll_paths(gallery, people, lambda fraction, _: progress(fraction, doing)):
                enrolments += outcome.result.enrolled if outcome.result else []
                held += outcome.result.held if outcome.result else []
                errors += [outcome.error] if outcome.error else []
                self.batches.post(self.refresh)
            return enrolments, held, errors

        def report(result: tuple[list[Enrolment], list[HeldWalk], list[str]]) -> None:
            enrolments, held, errors = result
            if errors:
                more = [f"…and {len(errors) - _MOST_ERRORS} more."] if len(errors) > _MOST_ERRORS else []
                heading = f"{_describe_enrolments(enrolments)} {counted(len(errors), 'clip')} could not be enrolled:"
                self.failed.emit("\n".join([heading, *errors[:_MOST_ERRORS], *more]))
            else:
                self.said.emit(_describe_enrolments(enrolments))
            if then:
                self.changes.queue(lambda progress: None, lambda _: then())
            if held:
                self.held.emit(held)

        self.batches.queue(work, report, self.failed.emit)

    def rename(self, person: str, name: str) -> None:
        self._change(lambda gallery: gallery.rename(person, name), lambda _: self.named.emit(name))

    def merge(self, person: str, into: str) -> None:
        self._change(lambda gallery: gallery.merge(person, into), lambda _: self.named.emit(into))

    def mend(self, findings: Sequence[Finding]) -> None:
        def work(gallery: Gallery) -> None:
            merged: dict[str, str] = {}
            for person, other, walk in sorted(findings, key=lambda finding: finding.walk is None):
                person, other = merged.get(person, person), merged.get(other, other)
                if walk:
                    gallery.move_walk(walk.id, other)
                elif person != other:
                    gallery.merge(person, other)
                    merged = {old: other if new == person else new for old, new in merged.items()} | {person: other}

        self._change(work)

    def attach(self, path: Path | None) -> None:
        """Attach the training in this file, or with None detach any."""

        def work(gallery: Gallery) -> str:
            from gaitviewer.recognition.matchers.training import Training

            gallery.attach(training := Training.load(path) if path else None)
            return f"The gallery now uses {f'a training on {training.people} people' if training else 'no training'}."

        self._change(work, self.said.emit)

    def remove(self, person: str) -> None:
        self._remove(person, lambda gallery: gallery.remove(person))

    def remove_walk(self, person: str, walk_id: int) -> None:
        self._remove(person, lambda gallery: gallery.remove_walk(walk_id))

    def take_correction(self, clip: ClipAnalysis) -> None:
        """Update the clip's enrolled walks. Of several quick edits, only the last is written."""

        def update(gallery: Gallery) -> int:
            latest = self._corrected.pop(clip.fingerprint, None)
            return gallery.update(latest) if latest else 0

        def report(updated: int) -> None:
            if updated:
                self.said.emit("The gallery now has the corrected walk.")

        if self.gallery:
            self._corrected[clip.fingerprint] = clip
            self._change(update, report)

    def _report(self, enrolments: Sequence[Enrolment]) -> None:
        (self.said if all(each.is_new for each in enrolments) else self.failed).emit(_describe_enrolments(enrolments))
        if enrolments:
            self.named.emit(enrolments[0].walk.person)

    def _remove(self, person: str, erase: Callable[[Gallery], None]) -> None:
        def work(gallery: Gallery) -> list[Path]:
            theirs = {walk.clip for walk in gallery.walks(person)}
            erase(gallery)
            return sorted(map(Path, theirs - {walk.clip for walk in gallery.walks()}))

        self._change(work, lambda clips: self.removed.emit(person, clips))

    def _stop_using(self) -> None:
        self.training.cancel()
        if self.batches.busy:
            self.batches.cancel()
            self.said.emit("Enrolling has stopped. What was enrolled so far is kept.")

    def _change(self, change: Callable[[Gallery], _Result], then: Callable[[_Result], object] | None = None) -> None:
        gallery, known = self.gallery, self._revision
        if gallery is None:
            return

        def work(progress: Progress) -> tuple[_Result, int, Sequence[EnrolledPerson] | None, bool]:
            result, revision = change(gallery), gallery.revision()
            return result, revision, None if revision == known else gallery.people(), gallery.has_training()

        def take(outcome: tuple[_Result, int, Sequence[EnrolledPerson] | None, bool]) -> None:
            result, revision, people, has_training = outcome
            if gallery is self.gallery and people is not None and revision != self._revision:
                self._revision, self.people, self.has_training = revision, people, has_training
                self.changed.emit()
            if then:
                then(result)

        self.changes.queue(work, take, self.failed.emit)


def _describe_enrolments(enrolments: Sequence[Enrolment]) -> str:
    def names(some: Iterable[Enrolment]) -> str:
        people = list(dict.fromkeys(enrolment.walk.person for enrolment in some))
        return ", ".join(people) if len(people) <= _MOST_LISTED else counted(len(people), "person", "people")

    new, known = ([e for e in enrolments if e.is_new == is_new] for is_new in (True, False))
    lines = [f"Enrolled {counted(len(new), 'walk')} of {names(new)}."] if new else []
    if known:
        lines.append(f"{counted(len(known), 'walk was', 'walks were')} enrolled already, as {names(known)}.")
    if doubts := list(dict.fromkeys(doubt for enrolment in new for doubt in enrolment.walk.doubts)):
        lines.append(f"Doubts: {', '.join(doubts[:_MOST_LISTED])}.")
    return " ".join(lines) or "No walk was enrolled."
