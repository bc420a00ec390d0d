"""What is known about a puzzle: its shortest solution, its highest bound, and whether the two meet.

Every listing, figure and export takes its rules from here. The runs that count are those that `conditions` lets
through, finished or not, since whatever a run has stored is verified. A source or a search only chooses puzzles: their
runs count under every name.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Row, Select, case, func, literal, select, true
from sqlalchemy.orm import aliased

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.sqlite import streamed
from puzzlemill.models.queries.filters import Filters, analysing, conditions
from puzzlemill.models.queries.history import RunRecord, join_details, puzzle_of, record_of, record_query
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import PuzzleRow, RunRow, SolverRow, SourceRow, WorkerRow

BOUND = case((RunRow.optimal == true(), RunRow.length), else_=RunRow.lower_bound)
"""How many moves a run has proved that its puzzle needs. A puzzle's bound is the highest of these."""
_IDS = literal(1 << 35, BigInteger)
"""A run's rank and id are packed into one number, so that one `min` finds the first of the best runs."""
_NO_SOLUTION = 1 << 27
_RANK = func.coalesce(
    2 * RunRow.length + case((RunRow.moves.is_(None), 1), else_=0),
    case((RunRow.status == Status.UNSOLVABLE.value, _NO_SOLUTION), else_=_NO_SOLUTION + 1),
)
"""The first run of the lowest rank stands for its puzzle.

That is the shortest solution, with stored moves if any has them; or else a proof that there is none; or else any run.
"""
_PAGE = 500
_FIRST_RUNS = 10_000


def is_proved(length: Any, bound: Any) -> Any:
    """Whether a puzzle's shortest solution is optimal. This takes numbers or arrays, with 0 for no bound.

    The bound may come from another run than the solution. One above the solution is false, and proves nothing.
    """
    return bound == length


@dataclass(frozen=True, kw_only=True, eq=False)
class Best(Record):
    """What the history knows about one puzzle."""

    source: str
    index: int
    name: str | None
    family: str
    size: str
    goal: str
    status: str
    """`solved`, `unsolvable`, or `open` if no run has an answer."""
    length: int | None
    lower_bound: int | None
    proved: bool
    """That there is no shorter solution, or none at all. The bound may come from another run than the solution."""
    run: int | None
    """The first run with this answer, with stored moves if any has them. The next five fields are its own."""
    batch: int | None
    solver: str | None
    seed: int | None
    worker: str | None
    finished_at: datetime | None
    puzzle_hash: str


class BestRun(NamedTuple):
    """A source, and the shortest solution of its puzzle. The run may have had the puzzle from another source."""

    source_id: int
    path: str
    number: int
    name: str | None
    labels: str
    run: int | None
    """None if no matching run has solved the puzzle."""
    length: int | None
    optimal: bool


def _choosing(database: Database, filters: Filters) -> list[ColumnElement[bool]]:
    """The conditions for the runs whose sources are listed. A name is found whichever solver ran under it."""
    return conditions(
        database, replace(filters, solvers=(), statuses=(), stopped_by=()) if filters.by_name else filters
    )


def _known(database: Database, filters: Filters, *more: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """For each puzzle of the matching runs: the `run` that stands for it, its `lower_bound` and its `first` source."""
    query = select(RunRow.puzzle_id, (_RANK * _IDS + RunRow.id).label("packed"), BOUND.label("bound"))
    query = query.where(*conditions(database, replace(filters, sources=(), search=None)), *more)
    if filters.by_name:
        chosen = select(RunRow.puzzle_id, func.min(RunRow.source_id).label("source_id"))
        named = chosen.where(*_choosing(database, filters)).group_by(RunRow.puzzle_id).subquery()
        query = query.add_columns(named.c.source_id).join_from(RunRow, named, named.c.puzzle_id == RunRow.puzzle_id)
    else:
        query = query.add_columns(RunRow.source_id)
    # The offset keeps SQLite from merging the two queries, which would make it sort each run's moves too.
    runs = (query.offset(0) if database.is_sqlite else query).subquery().c
    run, first = (func.min(runs.packed) % _IDS).label("run"), func.min(runs.source_id).label("first")
    return select(run, func.max(runs.bound).label("lower_bound"), first).group_by(runs.puzzle_id)


def _within_first(database: Database, filters: Filters, count: int) -> list[ColumnElement[bool]]:
    """A condition that holds for all runs of the first `count` puzzles, so that a page needn't sort the whole history.

    If the oldest runs already have so many puzzles up to some source, no puzzle that came after it is among the first.
    """
    if filters.by_name or filters.batches:  # The look at the oldest runs would cost as much as it saves.
        return []
    oldest = RunRow.id < (database.scalar(select(func.min(RunRow.id))) or 0) + _FIRST_RUNS
    if not (last := database.rows(_known(database, filters, oldest).order_by("first").limit(1).offset(count - 1))):
        return []
    return [RunRow.puzzle_id.in_(select(SourceRow.puzzle_id).where(SourceRow.id <= last[0].first))]


def best(database: Database, filters: Filters, limit: int | None = None, offset: int = 0) -> Iterator[Best]:
    """One for each puzzle of the matching runs, in the order of their first submission, streamed."""
    early = _within_first(database, filters, offset + limit) if limit else []
    found = _known(database, filters, *early).order_by("first").limit(limit).offset(offset or None).subquery()
    place = aliased(SourceRow)
    query = join_details(
        select(found, RunRow.status, RunRow.length, RunRow.batch_id, RunRow.seed, RunRow.finished_at)
        .add_columns(place.path, place.number, place.name, PuzzleRow.family, PuzzleRow.size, PuzzleRow.goal)
        .add_columns(SolverRow.spec, SolverRow.randomised, PuzzleRow.digest, WorkerRow.name.label("worker"))
        .join_from(found, RunRow, RunRow.id == found.c.run)
        .join(place, place.id == (found.c.first if filters.by_name else RunRow.source_id))
        .order_by(found.c.first)
    )
    with analysing(database) as connection:
        yield from map(_best, streamed(connection, query))


def _best(row: Row[*tuple[Any, ...]]) -> Best:
    unsolvable = row.status == Status.UNSOLVABLE
    answered = unsolvable or row.length is not None
    disproved = row.length is not None and (row.lower_bound or 0) > row.length
    return Best(
        source=row.path,
        index=row.number,
        name=row.name,
        family=row.family,
        size=row.size,
        goal=row.goal,
        status=Status.UNSOLVABLE.value if unsolvable else Status.SOLVED.value if answered else "open",
        length=row.length,
        lower_bound=None if unsolvable or disproved else row.lower_bound,
        proved=unsolvable or is_proved(row.length, row.lower_bound or 0),
        run=row.run if answered else None,
        batch=row.batch_id if answered else None,
        solver=row.spec if answered else None,
        seed=row.seed if answered and row.randomised else None,
        worker=row.worker if answered else None,
        finished_at=row.finished_at if answered else None,
        puzzle_hash=row.digest,
    )


def best_runs(
    database: Database, filters: Filters, *, by_source: bool, among: Sequence[int] | None = None
) -> list[BestRun]:
    """One for each source of the matching runs, or only for the source that `best` gives each puzzle, in order.

    `among` narrows that to the sources with these ids.
    """
    matching = select(RunRow.source_id).where(*_choosing(database, filters))
    wanted = SourceRow.id.in_(matching if among is None else among)
    puzzles = [] if among is None else [RunRow.puzzle_id.in_(select(SourceRow.puzzle_id).where(wanted))]
    known = _known(database, filters, *puzzles).subquery()
    found = []
    with analysing(database) as connection:
        runs = select(known, RunRow.puzzle_id, RunRow.source_id, RunRow.length)
        runs = runs.join_from(known, RunRow, RunRow.id == known.c.run)
        of_puzzle = {row.puzzle_id: row for row in connection.execute(runs)}
        place = SourceRow.id, SourceRow.path, SourceRow.number, SourceRow.name, SourceRow.labels
        sources = select(SourceRow.puzzle_id, *place).where(wanted).order_by(SourceRow.id)
        for puzzle, id, path, number, name, labels in connection.execute(sources):
            if (row := of_puzzle.get(puzzle)) and (
                by_source or id == (row.first if filters.by_name else row.source_id)
            ):
                run, optimal = None if row.length is None else row.run, is_proved(row.length, row.lower_bound or 0)
                found.append(BestRun(id, path, number, name, labels, run, row.length, optimal))
    return found


def best_so_far(database: Database, batch: int, most: int) -> list[int | None]:
    """The length of `best_runs` for the batch's first sources. It follows an index, so it can be asked often."""
    own = select(RunRow.length).where(
        RunRow.puzzle_id == SourceRow.puzzle_id, RunRow.length.is_not(None), RunRow.batch_id + 0 == batch
    )
    query = select(own.order_by(RunRow.length).limit(1).scalar_subquery()).where(SourceRow.batch_id == batch)
    return database.scalars(query.order_by(SourceRow.id).limit(most))


def with_puzzles(database: Database, solved: Sequence[BestRun]) -> Iterator[tuple[RunRecord, Puzzle | None]]:
    """Each one's run and puzzle, in its source's terms. No transaction stays open while the caller works."""
    for first in range(0, len(solved), _PAGE):
        page = solved[first : first + _PAGE]
        query = record_query().where(RunRow.id.in_([each.run for each in page]))
        rows = {row.run: row for row in database.rows(query)}
        for each in page:
            row = rows[each.run]
            record = replace(record_of((*row[:-1], each.labels)), source=each.path, index=each.number, name=each.name)
            yield record, puzzle_of(row.family, row.content, each.labels)


def shortest_in_batch(database: Database, batch: int, puzzle: int, plugin: str | None) -> list[str] | None:
    """The canonical moves of the best solution that a batch has stored so far; with `plugin`, of that solver alone."""
    query = select(RunRow.moves).where(RunRow.puzzle_id == puzzle, RunRow.length.is_not(None))
    query = query.where(RunRow.batch_id == batch, RunRow.moves.is_not(None))
    if plugin:
        query = query.where(RunRow.solver_id.in_(select(SolverRow.id).where(SolverRow.algorithm_plugin == plugin)))
    found = database.scalars(query.order_by(RunRow.length).limit(1))
    return str(found[0]).split() if found else None
