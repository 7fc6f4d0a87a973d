"""The real window, and a user who works it with the mouse and the keys."""

import shutil

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMenu

from gaitviewer.common.paths import cache_folder
from gaitviewer.gui import app, jobs
from gaitviewer.gui.main_window import MainWindow
from gaitviewer.pipeline.stages import analyze
from gaitviewer.synthetic.scene import Scene

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 240_000  # the first test of a run may have to wait for the kernels to compile


class User:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None
        self.launch()

    def launch(self):
        self.window = MainWindow()
        self.document, self.view, self.timeline = self.window.document, self.window.view, self.window.transport.timeline
        self.window.resize(1366, 720)
        self.window.show()
        self.focus()

    def focus(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def quit(self):
        for clip in self.document.clips:
            clip.save_problem, clip._last_saved = "", None
        self.window.exporting.runner.cancel()
        self.wait(self.window.close)
        assert jobs.stop_all(60)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def relaunch(self):
        self.quit()
        self.launch()

    def wait(self, until):
        self.qtbot.waitUntil(lambda: bool(until()), timeout=PATIENCE_MS)

    def settle(self):
        """Until no job is left, and no job's result starts another."""
        calm = 0
        while calm < 3:
            calm = calm + 1 if jobs.is_idle() else 0
            self.wait(jobs.is_idle)
            QApplication.processEvents()

    def open(self, *paths):
        self.window.files.open_paths(list(paths))
        self.settle()
        return self

    def press(self, *shortcuts, settle=True):
        for shortcut in shortcuts:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(shortcut))
            if settle:
                self.settle()

    def choose(self, title):
        """By its words in the menu bar, as a user finds it."""
        menus = self.window.menuBar().findChildren(QMenu)
        [action] = [action for menu in menus for action in menu.actions() if action.text() == title]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def click(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        [button] = [button for button in buttons if button.text() == text and button.isVisible()]
        QTest.mouseClick(button, LEFT)
        self.settle()

    def drag(self, widget, start, end, modifier=PLAIN, release=True):
        start, end = QPointF(start).toPoint(), QPointF(end).toPoint()
        QTest.mousePress(widget, LEFT, modifier, start)
        for place in ((start + end) / 2, end):
            QTest.mouseMove(widget, place)
        if release:
            QTest.mouseRelease(widget, LEFT, modifier, end)
            self.settle()

    def handle(self, key):
        return next(handle for handle in self.view.handles() if handle.key == key)

    def drag_handle(self, key, dx, dy, release=True):
        """By this much on screen. It gives the place in the picture that the handle was taken to."""
        start = self.view.place_of(self.handle(key))
        self.drag(self.view, start, start.toPoint() + QPoint(dx, dy), release=release)
        return self.view.viewport.to_picture(start + QPointF(dx, dy)).toTuple()

    def on_screen(self, point):
        return self.view.viewport.to_screen.map(QPointF(*point))

    def on_timeline(self, moment, y=30):
        return QPointF(self.timeline.scale.x(moment), y)

    def go_to(self, frame):
        QTest.mouseClick(self.timeline, LEFT, PLAIN, self.on_timeline(frame, 8).toPoint())
        self.settle()
        assert self.view.feed.frame == frame

    def will(self, act):
        """What to do with the next dialog."""

        def look():
            if dialog := QApplication.activeModalWidget():
                act(dialog)
                QTimer.singleShot(0, self.window, self.window.activateWindow)
            else:
                QTimer.singleShot(5, self.window, look)

        QTimer.singleShot(0, self.window, look)

    def will_type(self, text):
        def answer(dialog):
            field = dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)
            field.setText(str(text))
            QTest.keyClick(field, Qt.Key.Key_Return)

        self.will(answer)

    @property
    def fit(self):
        return self.document.walk.fit

    @property
    def steps(self):
        history = self.document.clip.history
        return [history.text(step) for step in range(history.index())]


@pytest.fixture
def user(qtbot):
    app.get_application()
    made = User(qtbot)
    yield made
    made.quit()


@pytest.fixture(scope="session")
def _analysed_once(filmed):
    analyze(filmed(Scene())[0])
    return cache_folder()


@pytest.fixture
def video(_analysed_once, walk_video):
    """The usual clip, already in the cache."""
    shutil.copytree(_analysed_once, cache_folder(), dirs_exist_ok=True)
    return walk_video


@pytest.fixture
def at_work(user, video):
    return user.open(video)
