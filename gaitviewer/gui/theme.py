"""One restrained palette in light and dark. The legs' orange and blue stay apart for colour-blind eyes."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import Literal, get_args

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from gaitviewer.common.paths import bundled

Mode = Literal["system", "light", "dark"]
_CHOICE = "window/theme"


@dataclass(frozen=True)
class Colours:
    window: str  # behind the panels
    panel: str  # also the ground of plots
    raised: str  # buttons, fields, tracks
    hover: str
    line: str  # borders and grids
    text: str
    muted: str  # captions and axes
    faint: str  # what is switched off
    accent: str  # selection, the cursor, the main button
    on_accent: str
    selected: str  # the ground of a selected row
    left: str
    right: str
    trunk: str
    doubt: str
    good: str
    bad: str
    stage: str  # round the video
    series: tuple[str, ...]  # for curves that belong to no leg

    def of_side(self, side: str | None) -> str:
        return {"left": self.left, "right": self.right}.get(side or "", self.trunk)


DARK = Colours(
    window="#121418", panel="#1b1e24", raised="#272b33", hover="#323741", line="#30353e",
    text="#e6e8ec", muted="#9aa2b0", faint="#5f6672",
    accent="#3cc4ad", on_accent="#06231e", selected="#21403f",
    left="#ffa43b", right="#54b2ff", trunk="#c9ced8", doubt="#f2689f", good="#3cc4ad", bad="#ff7a70", stage="#0b0c0f",
    series=("#3cc4ad", "#b49bff", "#e3d360", "#f2689f", "#a7b0bf", "#8ed06c"),
)  # fmt: skip
LIGHT = Colours(
    window="#eceef2", panel="#ffffff", raised="#f1f3f6", hover="#e0e4ea", line="#d8dce3",
    text="#1c2129", muted="#5b6472", faint="#a3aab5",
    accent="#0b7d6d", on_accent="#ffffff", selected="#d8efea",
    left="#d96c00", right="#1473cc", trunk="#545c6a", doubt="#cc2f74", good="#0b7d6d", bad="#c4362b", stage="#16181d",
    series=("#0b8f7c", "#7454d6", "#9c8500", "#cc2f74", "#6b7483", "#4b9426"),
)  # fmt: skip


class _Theme(QObject):
    changed = Signal()

    colours = DARK
    mode: Mode = "system"


@cache
def _theme() -> _Theme:
    return _Theme()


def colours() -> Colours:
    return _theme().colours


def on_change(method: object) -> None:
    """Call this method of a QObject after each switch between light and dark, for as long as the object lives."""
    _theme().changed.connect(method)


def mode() -> Mode:
    return _theme().mode


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def icon(name: str, colour: str = "text") -> QIcon:
    """A Material Design icon such as "play", in a colour named by its field of `Colours`."""
    import qtawesome

    return qtawesome.icon(f"mdi6.{name}", color=getattr(colours(), colour), color_disabled=colours().faint)


def set_icon(target: QAction | QAbstractButton, name: str, colour: str = "text") -> None:
    """Give an icon that follows the theme."""
    keeper = target.findChild(_IconKeeper, options=Qt.FindChildOption.FindDirectChildrenOnly) or _IconKeeper(target)
    keeper.name, keeper.colour = name, colour
    keeper.repaint()


class _IconKeeper(QObject):
    name, colour = "", "text"

    def __init__(self, target: QAction | QAbstractButton) -> None:
        super().__init__(target)
        on_change(self.repaint)

    def repaint(self) -> None:
        target = self.parent()
        assert isinstance(target, QAction | QAbstractButton)
        target.setIcon(icon(self.name, self.colour))


def choose(wanted: Mode) -> None:
    """Use this from now on."""
    QSettings().setValue(_CHOICE, wanted)
    apply(wanted)


def restore() -> None:
    """As the user last chose, following the system's own switch unless they chose otherwise."""
    apply(next((known for known in get_args(Mode) if known == QSettings().value(_CHOICE)), "system"))
    QApplication.styleHints().colorSchemeChanged.connect(lambda: apply(mode()))


def apply(wanted: Mode) -> None:
    """Style the whole application."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = wanted == "dark" or (wanted == "system" and app.styleHints().colorScheme() != Qt.ColorScheme.Light)
    theme = _theme()
    theme.mode, theme.colours = wanted, DARK if dark else LIGHT
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(_palette(theme.colours))
    resources = bundled("resources")
    sheet = Template((resources / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme.colours), resources=resources.as_posix()))
    theme.changed.emit()


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.raised), QColor(chosen.panel))
    texts = (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for colour, roles in (
        (chosen.text, texts),
        (chosen.panel, (role.Window, role.Base)),
        (chosen.raised, (role.Button, role.AlternateBase, role.ToolTipBase)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.selected, (role.Highlight,)),
        (chosen.accent, (role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
