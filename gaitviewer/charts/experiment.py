"""An experiment's results as charts. A method keeps its colour in all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from gaitviewer.charts.chart import (
    DASH_DOT,
    DASHED,
    DOTTED,
    SOLID,
    Axis,
    Bars,
    Chart,
    Heatmap,
    Layer,
    Line,
    LineStyle,
    Markers,
    Ribbon,
)
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.recognition.evaluation.results import SD_SUFFIX, Evaluation, MethodResult, ProbeResult, Study
from gaitviewer.recognition.methods import METHODS

_PERCENT = (0, 103)  # with room for a line at 100
_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_MOST_POINTS = 600  # of a curve; a large set has a million thresholds
_MOST_CELLS = 1000  # along a matrix's side; no screen shows more
_MOST_DOTS = 30
_MOST_NAMES = 200  # offered to an axis, which shows those that fit
_GROUP_WIDTH, _WIDEST_BAR, _BAR_FILL = 0.75, 0.15, 0.88  # of a condition's room, the whole axis and a bar's room
_RANK_MARGIN, _DET_MARGIN = 0.3, 0.05  # so that a point at an axis's end is seen whole
_STYLES = (SOLID, DASHED, DOTTED, DASH_DOT)  # methods stay apart in grey print


def label_method(method: str) -> str:
    name = method.removesuffix(SD_SUFFIX)
    return METHODS[name].label + method.removeprefix(name) if name in METHODS else method


def chart_rank1(evaluation: Evaluation) -> Chart:
    layers: list[Layer] = []
    every = next(iter(evaluation.methods.values())).conditions
    conditions = [name for name, metrics in every.items() if metrics.rank1 is not None] or list(every)
    width = min(_GROUP_WIDTH / len(evaluation.methods), _WIDEST_BAR * len(conditions))
    for number, (method, result) in enumerate(evaluation.methods.items()):
        x = np.arange(len(conditions)) + width * (number - (len(evaluation.methods) - 1) / 2)
        measured = [result.conditions[name] for name in conditions]
        rates = 100 * np.array([metrics.rank1 for metrics in measured], float)
        whiskers = [(*(metrics.rank1_interval or (np.nan, np.nan)), np.nan) for metrics in measured]
        layers.append(Bars(x, rates, _BAR_FILL * width, _choose_colour(method), label_method(method)))
        layers.append(Line(np.repeat(x, 3), 100 * np.ravel(whiskers), "text"))
    across = Axis(range=(-0.5, len(conditions) - 0.5), ticks=list(enumerate(conditions)))
    said = "The share of probes whose own person is ranked first, in each condition."
    return Chart("Rank-1", across, Axis("Ranked first", "%", _PERCENT), layers, None, "with 95% intervals", said)


def chart_curves(evaluation: Evaluation, condition: str | None) -> list[Chart]:
    """Chart the CMC, ROC and DET curves of one condition, or of all together."""
    cmc: list[Layer] = []
    roc, det, people = [], [], 2
    for method, result in evaluation.methods.items():
        metrics = result.overall if condition is None else result.conditions[condition]
        colour, people = _choose_colour(method), max(people, len(result.people))
        name = label_method(method) + ("" if metrics.eer is None else f", EER {metrics.eer:.1%}")
        name += f" ({condition})" if condition else ""  # conditions may share a figure's legend
        ranks = np.arange(1.0, len(metrics.cmc) + 1)
        cmc.append(Line(*_thin(ranks, 100 * metrics.cmc), colour, name, _choose_style(method)))
        cmc += [Markers(ranks, 100 * metrics.cmc, colour)] if len(ranks) <= _MOST_DOTS else []
        roc.append(
            Line(
                *_thin(100 * metrics.false_accept, 100 * (1 - metrics.false_reject)),
                colour,
                name,
                _choose_style(method),
            )
        )
        rates = ndtri(np.clip([metrics.false_accept, metrics.false_reject], _DET_TICKS[0], 1 - _DET_TICKS[0]))
        det.append(Line(*_thin(*rates), colour, name, _choose_style(method)))
    step = next(step for step in (1, 5, 10, 50, 100, 500, 10_000_000) if people <= 10 * step)
    rank_ticks = [(float(rank), str(rank)) for rank in sorted({1, *range(step, people + 1, step)})]
    note = condition or ""
    det_ticks = [(float(ndtri(rate)), f"{100 * rate:g}") for rate in _DET_TICKS]
    det_axis = Axis(range=(det_ticks[0][0] - _DET_MARGIN, det_ticks[-1][0] + _DET_MARGIN), ticks=det_ticks)
    return [
        Chart(
            "CMC",
            Axis("Rank", "", (1 - _RANK_MARGIN, people + _RANK_MARGIN), rank_ticks),
            Axis("Identified (%)", "", _PERCENT),
            cmc,
            note=note,
            explanation="The share of probes whose own person is at this rank or better.",
        ),
        Chart(
            "ROC",
            Axis("False accepts (%)", "", (-2, 100)),
            Axis("True accepts (%)", "", _PERCENT),
            roc,
            note=note,
            explanation="How many true claims pass against how many false ones do, as the threshold is lowered.",
        ),
        Chart(
            "DET",
            det_axis._replace(label="False accepts (%)"),
            det_axis._replace(label="False rejects (%)"),
            det,
            note=note,
            explanation="One kind of error against the other as the threshold moves; the lower left is best.",
        ),
    ]


def chart_study(study: Study) -> Chart:
    table, layers = np.array(study.rows, float), list[Layer]()
    columns = dict(zip(study.columns[1:], 100 * table.T[1:], strict=True))
    for method, rates in ((name, rates) for name, rates in columns.items() if not name.endswith(SD_SUFFIX)):
        if (spread := columns.get(method + SD_SUFFIX)) is not None:
            low, high = np.clip(rates + np.nan_to_num(spread) * [[-1], [1]], 0, 100)
            layers.append(Ribbon(table[:, 0], low, high, _choose_colour(method)))
        known = ~np.isnan(rates)
        layers += [
            Line(table[:, 0], rates, _choose_colour(method), label_method(method), _choose_style(method)),
            Markers(table[known, 0], rates[known], _choose_colour(method)),
        ]
    across = Axis(study.columns[0], ticks=[(value, f"{value:g}") for value in table[:, 0].tolist()])
    said = "The share of probes whose own person is ranked first, as one thing is varied."
    return Chart(study.title, across, Axis("Ranked first", "%", _PERCENT), layers, explanation=said)


def chart_cross_view(evaluation: Evaluation) -> list[Chart]:
    """Chart each condition's rank-1 against the probe's view."""
    tables = {method: result.cross_view for method, result in evaluation.methods.items() if result.cross_view}
    charts, said = [], "The share of probes from each view whose own person is ranked first in the other views."
    for first in list(tables.values())[:1]:
        x = np.arange(float(len(first.views)))
        across = Axis("Probe view", range=(-0.5, len(x) - 0.5), ticks=list(zip(x.tolist(), first.views, strict=True)))
        for condition in first.rank1:
            layers: list[Layer] = []
            for method, table in tables.items():
                rates, colour = 100 * np.array(table.average_by_view(condition), float), _choose_colour(method)
                layers.append(Line(x, rates, colour, label_method(method), _choose_style(method)))
                layers.append(Markers(x[~np.isnan(rates)], rates[~np.isnan(rates)], colour))
            charts.append(
                Chart("Across views", across, Axis("Ranked first", "%", _PERCENT), layers, None, condition, said)
            )
    return charts


class Cell(NamedTuple):
    words: str
    probe: ProbeResult | None  # what a click opens


class Matrices:
    """One method's confusion and distance matrices, and what lies under a point of either."""

    def __init__(self, evaluation: Evaluation, method: str, condition: str | None) -> None:
        result, note = evaluation.methods[method], ", ".join(filter(None, (label_method(method), condition)))
        chosen = [probe for probe in result.probes if condition in (None, probe.row.condition)]
        chosen.sort(key=lambda probe: (probe.is_stranger, probe.row.person))
        self._result = MethodResult(result.people, tuple(chosen))
        counts, scores = self._result.confusion, self._result.scores
        self._true = [*result.people, *["strangers"] * bool(counts[-1].any())]
        self._first = [*result.people, *["no walk"] * bool(counts[:, -1].any())]
        self._counts = counts[: len(self._true), : len(self._first)]
        known = scores[np.isfinite(scores)]
        low, high = np.percentile(known, (10, 100)).tolist() if known.size else (0, 1)
        low = low if low < high else high - 1  # all scores are alike
        self.charts = [
            Chart(
                "Confusion matrix",
                _name_axis("Ranked first", self._first),
                _name_axis("True person", self._true, inverted=True),
                heatmap=Heatmap(
                    _coarsen(self._counts), (0, max(counts.max(), 1)), square=False, colour_bar="Probes", counts=True
                ),
                note=note,
                explanation="Whom each person's probes were taken for; right answers lie on the diagonal.",
            ),
            Chart(
                "Distance matrix",
                _name_axis("Gallery", result.people),
                _name_axis("Probes, by person", [probe.row.person for probe in chosen], inverted=True),
                heatmap=Heatmap(_coarsen(scores), (low, high), square=False, colour_bar="Score (higher is closer)"),
                note=note,
                explanation="Every probe's score against every enrolled person; a strong diagonal tells them apart.",
            ),
        ]

    def find_cell(self, chart: int, x: float, y: float) -> Cell:
        probes, people = self._result.probes, self._result.people
        if chart == 1:
            row, column = min(int(y), len(probes) - 1), min(int(x), len(people) - 1)
            probe, score = probes[row], self._result.scores[row, column]
            found = probe.error or f"scores {score:.3g} against {people[column]}"
            return Cell(f"{probe.row.written_path} ({probe.row.person}): {found}", probe)
        row, column = min(int(y), len(self._true) - 1), min(int(x), len(self._first) - 1)
        inside = [
            probe
            for probe in probes
            if (probe.is_stranger if row == len(people) else probe.row.person == people[row])
            and (probe.answer.ranking[0].person if probe.answer else None) == [*people[column : column + 1], None][0]
        ]
        words = f"Probes of {self._true[row]} with {self._first[column]} ranked first: {self._counts[row, column]}"
        return Cell(words, inside[0] if inside else None)


def _choose_colour(method: str) -> int:
    return list(METHODS).index(method)


def _choose_style(method: str) -> LineStyle:
    return _STYLES[_choose_colour(method) % len(_STYLES)]


def _name_axis(label: str, names: Sequence[str], inverted: bool = False) -> Axis:
    """Return an axis with a tick in the middle of each run of one name."""
    starts = [n for n, name in enumerate(names) if n == 0 or name != names[n - 1]]
    runs = list(zip(starts, [*starts[1:], len(names)], strict=True))[:: len(starts) // _MOST_NAMES + 1]
    ticks = [((start + end) / 2, names[start]) for start, end in runs]
    return Axis(label, range=(0, len(names)), ticks=ticks, inverted=inverted)


def _coarsen(matrix: Floats | Ints) -> Floats:
    """Return the largest value of each block, so that a single miss stays visible."""
    for axis in (0, 1):
        matrix = np.fmax.reduceat(matrix, np.arange(0, matrix.shape[axis], matrix.shape[axis] // _MOST_CELLS + 1), axis)
    return matrix.astype(float)


def _thin(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return points evenly spread along the curve, so that its corner is kept."""
    if len(x) <= _MOST_POINTS:
        return x, y
    along = np.cumsum(sum(np.abs(np.diff(v, prepend=v[0])) / (np.ptp(v) or 1) for v in (x, y)))
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _MOST_POINTS)))
    return x[kept], y[kept]
