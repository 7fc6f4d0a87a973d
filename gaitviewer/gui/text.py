"""Small text, for widgets that paint themselves."""

from functools import cache, lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication


@cache
def make_font(size_px: int = 11, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(size_px)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@lru_cache(maxsize=2000)
def measure_width(text: str, size_px: int = 11, bold: bool = False) -> float:
    return QFontMetricsF(make_font(size_px, bold)).horizontalAdvance(text)


def paint_text(
    painter: QPainter, area: QRectF, text: str, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> None:
    """Paint one line of plain text, shortened in the middle, since like names often differ only at their end."""
    shown = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.drawText(area, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
