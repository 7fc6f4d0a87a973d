"""Enrol people in a gallery, and ask it who the current walker is."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSettings, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QMenu, QStackedLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.clip_list import name_clips
from gaitviewer.gui.compare.window import Choice, CompareWindow
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.answer import AnswerView
from gaitviewer.gui.identify.enroller import Enroller
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.identify.overview import Overview
from gaitviewer.gui.identify.people import PeopleList
from gaitviewer.gui.identify.upkeep import Upkeep
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.plots.walk_panel import tab_bar, when_slow
from gaitviewer.gui.widgets import ElidedLabel, EmptyState, JobBar, button, icon_button

if TYPE_CHECKING:
    from gaitviewer.recognition.identification import Identification
    from gaitviewer.storage.gallery_records import EnrolledWalk

_PEOPLE, _ANSWER = range(2)
_LAST_GALLERY = "panels/last_gallery"


class IdentifyPanel(QWidget):
    identified = Signal(object)  # an Identification
    state_changed = Signal()  # the answer, or why there is none
    live_asked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.runner = document, Runner(self)
        self.gallery = OpenGallery(document.settings, self)
        self.enrolling = Enroller(document, self.gallery, self)
        self.upkeep, self.overview = Upkeep(self.gallery, self), Overview(self)
        self._probe: OpenClip | None = None  # the clip that was asked about; its answer follows every change
        self._asked: tuple[object, ...] = ()
        self._caught_up: OpenClip | None = None
        self._comparison: CompareWindow | None = None

        self.name, self.tabs = ElidedLabel(role="heading"), tab_bar("Gallery pages", ["People", "Answer"])
        self.identify_button = button("Identify", self.identify, "primary")
        self.enrol_button = button("Enrol…", self.enrol)
        self.method, self.all_walks = QComboBox(), QCheckBox()
        self.live_button = icon_button("video-outline", "Live from a camera", self.live_asked.emit)
        self.menu_button = icon_button("dots-vertical", "Gallery menu", self._show_menu)
        self.people, self.answer = PeopleList(self.gallery), AnswerView(document, self.gallery)
        self.hint, self.no_gallery = EmptyState("account-search-outline"), EmptyState("account-group-outline")
        self.updating = JobBar(self.gallery.training, "Updating the gallery…")
        self._lay_out()

        self.tabs.currentChanged.connect(self._show_state)
        self.method.activated.connect(self._gallery_changed)
        self.all_walks.toggled.connect(self._follow)
        self.people.walk_chosen.connect(self._open_enrolled)
        self.answer.compare_asked.connect(self._compare)
        self.gallery.opened.connect(self._gallery_opened)
        self.gallery.changed.connect(self._gallery_changed)
        self.gallery.named.connect(self._point_out)
        self.gallery.changed.connect(self.overview.close)  # its names may be gone
        self.overview.clip_chosen.connect(self._identify_clip)
        self.gallery.said.connect(document.said)
        self.gallery.failed.connect(document.problem)
        self.runner.busy_changed.connect(self._show_state)
        self.runner.progressed.connect(self._show_progress)
        self.gallery.training.busy_changed.connect(lambda busy: self.updating.hide())  # most often it takes no time
        when_slow(self.gallery.training, self.updating.show)
        when_slow(self.runner, self._drop_the_answer)
        document.corrected.connect(self.gallery.take_correction)
        document.clip_changed.connect(self._catch_up)
        document.clip_changed.connect(self._follow)
        document.walk_changed.connect(self._follow)
        self._show_state()

    def action_specs(self) -> list[ActionSpec]:
        def has_gallery() -> bool:
            return self.gallery.gallery is not None

        enrolling = self.enrolling
        return [
            ActionSpec("gallery.new", "New gallery…", enrolling.new_gallery, icon="account-group-outline"),
            ActionSpec("gallery.open", "Open gallery…", enrolling.open_gallery, "Ctrl+G"),
            ActionSpec("gallery.close", "Close gallery", self.gallery.close, enabled=has_gallery),
            ActionSpec(
                "gallery.identify",
                "Identify",
                self.identify,
                "Ctrl+I",
                "account-search-outline",
                enabled=self._may_have_walk,
            ),
            ActionSpec(
                "gallery.identify_all",
                "Identify all open clips",
                self.identify_all,
                enabled=lambda: bool(self.gallery.people and self.document.clips),
            ),
            ActionSpec(
                "gallery.enrol_walk",
                "Enrol this walk…",
                self.enrol,
                "Ctrl+R",
                "account-plus-outline",
                enabled=self._has_walk,
            ),
            ActionSpec(
                "gallery.enrol_files",
                "Enrol files…",
                enrolling.enrol_files,
                tip="Several videos of one person, or one each",
            ),
            ActionSpec(
                "gallery.enrol_folder",
                "Enrol a folder of people…",
                enrolling.enrol_folder,
                tip="One folder for each person",
            ),
            ActionSpec("gallery.live", "Live from a camera…", self.live_asked.emit, "Ctrl+L", "video-outline"),
            ActionSpec(
                "gallery.check",
                "Check the gallery…",
                self.upkeep.check,
                tip="Look for one person under two names, and for misfiled walks",
                enabled=lambda: bool(self.gallery.people),
            ),
            ActionSpec(
                "gallery.attach",
                "Attach a training…",
                self.upkeep.attach,
                tip="What was learnt from other people in Experiments",
                enabled=has_gallery,
            ),
            ActionSpec(
                "gallery.detach",
                "Detach the training",
                lambda: self.gallery.attach(None),
                enabled=lambda: has_gallery() and self.gallery.has_training,
            ),
        ]

    def reopen_last(self) -> None:
        """Open the gallery that was open when the app was last closed, if it is still there."""
        path = Path(str(QSettings().value(_LAST_GALLERY, "")))
        if path.is_file():
            self.gallery.open(path)

    def identify(self) -> None:
        """Answer as soon as the clip is analysed and the gallery has someone in it."""
        self._probe, self._asked = self.document.clip, ()
        self.document.reveal.emit(self)
        self.tabs.setCurrentIndex(_ANSWER)
        self.answer.verticalScrollBar().setValue(0)  # the verdict is at the top
        self._follow()

    def identify_all(self) -> None:
        if gallery := self.gallery.gallery:
            names = {clip.path: name for clip, name in name_clips(self.document.clips).items()}
            self.overview.identify(gallery, names, self.method.currentData())

    def enrol(self) -> None:
        self.document.reveal.emit(self)
        self.enrolling.enrol_current(self.all_walks.isChecked())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowActivate, QEvent.Type.Show):
            self.gallery.refresh()  # a command or another window may have changed it
        return super().event(event)

    def _lay_out(self) -> None:
        self.no_gallery.say("Who is walking?", "A gallery holds the walks of people you know, to compare others with.")
        self.no_gallery.add_button("New gallery…", self.enrolling.new_gallery, "primary")
        self.no_gallery.add_button("Open…", self.enrolling.open_gallery)
        self.identify_button.setToolTip("Compare this walk with everyone in the gallery  (Ctrl+I)")
        self.enrol_button.setToolTip("Add this walk to the gallery under a name  (Ctrl+R)")
        self.all_walks.setToolTip("More walks give a surer answer. Leave this off if the clip shows several people.")
        self.method.setAccessibleName("Method of identification")
        heading, buttons = QHBoxLayout(), QHBoxLayout()
        heading.addWidget(self.name, 1)
        heading.addWidget(self.tabs)
        heading.addWidget(self.menu_button)
        heading.setSpacing(2)
        for part in (self.identify_button, self.enrol_button, self.method):
            buttons.addWidget(part, int(part is self.method))
        buttons.addWidget(self.live_button)
        self._pages, self._outer, self._with_gallery = QStackedLayout(), QStackedLayout(self), QWidget()
        for page in (self.hint, self.people, self.answer):
            self._pages.addWidget(page)
        column = QVBoxLayout(self._with_gallery)
        column.setContentsMargins(10, 2, 6, 6)
        column.setSpacing(5)
        column.addLayout(heading)
        column.addLayout(buttons)
        for line in (self.all_walks, JobBar(self.gallery.batches, "Enrolling…"), self.updating):
            column.addWidget(line)
        column.addWidget(JobBar(self.upkeep.checking, "Checking the gallery…"))
        column.addLayout(self._pages, 1)
        self._outer.addWidget(self.no_gallery)
        self._outer.addWidget(self._with_gallery)
        self.setAutoFillBackground(True)

    def _has_walk(self) -> bool:
        """Return whether there is a current walk, or silhouettes that can be identified though not measured."""
        analysis = self.document.analysis
        return self.document.walk is not None or bool(analysis and analysis.unfitted)

    def _identify_clip(self, path: Path) -> None:
        self.document.open(path)
        self.all_walks.setChecked(True)
        self.identify()

    def _may_have_walk(self) -> bool:
        clip = self.document.clip
        return self._has_walk() or bool(clip and clip.state in ("waiting", "analysing"))

    def _follow(self) -> None:
        """Ask again whenever what was asked about has changed. Another clip's answer never stays on screen."""
        clip, walk, gallery = self.document.clip, self.document.walk, self.gallery.gallery
        if clip is not self._probe or not (gallery and self.gallery.people and self._has_walk()):
            self._probe = self._probe if clip is self._probe else None
            self._asked = ()
            self.runner.cancel()
            self.answer.show_answer(None)
        elif clip and clip.analysis and clip.is_up_to_date:
            analysis, method = clip.analysis, self.method.currentData()
            walks = (walk,) if walk and not self.all_walks.isChecked() else None
            if (asked := (method, *(walks or analysis.walks or analysis.unfitted))) != self._asked:
                self._asked = asked
                self._ask(lambda progress: gallery.identify(analysis, walks, method, votes=True, progress=progress))
            elif self.answer.pair and self.answer.pair.walks[0] is not walk:
                self.answer.load_pair()
        self._show_state()

    def _ask(self, work: Callable[[Progress], Identification]) -> None:
        self.hint.say("Identifying…")
        self.runner.run(work, self._take, self._fail)

    def _show_progress(self, fraction: float, doing: str) -> None:
        self.hint.say("Identifying…", f"{doing}: {fraction:.0%}")

    def _drop_the_answer(self) -> None:
        self.answer.show_answer(None)
        self._show_state()

    def _catch_up(self) -> None:
        """Give the gallery the corrections that were made or taken back while it was not open.

        A clip that was never corrected here says nothing: the gallery may have come from elsewhere, with corrections.
        """
        clip = self.document.clip
        if clip and clip is not self._caught_up and clip.analysis and clip.is_up_to_date and self.gallery.gallery:
            from gaitviewer.corrections.entries import NO_CORRECTIONS
            from gaitviewer.storage.corrections_copies import corrections_path

            self._caught_up = clip
            if clip.corrections != NO_CORRECTIONS or corrections_path(clip.path).exists():
                self.gallery.take_correction(clip.analysis)

    def _point_out(self, person: str) -> None:
        self.tabs.setCurrentIndex(_PEOPLE)
        self.people.point_out(person)

    def _take(self, answer: Identification) -> None:
        self.answer.show_answer(answer)
        self._show_state()
        self.identified.emit(answer)

    def _fail(self, problem: str) -> None:
        self._drop_the_answer()
        self.hint.say("No answer", problem.removeprefix(f"{self._probe and self._probe.path}: "))
        self.state_changed.emit()

    def _gallery_opened(self) -> None:
        gallery, chosen = self.gallery.gallery, self.method.currentIndex()
        QSettings().setValue(_LAST_GALLERY, str(gallery.path.absolute()) if gallery else "")
        self.name.setText(gallery.path.stem if gallery else "")
        self.method.clear()
        for number, method in enumerate(self.gallery.methods):
            self.method.addItem(method.label, method.key)
            self.method.setItemData(number, method.description, Qt.ItemDataRole.ToolTipRole)
        self.method.setCurrentIndex(max(chosen, 0))
        self.answer.show_answer(None)
        self.tabs.setCurrentIndex(_ANSWER if self._probe else _PEOPLE)
        self._caught_up = None
        self._catch_up()

    def _gallery_changed(self) -> None:
        self._asked = ()
        self.method.setToolTip(self.method.currentData(Qt.ItemDataRole.ToolTipRole))
        if self._comparison:
            self._comparison.forget_guest()
        self.gallery.prepare(self.method.currentData())
        self._follow()

    def _show_state(self) -> None:
        has_people, walks = bool(self.gallery.people), len(self.document.walks)
        self._outer.setCurrentWidget(self._with_gallery if self.gallery.gallery else self.no_gallery)
        self.tabs.setTabText(_PEOPLE, f"People ({len(self.gallery.people):,})")
        self.identify_button.setEnabled(self._may_have_walk() and has_people)
        self.enrol_button.setEnabled(self._has_walk())
        self.all_walks.setText(f"Use all {walks} walks of this clip")
        self.all_walks.setVisible(walks > 1)
        page: QWidget = self.hint
        if not has_people:
            self.hint.say("Nobody is enrolled yet", "Open a video of someone walking and choose Enrol, or go live.")
        elif self.tabs.currentIndex() == _PEOPLE:
            page = self.people
        elif self.answer.answer:
            page = self.answer
        elif self._probe is None:
            self.hint.say(
                "Who is walking?",
                "Choose Identify." if self._may_have_walk() else "Open a video, then choose Identify.",
            )
        elif self._probe.state in ("waiting", "analysing"):
            self.hint.say("Identifying…", "The answer follows when the clip is analysed.")
        elif not self._has_walk():
            self.hint.say("No answer", "This clip has no walk to compare.")
        self._pages.setCurrentWidget(page)
        self.state_changed.emit()

    def _show_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for spec in self.action_specs():
            if spec.starts_group:
                menu.addSeparator()
            menu.addAction(spec.title, spec.run).setEnabled(spec.enabled is None or spec.enabled())
        menu.popup(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _open_enrolled(self, walk: EnrolledWalk) -> None:
        if Path(walk.clip).exists():
            self.document.open(walk.clip, walk.location.first_frame)
        else:
            self.document.problem.emit(f"{walk.clip} is no longer there. The gallery works without it.")

    def _compare(self, candidate: Choice) -> None:
        self._comparison = self._comparison or CompareWindow(self.document, self)
        self._comparison.compare(candidate)
