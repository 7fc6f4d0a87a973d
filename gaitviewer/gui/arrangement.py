"""Where the panels lie. The arrangement is remembered, and can be reset."""

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QVBoxLayout, QWidget

_GAP = 3
_USUAL_SIZE = (1366, 860)
_ROOM = 0.94  # of the screen, at most
# Pixels at 1366×768; only the video and the curves grow with the window.
_CLIPS_PX, _SIDE_PX, _SOPF_SHARE, _PLOTS_SHARE = 204, 334, 0.39, 0.3
_GEOMETRY = "window/geometry"


class Arrangement(QSplitter):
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
        super().__init__(Qt.Orientation.Vertical)
        self._upper, self._lower, above = QSplitter(), QSplitter(), QWidget()
        for part in (clips, video, side):
            self._upper.addWidget(part)
        self._lower.addWidget(curves)
        self._lower.addWidget(sopf)
        column = QVBoxLayout(above)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(_GAP)
        column.addWidget(self._upper, 1)
        column.addWidget(transport)
        self.addWidget(above)
        self._below = QStackedWidget()
        self._below.addWidget(self._lower)
        self._below.addWidget(stance)
        self.addWidget(self._below)
        self._splitters = {"window/rows": self, "window/upper": self._upper, "window/lower": self._lower}
        self._video, self._around_video = video, (clips, side, self._below)
        self._upper.setStretchFactor(1, 1)
        self._upper.setCollapsible(1, False)
        self.setCollapsible(0, False)
        for splitter in self._splitters.values():
            splitter.setHandleWidth(_GAP)

    @property
    def video_only(self) -> bool:
        return self._below.isHidden()

    def set_video_only(self, only: bool) -> None:
        if only:
            self._video.setFocus()
        for part in self._around_video:
            part.setVisible(not only)

    def show_stance(self, shown: bool) -> None:
        """Show the steps of the double-stance fit in place of the plots."""
        self._below.setCurrentIndex(int(shown))

    def reset(self) -> None:
        self.set_video_only(False)
        total = 10_000  # a splitter keeps the proportions
        self.setSizes([round(total * (1 - _PLOTS_SHARE)), round(total * _PLOTS_SHARE)])
        self._lower.setSizes([round(total * (1 - _SOPF_SHARE)), round(total * _SOPF_SHARE)])
        self._upper.setSizes([_CLIPS_PX, max(self.window().width() - _CLIPS_PX - _SIDE_PX - 2 * _GAP, 1), _SIDE_PX])

    def open_side(self) -> None:
        self.set_video_only(False)
        if not self._upper.sizes()[2]:
            clips, video, _ = self._upper.sizes()
            self._upper.setSizes([clips, video - _SIDE_PX, _SIDE_PX])

    def restore(self) -> None:
        window, settings = self.window(), QSettings()
        if not window.restoreGeometry(_read_state(settings, _GEOMETRY)):
            screen = window.screen().availableSize()
            window.resize(min(_USUAL_SIZE[0], screen.width()), min(_USUAL_SIZE[1], round(_ROOM * screen.height())))
        self.reset()
        for key, splitter in self._splitters.items():
            splitter.restoreState(_read_state(settings, key))

    def remember(self) -> None:
        self.set_video_only(False)
        settings = QSettings()
        settings.setValue(_GEOMETRY, self.window().saveGeometry())
        for key, splitter in self._splitters.items():
            settings.setValue(key, splitter.saveState())


def _read_state(settings: QSettings, key: str) -> QByteArray:
    value = settings.value(key)
    return value if isinstance(value, QByteArray) else QByteArray()
