"""Loading and saving a clip's corrections, so that they follow it when it moves and stay apart from a copy's."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections
from gaitviewer.errors import GaitviewerError
from gaitviewer.storage.corrections_copies import (
    corrections_path,
    locate,
    lock_for_writing,
    make_absolute,
    read_orphans,
    read_spares,
    write_spare,
)
from gaitviewer.storage.corrections_format import VERSION, Opening, StoredCorrections, read_stored, write_stored
from gaitviewer.video.fingerprint import Fingerprint, list_names
from gaitviewer.video.memory_clip import find_in_memory

_OPENING_SHARE = 0.75  # of the frames, at least, that must be as they were for corrections to apply unasked
_NEARNESS = ("elsewhere", "unknown", "gone", "here")
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Saved:
    path: Path
    beside_clip: bool  # False if they could only go to the data folder, which the user should be told
    corrections: Corrections  # as stored, with what another window has saved meanwhile


@dataclass(frozen=True)
class Choice:
    """Corrections that the user may want in place of those that were loaded."""

    reason: str
    action: str  # a few words for taking them
    corrections: Corrections


@dataclass(frozen=True)
class Found:
    corrections: Corrections
    choice: Choice | None

    @property
    def notes(self) -> tuple[str, ...]:
        """What to tell a user who has no window."""
        return (f"{self.choice.reason} The window offers “{self.choice.action}”.",) if self.choice else ()


@dataclass(frozen=True)
class _Copies:
    """All that is stored for a clip and its footage."""

    clip: Path
    beside: StoredCorrections | None  # even if it is of other footage
    others: dict[str, StoredCorrections]  # the latest spare or orphan of each history
    current: StoredCorrections | None  # the one that applies


def load_corrections(clip: Path, fingerprint: str) -> Corrections:
    """Return the corrections made to this footage, under whatever name. Those of other footage are never given."""
    return find_corrections(clip, fingerprint).corrections


def find_corrections(clip: Path, fingerprint: str) -> Found:
    """Return the clip's corrections, and any others that the user should know of."""
    copies = _read_copies(clip, fingerprint)
    if _update_spares(copies, fingerprint):
        with suppress(GaitviewerError), lock_for_writing():
            for spare in _update_spares(_read_copies(clip, fingerprint), fingerprint):
                write_spare(spare)
    return Found(copies.current.corrections if copies.current else NO_CORRECTIONS, _find_choice(copies))


def save_corrections(
    clip: Path, fingerprint: str, corrections: Corrections, based_on: Corrections | None = None
) -> Saved:
    """Store them for good, or raise. Given `based_on`, the value before this edit, others' edits are kept too."""
    if find_in_memory(clip):
        raise GaitviewerError(f"{clip.name} is only in memory. Keep it first.")
    with lock_for_writing():
        copies = _read_copies(clip, fingerprint)
        current = copies.current
        if based_on is not None:
            corrections = _merge(based_on, corrections, current.corrections if current else NO_CORRECTIONS)
        now = datetime.now(UTC)
        stored = StoredCorrections(
            format="gaitviewer-corrections",
            version=VERSION,
            fingerprint=fingerprint,
            file_hash=list_names(fingerprint)[1],
            opening=_describe_opening(fingerprint, corrections),
            history=_choose_history(copies, corrections),
            saved=max(now, current.saved + _INSTANT) if current else now,  # another computer's clock may be ahead
            corrections=corrections,
        )
        try:
            if not clip.exists():
                raise GaitviewerError(f"{clip}: The clip has been moved.")
            _keep_if_of_other_footage(copies, fingerprint)
            write_stored(corrections_path(clip), stored)
        except GaitviewerError:
            return Saved(write_spare(stored.at(copies.clip, only_copy=True)), False, corrections)
        with suppress(GaitviewerError):
            write_spare(stored.at(copies.clip))
        return Saved(corrections_path(clip), True, corrections)


def set_aside(file: Path) -> Path:
    """Rename an unreadable corrections file, so that its clip opens again, and say what it is now called."""
    kept = next(name for n in count(1) if not (name := file.with_name(f"{file.name}.kept{n}")).exists())
    try:
        return file.rename(kept)
    except OSError as error:
        raise GaitviewerError(f"{file}: The file cannot be renamed ({error.strerror}).") from error


def _read_copies(clip: Path, fingerprint: str) -> _Copies:
    clip, names = make_absolute(clip), list_names(fingerprint)
    beside = read_stored(corrections_path(clip))
    found = sorted(
        (*read_orphans(clip.parent, names), *read_spares(names)), key=lambda s: (s.saved, bool(s.clip), s.version)
    )
    others = {stored.history_id: stored for stored in found}
    if beside and _applies_to(beside, fingerprint):
        later = [stored for stored in others.values() if _supersedes(stored, beside, clip)]
        return _Copies(clip, beside, others, max(later, key=lambda stored: stored.saved, default=beside))

    def rank(stored: StoredCorrections) -> tuple[object, ...]:
        whereabouts = locate(stored, clip)
        return _NEARNESS.index(whereabouts), whereabouts == "here" or _holds_work(stored), stored.saved

    return _Copies(clip, beside, others, max(others.values(), key=rank, default=None))


def _applies_to(stored: StoredCorrections, fingerprint: str) -> bool:
    if stored.names.intersection(list_names(fingerprint)):
        return True
    if stored.opening and isinstance(fingerprint, Fingerprint):
        return fingerprint.truncate(stored.opening.frames) == stored.opening.fingerprint
    return False


def _supersedes(spare: StoredCorrections, beside: StoredCorrections, clip: Path) -> bool:
    """Return whether a spare is later work on this very clip, done while it was read-only or somewhere else."""
    if spare.saved <= beside.saved:
        return False
    if (whereabouts := locate(spare, clip)) == "gone":
        return spare.history_id == beside.history_id and _holds_work(spare)
    return spare.only_copy and whereabouts != "elsewhere"


def _holds_work(stored: StoredCorrections) -> bool:
    return stored.corrections != NO_CORRECTIONS


def _is_inherited(copies: _Copies) -> bool:
    """Return whether the corrections that apply may be those of another copy of the footage."""
    current = copies.current
    if current is None or current is copies.beside:
        return False
    whereabouts = locate(current, copies.clip)
    return whereabouts == "elsewhere" or (whereabouts == "unknown" and not current.only_copy)


def _find_choice(copies: _Copies) -> Choice | None:
    current, beside = copies.current, copies.beside
    if current is None:
        if beside and _holds_work(beside):
            reason = "The corrections beside this clip are not applied, since it has changed after they were made."
            return Choice(reason, "Apply them", beside.corrections)
        return None
    if _is_inherited(copies) and _holds_work(current):
        original = current.clip_path or "the same footage under another name"
        reason = f"This copy has the corrections of {original}. Changing them here leaves that clip's alone."
        return Choice(reason, "Start afresh", NO_CORRECTIONS)
    for other in reversed(copies.others.values()):
        is_unclaimed = other.history_id == current.history_id or locate(other, copies.clip) != "elsewhere"
        if (
            is_unclaimed
            and other.saved > current.saved
            and other.corrections not in (current.corrections, NO_CORRECTIONS)
        ):
            place = f" as {other.clip_path}" if other.clip_path else ""
            return Choice(f"This footage was corrected later{place}.", "Use the later corrections", other.corrections)
    return None


def _update_spares(copies: _Copies, fingerprint: str) -> list[StoredCorrections]:
    """Return new spares for those that are behind the times.

    One that names a place which the clip has left would take a later copy for the clip itself. One that has only
    the fingerprint of version 1 could not be found, to be erased, once the footage is deleted.
    """
    name, file_hash = list_names(fingerprint)
    updated = []
    for history, spare in copies.others.items():
        new = spare
        if copies.current and history == copies.current.history_id and locate(spare, copies.clip) == "gone":
            new = new.at(copies.clip, only_copy=spare is copies.current)
        if name not in spare.names:
            new = new.model_copy(
                update={"version": VERSION, "fingerprint": name, "file_hash": file_hash, "history": history}
            )
        if new is not spare:
            updated.append(new)
    return updated


def _choose_history(copies: _Copies, corrections: Corrections) -> str:
    """Return the history that a save continues, or a new one if that is another copy's."""
    earlier = copies.current
    if earlier is None and copies.beside and copies.beside.corrections == corrections != NO_CORRECTIONS:
        earlier = copies.beside  # the user has applied them to the changed footage
    if earlier and not _is_inherited(copies):
        spare = copies.others.get(earlier.history_id)
        if spare is None or locate(spare, copies.clip) != "elsewhere":
            return earlier.history_id
    return secrets.token_hex(8)


def _describe_opening(fingerprint: str, corrections: Corrections) -> Opening | None:
    if not isinstance(fingerprint, Fingerprint):
        return None
    corrected = max((entry.frame + 1 for entry in corrections.placed()), default=1)
    frames = min(max(corrected, int(_OPENING_SHARE * fingerprint.frames)), fingerprint.frames)
    return Opening(frames=frames, fingerprint=fingerprint.truncate(frames))


def _keep_if_of_other_footage(copies: _Copies, fingerprint: str) -> None:
    """Save a spare of the file beside the clip if it belongs to earlier footage of the same name."""
    earlier = copies.beside
    if earlier and not _applies_to(earlier, fingerprint):
        spares = (spare for spare in read_spares(earlier.names) if spare.history_id == earlier.history_id)
        if all(spare.saved < earlier.saved for spare in spares):
            write_spare(earlier.at(copies.clip))


def _merge(base: Corrections, mine: Corrections, theirs: Corrections) -> Corrections:
    """Return both sets of changes to `base`. Where both changed one value, mine holds."""
    if theirs == base:
        return mine
    merged = {}
    for name, own in mine:
        before, other = getattr(base, name), getattr(theirs, name)
        if isinstance(own, tuple):
            added = [item for item in own if item not in before]
            merged[name] = (*(i for i in other if i not in added and (i in own or i not in before)), *added)
        else:
            merged[name] = other if own == before else own
    return Corrections.model_validate(merged)
