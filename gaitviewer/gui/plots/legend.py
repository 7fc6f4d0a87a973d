"""The legend that several charts share, as a label that wraps."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from gaitviewer.gui import theme

if TYPE_CHECKING:
    from gaitviewer.charts.chart import Chart, Layer

_LONGEST_LABEL_PX = 220
_AREA_BOOST = 2.5  # so small a patch needs more colour than its area, to be recognised
_SYMBOLS = {"down": "▼", "up": "▲", "diamond": "◆", "dot": "●"}


class Legend(QLabel):
    def __init__(self, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.entries: Sequence[Layer] = ()
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self.setStyleSheet("font-size: 11px")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(2 * self.fontMetrics().height() - 2)
        self.setAccessibleName("Legend")
        theme.on_change(self._write)

    def explain(self, charts: Sequence[Chart]) -> None:
        self.entries = ()
        if charts:  # without any, the window starts before NumPy is loaded
            from gaitviewer.charts.chart import list_legend

            self.entries = list_legend(charts)
        self.setAccessibleDescription(", ".join(entry.label for entry in self.entries))
        self._write()

    def _write(self) -> None:
        self.setText(" &nbsp; ".join(map(self._format_entry, self.entries)))

    def _format_entry(self, entry: Layer) -> str:
        from gaitviewer.charts.chart import DASH_DOT, DASHED, Line, Markers

        palette, opacity = theme.colours(), 1.0
        if isinstance(entry, Line):
            sign = {DASHED: "<b>- - -</b>", DASH_DOT: "<b>–·–</b>"}.get(
                entry.style, "<b>····</b>" if entry.style.dashes else "━━"
            )
        elif isinstance(entry, Markers):
            sign = _SYMBOLS[entry.symbol]
        else:
            sign, opacity = "▨" if getattr(entry, "hatched", False) else "■", min(_AREA_BOOST * entry.opacity, 1)
        colour = theme.tinted(palette.resolve(entry.colour), opacity)
        label = html.escape(self.fontMetrics().elidedText(entry.label, Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL_PX))
        return (
            f'<span style="white-space: pre; color: {palette.muted}">'
            f'<span style="color: {colour.name(colour.NameFormat.HexArgb)}">{sign}</span>&nbsp;{label}</span>'
        )
