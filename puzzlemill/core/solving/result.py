"""What a run has found, and how it ended."""

from collections.abc import Iterable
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
CONTRADICTION = "a proof contradicts a verified solution"
"""How the error of a run with a false proof begins."""


class StoppedBy(StrEnum):
    """What ended a run before its solver did. A solver process knows the first four; the scheduler tells the rest."""

    TIME = "time"
    MEMORY = "memory"
    NODES = "nodes"
    CANCEL = "cancel"
    BUDGET = "budget"
    TARGET = "target"


class Improvement(NamedTuple):
    """A run's best length and bound, at a moment when one of them got better."""

    seconds: float
    length: int | None
    lower_bound: int | None
    cpu_seconds: float | None = None
    """None if it was stored by a release that did not measure this."""

    def date(self, on_cpu: bool) -> float:
        return (self.cpu_seconds or 0.0) if on_cpu else self.seconds


def is_dated_by_cpu(points: Iterable[Improvement], clock: str) -> bool:
    """A curve is shown on the clock that its run's limit counted."""
    return clock == "cpu" and all(point.cpu_seconds is not None for point in points)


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
    """Whether only our own code ran, and finished before any limit, so that it would give the same result again."""
    expanded: int | None = None
    generated: int | None = None
    """Each is None if the solver did not count it."""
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


class Findings(NamedTuple):
    """What is known so far from one run: its shortest verified solution, and what it has proved."""

    moves: list[str] | None = None
    lower_bound: int | None = None
    unsolvable: bool = False

    @classmethod
    def of(cls, result: Result) -> "Findings":
        return cls(result.moves, result.lower_bound, result.status == Status.UNSOLVABLE)

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)

    @property
    def optimal(self) -> bool:
        return self.moves is not None and len(self.moves) == self.lower_bound

    @property
    def contradiction(self) -> str | None:
        """An error message if a proof rules out the solution. The solution was verified, so the proof is wrong."""
        if self.moves is None or not (self.unsolvable or len(self.moves) < (self.lower_bound or 0)):
            return None
        claim = "there is no solution" if self.unsolvable else f"none is shorter than {self.lower_bound}"
        return f"{CONTRADICTION} of {len(self.moves)} moves: it claims that {claim}"

    def merge(self, earlier: "Findings | None") -> "tuple[Findings, str | None]":
        """The shorter solution with the stronger proof, and their `contradiction`, in which case no proof is kept."""
        moves, bound, unsolvable = earlier or Findings()
        best = Findings(
            min((each for each in (self.moves, moves) if each is not None), key=len, default=None),
            max((each for each in (self.lower_bound, bound) if each is not None), default=None),
            self.unsolvable or unsolvable,
        )
        error = best.contradiction
        return Findings(best.moves) if error else best, error
