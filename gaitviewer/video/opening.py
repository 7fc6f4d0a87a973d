"""From a path to a clip."""

from os import PathLike
from pathlib import Path

import av
import numpy as np

from gaitviewer.errors import GaitviewerError
from gaitviewer.video.clip import Clip
from gaitviewer.video.folder_clip import FOLDER_FPS, FolderClip, list_frame_files
from gaitviewer.video.limits import MAX_FPS, MIN_FPS
from gaitviewer.video.mask_video import open_file
from gaitviewer.video.memory_clip import MemoryClip, find_in_memory

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".ts"),
    *(".mpg", ".mpeg", ".dv", ".wmv", ".flv", ".3gp", ".ogv", ".gif"),
)
# In dim light a phone films more slowly than it says it does, but not at these rates and by this much.
_LEAST_SLOW_MOTION_FPS, _LEAST_SLOWING = 100, 3
_LEAST_SPEEDING = 1.4  # a time-lapse plays at least this much faster than it was filmed; 24 against 30 is none
_INTERVAL_SLACK = 0.4  # of the usual interval: more than timestamps are rounded by, less than a dropped frame


def open_clip(path: str | PathLike[str], fps: float | None = None) -> Clip:
    """Open a video file or a folder of frames. `fps` is the rate at which it was filmed, if the file does not say."""
    path = Path(path)
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise GaitviewerError(f"{path}: A frame rate of {fps:g} is not between {MIN_FPS} and {MAX_FPS} frames/s.")
    try:
        clip = _open(path)
    except FileNotFoundError as error:
        raise GaitviewerError(f"{path}: There is no such file or folder.") from error
    except PermissionError as error:
        raise GaitviewerError(f"{path}: There is no permission to read it.") from error
    except (av.FFmpegError, OSError) as error:
        raise GaitviewerError(
            f"{path}: The file cannot be decoded; it is damaged, unfinished or not a video ({error.strerror})."
        ) from error
    if fps is not None:
        clip.rate_from, clip.stretch = "user", measure_frame_rate(clip) / fps
    elif path.is_dir() or path.suffix.lower() == ".gif":
        clip.rate_from = "assumed"
    if fps is None and clip.filmed_fps and (effect := _name_effect(clip, clip.filmed_fps)):
        fps = clip.filmed_fps
        if fps < MIN_FPS:
            raise GaitviewerError(f"{path}: It is a time-lapse of one picture in {1 / fps:g} s, which shows no steps.")
        clip.notes += (f"The file says that it is {effect}, so times are those of its true {fps:g} frames/s.",)
    if fps is not None:
        clip.times_s = clip.times_s * measure_frame_rate(clip) / fps
    elif path.is_dir():
        clip.notes += (f"A folder states no frame rate, so {FOLDER_FPS:g} frames/s is assumed.",)
    elif path.suffix.lower() == ".gif":
        clip.notes += (f"A GIF keeps time only roughly, so its {measure_frame_rate(clip):.3g} frames/s is assumed.",)
    return clip


def measure_frame_rate(clip: Clip) -> float:
    """Return the usual rate: dropped frames do not lower it, and rounded timestamps average out."""
    intervals_s = np.diff(clip.times_s)
    usual_s = np.quantile(intervals_s, 0.5, method="lower")
    return float(1 / intervals_s[np.abs(intervals_s - usual_s) < _INTERVAL_SLACK * usual_s].mean())


def is_clip(path: Path) -> bool:
    """Return whether a path is a video or a folder of frames, judged by names alone."""
    if path.is_dir():
        return len(list_frame_files(path)) > 1
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


def _name_effect(clip: Clip, filmed_fps: float) -> str | None:
    """Return what a clip is that plays at another rate than it was filmed at."""
    played_fps = measure_frame_rate(clip)
    if filmed_fps >= max(_LEAST_SLOWING * played_fps, _LEAST_SLOW_MOTION_FPS):
        return "slow motion"
    return "a time-lapse" if played_fps >= _LEAST_SPEEDING * filmed_fps else None


def _open(path: Path) -> Clip:
    if footage := find_in_memory(path):
        return MemoryClip(footage)
    if path.is_dir():
        if not is_clip(path) and (inside := next(filter(is_clip, sorted(path.iterdir())), None)):
            raise GaitviewerError(f"{path}: The folder holds clips, not frames. Give those instead, such as {inside}.")
        return FolderClip(path)
    if not path.stat().st_size:  # pipes and devices too, on which reading would wait for ever
        raise GaitviewerError(f"{path}: The file is empty.")
    return open_file(path)
