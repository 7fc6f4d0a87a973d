"""A4 pages that are filled from the top, and that turn over when they are full. Places are fractions of a page."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gaitviewer import __version__
from gaitviewer.charts.chart import Chart
from gaitviewer.charts.figures import draw_chart, draw_legend, escape_unprintable
from gaitviewer.charts.palette import LIGHT, Colour

LEFT: float = 0.075
RIGHT: float = 1 - LEFT
SMALL_PT = 7.0

_A4_INCHES = (8.27, 11.69)
_TOP, _BOTTOM, _FOOTER = 0.975, 0.038, 0.022
_TABLE_PT, _TITLE_PT = 7.6, 14
_ROW, _LINE = 0.0126, 0.0108  # of a table, and of small text
_LINE_LETTERS, _TITLE_LETTERS = 132, 56
_CELL_LETTERS = 140  # across the whole page
_CHARTS_ACROSS = 3
_CHART_HEIGHT, _CHART_TITLE, _CHART_LABELS, _LEGEND = 0.108, 0.028, 0.036, 0.02


class Sheet:
    """Use it inside `use_style`. All text is taken as it is."""

    def __init__(self) -> None:
        self._pages: list[Figure] = []
        self._turn()

    @property
    def page(self) -> Figure:
        return self._pages[-1]

    def take(self, height: float, with_next: float = 0) -> float:
        """Return the bottom of a new strip, which is on a new page unless `with_next` fits below it too."""
        if self._y - height - with_next < _BOTTOM:
            self._turn()
        self._y -= height
        return self._y

    def put(self, x: float, y: float, text: str, size: float, colour: Colour = "text", **style: Any) -> None:
        self.page.text(x, y, escape_unprintable(text), size=size, color=LIGHT.resolve(colour), **style)

    def write_title(self, title: str) -> None:
        y = self.take(2 * _ROW) + _ROW / 2
        self.put(LEFT, y, _shorten(title, _TITLE_LETTERS), _TITLE_PT)

    def write_section(self, heading: str, paragraphs: Sequence[str], colour: Colour = "muted") -> None:
        y = self.take(1.5 * _ROW, with_next=_LINE)
        self.put(LEFT, y, heading, _TABLE_PT, weight="bold")
        self.write_paragraphs(paragraphs, colour)

    def write_paragraphs(self, paragraphs: Sequence[str], colour: Colour = "text") -> None:
        for line in (line for paragraph in paragraphs for line in textwrap.wrap(paragraph, _LINE_LETTERS)):
            y = self.take(_LINE)
            self.put(LEFT, y, line, SMALL_PT, colour)

    def draw_charts(self, charts: Sequence[Chart]) -> None:
        for first in range(0, len(charts), _CHARTS_ACROSS):
            bottom = self.take(_CHART_TITLE + _CHART_HEIGHT + _CHART_LABELS, _LEGEND) + _CHART_LABELS
            place = {"left": LEFT + 0.055, "right": RIGHT, "bottom": bottom, "top": bottom + _CHART_HEIGHT}
            cells = self.page.add_gridspec(1, _CHARTS_ACROSS, wspace=0.36, **place)
            for number, chart in enumerate(charts[first : first + _CHARTS_ACROSS]):
                draw_chart(self.page.add_subplot(cells[number]), chart)
        middle = self.take(_LEGEND) + _LEGEND / 2
        draw_legend(self.page, charts, loc="center", bbox_to_anchor=(0.5, middle), ncols=4, fontsize=SMALL_PT)

    def write_table(
        self, rows: Sequence[Sequence[str]], edges: Sequence[float], colours: Sequence[Colour] = ()
    ) -> None:
        """Write a header and its rows. `edges` are the right ends of the columns after the first."""
        self.take(_ROW / 2)
        for number, (name, *cells) in enumerate(rows):
            y, weight = self.take(_ROW), "normal" if number else "bold"
            self.put(LEFT, y, name, _TABLE_PT, weight=weight)
            for column, (edge, cell) in enumerate(zip(edges, cells, strict=True)):
                colour = colours[column] if column < len(colours) and not number else "text"
                if not number:
                    cell = _shorten(
                        cell, round(_CELL_LETTERS * (edge - edges[column - 1] if column else edges[1] - edge))
                    )
                self.put(
                    edge, y, cell, _TABLE_PT, "muted" if cell == "within error" else colour, ha="right", weight=weight
                )
            if number in (0, len(rows) - 1):
                self._y -= _ROW / 3
                self.page.add_artist(Line2D([LEFT, RIGHT], [self._y] * 2, color=LIGHT.line, linewidth=0.6))

    def save(self, path: Path) -> None:
        with PdfPages(path, metadata={"Creator": f"gaitviewer {__version__}"}) as file:
            for number, page in enumerate(self._pages, 1):
                page.text(RIGHT, _FOOTER, f"Page {number} of {len(self._pages)}", size=SMALL_PT, ha="right")
                file.savefig(page)

    def _turn(self) -> None:
        self._pages.append(Figure(_A4_INCHES))
        self._y = _TOP
        notice = f"gaitviewer {__version__} is for research and teaching. It is not a medical device."
        self.put(LEFT, _FOOTER, notice, SMALL_PT)


def _shorten(text: str, letters: int) -> str:
    """Return the text without its middle if it is too long, since names often differ only at their ends."""
    return text if len(text) <= letters else f"{text[: letters - letters // 4 - 1]}…{text[-(letters // 4) :]}"
