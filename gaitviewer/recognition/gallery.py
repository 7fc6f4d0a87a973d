"""A gallery to enrol people in and identify walks against. Any thread may call it."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Pixels
from gaitviewer.common.lazy_list import LazyList
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.stages import analyze_walk
from gaitviewer.recognition.audit import FEWEST_TO_CHECK, Finding, audit, find_lookalike
from gaitviewer.recognition.identification import FEWEST_TO_CALIBRATE, Identification, Identifier
from gaitviewer.recognition.learnt import LEARNING_VERSION, keep_learnt, restore_learnt
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.matchers.training import Training
from gaitviewer.recognition.methods import DEFAULT_METHOD, METHODS, VIEW, get_signature_key
from gaitviewer.recognition.outlines import choose_resegmented, classify_masks, explain_mismatch
from gaitviewer.recognition.records import (
    Admission,
    Enrolment,
    HeldBackError,
    HeldWalk,
    Probe,
    build_probe,
    build_records,
)
from gaitviewer.recognition.stored_signatures import load_signatures
from gaitviewer.recognition.strangers import describe_chance
from gaitviewer.settings import DEFAULTS, Settings
from gaitviewer.storage.erasure import erase_labels, erase_traces
from gaitviewer.storage.gallery_database import build_damage_error
from gaitviewer.storage.gallery_file import GalleryFile
from gaitviewer.storage.gallery_records import EnrolledPerson, EnrolledWalk, WalkLocation, WalkRecord

SUFFIX = ".gallery"
_SHORTLIST = 30  # people on whom the other methods vote; they are too slow for thousands
_SIGNATURES_SHARE = 0.9  # of the time to train, when they must be computed again


class _Selection(NamedTuple):
    """Which of the gallery's walks a method is trained on, and with which masks."""

    method: str
    resegmented: frozenset[str]  # the sources whose walks are outlined again
    left_out: frozenset[int] = frozenset()
    shortlist: frozenset[str] | None = None


class Gallery:
    """Named walks to compare others with. It holds no file open, and sees at once what another window changes."""

    def __init__(self, path: str | PathLike[str], create: bool = False, settings: Settings = DEFAULTS) -> None:
        """Open a gallery.

        Args:
            path: Its file.
            create: Whether to make the file if it is missing. An existing file is never overwritten.
            settings: For the clips that it analyses and the walks that it fits again.
        """
        self._file = GalleryFile(path, create)
        self.settings = settings
        self._trained: dict[tuple[str, bool], tuple[object, Identifier]] = {}
        self._training_lock = threading.Lock()

    @property
    def path(self) -> Path:
        return self._file.path

    def revision(self) -> int:
        """Return a number that changes whenever anyone changes the gallery."""
        return self._file.revision()

    def people(self) -> list[EnrolledPerson]:
        return self._file.people()

    def walks(self, person: str | None = None) -> list[EnrolledWalk]:
        return self._file.walks(person)

    def sources(self) -> frozenset[str]:
        """Return what made the enrolled walks' masks, with "outdated" for any that would now be drawn differently."""
        return frozenset(classify_masks(*masks) for masks in self._file.mask_versions())

    def thumbnail(self, walk_id: int) -> Pixels:
        """Return an RGB picture of the walk, the size of a crop."""
        stored = np.frombuffer(self._file.thumbnail(walk_id), np.uint8)
        picture = cv2.imdecode(stored, cv2.IMREAD_COLOR) if stored.size else None
        if picture is None:
            raise build_damage_error(self.path, f"the thumbnail of walk {walk_id} cannot be read")
        return picture

    def load(self, walk_id: int) -> WalkAnalysis:
        """Return an enrolled walk, fitted with its corrections. It needs no video."""
        if not (walk := self._file.walk(walk_id)).is_measurable:
            raise NoWalkError(f"{self.path}: walk {walk_id} is of silhouettes to which no body can be fitted.")
        return analyze_walk(walk, self._file.corrections(walk_id), self.settings)

    def enroll(
        self, person: str, clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None = None, force: bool = False
    ) -> list[Enrolment]:
        """Enrol a person's walks, and return each with whether it is new to the gallery.

        If a walk seems to be somebody else's, the others are enrolled and `HeldBackError` gives the reason.

        Args:
            person: A new name, or one that gains the walks.
            clip: An analysed clip.
            walks: Those of its walks to enrol; all by default.
            force: Whether to enrol such walks too.
        """
        admission = self.admit(person, build_records(clip, walks), force)
        if admission.held:
            raise HeldBackError(admission)
        return admission.enrolled

    def admit(self, person: str, records: Sequence[WalkRecord], force: bool = False) -> Admission:
        """Enrol prepared walks, but hold back those that seem to be somebody else's."""
        name = self._file.spell(person)
        held = [each for record in records if (each := self._screen(name, record, force))]
        return Admission(self.add(name, [r for r in records if all(r is not each.record for each in held)]), held)

    def add(self, person: str, records: Iterable[WalkRecord]) -> list[Enrolment]:
        """Enrol walks that were prepared elsewhere, all or none, without checking whose they are."""
        return [Enrolment(*added) for added in self._file.add(person, records)]

    def update(self, clip: ClipAnalysis) -> int:
        """Bring the walks enrolled from this clip up to date with its corrections. Returns how many changed.

        A walk that was deleted or wholly excluded stays as it was: only `remove` takes anything out of a gallery.
        """
        enrolled, changed = self._file.walks_from(clip.fingerprint), 0
        pieces: dict[int, list[WalkAnalysis]] = {walk.id: [] for walk in enrolled}
        for walk in clip.walks if enrolled else ():
            shared = [WalkLocation.of(walk.walk, clip.fingerprint).shared_frames(old.location) for old in enrolled]
            if max(shared):
                pieces[enrolled[int(np.argmax(shared))].id].append(walk)
        for walk_id, walks in pieces.items():
            if walks and (len(walks) > 1 or not self._is_stored(walk_id, walks[0])):
                with suppress(NoWalkError):
                    self._file.replace(walk_id, build_records(clip, walks))
                    changed += 1
        return changed

    def rename(self, person: str, name: str) -> None:
        self._file.rename(person, name)

    def merge(self, person: str, into: str) -> None:
        """Give all of a person's walks to another, and drop the first name."""
        if self._file.spell(person) == self._file.spell(into):
            raise GaitviewerError(f"{self.path}: “{person}” cannot be merged with themselves.")
        self._file.move([walk.id for walk in self._require_walks(person)], into)

    def move_walk(self, walk_id: int, person: str) -> None:
        """File a walk under another person of the gallery."""
        self._file.move([self._require_walk(walk_id).id], person)

    def check(self, progress: Progress = silent) -> list[Finding]:
        """Return the names that seem to be one person, and the walks that seem to be another's."""
        if len(self.people()) < FEWEST_TO_CHECK:
            raise GaitviewerError(f"{self.path}: it takes {FEWEST_TO_CHECK} names or more to check a gallery.")
        walks, training = self.walks(), self.training()
        selection = _Selection(DEFAULT_METHOD, choose_resegmented(self.sources()))
        signatures, views_deg = self._load(walks, selection, self.revision(), scale_progress(progress, 0, 1 / 2))

        def build(chosen: list[int]) -> Identifier:
            own, names = [signatures[n] for n in chosen], [walks[n].person for n in chosen]
            views = [views_deg[n] for n in chosen]
            return Identifier(DEFAULT_METHOD, own, names, self.settings.preset, None, views, training)

        return audit(walks, signatures, views_deg, build, scale_progress(progress, 1 / 2, 1))

    def training(self) -> Training | None:
        """Return the attached training, if there is one."""
        stored = self._file.training()
        try:
            return None if stored is None else Training.decode(stored)
        except ValueError as error:
            raise GaitviewerError(f"{self.path}: its training cannot be used: {error}. Detach it.") from error

    def has_training(self) -> bool:
        return self._file.has_training()

    def attach(self, training: Training | None) -> None:
        """Keep a training in the gallery for `combined` to use, in place of any other. None detaches it."""
        self._file.keep_training(training.encode() if training else None)

    def remove(self, person: str) -> None:
        """Erase the person from the file, their clips from the cache and the data folder, and those clips' labels."""
        walks = self._require_walks(person)
        self._erase(walks)
        erase_labels(walks)

    def remove_walk(self, walk_id: int) -> None:
        self._erase([self._require_walk(walk_id)])

    def prepare(self, method: str = DEFAULT_METHOD, progress: Progress = silent) -> None:
        """Update the signatures and train the method now, so that the next `identify` need not."""
        if sources := self.sources():
            self._train(_Selection(method, choose_resegmented(sources)), progress).prepare()

    def identify(
        self,
        clip: ClipAnalysis,
        walks: Sequence[WalkAnalysis] | None = None,
        method: str = DEFAULT_METHOD,
        votes: bool = False,
        progress: Progress = silent,
    ) -> Identification:
        """Rank the gallery's people for a clip, and name a match if one is close enough.

        Args:
            clip: An analysed clip.
            walks: Those of its walks to use, all of one person; all by default.
            method: A key of `METHODS`.
            votes: Whether to ask every other method too.
            progress: Called with the fraction done and a few words.
        """
        self.require_people()
        if clip.settings.preset != self.settings.preset:
            raise GaitviewerError(f"{clip.path}: analyse it with the gallery's preset, “{self.settings.preset}”.")
        methods = [method, *(other for other in METHODS if votes and other != method)]
        return self.identify_probe(build_probe(clip, walks, methods, self.sources()), progress)

    def identify_probe(self, probe: Probe, progress: Progress = silent) -> Identification:
        """Identify a prepared probe by its first method; any others vote."""
        method, *others = probe.signatures
        itself = [
            walk
            for walk in self._file.walks_from(probe.locations[0].fingerprint)
            if any(map(walk.location.shared_frames, probe.locations))
        ]
        sources = probe.sources | self.sources()
        selection = _Selection(method, choose_resegmented(sources), frozenset(walk.id for walk in itself))
        shares = [
            scale_progress(progress, n / (len(others) + 1), (n + 1) / (len(others) + 1)) for n in range(len(others) + 1)
        ]
        answer = self._train(selection, shares[0]).identify(probe.signatures[method], probe.views_deg, keep_trial=True)
        votes, notes = {method: answer}, list(explain_mismatch(sources))
        if probe.passers_by:
            notes.append("Someone else walks by at the same time, and was left out.")
        if itself:
            names = ", ".join(sorted({walk.person for walk in itself}))
            notes.append(f"This footage is itself enrolled as {names}, and was left out of the comparison.")
        if others and len(answer.ranking) > _SHORTLIST:
            selection = selection._replace(
                shortlist=frozenset(candidate.person for candidate in answer.ranking[:_SHORTLIST])
            )
            notes.append(f"The other methods voted on the first {_SHORTLIST} people only.")
        for other, share in zip(others, shares[1:], strict=True):
            with suppress(NoWalkError):  # a method that cannot use the walk has no vote
                voter = self._train(selection._replace(method=other), share)
                votes[other] = voter.identify(probe.signatures[other], probe.views_deg)
        cycle_votes = next((vote.cycle_votes for vote in votes.values() if vote.cycle_votes), ())
        return replace(answer, votes=votes, cycle_votes=cycle_votes, notes=tuple(notes))

    def require_people(self) -> None:
        if not self.sources():
            raise GaitviewerError(f"{self.path}: this gallery is empty. Enrol someone first.")

    def _train(self, selection: _Selection, progress: Progress, keeps: bool = True) -> Identifier:
        """Return the method trained on the selection. `keeps` is False where the gallery is about to change."""
        method, resegmented, left_out, shortlist = selection
        with self._training_lock:
            revision = self.revision()
            slot = (method, bool(left_out or shortlist))  # so that one odd probe does not undo the usual learning
            key = (revision, get_signature_key(method, self.settings.preset, bool(resegmented)), selection)
            if slot not in self._trained or self._trained[slot][0] != key:
                walks = [w for w in self.walks() if w.id not in left_out and (not shortlist or w.person in shortlist)]
                if not walks:
                    self.require_people()
                    raise GaitviewerError(
                        f"{self.path}: this very footage is all that the gallery holds, and a walk is never "
                        "matched with itself. Enrol another walk first."
                    )
                self._trained.pop(slot, None)  # a large one is not held twice
                is_usual = method == DEFAULT_METHOD and not slot[1]
                self._trained[slot] = key, self._learn(walks, selection, revision, is_usual, keeps, progress)
            return self._trained[slot][1]

    def _learn(
        self,
        walks: list[EnrolledWalk],
        selection: _Selection,
        revision: int,
        is_usual: bool,
        keeps: bool,
        progress: Progress,
    ) -> Identifier:
        method, preset = selection.method, self.settings.preset
        ids, names = [walk.id for walk in walks], [walk.person for walk in walks]
        training = self.training() if method == DEFAULT_METHOD else None
        key = repr(
            (
                get_signature_key(method, preset, bool(selection.resegmented)),
                sorted(selection.resegmented),
                LEARNING_VERSION,
            )
        )

        def restore(learnt: Mapping[str, Array]) -> Identifier:
            signatures = LazyList(len(walks), lambda: self._load(walks, selection, revision, silent)[0])
            return Identifier(method, signatures, names, preset, ids, learnt["views_deg"].tolist(), training, learnt)

        if is_usual and (identifier := restore_learnt(self._file, key, restore)):
            return identifier
        signatures, views_deg = self._load(walks, selection, revision, scale_progress(progress, 0, _SIGNATURES_SHARE))
        progress(_SIGNATURES_SHARE, "Learning the gallery")
        identifier = Identifier(method, signatures, names, preset, ids, views_deg, training)
        if is_usual and keeps:
            keep_learnt(self._file, key, revision, identifier, len(walks))
        return identifier

    def _load(
        self, walks: Sequence[EnrolledWalk], selection: _Selection, revision: int, progress: Progress
    ) -> tuple[list[Signature], list[float]]:
        """Return the walks' signatures and views."""
        wanted = (selection.method, VIEW)
        signatures, views = load_signatures(
            self._file, walks, wanted, selection.resegmented, self.settings, revision, progress
        )
        return signatures, [view.item() for view in views]

    def _screen(self, person: str, record: WalkRecord, force: bool) -> HeldWalk | None:
        for known in self._file.walks_from(record.location.fingerprint):
            if known.location.shared_frames(record.location):
                reason = f"This very footage is enrolled as {known.person}."
                return None if known.person == person else HeldWalk(person, record, reason, can_be_forced=False)
        if force:
            return None
        if record.is_odd:
            return HeldWalk(person, record, "It is unlike the clip's other walks, so it may show somebody else.")
        if len(self.people()) < FEWEST_TO_CALIBRATE:
            return None
        cues, view = (
            record.signatures[get_signature_key(name, self.settings.preset)] for name in (DEFAULT_METHOD, VIEW)
        )
        identifier = self._train(_Selection(DEFAULT_METHOD, choose_resegmented(self.sources())), silent, keeps=False)
        answer = identifier.identify([cues], [view.item()])
        if find_lookalike(answer) in (None, person):
            return None
        chance = describe_chance(answer.stranger_chance or 0)
        return HeldWalk(person, record, f"It looks like {answer.match}: a stranger's chance of that is {chance}.")

    def _require_walks(self, person: str) -> list[EnrolledWalk]:
        if not (walks := self.walks(self._file.spell(person))):
            raise GaitviewerError(f"{self.path}: nobody in this gallery is named “{person}”.")
        return walks

    def _require_walk(self, walk_id: int) -> EnrolledWalk:
        if not (walks := [walk for walk in self.walks() if walk.id == walk_id]):
            raise GaitviewerError(f"{self.path}: there is no walk {walk_id} in this gallery.")
        return walks[0]

    def _is_stored(self, walk_id: int, walk: WalkAnalysis) -> bool:
        if self._file.corrections(walk_id) != walk.corrections.without_labels():
            return False
        return np.array_equal(self._file.walk(walk_id).times_s, walk.walk.times_s)

    def _erase(self, walks: Sequence[EnrolledWalk]) -> None:
        self._trained.clear()
        try:
            self._file.remove(walk.id for walk in walks)
        finally:
            erase_traces(walks, self.walks())
