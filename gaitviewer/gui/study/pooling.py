"""Which walks the measures, the cycle curves and the report cover."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from gaitviewer.study.measured_clip import MeasuredClip, list_labels, walk_at_once

if TYPE_CHECKING:
    from gaitviewer.gait.pooling import Pool
    from gaitviewer.gui.document import Document
    from gaitviewer.gui.open_clip import OpenClip
    from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis

SCOPES = {"walk": "This walk", "clip": "Whole clip", "selection": "Selected clips"}


class Pooled(NamedTuple):
    """What is covered at one moment, as plain data for a job."""

    clips: tuple[MeasuredClip, ...]  # the current one first
    movement: str  # the current walk's
    near_only: bool
    waiting: int  # clips that are selected, but not analysed yet

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"Still missing: {self.waiting} of the selected clips, not analysed yet."] if self.waiting else []
        if any(clip.is_crowded for clip in self.clips):
            notes.append("Several people walk at once here, and their strides are mixed.")
        counts = {"people": list_labels(self.clips, "person"), "conditions": list_labels(self.clips, "condition")}
        if mixed := [f"{len(values)} {plural}" for plural, values in counts.items() if len(values) > 1]:
            notes.append(f"This mixes {' and '.join(mixed)}. Study ▸ Compare keeps them apart.")
        return tuple(notes)

    def pool(self) -> Pool:
        from gaitviewer.gait.pooling import pool_walks

        return pool_walks([walk for clip in self.clips for walk in clip.walks], self.near_only, self.movement)

    def revise(self, analysis: ClipAnalysis) -> Pooled:
        """Return these with the current clip as this analysis has it."""
        return self._replace(clips=(MeasuredClip.of(analysis), *self.clips[1:]))


class Pooling(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self.near_only = document, False
        self._selected: list[OpenClip] = []
        self._choice: str | None = None  # None leaves it to the clips
        self._seen: object = None
        document.clips_changed.connect(self._follow)
        document.clip_changed.connect(self._follow)

    @property
    def selected(self) -> list[OpenClip]:
        """The clips that are selected in the list, which always include the current one."""
        current, chosen = self._document.clip, set(self._selected)
        if current in chosen:
            return [clip for clip in self._document.clips if clip in chosen]
        return [current] if current else []

    @property
    def scope(self) -> str:
        """A key of `SCOPES`. By default one person's passes are pooled, and so are several selected clips."""
        if self._choice:
            return self._choice
        return "selection" if len(self.selected) > 1 else "walk" if walk_at_once(self._document.walks) else "clip"

    def choose(self, scope: str) -> None:
        self._choice = scope
        self.changed.emit()

    def set_near_only(self, near_only: bool) -> None:
        self.near_only = near_only
        self.changed.emit()

    def select(self, clips: Sequence[OpenClip]) -> None:
        if set(clips) == set(self.selected):
            return
        if len(clips) > 1 or self._choice == "selection":
            self._choice = None
        self._selected = list(clips)
        if clips and self._document.clip not in clips:
            self._document.show(clips[0])
        self.changed.emit()

    def gather(self, preview: WalkAnalysis | None = None) -> Pooled:
        """Return what is covered. There must be a current walk, in whose place `preview` counts."""
        document, scope = self._document, self.scope
        clip, current = document.clip, document.walk
        assert clip and clip.corrections and current
        walks = [current] if scope == "walk" else document.walks
        measures = tuple((preview or walk if walk is current else walk).measures for walk in walks)
        own = MeasuredClip(clip.path, clip.corrections.labels, measures, walk_at_once(walks))
        others = [other for other in self.selected if other is not clip] if scope == "selection" else []
        ready = [measured for other in others if (measured := other.measured)]
        waiting = sum(other.state in ("waiting", "analysing", "stopped") for other in others)
        return Pooled((own, *ready), (preview or current).measures.movement, self.near_only, waiting)

    def _follow(self) -> None:
        if self._document.clip not in self._selected:
            self._selected = []
        if self._seen != (
            seen := [(clip.state, clip.summaries, clip.get_label("condition")) for clip in self.selected]
        ):
            self._seen = seen
            self.changed.emit()
