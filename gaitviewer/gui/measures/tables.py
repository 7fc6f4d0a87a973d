"""A walk's measures as tables of text."""

from typing import NamedTuple

from gaitviewer.gait.measures import Measures
from gaitviewer.gait.quantities import Quantity
from gaitviewer.gui.plots.table import Column, Tabulated
from gaitviewer.skeleton import SIDES

_HEADLINES = ("cadence", "speed", "stride_length")
_MEASURE = Column("Measure", numeric=False)
_ASYMMETRY = Column("Asymmetry (%)", tip="Left minus right, against their mean. 0 is symmetric.")


class Headline(NamedTuple):
    label: str
    value: str
    unit: str


def list_headlines(measures: Measures) -> list[Headline]:
    chosen = [quantity for quantity in measures.quantities if quantity.key.startswith(_HEADLINES)]
    return [Headline(q.label, q.text(measures.spread(q.key).mean) or "–", q.unit) for q in chosen]


def tabulate_sides(measures: Measures) -> Tabulated:
    columns = [_MEASURE, *(Column(side.capitalize(), colour=side) for side in SIDES)]
    summaries = map(measures.summary, measures.quantities)
    return Tabulated(
        columns, [[_name(q), _tight(left.text(q)), _tight(right.text(q))] for q, left, right, _, _ in summaries]
    )


def tabulate_angles(measures: Measures) -> Tabulated:
    """In the whole table they come last, where a laptop's screen hides them."""
    columns, rows = tabulate_sides(measures)
    return Tabulated(columns, [row for row, q in zip(rows, measures.quantities, strict=True) if q.unit == "°"])


def tabulate_both_sides(measures: Measures) -> Tabulated:
    summaries = map(measures.summary, measures.quantities)
    rows = [[_name(q), _tight(both.text(q)), _percent(asymmetry)] for q, _, _, both, asymmetry in summaries]
    return Tabulated([_MEASURE, Column("Both legs"), _ASYMMETRY._replace(title="Asym. (%)")], rows)


def tabulate_strides(measures: Measures) -> Tabulated:
    """A column for each stride, headed by its foot and the time of its heel strike."""
    columns = [_MEASURE]
    for stride in measures.strides:
        title = f"{stride.side.capitalize()}\n{stride.start.time_s:.2f} s"
        if stride.left_out:
            columns.append(Column(f"{title}\n{stride.left_out}", dimmed=True, tip="Left out of the means"))
        else:
            columns.append(Column(title, colour=stride.side))
    rows = [[_name(q), *(q.text(stride.values[q.key]) for stride in measures.strides)] for q in measures.quantities]
    return Tabulated(columns, rows)


def tabulate_for_spreadsheet(measures: Measures) -> Tabulated:
    """The whole summary, with one number in each cell."""
    titles = [f"{legs} {figure}" for legs in ("Left", "Right", "Both") for figure in ("mean", "SD", "strides")]
    rows = []
    for quantity, *spreads, asymmetry in map(measures.summary, measures.quantities):
        figures = [(quantity.text(s.mean), quantity.text(s.sd), str(s.strides)) for s in spreads]
        rows.append([_name(quantity), *(figure for three in figures for figure in three), _percent(asymmetry)])
    return Tabulated([_MEASURE, *map(Column, titles), _ASYMMETRY], rows)


def _name(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})"


def _tight(spread: str) -> str:
    return spread.replace(" ", "\N{HAIR SPACE}")


def _percent(value: float) -> str:
    return Quantity("", "", "%", 1).text(value)
