"""Where the panels lie, in a layout for each kind of work. Each is remembered, and can be reset."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QVBoxLayout, QWidget

Layout = Literal["inspect", "measure", "present"]

_GAP = 3
_USUAL_SIZE = (1366, 860)
_ROOM = 0.94  # of the screen, at most
_GEOMETRY = "window/geometry"
_PRESENTED_SHARE = 0.4  # of the width, for the name and the evidence


class _Sizes(NamedTuple):
    """Only the video and the curves grow with the window. A panel of size 0 can be dragged open."""

    clips_px: int
    side_px: int
    sopf_share: float
    plots_share: float


_SIZES: dict[Layout, _Sizes] = {"inspect": _Sizes(204, 334, 0.39, 0.3), "measure": _Sizes(0, 560, 0, 0.32)}


class Arrangement(QSplitter):
    changed = Signal()  # the layout

    def __init__(
        self,
        clips: QWidget,
        video: QWidget,
        side: QWidget,
        transport: QWidget,
        curves: QWidget,
        sopf: QWidget,
        stance: QWidget,
    ) -> None:
        super().__init__()
        self.rows = QSplitter(Qt.Orientation.Vertical)
        self.current: Layout = "inspect"
        self._desk: Layout = "inspect"  # to which presenting returns
        self._upper, self._lower, self._below, above = QSplitter(), QSplitter(), QStackedWidget(), QWidget()
        for part in (clips, video, side):
            self._upper.addWidget(part)
        self._lower.addWidget(curves)
        self._lower.addWidget(sopf)
        self._below.addWidget(self._lower)
        self._below.addWidget(stance)
        column = QVBoxLayout(above)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(_GAP)
        column.addWidget(self._upper, 1)
        column.addWidget(transport)
        self.rows.addWidget(above)
        self.rows.addWidget(self._below)
        self.addWidget(self.rows)
        self._splitters = {"columns": self, "rows": self.rows, "upper": self._upper, "lower": self._lower}
        self._video, self._transport, self._around_video = video, transport, (clips, side, self._below)
        self._presented: QWidget | None = None
        self._side, self._stance = side, stance
        self.show_stance(False)
        self.setStretchFactor(0, 1)
        self._upper.setStretchFactor(1, 1)
        for splitter, with_video in ((self, 0), (self.rows, 0), (self._upper, 1)):
            splitter.setCollapsible(with_video, False)
        for splitter in self._splitters.values():
            splitter.setHandleWidth(_GAP)

    @property
    def video_only(self) -> bool:
        return self._below.isHidden() and self.current != "present"

    def set_video_only(self, only: bool) -> None:
        self.stop_presenting()
        self._show_around_video(not only)

    def show_stance(self, shown: bool) -> None:
        """Show the steps of the double-stance fit in place of the plots."""
        self._below.setCurrentIndex(int(shown))
        policy = QSizePolicy.Policy.Preferred if shown else QSizePolicy.Policy.Ignored  # hidden, it needs no room
        self._stance.setSizePolicy(policy, policy)

    def choose(self, layout: Literal["inspect", "measure"]) -> None:
        self.set_video_only(False)
        self._save_sizes()
        self.current = self._desk = layout
        self._load_sizes()
        self.changed.emit()

    def present(self, beside: QWidget | None) -> None:
        """Fill the screen with the video and this."""
        if self.current != "present":
            self.set_video_only(False)
            self._save_sizes()
            self.current = "present"
            self._show_around_video(False)
            self._transport.hide()
            self.window().setWindowState(self.window().windowState() | Qt.WindowState.WindowFullScreen)
            self.changed.emit()
        if beside is not self._presented:
            self._put_beside(beside)

    def stop_presenting(self) -> None:
        if self.current == "present":
            self.current = self._desk
            self._put_beside(None)
            self.window().setWindowState(self.window().windowState() & ~Qt.WindowState.WindowFullScreen)
            self._transport.show()
            self._show_around_video(True)
            self._load_sizes()
            self.changed.emit()

    def reset(self) -> None:
        self.set_video_only(False)
        clips_px, side_px, sopf_share, plots_share = _SIZES[self._desk]
        total = 10_000  # a splitter keeps the proportions
        self.rows.setSizes([round(total * (1 - plots_share)), round(total * plots_share)])
        self._lower.setSizes([round(total * (1 - sopf_share)), round(total * sopf_share)])
        video_px = max(self.window().width() - clips_px - side_px - 2 * _GAP, 1)
        self._holder_of_side.addWidget(self._side)
        self._upper.setSizes([clips_px, video_px, side_px][: self._upper.count()])
        self.setSizes([clips_px + video_px, side_px][: self.count()])

    def open_side(self) -> None:
        self.set_video_only(False)
        *before, video_px, side_px = self._holder_of_side.sizes()
        if not side_px:
            side_px = _SIZES[self._desk].side_px
            self._holder_of_side.setSizes([*before, video_px - side_px, side_px])

    def restore(self) -> None:
        window = self.window()
        if not window.restoreGeometry(_read_state(_GEOMETRY)):
            screen = window.screen().availableSize()
            window.resize(min(_USUAL_SIZE[0], screen.width()), min(_USUAL_SIZE[1], round(_ROOM * screen.height())))
        self._load_sizes()

    def remember(self) -> None:
        self.set_video_only(False)
        QSettings().setValue(_GEOMETRY, self.window().saveGeometry())
        self._save_sizes()

    @property
    def _holder_of_side(self) -> QSplitter:
        """For measuring, the side panel has the window's whole height."""
        return self if self._desk == "measure" else self._upper

    def _show_around_video(self, shown: bool) -> None:
        if not shown:
            self._video.setFocus()
        for part in self._around_video:
            part.setVisible(shown)

    def _put_beside(self, beside: QWidget | None) -> None:
        if self._presented:
            self._presented.setParent(self.window())  # which hides it
        self._presented = beside
        if beside:
            self.insertWidget(1, beside)
            beside.show()
            width = self.screen().size().width()
            self.setSizes(
                [round(width * share) for share in (1 - _PRESENTED_SHARE, _PRESENTED_SHARE, 0)][: self.count()]
            )

    def _save_sizes(self) -> None:
        for name, splitter in self._splitters.items():
            QSettings().setValue(f"window/{self._desk}/{name}", splitter.saveState())

    def _load_sizes(self) -> None:
        self.reset()
        for name, splitter in self._splitters.items():
            splitter.restoreState(_read_state(f"window/{self._desk}/{name}"))


def _read_state(key: str) -> QByteArray:
    value = QSettings().value(key)
    return value if isinstance(value, QByteArray) else QByteArray()
