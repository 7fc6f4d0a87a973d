"""The answer to "who is this?" and the evidence for it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.compare.window import Choice
from gaitviewer.gui.document import Document
from gaitviewer.gui.identify.evidence import EvidenceView, gather_reasons
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.identify.ranking import Ranking
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.widgets import ElidedLabel, button, label

if TYPE_CHECKING:
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.recognition.identification import Identification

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
        self._headed = headed
        self._document, self._opened, self._loader = document, opened, Runner(self)
        self._icon, self.title, self.reason = QLabel(), ElidedLabel(role="title"), label(role="muted", wrap=True)
        self.ranking, self.evidence = Ranking(), EvidenceView(document)
        self.cycles = Table("The HMM's vote on each gait cycle")
        self.votes: list[tuple[QLabel, ElidedLabel]] = []
        self._votes = QFormLayout()
        self._cycles_title = label("The HMM's vote on each cycle", "heading")
        self.compare_button = button("Compare…", self._ask_to_compare, "link")
        self.compare_button.setToolTip("See the two walks large, with all their curves")
        self._lay_out()
        for part in () if headed else (self._icon, self.title, self.compare_button, self.reason):
            part.hide()
        self.ranking.chosen.connect(self.load_pair)
        theme.on_change(self._paint_icon)

    @property
    def pair(self) -> Pair | None:
        return self.evidence.walkers.pair

    def show_answer(self, answer: Identification | None) -> None:
        self.answer = answer
        self.evidence.show_reasons(None)
        self.ranking.show_answer(answer)
        if answer is None:
            self._loader.cancel()
            return
        self.compare_button.setVisible(self._headed and self._document.walk is not None)
        self._paint_icon()
        self.title.setText(headline(answer)[2])
        self.reason.setText(" ".join((answer.reason, *answer.notes)))
        self._show_votes(answer)
        self._show_cycles(answer.cycle_votes)

    def load_pair(self) -> None:
        """Show the current walk beside the chosen candidate's, with the evidence for them."""
        if self.answer and (choice := self._choice()):
            work = partial(gather_reasons, self.answer, self.ranking.currentIndex().row(), self._document.walk, choice)
            self._loader.run(work, self.evidence.show_reasons, self._opened.failed.emit)

    def _lay_out(self) -> None:
        self.reason.setStyleSheet("font-size: 11px")
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._votes.setVerticalSpacing(2)
        self._votes.setHorizontalSpacing(12)
        self._votes.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        heading = QHBoxLayout()
        heading.setSpacing(6)
        heading.addWidget(self._icon)
        heading.addWidget(self.title, 1)
        heading.addWidget(self.compare_button)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 2, 0)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.reason)
        column.addWidget(self.ranking)
        column.addWidget(self.evidence)
        column.addWidget(label("Whom the other methods put first", "heading"))
        column.addLayout(self._votes)
        column.addWidget(self._cycles_title)
        column.addWidget(self.cycles)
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
            method_line, person_line = label(role="muted"), ElidedLabel()
            self._votes.addRow(method_line, person_line)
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
