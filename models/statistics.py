"""Figures of groups of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Double, Row, Select, Subquery, cast, func, select, true, union_all
from sqlalchemy.orm import InstrumentedAttribute, aliased

from models.database import Database
from models.filters import Filters, conditions
from models.quantiles import median_and_p90
from models.selection import analysing, counted_once
from models.tables import Batch, Puzzle, Run, Solver, Source, Worker
from puzzlemill.result import Status
from puzzlemill.wording import puzzle_label

GROUPINGS: dict[str, tuple[InstrumentedAttribute[Any], InstrumentedAttribute[Any] | None]] = {
    "solver": (Run.solver_id, Solver.spec),
    "family": (Run.solver_id, Solver.family),
    "size": (Run.puzzle_id, Puzzle.size),
    "batch": (Run.batch_id, None),
    "source": (Run.source_id, Source.path),
    "puzzle": (Run.puzzle_id, None),
    "worker": (Run.worker_id, Worker.name),
    "host": (Run.worker_id, Worker.host),
    "version": (Run.worker_id, Worker.version),
}
"""A column of `runs`, and what to look up in the row that it names."""
_DIFFER_IN_A_COPY = ("batch", "source")
_MEASURES = (Run.status, Run.optimal, Run.length, Run.solve_seconds, Run.expanded, Run.peak_memory_bytes)


@dataclass(frozen=True, kw_only=True)
class Stats:
    """Time, nodes and memory are those of every run that was measured, solved or not."""

    group: dict[str, str | int | None]
    """A value for each grouping that was asked for."""
    runs: int
    counts: dict[Status, int]
    """Runs by status; every status is there."""
    optimal: int
    median_seconds: float | None
    p90_seconds: float | None
    median_expanded: float | None
    p90_expanded: float | None
    median_memory_bytes: float | None
    p90_memory_bytes: float | None
    mean_length: float | None
    mean_gap: float | None
    """How much longer a solution is than its puzzle's shortest in the whole history: 0.25 is a quarter longer."""
    at_best: int
    """Solutions with no gap."""


def stats(database: Database, filters: Filters, by: Sequence[str] = ("solver",)) -> list[Stats]:
    """One for each group, in order. `by` holds names of `GROUPINGS`."""
    by = list(dict.fromkeys(by))
    with analysing(database) as connection:
        runs = _runs(connection, filters, by)
        keys = [runs.c[name] for name in by]
        figures = select(*keys, *_figures(connection, runs)).group_by(*keys)
        if "puzzle" in by:
            grouped = figures.add_columns(func.min(runs.c.source_id).label("source_id")).subquery()
            figures = select(grouped, Source.path, Source.number, Source.name)
            figures = figures.join(Source, Source.id == grouped.c.source_id)
        rows = connection.execute(figures).all()
    rows = sorted(rows, key=lambda row: [(value is None, value) for value in row[: len(by)]])
    return [_stats(row, by) for row in rows if row.runs]


def _runs(connection: Connection, filters: Filters, by: Sequence[str]) -> Subquery:
    keys = {name: _key(name) for name in by}
    runs = select(*(key.label(name) for name, key in keys.items()), *_MEASURES).select_from(Run)
    if "puzzle" in by:
        runs = runs.add_columns(Run.source_id)
    within = [keys[name] for name in by if name in _DIFFER_IN_A_COPY]
    return union_all(*counted_once(_with_best(connection, runs), conditions(connection, filters), within)).subquery()


def _key(name: str) -> Any:
    own, other = GROUPINGS[name]
    return own if other is None else select(other).where(other.class_.id == own).correlate(Run).scalar_subquery()


def _with_best(connection: Connection, runs: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Adds the shortest known length. SQLite is quicker to look each up, and PostgreSQL to join them all."""
    other = aliased(Run)
    known = [other.length.is_not(None)]
    drafts = connection.scalars(select(Batch.id).where(Batch.submitted_at.is_(None))).all()
    if drafts:
        known.append(other.batch_id.not_in(drafts))
    shortest = select(func.min(other.length).label("best")).where(*known)
    if connection.dialect.name == "sqlite":
        return runs.add_columns(shortest.where(other.puzzle_id == Run.puzzle_id).scalar_subquery().label("best"))
    bests = shortest.add_columns(other.puzzle_id).group_by(other.puzzle_id).cte("bests")
    return runs.add_columns(bests.c.best).outerjoin(bests, bests.c.puzzle_id == Run.puzzle_id)


def _figures(connection: Connection, runs: Subquery) -> list[Any]:
    length, best = runs.c.length, runs.c.best
    return [
        func.count().label("runs"),
        *(func.count().filter(runs.c.status == status.value).label(status.value) for status in Status),
        func.count().filter(runs.c.optimal == true()).label("optimal"),
        median_and_p90(connection, runs.c.solve_seconds).label("seconds"),
        median_and_p90(connection, runs.c.expanded).label("expanded"),
        median_and_p90(connection, runs.c.peak_memory_bytes).label("memory_bytes"),
        cast(func.avg(length), Double).label("mean_length"),
        func.avg(cast(length - best, Double).op("/")(func.nullif(best, 0)), type_=Double).label("mean_gap"),
        func.count().filter(length == best).label("at_best"),
    ]


def _stats(row: Row[*tuple[Any, ...]], by: Sequence[str]) -> Stats:
    fields = row._asdict()
    if "puzzle" in by:
        fields["puzzle"] = puzzle_label(row.path, row.number, row.name)
    quantiles: dict[str, Any] = {
        f"{kind}_{measure}": value
        for measure in ("seconds", "expanded", "memory_bytes")
        for kind, value in zip(("median", "p90"), fields[measure] or (None, None), strict=True)
    }
    return Stats(
        group={name: fields[name] for name in by},
        counts={status: fields[status.value] for status in Status},
        **{name: fields[name] for name in ("runs", "optimal", "mean_length", "mean_gap", "at_best")},
        **quantiles,
    )
