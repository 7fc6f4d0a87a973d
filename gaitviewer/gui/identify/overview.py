"""A table of who is in each open clip."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.identify.ranking import score_text
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.widgets import JobBar, icon_button, label

if TYPE_CHECKING:
    from gaitviewer.pipeline.batch import Outcome
    from gaitviewer.recognition.gallery import Gallery
    from gaitviewer.recognition.identification import Identification

_COLUMNS = (
    *(Column(title, numeric=False) for title in ("Clip", "Match", "Closest")),
    Column("Score"),
    Column("A stranger's chance", numeric=False, tip="That someone who is not enrolled would come as close"),
    Column("Remarks", numeric=False),
)


class Overview(QWidget):
    clip_chosen = Signal(object)  # a Path

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Identify all open clips")
        self.resize(960, 400)
        self.runner, self.table, self.note = Runner(self), Table("Who is in each clip"), label(role="muted", wrap=True)
        self._paths: list[Path] = []
        heading, column = QHBoxLayout(), QVBoxLayout(self)
        heading.addWidget(self.note, 1)
        heading.addWidget(icon_button("content-copy", "Copy the table", lambda: self.table.copy(whole=True)))
        column.addLayout(heading)
        column.addWidget(self.table, 1)
        column.addWidget(JobBar(self.runner, "Identifying…"))
        self.table.chosen.connect(lambda row, column: self.clip_chosen.emit(self._paths[row]))
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)

    def identify(self, gallery: Gallery, names: dict[Path, str], method: str) -> None:
        """Fill the table for these clips, each shown under its name."""
        paths = list(names)

        def work(progress: Progress) -> list[list[str]]:
            from gaitviewer.recognition.inputs import identify_paths

            return [[names[each.path], *_tabulate(each)] for each in identify_paths(gallery, paths, method, progress)]

        self._paths = paths
        self.table.set_rows(_COLUMNS, [])
        self.note.setText("Each clip's walks are taken together. Click a row to see its evidence.")
        self.runner.run(work, lambda rows: self.table.set_rows(_COLUMNS, rows), self.note.setText)
        self.show()
        self.raise_()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.runner.cancel()
        self.table.set_rows(_COLUMNS, [])


def _tabulate(outcome: Outcome[Identification]) -> list[str]:
    from gaitviewer.recognition.strangers import describe_chance

    path, answer, error = outcome
    if answer is None:
        return ["", "", "", "", (error or "").removeprefix(f"{path}: ")]
    first, chance = answer.ranking[0], answer.stranger_chance
    words, remarks = ("", (answer.reason, *answer.notes)) if chance is None else (describe_chance(chance), answer.notes)
    return [answer.match or "No match", first.person, score_text(first.score), words, " ".join(remarks)]
