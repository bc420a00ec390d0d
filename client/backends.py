"""Who runs a batch: Celery workers if there is a broker, or else a pool in this process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress
from puzzlemill.models.queries.workers import live_workers
from puzzlemill.scheduler.settings import Settings, worker_command

if TYPE_CHECKING:
    from puzzlemill.scheduler.broker import Broker
    from puzzlemill.scheduler.running.offers import Scope

Attend = Callable[[Progress | None], None]
"""Called about once a second or more while work goes on, with the progress of the batch that is waited for."""


class Backend:
    """Without a broker there is nobody to tell, and runs are done by whoever waits for them."""

    is_local = True

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self.settings = database, settings
        self._recorded = threading.Event()

    def check(self) -> None:
        """Raise `ServiceError` if a new batch could not be started."""

    def start(self, batch: int) -> None:
        """Tell whoever should know that there is a new batch."""

    def stop(self, batch: int) -> None:
        """Tell whoever works on the batch that it has been cancelled."""

    @contextmanager
    def working(self, scope: "Scope", catalogue: Catalogue, slots: int) -> Iterator[Attend]:
        """Within this block, the runs of the scope get done. Leaving hands back any that this process holds."""
        from puzzlemill.worker.local_pool import LocalPool  # A query would wait for this import.

        lease, recorded = self.settings.lease_seconds, self._recorded.set
        with LocalPool(self._database, scope, catalogue, slots=slots, lease_seconds=lease, on_chunk=recorded) as pool:
            yield lambda progress: pool.attend(progress) if progress else pool.keep_alive()

    def pause(self, seconds: float) -> None:
        """Wait for this long, or until a pool in this process has recorded some runs."""
        self._recorded.wait(seconds)
        self._recorded.clear()

    def missing_command(self, progress: Progress) -> str | None:
        """What someone must type for a queued batch to run, if this process is not working on it."""
        return f"puzzlemill wait {progress.batch}"

    def close(self) -> None:
        """Drop any connection to the broker."""


class CeleryBackend(Backend):
    """Celery is slow to import, and queries need no broker, so it is loaded on first use."""

    is_local = False

    @cached_property
    def _broker(self) -> "Broker":
        from puzzlemill.scheduler.broker import Broker

        assert self.settings.broker_url
        return Broker(self.settings.broker_url)

    def check(self) -> None:
        self._broker.check()

    def start(self, batch: int) -> None:
        from puzzlemill.scheduler.dispatch import dispatch

        dispatch(self._database, self._broker, batch)

    def stop(self, batch: int) -> None:
        self._broker.announce_stop(batch)

    @contextmanager
    def working(self, scope: "Scope", catalogue: Catalogue, slots: int) -> Iterator[Attend]:
        from puzzlemill.scheduler.dispatch import Dispatcher

        dispatcher = Dispatcher(self._database, self._broker)
        yield lambda progress: dispatcher.attend(progress) if progress else None

    def missing_command(self, progress: Progress) -> str | None:
        served = any(progress.queue in worker.queues for worker in live_workers(self._database))
        return None if served else worker_command(progress.queue)

    def close(self) -> None:
        if "_broker" in vars(self):
            self._broker.close()
