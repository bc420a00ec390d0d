"""How the page's batches get run: by the broker's workers or, without one, by a pool of its own."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from flask import current_app
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress
from puzzlemill.models.queries.workers import live_workers
from puzzlemill.scheduler import events
from puzzlemill.scheduler.request import Plan, Terms
from puzzlemill.scheduler.settings import DEFAULT_QUEUE, worker_command
from puzzlemill.scheduler.submit import submit
from puzzlemill.scheduler.sweep import sweep
from puzzlemill.worker.local_pool import LocalPool, usable_cores
from puzzlemill.worker.process.plugin_probe import catalogue_with

from puzzlemill.core.errors import PuzzlemillError, ServiceError
from puzzlemill.core.memory import fair_share
from puzzlemill.reading import Source

if TYPE_CHECKING:
    from puzzlemill.scheduler.broker import Broker

OWN_QUEUE = "web"
"""Without a broker, this keeps the page's pool away from batches that users have detached."""
BUDGET_SECONDS = 600
MOST_MEMORY = 2 << 30
_ROUND_SECONDS = 1.0


class Backend:
    """The services behind the page. Threads may share it."""

    def __init__(
        self,
        database: Database,
        broker: "Broker | None" = None,
        *,
        queue: str | None = None,
        slots: int | None = None,
        plugins: Sequence[str] = (),
        lease_seconds: float = 30,
    ) -> None:
        self.database, self.catalogue = database, catalogue_with(plugins)
        self._broker, self._broker_lock = broker, threading.Lock()
        self._queue = queue or (DEFAULT_QUEUE if broker else OWN_QUEUE)
        self._slots, self._plugins, self._lease_seconds = slots or usable_cores(), plugins, lease_seconds
        self._memory_limit = MOST_MEMORY if broker else min(MOST_MEMORY, fair_share(self._slots))
        self._stop = threading.Event()

    def start(self, sources: Sequence[Source], plan: Plan, name: str, time_limit: float) -> int | None:
        """Store a batch and get it going. If the broker is away, nothing is stored."""
        terms = Terms(
            name=name, queue=self._queue, time_limit=time_limit, memory_limit=self._memory_limit, budget=BUDGET_SECONDS
        )
        if self._broker is None:
            return submit(self.database, sources, plan, terms)
        from puzzlemill.scheduler.dispatch import dispatch

        with self._broker_lock:
            self._broker.check()
            if batch := submit(self.database, sources, plan, terms):
                dispatch(self.database, self._broker, batch)
        return batch

    def missing_command(self, progress: Progress) -> str | None:
        """The command that a waiting batch needs someone to run, if any."""
        if progress.state != "queued":
            return None
        if self._broker is None:
            return None if progress.queue == self._queue else f"puzzlemill wait {progress.batch}"
        if any(progress.queue in worker.queues for worker in live_workers(self.database)):
            return None
        return worker_command(progress.queue)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Sweep, and run the pool if there is no broker. Leaving hands back the pool's unfinished runs."""
        thread = threading.Thread(target=self._keep_going, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join()

    def _keep_going(self) -> None:
        while not self._stop.is_set():
            try:
                self._sweep() if self._broker else self._run_pool()
            except Exception as error:
                events.notice(f"Trying again: {error if isinstance(error, PuzzlemillError) else repr(error)}")
                self._stop.wait(2 * _ROUND_SECONDS)

    def _run_pool(self) -> None:
        with LocalPool(
            self.database,
            [self._queue],
            slots=self._slots,
            catalogue=self.catalogue,
            plugins=self._plugins,
            lease_seconds=self._lease_seconds,
        ) as pool:
            self._sweep(pool)

    def _sweep(self, pool: LocalPool | None = None) -> None:
        while not self._stop.wait(_ROUND_SECONDS):
            try:
                sweep(self.database)
            except ServiceError as error:  # The pool's runs go on while the database is away.
                events.notice(f"Waiting: {error}")
                continue
            if pool:
                pool.keep_alive()


def backend() -> Backend:
    """That of the request in hand."""
    found: Backend = current_app.config["BACKEND"]
    return found
