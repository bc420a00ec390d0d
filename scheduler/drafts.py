"""Writing a batch: in short transactions, unseen, until one last update publishes it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from puzzlemill.models.clock import now
from puzzlemill.models.db.bulk import insert_row, insert_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Batch, BatchSolver, Run, Source
from puzzlemill.scheduler.cancel import cancel_restarts_at_target
from puzzlemill.scheduler.request import Request
from puzzlemill.scheduler.reuse import reuse_results
from sqlalchemy import Connection, insert, select, text, update

from puzzlemill.core.result import Status
from puzzlemill.core.version import __version__

PAGE = 2000
"""Rows to a transaction."""
Item = TypeVar("Item")


class NewSource(NamedTuple):
    puzzle_id: int
    path: str
    number: int
    name: str | None
    format: str
    labels: str
    warnings: str | None


class NewRun(NamedTuple):
    source_id: int
    puzzle_id: int
    solver_id: int
    seed: int


class Draft:
    """A batch that nobody sees yet. One that is never published is removed by `db prune`."""

    def __init__(self, database: Database, request: Request) -> None:
        self._database, self._request = database, request
        self._sources = self._runs = self._last_source = 0
        self._solvers: set[int] = set()
        row = insert(Batch).values(**request.to_row(), sources=0, runs=0, version=__version__, created_at=now())
        with database.write() as connection:
            self.id: int = insert_row(connection, row)

    def add_sources(self, connection: Connection, sources: Sequence[NewSource]) -> Sequence[int]:
        """Store the sources and return their ids."""
        insert_rows(connection, Source, ("batch_id", *NewSource._fields), [(self.id, *row) for row in sources])
        added = select(Source.id).where(Source.batch_id == self.id, Source.id > self._last_source)
        ids = sorted(connection.scalars(added).all())
        self._sources, self._last_source = self._sources + len(ids), ids[-1]
        return ids

    def add_runs(self, runs: Iterable[NewRun]) -> None:
        columns = ("batch_id", "position", "status", "attempts", *NewRun._fields)
        for page in pages(runs):
            rows = [(self.id, position, "queued", 0, *run) for position, run in enumerate(page, self._runs)]
            with self._database.write() as connection:
                insert_rows(connection, Run, columns, rows)
                if self._request.may_reuse:
                    reuse_results(connection, self.id, self._runs)
            self._runs += len(page)
            self._solvers.update(run.solver_id for run in page)

    def publish(self) -> int:
        target, budget = self._request.target, self._request.budget
        with self._database.write() as connection:
            if target is not None:
                reached = select(Run.puzzle_id).where(Run.batch_id == self.id, Run.status == Status.SOLVED)
                cancel_restarts_at_target(connection, self.id, reached.where(Run.length <= target).correlate(None))
            if self._runs > 5 * PAGE and not self._database.is_sqlite:
                # A small sample is enough to show the planner that the tables have grown.
                connection.execute(text("SET LOCAL default_statistics_target = 10"))
                connection.execute(text("ANALYZE (SKIP_LOCKED) runs, sources, puzzles"))
        with self._database.write() as connection:
            insert_rows(connection, BatchSolver, ("batch_id", "solver_id"), [(self.id, id) for id in self._solvers])
            published = update(Batch).where(Batch.id == self.id).values(sources=self._sources, runs=self._runs)
            connection.execute(published.values(submitted_at=now(), stop_at=None if budget is None else now(budget)))
        return self.id


def pages(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while page := list(islice(remaining, PAGE)):
        yield page
