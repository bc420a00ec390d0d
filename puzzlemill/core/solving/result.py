"""How a run ended."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    GAVE_UP = "gave_up"
    CANCELLED = "cancelled"
    ERROR = "error"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
ANSWERS = (Status.SOLVED, Status.UNSOLVABLE)


class StoppedBy(StrEnum):
    """What ended a run before its solver did. A solver process knows the first three; the scheduler tells the rest."""

    TIME = "time"
    MEMORY = "memory"
    CANCEL = "cancel"
    BUDGET = "budget"
    TARGET = "target"


class Improvement(NamedTuple):
    """A run's best length and bound, at a moment when one of them got better."""

    seconds: float
    length: int | None
    lower_bound: int | None


class HeadStart(NamedTuple):
    """What an earlier attempt at a run has found."""

    moves: list[str] | None
    lower_bound: int | None


@dataclass(frozen=True, kw_only=True)
class Result:
    """What one solver found on one puzzle, and at what cost."""

    status: Status
    moves: list[str] | None = None
    """The verified solution, if the status is `solved`."""
    optimal: bool = False
    """Whether no shorter solution exists, by proof."""
    lower_bound: int | None = None
    """No solution is shorter than this."""
    complete: bool = False
    """Whether the solver ran to its own end, so that running it again would give the same."""
    expanded: int = 0
    generated: int = 0
    solve_seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0
    details: dict[str, int | str] = field(default_factory=dict)
    """What else the solver has to say, such as a `note` on why there is no solution."""
    error: str | None = None
    stopped_by: StoppedBy | None = None
    """None if the solver ended by itself."""

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)
