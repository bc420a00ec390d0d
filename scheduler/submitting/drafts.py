"""Writing a batch: in short transactions, unseen, until one last update publishes it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, insert, select, text, update

from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.core.version import __version__
from puzzlemill.models.clock import now
from puzzlemill.models.db.bulk import insert_row, insert_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import PRUNED_AT
from puzzlemill.models.tables import BatchRow, BatchSolverRow, RunRow, SourceRow
from puzzlemill.scheduler.cancel import cancel_restarts_at_target
from puzzlemill.scheduler.submitting.backlog import PAGE, Backlog, NewRun, insert_runs, next_runs, runs_left
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.scheduler.submitting.reuse import Reuse

Item = TypeVar("Item")
OnStored = Callable[[int], None]
"""Is told how many runs have been stored so far."""
_MOST_STORED_AHEAD, _MOST_IF_IT_MAY_STOP = 1_000_000, 50_000
"""More restarts than this stay in the backlog. The second is for a batch with a budget or a target."""
_MOST_RUNS = 2**62


class NewSource(NamedTuple):
    puzzle_id: int
    path: str
    number: int
    name: str | None
    format: str
    labels: str
    warnings: str | None


class Draft:
    """A batch that nobody sees yet. One that is never published is removed by `db prune`."""

    def __init__(self, database: Database, request: Request, progress: OnStored = lambda _: None) -> None:
        self._database, self._request, self._progress = database, request, progress
        self._sources = self._last_source = self._backlog_runs = 0
        self._solvers: set[int] = set()
        self._backlog: Backlog | None = None
        self.runs = 0
        """How many have rows, which is also the position of the next."""
        row = insert(BatchRow).values(**request.to_row(), sources=0, runs=0, version=__version__, created_at=now())
        with database.write() as connection:
            self.id = insert_row(connection, row)
        self._reuse = Reuse(self.id, request) if request.may_reuse else None

    def add_sources(self, connection: Connection, sources: Sequence[NewSource]) -> Sequence[int]:
        """Store the sources and return their ids."""
        self._hold(connection)
        insert_rows(connection, SourceRow, ("batch_id", *NewSource._fields), [(self.id, *row) for row in sources])
        added = select(SourceRow.id).where(SourceRow.batch_id == self.id, SourceRow.id > self._last_source)
        ids = sorted(connection.scalars(added).all())
        self._sources, self._last_source = self._sources + len(ids), ids[-1]
        return ids

    def add_runs(self, runs: Iterable[NewRun]) -> list[int]:
        """Returns their positions in the queue."""
        positions = []
        for page in pages(runs):
            with self._database.write() as connection:
                self._hold(connection)
                positions += insert_runs(connection, self.id, page, self.runs)
                if self._reuse:
                    self._reuse.answer(connection, self.runs)
            self.runs += len(page)
            self._solvers.update(run.solver_id for run in page)
            self._progress(self.runs)
        return positions

    def add_backlog(self, backlog: Backlog) -> None:
        """Add the later rounds, after every other run. They get their rows now, unless they are very many."""
        if not backlog.seeded_families:
            backlog = backlog.without_restarts()
        with self._database.read() as connection:
            left = runs_left(connection, self.id, backlog)
        if left > _MOST_RUNS:
            raise UsageError(f"that makes {left:,} runs, more than can be counted; lower --restarts or --repeat")
        may_stop = self._request.budget is not None or self._request.target is not None
        if left > (_MOST_IF_IT_MAY_STOP if may_stop else _MOST_STORED_AHEAD):
            self._backlog, self._backlog_runs = replace(backlog, position=self.runs), left
            self._solvers.update(id for solvers in backlog.solvers.values() for id, _ in solvers)
            return
        while left and backlog.round < backlog.rounds:
            with self._database.read() as connection:
                runs, _ = next_runs(connection, self.id, backlog, target=None)
            self.add_runs(runs)

    def publish(self) -> int:
        target, budget = self._request.target, self._request.budget
        with self._database.write() as connection:
            if target is not None:
                reached = select(RunRow.puzzle_id).where(RunRow.batch_id == self.id, RunRow.status == Status.SOLVED)
                cancel_restarts_at_target(connection, self.id, reached.where(RunRow.length <= target).correlate(None))
            if self.runs > 5 * PAGE and not self._database.is_sqlite:
                # A small sample is enough to show the planner that the tables have grown.
                connection.execute(text("SET LOCAL default_statistics_target = 10"))
                connection.execute(text("ANALYZE (SKIP_LOCKED) runs, sources, puzzles"))
        published = update(BatchRow).where(BatchRow.id == self.id)
        published = published.values(submitted_at=now(), sources=self._sources, runs=self.runs + self._backlog_runs)
        if budget is not None:
            published = published.values(stop_at=now(budget), stopped_by=StoppedBy.BUDGET)
        if self._backlog:
            published = published.values(backlog=asdict(self._backlog), backlog_runs=self._backlog_runs)
        with self._database.write() as connection:
            self._hold(connection)
            insert_rows(connection, BatchSolverRow, ("batch_id", "solver_id"), [(self.id, id) for id in self._solvers])
            connection.execute(published)
        return self.id

    def _hold(self, connection: Connection) -> None:
        """Keep `db prune` from taking the draft during this transaction, or raise an error if it has."""
        intact = (
            select(BatchRow.id)
            .where(BatchRow.id == self.id, BatchRow.created_at > PRUNED_AT)
            .with_for_update(read=True)
        )
        if connection.scalar(intact) is None:
            raise UsageError("`db prune` took this day-old submission for an interrupted one; submit it again")


def pages(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while page := list(islice(remaining, PAGE)):
        yield page
