"""The measures of a walk, a clip or the selected clips: headlines, mean ± SD for each leg, and every stride."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout

from gaitviewer.gui.document import Document
from gaitviewer.gui.measures.height import HeightField
from gaitviewer.gui.plots.table import Table, Tabulated, copy_rows
from gaitviewer.gui.plots.walk_panel import WalkPanel
from gaitviewer.gui.study.pooling import SCOPES
from gaitviewer.gui.widgets import icon_button, label

if TYPE_CHECKING:
    from gaitviewer.gait.pooling import Pool
    from gaitviewer.gui.measures.tables import Headline
    from gaitviewer.pipeline.analysis import WalkAnalysis

# Each view's title and the function of `tables` that fills it.
_VIEWS = {
    "Left and right": "tabulate_sides",
    "Joint angles": "tabulate_angles",
    "Symmetry": "tabulate_both_sides",
    "Reference": "tabulate_reference",
    "Each stride": "tabulate_strides",
}
_NOTES_PX = 48  # three lines; more would squeeze the table on a small screen
_EACH_STRIDE = list(_VIEWS).index("Each stride")


class _Measured(NamedTuple):
    headlines: list[Headline]
    table: Tabulated
    notes: tuple[str, ...]
    pool: Pool


class MeasuresPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "ruler", "gait measures")
        self.view, self.height_m, self.table = QComboBox(), HeightField(document), Table("Measures")
        self.notes = label(role="muted", wrap=True)
        self.notes.setStyleSheet("font-size: 11px")
        self.view.addItems(list(_VIEWS))
        self.view.setAccessibleName("Which measures to show")
        self.copy_button = icon_button("content-copy", "Copy the table for a spreadsheet", self._copy)
        self.scope, self.near_only = QComboBox(), QCheckBox("Near leg only")
        self.scope.addItems(list(SCOPES.values()))
        self.scope.setAccessibleName("Which walks the measures, the cycle curves and the report cover")
        self.scope.setToolTip(f"{self.scope.accessibleName()}. Select clips in the list with Ctrl or Shift.")
        self.near_only.setToolTip("Count only the strides of the leg nearer the camera, which is seen best")
        self._pool: Pool | None = None
        self.tiles = [(label(role="muted"), label(role="title"), label(role="muted")) for _ in range(3)]
        tiles = QGridLayout()
        tiles.setVerticalSpacing(0)
        for place, tile in enumerate(self.tiles):
            tile[1].setStyleSheet("font-size: 19px")
            for row, line in enumerate(tile):
                tiles.addWidget(line, row, place)
        tools = QHBoxLayout()
        tools.addWidget(self.view, 1)
        tools.addWidget(self.height_m)
        tools.addWidget(self.copy_button)
        covered = QHBoxLayout()
        covered.addWidget(self.scope, 1)
        covered.addWidget(self.near_only)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(10, 8, 6, 8)
        column.setSpacing(5)
        column.addLayout(tiles)
        column.addLayout(covered)
        column.addLayout(tools)
        column.addWidget(self.table, 1)
        notes = QScrollArea(widgetResizable=True)
        notes.setFrameShape(QFrame.Shape.NoFrame)
        notes.setMaximumHeight(_NOTES_PX)
        notes.setWidget(self.notes)
        notes.setAccessibleName("Notes on the measures")
        column.addWidget(notes)
        self.view.currentIndexChanged.connect(self.refresh)
        self.table.chosen.connect(self._choose_stride)
        self.scope.activated.connect(lambda place: document.pooling.choose(list(SCOPES)[place]))
        self.near_only.toggled.connect(document.pooling.set_near_only)
        document.pooling.changed.connect(self.refresh)

    def work(self, walk: WalkAnalysis) -> Callable[[], _Measured]:
        maker, pooled = _VIEWS[self.view.currentText()], self.document.pooling.gather()
        self.scope.setCurrentText(SCOPES[self.document.pooling.scope])

        def tabulate() -> _Measured:
            from gaitviewer.gui.measures import tables

            pool = pooled.pool()
            return _Measured(tables.list_headlines(pool), getattr(tables, maker)(pool), pooled.notes + pool.notes, pool)

        return tabulate

    def take(self, result: _Measured | None) -> None:
        self._pool = result.pool if result else None
        if result:
            for tile, headline in zip(self.tiles, result.headlines, strict=True):
                for line, text in zip(tile, headline, strict=True):
                    line.setText(text)
            self.table.set_rows(*result.table, labelled=True)
            self.notes.setText(" ".join(result.notes))

    def _copy(self) -> None:
        from gaitviewer.gui.measures.tables import tabulate_for_spreadsheet

        assert self._pool
        if self.view.currentIndex() == _EACH_STRIDE:
            self.table.copy(whole=True)
        else:
            copy_rows(*tabulate_for_spreadsheet(self._pool))
        self.document.said.emit("The measures are on the clipboard.")

    def _choose_stride(self, row: int, column: int) -> None:
        """Go to a stride, and tick or untick it if its box was chosen."""
        from gaitviewer import editing

        if not self._pool or self.view.currentIndex() != _EACH_STRIDE:
            return
        document, stride = self.document, self._pool.strides[column]
        walk = next((walk for walk in document.walks if stride in walk.measures.strides), None)
        if walk is None:
            for clip in document.pooling.selected:
                for number, summary in enumerate(clip.summaries):
                    if stride in summary.measures.strides:
                        document.show(clip, number)
                        document.said.emit(f"That stride is in {clip.name}, whose strides can now be ticked.")
            return
        document.select_walk(walk, round(stride.start.moment))
        if row == 0 and stride.left_out in (None, "omitted"):
            counts = bool(stride.left_out)
            document.edit_walk(
                "Count the stride" if counts else "Leave the stride out", editing.count_stride, stride, counts
            )
