"""Printing the expansions of a traced search."""

from collections.abc import Sequence

from puzzlemill.analysis.text_table import Number, TextTable, Word
from puzzlemill.cli.render.output import print_records
from puzzlemill.cli.render.terminal import note
from puzzlemill.core.solving.trace import Expansion, Trace
from puzzlemill.core.units import plural


def print_trace(trace: Trace, style: str) -> None:
    print_records(style, Expansion._fields, trace.expansions, _table, most=None, as_dict=Expansion._asdict)
    count = plural(len(trace.expansions), "expansion")
    if not trace.ended:
        note(f"{trace.spec} goes on after {count}.")
    elif trace.length is None:
        note(f"{trace.spec} ends after {count}, without a solution.")
    else:
        note(f"{trace.spec} ends after {count}, with a solution of {plural(trace.length, 'move')}.")


def _table(expansions: Sequence[Expansion]) -> TextTable:
    rows = [
        [
            Number("Order", each.order),
            Number("Parent", each.parent),
            Word("Move", each.move),
            Number("g", each.g),
            Number("h", each.h),
            Number("f", None if each.f is None else f"{each.f:g}"),
            Number("Bound", each.bound),
        ]
        for each in expansions
    ]
    return TextTable(rows)
