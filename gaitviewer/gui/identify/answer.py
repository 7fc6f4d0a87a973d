"""The answer to "who is this?" and the evidence for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.errors import NoWalkError
from gaitviewer.gui import theme
from gaitviewer.gui.compare.walkers import Walkers
from gaitviewer.gui.compare.window import Choice
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.identify.ranking import Ranking
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.widgets import ElidedLabel, button, label

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.recognition.identification import Identification

_WALKERS_PX = (190, 116)
_USUAL_SIZE = QSize(320, 130)  # beyond this width and height, the pictures and charts grow
_CHART_PX = 128
_PLACES = ("First", "Second", "Third")


def headline(answer: Identification) -> tuple[str, str, str]:
    """Return an icon, its colour and the words. A first name is not called a match unless it is one."""
    if answer.match is not None:
        return "check-circle", "good", f"Match: {answer.match}"
    if answer.is_new_view:
        return "rotate-3d-variant", "muted", "Not enrolled from this view"
    if answer.calibrated:
        return "account-question-outline", "muted", "No match"
    return "scale-unbalanced", "muted", "Too few people to be sure"


class AnswerView(QScrollArea):
    compare_asked = Signal(object)  # a Choice

    def __init__(self, document: Document, opened: OpenGallery, headed: bool = True) -> None:
        super().__init__()
        self.answer: Identification | None = None
        self.pair: Pair | None = None
        self._document, self._opened, self._loader = document, opened, Runner(self)
        self._icon, self.title, self.reason = QLabel(), ElidedLabel(role="title"), label(role="muted", wrap=True)
        self.ranking, self.walkers, self.legend = Ranking(), Walkers(), Legend()
        self.grid, self.cycles = ChartGrid(self.legend, document.time_zoom), Table("The HMM's vote on each gait cycle")
        self.votes: list[tuple[QLabel, ElidedLabel]] = []
        self._votes = QVBoxLayout()
        self._cycles_title = label("The HMM's vote on each cycle", "heading")
        self.compare_button = button("Compare…", self._ask_to_compare, "link")
        self.compare_button.setToolTip("See the two walks large, with all their curves")
        self._lay_out()
        for part in () if headed else (self._icon, self.title, self.compare_button, self.reason):
            part.hide()
        self.ranking.chosen.connect(self.load_pair)
        self.grid.dragged.connect(self._seek)
        document.frame_changed.connect(self._follow)
        theme.on_change(self._paint_icon)

    def show_answer(self, answer: Identification | None) -> None:
        self.answer = answer
        self._take(None)
        self.ranking.show_answer(answer)
        if answer is None:
            self._loader.cancel()
            return
        for part in (self.walkers, self.grid, self.compare_button):
            part.setVisible(self._document.walk is not None)
        self._paint_icon()
        self.title.setText(headline(answer)[2])
        self.reason.setText(" ".join((answer.reason, *answer.notes)))
        self._show_votes(answer)
        self._show_cycles(answer.cycle_votes)

    def load_pair(self) -> None:
        """Show the current walk beside the chosen candidate's."""
        walk, choice = self._document.walk, self._choice()
        if not (walk and choice):
            return

        def work(progress: Progress) -> tuple[Pair, list[Chart]] | None:
            from gaitviewer.charts.comparison import Pair

            import_pyqtgraph()
            try:
                enrolled = choice.load(progress)
            except NoWalkError:  # silhouettes with no body to draw
                return None
            pair = Pair.align(walk, enrolled, ("This walk", choice.name), ("this", "enrolled"))
            hip, knee, _ = pair.chart_flexions([walk.fit.near_side])
            return pair, [pair.chart_traces(), knee, hip]

        self._loader.run(work, self._take, self._opened.failed.emit)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        growth = max(min(self.width() / _USUAL_SIZE.width(), self.height() / _USUAL_SIZE.height()), 1)
        self.walkers.setFixedSize(QSize(*_WALKERS_PX) * growth)
        self.grid.setFixedHeight(round(3 * _CHART_PX * growth))

    def _lay_out(self) -> None:
        self.reason.setStyleSheet("font-size: 11px")
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.walkers.setFixedSize(*_WALKERS_PX)
        self.grid.setProperty("scrolls", True)
        self.grid.setFixedHeight(3 * _CHART_PX)
        self._votes.setSpacing(2)
        heading, beside, evidence = QHBoxLayout(), QVBoxLayout(), QHBoxLayout()
        heading.setSpacing(6)
        heading.addWidget(self._icon)
        heading.addWidget(self.title, 1)
        heading.addWidget(self.compare_button)
        beside.addWidget(label("Votes", "heading"))
        beside.addLayout(self._votes)
        beside.addStretch()
        evidence.setSpacing(8)
        evidence.addWidget(self.walkers)
        evidence.addLayout(beside, 1)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 2, 0)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.reason)
        column.addWidget(self.ranking)
        column.addSpacing(2)
        column.addLayout(evidence)
        for part in (self.legend, self.grid, self._cycles_title, self.cycles):
            column.addWidget(part)
        column.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setTabOrder(self.ranking, self.compare_button)  # were the button first, Space would press it, not play
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _paint_icon(self) -> None:
        if self.answer:
            self._icon.setPixmap(theme.icon(*headline(self.answer)[:2]).pixmap(20, 20))

    def _show_votes(self, answer: Identification) -> None:
        others = [method for method in self._opened.methods if method.key != answer.method]
        while len(self.votes) < len(others):
            method_line, person_line, row = label(role="muted"), ElidedLabel(), QHBoxLayout()
            method_line.setMinimumWidth(34)
            row.addWidget(method_line)
            row.addWidget(person_line, 1)
            self._votes.addLayout(row)
            self.votes.append((method_line, person_line))
        for (method_line, person_line), method in zip(self.votes, others, strict=True):
            method_line.setText(method.label)
            method_line.setToolTip(method.description)
            vote = answer.votes.get(method.key)
            person_line.setText(vote.ranking[0].person if vote else "needs a fitted body")

    def _show_cycles(self, cycles: Sequence[Sequence[str]]) -> None:
        places = _PLACES[: len(cycles[0])] if cycles else ()
        columns = [Column(title, numeric=False) for title in ("Cycle", *places)]
        self.cycles.set_rows(columns, [(str(n), *names[: len(places)]) for n, names in enumerate(cycles, 1)])
        self.cycles.fit_height(most_rows=8)
        for part in (self._cycles_title, self.cycles):
            part.setVisible(bool(cycles))

    def _choice(self) -> Choice | None:
        candidate, gallery = self.ranking.candidate, self._opened.gallery
        if not (candidate and gallery):
            return None
        return Choice(candidate.person, candidate.walk, lambda progress: gallery.load(candidate.walk))

    def _ask_to_compare(self) -> None:
        self.compare_asked.emit(self._choice())

    def _take(self, result: tuple[Pair, list[Chart]] | None) -> None:
        self.pair, charts = result or (None, [])
        self.grid.set_charts("This walk and the candidate", charts, rows=3)
        self.walkers.show_pair(self.pair, 0)
        self._follow()

    def _follow(self) -> None:
        if self.pair and self.isVisible():
            index = self._document.frame - self.pair.walks[0].walk.first_frame
            index = min(max(index, 0), len(self.pair.matched) - 1)
            self.walkers.show_pair(self.pair, index)
            self.grid.set_cursors([self.pair.place_cursor(view.chart, index) for view in self.grid.views])

    def _seek(self, number: int, x: float, y: float) -> None:
        if self.grid.views[number].chart.x.page_s:
            self._document.seek_time(x)
