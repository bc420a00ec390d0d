"""Waiting for a database that is away."""

from collections.abc import Callable
from typing import TypeVar

from puzzlemill.core.errors import ServiceError
from puzzlemill.models.db.database import Database, retry_while
from puzzlemill.scheduler import events

Value = TypeVar("Value")

_SQLITE_SECONDS = 3
"""A server may come back, but a full or read-only disk waits for a person."""
_SERVER_SECONDS = 600
_PAUSE_SECONDS = 0.25


def patiently(database: Database, action: Callable[[], Value], *, unless: Callable[[], bool] = lambda: False) -> Value:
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
