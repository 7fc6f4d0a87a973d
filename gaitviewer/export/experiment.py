"""An experiment's scores as tables and its curves as figures."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gaitviewer.export.files import write_rows
from gaitviewer.recognition.evaluation.metrics import Metrics
from gaitviewer.recognition.evaluation.results import Evaluation, MethodResult, Study
from gaitviewer.storage.atomic import atomic_write

_SIZE_IN = (5.2, 4.2)
_DPI = 200
_MOST_NAMES = 40  # that fit along a matrix's side
_LONGEST_NAME = 24
_MOST_PANELS = 12
_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_SUMMARY = ("probes", "strangers", "rank1", "eer", "matched_rightly", "strangers_accepted")


def save_experiment(evaluation: Evaluation, folder: Path) -> list[Path]:
    """Files named after the manifest and their content, so none can take the manifest's own place."""
    written = []

    def save(name: str, write: Callable[[Path], object]) -> None:
        written.append(folder / f"{evaluation.source.resolve().stem}.{name}")
        with atomic_write(written[-1]) as draft:
            write(draft)

    save("results.json", lambda path: path.write_text(json.dumps(evaluation.to_json(), indent=1), "utf-8"))
    for name, rows in _tables(evaluation):
        save(f"{name}.csv", lambda path, rows=rows: write_rows(path, rows))  # type: ignore[misc]
    for name, figure in _figures(evaluation):
        for suffix in ("png", "svg"):
            save(f"{name}.{suffix}", figure.savefig)
    return written


def _tables(evaluation: Evaluation) -> Iterator[tuple[str, list[Iterable[object]]]]:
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


def _figures(evaluation: Evaluation) -> Iterator[tuple[str, Figure]]:
    results = evaluation.methods
    conditions = [name for name, metrics in next(iter(results.values())).conditions.items() if len(metrics.cmc)]
    for name, draw in (("cmc", _draw_cmc), ("roc", _draw_roc), ("det", _draw_det)):
        axes = _axes()
        for method, result in results.items():
            draw(axes, method, result.overall)
        yield name, _with_legend(axes)
        if len(conditions) > 1:
            yield f"{name}-by-condition", _by_condition(draw, results, conditions[:_MOST_PANELS])
    for method, result in evaluation.methods.items():
        yield f"{method}.confusion", _confusion(method, result)
        yield f"{method}.distances", _distances(method, result)
    for name, study in evaluation.studies.items():
        if study.is_curve:
            yield name, _curves(study)


def _axes() -> Axes:
    return Figure(_SIZE_IN, _DPI, layout="constrained").add_subplot()


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def _with_legend(axes: Axes) -> Figure:
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    return _figure(axes)


def _by_condition(
    draw: Callable[[Axes, str, Metrics], None], results: Mapping[str, MethodResult], conditions: list[str]
) -> Figure:
    rows = (len(conditions) + 1) // 2
    figure = Figure((2 * _SIZE_IN[0], rows * _SIZE_IN[1]), _DPI, layout="constrained")
    for place, condition in enumerate(conditions, 1):
        axes = figure.add_subplot(rows, 2, place)
        for method, result in results.items():
            draw(axes, method, result.conditions[condition])
        axes.set_title(condition[:_LONGEST_NAME], parse_math=False)
        _with_legend(axes)
    return figure


def _draw_cmc(axes: Axes, method: str, metrics: Metrics) -> None:
    axes.plot(np.arange(1, len(metrics.cmc) + 1), 100 * metrics.cmc, ".-", label=method)
    axes.set(title="Cumulative match characteristic", xlabel="Rank", ylabel="Identified (%)", ylim=(0, 102))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_roc(axes: Axes, method: str, metrics: Metrics) -> None:
    axes.plot(100 * metrics.false_accept, 100 * (1 - metrics.false_reject), label=method)
    axes.set(title="Receiver operating characteristic", xlabel="False accepts (%)", ylabel="True accepts (%)")


def _draw_det(axes: Axes, method: str, metrics: Metrics) -> None:
    from scipy.special import ndtri

    ticks = ndtri(_DET_TICKS)
    rates = np.clip([metrics.false_accept, metrics.false_reject], 1e-6, 1 - 1e-6)  # 0 and 1 are infinitely far
    axes.plot(*ndtri(rates), label=method if metrics.eer is None else f"{method}, EER {metrics.eer:.1%}")
    axes.set(title="Detection error trade-off", xlabel="False accepts (%)", ylabel="False rejects (%)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{100 * tick:g}" for tick in _DET_TICKS])
    axes.set(xlim=ticks[[0, -1]], ylim=ticks[[0, -1]])


def _confusion(method: str, result: MethodResult) -> Figure:
    axes = _axes()
    _figure(axes).colorbar(axes.imshow(result.confusion, cmap="Blues"), label="Probes", ticks=MaxNLocator(integer=True))
    axes.set(title=f"Confusion: {method}", xlabel="Ranked first", ylabel="True person")
    _name(axes, "x", [*result.people, "no walk"])
    _name(axes, "y", [*result.people, "strangers"])
    return _figure(axes)


def _distances(method: str, result: MethodResult) -> Figure:
    axes = _axes()
    order = sorted(range(len(result.probes)), key=lambda n: (result.probes[n].is_stranger, result.probes[n].row.person))
    _figure(axes).colorbar(axes.imshow(result.scores[order], aspect="auto"), label="Score (higher is closer)")
    axes.set(title=f"Probes against the gallery: {method}", xlabel="Gallery", ylabel="Probes, by person")
    _name(axes, "x", list(result.people))
    _name(axes, "y", [result.probes[n].row.person for n in order])
    return _figure(axes)


def _name(axes: Axes, side: str, names: list[str]) -> None:
    """Each run of one name is labelled once, in its middle."""
    starts = [n for n, name in enumerate(names) if n == 0 or name != names[n - 1]]
    runs = list(pairwise([*starts, len(names)]))[:: len(starts) // _MOST_NAMES + 1]
    axis = axes.xaxis if side == "x" else axes.yaxis
    middles, labels = [(start + end - 1) / 2 for start, end in runs], [names[n][:_LONGEST_NAME] for n, _ in runs]
    axis.set_ticks(middles, labels, fontsize=6, rotation=90 if side == "x" else 0, parse_math=False)


def _curves(study: Study) -> Figure:
    axes, table = _axes(), np.array(study.rows, float)
    for name, rates in zip(study.columns[1:], table.T[1:], strict=True):
        axes.plot(table[:, 0], 100 * rates, "o-", label=name)
    axes.set(title=study.title, xlabel=study.columns[0], ylabel="Rank-1 (%)", ylim=(0, 102))
    return _with_legend(axes)
