"""The main window: it makes the parts, and joins them to each other and to the menus."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QListView,
    QMainWindow,
    QMenu,
    QStackedWidget,
    QTabBar,
    QTableView,
    QTabWidget,
    QWidget,
)

from gaitviewer.gui.actions import Actions, ActionSpec, fill_menus
from gaitviewer.gui.arrangement import Arrangement
from gaitviewer.gui.clip_list import ClipList
from gaitviewer.gui.dialogs import confirm
from gaitviewer.gui.document import Document
from gaitviewer.gui.exporter import Exporter
from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.gui.measures.panel import MeasuresPanel
from gaitviewer.gui.menus.annotation_menu import AnnotationMenu
from gaitviewer.gui.menus.correction_menu import CorrectionMenu
from gaitviewer.gui.menus.file_menu import FileMenu
from gaitviewer.gui.menus.help_menu import HelpMenu
from gaitviewer.gui.menus.measurement_menu import MeasurementMenu
from gaitviewer.gui.menus.view_menu import declare_go_actions, declare_view_actions
from gaitviewer.gui.network import NetworkInstaller
from gaitviewer.gui.notices import Notices
from gaitviewer.gui.open_clip import name_clips
from gaitviewer.gui.picture.stance_tool import StanceTool
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.playback import Player
from gaitviewer.gui.plots.curves import CurvesPanel
from gaitviewer.gui.plots.sopf import SopfPanel
from gaitviewer.gui.presentation import Presentation
from gaitviewer.gui.samples import Samples
from gaitviewer.gui.stance_panel import StancePanel
from gaitviewer.gui.status import Status
from gaitviewer.gui.study.menu import StudyMenu
from gaitviewer.gui.timeline.transport import Transport
from gaitviewer.gui.video_panel import VideoPanel
from gaitviewer.gui.warm_up import WarmUp
from gaitviewer.gui.welcome import Welcome

if TYPE_CHECKING:
    from gaitviewer.gui.compare.window import CompareWindow
    from gaitviewer.gui.experiments.window import ExperimentsWindow
    from gaitviewer.gui.live.window import LiveWindow

# Actions by id. In a context menu, "|" is a line.
_TOOLBAR = (
    "edit.undo edit.redo",
    "edit.correct_fit edit.pin edit.swap edit.exclude go.next_doubt",
    "view.layer_1 view.layer_2 view.layer_3 view.layer_4 view.layer_5 view.layer_6 annotate.toggle",
    "view.follow view.whole view.video_only",
    "walk.compare file.export",
)
_WITH_TEXT = ("edit.correct_fit", "file.export")
_PICTURE_MENU = (
    "edit.correct_fit edit.pin edit.unpin edit.swap edit.swap_onwards | "
    "walk.mark clip.scale_line | "
    "annotate.toggle annotate.remove annotate.copy_frame annotate.save_frame | view.follow view.whole"
)
_TIMELINE_MENU = (
    "edit.unpin edit.exclude | walk.trim_start walk.trim_end walk.split walk.delete | walk.events.delete "
    "walk.events.add_left_heel_strike walk.events.add_left_toe_off "
    "walk.events.add_right_heel_strike walk.events.add_right_toe_off"
)
_LIST_MENU = "study.label study.compare | clip.reviewed clip.analyse | file.close file.close_all"
_MOVING = {Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown}
_OWN_KEYS = {  # that a control with the focus keeps from the window's shortcuts
    QAbstractButton: {Qt.Key.Key_Space},
    QTabBar: _MOVING,
    QAbstractSlider: _MOVING,
    QTableView: _MOVING,
    QListView: {Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_Delete, Qt.Key.Key_Backspace},
}
_RETRY_MS = 50


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(self)
        self.commands, self.files, self.warming = Actions(self), FileMenu(document, self), WarmUp(document)
        self.view, self.network = PictureView(document), NetworkInstaller(document, self)
        self.player = Player(document, lambda: self.view.feed.is_current)
        self.correcting = CorrectionMenu(document, self.view, self.player)
        self.annotating, self.stance = AnnotationMenu(document, self.view, self.player), StancePanel(document)
        self.notices = Notices(document, self.network, self.correcting.mark_walk)
        self.exporting = Exporter(document, self, self.notices.news)
        self.clip_list, self.video_panel = ClipList(document), VideoPanel(document, self.view, self.notices)
        self.transport, self.status = Transport(document, self.player), Status(document)
        self.measures, self.identify = MeasuresPanel(document), IdentifyPanel(document)
        self.curves, self.sopf = CurvesPanel(document), SopfPanel(document)
        self.study = StudyMenu(document, self.files, self)
        self.samples = Samples(document, self.identify, self.player)
        self.welcome = Welcome(self.files, self.samples.demonstrate, self.identify.live_asked.emit)
        self._lay_out()
        self._declare_actions()
        self._connect_signals()

    @cached_property
    def comparison(self) -> "CompareWindow":
        from gaitviewer.gui.compare.window import CompareWindow

        return CompareWindow(self.document, self)

    @cached_property
    def experiments(self) -> "ExperimentsWindow":
        from gaitviewer.gui.experiments.window import ExperimentsWindow

        return ExperimentsWindow(self.document, self)

    @cached_property
    def live(self) -> "LiveWindow":
        from gaitviewer.gui.live.window import LiveWindow

        return LiveWindow(self.document, self.identify, self.samples, self)

    @cached_property
    def presentation(self) -> Presentation:
        return Presentation(self.identify)

    def show_experiments(self, source: Path | None = None) -> None:
        self.experiments.show()
        self.experiments.activateWindow()
        if source:
            self.experiments.choose(source)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _list_dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a file manager deletes what it thinks has been moved
        self.files.open_paths(_list_dropped_paths(event.mimeData()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._focus_keeps_key(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.view.back_out():
            self.arrangement.stop_presenting()
            self.document.select_span(None)
            self.view.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        if self.identify.gallery.changes.busy:  # short, and confirmed to the user already
            QTimer.singleShot(_RETRY_MS, self, self.close)
            return
        unfinished = self.exporting.runner.busy or self.identify.gallery.batches.busy
        question = "Stop the work that is under way?", "Files and people that are done are kept.", "Stop and quit"
        if self.files.may_drop(self.document.clips) and (not unfinished or confirm(self, *question)):
            self.arrangement.remember()
            self.document.close_all()
            for other in self.findChildren(QWidget, options=Qt.FindChildOption.FindChildrenRecursively):
                if other.isWindow():
                    other.close()
            event.accept()

    def _lay_out(self) -> None:
        self.side, self._pages = QTabWidget(), QStackedWidget()
        self.side.addTab(self.measures, "Measures")
        self.side.addTab(self.identify, "Identify")
        self.side.setAutoFillBackground(True)
        self.side.tabBar().setAccessibleName("Side panels")
        self.arrangement = Arrangement(
            self.clip_list, self.video_panel, self.side, self.transport, self.curves, self.sopf, self.stance
        )
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.arrangement)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.status.watch(self.exporting.runner, "Exporting…")
        self.setWindowTitle("gaitviewer")
        self.setAcceptDrops(True)
        self.arrangement.restore()

    def _declare_actions(self) -> None:
        document, commands = self.document, self.commands
        self.helping = HelpMenu(document, commands, self)
        commands.add(self.files.action_specs())
        commands.add([*self.correcting.action_specs(), *MeasurementMenu(document, self.view, self).action_specs()])
        commands.add(self.annotating.action_specs())
        commands.add(declare_view_actions(document, self.view, self.transport.timeline))
        commands.add([*declare_go_actions(document, self.player, self.clip_list, self), *self.identify.action_specs()])
        commands.add([*self._declare_window_actions(), *self.samples.action_specs(), *self.helping.action_specs()])
        commands.add(self.study.action_specs())
        menus = fill_menus(self.menuBar(), commands)
        recent = QMenu("Open recent", self)
        recent.aboutToShow.connect(lambda: self.files.list_recent(recent))
        menus["file"].insertMenu(menus["file"].actions()[2], recent)
        groups = [[commands[action_id] for action_id in group.split()] for group in _TOOLBAR]
        self.video_panel.fill_toolbar(groups, [commands[action_id] for action_id in _WITH_TEXT])
        self._add_context_menu(self.view, _PICTURE_MENU)
        self._add_context_menu(self.transport, _TIMELINE_MENU)
        self._add_context_menu(self.clip_list, _LIST_MENU)

    def _declare_window_actions(self) -> list[ActionSpec]:
        document = self.document

        def has_walk() -> bool:
            return document.walk is not None

        def is_in(layout: str) -> bool:
            return self.arrangement.current == layout

        def has_footage() -> bool:
            return document.corrections is not None

        exporting, layout, compare = self.exporting, self.arrangement, lambda: self.comparison.compare()
        return [
            ActionSpec("file.export", "Export…", exporting.ask, "Ctrl+E", "export-variant", enabled=has_walk),
            ActionSpec(
                "file.report", "Save a report…", exporting.save_report, "Ctrl+P", "file-chart-outline", enabled=has_walk
            ),
            ActionSpec("file.network", "Person network…", self.network.explain),
            ActionSpec("file.clear_cache", "Clear the cache…", self.helping.clear_cache),
            ActionSpec("file.quit", "Quit", self.close, "Ctrl+Q"),
            *(
                ActionSpec(f"view.layout_{name}", title, run, key, enabled=has_footage, checked=partial(is_in, name))
                for name, title, run, key in (
                    ("inspect", "Layout for inspecting", partial(layout.choose, "inspect"), "F2"),
                    ("measure", "Layout for measuring", self._lay_out_for_measuring, "F3"),
                    ("present", "Layout for presenting", self._toggle_presenting, "F5"),
                )
            ),
            ActionSpec(
                "view.video_only",
                "Video only",
                lambda: layout.set_video_only(not layout.video_only),
                "V",
                "arrow-expand-all",
                checked=lambda: layout.video_only,
            ),
            ActionSpec("view.reset_layout", "Reset the layout", self.arrangement.reset),
            ActionSpec("walk.compare", "Compare walks…", compare, "Ctrl+D", "compare", enabled=has_walk),
            ActionSpec(
                "clip.reviewed",
                "Reviewed",
                self.clip_list.toggle_reviewed,
                "R",
                enabled=has_footage,
                checked=lambda: bool(document.clip and document.clip.reviewed),
            ),
            ActionSpec("clip.analyse", "Analyse again", document.analyse_again, enabled=has_footage),
            ActionSpec("gallery.experiments", "Experiments…", self.show_experiments, icon="flask-outline"),
        ]

    def _connect_signals(self) -> None:
        self.identify.gallery.removed.connect(lambda *_: self.files.recent_changed.emit())
        document, gallery = self.document, self.identify.gallery
        self.clip_list.label_button.clicked.connect(self.study.ask_labels)
        self.view.touched.connect(self.player.pause)
        self.view.tool_changed.connect(self._follow_tool)
        self.arrangement.changed.connect(self._follow_layout)
        self.identify.state_changed.connect(self._keep_presenting)
        self.player.changed.connect(lambda: self.view.set_playing(self.player.playing))
        self.warming.compiling.connect(self.status.compiling.setVisible)
        self.files.gallery_given.connect(lambda path: gallery.open(path, then=lambda: self._reveal(self.identify)))
        self.identify.live_asked.connect(lambda: self.live.begin())
        self.files.manifest_given.connect(self.show_experiments)
        document.reveal.connect(self._reveal)
        document.problem.connect(self._show_workspace)
        document.clip_changed.connect(self._follow_clip)
        for changed in (
            *(document.clips_changed, document.clip_changed, document.walk_changed, document.frame_changed),
            *(self.player.changed, self.view.tool_changed, self.view.viewport_changed, gallery.changed),
            document.span_changed,
        ):
            changed.connect(self.commands.refresh)
        document.history.indexChanged.connect(self._name_history)

    def _add_context_menu(self, widget: QWidget, action_ids: str) -> None:
        def pop_up(place: QPoint) -> None:
            menu = QMenu(widget)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for action_id in action_ids.split():
                menu.addSeparator() if action_id == "|" else menu.addAction(self.commands[action_id])
            menu.popup(widget.mapToGlobal(place))

        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(pop_up)

    def _focus_keeps_key(self, event: QEvent) -> bool:
        focused = self.focusWidget()
        if not isinstance(event, QKeyEvent) or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        return any(isinstance(focused, kind) and event.key() in keys for kind, keys in _OWN_KEYS.items())

    def _name_history(self) -> None:
        history = self.document.history
        self.commands["edit.undo"].setText(f"Undo: {history.undoText()}".removesuffix(": "))
        self.commands["edit.redo"].setText(f"Redo: {history.redoText()}".removesuffix(": "))
        self.commands.refresh()

    def _lay_out_for_measuring(self) -> None:
        self.arrangement.choose("measure")
        self.side.setCurrentWidget(self.measures)

    def _toggle_presenting(self) -> None:
        if self.arrangement.current == "present":
            self.arrangement.stop_presenting()
        else:
            self.view.put_tool_away()
            self.arrangement.present(None)
            self._keep_presenting()

    def _keep_presenting(self) -> None:
        """Show the name beside the video if there is anyone to name."""
        if self.arrangement.current == "present":
            self.arrangement.present(self.presentation if self.identify.gallery.people else None)

    def _follow_layout(self) -> None:
        presenting = self.arrangement.current == "present"
        self.menuBar().setVisible(not presenting)
        self.status.setVisible(not presenting)
        self.video_panel.set_presenting(presenting)
        self.commands.refresh()

    def _follow_tool(self) -> None:
        tool = self.view.tool if isinstance(self.view.tool, StanceTool) else None
        self.stance.attach(tool)
        if tool:
            self.arrangement.stop_presenting()
            tool.explaining_changed.connect(self._show_stance)
        self._show_stance()

    def _show_stance(self) -> None:
        self.arrangement.show_stance(bool(self.stance.tool and self.stance.tool.explains))

    def _follow_clip(self) -> None:
        clip = self.document.clip
        self.setWindowTitle(f"{name_clips(self.document.clips)[clip]} – gaitviewer" if clip else "gaitviewer")
        if clip is None:
            self.arrangement.stop_presenting()
            self._pages.setCurrentWidget(self.welcome)
        else:
            self._show_workspace()

    def _show_workspace(self) -> None:
        if self._pages.currentWidget() is self.welcome:
            self._pages.setCurrentWidget(self.arrangement)
            self.view.setFocus()

    def _reveal(self, panel: QWidget | None) -> None:
        self._show_workspace()
        if panel is None:
            self.raise_()
            self.activateWindow()
        else:
            self.side.setCurrentWidget(panel)
            if not (panel is self.identify and self.arrangement.current == "present" and self.identify.gallery.people):
                self.arrangement.open_side()


def _list_dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
