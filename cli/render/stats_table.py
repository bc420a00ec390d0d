"""Printing what `stats` finds."""

from puzzlemill.analysis.stats import Stats
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.analysis.text_table import TextTable
from puzzlemill.cli.render.output import write_listing
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table
from puzzlemill.client.listing import Listing


def print_stats(listing: Listing[Stats], style: str) -> None:
    if style != "table":
        write_listing(style, listing)
        return
    found = list(listing)
    if not found:
        note("No run matches.")
        return
    table = stats_table(found[:LONGEST_TABLE])
    print_text_table(table)
    for line in table.notes:
        note(line, "dim")
    if len(found) > LONGEST_TABLE:
        note_more(LONGEST_TABLE)


def print_text_table(table: TextTable) -> None:
    print_table([(">" if column.is_number else "*") + column.heading for column in table.columns], table.rows)
