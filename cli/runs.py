"""Printing runs: as records, as a table, or as a summary when there are too many to read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from puzzlemill.cli.exports import export
from puzzlemill.cli.terminal import Cell, note, print_table, say, status_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import Record, records
from puzzlemill.models.queries.restarts import Spread, spreads
from puzzlemill.models.queries.summaries import by_solver
from rich.text import Text

from puzzlemill.core.units import count_text, plural, puzzle_label, seconds_text

LONGEST_TABLE = 200
_LONGEST_SPREAD = 1000
_SHOWN_RESTARTS = 30
_SHOWN_MOVES = 60
_MOST_REMARKS = 10


def export_records(style: str, found: Iterable[Record]) -> None:
    export(style, list(Record.__annotations__), found)


def print_batch(database: Database, progress: Progress, style: str) -> None:
    """The results of a batch, then on standard error why runs failed."""
    filters = Filters(batches=(progress.batch,))
    if style != "table":
        export_records(style, _records(database, filters, "oldest"))
    elif progress.puzzles <= _LONGEST_SPREAD and (spread := spreads(database, progress.batch)):
        if progress.runs <= _SHOWN_RESTARTS:
            print_runs(list(_records(database, filters, "source")))
            say("")
        _print_spreads(spread, with_runs=not database.in_memory)
    elif progress.runs <= LONGEST_TABLE:
        print_runs(list(_records(database, filters, "source")))
    else:
        print_summary(database, filters)
    _print_remarks(database, progress)


def print_runs(found: Sequence[Record], *, with_batch: bool = False) -> None:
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


def print_summary(database: Database, filters: Filters) -> None:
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


def label_of(record: Record) -> str:
    return puzzle_label(record["source"], record["index"], record["name"])


def proof_text(optimal: bool, lower_bound: int | None) -> str:
    return "optimal" if optimal else f"≥ {lower_bound}" if lower_bound else ""


def _records(database: Database, filters: Filters, sort: str) -> Iterator[Record]:
    for record in records(database, filters, sort=sort):
        if database.in_memory:
            record["batch"] = record["run"] = None
        yield record


def _row(record: Record, with_batch: bool) -> list[Cell]:
    moves = record["moves"] or []
    return [
        _plain(record["run"]),
        _plain(record["batch"] if with_batch else None),
        label_of(record),
        record["spec"],
        _plain(record["seed"]),
        status_text(record["status"]),
        count_text(record["length"]),
        proof_text(record["optimal"], record["lower_bound"]),
        Text("reused", "dim") if record["reused"] else seconds_text(record["solve_seconds"]),
        record["goal"] if len(record["goal"]) < 20 else "custom",
        " ".join(moves[:_SHOWN_MOVES]) + (" …" if len(moves) > _SHOWN_MOVES else ""),
    ]


def _plain(value: Any) -> str:
    return "" if value is None else str(value)


def _print_remarks(database: Database, progress: Progress) -> None:
    remarks: dict[str, None] = {}
    for status in ("error", "unsolvable"):
        filters = Filters(batches=(progress.batch,), statuses=(status,))
        for record in records(database, filters, sort="oldest", limit=LONGEST_TABLE):
            if remark := record["error"] or record["details"].get("note"):
                solver = f" {record['spec']}:" if record["error"] else ""
                remarks[f"{label_of(record)}:{solver} {remark}"] = None
    for remark in list(remarks)[:_MOST_REMARKS]:
        note(remark, "yellow")
    if len(remarks) > _MOST_REMARKS:
        note("More runs have such notes; --format jsonl gives them all.", "dim")


def tally(progress: Progress) -> str:
    """As in `3 solved, 1 timeout`."""
    return ", ".join(f"{count:,} {status}" for status, count in progress.counts.items() if count)


def closing_line(progress: Progress, stored: bool) -> str:
    start = f"Batch {progress.batch}: " if stored else ""
    return f"{start}{plural(progress.runs, 'run')} on {plural(progress.puzzles, 'puzzle')}: {tally(progress)}."
