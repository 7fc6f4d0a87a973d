"""The tool behind "Correct the fit": it shapes the body, and can show a state of the sampler in its place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QTransform

from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.handles import DragHandle, Point
from gaitviewer.gui.picture.regions import paint_regions
from gaitviewer.gui.picture.tools import ShapeTool, ToolAction

if TYPE_CHECKING:
    from gaitviewer.biped.figure import Figure
    from gaitviewer.biped.fitting.settling import Settling


class StanceTool(ShapeTool):
    explaining_changed = Signal()
    sweep_changed = Signal()

    title = "Double stance"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.explains = True  # whether the steps of the fit are shown in place of the plots
        self.sweep: int | None = None  # of the run that is shown instead of the fit
        self._run: Settling | None = None
        self._is_from_rough = False
        document.frame_changed.connect(self.cancel)
        document.walk_changed.connect(self.cancel)

    def list_actions(self) -> list[ToolAction]:
        tip = "Show how the body is fitted, in place of the plots"
        return [ToolAction("Explain", self._toggle_explaining, tip, self.explains), *super().list_actions()]

    def show_sweep(self, run: Settling, sweep: int, is_from_rough: bool) -> None:
        if run.frame == self.document.frame:
            self._run, self.sweep, self._is_from_rough = run, sweep, is_from_rough
            self.sweep_changed.emit()
            self.changed.emit()

    def keep_sweep(self) -> None:
        """Take the body that is shown as the person's shape."""
        from gaitviewer import editing

        if self.sweep is not None and (figure := self.figure()):
            self.cancel()
            self._edit("Keep the sampler's body", editing.set_stance, figure)

    def cancel(self) -> bool:
        was_shown, self._run, self.sweep = self.sweep is not None, None, None
        if was_shown:
            self.sweep_changed.emit()
            self.changed.emit()
        return was_shown

    def figure(self) -> Figure | None:
        return self._run.figures[self.sweep] if self._run and self.sweep is not None else super().figure()

    def handles(self) -> list[DragHandle]:
        return super().handles() if self.sweep is None else []

    def begin(self, handle: DragHandle | None, at: Point) -> bool:
        return not self.cancel() and super().begin(handle, at)

    def describe(self) -> str:
        run, sweep = self._run, self.sweep
        if run is None or sweep is None:
            return ""
        if sweep == 0:
            state = "The rough estimate" if self._is_from_rough else "Your pose"
        elif sweep == run.best:
            state = f"The best state, sweep {sweep}"
        else:
            state = f"Sweep {sweep}, temperature {run.temperatures[sweep]:.2g}"
        return f"{state}\nEnergy {run.energies[sweep]:.0f}\nEsc returns to the fit".replace("-", "−")

    def paint_under(self, painter: QPainter, to_screen: QTransform) -> None:
        if self._run and self.sweep == 0 and self._is_from_rough and self.document.walk:
            paint_regions(painter, self.document.walk, self._run.frame, to_screen)

    def _toggle_explaining(self) -> None:
        self.explains = not self.explains
        self.explaining_changed.emit()
