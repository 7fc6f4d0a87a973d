"""Storing labels and heights for many open clips at once, in a job and as one undo step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.jobs import Runner

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Corrections, Labels
    from gaitviewer.gui.document import Document
    from gaitviewer.gui.open_clip import OpenClip


class _Change(NamedTuple):
    path: Path
    fingerprint: str
    before: Corrections
    after: Corrections


class Labeller(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self.runner = document, Runner(self)

    def read_ahead(self, clips: Sequence[OpenClip]) -> None:
        """Read the labels beside these clips, so that groups and sets are whole while the clips wait their turn."""

        def read(progress: Progress) -> dict[OpenClip, Labels]:
            from gaitviewer.storage.corrections_copies import corrections_path
            from gaitviewer.storage.corrections_format import read_stored

            found = {}
            for clip in clips:
                with suppress(GaitviewerError):  # opening the clip will say what is wrong
                    if stored := read_stored(corrections_path(clip.path)):
                        found[clip] = stored.corrections.labels
            return found

        def take(found: dict[OpenClip, Labels]) -> None:
            for clip, labels in found.items():
                clip.early_labels = labels
            self._document.clips_changed.emit()

        if clips:
            self.runner.queue(read, take)

    def set_height(self, height_m: float | None) -> None:
        """Set the current clip's height, and that of its person's other clips."""
        clip, corrections = self._document.clip, self._document.corrections
        assert clip and corrections
        if height_m and corrections.labels.person and not corrections.scale_line:
            self.label([clip], None, {"height_m": height_m}, "Set the height")
        else:
            line = None if height_m else corrections.scale_line
            self._document.edit_clip("Set the height", height_m=height_m, scale_line=line)

    def label(
        self, clips: Sequence[OpenClip], pattern: str | None, typed: Mapping[str, Any], name: str = "Label the clips"
    ) -> None:
        paths = [clip.path for clip in clips]
        named = [clip.path for clip in self._document.clips if clip.state == "waiting" and clip.get_label("person")]
        known = {c.path: (c.info.fingerprint, c.corrections) for c in self._document.clips if c.info and c.corrections}

        def plan(progress: Progress) -> list[_Change]:
            from gaitviewer.study.labelling import StoredClip, apply_labels, plan_changes

            changes = plan_changes(paths, pattern, typed)
            for number, path in enumerate(needed := paths + named):  # the others may give or take a height
                progress(number / len(needed), "Labelling")
                known[path] = known.get(path) or StoredClip.read(path)
            after = apply_labels({path: corrections for path, (_, corrections) in known.items()}, changes)
            return [_Change(path, *known[path], corrections) for path, corrections in after.items()]

        def push(changes: list[_Change]) -> None:
            if changes and self._document.clip:
                self._document.clip.history.push(_Relabelling(self, name, changes))

        self.runner.queue(plan, push, self._document.problem.emit)

    def store(self, changes: Sequence[_Change]) -> None:
        """Save the changes to those clips that are still open, so that none comes back to a forgotten clip."""
        still_open = {clip.path for clip in self._document.clips}

        def save(progress: Progress) -> list[str]:
            from gaitviewer.storage.corrections_file import save_corrections

            failures = []
            for path, fingerprint, before, after in (change for change in changes if change.path in still_open):
                try:
                    saved = save_corrections(path, fingerprint, after, based_on=before).corrections
                    self.runner.post(partial(self._show, path, saved))
                except GaitviewerError as error:
                    failures.append(str(error))
            return failures

        def report(failures: list[str]) -> None:
            if failures:
                self._document.problem.emit("\n".join(failures))

        self.runner.queue(save, report, self._document.problem.emit)

    def _show(self, path: Path, saved: Corrections) -> None:
        for clip in self._document.clips:
            if clip.path == path:
                clip.take_labels(saved)


class _Relabelling(QUndoCommand):
    def __init__(self, labeller: Labeller, name: str, changes: Sequence[_Change]) -> None:
        super().__init__(name)
        self._labeller, self._changes = labeller, changes

    def redo(self) -> None:
        self._labeller.store(self._changes)

    def undo(self) -> None:
        self._labeller.store([change._replace(before=change.after, after=change.before) for change in self._changes])
