"""What the list of people and the ranking share: rows that are painted only when seen, however many there are."""

from typing import TypeVar

from PySide6.QtCore import QAbstractItemModel, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gaitviewer.gui import theme

_List = TypeVar("_List", bound=QListView)


def set_up_list(view: _List, name: str, model: QAbstractItemModel, painter: QStyledItemDelegate) -> _List:
    view.setAccessibleName(name)
    view.setModel(model)
    view.setItemDelegate(painter)
    view.setUniformItemSizes(True)
    view.setMouseTracking(True)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return view


def paint_row_background(painter: QPainter, option: QStyleOptionViewItem) -> QRectF:
    """Paint selection, hover and the keyboard's place, and return the row's area."""
    colours, state, room = theme.colours(), option.state, QRectF(option.rect)
    ground = colours.selected if state & QStyle.StateFlag.State_Selected else None
    ground = ground or (colours.raised if state & QStyle.StateFlag.State_MouseOver else colours.panel)
    by_keyboard = state & QStyle.StateFlag.State_HasFocus and state & QStyle.StateFlag.State_KeyboardFocusChange
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours.accent if by_keyboard else ground)))
    painter.setBrush(QColor(ground))
    painter.drawRoundedRect(room.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    return room
