"""The window's light or dark theme: its palette, style sheet and icons."""

from dataclasses import asdict
from functools import cache
from string import Template
from typing import Literal, get_args

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from gaitviewer.charts.palette import DARK, LIGHT, Palette
from gaitviewer.common.paths import bundled

Mode = Literal["system", "light", "dark"]
_CHOICE = "window/theme"


class _Theme(QObject):
    changed = Signal()

    colours = DARK
    mode: Mode = "system"


@cache
def _theme() -> _Theme:
    return _Theme()


def colours() -> Palette:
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
    """A Material Design icon such as "play", in a colour named by its field of `Palette`."""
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
    app.setPalette(_make_qt_palette(theme.colours))
    resources = bundled("resources")
    sheet = Template((resources / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme.colours), resources=resources.as_posix()))
    theme.changed.emit()


def _make_qt_palette(chosen: Palette) -> QPalette:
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
