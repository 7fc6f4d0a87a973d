"""Saving and copying the charts on screen as a figure, in a job."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_file_to_save
from gaitviewer.gui.jobs import Runner

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart

_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing"}


def ask_and_save(parent: QWidget, runner: Runner, charts: Sequence[Chart], name: str) -> None:
    def write(progress: Progress) -> None:
        from gaitviewer.charts.figures import save_figure
        from gaitviewer.storage.atomic import atomic_write

        assert path
        columns = 5 if len(charts) > 6 else 2 if len(charts) % 3 else 3
        with atomic_write(path) as draft:
            save_figure(
                [charts[n : n + columns] for n in range(0, len(charts), columns)], draft, path.suffix[1:].lower()
            )

    if path := ask_file_to_save(parent, "Save the plot", name, _FORMATS):
        runner.queue(write)


def copy(runner: Runner, chart: Chart) -> None:
    def draw(progress: Progress) -> QImage:
        from gaitviewer.charts.figures import save_figure

        save_figure([[chart]], png := io.BytesIO(), "png")
        return QImage.fromData(png.getvalue())

    runner.queue(draw, QApplication.clipboard().setImage)
