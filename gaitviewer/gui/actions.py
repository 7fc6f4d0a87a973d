"""Actions are declared once, as data. Menus, toolbars and the list of keys are built from the declarations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from gaitviewer.gui import theme

# In order, with `&` before the letter that opens each.
MENUS = {
    "file": "&File",
    "edit": "&Edit",
    "view": "&View",
    "go": "G&o",
    "annotate": "&Annotate",
    "walk": "&Walk",
    "clip": "&Clip",
    "study": "&Study",
    "gallery": "&Gallery",
    "help": "&Help",
}
_SUBMENUS = {"view.theme": "Theme", "walk.events": "Events"}
_GROUP_STARTS = {  # the actions that have a line above them in their menu
    *("clip.empty_scene", "clip.fps", "clip.reviewed", "edit.correct_fit", "edit.reset_walk", "edit.start_range"),
    *("edit.swap", "file.close", "file.export", "file.network", "file.quit", "gallery.experiments"),
    *("gallery.identify", "gallery.live", "go.next_doubt", "go.next_frame", "go.next_walk", "help.keys"),
    *("view.theme.system", "view.zoom_in", "walk.compare", "walk.events.add_left_heel_strike", "walk.events.earlier"),
    *(
        "walk.events.next",
        "annotate.angle",
        "annotate.next",
        "annotate.copy_frame",
        "view.layout_inspect",
        "study.open",
    ),
    "gallery.check",
}


@dataclass(frozen=True)
class ActionSpec:
    """An action's declaration. A panel offers these from an `action_specs()` method."""

    id: str  # such as "edit.undo" or "view.theme.dark"; it begins with a key of `MENUS`, and outlives any rewording
    title: str
    run: Callable[[], object]
    keys: str = ""  # such as "Ctrl+E"; alternatives are separated by "; "
    icon: str = ""
    tip: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None

    @property
    def starts_group(self) -> bool:
        return self.id in _GROUP_STARTS


class Actions:
    """The window's actions by id."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._by_id: dict[str, tuple[ActionSpec, QAction]] = {}

    def __getitem__(self, action_id: str) -> QAction:
        return self._by_id[action_id][1]

    def __iter__(self) -> Iterator[tuple[ActionSpec, QAction]]:
        return iter(self._by_id.values())

    def add(self, specs: Iterable[ActionSpec]) -> None:
        for spec in specs:
            assert spec.id not in self._by_id, f"{spec.id} is declared twice"
            self._by_id[spec.id] = spec, self._make(spec)
        self.refresh()

    def refresh(self) -> None:
        for spec, action in self:
            if spec.enabled:
                action.setEnabled(spec.enabled())
            if spec.checked:
                action.setChecked(spec.checked())

    def _make(self, spec: ActionSpec) -> QAction:
        action = QAction(spec.title, self._window)
        action.setShortcuts(QKeySequence.listFromString(spec.keys) if spec.keys else [])
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(spec.title.rstrip("…") + (f"  ({keys})" if keys else "") + (spec.tip and f"\n{spec.tip}"))
        action.setCheckable(spec.checked is not None)
        action.setIconVisibleInMenu(spec.checked is None)
        if spec.icon:
            theme.set_icon(action, spec.icon)
        action.triggered.connect(lambda: self._run(spec))
        self._window.addAction(action)
        return action

    def _run(self, spec: ActionSpec) -> None:
        try:
            spec.run()
        finally:
            self.refresh()


def fill_menus(bar: QMenuBar, actions: Actions) -> dict[str, QMenu]:
    """Put each action in the menu that its id names, and return the menus by id."""
    menus = {menu_id: bar.addMenu(title) for menu_id, title in MENUS.items()}
    for spec, action in actions:
        top, menu_id = spec.id.partition(".")[0], spec.id.rpartition(".")[0]
        if spec.starts_group:
            menus.get(menu_id, menus[top]).addSeparator()
        if menu_id not in menus:
            menus[menu_id] = menus[top].addMenu(_SUBMENUS[menu_id])
        menus[menu_id].addAction(action)
    return menus
