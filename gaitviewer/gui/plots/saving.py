"""Charts as figures: on white whatever the theme, at a size that suits a page."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.dialogs import ask_file_to_save
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots import inks
from gaitviewer.gui.plots.chart import Chart, legend_of
from gaitviewer.gui.plots.titles import paint_title
from gaitviewer.gui.theme import LIGHT

_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing"}
_ONE, _SEVERAL, _MANY = QSizeF(600, 400), QSizeF(420, 300), QSizeF(130, 150)  # the room of each chart
_MATRIX = QSizeF(560, 470)
_MARGIN_PX = 14
_PNG_SCALE = 3
_PNG_DOTS_PER_M = round(_PNG_SCALE * 96 / 0.0254)


def ask_and_save(parent: QWidget, charts: Sequence[Chart], name: str) -> None:
    path = ask_file_to_save(parent, "Save the plot", name, _FORMATS)
    if path is None:
        return
    figure, writer = _Figure(charts), Runner(parent)
    if path.suffix.lower() == ".svg":
        writer.queue(partial(_write, figure.svg(), path), lambda _: writer.deleteLater())
        return
    image = figure.blank_image()

    def paint_from(number: int, _: object = None) -> None:
        """One chart for each turn of the event loop, because a large picture takes a while."""
        with QPainter(image) as painter:
            figure.paint_chart(painter, number)
        if number + 1 < len(charts):
            writer.queue(lambda progress: None, partial(paint_from, number + 1))
        else:
            writer.queue(partial(_write, image, path), lambda _: writer.deleteLater())

    paint_from(0)


def copy(chart: Chart) -> None:
    figure = _Figure([chart])
    image = figure.blank_image()
    with QPainter(image) as painter:
        figure.paint_chart(painter, 0)
    QApplication.clipboard().setImage(image)


class _Figure:
    def __init__(self, charts: Sequence[Chart]) -> None:
        count, self._charts, self._legend = len(charts), charts, legend_of(charts)
        cell, columns = (_ONE, 1) if count == 1 else (_MANY, 5) if count > 6 else (_SEVERAL, 2 if count % 3 else 3)
        if any(chart.heatmap and chart.heatmap.scale for chart in charts):
            cell = _MATRIX
        across, down = cell.width() + _MARGIN_PX, cell.height() + _MARGIN_PX
        corners = [QPointF(_MARGIN_PX + n % columns * across, _MARGIN_PX + n // columns * down) for n in range(count)]
        self._rooms = [QRectF(corner, cell) for corner in corners]
        places = inks.legend_places(self._legend, columns * across - _MARGIN_PX)
        self._places = [place.translated(_MARGIN_PX, self._rooms[-1].bottom() + 6) for place in places]
        bottom = (self._rooms + self._places)[-1].bottom()
        self._size = QSize(round(columns * across) + _MARGIN_PX, round(bottom) + _MARGIN_PX)

    def blank_image(self) -> QImage:
        """With the legend, but no chart yet."""
        image = QImage(self._size * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        with QPainter(image) as painter:
            self._paint_ground(painter)
        return image

    def svg(self) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        written, svg = QBuffer(), QSvgGenerator()
        svg.setOutputDevice(written)
        svg.setSize(self._size)
        svg.setViewBox(QRect(0, 0, self._size.width(), self._size.height()))
        svg.setResolution(round(QApplication.primaryScreen().logicalDotsPerInch()))  # at which text was measured
        svg.setTitle(", ".join(chart.title for chart in self._charts))
        svg.setDescription("Drawn by gaitviewer")
        with QPainter(svg) as painter:
            self._paint_ground(painter)
            for number in range(len(self._charts)):
                self.paint_chart(painter, number)
        return bytes(written.data().data())

    def paint_chart(self, painter: QPainter, number: int) -> None:
        from gaitviewer.gui.plots.plotter import paint_chart, x_range_of

        chart, room = self._charts[number], self._rooms[number]
        placed = paint_chart(painter, chart, room, LIGHT, x_range_of(chart), in_full=True)
        paint_title(painter, chart, room, placed.area, LIGHT)

    def _paint_ground(self, painter: QPainter) -> None:
        painter.fillRect(0, 0, self._size.width(), self._size.height(), LIGHT.panel)
        for entry, place in zip(self._legend, self._places, strict=True):
            inks.paint_legend_entry(painter, entry, place, LIGHT)


def _write(figure: QImage | bytes, path: Path, progress: Progress) -> None:
    from gaitviewer.storage.atomic import atomic_write

    with atomic_write(path) as draft:
        if isinstance(figure, bytes):
            draft.write_bytes(figure)
            return
        figure.setDotsPerMeterX(_PNG_DOTS_PER_M)
        figure.setDotsPerMeterY(_PNG_DOTS_PER_M)
        if not figure.save(str(draft)):
            raise GaitviewerError(f"{path}: could not be written. Is the disk full, or the folder read-only?")
