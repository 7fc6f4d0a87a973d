"""Choosing two sets among the open clips: by a label, or tick by tick."""

import html

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from gaitviewer.gui.document import Document
from gaitviewer.gui.open_clip import OpenClip, name_clips
from gaitviewer.study.label_text import KEYS, fold

_BY_HAND = "Ticked by hand"
_TICK_PX = 30


class SetChooser(QWidget):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.within, self.boxes, self.tree = QComboBox(), (QComboBox(), QComboBox()), QTreeWidget()
        self.sets: tuple[list[OpenClip], list[OpenClip]] = [], []
        self._listed: list[OpenClip] = []
        self._labels: object = None
        self._preferred: tuple[str, ...] = ()
        self._is_chosen = False  # by the user; until then the sets follow the labels
        self._form = QFormLayout()
        for title, box in zip(("Among", "Set A", "Set B"), (self.within, *self.boxes), strict=True):
            box.setAccessibleName(title)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(self._choose)
            self._form.addRow(title, box)
        self.tree.setAccessibleName("The clips in each set")
        self.tree.setHeaderLabels(["A", "B", "Clip"])
        self.tree.setRootIsDecorated(False)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.header().setMinimumSectionSize(_TICK_PX)
        for column in range(2):
            self.tree.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
            self.tree.setColumnWidth(column, _TICK_PX)
        self.tree.itemChanged.connect(self._tick)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self._form)
        layout.addWidget(self.tree, 1)

    def show_second(self, shown: bool) -> None:
        """Offer two sets, or only the first."""
        self._form.setRowVisible(self.boxes[1], shown)
        self.tree.setColumnHidden(1, not shown)

    def prefer(self, *keys: str) -> None:
        """Start from the first of these labels that has a value for each set."""
        self._is_chosen, self._preferred, self._labels = False, keys, None
        self.follow_clips()

    def follow_clips(self) -> None:
        """Offer the open clips' labels, if they have changed."""
        labels = {clip: [clip.get_label(key) for key in KEYS] for clip in self._document.clips}
        if labels == self._labels:
            return
        self._labels = labels
        values = {key: {fold(own[n]): own[n] for own in labels.values() if own[n]} for n, key in enumerate(KEYS)}
        offers = {f"{key}={v}": f"{key.capitalize()}: {values[key][v]}" for key in KEYS for v in sorted(values[key])}
        for box in (self.within, *self.boxes):
            before = box.currentData()
            box.clear()
            for term, title in ({"": "All open clips" if box is self.within else _BY_HAND} | offers).items():
                box.addItem(title, term)
            box.setCurrentIndex(max(box.findData(before), 0))
        if not self._is_chosen:
            needed = 1 if self.tree.isColumnHidden(1) else 2
            key = next((key for key in self._preferred if len(values[key]) >= needed), None)
            for box, value in zip(self.boxes, sorted(values[key]) if key else (), strict=False):
                box.setCurrentIndex(box.findData(f"{key}={value}"))
        self._fill()

    def _choose(self) -> None:
        self._is_chosen = True
        self._fill()

    def _fill(self) -> None:
        self._listed = [clip for clip in self._document.clips if _matches(clip, self.within.currentData())]
        for box, members in zip(self.boxes, self.sets, strict=True):
            term, ticked = box.currentData(), set(members)
            members[:] = [clip for clip in self._listed if (_matches(clip, term) if term else clip in ticked)]
        names, sets = name_clips(self._listed), [set(members) for members in self.sets]
        self.tree.clear()
        for clip in self._listed:
            row = QTreeWidgetItem(["", "", " · ".join(filter(None, map(clip.get_label, KEYS))) or names[clip]])
            row.setToolTip(2, f"<qt>{html.escape(names[clip])}</qt>")
            for column, chosen in enumerate(sets):
                row.setCheckState(column, Qt.CheckState.Checked if clip in chosen else Qt.CheckState.Unchecked)
            self.tree.addTopLevelItem(row)
        self.changed.emit()

    def _tick(self, row: QTreeWidgetItem, column: int) -> None:
        clip, members = self._listed[self.tree.indexOfTopLevelItem(row)], self.sets[column]
        is_ticked, self._is_chosen = row.checkState(column) == Qt.CheckState.Checked, True
        members[:] = [other for other in self._listed if (is_ticked if other is clip else other in members)]
        self.boxes[column].setCurrentIndex(0)
        if is_ticked:
            row.setCheckState(1 - column, Qt.CheckState.Unchecked)
        self.changed.emit()


def _matches(clip: OpenClip, term: str | None) -> bool:
    key, _, value = (term or "").partition("=")
    return not key or fold(clip.get_label(key)) == value
