"""What the window shows: the open clips and the current clip, walk and frame. Every view follows its signals."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoGroup

from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.plots.zoom import TimeZoom
from gaitviewer.gui.study.labeller import Labeller
from gaitviewer.gui.study.pooling import Pooling
from gaitviewer.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from gaitviewer.biped.fit import Fit
    from gaitviewer.corrections.entries import Corrections
    from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis

_CLIPS_IN_MEMORY = 2  # the others come back from the cache, so that memory does not grow with the list
_SAME_PLACE = 1e-3  # body heights


class Document(QObject):
    clips_changed = Signal()  # the list, or the state of any clip in it
    clip_changed = Signal()  # another clip is current, or the current one's state changed
    walk_changed = Signal()  # another walk is current, or it was refitted
    preview_changed = Signal()
    frame_changed = Signal(int)
    span_changed = Signal()
    corrected = Signal(object)  # a ClipAnalysis, once it shows an edit, an undo or a redo
    said = Signal(str)  # a passing line for the status bar
    problem = Signal(str)  # shown until dismissed
    reveal = Signal(object)  # a panel asks to be brought to the front; None asks for the video

    def __init__(self, parent: QObject | None = None, settings: Settings = DEFAULTS) -> None:
        super().__init__(parent)
        self.settings = settings
        self.clips: list[OpenClip] = []
        self.clip: OpenClip | None = None
        self.walk: WalkAnalysis | None = None  # stays the nearest one while the frame is between walks
        self.span: tuple[int, int] | None = None  # the first and last frame of a range that the user has selected
        self.preview: WalkAnalysis | None = None  # the current walk as the drag under way would leave it
        self.history, self.time_zoom = QUndoGroup(self), TimeZoom(self)
        self.pooling, self.labeller = Pooling(self), Labeller(self)
        self._previewer = Runner(self)
        self._next_preview: Callable[[], None] | None = None
        self._by_real_path: dict[str, OpenClip] = {}
        self._recent: list[OpenClip] = []
        self._unvisited: set[OpenClip] = set()  # these start at their first walk, once there is one
        self._wanted_walk: int | None = None

    @property
    def frame(self) -> int:
        return self.clip.frame if self.clip else 0

    @property
    def frame_count(self) -> int:
        return len(self.clip.info.times_s) if self.clip and self.clip.info else 0

    @property
    def time_s(self) -> float:
        return float(self.clip.info.times_s[self.frame]) if self.clip and self.clip.info else 0.0

    @property
    def analysis(self) -> ClipAnalysis | None:
        return self.clip.analysis if self.clip else None

    @property
    def walks(self) -> tuple[WalkAnalysis, ...]:
        return self.clip.walks if self.clip else ()

    @property
    def corrections(self) -> Corrections | None:
        return self.clip.corrections if self.clip else None

    @property
    def walk_here(self) -> WalkAnalysis | None:
        """The current walk, if the frame lies in it."""
        return self.walk if self.walk and _count_frames_outside(self.walk, self.frame) == 0 else None

    @property
    def ghost(self) -> Fit | None:
        """The current walk's fit before the last edit, undo or redo, if that changed it. It has the same frames."""
        if self.clip and self.walk:
            for earlier in self.clip.walks_before_edit:
                if (
                    earlier.walk.identity == self.walk.walk.identity
                    and (earlier.fit.joints != self.walk.fit.joints).any()
                ):
                    return earlier.fit
        return None

    def walks_beside_current(self) -> list[WalkAnalysis]:
        """Return the current walk, and those that share no frame with it."""
        if self.walk is None:
            return []
        first, last = self.walk.walk.first_frame, self.walk.walk.last_frame
        return [w for w in self.walks if w is self.walk or w.walk.last_frame < first or w.walk.first_frame > last]

    def open(self, path: str | os.PathLike[str], frame: int | None = None, show: bool = True) -> OpenClip:
        """Add a clip to the list unless it is there, and make it current."""
        clip = self._add(Path(path))
        self.clips_changed.emit()
        if frame is not None:
            self._unvisited.discard(clip)
            clip.frame = max(min(frame, len(clip.info.times_s) - 1) if clip.info else frame, 0)
        if show:
            self.show(clip)
        self._schedule()
        return clip

    def adopt(self, clip: OpenClip) -> None:
        """Add a clip that was made elsewhere to the list, and make it current."""
        self._register(clip)
        self.open(clip.path)

    def open_all(self, paths: Sequence[Path]) -> None:
        """Add these clips to the list, and make the first current."""
        if clips := [self._add(path) for path in paths]:
            self.open(clips[0].path)
            self.labeller.read_ahead(clips[1:])

    def close_all(self) -> None:
        closed, self.clips, self._recent = self.clips, [], []
        self.show(None)
        for clip in closed:
            self._discard(clip)
        self.clips_changed.emit()

    def close(self, clip: OpenClip) -> None:
        place = self.clips.index(clip)
        self.clips.remove(clip)
        self._recent = [other for other in self._recent if other is not clip]
        if clip is self.clip:
            self.show(self.clips[min(place, len(self.clips) - 1)] if self.clips else None)
        self._discard(clip)
        self.clips_changed.emit()
        self._schedule()

    def show(self, clip: OpenClip | None, walk_number: int | None = None) -> None:
        """Make a clip current, and go to one of its walks if that is given."""
        if clip is not self.clip:
            self.select_span(None)
        self.clip, self._wanted_walk = clip, walk_number
        self.history.setActiveStack(clip.history if clip else None)  # type: ignore[arg-type]
        if clip:
            self._recent = [clip, *(other for other in self._recent if other is not clip)][:_CLIPS_IN_MEMORY]
        self._follow_clip()
        self.frame_changed.emit(self.frame)
        self._schedule()

    def analyse_again(self, clip: OpenClip | None = None) -> None:
        """Start afresh on a clip, by default the current one."""
        clip = clip or self.clip
        assert clip
        clip.release_analysis()
        clip.summaries = ()
        clip.start()

    def stop(self) -> None:
        """Cancel every analysis that is under way or waiting. Walks that are done stay."""
        for clip in sorted(self.clips, key=lambda clip: clip.state != "waiting"):
            if clip.state == "waiting" or clip.runner.busy:
                clip.stop()

    def select_span(self, span: tuple[int, int] | None) -> None:
        self.span = span and (min(span), max(span))
        self.span_changed.emit()

    def seek(self, frame: int) -> None:
        if self.clip and self.frame_count:
            self._unvisited.discard(self.clip)
            frame = min(max(int(frame), 0), self.frame_count - 1)
            if frame != self.frame:
                self.clip.frame = frame
                if not self.walk_here:
                    self._set_walk(self._find_nearest_walk())
                self.frame_changed.emit(frame)

    def seek_time(self, time_s: float) -> None:
        """Go to the frame nearest this time of the clip."""
        if self.clip and self.clip.info:
            self.seek(int(abs(self.clip.info.times_s - time_s).argmin()))

    def select_walk(self, walk: WalkAnalysis, frame: int | None = None) -> None:
        """Make one of `walks` current. With no frame given, go to its start unless the frame lies in it."""
        assert self.clip
        self._unvisited.discard(self.clip)
        if frame is None:
            frame = walk.walk.first_frame if _count_frames_outside(walk, self.frame) else self.frame
        self.clip.frame = frame
        self._set_walk(walk)
        self.frame_changed.emit(frame)

    def edit(self, name: str, corrections: Corrections, frame: int | None = None) -> None:
        """Make one undo step. It is saved at once, and `walk_changed` follows when the refit is done."""
        if self.clip and self.clip.corrections is not None and corrections != self.clip.corrections:
            self.clip.history.push(_Edit(self, name, corrections, self.frame if frame is None else frame))

    def edit_walk(self, name: str, change: Callable[..., Corrections], *arguments: Any) -> None:
        """Apply a function of `gaitviewer.editing` to the current walk: `edit_walk("Split", editing.split, 40)`."""
        if self.walk and self.corrections:
            self.edit(name, change(self.corrections, replace(self.walk, corrections=self.own_corrections), *arguments))

    def preview_edit(self, change: Callable[..., Corrections], *arguments: Any) -> None:
        """Refit into `preview` as `edit_walk` would, without saving. The edit must keep the body's shape."""
        if self._previewer.busy:  # let it finish, or a steady drag would cancel every one
            self._next_preview = partial(self.preview_edit, change, *arguments)
        elif walk := self.walk:
            own = self.own_corrections
            changed = change(own, replace(walk, corrections=own), *arguments)
            self._previewer.run(lambda progress: walk.with_corrections(changed), self._take_preview)

    def drop_preview(self) -> None:
        self._previewer.cancel()
        self._next_preview = None
        if self.preview:
            self._take_preview(None)

    def edit_clip(self, name: str, **fields: object) -> None:
        """Change what concerns the clip as a whole: `edit_clip("Set the height", height_m=1.7)`."""
        if self.corrections:
            self.edit(name, self.corrections.changed(**fields))

    @property
    def own_corrections(self) -> Corrections:
        """The current walk's corrections, with those that its fit has not caught up with yet."""
        assert self.walk and self.corrections
        walk, fitted = self.walk.walk, set(map(id, self.walk.corrections.placed()))
        return self.corrections.keeping(lambda placed: id(placed) in fitted or walk.distance_to(placed) < _SAME_PLACE)

    def _add(self, path: Path) -> OpenClip:
        clip = self._by_real_path.get(os.path.realpath(path))
        if clip is None:
            self._register(clip := OpenClip(path.absolute(), self.settings, self))
        elif clip.state == "failed":
            self.analyse_again(clip)
        return clip

    def _register(self, clip: OpenClip) -> None:
        self._by_real_path[os.path.realpath(clip.path)] = clip
        clip.changed.connect(self._clip_updated)
        clip.refitted.connect(self.corrected)
        self.clips.append(clip)
        self._unvisited.add(clip)

    def _discard(self, clip: OpenClip) -> None:
        clip.runner.cancel()
        clip.release_analysis()
        clip.deleteLater()
        self._unvisited.discard(clip)
        self._by_real_path = {path: other for path, other in self._by_real_path.items() if other is not clip}

    def _clip_updated(self) -> None:
        if self.sender() is self.clip:
            self._follow_clip()
        self.clips_changed.emit()
        self._schedule()

    def _follow_clip(self) -> None:
        clip, frame = self.clip, self.frame
        walk = next((walk for walk in self.walks if self.walk and walk.walk.identity == self.walk.walk.identity), None)
        if clip and clip.info:
            clip.frame = min(clip.frame, self.frame_count - 1)
            wanted = 0 if self._wanted_walk is None and clip in self._unvisited else self._wanted_walk
            if wanted is not None and wanted < len(clip.walks):
                walk, self._wanted_walk = clip.walks[wanted], None
                clip.frame = walk.fit.stance_frame  # at its ends, a walker is often half out of view
                self._unvisited.discard(clip)
        self._set_walk(walk if walk and not _count_frames_outside(walk, self.frame) else self._find_nearest_walk())
        if not (clip and clip.runner.busy):  # the refit is over, even if it failed or was undone
            self.drop_preview()
        self.clip_changed.emit()
        if self.frame != frame:
            self.frame_changed.emit(self.frame)

    def _find_nearest_walk(self) -> WalkAnalysis | None:
        return min(self.walks, key=lambda walk: _count_frames_outside(walk, self.frame), default=None)

    def _set_walk(self, walk: WalkAnalysis | None) -> None:
        if walk is not self.walk:
            if not (walk and self.walk and walk.walk.identity == self.walk.walk.identity):
                self.time_zoom.reset()
            self.walk, self.preview = walk, None
            self.drop_preview()
            self.walk_changed.emit()

    def _take_preview(self, preview: WalkAnalysis | None) -> None:
        self.preview, waiting, self._next_preview = preview, self._next_preview, None
        self.preview_changed.emit()
        if waiting:
            waiting()

    def _schedule(self) -> None:
        """Start the next analysis. The current clip never waits, and the others go one at a time."""
        for clip in self.clips:
            if clip not in self._recent and clip.state == "ready" and not clip.runner.busy:
                clip.release_analysis()
        if self.clip and self.clip.state in ("waiting", "ready") and self.clip.analysis is None:
            self.clip.start()
        elif not any(clip.state == "analysing" for clip in self.clips):
            waiting = next((clip for clip in self.clips if clip.state == "waiting"), None)
            if waiting:
                waiting.start()


class _Edit(QUndoCommand):
    """Undo and redo go to the walk and frame that they change."""

    def __init__(self, document: Document, name: str, after: Corrections, frame: int) -> None:
        super().__init__(name)
        assert document.clip and document.clip.corrections
        self._document, self._clip, self._frame = document, document.clip, frame
        self._before, self._after = document.clip.corrections, after
        self._walk = document.walk and document.walk.walk.identity

    def redo(self) -> None:
        self._go(self._before, self._after)

    def undo(self) -> None:
        self._go(self._after, self._before)

    def _go(self, before: Corrections, after: Corrections) -> None:
        self._document.seek(self._frame)
        for walk in self._clip.walks:
            if walk.walk.identity == self._walk and not _count_frames_outside(walk, self._frame):
                self._document.select_walk(walk)
        self._clip.correct(before, after)


def _count_frames_outside(walk: WalkAnalysis, frame: int) -> int:
    return max(walk.walk.first_frame - frame, frame - walk.walk.last_frame, 0)
