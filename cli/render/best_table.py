"""Printing what `best` finds."""

from collections.abc import Mapping
from typing import Any

from puzzlemill.analysis.run_text import best_table
from puzzlemill.cli.render.output import print_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE
from puzzlemill.client.connection import Client


def print_best(client: Client, filters: Mapping[str, Any], most: int | None, style: str) -> None:
    shown = min(most or LONGEST_TABLE, LONGEST_TABLE)
    found = client.best(limit=shown + 1 if style == "table" else most, **filters)
    print_records(style, found.fields, found, best_table, empty="No run matches.", most=shown)
