"""Choosing formats and a folder, and writing the files beside the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QLineEdit, QWidget

from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.dialogs import ask_file_to_save, ask_folder, build_dialog
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.notices import Notice
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.widgets import button, label

_FORMATS, _FOLDER = "export/formats", "export/folder"
_USUAL = "json csv pdf"
_ANALYSIS_SHARE = 0.2  # of an export's time; the analysis is usually at hand


class Exporter(QObject):
    def __init__(self, document: Document, window: QWidget, news: Notice) -> None:
        super().__init__(window)
        self._document, self._window, self._news, self.runner = document, window, news, Runner(self)

    def ask(self) -> None:
        from gaitviewer.export.formats import FORMATS

        clip, clips, settings = self._document.clip, list(self._document.clips), QSettings()
        assert clip
        boxes, ticked = {}, str(settings.value(_FORMATS, _USUAL)).split()
        formats, place, rows = QWidget(), QWidget(), -(-len(FORMATS) // 2)
        grid, row = QGridLayout(formats), QHBoxLayout(place)
        for number, (key, kind) in enumerate(FORMATS.items()):
            boxes[key] = QCheckBox(kind.label)
            boxes[key].setChecked(key in ticked)
            boxes[key].setAccessibleDescription(kind.description)
            note = label(kind.description, "muted")
            note.setContentsMargins(21, 0, 18, 7)
            grid.addWidget(boxes[key], 2 * (number % rows), number // rows)
            grid.addWidget(note, 2 * (number % rows) + 1, number // rows)
        boxes["json"].setChecked(True)
        boxes["json"].setEnabled(False)  # its record is how a later export knows which files it may replace
        folder = QLineEdit(str(settings.value(_FOLDER, str(clip.folder / "results"))))
        folder.setAccessibleName("Folder")
        browse = button("Choose…", lambda: folder.setText(str(ask_folder(dialog, "Export to") or folder.text())))
        for part in (label("Folder"), folder, browse):
            row.addWidget(part)
        for layout in (grid, row):
            layout.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        everything = QCheckBox(f"All {len(clips)} open clips, with one summary table")
        parts = [label("Export, with your corrections", "title"), formats, everything, place]
        dialog, accept = build_dialog(self._window, "Export", parts, "Export")
        everything.setVisible(len(clips) > 1)
        folder.textChanged.connect(lambda text: accept.setEnabled(bool(text.strip())))
        if dialog.exec():
            keys = [key for key, box in boxes.items() if box.isChecked()]
            target = clip.folder / Path(folder.text().strip()).expanduser()
            settings.setValue(_FORMATS, " ".join(keys))
            settings.setValue(_FOLDER, str(target))
            self.export(clips if everything.isChecked() else [clip], keys, target)
        dialog.deleteLater()

    def export(self, clips: Sequence[OpenClip], keys: Sequence[str], folder: Path) -> None:
        def report(outcome: tuple[int, list[str]]) -> None:
            written, failures = outcome
            if failures:
                self._document.problem.emit("\n".join([f"Not everything was exported to {folder}.", *failures]))
            else:
                files = "1 file" if written == 1 else f"{written} files"
                self._news.say(f"Exported {files} to {folder}.", {"Show the folder": partial(_show, folder)})

        self._news.say("")
        self.runner.queue(partial(_export, clips, keys, folder), report, self._document.problem.emit)

    def save_report(self) -> None:
        """Ask where to save the report of what the Measures panel covers, and write it."""
        clip, walk, pooling = self._document.clip, self._document.walk, self._document.pooling
        assert clip and walk
        pooled, number, is_one_walk = pooling.gather(), clip.walks.index(walk), pooling.scope == "walk"
        name = f"{clip.path.stem} walk {number + 1}" if is_one_walk and len(clip.walks) > 1 else clip.path.stem
        if pooled.waiting:
            self._document.problem.emit("The report has to wait until every clip in it is analysed.")
            return
        path = ask_file_to_save(self._window, "Save the report", name, {".pdf": "PDF"}, folder=clip.folder)

        def write(progress: Progress) -> None:
            from gaitviewer.export.formats import write_as

            assert path
            analysis = clip.compute_analysis(scale_progress(progress, 0, _ANALYSIS_SHARE))
            if is_one_walk:
                analysis = replace(analysis, walks=analysis.walks[number : number + 1])
            latest = pooled.revise(analysis.require_walks())
            write_as("report", analysis, path, progress, pool=latest.pool(), clips=latest.clips)

        if path:
            saved = f"The report is saved as {path}.", {"Open it": partial(_show, path)}
            self.runner.queue(write, lambda _: self._news.say(*saved), self._document.problem.emit)


def _export(clips: Sequence[OpenClip], keys: Sequence[str], folder: Path, progress: Progress) -> tuple[int, list[str]]:
    """Return how many files were written, and what failed. One clip's failure does not stop the others."""
    from gaitviewer.export.file_names import choose_names
    from gaitviewer.export.formats import export_results, get_patterns
    from gaitviewer.export.summary import choose_summary_path, summarize_walks, update_summary, write_summary_rows

    summary = choose_summary_path(folder)
    names = choose_names([clip.path for clip in clips], folder, get_patterns(keys), [summary.name])
    written, failures, rows = 0, [], []
    for number, clip in enumerate(clips):
        share, name = scale_progress(progress, number / len(clips), (number + 1) / len(clips)), names[clip.path]
        try:
            analysis = clip.compute_analysis(scale_progress(share, 0, _ANALYSIS_SHARE))
            rows += summarize_walks(analysis, name)
            written += len(export_results(analysis, keys, folder, name, scale_progress(share, _ANALYSIS_SHARE, 1)))
        except GaitviewerError as error:
            failures.append(str(error))
    if len(clips) > 1:
        write_summary_rows(rows, summary)
    else:
        update_summary(rows, folder)
    return written + (len(clips) > 1), failures


def _show(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
