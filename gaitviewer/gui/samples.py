"""The sample in the window. It is copied to the user's own folder, where corrections to it can be kept."""

import filecmp
import shutil
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject

from gaitviewer.common.paths import data_folder
from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.playback import Player
from gaitviewer.synthetic import sample


class Samples(QObject):
    def __init__(self, document: Document, identify: IdentifyPanel, player: Player) -> None:
        super().__init__(document)
        self._document, self._identify, self._player, self._runner = document, identify, player, Runner(self)
        self._to_play: Path | None = None
        document.walk_changed.connect(self._play)

    def action_specs(self) -> list[ActionSpec]:
        return [
            ActionSpec("help.sample", "Try the sample", self.demonstrate, icon="play-circle-outline"),
            ActionSpec("help.damaged_sample", "Open the sample that needs mending", self.open_damaged),
        ]

    def demonstrate(self, playing: bool = True) -> None:
        """Play a probe, enrol the six figures, and say which of them it is."""

        def identify() -> None:
            if self._document.clip and self._document.clip.path == locate_copy(sample.PROBE):
                self._identify.identify()

        def begin() -> None:
            self._to_play = locate_copy(sample.PROBE) if playing else None
            self._document.open(locate_copy(sample.PROBE))
            self._document.reveal.emit(self._identify)
            self._enrol(identify)
            self._play()

        self._with_copy(begin)

    def open_gallery(self, then: Callable[[], None]) -> None:
        """Open the gallery of the six figures."""
        self._with_copy(lambda: self._enrol(then))

    def open_damaged(self) -> None:
        self._with_copy(lambda: self._document.open(locate_copy(sample.DAMAGED)))

    def _enrol(self, then: Callable[[], None]) -> None:
        people = {locate_copy(clip): name for name, clips in sample.gallery_clips().items() for clip in clips}
        gallery, path = self._identify.gallery, locate_copy(sample.FOLDER) / "sample.gallery"
        gallery.open(path, create=True, then=lambda: gallery.enrol_files(lambda: people, then))

    def _with_copy(self, then: Callable[[], object]) -> None:
        self._runner.run(_copy, lambda _: then(), self._document.problem.emit)

    def _play(self) -> None:
        if self._document.walk and self._document.clip and self._document.clip.path == self._to_play:
            self._to_play = None
            self._player.set_repeating(True)
            self._player.play()


def locate_copy(path: Path) -> Path:
    return (data_folder() / "sample" / path.relative_to(sample.FOLDER)).absolute()


def _copy(progress: Progress) -> None:
    for clip in sample.FOLDER.rglob("*.mp4"):
        copy = locate_copy(clip)
        try:
            if not (copy.exists() and filecmp.cmp(clip, copy)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(clip, copy)
        except OSError as error:
            raise GaitviewerError(f"{copy}: The sample cannot be copied there ({error.strerror}).") from error
