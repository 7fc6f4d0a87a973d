"""The formats, and the export of a clip to them. A new format is a module with a writer, and a line in `FORMATS`."""

import pkgutil
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.earlier_export import Export, hash_results, read_export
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
    "c3d": Format("C3D", "Joints, angles and events; needs a scale", "{name}{walk}.c3d", "c3d:write"),
    "dlc": Format("DeepLabCut (CSV)", "Joints for pose tools", "{name}.dlc.csv", "deeplabcut:write"),
    "video": Format("Overlay video (MP4)", "The clip with the body drawn on it", "{name}.overlay.mp4", "movie:write"),
    "anonymous": Format(
        "Silhouette video (MP4)", "The overlay with no face", "{name}.anonymous.mp4", "movie:write_masks"
    ),
    "silhouettes": Format("Silhouettes (PNG)", "In OpenGait's folder layout", "silhouettes/{name}", "opengait:write"),
    "png": Format("Plots (PNG)", "Each walk's curves as a picture", "{name}{walk}.png", "plots:write_png"),
    "svg": Format("Plots (SVG)", "Each walk's curves as a drawing", "{name}{walk}.svg", "plots:write_svg"),
    "pdf": Format("Report (PDF)", "Each walk's curves and measures", "{name}{walk}.pdf", "report:write"),
    "report": Format("Pooled report (PDF)", "All the clip's passes as one", "{name}.report.pdf", "report:write_pooled"),
}


def export_results(
    analysis: "ClipAnalysis",
    formats: Iterable[str],
    folder: str | PathLike[str],
    name: str | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a clip's results and return their paths. If a format fails, the others are written before that is raised.

    If the results have changed, the other files of the clip's earlier export to that folder are written again too.

    Args:
        analysis: What `analyze` or `revise` returned.
        formats: Keys of `FORMATS`, such as "json", "csv" and "pdf".
        folder: Where the files go. It is made if need be.
        name: The files' stem. Without it, one is chosen that overwrites only this clip's own earlier export.
        progress: Called with the fraction done and a few words.
    """
    analysis.require_walks()
    folder, asked = Path(folder), list(dict.fromkeys(formats))
    patterns = get_patterns(asked)
    name = sanitize_name(name) if name else choose_names([analysis.path], folder, patterns)[analysis.path]
    earlier, results = read_export(folder / f"{name}.json", FORMATS), hash_results(analysis)
    present = [key for key in earlier.formats if _find_files(analysis, key, folder, name)] if earlier else []
    outdated = [key for key in present if key != "json"] if earlier and earlier.results != results else []
    listed = Export([key for key in FORMATS if key in ("json", *present, *asked)], results)
    # The record goes first, so a full disk changes nothing. What it contradicts goes next, in case of an interruption.
    if "json" in asked or (earlier and earlier != listed):
        write_as("json", analysis, folder / f"{name}.json", export=listed._asdict())
    _remove(file for key in outdated if key not in asked for file in _find_files(analysis, key, folder, name))
    chosen = [key for key in dict.fromkeys([*asked, *outdated]) if key != "json"]
    jobs = [(key, *job) for key in chosen for job in _plan_files(analysis, FORMATS[key].pattern, name)]
    written, failures = set(), []
    for number, (key, part, file) in enumerate(jobs):
        share = scale_progress(progress, number / len(jobs), (number + 1) / len(jobs))
        share(0, f"Writing {file}")
        try:
            write_as(key, part, folder / file, share)
            written.add(folder / file)
        except GaitviewerError as error:
            if key in asked:  # any other is only gone, as a TRC file is once there is no scale
                failures.append(str(error))
    stale = [file for key in outdated for file in _find_files(analysis, key, folder, name)]
    if not failures:  # or a walk that has moved up would be there twice
        stale += [
            file for pattern in patterns if "{walk}" in pattern for file in find_numbered_files(folder, pattern, name)
        ]
    _remove(set(stale) - written)
    if failures:
        raise GaitviewerError("\n".join(dict.fromkeys(failures)))
    return [folder / file for key in asked for _, file in _plan_files(analysis, FORMATS[key].pattern, name)]


def write_as(key: str, analysis: "ClipAnalysis", path: Path, progress: Progress = silent, **options: object) -> None:
    """Write one format to exactly this path. A format with a file for each walk takes the first."""
    if what := _name_input(analysis, path):
        raise GaitviewerError(f"{path} is {what}, so it was not overwritten.")
    with (atomic_write if Path(FORMATS[key].pattern).suffix else _write_folder_atomically)(path) as draft:
        pkgutil.resolve_name(f"{__package__}.{FORMATS[key].writer}")(analysis, draft, progress, **options)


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


def _find_files(analysis: "ClipAnalysis", key: str, folder: Path, name: str) -> set[Path]:
    """Return the clip's files of one format that are in the folder, but for any that is or holds an input."""
    pattern = FORMATS[key].pattern
    numbered = find_numbered_files(folder, pattern, name) if "{walk}" in pattern else set()
    files = numbered | {folder / pattern.format(name=name, walk="")}
    is_present = Path.is_file if Path(pattern).suffix else Path.is_dir
    return {file for file in files if is_present(file) and not _name_input(analysis, file)}


def _name_input(analysis: "ClipAnalysis", path: Path) -> str | None:
    """Return which input would be lost with this file or folder, if any."""
    for what, source in _list_inputs(analysis):
        if source.resolve().is_relative_to(path.resolve()) or (
            path.exists() and source.exists() and path.samefile(source)
        ):
            return what
    return None


def _remove(outdated: Iterable[Path]) -> None:
    for path in outdated:
        try:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        except OSError as error:
            raise GaitviewerError(f"{path}: It is out of date, but cannot be removed ({error.strerror}).") from error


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
