"""Films volunteers on the spot. It stays open from one enrolment to the next."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QComboBox, QDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from gaitviewer.charts.palette import DARK
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui import theme
from gaitviewer.gui.compare.walkers import paint_rounded
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.feed import make_image
from gaitviewer.gui.widgets import ElidedLabel, button, label

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Pixels
    from gaitviewer.video.camera import Camera, Recorder

_POLL_MS = 33
_ADVICE = "Keep the camera still. Have one person walk across the picture and back, seen from the side, head to foot."


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pixels: Pixels | None = None
        self.message = ""  # in place of the picture
        self.is_recording = False
        self._image = QImage()
        self.setMinimumSize(320, 180)
        self.setAccessibleName("What the camera sees")

    def show_picture(self, pixels: Pixels | None, message: str) -> None:
        if pixels is not self.pixels or message != self.message:
            self.pixels, self.message = pixels, message
            self._image = QImage() if pixels is None else make_image(pixels)
            self.setAccessibleDescription(message)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect())
        with QPainter(self) as painter:
            paint_rounded(painter, room)
            if self.message:
                painter.setPen(DARK.text)
                painter.drawText(
                    room.adjusted(40, 0, -40, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message
                )
            else:
                place = QRectF(
                    room.topLeft(), QSizeF(self._image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                place.moveCenter(room.center())
                painter.drawImage(place, self._image)
            if self.is_recording:
                painter.setPen(QPen(QColor(theme.colours().bad), 6))
                painter.drawRoundedRect(room, 5, 5)


class CameraDialog(QDialog):
    recorded = Signal(object, str)  # the clip's path, and the person's name if one was given
    failed = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Record from a camera")
        self.resize(760, 540)
        self.runner, self._timer = Runner(self), QTimer(self, interval=_POLL_MS)
        self.recorder: Recorder | None = None
        self._cameras: Sequence[Camera] = ()
        self._folder = Path()
        self.preview, self.camera, self.status = _Preview(), QComboBox(), ElidedLabel(role="muted")
        self.name = QLineEdit(placeholderText="Type a name to enrol, or leave empty to identify")
        self.record_button = button("Record", self._toggle, "primary")
        self._lay_out()
        self._timer.timeout.connect(self._poll)
        self.camera.activated.connect(self._connect)
        self.finished.connect(self._disconnect)

    def begin(self, cameras: Sequence[Camera], folder: Path) -> None:
        """Show the dialog with these cameras, to record into the folder."""
        self._folder = folder
        if not self.isVisible():
            self._cameras, chosen = cameras, self.camera.currentText()
            self.camera.clear()
            self.camera.addItems([camera.name for camera in cameras])
            self.camera.setCurrentText(chosen)
            self.camera.setVisible(len(cameras) > 1)
            self.status.setText(f"Recordings are kept beside the gallery, in “{folder.name}”.")
            self._connect()
            self.show()
        self.name.setFocus()
        self.activateWindow()

    def _lay_out(self) -> None:
        self.camera.setAccessibleName("Camera")
        self.name.setAccessibleName("Name of the person to enrol")
        self.record_button.setDefault(True)
        self.record_button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Stop and identify") + 48)
        close = button("Close", self.reject)
        close.setAutoDefault(False)
        row = QHBoxLayout()
        for part in (self.name, self.record_button, close):
            row.addWidget(part)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 14, 14, 12)
        column.setSpacing(8)
        for line in (self.camera, self.preview, label(_ADVICE, "muted", wrap=True)):
            column.addWidget(line, int(line is self.preview))
        column.addLayout(row)
        column.addWidget(self.status)

    def _connect(self) -> None:
        from gaitviewer.video.camera import Recorder

        self._disconnect()
        self.recorder = Recorder(self._cameras[self.camera.currentIndex()])
        self._timer.start()
        self._poll()

    def _disconnect(self) -> None:
        self._timer.stop()
        self.preview.show_picture(None, "")
        if recorder := self.recorder:
            if recorder.is_recording and not self.runner.busy:
                self._stop()
            self.runner.queue(lambda progress: recorder.close())
        self.recorder = None

    def _poll(self) -> None:
        recorder = self.recorder
        assert recorder
        is_live, is_recording = recorder.preview is not None and not recorder.error, recorder.is_recording
        self.preview.is_recording = is_recording
        self.preview.show_picture(recorder.preview, "" if is_live else recorder.error or "Starting the camera…")
        if is_recording and not self.runner.busy:
            self.status.setText(f"● Recording, {recorder.recorded_s:.0f} s")
            if recorder.error:
                self._stop()
        stop = "Stop and enrol" if self.name.text().strip() else "Stop and identify"
        self.record_button.setText(stop if is_recording else "Record")
        self.record_button.setEnabled(is_live and not self.runner.busy)
        self.camera.setEnabled(not is_recording)

    def _toggle(self) -> None:
        if self.recorder is None or self.runner.busy:
            return
        if self.recorder.is_recording:
            self._stop()
            return
        try:
            # Named by time alone: a name in a file's name would outlive its removal from the gallery.
            self.recorder.start(self._folder / f"{datetime.now():%Y-%m-%d %H.%M.%S}.mp4")
        except GaitviewerError as error:
            self._fail(str(error))

    def _stop(self) -> None:
        recorder, person = self.recorder, self.name.text().strip()
        assert recorder

        def take(path: Path) -> None:
            self.name.clear()
            self.name.setFocus()
            self.status.setText(f"The clip of {person} is being enrolled. Who is next?" if person else "")
            if not person:
                self.accept()
            self.recorded.emit(path, person)

        self.runner.queue(lambda progress: recorder.stop(), take, self._fail)

    def _fail(self, problem: str) -> None:
        self.status.setText("Nothing was recorded.")
        self.failed.emit(problem)
