"""The current walk's measures: the headline figures, mean ± SD for each leg, and every stride."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout

from gaitviewer.gui.document import Document
from gaitviewer.gui.measures.height import HeightField
from gaitviewer.gui.plots.table import Table, Tabulated, copy_rows
from gaitviewer.gui.plots.walk_panel import WalkPanel
from gaitviewer.gui.widgets import icon_button, label

if TYPE_CHECKING:
    from gaitviewer.gui.measures.tables import Headline
    from gaitviewer.pipeline.analysis import WalkAnalysis

# Each view's title and the function of `tables` that fills it.
_VIEWS = {
    "Left and right": "tabulate_sides",
    "Joint angles": "tabulate_angles",
    "Symmetry": "tabulate_both_sides",
    "Each stride": "tabulate_strides",
}
_NOTES_PX = 48  # three lines; more would squeeze the table on a small screen
_EACH_STRIDE = list(_VIEWS).index("Each stride")


class _Measured(NamedTuple):
    headlines: list[Headline]
    table: Tabulated
    notes: tuple[str, ...]


class MeasuresPanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "ruler", "gait measures")
        self.view, self.height_m, self.table = QComboBox(), HeightField(document), Table("Measures")
        self.notes = label(role="muted", wrap=True)
        self.notes.setStyleSheet("font-size: 11px")
        self.view.addItems(list(_VIEWS))
        self.view.setAccessibleName("Which measures to show")
        self.copy_button = icon_button("content-copy", "Copy the table for a spreadsheet", self._copy)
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
        column = QVBoxLayout(self.content)
        column.setContentsMargins(10, 8, 6, 8)
        column.setSpacing(7)
        column.addLayout(tiles)
        column.addLayout(tools)
        column.addWidget(self.table, 1)
        notes = QScrollArea(widgetResizable=True)
        notes.setFrameShape(QFrame.Shape.NoFrame)
        notes.setMaximumHeight(_NOTES_PX)
        notes.setWidget(self.notes)
        notes.setAccessibleName("Notes on the measures")
        column.addWidget(notes)
        self.view.currentIndexChanged.connect(self.refresh)
        self.table.chosen.connect(self._go_to_stride)

    def work(self, walk: WalkAnalysis) -> Callable[[], _Measured]:
        maker = _VIEWS[self.view.currentText()]

        def tabulate() -> _Measured:
            from gaitviewer.gui.measures import tables

            return _Measured(
                tables.list_headlines(walk.measures), getattr(tables, maker)(walk.measures), walk.measures.notes
            )

        return tabulate

    def take(self, result: _Measured | None) -> None:
        if result:
            for tile, headline in zip(self.tiles, result.headlines, strict=True):
                for line, text in zip(tile, headline, strict=True):
                    line.setText(text)
            self.table.set_rows(*result.table, labelled=True)
            self.notes.setText(" ".join(result.notes))

    def _copy(self) -> None:
        from gaitviewer.gui.measures.tables import tabulate_for_spreadsheet

        assert self.walk
        if self.view.currentIndex() == _EACH_STRIDE:
            self.table.copy(whole=True)
        else:
            copy_rows(*tabulate_for_spreadsheet(self.walk.measures))
        self.document.said.emit("The measures are on the clipboard.")

    def _go_to_stride(self, row: int, column: int) -> None:
        if self.walk and self.view.currentIndex() == _EACH_STRIDE:
            self.document.seek_time(self.walk.measures.strides[column].start.time_s)
