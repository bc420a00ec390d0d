"""Two solvers or two batches, puzzle by puzzle."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.record import Record
from puzzlemill.models.queries.selection import analysing, counted_once
from puzzlemill.models.queries.sides import Side, caveats
from puzzlemill.models.tables import Run, Solver, Source, Worker
from sqlalchemy import (
    CTE,
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    and_,
    case,
    func,
    or_,
    select,
    true,
    union_all,
)

from puzzlemill.core.result import UNFINISHED, Status

_UNSOLVABLE = 1 << 40
_NO_ANSWER = _UNSOLVABLE + 1
"""A run's score is its length or one of these, so the lower score wins."""
_SHORTEST_TIME = 1e-9
_NO_VERDICT = [status.value for status in (*UNFINISHED, Status.CANCELLED)]


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference(Record):
    """A puzzle that one side wins. A status is `solved`, `unsolvable` or `open`."""

    source: str
    index: int
    name: str | None
    winner: str
    a_status: str
    b_status: str
    a_length: int | None
    b_length: int | None
    a_seconds: float | None
    b_seconds: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Record):
    """From the first side's point of view. Each side has its shortest solution, and its solved runs' mean time."""

    a: str
    b: str
    puzzles: int
    """Those that both sides ran."""
    only_a: int
    only_b: int
    wins: int
    """A shorter solution, or an answer where the other side has none."""
    losses: int
    ties: int
    both_solved: int
    timed: int
    """Of `both_solved`, those whose times are not of the very same runs, reused."""
    a_faster: int
    b_faster: int
    speedup: float | None
    """The geometric mean, over `timed`, of the second side's time divided by the first's."""
    caveats: list[str]
    differences: list[Difference]
    """In the order of submission."""


def compare(database: Database, filters: Filters, a: Side, b: Side, limit: int | None = None) -> Comparison:
    """`limit` is the most differences to list."""
    with analysing(database) as connection:
        where = [*conditions(connection, filters), Run.status.not_in(_NO_VERDICT)]
        pairs = _pairs(where, a, b)
        totals, differing = _totals(pairs).subquery(), _differing(pairs, limit).subquery()
        query = select(totals, differing).outerjoin_from(totals, differing, true()).order_by(differing.c.source_id)
        rows = connection.execute(query).all()
        notes = _caveats(connection, [*where, or_(a.runs, b.runs)]) if rows[0].timed else []
    counts = {name: getattr(rows[0], name) for name in totals.c.keys() if name != "mean_log"}  # noqa: SIM118
    return Comparison(
        a=a.name,
        b=b.name,
        **counts,
        ties=rows[0].puzzles - rows[0].wins - rows[0].losses,
        speedup=math.exp(rows[0].mean_log) if rows[0].timed else None,
        caveats=notes,
        differences=list(_differences(rows, a, b)),
    )


def _pairs(where: list[ColumnElement[bool]], a: Side, b: Side) -> CTE:
    """A row for each puzzle. A side's `work` is the sum of the ids of the runs that were timed for it."""
    score = func.coalesce(Run.length, case((Run.status == Status.UNSOLVABLE.value, _UNSOLVABLE), else_=_NO_ANSWER))
    side = case((a.runs, 0), else_=1)
    columns = select(
        Run.puzzle_id,
        Run.source_id,
        side.label("side"),
        score.label("score"),
        Run.solve_seconds,
        func.coalesce(Run.reused_from, Run.id).cast(Double).label("work"),
    )
    runs = union_all(*counted_once(columns, [or_(a.runs, b.runs), *where], within=[side])).subquery()
    figures: list[Any] = [func.min(runs.c.source_id).label("source_id")]
    for number, name in enumerate("ab"):
        solved = and_(runs.c.side == number, runs.c.score < _UNSOLVABLE)
        figures += [
            func.min(runs.c.score).filter(runs.c.side == number).label(name),
            func.avg(runs.c.solve_seconds).filter(solved).label(f"{name}_seconds"),
            func.sum(runs.c.work).filter(solved).label(f"{name}_work"),
        ]
    return select(*figures).group_by(runs.c.puzzle_id).cte("pairs")


def _totals(pairs: CTE) -> Select[*tuple[Any, ...]]:
    a, b, a_seconds, b_seconds = pairs.c.a, pairs.c.b, pairs.c.a_seconds, pairs.c.b_seconds
    other_runs = or_(pairs.c.a_work != pairs.c.b_work, func.abs(a_seconds - b_seconds) > _SHORTEST_TIME)
    timed = and_(a_seconds + b_seconds >= 0, other_runs)
    counted = {
        "puzzles": (a + b).is_not(None),
        "only_a": b.is_(None),
        "only_b": a.is_(None),
        "wins": a < b,
        "losses": a > b,
        "both_solved": and_(a < _UNSOLVABLE, b < _UNSOLVABLE),
        "timed": timed,
        "a_faster": and_(a_seconds < b_seconds, other_runs),
        "b_faster": and_(a_seconds > b_seconds, other_runs),
    }
    over, under = (case((time < _SHORTEST_TIME, _SHORTEST_TIME), else_=time) for time in (b_seconds, a_seconds))
    return select(
        *(func.count().filter(condition).label(name) for name, condition in counted.items()),
        func.avg(func.ln(over / under)).filter(timed).label("mean_log"),
    )


def _differing(pairs: CTE, limit: int | None) -> Select[*tuple[Any, ...]]:
    first = select(pairs).where(pairs.c.a != pairs.c.b).order_by(pairs.c.source_id).limit(limit).subquery()
    return select(first, Source.path, Source.number, Source.name).join(Source, Source.id == first.c.source_id)


def _differences(rows: Sequence[Row[*tuple[Any, ...]]], a: Side, b: Side) -> Iterator[Difference]:
    words = {_UNSOLVABLE: "unsolvable", _NO_ANSWER: "open"}
    for row in rows:
        if row.source_id is not None:
            yield Difference(
                source=row.path,
                index=row.number,
                name=row.name,
                winner=a.name if row.a < row.b else b.name,
                a_status=words.get(row.a, "solved"),
                b_status=words.get(row.b, "solved"),
                a_length=None if row.a in words else row.a,
                b_length=None if row.b in words else row.b,
                a_seconds=row.a_seconds,
                b_seconds=row.b_seconds,
            )


def _caveats(connection: Connection, where: list[ColumnElement[bool]]) -> list[str]:
    """The runs are only read again if the history has anything to warn of."""
    if not caveats(connection, connection.scalars(select(Worker.id)), connection.scalars(select(Solver.id))):
        return []
    used = select(Run.worker_id, Run.solver_id).where(*where, Run.length + 0 >= 0).distinct()  # No index helps.
    rows = connection.execute(used).all()
    return caveats(connection, (row.worker_id for row in rows), (row.solver_id for row in rows))
