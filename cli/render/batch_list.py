"""Printing batches."""

from collections.abc import Sequence
from datetime import datetime

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import Cell, note, print_table, status_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress

from puzzlemill.core.units import count_text


def print_batches(database: Database, batches: Sequence[Progress], style: str) -> None:
    if style != "table":
        write_records(style, Progress.field_names(), (batch.as_dict() for batch in batches))
        return
    rows: list[list[Cell]] = [
        [
            str(batch.batch),
            batch.name or "",
            local_time(batch.submitted_at),
            status_text(batch.state),
            count_text(batch.puzzles),
            f"{batch.done:,}/{batch.runs:,}",
            batch.tally,
        ]
        for batch in batches
    ]
    if rows:
        print_table([">Batch", "*Name", "Submitted", "State", ">Puzzles", ">Runs done", "*Runs by status"], rows)
    note(f"Database: {database}" if rows else f"There is no batch yet in {database}.", "dim")


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
