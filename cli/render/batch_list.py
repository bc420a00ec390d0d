"""Printing batches."""

from collections.abc import Sequence
from datetime import datetime

from puzzlemill.analysis.text_table import Badge, Filename, Number, Phrase, TextTable, Word
from puzzlemill.cli.render.output import print_records
from puzzlemill.cli.render.run_table import label_of
from puzzlemill.cli.render.terminal import note, print_table
from puzzlemill.core.units import count_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, iterations_of
from puzzlemill.models.queries.history import running_with_findings

_SHOWN_RUNS = 10


def print_batches(database: Database, batches: Sequence[Progress], style: str) -> None:
    print_records(style, Progress.field_names(), batches, _batch_table, most=None)
    if style == "table":
        _print_findings(database, [batch.batch for batch in batches if batch.state == "running"])
        note(f"Database: {database}" if batches else f"There is no batch yet in {database}.", "dim")


def _batch_table(batches: Sequence[Progress]) -> TextTable:
    rows = [
        [
            Number("Batch", batch.batch),
            Phrase("Name", batch.name),
            Word("Submitted", _local_time(batch.submitted_at)),
            Badge("State", batch.condition),
            Number("Puzzles", count_text(batch.puzzles)),
            Number("Runs done", f"{batch.completed:,}/{batch.runs:,}"),
            Phrase("Runs by status", batch.tally),
        ]
        for batch in batches
    ]
    return TextTable(rows)


def _print_findings(database: Database, batches: Sequence[int]) -> None:
    runs = running_with_findings(database, batches, _SHOWN_RUNS)
    rows = [
        [
            Number("Batch", run.batch),
            Number("Running", run.run),
            Filename("Puzzle", label_of(run)),
            Phrase("Solver", run.spec),
            Number("Best so far", count_text(run.length)),
            Number("At least", count_text(run.lower_bound)),
        ]
        for run in runs
    ]
    print_table(TextTable(rows))
    for run, iteration in iterations_of(database, [run.run for run in runs]).items():
        note(f"Run {run}: {iteration}")


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
