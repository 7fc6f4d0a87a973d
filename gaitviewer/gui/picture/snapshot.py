"""The current frame as a picture, whole and at full resolution, with what is drawn on it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform
from PySide6.QtWidgets import QApplication

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_file_to_save
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.canvas import Canvas
from gaitviewer.gui.text import make_font

_FORMATS = {".png": "PNG picture", ".jpg": "JPEG picture"}
_SHORTEST_SIDE_PX = 720  # smaller footage is enlarged, or the labels would hide it
_USUAL_HEIGHT_PX = 480  # of a picture in which lines and letters have their sizes on screen
_FONT_PX, _JPEG_QUALITY = 12, 95


class Snapshots:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._document, self.runner = canvas, canvas.document, Runner(canvas)

    def copy(self) -> None:
        def take(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._document.said.emit("The frame is copied.")

        compose = self._prepare()
        self.runner.queue(lambda progress: compose(), take)

    def save(self) -> None:
        assert self._document.clip
        compose, name = self._prepare(), f"{self._document.clip.path.stem} frame {self._canvas.feed.frame}"

        def write(progress: Progress) -> Path:
            from gaitviewer.storage.atomic import atomic_write

            assert path
            encoded, kind = QBuffer(), path.suffix[1:].upper()
            compose().save(encoded, kind, _JPEG_QUALITY if kind == "JPG" else -1)  # type: ignore[call-overload]
            with atomic_write(path) as draft:
                draft.write_bytes(encoded.data().data())
            return path

        if path := ask_file_to_save(self._canvas, "Save this frame", name, _FORMATS):
            self.runner.queue(write, lambda saved: self._document.said.emit(f"Saved {saved.name}."))

    def _prepare(self) -> Callable[[], QImage]:
        """Paint the overlay as it is now, and return a function that puts it on the frame, for a job to call."""
        canvas, picture = self._canvas, self._canvas.viewport.picture
        zoom = max(_SHORTEST_SIDE_PX / min(picture.width(), picture.height()), 1)
        size, decode = QSizeF(picture * zoom).toSize(), canvas.feed.prepare_decoding()
        overlay = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        overlay.fill(Qt.GlobalColor.transparent)
        with QPainter(overlay) as painter:
            painter.setFont(make_font(round(_FONT_PX * min(size.width(), size.height()) / _USUAL_HEIGHT_PX)))
            canvas.paint_overlay(painter, QTransform.fromScale(zoom, zoom))

        def compose() -> QImage:
            whole = QImage(size, QImage.Format.Format_RGB32)
            with QPainter(whole) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(QRect(whole.rect()), decode())
                painter.drawImage(0, 0, overlay)
            return whole

        return compose
