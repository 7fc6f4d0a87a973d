"""Where the app's own files live."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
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


def place_kernel_cache() -> None:
    """Tell numba where to keep compiled kernels if the installation is read-only. Without any place, it fails."""
    if os.access(_PACKAGE, os.W_OK) or os.environ.get("NUMBA_CACHE_DIR"):
        return
    folder = cache_folder() / "kernels"
    with suppress(OSError):
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="gaitviewer-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)  # a batch's workers inherit it
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()
