"""Measures as tables of text."""

from typing import NamedTuple

from gaitviewer.gait.quantities import Quantity
from gaitviewer.gait.stride_set import Spread, StrideSet
from gaitviewer.gui.plots.table import Column, Tabulated
from gaitviewer.skeleton import SIDES

_HEADLINES = ("cadence", "speed", "stride_length")
_MEASURE = Column("Measure", numeric=False)
_ASYMMETRY = Column("Asymmetry (%)", tip="Left minus right, against their mean. 0 is symmetric.")
_GAP = Column("Left − right", tip="“Within error” is a difference that the method's measured error could explain.")
_FIRST_CONTACT = "First contact"


class Headline(NamedTuple):
    label: str
    value: str
    unit: str


def list_headlines(measures: StrideSet) -> list[Headline]:
    chosen = [quantity for quantity in measures.quantities if quantity.key.startswith(_HEADLINES)]
    return [Headline(q.label, q.text(measures.spread(q.key).mean) or "–", q.unit) for q in chosen]


def tabulate_sides(measures: StrideSet, unit: str | None = None) -> Tabulated:
    columns = [_MEASURE, *(Column(side.capitalize(), colour=side) for side in SIDES)]
    shown = [quantity for quantity in measures.quantities if unit in (None, quantity.unit)]
    rows = [[q.title, *(_tight(measures.spread(q.key, side).text(q)) for side in SIDES)] for q in shown]
    return Tabulated(columns, [*rows, [_FIRST_CONTACT, *map(measures.describe_first_contact, SIDES)]])


def tabulate_angles(measures: StrideSet) -> Tabulated:
    """In the whole table they come last, where a laptop's screen hides them."""
    return tabulate_sides(measures, "°")


def tabulate_both_sides(measures: StrideSet) -> Tabulated:
    rows = [[q.title, _tight(measures.spread(q.key).text(q)), measures.describe_sides(q)] for q in measures.quantities]
    return Tabulated([_MEASURE, Column("Both legs"), _GAP], rows)


def tabulate_reference(measures: StrideSet) -> Tabulated:
    reference = measures.reference
    usual = reference.list_values() if reference else {}
    rows = [
        [q.title, *(q.text(measures.spread(q.key, s).mean) for s in SIDES), _tight(Spread(*usual[q.key], 0).text(q))]
        for q in measures.quantities
        if q.key in usual
    ]
    legs = [Column(side.capitalize(), colour=side) for side in SIDES]
    columns = [_MEASURE, *legs, Column("Healthy", tip=reference.title if reference else "")]
    return Tabulated(columns, rows or [[f"There is none for {measures.movement}", "", "", ""]])


def tabulate_strides(measures: StrideSet) -> Tabulated:
    """A column for each stride, headed by its foot and the time of its heel strike, over its tick."""
    columns, strides = [_MEASURE], measures.strides
    for stride in strides:
        title = f"{stride.side.capitalize()}\n{stride.start.time_s:.2f} s"
        if stride.left_out:
            ticked = False if stride.left_out == "omitted" else None
            columns.append(
                Column(f"{title}\n{stride.left_out}", dimmed=True, tip="Left out of the means", ticked=ticked)
            )
        else:
            columns.append(Column(title, colour=stride.side, ticked=True))
    rows = [[q.title, *(q.text(stride.values[q.key]) for stride in strides)] for q in measures.quantities]
    counts = ["Counts", *("no" if stride.left_out else "yes" for stride in strides)]
    return Tabulated(columns, [counts, *rows, [_FIRST_CONTACT, *(stride.first_contact or "" for stride in strides)]])


def tabulate_for_spreadsheet(measures: StrideSet) -> Tabulated:
    """The whole summary, with one number in each cell."""
    titles = [f"{legs} {figure}" for legs in ("Left", "Right", "Both") for figure in ("mean", "SD", "strides")]
    rows = []
    for quantity, *spreads, asymmetry in map(measures.summary, measures.quantities):
        figures = [(quantity.text(s.mean), quantity.text(s.sd), str(s.strides)) for s in spreads]
        rows.append([quantity.title, *(figure for three in figures for figure in three), _percent(asymmetry)])
    return Tabulated([_MEASURE, *map(Column, titles), _ASYMMETRY], rows)


def _tight(spread: str) -> str:
    return spread.replace(" ", "\N{HAIR SPACE}")


def _percent(value: float) -> str:
    return Quantity("", "", "%", 0).text(value)
