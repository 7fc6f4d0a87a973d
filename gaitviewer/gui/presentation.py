"""The name and the evidence for it, large enough for the back of a room."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QFontMetrics, QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QTransform
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QStackedWidget, QVBoxLayout, QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.identify.answer import AnswerView, headline
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.gui.text import make_font
from gaitviewer.gui.widgets import label

if TYPE_CHECKING:
    from gaitviewer.recognition.identification import Identification

_USUAL_WIDTH_PX = 330  # of the evidence, which is magnified from this to the room
_NAME_SHARE, _VERDICT_SHARE = 0.62, 0.26  # of the banner's height, for their letters
_BANNER_SHARE = 0.17  # of the panel's height


class Presentation(QFrame):
    """While it is shown, every clip that becomes current is identified."""

    def __init__(self, identify: IdentifyPanel) -> None:
        super().__init__()
        self._identify = identify
        self.banner, self.evidence = _Banner(), AnswerView(identify.document, identify.gallery, headed=False)
        self.advice, self._pages = label(role="muted", wrap=True), QStackedWidget()
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages.addWidget(self.advice)
        self._pages.addWidget(self.evidence)
        self._asked: object = None
        self.setProperty("role", "card")
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 8, 8, 8)
        column.addWidget(self.banner, round(100 * _BANNER_SHARE))
        column.addWidget(_Magnifier(self._pages), round(100 * (1 - _BANNER_SHARE)))
        identify.state_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._asked = None
        self.evidence.show_answer(None)

    def _follow(self) -> None:
        identify = self._identify
        if not self.isVisible():
            return
        if self._asked is not identify.document.clip and not (identify.answer.answer or identify.runner.busy):
            self._asked = identify.document.clip
            identify.identify()
        answer = identify.answer.answer
        self.banner.show_answer(answer, identify.hint.title.text())
        self.advice.setText(identify.hint.advice.text())
        self._pages.setCurrentWidget(self.evidence if answer else self.advice)
        if answer is not self.evidence.answer:
            self.evidence.show_answer(answer)


class _Banner(QWidget):
    """The verdict over the name, which is as large as its length allows."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.name, self._colour = "", "", "muted"

    def show_answer(self, answer: Identification | None, otherwise: str) -> None:
        if answer is None:
            self.verdict, self.name, self._colour = "", otherwise, "muted"
        elif answer.match is None:
            self.verdict, self.name, self._colour = f"Closest: {answer.ranking[0].person}", headline(answer)[2], "text"
        else:
            self.verdict, self.name, self._colour = "Match", answer.match, "good"
        self.setAccessibleName(f"{self.verdict} {self.name}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, least_px = theme.colours(), max(round(_VERDICT_SHARE * self.height()), 1)
        most_px = max(round(_NAME_SHARE * self.height()), 1)
        wanted_px = QFontMetrics(make_font(most_px, bold=True)).horizontalAdvance(self.name + " ")
        name_px = max(min(most_px * self.width() // max(wanted_px, 1), most_px), least_px)
        with QPainter(self) as painter:
            for text, font, colour, edge in (
                (self.verdict, make_font(least_px), colours.muted, Qt.AlignmentFlag.AlignTop),
                (self.name, make_font(name_px, bold=True), colours.resolve(self._colour), Qt.AlignmentFlag.AlignBottom),
            ):
                painter.setFont(font)
                painter.setPen(colour)
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())
                painter.drawText(self.rect(), edge | Qt.TextFlag.TextSingleLine, shown)


class _Magnifier(QGraphicsView):
    """A widget at its usual width, enlarged with all its letters and lines to fill the room."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self._content = self.scene().addWidget(content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        power = max(self.width() / _USUAL_WIDTH_PX, 1)
        self._content.resize(QSizeF(self.size()) / power)
        self.setSceneRect(self._content.geometry())
        self.setTransform(QTransform.fromScale(power, power))
