"""The list of recent clips. It needs no window, so a command can take a clip off it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from gaitviewer.common.paths import data_folder

if TYPE_CHECKING:
    from PySide6.QtCore import QSettings

_KEY, _MOST = "window/recent", 10


def read_recent() -> list[Path]:
    if not _get_file().exists():
        return []
    return [Path(path) for path in _open_settings().value(_KEY, [], list)]  # type: ignore[attr-defined]


def store_recent(paths: Iterable[Path]) -> None:
    settings = _open_settings()
    settings.setValue(_KEY, list(dict.fromkeys(map(str, paths)))[:_MOST])
    settings.sync()


def forget_recent(clips: Iterable[Path]) -> None:
    """Take these off the list, since a file's name often names the person."""
    recent, unwanted = read_recent(), set(map(os.path.realpath, clips))
    if (kept := [path for path in recent if os.path.realpath(path) not in unwanted]) != recent:
        store_recent(kept)


def _get_file() -> Path:
    """Return the file in which `get_application` has Qt keep the window's settings."""
    return data_folder() / "gaitviewer" / "gaitviewer.ini"


def _open_settings() -> QSettings:
    from PySide6.QtCore import QSettings

    return QSettings(str(_get_file()), QSettings.Format.IniFormat)
