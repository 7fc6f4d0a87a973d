"""The window's installer for the person network. Nothing is fetched unless the user asks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gaitviewer.common.progress import Progress
from gaitviewer.gui.dialogs import ask_files, build_dialog
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner
from gaitviewer.gui.widgets import button, label
from gaitviewer.silhouette import model_file

_OWN_FILE = 2  # the dialog's third outcome
_DIALOG_PX = 440


class NetworkInstaller(QObject):
    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window, self.runner = document, window, Runner(self)

    def offer(self) -> str:
        """Return the sentence that offers the network."""
        return f"The person network would help ({model_file.SIZE_MB} MB, {model_file.LICENCE} licence)."

    def explain(self) -> None:
        """Show what the network is and whether it is installed, with the ways to get it."""
        about = (
            "It finds people where a background model cannot: on treadmills, with a following camera and in hard "
            "light. It runs on this computer.\n\n"
            f"{model_file.NAME}\n{model_file.SIZE_MB} MB, {model_file.LICENCE} licence"
        )
        if not model_file.network_supported():
            state = "It cannot run on this kind of computer"
        else:
            state = (
                "The person network is installed"
                if model_file.network_installed()
                else "The person network is not installed"
            )
        own_file = button("Choose a file that I have…", lambda: dialog.done(_OWN_FILE), "link")
        own_file.setAutoDefault(False)
        parts = [label(state, "title"), label(about, wrap=True), own_file]
        dialog, download = build_dialog(self._window, "Person network", parts, "Download")
        dialog.resize(_DIALOG_PX, dialog.heightForWidth(_DIALOG_PX))
        own_file.setEnabled(model_file.network_supported())
        download.setEnabled(model_file.network_supported() and not model_file.network_installed())
        choice = dialog.exec()
        dialog.deleteLater()
        if choice:
            (self.choose_file if choice == _OWN_FILE else self.download)()

    def download(self) -> None:
        self._install(lambda progress: model_file.download_model(progress))

    def choose_file(self) -> None:
        from gaitviewer.silhouette.network import install_model  # it imports Numba, which is slow

        for file in ask_files(self._window, "Choose the person network's file", "Person network (*.task)"):
            self._install(lambda progress, file=file: install_model(file))  # type: ignore[misc]

    def _install(self, get: Callable[[Progress], Path]) -> None:
        self.runner.run(get, self._installed, self._document.problem.emit)

    def _installed(self, file: Path) -> None:
        self._document.said.emit("The person network is installed.")
        for clip in self._document.clips:
            if clip.wants_network:
                self._document.analyse_again(clip)
