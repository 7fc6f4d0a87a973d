"""The ways into a gallery: the current walk, files, or a folder of people. Each asks what it needs."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QWidget

from gaitviewer.gui.dialogs import VIDEOS, ask_file_to_save, ask_files, ask_folder, ask_name, confirm
from gaitviewer.gui.document import Document
from gaitviewer.gui.eraser import erase_clips
from gaitviewer.gui.identify.names_dialog import ask_people
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.plots.wording import counted
from gaitviewer.gui.recent import forget_recent

_SUFFIX = ".gallery"  # as in `recognition.gallery`, which is too slow to import for a dialog


class Enroller(QObject):
    def __init__(self, document: Document, opened: OpenGallery, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._opened, self._parent = document, opened, parent
        self._waiting: dict[OpenClip, tuple[str, int | None]] = {}  # the person, and which walk unless it is all
        document.clips_changed.connect(self._enrol_the_ready)
        opened.opened.connect(self._forget_the_waiting)
        opened.removed.connect(self._offer_to_delete)

    def new_gallery(self, then: Callable[[], object] | None = None) -> None:
        path = ask_file_to_save(self._parent, "New gallery", "people", {_SUFFIX: "Gallery"}, replaces=False)
        if path:
            if path.exists():
                self._document.said.emit(f"{path.name} exists already, so it is opened as it is.")
            self._opened.open(path, create=True, then=then)
            self._document.reveal.emit(self._parent)

    def open_gallery(self) -> None:
        for path in ask_files(self._parent, "Open a gallery", f"Galleries (*{_SUFFIX})"):
            self._opened.open(path)
            self._document.reveal.emit(self._parent)

    def enrol_current(self, all_walks: bool) -> None:
        clip, walk = self._document.clip, self._document.walk
        if clip and self._has_gallery(lambda: self.enrol_current(all_walks)):
            number, whole = (
                clip.walks.index(walk) if walk else None,
                QCheckBox(f"All {len(clip.walks)} walks in the clip show this person"),
            )
            whole.setChecked(all_walks)
            known, below = [person.name for person in self._opened.people], [whole] if len(clip.walks) > 1 else []
            question = f"Who is walking in {clip.name}?"
            if person := ask_name(self._parent, "Enrol", question, "Enrol", clip.path.stem, known, below):
                self.enrol_when_ready(clip, person, None if whole.isChecked() else number)

    def enrol_when_ready(self, clip: OpenClip, person: str, number: int | None = None) -> None:
        self._waiting[clip] = person, number
        self._enrol_the_ready()

    def enrol_files(self) -> None:
        if not self._has_gallery(self.enrol_files):
            return
        paths = ask_files(self._parent, "Enrol files", VIDEOS, several=True)
        if paths and (people := ask_people(self._parent, paths)):
            self._opened.enrol_files(lambda: people)

    def enrol_folder(self) -> None:
        if self._has_gallery(self.enrol_folder):
            folder = ask_folder(self._parent, "Choose a folder that holds a folder of clips for each person")
            if folder:
                self._opened.enrol_files(lambda: _find_people(folder))

    def recordings_folder(self) -> Path:
        assert self._opened.gallery
        path = self._opened.gallery.path.resolve()
        return path.with_name(f"{path.stem} recordings")

    def _offer_to_delete(self, person: str, clips: list[Path]) -> None:
        """Offer to delete a removed person's recordings, since nothing will later say whose they are."""
        forget_recent(clips)
        folder = self._opened.gallery and self.recordings_folder()
        recordings = [clip.resolve() for clip in clips if clip.is_file() and clip.resolve().parent == folder]
        question = f"Delete {counted(len(recordings), 'camera recording')} of {person} too?"
        names = "\n".join(recording.name for recording in recordings)
        if recordings and confirm(self._parent, question, f"This cannot be undone.\n\n{names}", "Delete", "Keep"):
            erase_clips(self._document, recordings, with_footage=True)

    def _has_gallery(self, again: Callable[[], object]) -> bool:
        """With none open, offer to make one and then start again."""
        if self._opened.gallery is None:
            self.new_gallery(then=again)
        return self._opened.gallery is not None

    def _forget_the_waiting(self) -> None:
        self._waiting.clear()

    def _enrol_the_ready(self) -> None:
        for clip, (person, number) in list(self._waiting.items()):
            if clip in self._document.clips and clip.state in ("waiting", "analysing"):
                continue
            del self._waiting[clip]
            if clip in self._document.clips and clip.analysis and (clip.walks or clip.analysis.unfitted):
                walks = None if number is None else clip.analysis.walks[number : number + 1]
                self._opened.enrol(person, clip.analysis, walks)
            else:
                cause = clip.problem or "The clip's analysis did not finish."
                self._document.problem.emit(f"{person} was not enrolled. {cause}")


def _find_people(folder: Path) -> dict[Path, str]:
    from gaitviewer.recognition.inputs import find_people

    return find_people(folder)
