"""A comparison or a trend as a report and as a table, and what all reports say of their clips' labels."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gaitviewer.charts.figures import use_style
from gaitviewer.charts.study import chart_study
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.files import write_rows
from gaitviewer.export.sheet import RIGHT, Sheet
from gaitviewer.gait.accuracy import describe_errors
from gaitviewer.gait.normative import CITATION, Reference
from gaitviewer.storage.atomic import atomic_write
from gaitviewer.study.comparison import VERDICTS, Comparison
from gaitviewer.study.measured_clip import MeasuredClip, list_labels
from gaitviewer.study.trend import Trend

_COMPARISON_EDGES = (0.42, 0.55, 0.66, 0.81, RIGHT)
_TREND_EDGES = (0.39, 0.51, 0.59, 0.7, RIGHT)
_MOST_NAMED = 12  # values of one label in a heading


def write_study(result: Comparison | Trend, path: str | PathLike[str]) -> None:
    """Write a comparison or a trend.

    Args:
        result: What `compare` or `compute_trend` returned.
        path: A ".pdf" for the report, or a ".csv" for the table. It is replaced if it exists.
    """
    path = Path(path)
    if path.suffix.lower() not in (".pdf", ".csv"):
        raise GaitviewerError(f"{path}: A study is written as a .pdf or a .csv.")
    with atomic_write(path) as draft:
        if path.suffix.lower() == ".pdf":
            _write_report(result, draft)
        else:
            records = result.list_records()
            write_rows(draft, [records[0], *(record.values() for record in records)])


def describe_labels(clips: Sequence[MeasuredClip], always: bool = False) -> str:
    """Return the person, date, condition and examiner on one line. `always` leaves a blank for any that is missing."""
    parts = []
    for key in ("person", "date", "condition", "examiner"):
        values = list_labels(clips, key)
        more = f" and {len(values) - _MOST_NAMED} more" if len(values) > _MOST_NAMED else ""
        if values or always:
            parts.append(f"{key.capitalize()}: {', '.join(values[:_MOST_NAMED]) or '_' * 14}{more}")
    return "     ".join(parts)


def describe_reference(reference: Reference | None) -> str:
    if reference is None:
        return "There is no reference for this way of moving."
    return (
        f"Reference: {reference.title}, mean ± 1 SD of 20 people, from {CITATION}. The hip's curve and reference are "
        "the thigh's angle from the vertical. Sagittal deviation is the RMS distance of thigh, knee and ankle from it."
    )


def write_comments(sheet: Sheet, clips: Sequence[MeasuredClip]) -> None:
    """Write each different note once, with its clips' names unless it is on all of them."""
    comments = []
    for notes in dict.fromkeys(clip.labels.notes for clip in clips if clip.labels.notes):
        names = [clip.path.name for clip in clips if clip.labels.notes == notes]
        comments += (notes if len(names) == len(clips) else f"{', '.join(names)}: {notes}").splitlines()
    if comments:
        sheet.write_section("Comments", comments, "text")


@use_style()
def _write_report(result: Comparison | Trend, path: Path) -> None:
    sheet = Sheet()
    sheet.write_title(result.title)
    if isinstance(result, Comparison):
        about = [line for g in result.groups for line in (f"{g.name}: {g.size}", f"    {describe_labels(g.clips)}")]
        subject = f"Mean ± SD for {result.choice}. Each difference is the second set minus the first."
        method = [describe_reference(result.pool.reference)]
        sources = [f"{g.name}: {', '.join(clip.path.name for clip in g.clips)}" for g in result.groups]
    else:
        visits = ", ".join(f"{visit.date} {visit.condition}".strip() for visit in result.visits)
        about = [describe_labels(result.clips), f"Visits: {visits}"]
        subject, method = f"Mean ± SD for {result.choice}.", []
        sources = [", ".join(clip.path.name for clip in result.clips)]
    sheet.write_paragraphs([*about, subject])
    sheet.draw_charts(chart_study(result))
    if isinstance(result, Comparison):
        sheet.write_table(result.list_cells(), _COMPARISON_EDGES, (0, 1))
    else:
        sheet.write_table(result.list_cells(), _TREND_EDGES)
    write_comments(sheet, result.clips)
    sheet.write_section("How this was obtained", [" ".join(result.notes), VERDICTS, *method, describe_errors()])
    sheet.write_section("Clips", sources)
    sheet.save(path)
