"""A table of text that copies itself for a spreadsheet. It asks only for the rows that are on screen."""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTableView

from gaitviewer.charts.palette import Colour
from gaitviewer.gui import theme
from gaitviewer.gui.text import measure_width

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_ROW_PX = 22
_WIDEST_COLUMN_PX = 320
_MEASURED_ROWS = 30  # a column is as wide as its first rows need
_PADDING_PX = 9
_MOST_SPARE_PX = 70  # added to a column; further apart, the eye loses the row
_SQUEEZED = 0.85  # of the width that the labels need
_MOST_FITTED_ROWS = 1000  # more than any screen holds


class Column(NamedTuple):
    title: str
    numeric: bool = True  # set to the right, and never a user's own text
    colour: Colour = "muted"  # of the title
    dimmed: bool = False
    tip: str = ""
    ticked: bool | None = None  # puts a tick box in its first row


class Tabulated(NamedTuple):
    columns: list[Column]
    rows: list[list[str]]


def copy_rows(columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> None:
    """To the clipboard with tabs between cells. A name such as =1+1 stays text in a spreadsheet."""
    from gaitviewer.export.files import format_cell

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(format_cell(column.title.replace("\n", " ")) for column in columns)
    for row in rows:
        writer.writerow(
            value if column.numeric else format_cell(value) for column, value in zip(columns, row, strict=True)
        )
    QApplication.clipboard().setText(text.getvalue())


def is_copy(event: QEvent) -> bool:
    return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)


class _Rows(QAbstractTableModel):
    """With `labelled`, the first column is the header at the side, which stays while the others scroll."""

    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[str]] = ()
    labelled = False

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else max(len(self.columns) - self.labelled, 0)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        place = index.column() + self.labelled
        if index.row() == 0 and (ticked := self.columns[place].ticked) is not None:
            state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            return state if role == _ROLE.CheckStateRole else None
        if role == _ROLE.DisplayRole:
            return self.rows[index.row()][place] or ("–" if self.columns[place].numeric else "")
        if role == _ROLE.ToolTipRole and measure_width(text := self.rows[index.row()][place]) > _WIDEST_COLUMN_PX:
            return f"<p>{html.escape(text)}</p>"
        if role == _ROLE.TextAlignmentRole:
            return _alignment(self.columns[place])
        if role == _ROLE.ForegroundRole and self.rows[index.row()][place] == "within error":
            return QColor(theme.colours().muted)
        if role == _ROLE.ForegroundRole and self.columns[place].dimmed:
            return QColor(theme.colours().faint)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.rows[section][0] if role in (_ROLE.DisplayRole, _ROLE.ToolTipRole) else None
        column = self.columns[section + self.labelled]
        if role == _ROLE.ForegroundRole:
            return QColor(theme.colours().resolve(column.colour))
        if role == _ROLE.TextAlignmentRole:
            return _alignment(column)
        return column.title if role == _ROLE.DisplayRole else column.tip or None if role == _ROLE.ToolTipRole else None


class Table(QTableView):
    chosen = Signal(int, int)  # the row and column that were clicked, or current on Enter

    def __init__(self, name: str) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self._needed_px: list[int] = []
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setStyleSheet(
            "* { font-size: 11px; } QHeaderView::section:vertical { border: none; padding: 0 2px 0 0; }"
            "QHeaderView::section:horizontal { padding: 4px 3px; }"
        )
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(_ROW_PX)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setDefaultSectionSize(_ROW_PX)
        self.clicked.connect(self._choose)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._rows.rows

    def set_rows(self, columns: Sequence[Column], rows: Sequence[Sequence[str]], labelled: bool = False) -> None:
        scrolled = {bar: bar.value() for bar in (self.verticalScrollBar(), self.horizontalScrollBar())}
        self._rows.beginResetModel()
        self._rows.columns, self._rows.rows, self._rows.labelled = columns, rows, labelled
        self._rows.endResetModel()
        self.verticalHeader().setVisible(labelled)
        longest = [
            max((row[place] for row in rows[:_MEASURED_ROWS]), key=len, default="") for place in range(len(columns))
        ]
        titles = [max(column.title.split("\n"), key=len) for column in columns]
        self._needed_px = [round(max(map(measure_width, texts))) for texts in zip(titles, longest, strict=True)]
        self._share_width()
        for bar, value in scrolled.items():
            bar.setValue(value)

    def fit_height(self, most_rows: int | None) -> None:
        """Be no taller than the rows need, or than this many of them."""
        rows = min(len(self.rows), most_rows or _MOST_FITTED_ROWS)
        height = self.horizontalHeader().sizeHint().height() + _ROW_PX * rows + _PADDING_PX
        self.setMinimumHeight(height if most_rows else 0)
        self.setMaximumHeight(height)

    def copy(self, whole: bool = False) -> None:
        """The selected rows, or all if none is."""
        chosen = [] if whole else sorted(index.row() for index in self.selectionModel().selectedRows())
        copy_rows(self._rows.columns, [self.rows[row] for row in chosen] or self.rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_copy(event):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the selected rows", self.copy).setEnabled(self.selectionModel().hasSelection())
        menu.addAction("Copy the whole table", lambda: self.copy(whole=True))
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        widths = [min(needed + _PADDING_PX, _WIDEST_COLUMN_PX) for needed in self._needed_px]
        room_px = self.width() - self.verticalScrollBar().sizeHint().width()
        if self._rows.labelled and widths:
            # The labels give way a little, rather than push the last figures out of sight.
            needed, *widths = widths
            squeezed = room_px - sum(widths)
            self.verticalHeader().setFixedWidth(min(needed, squeezed) if squeezed > _SQUEEZED * needed else needed)
            room_px -= self.verticalHeader().width()
        spare = min(max(room_px - sum(widths), 0) // max(len(widths), 1), _MOST_SPARE_PX)
        if widths and widths[-1] == _WIDEST_COLUMN_PX:
            widths[-1], spare = max(room_px - sum(widths[:-1]), widths[-1]), 0
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width + spare)

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row(), index.column())


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return (
        Qt.AlignmentFlag.AlignRight if column.numeric else Qt.AlignmentFlag.AlignLeft
    ) | Qt.AlignmentFlag.AlignVCenter
