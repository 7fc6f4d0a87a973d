"""The video with its overlays, zoomed and panned."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from gaitviewer.charts.palette import DARK
from gaitviewer.gui import theme
from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.body import paint_figure
from gaitviewer.gui.picture.feed import Feed
from gaitviewer.gui.picture.layers import JOINT_ANGLES, LAYERS
from gaitviewer.gui.picture.mark_tool import MarkTool
from gaitviewer.gui.picture.sketch import find_placing, paint_caption, paint_sketch
from gaitviewer.gui.picture.tools import PinTool, Tool
from gaitviewer.gui.picture.viewport import Viewport
from gaitviewer.gui.text import make_font

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import WalkAnalysis

MODEL, ANNOTATIONS = "Model", "Annotations"
_OTHERS_OPACITY = 0.45
_MARGIN = 8


class Canvas(QWidget):
    tool_changed = Signal()
    viewport_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.feed, self.viewport = document, Feed(document, self), Viewport()
        self.layers = {MODEL, ANNOTATIONS}
        self.overlay_hidden = False
        self.letters_px: int | None = None  # for a lecture; lines grow with them
        self.pinning = PinTool(document)
        self.tool: Tool = self.pinning
        self._shown: object = None  # the clip that the viewport was set for
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(240, 140)
        self.feed.changed.connect(self._follow_picture)
        self.pinning.changed.connect(self.update)
        document.clip_changed.connect(self._follow_clip)
        document.walk_changed.connect(self.update)
        document.span_changed.connect(self.update)
        document.preview_changed.connect(self.update)
        theme.on_change(self.update)

    def use(self, tool: Tool | None) -> None:
        """Take up a tool. None goes back to pinning."""
        self.tool = tool or self.pinning
        if tool:
            tool.changed.connect(self.update)
            tool.finished.connect(self.put_tool_away)
            self.overlay_hidden = False
            if tool.moves_body:
                self.layers.add(MODEL)
        self.setCursor(self.tool.cursor)
        self.tool_changed.emit()
        self.update()

    def put_tool_away(self) -> None:
        if self.tool is not self.pinning:
            if self.tool.moves_body:
                self.fit()
            self.use(None)

    def toggle_layer(self, layer: str) -> None:
        self.layers ^= {layer}
        self.overlay_hidden = False
        self.update()

    def toggle_overlay(self) -> None:
        self.overlay_hidden = not self.overlay_hidden
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        self.viewport.zoom_by(factor, about)
        self._follow_viewport()

    def fit(self) -> None:
        self.viewport.fit()
        self._follow_viewport()

    def close_in(self) -> None:
        """Fill the view with the walker, and keep them in it."""
        if walk := self.document.walk:
            self.viewport.close_in(_measure_stature_px(walk, self.document.frame))
            self._follow_picture()
            self._follow_viewport()

    def walks_shown(self) -> list[WalkAnalysis]:
        """Return the walks in the picture's frame, the current one last."""
        frame = self.feed.frame
        present = [walk for walk in self.document.walks if walk.walk.first_frame <= frame <= walk.walk.last_frame]
        return sorted(present, key=lambda walk: walk is self.document.walk)

    def visible_picture(self) -> QRectF:
        return self.viewport.to_screen.mapRect(QRectF(QPointF(), self.viewport.picture)).intersected(self.rect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport.area = QSizeF(self.size())
        self._follow_viewport()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().stage))
            if self.letters_px:
                painter.setFont(make_font(self.letters_px))
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if self.feed.image is None:
                painter.setPen(QColor(DARK.muted))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.feed.problem
                )
                return
            self.paint_scene(painter, self.viewport.to_screen)
            if not self.overlay_hidden:
                self._paint_verdict(painter)
                self.paint_handles(painter)

    def paint_scene(self, painter: QPainter, to_screen: QTransform, opacity: float = 1) -> None:
        assert self.feed.image is not None
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # it would take Qt's slow path for pictures
        painter.drawImage(to_screen.mapRect(QRectF(QPointF(), self.viewport.picture)), self.feed.image)
        self.paint_overlay(painter, to_screen, opacity)

    def paint_overlay(self, painter: QPainter, to_screen: QTransform, opacity: float = 1) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if self.overlay_hidden:
            return
        frame, marking = self.feed.frame, isinstance(self.tool, MarkTool)
        worked_on = self.tool.figure() if self.feed.is_current or marking else None
        if self.feed.is_current:
            self.tool.paint_under(painter, to_screen)
        for walk in self.walks_shown():
            current, row = walk is self.document.walk and not marking, frame - walk.fit.first_frame
            self._paint_layers(painter, walk, to_screen, labels=False)
            if MODEL in self.layers:
                strength = opacity if current and not walk.fit.excluded[row] else _OTHERS_OPACITY * opacity
                figure = (current and worked_on) or walk.fit.figure(frame)
                paint_figure(painter, figure, to_screen, strength, bool(walk.fit.doubtful[row]))
            if current and not (self.tool.moves_body and self.tool.describe()):  # which then shows another body
                self._paint_layers(painter, self.document.preview or walk, to_screen, labels=True)
        if marking and worked_on:
            paint_figure(painter, worked_on, to_screen, opacity)
        self._paint_annotations(painter, to_screen)

    def paint_handles(self, painter: QPainter) -> None:
        """For the subclass that lets a hand in."""

    def _paint_layers(self, painter: QPainter, walk: WalkAnalysis, to_screen: QTransform, labels: bool) -> None:
        for title, layer in LAYERS.items():
            if title in self.layers and layer.is_label == labels:
                painter.save()
                layer.paint(painter, walk, self.feed.frame, to_screen)
                painter.restore()

    def _paint_annotations(self, painter: QPainter, to_screen: QTransform) -> None:
        """Paint the line that gives the scale too."""
        corrections, drawn = self.document.corrections, self.tool.line()
        shown = self.tool.list_annotations(self.feed.frame) if ANNOTATIONS in self.layers else []
        if not (corrections and (shown or drawn or corrections.scale_line)):
            return
        from gaitviewer.charts.sketch import sketch_annotations, sketch_ruler

        placing, stored = find_placing(painter, to_screen), corrections.scale_line
        sketch = sketch_annotations(shown, corrections, self.document.walks, placing)
        if ends := drawn or (stored and (stored.start, stored.end)):
            text = f"{stored.length_m:g} m" if stored and not drawn else ""
            sketch += sketch_ruler([placing.map(end) for end in ends], text, placing.unit)
        paint_sketch(painter, sketch)

    def _paint_verdict(self, painter: QPainter) -> None:
        shown, corner = self.walks_shown(), self.visible_picture().topLeft() + QPointF(_MARGIN, _MARGIN)
        if caption := self.tool.describe():
            paint_caption(painter, corner, caption)
        elif shown and shown[-1] is self.document.walk:
            fit, row = shown[-1].fit, self.feed.frame - shown[-1].first_frame
            if fit.excluded[row]:
                paint_caption(painter, corner, "Excluded")
            elif fit.doubtful[row]:
                paint_caption(painter, corner, "Doubtful fit", DARK.doubt)
            elif JOINT_ANGLES in self.layers and not fit.shows_sagittal[row]:
                paint_caption(painter, corner, "No joint angles from the front or back")

    def _follow_clip(self) -> None:
        clip = self.document.clip
        shown = clip and clip.info and (clip, clip.info.size)
        if shown != self._shown:
            self._shown = shown
            if clip and clip.info:
                self.viewport.picture = QSizeF(*clip.info.size)
            self.use(None)
            self.fit()
        self.update()

    def _follow_picture(self) -> None:
        shown = self.walks_shown()
        if self.viewport.follows and shown:
            zoom, frame = self.viewport.zoom, self.feed.frame
            self.viewport.follow(QPointF(*shown[-1].walk.middle(frame)), _measure_stature_px(shown[-1], frame))
            if self.viewport.zoom != zoom:
                self._sharpen(1)
        self.update()

    def _sharpen(self, power: float) -> None:
        """Ask for pictures that bear this much magnification."""
        self.feed.set_scale(power * self.viewport.scale * self.devicePixelRatioF())

    def _follow_viewport(self) -> None:
        self._sharpen(1)
        self.viewport_changed.emit()
        self.update()


def _measure_stature_px(walk: WalkAnalysis, frame: int) -> float:
    return float(walk.fit.stature_px.take(frame - walk.first_frame, mode="clip"))
