"""Trying again. A run keeps its one result, so the new tries make a batch of their own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, false, insert, literal, or_, select, update

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import ANSWERS, UNFINISHED, Improvement, Status
from puzzlemill.core.solving.solver import Solver
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import PrunedError, require_batch
from puzzlemill.models.tables import BatchRow, ImprovementRow, RunRow, SolverRow, SourceRow
from puzzlemill.scheduler.cancel import IS_RESTART, at_target
from puzzlemill.scheduler.running import splits
from puzzlemill.scheduler.submitting.backlog import PAGE, Backlog, NewRun
from puzzlemill.scheduler.submitting.drafts import Draft, NewSource, OnStored, pages
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.scheduler.submitting.submit import store_solvers

_Page = Sequence[Row[*tuple[Any, ...]]]
_SOURCE = [SourceRow.id.label("source_id"), *(getattr(SourceRow, column) for column in NewSource._fields)]
_UNANSWERED = [status for status in Status if status not in (*ANSWERS, *UNFINISHED)]
_BUILT_IN = select(SolverRow.id).where(~SolverRow.plugin)
_UNPROVED = (RunRow.optimal == false()) & or_(
    RunRow.stopped_by.is_not(None), RunRow.complete.is_(None), RunRow.solver_id.in_(_BUILT_IN) & ~RunRow.complete
)
"""Stopped by a limit or by the loss of its workers; or ours, and held back by something such as a missing table."""


def request_of(database: Database, batch: int) -> Request:
    return Request.from_row(_row_of(database, batch))


def retry(
    database: Database,
    batch: int,
    request: Request,
    catalogue: Catalogue,
    *,
    unproved: bool = False,
    local: bool = False,
    progress: OnStored = lambda _: None,
) -> int | None:
    """A batch of this one's runs that ended without an answer, under the new request; None if there are none.

    With `unproved`, it also has the runs that were stopped with a solution, and each run starts with what it had. The
    parts that a split run has left pass to the new batch. A `local` batch has no workers, so it is refused unless the
    catalogue has its solvers.
    """
    old = _row_of(database, batch)
    backlog = Backlog(**old.backlog) if old.backlog and not old.backlog_runs else None
    wanted: list[ColumnElement[bool]] = [RunRow.status == status for status in _UNANSWERED]
    if unproved:
        wanted.append((RunRow.status == Status.SOLVED) & _UNPROVED)
    solvers = set(
        database.scalars(
            _runs(batch, request.target).where(or_(*wanted)).with_only_columns(RunRow.solver_id).distinct()
        )
    )
    solvers.update(id for own in (backlog.solvers.values() if backlog else ()) for id, _ in own)
    new = _Retry(database, batch, request, _todays_solvers(database, solvers, catalogue, local=local), progress)
    backlog = backlog and new.take_over(backlog)
    for which in wanted:
        for page in _pages(database, _runs(batch, request.target).where(which), RunRow.position):
            new.add_runs(page, with_findings=unproved)
    require_batch(database, batch)
    return new.publish(backlog)


def _todays_solvers(database: Database, solvers: set[int], catalogue: Catalogue, *, local: bool) -> dict[int, int]:
    """By each solver's id, that of today's version. One that is not here is left out, for a worker that has it."""
    by_family = defaultdict[str, dict[int, Solver]](dict)
    stored = select(SolverRow.id, SolverRow.family, SolverRow.spec).where(SolverRow.id.in_(solvers))
    for id, family, spec in database.rows(stored):
        try:
            by_family[family][id] = catalogue.resolve(spec)[family]
        except (UsageError, KeyError):
            if local:
                advice = "name its file with --plugin, --plugins-from or --program"
                raise UsageError(f"the solver {spec} for {family} is not here; {advice}") from None
    today: dict[int, int] = {}
    for family, own in by_family.items():
        today.update(zip(own, store_solvers(database, family, list(own.values())), strict=True) if own else ())
    return today


class _Retry:
    """Copies sources and runs into a draft, which it begins when there is something to copy."""

    def __init__(
        self, database: Database, batch: int, request: Request, new_solvers: dict[int, int], progress: OnStored
    ) -> None:
        self._database, self._batch, self._request, self._progress = database, batch, request, progress
        self._draft: Draft | None = None
        self._new_sources: dict[int, int] = {}
        self._new_solvers = new_solvers
        self._split_runs: list[int] = []
        """The old runs whose parts have been copied."""

    def take_over(self, backlog: Backlog) -> Backlog:
        """Copy the sources of a backlog that was cancelled, and return it in the new batch's terms."""
        sources, target = select(*_SOURCE).where(SourceRow.batch_id == self._batch), self._request.target
        if target is not None and backlog.repeats == 1:
            sources = sources.where(~at_target(self._batch, SourceRow.puzzle_id, target))
        for page in _pages(self._database, sources, SourceRow.id):
            self._add_sources(page)
        passed = (new for old, new in self._new_sources.items() if old <= backlog.after_source)
        solvers = {
            family: [(self._current(id), seeded) for id, seeded in own] for family, own in backlog.solvers.items()
        }
        return replace(backlog, solvers=solvers, after_source=max(passed, default=0), reuse=self._request.may_reuse)

    def add_runs(self, page: _Page, *, with_findings: bool) -> None:
        draft = self._add_sources(page)
        positions = draft.add_runs(
            [
                NewRun(self._new_sources[row.source_id], row.puzzle_id, self._current(row.solver_id), row.seed)
                for row in page
            ]
        )
        for position, row in zip(positions, page, strict=True) if with_findings else ():
            # What another version of the solver found is not this version's to claim.
            if (row.length, row.lower_bound) != (None, None) and self._current(row.solver_id) == row.solver_id:
                self._copy_findings(row, draft.id, position)

    def publish(self, backlog: Backlog | None) -> int | None:
        if self._draft and backlog:
            self._draft.add_backlog(backlog)
        batch = self._draft.publish() if self._draft else None
        for runs in pages(self._split_runs):
            with self._database.write() as connection:
                splits.forget(connection, runs)
        return batch

    def _add_sources(self, page: _Page) -> Draft:
        draft = self._draft = self._draft or Draft(self._database, self._request, self._progress)
        fresh = {row.source_id: row for row in page if row.source_id not in self._new_sources}
        if sources := [NewSource._make(row[1 : len(_SOURCE)]) for row in fresh.values()]:
            with self._database.write() as connection:
                self._new_sources.update(zip(fresh, draft.add_sources(connection, sources), strict=True))
        return draft

    def _copy_findings(self, old: Row[*tuple[Any, ...]], batch: int, position: int) -> None:
        is_new = (RunRow.batch_id == batch, RunRow.status == Status.QUEUED, RunRow.position == position)
        with self._database.write() as connection:
            new = connection.execute(select(RunRow.id).where(*is_new)).scalar_one()
            moves = connection.scalar(select(RunRow.moves).where(RunRow.id == old.id))
            found = {"moves": moves, "length": None if moves is None else old.length, "lower_bound": old.lower_bound}
            connection.execute(update(RunRow).where(RunRow.id == new).values(found))
            curve = select(literal(new), *(getattr(ImprovementRow, name) for name in Improvement._fields))
            curve = curve.where(ImprovementRow.run_id == old.id).order_by(ImprovementRow.id)
            connection.execute(insert(ImprovementRow).from_select(["run_id", *Improvement._fields], curve))
            if not self._request.node_limit and splits.copy(connection, old.id, new, batch, self._request):
                self._split_runs.append(old.id)

    def _current(self, solver: int) -> int:
        return self._new_solvers.get(solver, solver)


def _row_of(database: Database, batch: int) -> Any:
    with database.read() as connection:
        row = connection.execute(
            select(BatchRow).where(BatchRow.id == batch, BatchRow.submitted_at.is_not(None))
        ).first()
    if row is None:
        raise PrunedError(batch)
    return row


def _runs(batch: int, target: int | None) -> Select[*tuple[Any, ...]]:
    """Restarts that were stopped because their puzzle reached the target are not missed."""
    runs = select(*_SOURCE, RunRow.id, RunRow.solver_id, RunRow.seed, RunRow.length, RunRow.lower_bound)
    runs = runs.join_from(RunRow, SourceRow, SourceRow.id == RunRow.source_id).where(RunRow.batch_id == batch)
    if target is None:
        return runs
    stopped = RunRow.status.in_([Status.CANCELLED, Status.SOLVED])
    return runs.where(~(stopped & IS_RESTART & at_target(batch, RunRow.puzzle_id, target)))


def _pages(database: Database, query: Select[*tuple[Any, ...]], key: Any) -> Iterator[_Page]:
    """The rows in the order of a unique column, each page from a transaction of its own."""
    query, after = query.add_columns(key.label("key")).order_by(key).limit(PAGE), -1
    while True:
        with database.read() as connection:
            page = connection.execute(query.where(key > after)).all()
        if not page:
            return
        yield page
        after = page[-1].key
