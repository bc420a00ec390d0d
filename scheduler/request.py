"""What a user asks for when submitting a batch."""

from dataclasses import dataclass, field
from typing import Any, Self

from puzzlemill.scheduler.settings import DEFAULT_QUEUE

from puzzlemill.core.limits import DEFAULT_SECONDS, Limits
from puzzlemill.reading import ReadOptions

_STORED_AS_IS = ("name", "queue", "priority", "target")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `submit`. `client.options` checks them, and makes this from keywords."""

    paths: tuple[str, ...] = ()
    boards: tuple[str, ...] = ()
    """Puzzles that were typed in, not read from a file."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    solvers: tuple[str, ...] = ("auto",)
    plugins: tuple[str, ...] = ()
    restarts: int = 1
    seed: int = 0
    """Of the first restart."""
    repeat: int | None = None
    limits: Limits = field(default_factory=lambda: Limits(seconds=DEFAULT_SECONDS))
    target: int | None = None
    """A solution this short ends its puzzle's restarts."""
    budget: float | None = None
    """Seconds for the whole batch."""
    name: str | None = None
    queue: str = DEFAULT_QUEUE
    priority: int = 0
    rerun: bool = False

    @property
    def may_reuse(self) -> bool:
        return not (self.rerun or self.repeat)

    def to_row(self) -> dict[str, Any]:
        """The columns of `batches` that hold this request."""
        limits = {"time_limit": self.limits.seconds, "memory_limit": self.limits.memory_bytes}
        return {column: getattr(self, column) for column in _STORED_AS_IS} | limits

    @classmethod
    def from_row(cls, batch: Any) -> Self:
        """As much of a request as its row in `batches` keeps."""
        limits = Limits(seconds=batch.time_limit, memory_bytes=batch.memory_limit)
        return cls(limits=limits, **{column: getattr(batch, column) for column in _STORED_AS_IS})
