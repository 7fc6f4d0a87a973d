"""The stretch of time that linked charts show."""

from PySide6.QtCore import QObject, Signal

_PAGE_LEAD = 0.1  # of a page, kept behind the cursor when the page turns


class TimeZoom(QObject):
    changed = Signal()

    range_s: tuple[float, float] | None = None  # None is the first page
    is_zoomed = False  # by the user, where turning a page is not
    is_held = False  # while a chart is dragged, when a turning page would run away under the pointer

    def show(self, range_s: tuple[float, float] | None, is_zoomed: bool) -> None:
        self.range_s, self.is_zoomed = range_s, is_zoomed
        self.changed.emit()

    def reset(self) -> None:
        self.show(None, False)

    def follow(self, time_s: float, shown_s: tuple[float, float]) -> None:
        """Turn the page if this time lies outside what is shown."""
        start, end = shown_s
        if not (self.is_held or start <= time_s <= end):
            first = time_s - (_PAGE_LEAD if time_s > end else 1 - _PAGE_LEAD) * (end - start)
            self.show((first, first + end - start), self.is_zoomed)
