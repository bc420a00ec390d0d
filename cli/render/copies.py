"""Printing the batches that `db copy` brought in."""

from collections import Counter
from collections.abc import Sequence

from puzzlemill.analysis.text_table import Number, Phrase, TextTable
from puzzlemill.cli.render.output import print_records
from puzzlemill.cli.render.terminal import note
from puzzlemill.client.copying import Merged
from puzzlemill.core.units import count_text, plural

_OTHERS = {"known": "already here", "unfinished": "left out as unfinished", "refused": "refused"}


def print_merged(merged: Sequence[Merged], style: str) -> None:
    copied = [each for each in merged if each.outcome == "copied"]
    print_records(style, Merged.field_names(), merged, _copied_table, most=None)
    for each in merged:
        if each.problem:
            note(f"The source's batch {each.source_batch} is not copied: {each.problem}.", "red")
    if unchecked := sum(each.unchecked for each in copied):
        note(f"Not replayed: {plural(unchecked, 'long restart')} whose moves were never stored.", "yellow")
    counts = Counter[str](each.outcome for each in merged)
    others = "".join(f"; {counts[outcome]:,} {words}" for outcome, words in _OTHERS.items() if counts[outcome])
    note(f"Copied {plural(len(copied), 'batch')} of {plural(sum(each.runs for each in copied), 'run')}{others}.")


def _copied_table(merged: Sequence[Merged]) -> TextTable:
    rows = [
        [
            Number("Batch", each.batch),
            Number("Was", each.source_batch),
            Phrase("Name", each.name),
            Number("Runs", count_text(each.runs)),
        ]
        for each in merged
        if each.outcome == "copied"
    ]
    return TextTable(rows)
