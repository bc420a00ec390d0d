"""Printing batches."""

from collections.abc import Sequence
from datetime import datetime

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.run_table import label_of
from puzzlemill.cli.render.terminal import Cell, note, print_table, status_text
from puzzlemill.core.units import count_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, iterations_of
from puzzlemill.models.queries.history import running_with_findings

_SHOWN_RUNS = 10


def print_batches(database: Database, batches: Sequence[Progress], style: str) -> None:
    if style != "table":
        write_records(style, Progress.field_names(), (batch.as_dict() for batch in batches))
        return
    rows: list[list[Cell]] = [
        [
            str(batch.batch),
            batch.name or "",
            local_time(batch.submitted_at),
            status_text(batch.condition),
            count_text(batch.puzzles),
            f"{batch.completed:,}/{batch.runs:,}",
            batch.tally,
        ]
        for batch in batches
    ]
    if rows:
        print_table([">Batch", "*Name", "Submitted", "State", ">Puzzles", ">Runs done", "*Runs by status"], rows)
    _print_findings(database, [batch.batch for batch in batches if batch.state == "running"])
    note(f"Database: {database}" if rows else f"There is no batch yet in {database}.", "dim")


def _print_findings(database: Database, batches: Sequence[int]) -> None:
    runs = running_with_findings(database, batches, _SHOWN_RUNS)
    rows: list[list[Cell]] = [
        [str(run.batch), str(run.run), label_of(run), run.spec, count_text(run.length), count_text(run.lower_bound)]
        for run in runs
    ]
    if rows:
        print_table([">Batch", ">Running", "*Puzzle", "*Solver", ">Best so far", ">At least"], rows)
    for run, iteration in iterations_of(database, [run.run for run in runs]).items():
        note(f"Run {run}: {iteration}")


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
