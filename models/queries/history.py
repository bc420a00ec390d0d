"""Runs as users see them: one record each, with the moves in the source's terms."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, select

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import Status
from puzzlemill.core.rules import Puzzle as Rules
from puzzlemill.core.solver import Value
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import Batch, Puzzle, Run, Solver, Source, Worker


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


ORDERS: dict[str, tuple[ColumnElement[Any], ...]] = {
    "newest": (Run.id.desc(),),
    "oldest": (Run.id.asc(),),
    "length": (Run.length.asc().nulls_last(), Run.id.desc()),
    "time": (Run.solve_seconds.asc().nulls_last(), Run.id.desc()),
    "slowest": (Run.solve_seconds.desc().nulls_last(), Run.id.desc()),
    "expanded": (Run.expanded.asc().nulls_last(), Run.id.desc()),
    "memory": (Run.peak_memory_bytes.asc().nulls_last(), Run.id.desc()),
    "source": (Run.source_id.asc(), Run.solver_id.asc(), Run.id.asc()),
}
_FIELDS: dict[str, SQLColumnExpression[Any]] = {
    "batch": Run.batch_id,
    "run": Run.id,
    "source": Source.path,
    "index": Source.number,
    "name": Source.name,
    "family": Puzzle.family,
    "size": Puzzle.size,
    "goal": Puzzle.goal,
    "solver": Solver.name,
    "params": Solver.params,
    "spec": Solver.spec,
    "solver_version": Solver.version,
    "worker": Worker.name,
    "reused": Run.reused_from.is_not(None),
    "version": func.coalesce(Worker.version, Batch.version),
    "submitted_at": Batch.submitted_at,
    "time_limit": Batch.time_limit,
    "memory_limit": func.coalesce(Batch.memory_limit, Run.memory_share),
    "clock": Batch.clock,
    "workers": Run.earlier_workers,
}
_LONGEST_PAGE = 2000
"""Up to this many records are fetched at once: PostgreSQL plans a cursor for its first rows, and never in parallel."""
_NAMES = RunRecord.field_names()
_decode = lru_cache(maxsize=8)(registry.decode)


def records(
    database: Database, filters: Filters, *, sort: str = "newest", limit: int | None = None, offset: int = 0
) -> Iterator[RunRecord]:
    """The matching runs, streamed."""
    with database.read() as connection:
        where = conditions(connection, filters)
        if limit or offset:
            page = select(Run.id).where(*where).order_by(*ORDERS[sort]).limit(limit).offset(offset)
            where = [Run.id.in_(page.correlate(None))]
        query = record_query().where(*where).order_by(*ORDERS[sort])
        if not limit or limit > _LONGEST_PAGE:
            query = query.execution_options(yield_per=500)
        yield from map(record_of, connection.execute(query))


def count_runs(database: Database, filters: Filters) -> int:
    with database.read() as connection:
        return connection.execute(select(func.count(Run.id)).where(*conditions(connection, filters))).scalar_one()


def running_with_findings(database: Database, batches: Sequence[int], most: int) -> list[RunRecord]:
    """The first of the batches' running runs that have stored a solution or a bound."""
    has_found = Run.length.is_not(None) | Run.lower_bound.is_not(None)
    query = record_query().where(Run.batch_id.in_(batches), Run.status == Status.RUNNING, has_found)
    with database.read() as connection:
        return list(map(record_of, connection.execute(query.order_by(Run.id).limit(most))))


def find_run(database: Database, run: int) -> tuple[RunRecord, Rules | None]:
    """A run, and its puzzle as the source had it."""
    with database.read() as connection:
        row = connection.execute(record_query().where(*conditions(connection, Filters(runs=(run,))))).first()
    if row is None:
        raise UsageError(f"there is no run {run}; `puzzlemill history` lists them")
    record = record_of(row)
    return record, puzzle_of(record.family, row.content, row.labels)


def warnings_of(database: Database, run: int) -> list[str]:
    """What reading assumed or dropped to get the run's puzzle."""
    query = select(Source.warnings).join(Run, Run.source_id == Source.id).where(Run.id == run)
    with database.read() as connection:
        warnings: list[str] = json.loads(connection.scalar(query) or "[]")
    return warnings


def puzzle_of(family: str, content: str, labels: str) -> Rules | None:
    """None for a user's family whose plug-in isn't loaded here."""
    return _decode(family, content, labels) if registry.knows(family) else None


def record_query() -> Select[*tuple[Any, ...]]:
    """Selects what `record_of` takes."""
    fields: list[ColumnElement[Any]] = [
        (_FIELDS[name] if name in _FIELDS else getattr(Run, name)).label(name) for name in _NAMES
    ]
    return (
        select(*fields, Solver.randomised, Puzzle.content, Source.labels)
        .select_from(Run)
        .join(Batch, Batch.id == Run.batch_id)
        .join(Source, Source.id == Run.source_id)
        .join(Puzzle, Puzzle.id == Run.puzzle_id)
        .join(Solver, Solver.id == Run.solver_id)
        .outerjoin(Worker, Worker.id == Run.worker_id)
    )


def record_of(row: Sequence[Any]) -> RunRecord:
    *values, randomised, content, labels = row
    fields = dict(zip(_NAMES, values, strict=True))
    if fields["moves"] is not None:
        moves, puzzle = fields["moves"].split(), puzzle_of(fields["family"], content, labels) if labels else None
        fields["moves"] = puzzle.from_canonical(moves) if puzzle else moves
    fields.update(
        params=json.loads(fields["params"]),
        details=json.loads(fields["details"]) if fields["details"] else {},
        seed=fields["seed"] if randomised else None,
        optimal=bool(fields["optimal"]),
        time_limit=fields["time_limit"] if math.isfinite(fields["time_limit"]) else None,
        workers=list(dict.fromkeys(f"{fields['workers'] or ''} {fields['worker'] or ''}".split())),
    )
    return RunRecord(**fields)
