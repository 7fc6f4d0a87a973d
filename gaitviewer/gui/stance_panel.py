"""The three steps of the double-stance fit, side by side: the frame, the rough estimate and the sampler."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.compare.walkers import paint_rounded
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.picture.body import paint_figure
from gaitviewer.gui.picture.layers import map_crop_to_picture, paint_mask
from gaitviewer.gui.picture.regions import paint_regions
from gaitviewer.gui.picture.stance_tool import StanceTool
from gaitviewer.gui.plots.explanation import Explanation
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.plots.walk_panel import WalkPanel
from gaitviewer.gui.widgets import button, icon_button, label

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.biped.fitting.settling import Settling
    from gaitviewer.charts.double_stance import FrameChoice
    from gaitviewer.pipeline.analysis import WalkAnalysis

_SWEEP_MS, _START_MS = 45, 1100  # the start stays long enough to be seen
_AT_REST_MS = 120  # the sampler runs only in a frame that the video has stopped at
_STRETCHES = (9, 5, 8)
_HEADER_PX, _GAP_PX = 24, 6
_FROM_THE_SIDE = "The main axes of the upper body and of each leg pose an ordinary, straight-legged body."
_FROM_THE_FRONT = "From the front or back the axes do not show the stride, so the rough body stands nearly straight."


class StancePanel(WalkPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "human-edit", "double stances")
        self.tool: StanceTool | None = None
        self.choice: FrameChoice | None = None
        self.run: Settling | None = None
        self._is_from_rough = True
        self._sampled: tuple[WalkAnalysis, int] | None = None
        self._sampler, self._legend = Runner(self), Legend()
        self._playing, self._resting = (
            QTimer(self, singleShot=True),
            QTimer(self, singleShot=True, interval=_AT_REST_MS),
        )
        self.faults, self.rough, self.energy = ChartGrid(self._legend), _RoughView(), ChartGrid()
        self.reason, self._about_rough = _make_caption(), _make_caption()
        self.use_button = button("Use this frame", self._use_frame)
        self.from_rough = button("From rough", partial(self._sample, True, 0), icon="play")
        self.from_pose = button("From my pose", partial(self._sample, False, 0), icon="play")
        self.keep_button = button("Keep", lambda: self.tool.keep_sweep() if self.tool else None)
        self._lay_out()
        self._playing.timeout.connect(self._advance)
        self._resting.timeout.connect(partial(self._sample, True, None))
        self.faults.dragged.connect(lambda number, x, y: document.seek_time(x))
        self.energy.dragged.connect(lambda number, x, y: self._show_sweep(round(x)))
        self.rough.clicked.connect(partial(self._sample, True, 0, plays=False))

    def attach(self, tool: StanceTool | None) -> None:
        self._playing.stop()
        self.tool = tool
        if tool:
            tool.sweep_changed.connect(self._follow_sweep)
        self._follow_sweep()

    def work(self, walk: WalkAnalysis) -> Callable[[], FrameChoice]:
        def weigh() -> FrameChoice:
            from gaitviewer.charts.double_stance import FrameChoice

            import_pyqtgraph()
            return FrameChoice.weigh(walk)

        return weigh

    def take(self, result: FrameChoice | None) -> None:
        self.choice = result
        self.faults.set_charts("The choice of the frame", [result.chart_faults()] if result else [])

    def follow(self, index: int | None) -> None:
        from gaitviewer.charts.chart import Cursor

        assert self.walk and self.choice
        walk, frame, chart = self.walk, self.document.frame, self.faults.views[0].chart
        self.faults.set_cursors([Cursor() if index is None else chart.place_cursor(index, self.document.time_s)])
        self.reason.setText(self.choice.explain(frame))
        self.use_button.setEnabled(
            index is not None and (frame != walk.fit.stance_frame or bool(walk.corrections.stances))
        )
        for playing in (self.from_rough, self.from_pose):
            playing.setEnabled(index is not None)
        self._about_rough.setText(
            _FROM_THE_SIDE if index is None or walk.fit.shows_sagittal[index] else _FROM_THE_FRONT
        )
        if self._sampled != (walk, frame):
            self._sampled = walk, frame
            self._sampler.cancel()
            self._take_run(None, True)
            self.rough.show_frame(None if index is None else walk, frame)
            self._resting.start()

    def _lay_out(self) -> None:
        self.use_button.setToolTip("Fit the body's shape in this frame, and track the walk again from it")
        self.from_rough.setToolTip("Play the sampler from the rough estimate, as the automatic fit runs it")
        self.from_pose.setToolTip("Play the sampler from the body as it is in the picture, as Snap runs it")
        self.keep_button.setToolTip("Take the body that is shown as the person's shape")
        for grid in (self.faults, self.energy):
            grid.setCursor(Qt.CursorShape.PointingHandCursor)
        steps = [
            icon_button(f"chevron-{way}", f"{name} double stance", partial(self._go_to_candidate, step))
            for way, name, step in (("left", "Previous", -1), ("right", "Next", 1))
        ]
        row = QHBoxLayout(self.content)
        row.setContentsMargins(0, 3, 6, 0)
        columns = (
            _build_column("1  Frame", [self._legend, *steps, self.use_button], self.faults, self.reason),
            _build_column("2  Three regions, rough estimate", [], self.rough, self._about_rough),
            _build_column(
                "3  Sampler", [self.from_rough, self.from_pose, self.keep_button], self.energy, Explanation(self.energy)
            ),
        )
        for column, stretch in zip(columns, _STRETCHES, strict=True):
            row.addLayout(column, stretch)

    def _go_to_candidate(self, step: int) -> None:
        assert self.choice
        frames, here = self.choice.candidates[::step], self.document.frame
        self.document.seek(next((frame for frame in frames if step * (frame - here) > 0), frames[0]))

    def _use_frame(self) -> None:
        from gaitviewer import editing

        self.document.edit_walk("Choose the double stance", editing.choose_stance, self.document.frame)

    def _sample(self, from_rough: bool, sweep: int | None, plays: bool = True) -> None:
        """Run the sampler in this frame, and then show this sweep of it on the video, if any."""
        walk, frame, tool = self.document.walk_here, self.document.frame, self.tool
        self._resting.stop()
        if not (walk and tool):
            return
        tool.cancel()
        start = None if from_rough else tool.figure()

        def settle(progress: Progress) -> Settling:
            from gaitviewer import editing

            return editing.settle(walk, frame, start)

        def take(run: Settling) -> None:
            self._take_run(run, from_rough)
            if from_rough:
                self.rough.show_frame(walk, frame, run.figures[0])
            if sweep is not None:
                self._show_sweep(sweep, _START_MS if plays else None)

        self._sampler.run(settle, take)

    def _take_run(self, run: Settling | None, is_from_rough: bool) -> None:
        from gaitviewer.charts.double_stance import chart_energy

        if run or self.run:
            self.run, self._is_from_rough = run, is_from_rough
            self.energy.set_charts("The sampler's energy", [chart_energy(run)] if run else [])

    def _show_sweep(self, sweep: int, next_in_ms: int | None = None) -> None:
        self._playing.stop()
        if self.run and self.tool:
            self.tool.show_sweep(self.run, min(max(sweep, 0), len(self.run.figures) - 1), self._is_from_rough)
            if next_in_ms:
                self._playing.start(next_in_ms)

    def _advance(self) -> None:
        if self.run and self.tool and self.tool.sweep is not None:
            if self.tool.sweep + 1 < len(self.run.figures):
                self._show_sweep(self.tool.sweep + 1, _SWEEP_MS)
            else:
                self._show_sweep(self.run.best)

    def _follow_sweep(self) -> None:
        sweep = self.tool.sweep if self.tool else None
        self.keep_button.setEnabled(sweep is not None)
        if self.run:
            from gaitviewer.charts.chart import Cursor

            chart = self.energy.views[0].chart
            self.energy.set_cursors([Cursor() if sweep is None else chart.place_cursor(sweep, sweep)])


class _RoughView(QWidget):
    """The silhouette twice: with its three regions, and with the rough estimate."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[WalkAnalysis | None, int, Figure | None] = None, 0, None
        self.setAccessibleName("The silhouette's three regions, and the rough estimate")
        self.setToolTip("Click to see them on the video")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_frame(self, walk: WalkAnalysis | None, frame: int, rough: Figure | None = None) -> None:
        self._shown = walk, frame, rough
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        walk, frame, rough = self._shown
        if walk is None:
            return
        mask, to_picture = walk.walk.masks[frame - walk.first_frame], map_crop_to_picture(walk, frame)
        crop = to_picture.mapRect(QRectF(0, 0, *mask.shape[::-1]))
        scale = min((self.width() - 3 * _GAP_PX) / 2 / crop.width(), self.height() / crop.height())
        with QPainter(self) as painter:
            for number in range(2):
                place = QRectF(QPointF(10 + number * (scale * crop.width() + _GAP_PX), 0), crop.size() * scale)
                to_screen = QTransform(scale, 0, 0, scale, *(place.topLeft() - crop.topLeft() * scale).toTuple())
                painter.save()
                paint_rounded(painter, place)
                paint_mask(painter, mask, "gray", to_picture * to_screen)
                if number == 0:
                    paint_regions(painter, walk, frame, to_screen)
                elif rough:
                    paint_figure(painter, rough, to_screen)
                painter.restore()


def _make_caption() -> QLabel:
    caption = label(role="caption", wrap=True)
    caption.setContentsMargins(10, 0, 0, 2)
    return caption


def _build_column(title: str, controls: Sequence[QWidget], content: QWidget, caption: QLabel) -> QVBoxLayout:
    header, column, heading = QHBoxLayout(), QVBoxLayout(), label(title, "heading")
    heading.setFixedHeight(_HEADER_PX + 4)
    header.setContentsMargins(10, 0, 0, 0)
    header.setSpacing(4)
    header.addWidget(heading)
    header.addSpacing(_GAP_PX)
    header.addStretch()
    for control in controls:
        if not isinstance(control, Legend):
            control.setFixedHeight(_HEADER_PX)
        header.addWidget(control, int(isinstance(control, Legend)))
    caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    caption.setFixedHeight(2 * caption.fontMetrics().height() + 2)
    caption.setAlignment(Qt.AlignmentFlag.AlignTop)
    column.setSpacing(0)
    column.addLayout(header)
    column.addWidget(content, 1)
    column.addWidget(caption)
    return column
