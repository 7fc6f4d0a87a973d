"""Where the app's own files live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent.parent


def bundled(folder: str) -> Path:
    """`resources` or `sample_data`: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


def data_folder() -> Path:
    """For what must be kept. `GAITVIEWER_HOME` moves it and the cache."""
    home = os.environ.get("GAITVIEWER_HOME")
    return Path(home) / "data" if home else platformdirs.user_data_path("gaitviewer", appauthor=False)


def cache_folder() -> Path:
    """For what can be computed again."""
    home = os.environ.get("GAITVIEWER_HOME")
    return Path(home) / "cache" if home else platformdirs.user_cache_path("gaitviewer", appauthor=False)
