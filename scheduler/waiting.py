"""Following a batch to its end."""

import time
from collections.abc import Callable, Iterator

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, is_finished, progress_of
from puzzlemill.scheduler import events
from puzzlemill.scheduler.sweep import sweep

from puzzlemill.core.errors import ServiceError

_POLL_SECONDS = 0.05
_REPORT_SECONDS = 0.25
_SQLITE_OUTAGE_SECONDS = 3
"""A server may come back, but a full or read-only disk waits for a person."""
_SERVER_OUTAGE_SECONDS = 600


def follow(database: Database, batch: int, attend: Callable[[Progress], None]) -> Iterator[Progress]:
    """Yield the batch's progress until it is finished, sweeping and calling `attend` meanwhile.

    The time between two reports grows with their cost, so that watching a huge batch doesn't slow it.
    """
    due, outage = 0.0, Outage(database)
    while True:
        try:
            finished = is_finished(database, batch)
            if finished or time.monotonic() >= due:
                began = time.monotonic()
                sweep(database)
                progress = progress_of(database, batch)
                yield progress
                if finished:
                    return
                due = time.monotonic() + max(_REPORT_SECONDS, 20 * (time.monotonic() - began))
                attend(progress)
                outage.end()
        except ServiceError as error:
            outage.endure(error)
        time.sleep(_POLL_SECONDS)


class Outage:
    """Waits for a database that fails, for as long as that makes sense."""

    def __init__(self, database: Database) -> None:
        self._patience = _SQLITE_OUTAGE_SECONDS if database.is_sqlite else _SERVER_OUTAGE_SECONDS
        self._began: float | None = None

    def endure(self, error: ServiceError) -> None:
        """Pause before the next try, or raise the error if it has lasted too long."""
        if self._began is None:
            self._began = time.monotonic()
            events.notice(f"Waiting: {error}")
        if time.monotonic() - self._began > self._patience:
            raise error
        time.sleep(0.25)

    def end(self) -> None:
        self._began = None
