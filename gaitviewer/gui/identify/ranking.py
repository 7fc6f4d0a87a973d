"""The ranked people as bars, with a line at the score that a match needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QMenu, QStyledItemDelegate, QStyleOptionViewItem

from gaitviewer.gui import theme
from gaitviewer.gui.identify.rows import paint_row_background, set_up_list
from gaitviewer.gui.plots.table import ROOT, Column, Index, copy_rows, is_copy
from gaitviewer.gui.text import make_font, paint_text

if TYPE_CHECKING:
    from gaitviewer.recognition.identification import Candidate, Identification

_ROW_PX = 21
_ROWS_IN_VIEW = 5
_SCALED_ROWS = 10  # the bars tell these apart; those further down hardly matter
_SCORE_PX = 52
_SHORTEST_BAR = 0.08  # of the longest, for the lowest score on the scale
_STUB = 0.01  # of the track, for a score far below the leaders'
_NAME_SHARE = 0.38  # of a row's width


def score_text(score: float) -> str:
    return f"{score:z.3f}" if abs(score) < 10 else f"{score:.1f}" if abs(score) < 1000 else f"{score:.0f}"


class _Candidates(QAbstractListModel):
    answer: Identification | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.answer.ranking) if self.answer else 0

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.answer and role == Qt.ItemDataRole.AccessibleTextRole:
            person, score, _ = self.answer.ranking[index.row()]
            return f"Rank {index.row() + 1}, {person}, score {score_text(score)}"
        return None


class _Bars(QStyledItemDelegate):
    def __init__(self, candidates: _Candidates) -> None:
        super().__init__(candidates)
        self._candidates = candidates

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _ROW_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        answer, colours, right = self._candidates.answer, theme.colours(), Qt.AlignmentFlag.AlignRight
        assert answer
        person, score, _ = answer.ranking[index.row()]
        is_match, (strengths, threshold) = person == answer.match, _get_scale(answer)
        painter.save()
        room = paint_row_background(painter, option).adjusted(4, 0, -6, 0)
        painter.setFont(make_font())
        rank_px = painter.fontMetrics().horizontalAdvance(str(len(answer.ranking))) + 2
        name = QRectF(room.x() + rank_px + 7, room.y(), _NAME_SHARE * room.width(), room.height())
        track = QRectF(name.right() + 4, room.center().y() - 4, room.right() - _SCORE_PX - name.right() - 4, 8)
        painter.setPen(colours.muted)
        paint_text(painter, QRectF(room.x(), room.y(), rank_px, room.height()), str(index.row() + 1), right)
        paint_text(painter, room, score_text(score).replace("-", "−"), right)
        painter.setFont(make_font(12, bold=is_match))
        painter.setPen(colours.text)
        paint_text(painter, name, person)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.good if is_match else colours.faint))
        painter.drawRoundedRect(
            track.adjusted(0, 0, track.width() * (bar_length(answer, strengths[index.row()]) - 1), 0), 2, 2
        )
        if threshold is not None:
            x = round(track.x() + track.width() * bar_length(answer, threshold)) + 0.5
            painter.setPen(QPen(QColor(colours.text), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, room.top()), QPointF(x, room.bottom()))
        painter.restore()


def _get_scale(answer: Identification) -> tuple[Sequence[float], float | None]:
    """Return what decides a match, for each person, and how much of it a match needs."""
    if answer.strengths:
        return answer.strengths, answer.strength_threshold
    return [candidate.score for candidate in answer.ranking], answer.threshold


def bar_length(answer: Identification, score: float) -> float:
    """Return 0 to 1. Methods score on scales of their own, so the bars span the leading scores and the threshold."""
    strengths, threshold = _get_scale(answer)
    ends = [*strengths[:_SCALED_ROWS], threshold]
    known = [end for end in ends if end is not None and math.isfinite(end)]
    low, high = min(known, default=0), max(known, default=0)
    part = (score - low) / (high - low) if high > low else 0.5
    return max(_SHORTEST_BAR + (1 - _SHORTEST_BAR) * min(part, 1), _STUB)


class Ranking(QListView):
    chosen = Signal(object)  # a Candidate

    def __init__(self) -> None:
        super().__init__()
        self._candidates = _Candidates(self)
        set_up_list(self, "Ranking", self._candidates, _Bars(self._candidates))
        self.selectionModel().currentChanged.connect(lambda: self.chosen.emit(self.candidate))

    @property
    def candidate(self) -> Candidate | None:
        answer, row = self._candidates.answer, self.currentIndex().row()
        return answer.ranking[row] if answer and row >= 0 else None

    def show_answer(self, answer: Identification | None) -> None:
        self._candidates.beginResetModel()
        self._candidates.answer = answer
        self._candidates.endResetModel()
        self.setFixedHeight(_ROW_PX * min(self._candidates.rowCount(), _ROWS_IN_VIEW))
        votes = " The numbers are votes, and the bars are likelihoods." if answer and answer.strengths else ""
        line = " A match must pass the dotted line." if answer and _get_scale(answer)[1] is not None else ""
        self.setToolTip(f"Higher is closer.{votes}{line}")
        self.setCurrentIndex(self._candidates.index(0))

    def copy(self) -> None:
        if answer := self._candidates.answer:
            rows = [
                (str(rank), person, f"{score:.6g}", "yes" if person == answer.match else "no")
                for rank, (person, score, _) in enumerate(answer.ranking, 1)
            ]
            copy_rows([Column("Rank"), Column("Person", numeric=False), Column("Score"), Column("Match")], rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_copy(event):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the ranking", self.copy)
        menu.popup(event.globalPos())
