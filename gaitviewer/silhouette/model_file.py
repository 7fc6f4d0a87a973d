"""The person network's file: where it is kept, and its download, which is the app's only use of the internet."""

import importlib.util
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from gaitviewer.common.paths import data_folder
from gaitviewer.common.progress import Progress, silent
from gaitviewer.errors import GaitviewerError

NAME = "MediaPipe Pose Landmarker (full), by Google"
LICENCE = "Apache-2.0"
SIZE_MB = 9.4
URL = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/pose_landmarker_full/float16/1/"
    "pose_landmarker_full.task"
)
SHA256 = "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1"

_PARTS = ("pose_detector.tflite", "pose_landmarks_detector.tflite")
_LARGEST_PART_BYTES = 100e6  # the heaviest published variant has 28 MB
_TIMEOUT_S = 20


def network_supported() -> bool:
    """Return whether the network's runtime exists for this kind of computer."""
    return importlib.util.find_spec("ai_edge_litert") is not None


def model_path() -> Path:
    """Return where the file is, or will be. `GAITVIEWER_MODEL` names another."""
    return Path(os.environ.get("GAITVIEWER_MODEL") or _get_own_path())


def network_installed() -> bool:
    """Return whether the file is there and can be run."""
    return model_path().is_file() and network_supported()


def download_model(progress: Progress = silent, url: str = URL, sha256: str = SHA256) -> Path:
    """Download the file and return its path. Nothing is kept unless it arrives whole, with the right hash."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_ProgressAdapter(progress), timeout=_TIMEOUT_S, chunk_size=65536)
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", _get_own_path().name, data_folder(), downloader=downloader))
    except OSError as error:  # first, since what `requests` raises for a bad proxy is a ValueError too
        cause = error.strerror or type(error).__name__
        if isinstance(error, ValueError) and "SOCKS" in str(error):
            cause = "a SOCKS proxy is set, which needs `pip install pysocks`"
        raise GaitviewerError(
            f"{url}: The download failed ({cause}). Try again, or fetch the file in a browser and choose it here."
        ) from error
    except ValueError as error:
        raise GaitviewerError(f"{url}: The download is not the expected file (its SHA-256 differs).") from error


def store_model(file: Path) -> Path:
    """Copy a file into the network's place, atomically, and return that path."""
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data_folder()) as drafts:
            return Path(shutil.copyfile(file, Path(drafts) / "model")).replace(_get_own_path())
    except OSError as error:
        raise GaitviewerError(f"{_get_own_path()}: The file cannot be written ({error.strerror}).") from error


def remove_model() -> None:
    _get_own_path().unlink(missing_ok=True)


def read_parts(file: Path) -> tuple[bytes, bytes]:
    """Return the detector and the landmark network."""
    try:
        with zipfile.ZipFile(file) as archive:
            if any(archive.getinfo(part).file_size > _LARGEST_PART_BYTES for part in _PARTS):
                raise build_format_error(file)
            return archive.read(_PARTS[0]), archive.read(_PARTS[1])
    except OSError as error:
        raise GaitviewerError(f"{file}: The person network cannot be read ({error.strerror}).") from error
    except (zipfile.BadZipFile, KeyError, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise build_format_error(file) from error


def build_format_error(file: Path) -> GaitviewerError:
    return GaitviewerError(f"{file}: The file is not the person network ({_get_own_path().name}), or it is damaged.")


def _get_own_path() -> Path:
    return data_folder() / "pose_landmarker_full.task"


class _ProgressAdapter:
    """A progress callback in the shape that pooch expects."""

    def __init__(self, progress: Progress) -> None:
        self.total = 0
        self._received = 0
        self._progress = progress

    def update(self, count: int) -> None:
        self._received += count
        self._progress(min(self._received / (self.total or SIZE_MB * 1e6), 1), "Downloading the person network")

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        """The callback has nothing to close."""
