"""An experiment's results as tables of text."""

import os

from gaitviewer.charts.experiment import label_method
from gaitviewer.gui.plots.table import Column, Tabulated
from gaitviewer.recognition.evaluation.metrics import Metrics
from gaitviewer.recognition.evaluation.results import Evaluation, MethodResult, ProbeResult, Study

_TINY = 0.0001  # a p below this is reported as such


def tabulate_summary(evaluation: Evaluation) -> Tabulated:
    """A row for each condition and method."""
    results = {label_method(method): result for method, result in evaluation.methods.items()}
    conditions = list(next(iter(results.values())).conditions)
    entries = [(name, method, result.conditions[name]) for name in conditions for method, result in results.items()]
    if len(conditions) > 1:
        entries += [("All together", method, result.overall) for method, result in results.items()]
    columns = [
        Column("Condition", numeric=False),
        Column("Method", numeric=False),
        Column("Probes"),
        Column("Rank-1 (%)", tip="Of the probes of the gallery's people, those ranked first. A failure is a miss."),
        Column("95% interval", tip="Wilson's interval of rank-1"),
        Column("EER (%)", tip="Equal error rate: where false accepts and false rejects are equally common"),
        Column("Matched (%)", tip="Of the probes of the gallery's people, those accepted under the right name"),
        Column("Strangers accepted (%)"),
    ]
    width = len(columns) - (not any(metrics.strangers for _, _, metrics in entries))
    return Tabulated(columns[:width], [[name, method, *_figures(metrics)][:width] for name, method, metrics in entries])


def tabulate_misses(result: MethodResult, condition: str | None) -> tuple[list[ProbeResult], Tabulated]:
    missed = [p for p in result.probes if (p.is_miss or p.error) and condition in (None, p.row.condition)]
    columns = [Column(title, numeric=False) for title in ("Probe", "Frames", "Person", "Condition", "What happened")]
    rows = [[p.row.written_path, _frames(p), p.row.person, p.row.condition, _what_happened(p)] for p in missed]
    return missed, Tabulated(columns, rows)


def tabulate_problems(evaluation: Evaluation) -> Tabulated:
    folder = f"{evaluation.source.parent}{os.sep}"
    return Tabulated([Column("Cause", numeric=False)], [[error.replace(folder, "")] for error in evaluation.errors])


def tabulate_cross_view(table: Study) -> Tabulated:
    columns = [Column(title, numeric=place > 1) for place, title in enumerate(table.columns)]
    rows = [[label_method(str(method)), *(_text(cell, True) for cell in cells)] for method, *cells in table.rows]
    return Tabulated(columns, rows)


def tabulate_study(study: Study) -> Tabulated:
    are_rates = [bool(place) if study.is_curve else title == "Rank-1" for place, title in enumerate(study.columns)]
    columns = [
        Column(
            f"{label_method(title)} (%)" if is_rate else title,
            not any(isinstance(row[place], str) for row in study.rows),
        )
        for place, (title, is_rate) in enumerate(zip(study.columns, are_rates, strict=True))
    ]
    return Tabulated(columns, [list(map(_text, row, are_rates)) for row in study.rows])


def _figures(metrics: Metrics) -> list[str]:
    interval = " to ".join(map(_percent, metrics.rank1_interval or ()))
    rates = map(_percent, (metrics.eer, metrics.matched_rightly, metrics.strangers_accepted))
    return [str(metrics.probes), _percent(metrics.rank1), interval, *rates]


def _frames(probe: ProbeResult) -> str:
    first, last = probe.row.first_frame, probe.row.last_frame
    return "all" if first is None and last is None else f"{first or 0} to {'the end' if last is None else last}"


def _what_happened(probe: ProbeResult) -> str:
    if probe.answer is None:
        return f"Not analysed. {(probe.error or '').removeprefix(f'{probe.row.path}: ')}"
    if probe.is_stranger:
        return f"A stranger, accepted as {probe.match}"
    place = f"the right person came at rank {probe.rank}" if probe.rank else "the right person has no enrolled walk"
    return f"Taken for {probe.answer.ranking[0].person}; {place}"


def _percent(rate: float | None) -> str:
    return "" if rate is None else f"{100 * rate:.1f}"


def _text(value: str | float | None, is_rate: bool) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not is_rate and 0 <= value < _TINY:
        return f"< {_TINY:g}"
    return _percent(value) if is_rate else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
