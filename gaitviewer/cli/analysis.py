"""`gaitviewer analyze`: clips to files."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

from gaitviewer.cli.options import (
    EmptyScene,
    Fps,
    FpsRanges,
    Inputs,
    Mirrored,
    NoCache,
    PresetName,
    Silhouettes,
    parse_names,
    parse_rate_ranges,
    require_writable,
)
from gaitviewer.cli.terminal import check_usage, exit_on_failures, print_message, print_result, show_progress
from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.file_names import choose_names
from gaitviewer.export.formats import FORMATS, export_results, get_patterns
from gaitviewer.settings import Settings

if TYPE_CHECKING:
    from gaitviewer.export.summary import Row
    from gaitviewer.pipeline.analysis import WalkAnalysis

_ALWAYS = ("json", "csv")  # the JSON first, since it says whose the name is if the run is cut short
_SUMMARY = "summary"
_EXTRAS = (*(name for name in FORMATS if name not in _ALWAYS), _SUMMARY)
_ANALYSIS_SHARE = 0.8  # of one clip's time


class _ClipOutput(NamedTuple):
    """All that a worker sends back, so that a large batch stays small in memory."""

    lines: list[str]
    notes: tuple[str, ...]
    summary: list["Row"]
    error: str | None


def analyze(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="The folder for NAME.csv and NAME.json.")],
    height: Annotated[
        float | None, Option(metavar="METRES", help="The person's height, for lengths in metres.")
    ] = None,
    fps: Fps = None,
    fps_ranges: FpsRanges = None,
    mirrored: Mirrored = False,
    exports: Annotated[
        list[str] | None, Option("--export", metavar="A,B", help=f"More files: {', '.join(_EXTRAS)}, or all.")
    ] = None,
    silhouettes: Silhouettes = "auto",
    empty_scene: EmptyScene = None,
    preset: PresetName = "default",
    no_cache: NoCache = False,
) -> None:
    """Fit every walk, and write its joints, angles and measures.

    Corrections made in the window are used. Run it again after an interruption: what is done comes from the cache.
    """
    asked = parse_names(exports, _EXTRAS)
    formats = [*_ALWAYS, *(name for name in asked if name != _SUMMARY)]
    with check_usage():
        settings = Settings(
            preset, silhouettes, fps, height, empty_scene, not no_cache, parse_rate_ranges(fps_ranges), mirrored
        )
        wanted = get_patterns(formats)
    from gaitviewer.pipeline.batch import run_jobs

    require_writable(out)
    paths = list(dict.fromkeys(map(Path, inputs)))
    table = None
    if _SUMMARY in asked:  # it loads the pipeline, which the workers would otherwise not have to wait for
        from gaitviewer.export.summary import choose_summary_path, write_summary_rows

        table = choose_summary_path(out)
    names = choose_names(paths, out, wanted, reserved=[table.name] if table else [])
    jobs = {path: partial(_analyze_and_export, settings, formats, out, names[path]) for path in paths}
    rows: list[Row] = []
    failures = 0
    with show_progress() as progress:
        for path, done, error in run_jobs(jobs, progress):
            failed: Row = {"name": names[path], "path": str(path), "error": error}
            lines, notes, summary, error = done or _ClipOutput([], (), [failed], error)
            for line in lines:
                print_result(line)
            for note in notes:
                print_message(f"{path}: {note}")
            if error:
                print_message(error)
                failures += 1
            rows += summary
    if table:
        write_summary_rows(rows, table)
        print_result(f"All walks -> {table}")
    elif any(out.glob(f"{_SUMMARY}*.csv")):
        from gaitviewer.export.summary import update_summary

        update_summary([row for row in rows if not row.get("error")], out)
    exit_on_failures(failures, len(paths))


def _analyze_and_export(
    settings: Settings, formats: list[str], folder: Path, name: str, path: Path, progress: Progress
) -> _ClipOutput:
    from gaitviewer.export.summary import summarize_walks
    from gaitviewer.pipeline.stages import analyze

    analysis = analyze(path, settings, progress=scale_progress(progress, 0, _ANALYSIS_SHARE)).require_walks()
    lines = [f"  walk {number}: {_describe_walk(walk)}" for number, walk in enumerate(analysis.walks, 1)]
    try:
        export_results(analysis, formats, folder, name, scale_progress(progress, _ANALYSIS_SHARE, 1))
        heading, failure = f"{path} -> {folder / name}.*", None
    except GaitviewerError as error:
        heading, failure = str(path), str(error)
    return _ClipOutput([heading, *lines], analysis.notes, summarize_walks(analysis, name), failure)


def _describe_walk(analysed: "WalkAnalysis") -> str:
    walk, measures = analysed.walk, analysed.measures
    pace = [
        f"{quantity.text(mean)} {quantity.unit}"
        for quantity in measures.quantities
        if quantity.label in ("Cadence", "Speed") and (mean := measures.mean(quantity.key)) is not None
    ]
    return ", ".join(
        [
            f"frames {walk.first_frame}-{walk.last_frame}",
            f"{measures.movement}, facing {walk.direction}",
            *(pace or ["no cadence or speed" if measures.strides else "no stride to measure"]),
            f"{abs(walk.view_deg):.0f}° from the side",
            f"{walk.source} silhouettes",
            *analysed.doubts,
        ]
    )
