"""The gallery's people with their thumbnails. A person opens to show their walks."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from gaitviewer.gui import theme
from gaitviewer.gui.compare.walkers import paint_rounded
from gaitviewer.gui.dialogs import ask_name, confirm
from gaitviewer.gui.identify.open_gallery import OpenGallery
from gaitviewer.gui.identify.rows import paint_row_background, set_up_list
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.feed import make_image
from gaitviewer.gui.plots.table import ROOT, Index
from gaitviewer.gui.plots.wording import counted
from gaitviewer.gui.text import make_font, paint_text
from gaitviewer.gui.widgets import icon_button

if TYPE_CHECKING:
    from gaitviewer.storage.gallery_records import EnrolledWalk

_ROW_PX = 46
_INDENT_PX = 22
_MOST_THUMBNAILS = 300  # kept in memory; several screens of them
_THUMBNAIL_ASPECT = 0.94  # a crop's width over its height


class Entry(NamedTuple):
    """A person, or with `walk` one of their walks."""

    person: str
    walks: int
    thumbnail: int  # a walk's id
    walk: EnrolledWalk | None = None

    @property
    def title(self) -> str:
        # A gallery may come from any system, and this kind of path knows both separators.
        return PureWindowsPath(self.walk.clip).name if self.walk else self.person

    @property
    def detail(self) -> str:
        if self.walk is None:
            return counted(self.walks, "walk")
        return f"frames {self.walk.location.first_frame}–{self.walk.location.last_frame}, going {self.walk.direction}"


class _Entries(QAbstractListModel):
    entries: list[Entry]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{self.entries[index.row()].title}, {self.entries[index.row()].detail}"
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, people: PeopleList) -> None:
        super().__init__(people)
        self._people = people

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _ROW_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours = self._people.entries[index.row()], theme.colours()
        painter.save()
        room = paint_row_background(painter, option).adjusted(4 + _INDENT_PX * bool(entry.walk), 3, -6, -3)
        text = room.adjusted(room.height() + 8, 3, -18, -room.height() / 2)
        painter.setFont(make_font(12, bold=entry.walk is None))
        painter.setPen(colours.text)
        paint_text(painter, text, entry.title)
        painter.setFont(make_font())
        painter.setPen(colours.muted)
        paint_text(painter, text.translated(0, text.height()), entry.detail)
        if entry.walk is None:
            arrow = theme.icon("chevron-down" if entry.person == self._people.unfolded else "chevron-right", "faint")
            arrow.paint(painter, int(room.right()) - 16, int(room.center().y()) - 8, 16, 16)
        place = QRectF(room.x(), room.y(), room.height() * _THUMBNAIL_ASPECT, room.height())
        paint_rounded(painter, place)
        painter.drawImage(place, self._people.thumbnail(entry.thumbnail))
        painter.restore()


class PeopleList(QWidget):
    walk_chosen = Signal(object)  # an EnrolledWalk

    def __init__(self, opened: OpenGallery) -> None:
        super().__init__()
        self.unfolded: str | None = None
        self._opened, self._reader = opened, Runner(self)
        self._walks: list[EnrolledWalk] = []  # of the unfolded person
        self._thumbnails: dict[int, QImage] = {}
        self._model = _Entries(self)
        self._model.entries = []
        self.list = set_up_list(QListView(), "People in the gallery", self._model, _Painter(self))
        self.search = QLineEdit(placeholderText="Find a person", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a person")
        self.rename_button = icon_button("pencil-outline", "Rename this person (F2)", self.rename)
        self.merge_button = icon_button("call-merge", "Merge this person with another", self.merge)
        self.remove_button = icon_button("trash-can-outline", "Remove from the gallery (Delete)", self.remove)
        tools = QHBoxLayout()
        tools.setSpacing(4)
        for tool in (self.search, self.rename_button, self.merge_button, self.remove_button):
            tools.addWidget(tool)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.list, 1)
        column.addLayout(tools)
        self.search.textChanged.connect(self._fill)
        self.list.clicked.connect(self._fold)
        self.list.doubleClicked.connect(self._open_walk)
        self.list.selectionModel().selectionChanged.connect(self._enable)
        opened.opened.connect(self._thumbnails.clear)
        opened.changed.connect(self._read_again)
        self._enable()

    @property
    def entries(self) -> list[Entry]:
        return self._model.entries

    @property
    def chosen(self) -> Entry | None:
        return next((self.entries[index.row()] for index in self.list.selectedIndexes()), None)

    def thumbnail(self, walk_id: int) -> QImage:
        """Return the walk's thumbnail, which is empty until a job has read it."""
        gallery = self._opened.gallery
        if gallery and walk_id not in self._thumbnails:
            if len(self._thumbnails) > _MOST_THUMBNAILS:
                self._thumbnails.clear()
            self._thumbnails[walk_id] = QImage()

            def take(image: QImage) -> None:
                self._thumbnails[walk_id] = image
                self.list.viewport().update()

            self._read(lambda: make_image(gallery.thumbnail(walk_id)), take)
        return self._thumbnails.get(walk_id, QImage())

    def point_out(self, person: str) -> None:
        self.search.clear()
        self._select(person)
        self.list.scrollTo(self.list.currentIndex())

    def rename(self) -> None:
        if entry := self.chosen:
            name = ask_name(self, "Rename", f"The new name of {entry.person}:", "Rename", entry.person)
            if name and name != entry.person:
                self._opened.rename(entry.person, name)

    def merge(self) -> None:
        if entry := self.chosen:
            others = [person.name for person in self._opened.people if person.name != entry.person]
            question = f"Who is the same person as {entry.person}? They get all the walks. This cannot be undone."
            if into := ask_name(self, "Merge", question, "Merge", "", others):
                self._opened.merge(entry.person, into)

    def remove(self) -> None:
        entry, kept = self.chosen, "This cannot be undone. No video is deleted unless you say so."
        if entry is None:
            return
        if entry.walk and entry.walks > 1:
            if confirm(self, f"Remove this walk of {entry.person} from the gallery?", kept, "Remove"):
                self._opened.remove_walk(entry.person, entry.walk.id)
        elif confirm(
            self, f"Remove {entry.person} and {counted(entry.walks, 'walk')} from the gallery?", kept, "Remove"
        ):
            self._opened.remove(entry.person)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F2:
            self.rename()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_walk()
            self._fold()
        else:
            super().keyPressEvent(event)

    def _fold(self) -> None:
        if (entry := self.chosen) and entry.walk is None:
            self.unfolded = None if entry.person == self.unfolded else entry.person
            self._read_walks()

    def _open_walk(self) -> None:
        if (entry := self.chosen) and entry.walk:
            self.walk_chosen.emit(entry.walk)

    def _read_again(self) -> None:
        self._reader.cancel()
        remaining = {person.first_walk for person in self._opened.people}
        for walk_id, image in list(self._thumbnails.items()):
            if image.isNull() or walk_id not in remaining:
                del self._thumbnails[walk_id]
        self._read_walks()

    def _read_walks(self) -> None:
        gallery, person = self._opened.gallery, self.unfolded

        def take(walks: list[EnrolledWalk]) -> None:
            self._walks = walks if person == self.unfolded else []
            self._fill()

        take([])
        if gallery and person:
            self._read(lambda: gallery.walks(person), take)

    def _read(self, read: Callable[[], Any], take: Callable[[Any], None]) -> None:
        self._reader.queue(lambda progress: read(), take, self._opened.failed.emit)

    def _fill(self) -> None:
        chosen, wanted, entries = self.chosen, self.search.text().strip().casefold(), []
        for name, walks, first_walk in self._opened.people:
            if wanted in name.casefold():
                entries.append(Entry(name, walks, first_walk))
                if name == self.unfolded:
                    entries += [Entry(name, walks, walk.id, walk) for walk in self._walks]
        scrolled = self.list.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()
        if chosen:
            self._select(chosen.person)
        self.list.verticalScrollBar().setValue(scrolled)
        self._enable()

    def _select(self, person: str) -> None:
        row = next((row for row, entry in enumerate(self.entries) if entry.person == person), -1)
        self.list.setCurrentIndex(self._model.index(row))

    def _enable(self) -> None:
        for tool in (self.rename_button, self.merge_button, self.remove_button):
            tool.setEnabled(self.chosen is not None)
