"""Where the services are."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.core.system.environment import secret
from puzzlemill.core.units import parse_seconds
from puzzlemill.models.db.cluster_file import FILE_NAME, Address, ClusterFile

DEFAULT_QUEUE = "default"
_LEASE_SECONDS = 30.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    database_url: Address | None = field(default=None, repr=False)
    """None is the SQLite file in the user's data folder."""
    broker_url: Address | None = field(default=None, repr=False)
    """Without one, runs execute on this machine."""
    lease_seconds: float = _LEASE_SECONDS
    """How long a claim outlives its holder."""

    @property
    def cluster(self) -> ClusterFile | None:
        return self.database_url if isinstance(self.database_url, ClusterFile) else None

    @classmethod
    def find(cls, database: object = None, broker: object = None, lease: object = None, cluster: object = None) -> Self:
        """What is None comes from its environment variable. Empty text asks for the default instead.

        A cluster file comes before the variables of both URLs. Naming a database leaves the file's variable unread.
        """
        if cluster and (database or broker):
            raise UsageError("--cluster stands for both --database and --broker; give one or the other")
        if cluster is None and database is None:
            cluster = os.environ.get("PUZZLEMILL_CLUSTER")
        file = _cluster_file(cluster) if cluster else None
        if isinstance(database, os.PathLike):
            database = f"sqlite:///{quote(os.fspath(database))}"
        return cls(
            database_url=file or _url(database, "database"),
            broker_url=file if file and broker is None else _url(broker, "broker"),
            lease_seconds=_lease(os.environ.get("PUZZLEMILL_LEASE_SECONDS", "") if lease is None else lease),
        )


def worker_command(queue: str) -> str:
    """What a user types to serve the queue."""
    return "puzzlemill worker" + (f" --queue {queue}" if queue != DEFAULT_QUEUE else "")


def table_advice(table: str) -> str:
    return f"this machine lacks the table {table}; make it with `puzzlemill tables build`"


def _cluster_file(given: object) -> ClusterFile:
    """The cluster's folder may stand for its file. It need not be there yet, since a worker waits for it."""
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"cluster must be a path, not {type(given).__name__}")
    path = Path(given).expanduser().absolute()
    file = ClusterFile(path / FILE_NAME if path.is_dir() or not (path.suffix or path.exists()) else path)
    with suppress(ServiceError):
        file.read()
    return file


def _url(given: object, service: str) -> str | None:
    url = secret(f"PUZZLEMILL_{service.upper()}_URL") if given is None else given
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
