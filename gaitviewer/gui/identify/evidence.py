"""Why this name: the two walkers, the method's own evidence for the chosen person, and a map of the gallery."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gaitviewer.charts.palette import DARK
from gaitviewer.common.progress import Progress
from gaitviewer.errors import NoWalkError
from gaitviewer.gui.compare.walkers import Walkers
from gaitviewer.gui.compare.window import Choice
from gaitviewer.gui.document import Document
from gaitviewer.gui.plots.explanation import Explanation
from gaitviewer.gui.plots.grid import ChartGrid, import_pyqtgraph
from gaitviewer.gui.plots.legend import Legend
from gaitviewer.gui.text import make_font, paint_text
from gaitviewer.gui.theme import tinted

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.common.arrays import Floats
    from gaitviewer.pipeline.analysis import WalkAnalysis
    from gaitviewer.recognition.identification import Identification

_USUAL_PX = 300  # the width at which the heights below hold; they grow with it
_WALKERS_PX, _CHART_PX, _LONE_CHART_PX, _IMAGES_PX, _MAP_PX = 176, 140, 190, 122, 190
_MOST_GROWTH = 1.6
_DIMMING = 0.8  # of the footage behind the parts
_TEXT_SHARE = 0.68  # of a band's height


class Reasons(NamedTuple):
    pair: Pair | None  # None if either walk has no body to draw
    charts: Sequence[Chart]
    maps: Sequence[Chart]
    parts: Floats | None


def gather_reasons(
    answer: Identification, place: int, walk: WalkAnalysis | None, choice: Choice, progress: Progress
) -> Reasons:
    """Return all that `EvidenceView` shows for the person at a place in the ranking. Call it in a job."""
    from gaitviewer.charts.comparison import Pair
    from gaitviewer.charts.evidence import PROBE, chart_evidence, chart_map, choose_mapped
    from gaitviewer.recognition.evidence import PartEvidence, gather_evidence, map_gallery

    import_pyqtgraph()
    pair = evidence = None
    with suppress(NoWalkError):
        evidence = gather_evidence(answer, place, walk)
        pair = Pair.align(walk, choice.load(progress), (PROBE, choice.name), ("this", "enrolled")) if walk else None
    charts = chart_evidence(answer, place, evidence) if evidence else []
    maps = [chart_map(map_gallery(answer, choose_mapped(answer, place)))]
    return Reasons(pair, charts, maps, evidence.own if isinstance(evidence, PartEvidence) else None)


class ScoredWalkers(Walkers):
    """Where the score is a sum over the body's parts, those are drawn in place of the fitted body."""

    parts: Floats | None = None

    def paint_overlay(self, painter: QPainter, analysed: WalkAnalysis, index: int, place: QRectF) -> None:
        from gaitviewer.recognition.matchers.cues import PARTS
        from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, GROUND_Y

        if self.parts is None or self.pair is None:
            super().paint_overlay(painter, analysed, index, place)
            return
        scale, is_probe = place.height() / CROP_HEIGHT, analysed is self.pair.walks[0]
        band = QRectF(place.x(), place.y() + scale * (GROUND_Y - BODY_PX), place.width(), scale * BODY_PX / len(PARTS))
        strongest = float(abs(self.parts).max()) or 1
        painter.setFont(make_font(max(round(_TEXT_SHARE * band.height()), 1)))
        painter.fillRect(place, tinted(DARK.stage, _DIMMING))
        mask = analysed.walk.masks[index]
        body = QImage(mask.tobytes(), mask.shape[1], len(mask), mask.shape[1], QImage.Format.Format_Indexed8).copy()
        for name, value in zip(PARTS, self.parts.tolist(), strict=True):
            tint = _mix(DARK.faint, DARK.good if value > 0 else DARK.bad, abs(value) / strongest)
            body.setColorTable([coverage << 24 | tint for coverage in range(256)])
            painter.save()
            painter.setClipRect(band.adjusted(0, 0.5, 0, -0.5), Qt.ClipOperation.IntersectClip)
            painter.drawImage(place, body)
            painter.restore()
            text = name.capitalize() if is_probe else f"{value:+z.3f}".replace("-", "−")
            side = Qt.AlignmentFlag.AlignLeft if is_probe else Qt.AlignmentFlag.AlignRight
            painter.setPen(DARK.text)
            paint_text(painter, band.adjusted(3, 0, -3, 0), text, side)
            band.translate(0, band.height())


def _mix(weakest: str, strongest: str, share: float) -> int:
    """Return a colour between two as 0xRRGGBB."""
    ends = ((QColor(name).red(), QColor(name).green(), QColor(name).blue()) for name in (weakest, strongest))
    return int.from_bytes(round(low + share * (high - low)) for low, high in zip(*ends, strict=True))


class EvidenceView(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.walkers = document, ScoredWalkers()
        self._legend, self._map_legend = Legend(), Legend()
        self.grid, self.map = ChartGrid(self._legend, document.time_zoom), ChartGrid(self._map_legend)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.walkers)
        for grid, legend in ((self.grid, self._legend), (self.map, self._map_legend)):
            grid.setProperty("scrolls", True)
            for part in (legend, grid, Explanation(grid)):
                column.addWidget(part)
        self.grid.dragged.connect(self._seek)
        document.frame_changed.connect(self._follow)

    def show_reasons(self, reasons: Reasons | None) -> None:
        pair, charts, maps, self.walkers.parts = reasons or (None, [], [], None)
        self.grid.set_charts("Why this name", charts, rows=1 if charts and charts[0].heatmap else len(charts))
        self.map.set_charts("Map of the gallery", maps)
        self.walkers.show_pair(pair, 0)
        self.walkers.setVisible(bool(pair) or not reasons)
        self._legend.setVisible(bool(self._legend.entries))
        self._fit_heights()
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_heights()

    def _fit_heights(self) -> None:
        growth, views = min(self.width() / _USUAL_PX, _MOST_GROWTH), self.grid.views
        are_images = views and views[0].chart.heatmap
        charts_px = _IMAGES_PX if are_images else max(len(views) * _CHART_PX, _LONE_CHART_PX)
        for part, height in ((self.walkers, _WALKERS_PX), (self.grid, charts_px), (self.map, _MAP_PX)):
            part.setFixedHeight(round(height * max(growth, 1)))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if (pair := self.walkers.pair) and self.isVisible():
            from gaitviewer.charts.chart import Cursor

            index = min(max(self._document.frame - pair.walks[0].first_frame, 0), len(pair.matched) - 1)
            self.walkers.show_pair(pair, index)
            time_s = float(pair.walks[0].times_s[index])
            self.grid.set_cursors([Cursor(time_s if view.chart.x.page_s else None) for view in self.grid.views])

    def _seek(self, number: int, x: float, y: float) -> None:
        if self.grid.views[number].chart.x.page_s:
            self._document.seek_time(x)
