"""Getting workers to take a batch, and telling the user when they don't."""

import time
from contextlib import suppress

from sqlalchemy import func, select

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system import events
from puzzlemill.core.version import __version__
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import identity_of
from puzzlemill.models.queries.batches import Progress
from puzzlemill.models.queries.workers import live_workers
from puzzlemill.models.tables import BatchRow, BatchSolverRow, RunRow, SolverRow, SplitRow
from puzzlemill.scheduler.broker import Broker
from puzzlemill.scheduler.running.offers import stored_solver
from puzzlemill.scheduler.settings import worker_command

_PATIENCE_SECONDS = 10


def dispatch(database: Database, broker: Broker, batch: int) -> None:
    """Tell the workers of a new batch. If the broker fails, they find it later by themselves."""
    with database.read() as connection:
        queue = connection.execute(select(BatchRow.queue).where(BatchRow.id == batch)).scalar_one()
    try:
        broker.announce_runs(identity_of(database), queue)
    except ServiceError as error:
        events.notice(f"The batch is stored, and goes on when the broker is back: {error}")


class Dispatcher:
    """Looks after a batch that Celery workers are to run, for as long as a client waits for it."""

    def __init__(self, database: Database, broker: Broker) -> None:
        self._database, self._broker = database, broker
        self._done, self._moved, self._explained = -1, 0.0, False

    def attend(self, progress: Progress) -> None:
        moment = time.monotonic()
        if progress.done != self._done or progress.counts[Status.RUNNING]:
            self._done, self._moved, self._explained = progress.done, moment, False
        if moment - self._moved > _PATIENCE_SECONDS and not self._explained:
            self._explained = True
            events.notice(
                f"No worker has taken batch {progress.batch} for {_PATIENCE_SECONDS} s. {self._why(progress)}"
            )

    def _why(self, progress: Progress) -> str:
        everyone = live_workers(self._database)
        workers = [worker for worker in everyone if progress.queue in worker.queues]
        command = worker_command(progress.queue)
        listeners = None
        with suppress(ServiceError):
            listeners = self._broker.listeners()
        if listeners is None:
            return f"The broker {self._broker} does not answer; start it again."
        if not workers:
            if strangers := listeners - {worker.name for worker in everyone}:
                return f"Worker {min(strangers)} uses another database; start it with --database {self._database}"
            return f"Start one with: {command}"
        for plugin in self._queued_plugins(progress.batch):
            if not any(plugin in worker.plugins for worker in workers):
                name = plugin.partition("@")[0]
                return f"None has this version of the plug-in {name}. Start one with: {command} --plugin FILE"
        if others := {worker.version for worker in workers} - {__version__}:
            return f"One runs version {min(others)}, not {__version__}, and may lack its solvers; upgrade it."
        if table := self._needed_table(progress.batch):
            return f"They are busy, or lack the table {table}. Add one that has it with: {command}"
        return f"They are busy with other runs. Add one with: {command}"

    def _needed_table(self, batch: int) -> str | None:
        return self._database.scalar(select(func.max(SplitRow.required_table)).where(SplitRow.batch_id == batch))

    def _queued_plugins(self, batch: int) -> list[str]:
        queued = select(RunRow.id).where(
            RunRow.batch_id == batch, RunRow.status == Status.QUEUED, RunRow.solver_id == SolverRow.id
        )
        query = select(SolverRow).join(BatchSolverRow).where(BatchSolverRow.batch_id == batch, SolverRow.plugin)
        solvers = map(stored_solver, self._database.rows(query.where(queued.exists())))
        return [name for solver in solvers for name in solver.plugins]
