"""How a run ended."""

from dataclasses import dataclass, field
from enum import StrEnum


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

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)
