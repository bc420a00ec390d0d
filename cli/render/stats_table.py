"""Printing what `stats` finds."""

from puzzlemill.analysis.stats import Stats
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.cli.render.output import print_records
from puzzlemill.client.listing import Listing


def print_stats(listing: Listing[Stats], style: str) -> None:
    print_records(style, listing.fields, listing, stats_table, empty="No run matches.")
