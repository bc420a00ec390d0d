"""Printing what `best` and `stats` find."""

from collections.abc import Sequence
from dataclasses import fields

from puzzlemill.cli.exports import export
from puzzlemill.cli.terminal import Cell, note, print_table, status_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import Best, best
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.statistics import Stats

from puzzlemill.core.result import Status
from puzzlemill.core.units import bytes_text, count_text, puzzle_label, seconds_text

_FIGURES = [field.name for field in fields(Stats) if field.name not in ("group", "runs", "counts")]
LONGEST_TABLE = 1000


def print_best(database: Database, filters: Filters, most: int | None, style: str) -> None:
    if style != "table":
        export(style, list(Best.__annotations__), best(database, filters, most))
        return
    most = min(most or LONGEST_TABLE, LONGEST_TABLE)
    found = list(best(database, filters, most + 1))
    if not found:
        note("No run matches.")
        return
    headers = ["*Puzzle", "Status", ">Length", ">Bound", "Proved", "*Found by", ">Seed", ">Run", "~Goal"]
    print_table(headers, map(_best_row, found[:most]))
    if len(found) > most:
        note_more(most)


def note_more(shown: int) -> None:
    way = "raise --limit to see them" if shown < LONGEST_TABLE else "--format jsonl, json or csv gives them all"
    note(f"There are more; {way}.", "dim")


def _best_row(found: Best) -> list[Cell]:
    return [
        puzzle_label(found["source"], found["index"], found["name"]),
        status_text(found["status"]),
        count_text(found["length"]),
        count_text(found["lower_bound"] or None),
        "yes" if found["proved"] else "no",
        found["solver"] or "",
        *("" if number is None else str(number) for number in (found["seed"], found["run"])),
        found["goal"] if len(found["goal"]) < 20 else "custom",
    ]


def print_stats(found: Sequence[Stats], by: Sequence[str], style: str) -> None:
    if style != "table":
        export(style, [*by, "runs", *map(str, Status), *_FIGURES], map(_flat, found))
        return
    if not found:
        note("No run matches.")
        return
    headers = [
        *(f"*{name.capitalize()}" for name in by),
        *(">Runs", ">Solved", "*Others", ">Median", ">90%", ">Nodes", ">Memory", ">Gap"),
    ]
    print_table(headers, map(_stats_row, found[:LONGEST_TABLE]))
    note("Nodes: the median. Memory: the peak. Gap: mean excess over the best known.", "dim")
    if len(found) > LONGEST_TABLE:
        note_more(LONGEST_TABLE)


def _flat(stats: Stats) -> dict[str, object]:
    counts = {str(status): count for status, count in stats.counts.items()}
    return {**stats.group, "runs": stats.runs, **counts, **{name: getattr(stats, name) for name in _FIGURES}}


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
