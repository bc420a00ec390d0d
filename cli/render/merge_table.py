"""Printing what `db copy` did."""

from collections import Counter
from collections.abc import Sequence

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import note, print_table
from puzzlemill.core.units import count_text, plural
from puzzlemill.scheduler.upkeep.copy import Merged

_OTHERS = {"known": "already here", "unfinished": "left out as unfinished", "refused": "refused"}


def print_merged(merged: Sequence[Merged], style: str) -> None:
    copied = [each for each in merged if each.outcome == "copied"]
    if style == "table":
        rows = ([str(each.batch), str(each.source_batch), each.name or "", count_text(each.runs)] for each in copied)
        print_table([">Batch", ">Was", "*Name", ">Runs"], rows)
    else:
        write_records(style, Merged.field_names(), (each.as_dict() for each in merged))
    for each in merged:
        if each.problem:
            note(f"The source's batch {each.source_batch} is not copied: {each.problem}.", "red")
    if unchecked := sum(each.unchecked for each in copied):
        note(f"Not replayed: {plural(unchecked, 'long restart')} whose moves were never stored.", "yellow")
    counts = Counter[str](each.outcome for each in merged)
    others = "".join(f"; {counts[outcome]:,} {words}" for outcome, words in _OTHERS.items() if counts[outcome])
    note(f"Copied {plural(len(copied), 'batch')} of {plural(sum(each.runs for each in copied), 'run')}{others}.")
