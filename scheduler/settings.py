"""Where the services are."""

from dataclasses import dataclass, field

DEFAULT_QUEUE = "default"


@dataclass(frozen=True, kw_only=True)
class Settings:
    database_url: str | None = field(default=None, repr=False)
    """None is the SQLite file in the user's data folder."""
    broker_url: str | None = field(default=None, repr=False)
    """Without one, runs execute on this machine."""
    lease_seconds: float = 30.0
    """How long a claim outlives its holder."""


def worker_command(queue: str) -> str:
    """What a user types to serve the queue."""
    return "puzzlemill worker" + (f" --queue {queue}" if queue != DEFAULT_QUEUE else "")
