"""Loading the pipeline while the user is still choosing a clip, so that no first use of it makes them wait."""

import gc
import threading
import time
from importlib import import_module

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from gaitviewer.common.progress import Progress
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner, get_relay
from gaitviewer.settings import Settings
from gaitviewer.synthetic import sample

_AFTER_FIRST_PAINT_MS = 150
_QUIET_MS = 3000  # without a compilation, after which they are taken to be over
_GIVE_WAY_S = 0.1


def _draw_a_chart(_: object) -> None:
    """Draw a chart unseen, to load the fonts and drawing code that only the window's thread may load."""
    import numpy as np

    from gaitviewer.charts.chart import Axis, Chart, Line
    from gaitviewer.gui.plots.view import ChartView

    ramp = np.arange(-10.0, 100)
    view = ChartView(Chart("Knee flexion", Axis(unit=" s"), Axis("c1", "°"), [Line(ramp, ramp, "left")]))
    view.resize(300, 160)
    view.grab()
    view.deleteLater()


class WarmUp(QObject):
    compiling = Signal(bool)  # only on the first launch after an installation

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.runner, self._document = Runner(self), document
        self._analysing = threading.Event()
        self._depth = 0
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(lambda: self.compiling.emit(False))
        document.clips_changed.connect(self._follow)

    def start(self) -> None:
        # A fault in the sample's analysis is no news to the user; their own clip will report its own.
        QTimer.singleShot(
            _AFTER_FIRST_PAINT_MS, self, lambda: self.runner.run(self._warm, _draw_a_chart, lambda problem: None)
        )

    def _follow(self) -> None:
        analysing = any(clip.state == "analysing" for clip in self._document.clips)
        (self._analysing.set if analysing else self._analysing.clear)()

    def _warm(self, progress: Progress) -> None:
        def give_way(fraction: float, doing: str) -> None:
            progress(fraction, doing)
            while self._analysing.is_set():
                time.sleep(_GIVE_WAY_S)
                progress(fraction, doing)

        self._listen()
        from gaitviewer import editing
        from gaitviewer.corrections.entries import NO_CORRECTIONS
        from gaitviewer.pipeline.stages import analyze, revise

        for module in ("filelock", "gaitviewer.video.browser", "gaitviewer.gui.plots.view"):
            import_module(module)
        give_way(0, "")
        analysis = analyze(sample.PROBE, Settings(use_cache=False), NO_CORRECTIONS, give_way)
        for walk in analysis.walks:
            frame = walk.fit.stance_frame
            figure = editing.snap(walk, frame, walk.fit.figure(frame))
            revise(analysis, editing.pin(NO_CORRECTIONS, walk, frame, figure), give_way)
            assert len(walk.distributions)
        del analysis
        gc.freeze()  # the kernels' many objects stay for good

    def _listen(self) -> None:
        """Count compilations. Numba announces each, and stays silent when it loads the result of an earlier one."""
        import numba  # never a part of it first, which breaks it if another thread is importing it too

        def tell(change: int) -> None:
            get_relay().posted.emit(lambda: self._count(change) if isValid(self) else None)

        class Listener(numba.core.event.Listener):
            def on_start(self, happened: object) -> None:
                tell(1)

            def on_end(self, happened: object) -> None:
                tell(-1)

        numba.core.event.register("numba:compile", Listener())

    def _count(self, change: int) -> None:
        self._depth = max(self._depth + change, 0)
        self.compiling.emit(True)
        if self._depth:
            self._quiet.stop()
        else:
            self._quiet.start()
