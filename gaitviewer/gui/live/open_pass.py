"""A pass that is open in the main window while it is still only in memory."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from gaitviewer.gui.open_clip import ClipInfo, OpenClip, WalkSummary

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis


class OpenPass(OpenClip):
    """Its corrections stay in memory too, until the pass is kept."""

    def __init__(self, analysis: ClipAnalysis, keep: Callable[[], object], parent: QObject) -> None:
        """`keep` must hold on to the footage."""
        super().__init__(analysis.path, analysis.settings, parent)
        self._keep = keep
        self.info = ClipInfo(analysis.size, analysis.times_s, analysis.fingerprint)
        self.state, self.analysis, self.corrections = "ready", analysis, analysis.corrections
        self.walks, self.summaries = analysis.walks, tuple(map(WalkSummary.of, analysis.walks))
        self.problem = "" if analysis.walks else " ".join(self.notes)

    @property
    def folder(self) -> Path:
        return Path.home()

    def list_ways_to_save(self) -> dict[str, Callable[[], object]]:
        return {"Keep the pass": self._keep}

    def _save(self) -> None:
        self.save_problem = "This pass is only in memory."
