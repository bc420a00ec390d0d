"""Where the services are."""

import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote

from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import parse_seconds

DEFAULT_QUEUE = "default"
_LEASE_SECONDS = 30.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    database_url: str | None = field(default=None, repr=False)
    """None is the SQLite file in the user's data folder."""
    broker_url: str | None = field(default=None, repr=False)
    """Without one, runs execute on this machine."""
    lease_seconds: float = _LEASE_SECONDS
    """How long a claim outlives its holder."""

    @classmethod
    def find(cls, database: object = None, broker: object = None, lease: object = None) -> Self:
        """What is None comes from its environment variable. Empty text asks for the default instead."""
        if isinstance(database, os.PathLike):
            database = f"sqlite:///{quote(os.fspath(database))}"
        return cls(
            database_url=_url(database, "database"),
            broker_url=_url(broker, "broker"),
            lease_seconds=_lease(os.environ.get("PUZZLEMILL_LEASE_SECONDS", "") if lease is None else lease),
        )


def worker_command(queue: str) -> str:
    """What a user types to serve the queue."""
    return "puzzlemill worker" + (f" --queue {queue}" if queue != DEFAULT_QUEUE else "")


def table_advice(table: str) -> str:
    return f"this machine lacks the table {table}; make it with `puzzlemill tables build`"


def _url(given: object, service: str) -> str | None:
    url = os.environ.get(f"PUZZLEMILL_{service.upper()}_URL", "") if given is None else given
    if not isinstance(url, str):
        raise UsageError(f"{service} must be a URL as text, not {type(url).__name__}")
    return url or None


def _lease(given: object) -> float:
    try:
        seconds = _LEASE_SECONDS if given == "" else parse_seconds(given)
    except UsageError as error:
        raise UsageError(f"--lease or PUZZLEMILL_LEASE_SECONDS: {error}") from None
    if seconds < 1:
        raise UsageError("--lease or PUZZLEMILL_LEASE_SECONDS must be at least 1 s")
    return seconds
