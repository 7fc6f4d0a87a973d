"""A document with panels on it, and a user's hands. The panels' tests import these fixtures in their conftest."""

import shutil

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialogButtonBox, QLineEdit

from gaitviewer import editing
from gaitviewer.gui import jobs
from gaitviewer.gui.app import get_application
from gaitviewer.gui.document import Document
from gaitviewer.synthetic import sample

PATIENCE_MS = 300_000  # the first analysis may have to compile the kernels


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """One cache for all of these tests, so that each sample clip is analysed once."""
    folder, shared = tmp_path_factory.mktemp("home"), tmp_path_factory.getbasetemp() / "panels_cache"
    shared.mkdir(exist_ok=True)
    (folder / "cache").symlink_to(shared)
    monkeypatch.setenv("GAITVIEWER_HOME", str(folder))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return folder


@pytest.fixture
def desk(qtbot, tmp_path):
    get_application()
    QSettings().clear()
    made = Desk(qtbot, tmp_path)
    yield made
    made.settle()
    made.answering.stop()
    jobs.get_relay().problem.disconnect(made.document.problem)


class Desk:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder, self.document = qtbot, folder, Document()
        self.said, self.problems, self._answers = [], [], []
        self.answering = QTimer(interval=10, timeout=self._answer)
        self.answering.start()
        self.document.said.connect(self.said.append)
        self.document.problem.connect(self.problems.append)
        jobs.get_relay().problem.connect(self.document.problem)

    def show(self, kind, width, height):
        panel = kind(self.document)
        self.qtbot.addWidget(panel)
        panel.resize(width, height)
        panel.show()
        return panel

    def copy_of(self, clip):
        return shutil.copy(clip, self.folder)

    def open(self, clip=sample.PROBE):
        self.document.open(self.copy_of(clip))
        self.settle()
        return self.document.walk

    def settle(self):
        """Until no job is left, nor one that another's result starts."""

        def is_quiet():
            for _ in range(3):
                if not jobs.is_idle():
                    return False
                QApplication.processEvents()
            return jobs.is_idle()

        self.qtbot.waitUntil(is_quiet, timeout=PATIENCE_MS)

    def click(self, widget, point=None):
        where = widget.rect().center() if point is None else point
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=where)
        self.settle()

    def click_tab(self, tabs, title):
        (number,) = (n for n in range(tabs.count()) if tabs.tabText(n).startswith(title))
        self.click(tabs, tabs.tabRect(number).center())

    def click_row(self, view, row, column=0):
        self.click(view.viewport(), view.visualRect(view.model().index(row, column)).center())

    def click_data(self, view, x, y):
        self.click(view.viewport(), view.map_to_pixels(x, y).toPoint())

    def drag_data(self, view, start, end, modifier=Qt.KeyboardModifier.NoModifier):
        first, last = view.map_to_pixels(*start), view.map_to_pixels(*end)
        left, window = Qt.MouseButton.LeftButton, view.window()
        QTest.mousePress(window.windowHandle(), left, modifier, view.mapTo(window, first.toPoint()))
        for place in (first + (last - first) / 2, last):
            QTest.qWait(15)  # pyqtgraph drops moves that come faster than 100 a second
            QTest.mouseMove(window.windowHandle(), view.mapTo(window, place.toPoint()))
        QTest.mouseRelease(window.windowHandle(), left, modifier, view.mapTo(window, last.toPoint()))
        self.settle()

    def scroll(self, view, x, y, notches):
        window = view.window()
        QTest.wheelEvent(window.windowHandle(), view.mapTo(window, view.map_to_pixels(x, y)), QPoint(0, 120 * notches))
        self.settle()

    def press(self, widget, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(widget, key, modifier)
        self.settle()

    def choose(self, box, text):
        while box.currentText() != text:
            assert box.findText(text) >= 0
            self.press(box, Qt.Key.Key_Down if box.findText(text) > box.currentIndex() else Qt.Key.Key_Up)

    def will_answer(self, text=None, button=None):
        """In the next dialog, type the text and press the button, or else the one that accepts."""
        self._answers.append((text, button))

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        try:
            assert self._answers, f"Nobody expected the dialog {dialog.windowTitle()!r}"
            text, button = self._answers.pop(0)
            if path_field := dialog.findChild(QLineEdit, "fileNameEdit"):
                path_field.setText(str(text))
            elif text is not None:
                self.qtbot.keyClicks(dialog.findChild(QLineEdit), text)
            buttons = dialog.findChild(QDialogButtonBox)
            accepting = [b for b in buttons.buttons() if buttons.buttonRole(b) == buttons.ButtonRole.AcceptRole]
            self.qtbot.mouseClick(button_named(dialog, button) if button else accepting[0], Qt.MouseButton.LeftButton)
            assert not dialog.isVisible()
        finally:
            if dialog.isVisible():
                dialog.reject()  # fail rather than hang

    def pin_knee(self, frame):
        """Drag the left knee forwards, as the picture would."""
        figure = self.document.walk.fit.figure(frame)
        x, y = figure.point("left_knee")
        moved = figure.joints.copy()
        moved[(moved == (x, y)).all(axis=1), 0] += 12 * self.document.walk.walk.facing
        figure = type(figure)(moved, figure.widths_px, figure.near_side)
        self.document.edit_walk("Move the left knee", editing.pin, frame, figure, ["left_knee"])
        self.settle()


def button_named(parent, text):
    (found,) = (b for b in parent.findChildren(QAbstractButton) if text in (b.text(), b.accessibleName()))
    return found


def copied():
    return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
