"""Outliving failures: waiting for a database that is away, and background work that goes on after an error."""

import threading
from collections.abc import Callable
from typing import TypeVar

from puzzlemill.core.errors import PuzzlemillError, ServiceError
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database, retry_while

Value = TypeVar("Value")

_SQLITE_SECONDS = 3
"""A server may come back, but a full or read-only disk waits for a person."""
_SERVER_SECONDS = 600
_PAUSE_SECONDS = 0.25


def retry_during_outage(
    database: Database, action: Callable[[], Value], *, unless: Callable[[], bool] = lambda: False
) -> Value:
    """Call `action` until it raises no `ServiceError`. Give up if the outage lasts too long, or `unless` is true."""
    try:
        return action()
    except ServiceError as error:
        if unless():
            raise
        events.notice(f"Waiting: {error}")
    return retry_while(
        lambda error: isinstance(error, ServiceError) and not unless(),
        action,
        seconds=_SQLITE_SECONDS if database.is_sqlite else _SERVER_SECONDS,
        pause=_PAUSE_SECONDS,
    )


class Periodic:
    """Calls a function on a thread, with a pause between calls. An error is logged, but not twice in a row."""

    def __init__(self, function: Callable[[], None], *, pause: float) -> None:
        self._function, self._pause = function, pause
        self.stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _repeat(self) -> None:
        last_problem = None
        while not self.stopping.is_set():
            problem = None
            try:
                self._function()
            except Exception as error:
                problem = str(error) if isinstance(error, PuzzlemillError) else repr(error)
                if problem != last_problem:
                    events.notice(problem)
            last_problem = problem
            self.stopping.wait(self._pause)
