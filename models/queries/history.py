"""Runs as users see them: one record each, with the moves in the source's terms."""

import json
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, select

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.limits import node_limit_of
from puzzlemill.core.solving.result import Improvement, Status
from puzzlemill.core.solving.solver import Value
from puzzlemill.core.units import puzzle_label
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.sqlite import streamed
from puzzlemill.models.queries.filters import Filters, matching
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import BatchRow, ImprovementRow, PuzzleRow, RunRow, SolverRow, SourceRow, WorkerRow


@dataclass(frozen=True, kw_only=True, eq=False)
class RunRecord(Record):
    """One run and its result. docs/commands.md explains the fields."""

    batch: int | None
    run: int | None
    source: str
    index: int
    name: str | None
    family: str
    size: str
    goal: str
    solver: str
    params: dict[str, Value]
    spec: str
    solver_version: str
    seed: int | None
    status: str
    length: int | None
    optimal: bool
    lower_bound: int | None
    moves: list[str] | None
    expanded: int | None
    generated: int | None
    solve_seconds: float | None
    cpu_seconds: float | None
    peak_memory_bytes: int | None
    worker: str | None
    attempts: int
    reused: bool
    version: str
    submitted_at: datetime
    finished_at: datetime | None
    error: str | None
    details: dict[str, Value]
    time_limit: float | None
    memory_limit: int | None
    stopped_by: str | None
    workers: list[str]
    clock: str
    node_limit: int | None


ORDERS: dict[str, tuple[ColumnElement[Any], ...]] = {
    "newest": (RunRow.id.desc(),),
    "oldest": (RunRow.id.asc(),),
    "length": (RunRow.length.asc().nulls_last(), RunRow.id.desc()),
    "time": (RunRow.solve_seconds.asc().nulls_last(), RunRow.id.desc()),
    "slowest": (RunRow.solve_seconds.desc().nulls_last(), RunRow.id.desc()),
    "expanded": (RunRow.expanded.asc().nulls_last(), RunRow.id.desc()),
    "memory": (RunRow.peak_memory_bytes.asc().nulls_last(), RunRow.id.desc()),
    "source": (RunRow.source_id.asc(), RunRow.solver_id.asc(), RunRow.id.asc()),
}
_FIELDS: dict[str, SQLColumnExpression[Any]] = {
    "batch": RunRow.batch_id,
    "run": RunRow.id,
    "source": SourceRow.path,
    "index": SourceRow.number,
    "name": SourceRow.name,
    "family": PuzzleRow.family,
    "size": PuzzleRow.size,
    "goal": PuzzleRow.goal,
    "solver": SolverRow.name,
    "params": SolverRow.params,
    "spec": SolverRow.spec,
    "solver_version": SolverRow.version,
    "worker": WorkerRow.name,
    "reused": RunRow.reused_from.is_not(None),
    "version": func.coalesce(WorkerRow.version, BatchRow.version),
    "submitted_at": BatchRow.submitted_at,
    "time_limit": BatchRow.time_limit,
    "memory_limit": func.coalesce(BatchRow.memory_limit, RunRow.memory_share),
    "clock": BatchRow.clock,
    "node_limit": BatchRow.node_limit,
    "workers": RunRow.earlier_workers,
}
_LONGEST_PAGE = 2000
"""Up to this many records are fetched at once: PostgreSQL plans a cursor for its first rows, and never in parallel."""
_NAMES = RunRecord.field_names()
_decode = lru_cache(maxsize=8)(registry.decode)


def records(
    database: Database, filters: Filters, *, sort: str = "newest", limit: int | None = None, offset: int = 0
) -> Iterator[RunRecord]:
    """The matching runs, streamed."""
    where = matching(database, filters)
    if limit or offset:
        page = select(RunRow.id).where(*where).order_by(*ORDERS[sort]).limit(limit).offset(offset)
        where = [RunRow.id.in_(page.correlate(None))]
    query = record_query().where(*where).order_by(*ORDERS[sort])
    if limit and limit <= _LONGEST_PAGE:
        yield from map(record_of, database.rows(query))
        return
    with database.read() as connection:
        yield from map(record_of, streamed(connection, query))


def count_runs(database: Database, filters: Filters) -> int:
    return database.scalar(select(func.count(RunRow.id)).where(*matching(database, filters))) or 0


def running_with_findings(database: Database, batches: Sequence[int], most: int) -> list[RunRecord]:
    """The first of the batches' running runs that have stored a solution or a bound."""
    has_found = RunRow.length.is_not(None) | RunRow.lower_bound.is_not(None)
    query = record_query().where(RunRow.batch_id.in_(batches), RunRow.status == Status.RUNNING, has_found)
    return list(map(record_of, database.rows(query.order_by(RunRow.id).limit(most))))


def find_run(database: Database, run: int) -> tuple[RunRecord, Puzzle | None]:
    """A run, and its puzzle as the source had it."""
    rows = database.rows(record_query().where(*matching(database, Filters(runs=(run,)))))
    if not rows:
        raise UsageError(f"there is no run {run}; `puzzlemill history` lists them")
    (row,) = rows
    return record_of(row), puzzle_of(row.family, row.content, row.labels)


def warnings_of(database: Database, run: int) -> list[str]:
    """What reading assumed or dropped to get the run's puzzle."""
    query = select(SourceRow.warnings).join(RunRow, RunRow.source_id == SourceRow.id).where(RunRow.id == run)
    stored = database.scalar(query)
    return json.loads(stored) if stored else []


def puzzle_of(family: str, content: str, labels: str) -> Puzzle | None:
    """None for a user's family whose plug-in isn't loaded here."""
    return _decode(family, content, labels) if registry.knows(family) else None


def record_query() -> Select[*tuple[Any, ...]]:
    """Selects what `record_of` takes."""
    fields: list[ColumnElement[Any]] = [
        (_FIELDS[name] if name in _FIELDS else getattr(RunRow, name)).label(name) for name in _NAMES
    ]
    query = select(*fields, BatchRow.seed, SolverRow.randomised, PuzzleRow.content, SourceRow.labels)
    return join_details(query.join_from(RunRow, BatchRow))


def join_details(runs: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Joins each run to its source, its puzzle, its solver and, if it has one, its worker."""
    return (
        runs.join(SourceRow, SourceRow.id == RunRow.source_id)
        .join(PuzzleRow, PuzzleRow.id == RunRow.puzzle_id)
        .join(SolverRow, SolverRow.id == RunRow.solver_id)
        .outerjoin(WorkerRow, WorkerRow.id == RunRow.worker_id)
    )


def record_of(row: Sequence[Any]) -> RunRecord:
    *values, first_seed, randomised, content, labels = row
    fields = dict(zip(_NAMES, values, strict=True))
    if fields["moves"] is not None:
        moves, puzzle = fields["moves"].split(), puzzle_of(fields["family"], content, labels) if labels else None
        fields["moves"] = puzzle.from_canonical(moves) if puzzle else moves
    fields.update(
        params=json.loads(fields["params"]),
        details=json.loads(fields["details"]) if fields["details"] else {},
        seed=fields["seed"] if randomised else None,
        node_limit=node_limit_of(fields["node_limit"], fields["seed"] - first_seed if randomised else 0),
        optimal=bool(fields["optimal"]),
        time_limit=fields["time_limit"] if math.isfinite(fields["time_limit"]) else None,
        workers=list(dict.fromkeys(f"{fields['workers'] or ''} {fields['worker'] or ''}".split())),
    )
    return RunRecord(**fields)


def improvements_of(database: Database, runs: Collection[int]) -> dict[int, list[Improvement]]:
    """Each run's curve, oldest point first. It ends with the result, which is the only point of a short run."""
    curves: dict[int, list[Improvement]] = {run: [] for run in runs}
    stored = select(RunRow.id, *(getattr(ImprovementRow, name) for name in Improvement._fields))
    stored = stored.join(ImprovementRow, ImprovementRow.run_id == func.coalesce(RunRow.reused_from, RunRow.id))
    results = select(RunRow.id, RunRow.solve_seconds, RunRow.length, RunRow.lower_bound, RunRow.cpu_seconds)
    results = results.where(RunRow.solve_seconds.is_not(None))
    with database.read() as connection:
        for run, *point in connection.execute(stored.where(RunRow.id.in_(runs)).order_by(ImprovementRow.id)):
            curves[run].append(Improvement._make(point))
        for run, seconds, length, bound, cpu_seconds in connection.execute(results.where(RunRow.id.in_(runs))):
            last = curves[run][-1] if curves[run] else Improvement(0.0, None, None)
            if (length, bound) not in ((last.length, last.lower_bound), (None, None)):
                latest_cpu = cpu_seconds and max(cpu_seconds, last.cpu_seconds or 0.0)
                curves[run].append(Improvement(max(seconds or 0.0, last.seconds), length, bound, latest_cpu))
    return curves


def hash_of(database: Database, run: int) -> str | None:
    """Of the run's puzzle."""
    query = select(PuzzleRow.digest).join(RunRow, RunRow.puzzle_id == PuzzleRow.id).where(RunRow.id == run)
    return database.scalar(query)


def names_of(database: Database, puzzle_hash: str, most: int) -> list[str]:
    """The first places that the puzzle was read from."""
    place = (SourceRow.path, SourceRow.number, SourceRow.name)
    puzzle = select(PuzzleRow.id).where(PuzzleRow.digest == puzzle_hash).scalar_subquery()
    query = select(*place).join(BatchRow).where(SourceRow.puzzle_id == puzzle, BatchRow.submitted_at.is_not(None))
    rows = database.rows(query.group_by(*place).order_by(func.min(SourceRow.id)).limit(most))
    return [puzzle_label(*row) for row in rows]
