"""Figures of groups of runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, has_runs
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.quantiles import median_and_p90
from puzzlemill.models.queries.record import FlatRecord
from puzzlemill.models.queries.selection import analysing, counted_once
from puzzlemill.models.tables import Batch, Puzzle, Run, Solver, Source, Worker
from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Subquery,
    case,
    cast,
    func,
    select,
    true,
    union_all,
)
from sqlalchemy.orm import InstrumentedAttribute, aliased

from puzzlemill.core.result import Status
from puzzlemill.core.units import puzzle_label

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
_NOT_FIGURES = ("group", "runs", "counts")
_FEW_PUZZLES = 50_000
_PICOSECONDS = 10**12
_MEASURES = (Run.status, Run.optimal, Run.length, Run.solve_seconds, Run.expanded, Run.peak_memory_bytes)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Stats(FlatRecord):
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
    peak_memory_bytes: int | None
    """The most that any one run needed."""
    mean_length: float | None
    mean_gap: float | None
    """How much longer a solution is than its puzzle's shortest in the whole history: 0.25 is a quarter longer."""
    at_best: int
    """Solutions with no gap."""

    @classmethod
    def field_names(cls) -> list[str]:
        """Those that follow the groupings."""
        return ["runs", *map(str, Status), *(name for name in super().field_names() if name not in _NOT_FIGURES)]

    def as_dict(self) -> dict[str, Any]:
        counts = {str(status): count for status, count in self.counts.items()}
        figures = {name: value for name, value in vars(self).items() if name not in _NOT_FIGURES}
        return {**self.group, "runs": self.runs, **counts, **figures}


def stats(database: Database, filters: Filters, by: Sequence[str] = ("solver",)) -> list[Stats]:
    """One for each group, in order. `by` holds names of `GROUPINGS`."""
    by = list(dict.fromkeys(by))
    with analysing(database) as connection:
        runs = _runs(connection, filters, by)
        keys = [runs.c[name] for name in by]
        values = (_value(name, runs.c[name]).label(name) for name in by)
        figures = select(*values, *_figures(connection, runs)).group_by(*keys)
        if "puzzle" in by:
            grouped = figures.add_columns(func.min(runs.c.source_id).label("source_id")).subquery()
            figures = select(grouped, Source.path, Source.number, Source.name)
            figures = figures.join(Source, Source.id == grouped.c.source_id)
        rows = connection.execute(figures).all()
    order = ["source_id" if name == "puzzle" else name for name in by]
    rows = sorted(rows, key=lambda row: [(getattr(row, name) is None, getattr(row, name)) for name in order])
    return [_stats(row, by) for row in rows if row.runs]


def _runs(connection: Connection, filters: Filters, by: Sequence[str]) -> Subquery:
    keys = {name: _key(connection, name) for name in by}
    runs = select(*(key.label(name) for name, key in keys.items()), *_MEASURES).select_from(Run)
    if "puzzle" in by:
        runs = runs.add_columns(Run.source_id)
    within = [keys[name] for name in by if name in _DIFFER_IN_A_COPY]
    return union_all(*counted_once(_with_best(connection, runs), conditions(connection, filters), within)).subquery()


def _key(connection: Connection, name: str) -> Any:
    """What runs are sorted by. Solvers are few, so the first id with the same value stands in for the slower text."""
    own, other = GROUPINGS[name]
    if other is None:
        return own
    if other.class_ is not Solver:
        return select(other).where(other.class_.id == own).correlate(Run).scalar_subquery()
    alike = defaultdict(list)
    for id, value in connection.execute(select(Solver.id, other)):
        alike[value].append(id)
    merged = [(own.in_(others), first) for first, *others in alike.values() if others]
    return case(*merged, else_=own) if merged else own


def _value(name: str, key: ColumnElement[Any]) -> ColumnElement[Any]:
    other = GROUPINGS[name][1]
    if other is None or other.class_ is not Solver:
        return key
    return select(other).where(Solver.id == key).scalar_subquery()


def _with_best(connection: Connection, runs: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Adds the shortest known length. With many puzzles, SQLite is quicker to look each up than to join them all."""
    other = aliased(Run)
    known = [other.length.is_not(None)]
    drafts = connection.scalars(select(Batch.id).where(Batch.submitted_at.is_(None))).all()
    if drafts:
        known.append(other.batch_id.not_in(drafts))
    shortest = select(func.min(other.length).label("best")).where(*known)
    few_puzzles = (connection.scalar(select(func.max(Puzzle.id))) or 0) <= _FEW_PUZZLES
    if connection.dialect.name == "sqlite" and not few_puzzles:
        return runs.add_columns(shortest.where(other.puzzle_id == Run.puzzle_id).scalar_subquery().label("best"))
    bests = shortest.add_columns(other.puzzle_id).group_by(other.puzzle_id).cte("bests")
    bests = bests.prefix_with("NOT MATERIALIZED", dialect="postgresql")  # Or it hashes the runs, the larger side.
    return runs.add_columns(bests.c.best).outerjoin(bests, bests.c.puzzle_id == Run.puzzle_id)


def _figures(connection: Connection, runs: Subquery) -> list[Any]:
    length, best = runs.c.length, runs.c.best
    return [
        func.count().label("runs"),
        *(func.count().filter(runs.c.status == status.value).label(status.value) for status in _statuses(connection)),
        func.count().filter(runs.c.optimal == true()).label("optimal"),
        median_and_p90(connection, runs.c.solve_seconds, _PICOSECONDS).label("seconds"),
        median_and_p90(connection, runs.c.expanded).label("expanded"),
        func.max(runs.c.peak_memory_bytes).label("peak_memory_bytes"),
        cast(func.avg(length), Double).label("mean_length"),
        func.avg(cast(length - best, Double).op("/")(func.nullif(best, 0)), type_=Double).label("mean_gap"),
        func.count().filter(length == best).label("at_best"),
    ]


def _statuses(connection: Connection) -> list[Status]:
    """Those worth counting: an index tells at once which no run has. While a batch is open, any may appear."""
    if connection.scalar(select(select(Batch.id).where(IS_OPEN).exists())):
        return list(Status)
    return [each for each in Status if connection.scalar(select(Batch.id).where(has_runs(Batch.id, each)).limit(1))]


def _stats(row: Row[*tuple[Any, ...]], by: Sequence[str]) -> Stats:
    fields = row._asdict()
    if "puzzle" in by:
        fields["puzzle"] = puzzle_label(row.path, row.number, row.name)
    quantiles: dict[str, Any] = {
        f"{kind}_{measure}": value
        for measure in ("seconds", "expanded")
        for kind, value in zip(("median", "p90"), fields[measure] or (None, None), strict=True)
    }
    return Stats(
        group={name: fields[name] for name in by},
        counts={status: fields.get(status.value, 0) for status in Status},
        **{
            name: fields[name]
            for name in ("runs", "optimal", "peak_memory_bytes", "mean_length", "mean_gap", "at_best")
        },
        **quantiles,
    )
