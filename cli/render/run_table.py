"""Printing runs: as records, as a table, or as a summary when there are too many to read."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.text import Text

from puzzlemill.cli.options import TABLE_ROWS
from puzzlemill.cli.render.output import write_listing
from puzzlemill.cli.render.terminal import LONGEST_TABLE, Cell, note, print_table, say, status_text
from puzzlemill.client.batch import Batch
from puzzlemill.client.connection import Client
from puzzlemill.core.units import count_text, puzzle_label, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import RunRecord, records
from puzzlemill.models.queries.solver_totals import Spread, by_solver, spreads

_MOST_RUNS = 200
_SHOWN_RESTARTS = 30
_SHOWN_MOVES = 60
_MOST_REMARKS = 10


def print_history(client: Client, filters: Mapping[str, Any], sort: str, limit: int | None, style: str) -> None:
    if style != "table":
        write_listing(style, client.history(sort=sort, limit=limit, **filters))
        return
    most = TABLE_ROWS if limit is None else min(limit or LONGEST_TABLE, LONGEST_TABLE)
    found = list(client.history(sort=sort, limit=most + 1, **filters))
    if not found:
        note("No run matches.")
    elif len(found) > most and limit not in (None, most):
        _print_summary(client.database, client.filters(**filters))
    else:
        _print_runs(found[:most], with_batch=True)
        if len(found) > most:
            note("There are more; raise --limit to see them.", "dim")


def print_batch(batch: Batch, progress: Progress, style: str) -> None:
    """The results of a batch, then on standard error why runs failed."""
    if style != "table":
        write_listing(style, batch.runs())
    elif progress.puzzles <= LONGEST_TABLE and (spread := spreads(batch.database, batch.id)):
        if progress.runs <= _SHOWN_RESTARTS:
            _print_runs(batch.runs(sort="source"))
            say("")
        _print_spreads(spread, with_runs=not batch.database.in_memory)
    elif progress.runs <= _MOST_RUNS:
        _print_runs(batch.runs(sort="source"))
    else:
        _print_summary(batch.database, Filters(batches=(batch.id,)))
    _print_remarks(batch.database, progress)


def _print_runs(found: Iterable[RunRecord], *, with_batch: bool = False) -> None:
    headers = [
        ">Run",
        ">Batch",
        "*Puzzle",
        "*Solver",
        ">Seed",
        "Status",
        ">Length",
        "Proof",
        ">Time",
        "~Goal",
        "~Moves",
    ]
    print_table(headers, (_row(record, with_batch) for record in found))


def _print_summary(database: Database, filters: Filters) -> None:
    rows: list[list[Cell]] = [
        [
            row.family,
            row.spec,
            status_text(row.status),
            *map(count_text, (row.runs, row.optimal, row.mean_length)),
            seconds_text(row.seconds),
        ]
        for row in by_solver(database, filters)
    ]
    print_table(["Family", "*Solver", "Status", ">Runs", ">Optimal", ">Mean length", ">Total time"], rows)
    note("This is a summary; --format jsonl, json or csv gives every run.", "dim")


def _print_spreads(found: Sequence[Spread], *, with_runs: bool) -> None:
    rows = [
        [
            puzzle_label(each.source, each.index, each.name),
            each.spec,
            f"{each.solved:,}/{each.runs:,}",
            *map(count_text, (each.best, each.median, each.worst)),
            f"{each.share_at_best:.1%}" if each.solved else "",
            _plain(each.best_seed),
            _plain(each.best_run if with_runs else None),
        ]
        for each in found
    ]
    print_table(["*Puzzle", "*Solver", ">Solved", ">Best", ">Median", ">Worst", ">At best", ">Best seed", ">Run"], rows)


def label_of(record: RunRecord) -> str:
    return puzzle_label(record.source, record.index, record.name)


def proof_text(optimal: bool, lower_bound: int | None) -> str:
    return "optimal" if optimal else f"≥ {lower_bound}" if lower_bound else ""


def _row(record: RunRecord, with_batch: bool) -> list[Cell]:
    moves = record.moves or []
    return [
        _plain(record.run),
        _plain(record.batch if with_batch else None),
        label_of(record),
        record.spec,
        _plain(record.seed),
        status_text(record.status),
        count_text(record.length),
        proof_text(record.optimal, record.lower_bound),
        Text("reused", "dim") if record.reused else seconds_text(record.solve_seconds),
        record.goal if len(record.goal) < 20 else "custom",
        " ".join(moves[:_SHOWN_MOVES]) + (" …" if len(moves) > _SHOWN_MOVES else ""),
    ]


def _plain(value: Any) -> str:
    return "" if value is None else str(value)


def _print_remarks(database: Database, progress: Progress) -> None:
    """What a solver says alike on many puzzles is said once, so that one broken entrant doesn't hide the others."""
    puzzles: dict[str, dict[str, None]] = {}
    for status in ("error", "unsolvable"):
        filters = Filters(batches=(progress.batch,), statuses=(status,))
        for record in records(database, filters, sort="oldest", limit=_MOST_RUNS):
            if remark := f"{record.spec}: {record.error}" if record.error else record.details.get("note"):
                puzzles.setdefault(str(remark), {})[label_of(record)] = None
    for remark, (first, *others) in list(puzzles.items())[:_MOST_REMARKS]:
        note(f"{first}{' and others' if others else ''}: {remark}", "yellow")
    if len(puzzles) > _MOST_REMARKS:
        note("More runs have such notes; --format jsonl gives them all.", "dim")
