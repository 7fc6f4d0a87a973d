"""The formats, and the export of a clip to them. A new format is a module with a writer, and a line in `FORMATS`."""

import pkgutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.file_names import choose_names, find_numbered_files, sanitize_name
from gaitviewer.storage.atomic import atomic_write

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis


class Format(NamedTuple):
    label: str
    description: str
    pattern: str  # of the path in the output folder; with {walk} in it, each walk gets a file of its own
    writer: str  # "module:function" taking (analysis, path, progress); imported on first use, as some are slow to load


FORMATS = {
    "json": Format("Measures (JSON)", "Events, measures and how they were obtained", "{name}.json", "record:write"),
    "csv": Format("Frames (CSV)", "Joints and angles in every frame", "{name}.csv", "tables:write_frames"),
    "strides": Format("Strides (CSV)", "Every measure of every stride", "{name}.strides.csv", "tables:write_strides"),
    "events": Format("Events (CSV)", "Heel strikes and toe-offs", "{name}.events.csv", "tables:write_events"),
    "cycles": Format("Cycle curves (CSV)", "Angles over each stride", "{name}.cycles.csv", "tables:write_cycles"),
    "signals": Format("Signals (CSV)", "The four signals and their DFT", "{name}.signals.csv", "tables:write_signals"),
    "sopf": Format("SoPF trace (CSV)", "SoPF coordinates of every frame", "{name}.sopf.csv", "tables:write_sopf"),
    "trc": Format("OpenSim markers (TRC)", "Joints in metres; needs a scale", "{name}{walk}.trc", "opensim:write_trc"),
    "mot": Format("OpenSim motion (MOT)", "Angles for gait10dof18musc", "{name}{walk}.mot", "opensim:write_mot"),
    "dlc": Format("DeepLabCut (CSV)", "Joints for pose tools", "{name}.dlc.csv", "deeplabcut:write"),
    "video": Format("Overlay video (MP4)", "The clip with the body drawn on it", "{name}.overlay.mp4", "movie:write"),
    "anonymous": Format(
        "Silhouette video (MP4)", "The overlay with no face", "{name}.anonymous.mp4", "movie:write_masks"
    ),
    "silhouettes": Format("Silhouettes (PNG)", "In OpenGait's folder layout", "silhouettes/{name}", "opengait:write"),
    "png": Format("Plots (PNG)", "Each walk's curves as a picture", "{name}{walk}.png", "plots:write_png"),
    "svg": Format("Plots (SVG)", "Each walk's curves as a drawing", "{name}{walk}.svg", "plots:write_svg"),
    "pdf": Format("Report (PDF)", "Key frames, curves and measures", "{name}{walk}.pdf", "report:write"),
}


def export_results(
    analysis: "ClipAnalysis",
    formats: Iterable[str],
    folder: str | PathLike[str],
    name: str | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a clip's results and return their paths. If a format fails, the others are written before that is raised.

    Args:
        analysis: What `analyze` or `revise` returned.
        formats: Keys of `FORMATS`, such as "json", "csv" and "pdf".
        folder: Where the files go. It is made if need be.
        name: The files' stem. Without it, one is chosen that overwrites only this clip's own earlier export.
        progress: Called with the fraction done and a few words.
    """
    analysis.require_walks()
    chosen = list(dict.fromkeys(formats))
    wanted = get_patterns(chosen)
    name = sanitize_name(name) if name else choose_names([analysis.path], Path(folder), wanted)[analysis.path]
    jobs = [(key, *job) for key in chosen for job in _plan_files(analysis, FORMATS[key].pattern, name)]
    failures = []
    for number, (key, part, file) in enumerate(jobs):
        share = scale_progress(progress, number / len(jobs), (number + 1) / len(jobs))
        share(0, f"Writing {file}")
        try:
            write_as(key, part, Path(folder, file), share)
        except GaitviewerError as error:
            failures.append(str(error))
    if failures:
        raise GaitviewerError("\n".join(dict.fromkeys(failures)))
    written = [Path(folder, file) for _, _, file in jobs]
    _remove_outdated(Path(folder), wanted, name, written)
    return written


def write_as(key: str, analysis: "ClipAnalysis", path: Path, progress: Progress = silent) -> None:
    """Write one format to exactly this path. A format with a file for each walk takes the first."""
    for what, source in _list_inputs(analysis):
        if source.resolve().is_relative_to(path.resolve()) or (
            path.exists() and source.exists() and path.samefile(source)
        ):
            raise GaitviewerError(f"{path} is {what}, so it was not overwritten.")
    with (atomic_write if Path(FORMATS[key].pattern).suffix else _write_folder_atomically)(path) as draft:
        pkgutil.resolve_name(f"{__package__}.{FORMATS[key].writer}")(analysis, draft, progress)


def get_patterns(formats: Iterable[str]) -> list[str]:
    try:
        return [FORMATS[key].pattern for key in formats]
    except KeyError as error:
        raise GaitviewerError(f"There is no format {error}. The formats are {', '.join(FORMATS)}.") from None


def _list_inputs(analysis: "ClipAnalysis") -> Iterator[tuple[str, Path]]:
    yield "the footage itself", analysis.path
    stored = analysis.corrections.empty_scene
    for scene in (analysis.settings.empty_scene, stored and analysis.path.parent / stored):
        if scene:
            yield "the picture of the empty scene", Path(scene)


def _remove_outdated(folder: Path, wanted: Iterable[str], name: str, written: Iterable[Path]) -> None:
    """Remove the numbered files of walks that are gone, or a walk that has moved up would be there twice."""
    numbered = [find_numbered_files(folder, pattern, name) for pattern in wanted if "{walk}" in pattern]
    for outdated in set().union(*numbered).difference(written):
        try:
            outdated.unlink(missing_ok=True)
        except OSError as error:
            raise GaitviewerError(
                f"{outdated}: It is out of date, but cannot be removed ({error.strerror})."
            ) from error


def _plan_files(analysis: "ClipAnalysis", pattern: str, name: str) -> list[tuple["ClipAnalysis", str]]:
    if "{walk}" not in pattern or len(analysis.walks) == 1:
        return [(analysis, pattern.format(name=name, walk=""))]
    return [
        (replace(analysis, walks=(walk,)), pattern.format(name=name, walk=f".walk{number}"))
        for number, walk in enumerate(analysis.walks, 1)  # as the window counts them
    ]


@contextmanager
def _write_folder_atomically(path: Path) -> Iterator[Path]:
    """Yield a folder to fill, which takes the place of `path` only when it is whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".", path.parent) as drafts:
            yield Path(drafts, "new")
            if path.is_dir():
                path.rename(Path(drafts, "old"))
            Path(drafts, "new").rename(path)
    except OSError as error:
        raise GaitviewerError(f"{path}: The folder cannot be written ({error.strerror or error}).") from error
