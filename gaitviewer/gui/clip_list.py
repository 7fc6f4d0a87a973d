"""The open clips with their walks, worst first, and grouped by a label if the user likes."""

import html
from functools import partial
from itertools import groupby

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPersistentModelIndex, QRect, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QActionGroup, QColor
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from gaitviewer.gui import theme
from gaitviewer.gui.document import Document
from gaitviewer.gui.open_clip import OpenClip, WalkSummary, name_clips
from gaitviewer.gui.widgets import ElidedLabel, icon_button
from gaitviewer.study.label_text import KEYS, fold

_GROUPED_BY = "window/grouped_by"
_WORST_FIRST = "window/worst_first"
_NAME, _DOUBT = range(2)
_ICON_ROOM_PX = 32
_PLACE = Qt.ItemDataRole.UserRole  # a walk's number
_ONLY_THIS_ROW = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
_EXTENDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
# Icon, colour and words.
_UNFINISHED = {
    "waiting": ("clock-outline", "faint", "Waiting to be analysed"),
    "analysing": ("progress-clock", "accent", "Being analysed"),
    "stopped": ("pause-circle-outline", "muted", "The analysis was cancelled"),
    "failed": ("alert-circle-outline", "bad", "It could not be analysed"),
}


class _WrappingDelegate(QStyledItemDelegate):
    """Gives rows the height for wrapped text, which a tree does only if told their width."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        tree = self.parent()
        assert isinstance(tree, QTreeWidget)
        room = QRect(0, 0, tree.columnWidth(_NAME) - _ICON_ROOM_PX, 0)
        lines = tree.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, index.data() or "")
        return QSize(room.width(), min(lines.height(), 2 * tree.fontMetrics().lineSpacing()) + 10)


class ClipList(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.tree = document, QTreeWidget()
        self.heading = ElidedLabel("Clips", "heading")
        self.worst_first = icon_button("sort-variant", "Worst fits first")
        self.reviewed = icon_button("check-circle-outline", "Mark this clip as reviewed  (R)", self.toggle_reviewed)
        self.label_button = icon_button("tag-outline", "Label the selected clips  (Ctrl+Shift+L)")
        self.group_button = icon_button("format-list-group", "Group the clips by a label")
        self._grouped_by = str(QSettings().value(_GROUPED_BY, KEYS[0]))
        self._headers: dict[str, QTreeWidgetItem] = {}
        self._rows: dict[OpenClip, tuple[QTreeWidgetItem, object]] = {}  # and what the row was last made from
        self._revealed: object = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._lay_out()
        self._soon.timeout.connect(self._refresh)
        self.worst_first.toggled.connect(self._sort)
        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemSelectionChanged.connect(self._select)
        document.pooling.changed.connect(self._soon.start)
        document.clips_changed.connect(self._soon.start)
        document.clip_changed.connect(self._soon.start)
        document.walk_changed.connect(self._soon.start)
        theme.on_change(self._repaint)

    def ordered(self) -> list[OpenClip]:
        clips = self._document.clips
        return sorted(sorted(clips, key=_rank_urgency) if self.worst_first.isChecked() else clips, key=self._name_group)

    def group_by(self, key: str) -> None:
        """Group the clips by this label, or not at all if it is empty."""
        self._grouped_by = key
        QSettings().setValue(_GROUPED_BY, key)
        self._refresh()

    def step(self, by: int) -> None:
        clips, current = self.ordered(), self._document.clip
        if current:
            self._document.show(clips[(clips.index(current) + by) % len(clips)])

    def toggle_reviewed(self) -> None:
        if clip := self._document.clip:
            name = "Mark as not reviewed" if clip.reviewed else "Mark as reviewed"
            self._document.edit_clip(name, reviewed=not clip.reviewed)
        self._soon.start()

    def _lay_out(self) -> None:
        self.setProperty("role", "card")
        self.setMinimumWidth(150)
        self.worst_first.setCheckable(True)
        self.worst_first.setChecked(bool(QSettings().value(_WORST_FIRST, True, bool)))
        self.reviewed.setCheckable(True)
        menu, choices = QMenu(self), QActionGroup(self)
        for key in (*KEYS, ""):
            action = choices.addAction(menu.addAction(f"By {key}" if key else "No groups", partial(self.group_by, key)))
            action.setCheckable(True)
            action.setChecked(key == self._grouped_by)
        self.group_button.clicked.connect(
            lambda: menu.popup(self.group_button.mapToGlobal(self.group_button.rect().bottomLeft()))
        )
        tree = self.tree
        tree.setAccessibleName("Open clips and their walks")
        tree.setColumnCount(2)
        tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setIndentation(0)
        tree.setWordWrap(True)
        tree.setItemDelegateForColumn(_NAME, _WrappingDelegate(tree))
        tree.header().sectionResized.connect(lambda: tree.scheduleDelayedItemsLayout())
        tree.setIconSize(QSize(16, 16))
        tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tree.header().setStretchLastSection(False)
        tree.header().setMinimumSectionSize(0)
        tree.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(_DOUBT, QHeaderView.ResizeMode.ResizeToContents)
        top, column = QHBoxLayout(), QVBoxLayout(self)
        top.setContentsMargins(10, 3, 4, 3)
        top.addWidget(self.heading, 1)
        top.addWidget(self.label_button)
        top.addWidget(self.group_button)
        top.addWidget(self.reviewed)
        top.addWidget(self.worst_first)
        top.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(tree)

    def _sort(self, worst_first: bool) -> None:
        QSettings().setValue(_WORST_FIRST, worst_first)
        self._refresh()

    def _repaint(self) -> None:
        self._rows = {clip: (row, None) for clip, (row, _) in self._rows.items()}
        self._refresh()

    def _refresh(self) -> None:
        """Make again only the rows that changed, since a data set can put thousands here."""
        document, tree, clips = self._document, self.tree, self.ordered()
        names = name_clips(clips)
        tree.blockSignals(True)
        for closed in self._rows.keys() - set(clips):
            tree.takeTopLevelItem(tree.indexOfTopLevelItem(self._rows.pop(closed)[0]))
        for clip in clips:
            row, shown = self._rows.get(clip) or (QTreeWidgetItem(), None)
            state = names[clip], clip.state, clip.reviewed, clip.summaries, clip is document.clip
            if state != shown:
                _fill(row, clip, names[clip], with_walks=clip is document.clip)
            self._rows[clip] = row, state
        self._arrange(clips)
        if len(selected := document.pooling.selected) > 1:
            for clip, (row, _) in self._rows.items():
                row.setSelected(clip in selected)
                row.setExpanded(True)
        elif document.clip:
            row = self._rows[document.clip][0]
            row.setExpanded(True)
            walk = document.walk and document.walk in document.walks and row.child(document.walks.index(document.walk))
            tree.setCurrentItem(walk or row, _NAME, _ONLY_THIS_ROW)
            if self._revealed != (current := (document.clip, row.childCount(), tree.indexOfTopLevelItem(row))):
                self._revealed = current  # only when it moves, so that the user can scroll elsewhere
                tree.scrollToItem(walk or row)
        tree.blockSignals(False)
        reviewed = sum(clip.reviewed for clip in clips)
        self.heading.setText(f"{reviewed} of {len(clips)} reviewed" if reviewed else "Clips")
        self.reviewed.setChecked(bool(document.clip and document.clip.reviewed))
        self.reviewed.setEnabled(document.corrections is not None)

    def _name_group(self, clip: OpenClip) -> str:
        return fold(clip.get_label(self._grouped_by)) if self._grouped_by in KEYS else ""

    def _arrange(self, clips: list[OpenClip]) -> None:
        """Put the rows in order, with a header above each group if any clip has the label."""
        tree, rows, headers = self.tree, [], {}
        groups = {name: list(members) for name, members in groupby(clips, self._name_group)}
        for name, members in groups.items():
            if any(groups):
                header = headers[name] = self._headers.get(name) or QTreeWidgetItem()
                header.setText(_NAME, members[0].get_label(self._grouped_by) or f"No {self._grouped_by}")
                header.setForeground(_NAME, QColor(theme.colours().accent))
                header.setToolTip(_NAME, "Click to select these clips, and to pool them")
                rows.append(header)
            rows += [self._rows[clip][0] for clip in members]
        for gone in self._headers.keys() - headers.keys():
            tree.takeTopLevelItem(tree.indexOfTopLevelItem(self._headers[gone]))
        self._headers = headers
        for place, row in enumerate(rows):
            if tree.topLevelItem(place) is not row:
                tree.takeTopLevelItem(tree.indexOfTopLevelItem(row))
                tree.insertTopLevelItem(place, row)

    def _select(self) -> None:
        """Tell the document which clips are selected. A header that is selected alone stands for its group."""
        items = self.tree.selectedItems()
        groups = {name for name, header in self._headers.items() if header.isSelected()}
        rows = {id(item.parent() or item) for item in items}
        chosen = [clip for clip, (row, _) in self._rows.items() if id(row) in rows and clip in self._document.clips]
        if len(items) == 1 and groups:
            if not QApplication.mouseButtons():  # an arrow key is only passing it
                return
            chosen = [clip for clip in self.ordered() if self._name_group(clip) in groups]
        self._document.pooling.select(chosen)

    def _choose(self, row: QTreeWidgetItem | None, before: QTreeWidgetItem | None) -> None:
        if row is None or QApplication.keyboardModifiers() & _EXTENDING:
            return
        if any(row is header for header in self._headers.values()):
            if not QApplication.mouseButtons():  # an arrow key goes on to the next clip
                self.step(-1 if before and self.tree.itemBelow(row) is before else 1)
            return
        clip = next(clip for clip, (own, _) in self._rows.items() if own is (row.parent() or row))
        if clip is not self._document.clip or row.parent():
            self._document.show(clip, row.data(_NAME, _PLACE))
        elif before and before.parent() is row and self.tree.itemAbove(row) and not QApplication.mouseButtons():
            self.step(-1)  # the Up key would otherwise be sent straight back to the first walk


def _measure_doubt(walks: tuple[WalkSummary, ...]) -> float:
    """Return the share of doubtful frames."""
    return sum(walk.doubtful_frames for walk in walks) / max(sum(walk.frames for walk in walks), 1)


def _rank_urgency(clip: OpenClip) -> tuple[bool, bool, float, float]:
    """Return a sort key by which clips with no walk at all come first, and reviewed ones last."""
    if clip.state in ("waiting", "analysing", "stopped") and not clip.summaries:
        return clip.reviewed, True, 0, 0
    least_confidence = min((walk.confidence for walk in clip.summaries), default=0)
    return clip.reviewed, False, -_measure_doubt(clip.summaries) if clip.summaries else -2, least_confidence


def _fill(row: QTreeWidgetItem, clip: OpenClip, name: str, with_walks: bool) -> None:
    if clip.state in _UNFINISHED:
        icon, colour, words = _UNFINISHED[clip.state]
    elif clip.reviewed:
        icon, colour, words = "check-circle", "good", "Reviewed"
    elif clip.summaries:
        icon, colour, words = "filmstrip", "muted", "Not reviewed yet"
    else:
        icon, colour, words = "account-off-outline", "bad", "No walk was found"
    row.setText(
        _NAME, name.replace("_", "_\N{ZERO WIDTH SPACE}")
    )  # data sets' names differ in the middle, so they wrap
    row.setIcon(_NAME, theme.icon(icon, colour))
    row.setToolTip(_NAME, f"<qt><nobr>{html.escape(str(clip.path))}</nobr><br>{words}</qt>")
    row.setData(_NAME, Qt.ItemDataRole.AccessibleDescriptionRole, words)
    _show_doubt(row, clip.summaries)
    walks = clip.summaries if with_walks else ()
    while row.childCount() > len(walks):
        row.takeChild(row.childCount() - 1)
    for number, walk in enumerate(walks):
        child = row.child(number) or QTreeWidgetItem(row)
        arrow = "→" if walk.direction == "right" else "←"
        manner = "back" if walk.backwards else "run" if walk.gait == "run" else ""
        child.setText(_NAME, f"      Walk {number + 1} {arrow}  {manner}".rstrip())
        child.setToolTip(_NAME, f"Frames {walk.first_frame} to {walk.last_frame}")
        child.setData(_NAME, _PLACE, number)
        _show_doubt(child, (walk,))


def _show_doubt(row: QTreeWidgetItem, walks: tuple[WalkSummary, ...]) -> None:
    doubt = _measure_doubt(walks)
    row.setText(_DOUBT, f"{max(doubt, 0.01):.0%} " if doubt else "")
    row.setToolTip(_DOUBT, "The share of frames in which the fit is doubtful")
    row.setForeground(_DOUBT, QColor(theme.colours().doubt))
    row.setTextAlignment(_DOUBT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
