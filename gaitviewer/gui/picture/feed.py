"""The current frame's picture, decoded beside the window. The newest request wins."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner, run_detached

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Pixels
    from gaitviewer.gui.open_clip import OpenClip
    from gaitviewer.video.browser import Browser

_PREVIEWS_AFTER_MS = 400  # the first picture and the plots come first
_SIZE_STEPS = 8  # pictures come in eighths of the full size, so that a small zoom decodes nothing again


class _Request(NamedTuple):
    frame: int
    size: tuple[int, int]


class Feed(QObject):
    """`image` is always a picture of `frame`, which may lag behind the document's. Overlays follow this one."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.image: QImage | None = None
        self.frame = -1
        self.problem = ""
        self.reads_ahead = False  # while playing
        self._document, self._runner = document, Runner(self)
        self._source: tuple[OpenClip, str] | None = None
        self._browser: Browser | None = None
        self._scale = 1.0
        self._exact: _Request | None = None  # what `image` is, unless it is only a preview
        self._ahead: tuple[_Request, QImage] | None = None
        self._previews_soon = QTimer(self, singleShot=True, interval=_PREVIEWS_AFTER_MS)
        self._previews_soon.timeout.connect(self._make_previews)
        document.clip_changed.connect(self._follow_clip)
        document.frame_changed.connect(self._follow_frame)

    @property
    def is_current(self) -> bool:
        return self.frame == self._document.frame

    @property
    def previewed(self) -> float:
        """The part of the clip that can be shown without decoding."""
        return self._browser.previewed if self._browser else 0

    def set_scale(self, scale: float) -> None:
        """How many of the screen's pixels one of the picture's covers."""
        self._scale = min(max(math.ceil(scale * _SIZE_STEPS), 1) / _SIZE_STEPS, 1)
        self._decode()

    def prepare_decoding(self) -> Callable[[], QImage]:
        """Return a function that gives `frame` at full size, for a job to call."""
        browser, frame = self._browser, self.frame
        assert browser
        return lambda: make_image(browser.exact(frame))

    def close(self) -> None:
        self._runner.cancel()
        if browser := self._browser:
            run_detached(browser.close)  # it waits for a decoding, and no Cancel may skip it
        self._source = self._browser = self.image = self._exact = self._ahead = None
        self.frame, self.problem = -1, ""

    def _follow_clip(self) -> None:
        clip = self._document.clip
        source = (clip, clip.info.fingerprint) if clip and clip.info else None
        if source != self._source:
            self.close()
            self._source = source
            if clip and source:
                self._runner.run(lambda progress: _browse(clip), self._take_browser, self._fail)
            self.changed.emit()
        self._previews_soon.start()

    def _take_browser(self, browser: Browser) -> None:
        self._browser = browser
        self._decode()
        self._previews_soon.start()

    def _make_previews(self) -> None:
        """They wait for the analysis, which needs the processor more."""
        if self._browser and self._source and self._source[0].state != "analysing":
            self._browser.fill_previews()

    def _wanted(self) -> _Request:
        assert self._browser
        width, height = (max(round(side * self._scale), 1) for side in self._browser.clip.size)
        return _Request(min(self._document.frame, len(self._browser.clip) - 1), (width, height))

    def _follow_frame(self) -> None:
        if self._browser is None or self.is_current:
            return
        wanted = self._wanted()
        if self._ahead and self._ahead[0] == wanted:
            self._show(wanted.frame, self._ahead[1], wanted)
        elif not self.reads_ahead and (preview := self._browser.nearest(wanted.frame)) is not None:
            self._show(wanted.frame, make_image(preview), None)
        self._decode()

    def _decode(self) -> None:
        browser = self._browser
        if browser is None or self._runner.busy:
            return
        request = self._wanted()
        if request == self._exact:
            request = request._replace(frame=request.frame + 1)
            known = self._ahead and self._ahead[0] == request
            if known or not self.reads_ahead or request.frame == len(browser.clip):
                return
        self._runner.run(
            lambda progress: make_image(browser.exact(*request)), lambda image: self._take(request, image), self._fail
        )

    def _take(self, request: _Request, image: QImage) -> None:
        wanted = self._wanted()
        if request.frame == wanted.frame or not self.is_current:
            self._show(request.frame, image, request)
        else:
            self._ahead = request, image
        self._decode()

    def _show(self, frame: int, image: QImage, exact: _Request | None) -> None:
        self.frame, self.image, self._exact, self.problem = frame, image, exact, ""
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        self.frame, self.image, self._exact, self.problem = self._document.frame, None, None, problem
        self.changed.emit()


def _browse(clip: OpenClip) -> Browser:
    from gaitviewer.video.browser import Browser

    return Browser(clip.path)


def make_image(pixels: Pixels) -> QImage:
    """Return RGB or grey pixels in the format that Qt paints fastest."""
    kind = QImage.Format.Format_RGB888 if pixels.ndim == 3 else QImage.Format.Format_Grayscale8
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, pixels[0].size, kind).convertToFormat(QImage.Format.Format_RGB32)
