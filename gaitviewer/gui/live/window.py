"""Live: a camera's picture, the walker's curves, the recent passes, and the keys that enrol and keep them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import VIDEOS, ask_files
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.gui.jobs import Runner, get_relay, run_detached
from gaitviewer.gui.live.enrol_dialog import ask_enrolment
from gaitviewer.gui.live.plots import LivePlots
from gaitviewer.gui.live.recent_passes import MOST_PASSES, RecentPass, RecentPasses
from gaitviewer.gui.live.stage import Stage
from gaitviewer.gui.live.strip import Strip
from gaitviewer.gui.notices import Notice
from gaitviewer.gui.plots.grid import import_pyqtgraph
from gaitviewer.gui.plots.wording import counted
from gaitviewer.gui.samples import Samples
from gaitviewer.gui.widgets import ElidedLabel, button, icon_button, label
from gaitviewer.synthetic import sample

if TYPE_CHECKING:
    from gaitviewer.live.feed import Feed
    from gaitviewer.live.watcher import Take
    from gaitviewer.video.camera import Camera

PRIVACY = "Nothing is written to disk until you enrol or keep a pass."
LOOK_AGAIN, PLAY_VIDEO, PLAY_SAMPLE = "Look for cameras", "Play a video…", "Play the sample"
_ADVICE = "Keep the camera still. Walk across the picture and back, seen from the side, head to foot."
_POLL_MS = 8


class LiveWindow(QWidget):
    def __init__(self, document: Document, identify: IdentifyPanel, samples: Samples, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.feed: Feed | None = None
        self._identify, self._samples, self._cameras = identify, samples, list["Camera"]()
        self._starting, self._timer = Runner(self), QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self.recent = RecentPasses(document, identify, self)
        self.stage, self.plots, self.strip = Stage(), LivePlots(), Strip(self.recent)
        self.source, self.status, self._people = QComboBox(), ElidedLabel(_ADVICE, "muted"), ElidedLabel(role="muted")
        self.problem: Notice = Notice("problem", lambda: self.problem.say(""))
        self.enrol_button = button("Enrol…  (E)", self.enrol, "primary", "account-plus-outline")
        self.keep_button = button("Keep  (K)", self.keep, icon="content-save-outline")
        self._lay_out()
        self._connect_signals()
        self._show_passes()

    def begin(self, videos: Sequence[Path] = ()) -> None:
        """Show the window, and watch these videos or else the first camera."""
        is_watching = self.isVisible()
        self.show()
        self.windowHandle().setTransientParent(None)  # type: ignore[arg-type]  # or it would hide a pass that is opened
        self.raise_()
        self.activateWindow()
        if videos or not is_watching:
            self._start(videos)

    def watch(self, cameras: Sequence[Camera]) -> None:
        from gaitviewer.live.feed import Feed

        def pass_on(take: Take) -> None:
            get_relay().posted.emit(partial(take_in, take, feed.camera))

        def take_in(take: Take, camera: Camera) -> None:
            if self.isVisible():
                self.recent.add(take, camera)
                self.stage.show_pass(self.recent.passes[-1], self._is_in_view(self.recent.passes[-1]))

        self.feed = feed = Feed(cameras, pass_on)
        self._list_sources(cameras[0])
        self.plots.scroll_to(None)
        self.status.setText(_ADVICE)
        self._timer.start()

    def enrol(self) -> None:
        opened = self._identify.gallery
        if not self.enrol_button.isEnabled():
            return
        if opened.gallery is None:
            self._identify.enrolling.new_gallery(then=self.enrol)
        else:
            self.recent.enrol(*ask_enrolment(self, self.recent, [person.name for person in opened.people]))
        self.activateWindow()

    def keep(self) -> None:
        if self.strip.current:
            self.recent.keep(self.strip.current)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Let go of the camera and forget the passes."""
        self._starting.cancel()
        if feed := self._stop(""):
            run_detached(feed.close)
        self.recent.clear()
        self.stage.show_pass(None, False)
        self.problem.say("")

    def _lay_out(self) -> None:
        self.setWindowTitle("Live – gaitviewer")
        self.resize(1280, 700)
        self.source.setAccessibleName("Camera")
        self.source.setPlaceholderText("Choose a camera")
        self.source.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.source.setFixedWidth(230)
        self.enrol_button.setToolTip("Enrol the last passes under a name")
        self.keep_button.setToolTip(f"Save the selected pass as a video. Only the last {MOST_PASSES} stay in memory.")
        top, middle, foot, column = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.source)
        top.addWidget(self._people, 1)
        full_screen = icon_button("fullscreen", "Full screen  (F11)", self._toggle_full_screen)
        for part in (self.enrol_button, self.keep_button, full_screen):
            top.addWidget(part)
        middle.addWidget(self.stage, 3)
        middle.addWidget(self.plots, 1)
        foot.addWidget(self.status, 1)
        foot.addWidget(label(PRIVACY))
        column.setContentsMargins(8, 6, 8, 6)
        column.setSpacing(6)
        column.addLayout(top)
        column.addWidget(self.problem)
        column.addLayout(middle, 1)
        column.addWidget(self.strip)
        column.addLayout(foot)
        self.strip.setFocus()

    def _connect_signals(self) -> None:
        keys = {"E": self.enrol, "K": self.keep, "F11": self._toggle_full_screen, "Esc": self.showNormal}
        for key, run in {**keys, "Ctrl+W": self.close}.items():
            QShortcut(QKeySequence(key), self, run)
        self._timer.timeout.connect(self._poll)
        self.source.activated.connect(self._choose_source)
        self.strip.chosen.connect(self.recent.inspect)
        self.recent.judged.connect(self._show_verdict)
        opened = self._identify.gallery
        for changed in (self.recent.changed, opened.changed):
            changed.connect(self._show_passes)
        for teller in (self.recent, opened):
            teller.said.connect(self.status.setText)
            teller.failed.connect(self.problem.say)

    def _start(self, videos: Sequence[Path] = (), camera: Camera | None = None) -> None:
        """Let go of the last camera, so that it can be chosen again, and watch the videos, the camera or the first."""
        feed = self._stop("Getting ready…")

        def work(progress: Progress) -> tuple[list[Camera], list[Camera]]:
            from gaitviewer.live.feed import rehearse
            from gaitviewer.video.camera import Camera, cameras

            if feed:
                feed.close()
            connected = cameras()
            chosen = [*map(Camera.of_file, videos)] or ([camera] if camera else connected[:1])
            if chosen:
                import_pyqtgraph()
                import_module("gaitviewer.charts.live")
                rehearse()
            return connected, chosen

        def take(found: tuple[list[Camera], list[Camera]]) -> None:
            from gaitviewer.video.camera import NO_CAMERA

            self._cameras, chosen = found
            if chosen:
                self.watch(chosen)
            else:
                self._list_sources(None)
                self._stop(NO_CAMERA)

        if feed:
            run_detached(feed.close)  # whatever becomes of the job
        self._starting.run(work, take, lambda problem: self.stage.show_picture(None, None, problem))

    def _stop(self, message: str) -> Feed | None:
        """Stop showing the feed, and return it to be closed."""
        feed, self.feed = self.feed, None
        self._timer.stop()
        self.stage.show_picture(None, None, message)
        return feed

    def _list_sources(self, current: Camera | None) -> None:
        self.source.clear()
        shown = [*self._cameras, *([current] if current and current not in self._cameras else [])]
        for camera in shown:
            self.source.addItem(camera.name, camera)
        self.source.addItems([LOOK_AGAIN, PLAY_VIDEO, PLAY_SAMPLE])
        self.source.setCurrentIndex(shown.index(current) if current else -1)

    def _choose_source(self) -> None:
        camera, text = self.source.currentData(), self.source.currentText()
        self._list_sources(self.feed.camera if self.feed else None)
        if camera or text == LOOK_AGAIN:
            self._start(camera=camera)
        elif text == PLAY_SAMPLE:
            if feed := self._stop("Enrolling the sample's figures…"):
                run_detached(feed.close)
            self._samples.open_gallery(lambda: self._start(sample.probe_clips()) if self.isVisible() else None)
        elif videos := ask_files(self, "Play in place of a camera", VIDEOS, several=True):
            self._start(videos)

    def _poll(self) -> None:
        feed = self.feed
        assert feed
        is_running, picture, walker = feed.is_running, feed.picture, feed.provisional
        if picture is not self.stage.picture and walker:
            self.plots.scroll_to(walker)
        if picture and self.stage.picture and picture.camera is not self.stage.picture.camera:
            self._list_sources(picture.camera)
        problem = feed.problem and f"{feed.problem}\nChoose it again above, or another."
        self.stage.show_picture(picture, walker, problem or ("" if picture else "Starting the camera…"))
        if not is_running:
            self._timer.stop()
            self.status.setText("" if problem else f"{feed.camera.name} has ended.")

    def _is_in_view(self, recent: RecentPass) -> bool:
        """Return whether nobody has walked since this pass, in front of the same camera."""
        is_latest = recent is self.recent.passes[-1]
        return bool(is_latest and self.feed and self.feed.camera is recent.camera and not self.feed.provisional)

    def _show_verdict(self, recent: RecentPass) -> None:
        if recent in self.recent.passes:
            self.stage.show_pass(recent, is_in_view := self._is_in_view(recent))
            if is_in_view and recent.charts:
                self.plots.show_charts(recent.charts)

    def _show_passes(self) -> None:
        opened = self._identify.gallery
        people = counted(len(opened.people), "person", "people")
        self._people.setText(f"Gallery: {opened.gallery.path.stem}, {people}" if opened.gallery else "No gallery yet")
        self.enrol_button.setEnabled(any(recent.may_be_enrolled for recent in self.recent.passes))
        self.keep_button.setEnabled(bool(self.recent.passes))
        self.stage.update()

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
