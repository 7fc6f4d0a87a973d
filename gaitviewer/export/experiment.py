"""An experiment's scores as tables and its curves as figures."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from gaitviewer.charts.chart import Chart
from gaitviewer.charts.experiment import Matrices, chart_cross_view, chart_curves, chart_study
from gaitviewer.charts.figures import save_figure
from gaitviewer.export.files import write_rows
from gaitviewer.recognition.evaluation.results import Evaluation
from gaitviewer.storage.atomic import atomic_write

_MOST_CONDITIONS = 12  # in one figure
_SUMMARY = ("probes", "strangers", "rank1", "eer", "matched_rightly", "strangers_accepted")


def save_experiment(evaluation: Evaluation, folder: Path) -> list[Path]:
    """Write the results, and return the files. Each is named after the manifest and its own content."""
    written = []

    def save(name: str, write: Callable[[Path], object]) -> None:
        written.append(folder / f"{evaluation.source.resolve().stem}.{name}")
        with atomic_write(written[-1]) as draft:
            write(draft)

    save("results.json", lambda path: path.write_text(json.dumps(evaluation.to_json(), indent=1), "utf-8"))
    for name, rows in _list_tables(evaluation):
        save(f"{name}.csv", lambda path, rows=rows: write_rows(path, rows))  # type: ignore[misc]
    for name, charts in _list_figures(evaluation):
        for suffix in ("png", "svg"):
            save(f"{name}.{suffix}", partial(save_figure, charts, kind=suffix))
    return written


def _list_tables(evaluation: Evaluation) -> Iterator[tuple[str, list[Iterable[object]]]]:
    summary = [
        (method, condition, *(getattr(metrics, name) for name in _SUMMARY), *(metrics.rank1_interval or (None, None)))
        for method, result in evaluation.methods.items()
        for condition, metrics in result.conditions.items()
    ]
    yield "summary", [("method", "condition", *_SUMMARY, "rank1_low", "rank1_high"), *summary]
    for method, result in evaluation.methods.items():
        rows = [
            (probe.row.number, probe.row.written_path, probe.row.person, probe.row.condition, probe.match, *scores)
            for probe, scores in zip(result.probes, result.scores.tolist(), strict=True)
        ]
        yield f"{method}.scores", [("row", "path", "person", "condition", "match", *result.people), *rows]
    for name, study in evaluation.studies.items():
        yield name, [study.columns, *study.rows]
    if across := evaluation.tabulate_cross_view():
        yield "cross-view", [across.columns, *across.rows]


def _list_figures(evaluation: Evaluation) -> Iterator[tuple[str, list[list[Chart]]]]:
    """Yield each figure's name and its rows of charts."""
    conditions = [name for name, rates in next(iter(evaluation.methods.values())).conditions.items() if len(rates.cmc)]
    by_condition = [chart_curves(evaluation, condition) for condition in conditions[:_MOST_CONDITIONS]]
    for overall, *each in zip(chart_curves(evaluation, None), *by_condition, strict=True):
        yield overall.title.lower(), [[overall]]
        if len(each) > 1:
            yield f"{overall.title.lower()}-by-condition", [each[n : n + 2] for n in range(0, len(each), 2)]
    if across := chart_cross_view(evaluation)[:_MOST_CONDITIONS]:
        yield "cross-view", [across[n : n + 3] for n in range(0, len(across), 3)]
    for method in evaluation.methods:
        confusion, distances = Matrices(evaluation, method, None).charts
        yield f"{method}.confusion", [[confusion]]
        yield f"{method}.distances", [[distances]]
    for name, study in evaluation.studies.items():
        if study.is_curve:
            yield name, [[chart_study(study)]]
