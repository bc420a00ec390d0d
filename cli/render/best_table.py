"""Printing what `best` finds."""

from collections.abc import Mapping
from typing import Any

from puzzlemill.cli.render.output import write_listing
from puzzlemill.cli.render.terminal import LONGEST_TABLE, Cell, note, note_more, print_table, status_text
from puzzlemill.client.connection import Client
from puzzlemill.core.units import count_text, puzzle_label
from puzzlemill.models.queries.best import Best


def print_best(client: Client, filters: Mapping[str, Any], most: int | None, style: str) -> None:
    if style != "table":
        write_listing(style, client.best(limit=most, **filters))
        return
    most = min(most or LONGEST_TABLE, LONGEST_TABLE)
    found = list(client.best(limit=most + 1, **filters))
    if not found:
        note("No run matches.")
        return
    headers = ["*Puzzle", "Status", ">Length", ">Bound", "Proved", "*Found by", ">Seed", ">Run", "~Goal"]
    print_table(headers, map(_best_row, found[:most]))
    if len(found) > most:
        note_more(most)


def _best_row(found: Best) -> list[Cell]:
    return [
        puzzle_label(found.source, found.index, found.name),
        status_text(found.status),
        count_text(found.length),
        count_text(found.lower_bound or None),
        "yes" if found.proved else "no",
        found.solver or "",
        *("" if number is None else str(number) for number in (found.seed, found.run)),
        found.goal if len(found.goal) < 20 else "custom",
    ]
