"""Printing what `stats`, `compare` and `forecast` find."""

import sys
import textwrap
from collections.abc import Iterable
from itertools import groupby, islice

from puzzlemill.analysis.comparison import Comparison, Difference
from puzzlemill.analysis.comparison_text import comparison_table, differences_table
from puzzlemill.analysis.forecast import Forecast
from puzzlemill.analysis.forecast_text import advice, forecast_table
from puzzlemill.analysis.stats import Stats
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.analysis.text_table import TextTable
from puzzlemill.cli.options import markup
from puzzlemill.cli.render.output import print_records, write_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table, results, say
from puzzlemill.client.listing import Listing
from puzzlemill.core.safe_text import printable

_ADVISED_PUZZLES = 10


def print_stats(listing: Listing[Stats], style: str) -> None:
    print_records(style, listing.fields, listing, stats_table, empty="No run matches.")


def print_forecasts(listing: Listing[Forecast], style: str) -> None:
    """After the table comes advice on the best solver of each of the first puzzles."""
    found = list(islice(listing, LONGEST_TABLE + 1 if style == "table" else None))
    empty = "No restart matches. Submit a randomised solver with --restarts; `puzzlemill solvers` lists them."
    print_records(style, listing.fields, found, forecast_table, empty=empty)
    puzzles = groupby(found if style == "table" else [], lambda each: (each.source, each.index, each.goal))
    for _, (best, *_) in islice(puzzles, _ADVISED_PUZZLES):
        say("")
        _say_wrapped(advice(best))


def print_comparison(found: Comparison, style: str) -> None:
    """JSON is one record that holds the differences. CSV has the differences, and the rest on standard error."""
    table = comparison_table(found)
    if style == "table":
        if table.rows:
            print_table(TextTable(table.rows))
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
    table = differences_table(found, LONGEST_TABLE)
    if table.rows:
        say("")
        print_table(table)
        if len(table.rows) < found.wins + found.losses:
            note_more(len(table.rows))
