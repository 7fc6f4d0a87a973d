"""Opening and closing clips, and the list of recent ones."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.dialogs import VIDEOS, ask_files, ask_folder, confirm
from gaitviewer.gui.document import Document
from gaitviewer.gui.eraser import erase_clips
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.recent import read_recent, store_recent
from gaitviewer.study.clip_sets import SUFFIX, list_clips

_CORRECTIONS = ".gaitviewer.json"  # such a file stands for its clip, with which it is often selected


class FileMenu(QObject):
    recent_changed = Signal()
    gallery_given = Signal(object)  # its path
    manifest_given = Signal(object)

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window, self.runner = document, window, Runner(self)

    def action_specs(self) -> list[ActionSpec]:
        def has_clip() -> bool:
            return self._document.clip is not None

        folder_tip = "A folder of frames or silhouettes, or one that holds many clips"
        return [
            ActionSpec("file.open_videos", "Open videos…", self.choose_videos, "Ctrl+O", "folder-open-outline"),
            ActionSpec("file.open_folder", "Open a folder…", self.choose_folder, "Ctrl+Shift+O", tip=folder_tip),
            ActionSpec("file.close", "Close this clip", self.close_clip, "Ctrl+W", enabled=has_clip),
            ActionSpec("file.close_all", "Close all clips", self.close_all, "Ctrl+Shift+W", enabled=has_clip),
            ActionSpec("file.forget", "Forget this clip…", self.forget_clip, enabled=has_clip),
        ]

    def choose_videos(self) -> None:
        self.open_paths(ask_files(self._window, "Open videos", VIDEOS, several=True))

    def choose_folder(self) -> None:
        if folder := ask_folder(self._window, "Open a folder of frames, or of clips"):
            self.open_paths([folder])

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open whatever was chosen or dropped: clips, folders of clips, a study, a gallery or a manifest."""
        others = {".gallery": self.gallery_given, ".csv": self.manifest_given}
        clips = []
        for path in paths:
            if path.suffix.lower() in others:
                others[path.suffix.lower()].emit(path)
            else:
                clips.append(Path(str(path.absolute()).removesuffix(_CORRECTIONS)))
        if any(os.path.isdir(clip) or clip.suffix.lower() == SUFFIX for clip in clips):  # noqa: PTH112
            self.runner.queue(partial(list_clips, clips), self._document.open_all)
        else:
            self._document.open_all(clips)
        self._remember(clips)

    def close_clip(self) -> None:
        clip = self._document.clip
        if clip and self.may_drop([clip]):
            self._document.close(clip)

    def close_all(self) -> None:
        if self.may_drop(self._document.clips):
            self._document.close_all()

    def forget_clip(self) -> None:
        clip = self._document.clip
        assert clip
        name = clip.name
        consequence = (
            "Its corrections and cached pictures are erased, which cannot be undone. "
            "The footage itself, exported files and walks enrolled in a gallery stay."
        )
        if confirm(self._window, f"Forget {name}?", consequence, "Forget"):
            erase_clips(self._document, [clip.path], False, lambda: self._document.said.emit(f"{name} is forgotten."))
            self.recent_changed.emit()

    def may_drop(self, clips: Sequence[OpenClip]) -> bool:
        """Return True unless corrections could not be saved and the user wants to keep them."""
        for clip in clips:
            clip.save_again()
        unsaved = [clip.name for clip in clips if clip.save_problem]
        question = f"The latest corrections to {', '.join(unsaved)} could not be saved."
        return not unsaved or confirm(self._window, question, "They are lost if you close now.", "Close anyway")

    def recent(self) -> list[Path]:
        return read_recent()

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self.recent():
            title = f"{path.name}  —  {path.parent.name}".replace("&", "&&")
            menu.addAction(title, partial(self.open_paths, [path]))
        menu.addSeparator()
        menu.addAction("Forget these", partial(self._store, [])).setEnabled(bool(self.recent()))

    def _remember(self, paths: Sequence[Path]) -> None:
        if paths:
            self._store([*paths, *self.recent()])

    def _store(self, recent: Sequence[Path]) -> None:
        store_recent(recent)
        self.recent_changed.emit()
