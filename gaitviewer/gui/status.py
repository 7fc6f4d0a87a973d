"""The line at the foot of the window: passing messages, and the work that is under way."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStatusBar, QWidget

from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.widgets import ElidedLabel, JobBar, button, label
from gaitviewer.settings import label_source

_SAID_FOR_MS = 7000
_NOTICEABLE_MS = 250  # a refit that is done sooner shows no bar
_BAR_PX = 150
_ONE_VIEW_DEG = 120  # of change in the heading, beyond which no one direction describes a walk
_HINT = "Drag a joint to correct it.  Scroll to zoom.  F1 lists the keys."


class Status(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._watched: OpenClip | None = None
        self.line, self.doing, self.bar = ElidedLabel(role="muted"), label(role="muted"), QProgressBar()
        self.about_walk = ElidedLabel(role="muted")
        self.about_walk.setToolTip("How far the view is from a true side view, and what found the silhouettes")
        self.about_walk.setContentsMargins(8, 0, 8, 0)
        self.compiling = label("Preparing for this computer, which happens only once…", "busy")
        self.cancel, self.work = button("Cancel", document.stop, "link"), QWidget()
        self._passing = QTimer(self, singleShot=True, interval=_SAID_FOR_MS)
        self._delay = QTimer(self, singleShot=True, interval=_NOTICEABLE_MS)
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(_BAR_PX)
        self.bar.setAccessibleName("Progress of the analysis")
        row = QHBoxLayout(self.work)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.doing, self.bar, self.cancel):
            row.addWidget(part)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(27)
        self.line.setContentsMargins(8, 0, 0, 0)
        self.compiling.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.line, 1)
        self.addPermanentWidget(self.about_walk)
        for occasional in (self.compiling, self.work):
            self.addPermanentWidget(occasional)
            occasional.hide()
        self._passing.timeout.connect(self._rest)
        self._delay.timeout.connect(self.work.show)
        document.said.connect(self.say)
        document.clips_changed.connect(self._follow)
        document.clip_changed.connect(self._follow)
        document.walk_changed.connect(self._describe)

    def watch(self, runner: Runner, doing: str) -> None:
        bar = JobBar(runner, doing)
        bar.setFixedWidth(3 * _BAR_PX)
        self.addPermanentWidget(bar)
        bar.hide()

    def say(self, text: str) -> None:
        self.line.setText(text)
        self._passing.start()

    def _rest(self) -> None:
        self.line.setText(_HINT if self._document.walks else "")

    def _describe(self) -> None:
        analysed, facts = self._document.walk, []
        if analysed:
            walk, moving = analysed.walk, analysed.measures.movement.capitalize()
            view = f"seen {abs(walk.view_deg):.0f}° off the side view"
            curves = walk.headings_deg.max() - walk.headings_deg.min() > _ONE_VIEW_DEG
            facts = [f"{moving}, seen from several sides"] if curves else [f"{moving}, facing {walk.direction}", view]
            facts.append(label_source(walk.source))
            facts[:0] = [doubt.label.capitalize() for doubt in analysed.measures.doubts]
        self.about_walk.setText("  ·  ".join(facts))

    def _follow(self) -> None:
        document = self._document
        if not self._passing.isActive():
            self._rest()
        clip = next((clip for clip in (document.clip, *document.clips) if clip and clip.runner.busy), None)
        if clip is not self._watched:
            if self._watched:
                self._watched.runner.progressed.disconnect(self._show_progress)
            self._watched = clip
            if clip:
                clip.runner.progressed.connect(self._show_progress)
                self._show_progress(0, "Refitting" if clip.analysis else "Opening")
        if clip is None:
            self._delay.stop()
            self.work.hide()
        elif clip.state == "analysing":
            self.work.show()
        elif not self._delay.isActive():
            self._delay.start()

    def _show_progress(self, fraction: float, doing: str) -> None:
        waiting = sum(clip.state == "waiting" for clip in self._document.clips)
        other = self._watched and self._watched is not self._document.clip and f"{self._watched.name[:30]}: "
        self.doing.setText(f"{other or ''}{doing}{f' ({waiting} more to do)' if waiting else ''}")
        self.bar.setValue(round(100 * fraction))
