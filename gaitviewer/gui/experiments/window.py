"""Run the identification methods on a manifest or a data set, and look at how they did."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QHBoxLayout, QSpinBox, QStackedLayout, QVBoxLayout, QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_file_to_save, ask_files, ask_folder
from gaitviewer.gui.document import Document
from gaitviewer.gui.experiments.results import Results
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.widgets import ElidedLabel, EmptyState, JobBar, button, label
from gaitviewer.settings import SilhouetteChoice, label_source

if TYPE_CHECKING:
    from gaitviewer.recognition.evaluation.results import Evaluation, ProbeResult

_Options = dict[str, tuple[str, str]]  # a label and a tooltip for each key
_SIDE_PX = 250
_MOST_TRAINED = 99_999
_WHAT_TO_DO = (
    "Choose a manifest: a CSV file with the columns path, person and role (gallery, probe or train).\n"
    "Or choose the folder of CASIA A, B or C, of KTH, or of any set in OpenGait's layout."
)


class ExperimentsWindow(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Experiments")
        self.resize(1240, 660)
        self.setAcceptDrops(True)
        self.document, self.runner, self._chores = document, Runner(self), Runner(self)
        self.source: Path | None = None
        self.methods: dict[str, QCheckBox] = {}
        self.studies: dict[str, QCheckBox] = {}
        self.results, self.empty = (
            Results(),
            EmptyState("flask-outline", "How well do the methods identify?", _WHAT_TO_DO),
        )
        self.source_name, self.saved = ElidedLabel("Nothing chosen yet", "muted"), label(role="good", wrap=True)
        self.silhouettes, self.paper = QComboBox(), QCheckBox("The papers' own settings")
        self.run_button, self.save_button = button("Run", self.run, "primary"), button("Save all…", self.save)
        self.train = QSpinBox(prefix="Train on the first ", suffix=" people", maximum=_MOST_TRAINED)
        self.training_button = button("Save the training…", self.save_training)
        self._method_boxes, self._study_boxes = QVBoxLayout(), QVBoxLayout()
        self._folder_button = button("Folder…", self._ask_folder)
        self._lay_out()
        self.runner.busy_changed.connect(self._show_busy)
        self.train.valueChanged.connect(self._settings_changed)
        self.paper.toggled.connect(self._settings_changed)
        self.silhouettes.currentIndexChanged.connect(self._settings_changed)
        self.results.probe_chosen.connect(self._open_probe)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        self._enable()

    def choose(self, source: Path) -> None:
        self.source = source
        self.source_name.setText(source.name)
        self.saved.clear()
        self._pages.setCurrentWidget(self.empty)
        self.runner.cancel()
        self._show_busy()
        self.run_button.setFocus()

    def run(self) -> None:
        source, methods, studies = self.source, _ticked(self.methods), _ticked(self.studies)
        preset = "paper" if self.paper.isChecked() else "default"
        settings = replace(self.document.settings, preset=preset, silhouettes=self.silhouettes.currentData())  # type: ignore[arg-type]
        train = self.train.value()
        assert source

        def work(progress: Progress) -> Evaluation:
            from gaitviewer.recognition.evaluation.experiment import evaluate

            return evaluate(source, methods, settings, studies, progress, train)

        self.saved.setText("")
        self.runner.run(work, self._take, self._fail)

    def save(self) -> None:
        evaluation, folder = self.results.evaluation, ask_folder(self, "Save the figures and scores in")
        if not (evaluation and folder):
            return

        def work(progress: Progress) -> list[Path]:
            from gaitviewer.export.experiment import save_experiment

            return save_experiment(evaluation, folder)

        self._say("Saving…", "muted")
        self._chores.queue(
            work,
            lambda paths: self._say(f"Saved {len(paths)} files in {folder.name}.", "good"),
            lambda problem: self._say(problem, "bad"),
        )

    def save_training(self) -> None:
        training = self.results.evaluation and self.results.evaluation.training
        if training and (path := ask_file_to_save(self, "Save the training", "people", {".training": "Training"})):
            self._chores.queue(
                lambda progress: training.save(path),
                lambda _: self._say(f"Saved {path.name}. The Gallery menu attaches it to a gallery.", "good"),
                lambda problem: self._say(problem, "bad"),
            )

    def showEvent(self, event: QShowEvent) -> None:
        if not self.methods and not self._chores.busy:
            self._chores.queue(_options, self._offer)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.runner.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted([url.isLocalFile() for url in event.mimeData().urls()] == [True])

    def dropEvent(self, event: QDropEvent) -> None:
        self.choose(Path(event.mimeData().urls()[0].toLocalFile()))

    def _lay_out(self) -> None:
        self._starters = [
            self.empty.add_button("Open a manifest…", self._ask_manifest),
            self.empty.add_button("Try the sample", self._try_the_sample, "link"),
        ]
        self.silhouettes.setAccessibleName("Source of silhouettes")
        for key in get_args(SilhouetteChoice):
            self.silhouettes.addItem("Silhouettes: " + ("automatic" if key == "auto" else label_source(key)), key)
        self.silhouettes.setCurrentIndex(self.silhouettes.findData(self.document.settings.silhouettes))
        self.train.setSpecialValueText("Train on train rows only")
        self.train.setAccessibleName("People to train on")
        self.train.setToolTip("These people teach Combined what stays the same across views, and are not tested")
        self.paper.setToolTip("Fit and identify by the papers' own methods, rather than with the app's improvements")
        self.save_button.setToolTip("Every figure as PNG and SVG, and the scores as CSV and JSON")
        side, choosing, acting = QFrame(), QHBoxLayout(), QHBoxLayout()
        side.setFixedWidth(_SIDE_PX)
        choosing.addWidget(button("Manifest…", self._ask_manifest))
        choosing.addWidget(self._folder_button)
        acting.addWidget(self.run_button)
        acting.addWidget(self.save_button)
        column = QVBoxLayout(side)
        column.setContentsMargins(14, 14, 14, 14)
        for title, part in (("Data", choosing), ("Methods", self._method_boxes), ("Studies", self._study_boxes)):
            column.addWidget(label(title, "heading"))
            if part is choosing:
                column.addWidget(self.source_name)
            column.addLayout(part)
            column.addSpacing(10)
        for widget in (label("Analysis", "heading"), self.silhouettes, self.train, self.paper):
            column.addWidget(widget)
        column.addSpacing(10)
        column.addLayout(acting)
        column.addWidget(self.training_button)
        column.addWidget(self.saved)
        column.addStretch()
        self._pages, shown, rule = QStackedLayout(), QVBoxLayout(), QFrame()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.results)
        shown.setContentsMargins(14, 8, 14, 10)
        shown.addLayout(self._pages, 1)
        shown.addWidget(JobBar(self.runner, "Starting…"))
        rule.setFixedWidth(2)
        rule.setProperty("role", "ground")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(side)
        row.addWidget(rule)
        row.addLayout(shown, 1)

    def _offer(self, options: tuple[_Options, _Options]) -> None:
        before: QWidget = self._folder_button
        for boxes, column, offered in zip(
            (self.methods, self.studies), (self._method_boxes, self._study_boxes), options, strict=True
        ):
            for key, (text, tip) in offered.items():
                boxes[key] = box = QCheckBox(text)
                box.setChecked(boxes is self.methods)
                box.setToolTip(tip)
                box.toggled.connect(self._settings_changed)
                column.addWidget(box)
                self.setTabOrder(before, box)
                before = box
        self._enable()

    def _settings_changed(self) -> None:
        if self.runner.busy or self._pages.currentWidget() is self.results:
            self._say("The results are of the earlier settings. Choose Run to use these.", "muted")
        self._enable()

    def _enable(self) -> None:
        self.run_button.setEnabled(bool(self.source and _ticked(self.methods)) and not self.runner.busy)
        self.save_button.setEnabled(self._pages.currentWidget() is self.results)
        shown = self.results.evaluation if self.save_button.isEnabled() else None
        self.training_button.setVisible(bool(shown and shown.training))
        for starter in self._starters:
            starter.setVisible(self.source is None)

    def _show_busy(self) -> None:
        assert self.source
        if self.runner.busy:
            self.empty.say(f"Running {self.source.name}…", "Each clip is analysed once, so a second run is quick.")
        else:
            self.empty.say(
                f"Ready to run {self.source.name}", "Tick the methods and studies you want, then choose Run."
            )
        self._enable()

    def _say(self, line: str, role: str) -> None:
        self.saved.setText(line)
        self.saved.setProperty("role", role)
        self.saved.style().polish(self.saved)

    def _ask_manifest(self) -> None:
        for path in ask_files(self, "Open a manifest", "Manifests (*.csv *.tsv *.txt)"):
            self.choose(path)

    def _ask_folder(self) -> None:
        if folder := ask_folder(self, "Choose a data set's folder"):
            self.choose(folder)

    def _try_the_sample(self) -> None:
        from gaitviewer.synthetic.sample import MANIFEST

        self.choose(MANIFEST)
        self._chores.queue(lambda progress: None, lambda _: self.run_button.click())  # once the methods are listed

    def _take(self, evaluation: Evaluation) -> None:
        self.results.show_evaluation(evaluation)
        self._pages.setCurrentWidget(self.results)
        self._enable()

    def _fail(self, problem: str) -> None:
        self.empty.say("The experiment could not be run", problem)
        self._pages.setCurrentWidget(self.empty)
        self._enable()

    def _open_probe(self, probe: ProbeResult) -> None:
        self.document.open(probe.row.path, probe.row.first_frame)
        self.document.reveal.emit(None)
        if main := self.parentWidget():
            main.window().raise_()
            main.activateWindow()


def _ticked(boxes: dict[str, QCheckBox]) -> list[str]:
    return [key for key, box in boxes.items() if box.isChecked()]


def _options(progress: Progress) -> tuple[_Options, _Options]:
    from gaitviewer.recognition.evaluation.studies import STUDIES
    from gaitviewer.recognition.methods import METHODS

    methods = {key: (matcher.label, matcher.description) for key, matcher in METHODS.items()}
    return methods, {key: (study.label, "") for key, study in STUDIES.items()}
