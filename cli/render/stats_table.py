"""Printing what `stats` finds."""

from puzzlemill.cli.render.output import write_listing
from puzzlemill.cli.render.terminal import LONGEST_TABLE, Cell, note, note_more, print_table
from puzzlemill.client.listing import Listing
from puzzlemill.models.queries.statistics import Stats

from puzzlemill.core.result import Status
from puzzlemill.core.units import bytes_text, count_text, seconds_text


def print_stats(listing: Listing[Stats], style: str) -> None:
    if style != "table":
        write_listing(style, listing)
        return
    found = list(listing)
    if not found:
        note("No run matches.")
        return
    headers = [
        *(f"*{name.capitalize()}" for name in found[0].group),
        *(">Runs", ">Solved", "*Others", ">Median", ">90%", ">Nodes", ">Memory", ">Gap"),
    ]
    print_table(headers, map(_stats_row, found[:LONGEST_TABLE]))
    note("Nodes: the median. Memory: the peak. Gap: mean excess over the best known.", "dim")
    if len(found) > LONGEST_TABLE:
        note_more(LONGEST_TABLE)


def _stats_row(stats: Stats) -> list[Cell]:
    others = (f"{count:,} {status}" for status, count in stats.counts.items() if count and status != Status.SOLVED)
    return [
        *("" if value is None else str(value) for value in stats.group.values()),
        count_text(stats.runs),
        count_text(stats.counts[Status.SOLVED]),
        ", ".join(others),
        seconds_text(stats.median_seconds),
        seconds_text(stats.p90_seconds),
        "" if stats.median_expanded is None else f"{stats.median_expanded:,.0f}",
        bytes_text(stats.peak_memory_bytes),
        "" if stats.mean_gap is None else f"{stats.mean_gap:,.1%}",
    ]
