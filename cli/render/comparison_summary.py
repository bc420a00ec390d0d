"""Printing what `compare` finds."""

import sys
import textwrap
from collections.abc import Iterable

from puzzlemill.analysis.comparison import Comparison, Difference
from puzzlemill.analysis.comparison_text import comparison_table
from puzzlemill.cli.options import markup
from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.stats_table import print_text_table
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table, results, say
from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import count_text, puzzle_label, seconds_text


def print_comparison(found: Comparison, style: str) -> None:
    """JSON is one record that holds the differences. CSV has the differences, and the rest on standard error."""
    table = comparison_table(found)
    if style == "table":
        if table.columns:
            print_text_table(table)
            say("")
        _say_wrapped([found.verdict, *table.notes])
        _print_differences(found)
    elif style == "csv":
        write_records(style, Difference.field_names(), found.differences)
        for line in (found.verdict, *table.notes):
            note(line)
    else:
        write_records(style, found.field_names(), [found.as_dict()])
    sys.stdout.flush()
    for caveat in found.caveats:
        note(caveat, "yellow")


def _say_wrapped(sentences: Iterable[str]) -> None:
    width = results().width
    for sentence in map(printable, sentences):
        say(sentence if markup() else textwrap.fill(sentence, width, break_long_words=False, break_on_hyphens=False))


def _print_differences(found: Comparison) -> None:
    shown = found.differences[:LONGEST_TABLE]
    if not shown or found.puzzles == 1:
        return
    rows = (
        [
            puzzle_label(each.source, each.index, each.name),
            count_text(each.a_length) or _outcome(each.a_status),
            seconds_text(each.a_seconds),
            count_text(each.b_length) or _outcome(each.b_status),
            seconds_text(each.b_seconds),
            each.winner,
        ]
        for each in shown
    )
    say("")
    print_table(["*Puzzle", f">{printable(found.a)}", ">Time", f">{printable(found.b)}", ">Time", "*Winner"], rows)
    if len(shown) < found.wins + found.losses:
        note_more(len(shown))


def _outcome(status: str) -> str:
    return "no answer" if status == "open" else status
