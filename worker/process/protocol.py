"""What a solver process and its parent say to each other: one JSON list a line, its first item a `Kind`."""

import json
from enum import StrEnum
from typing import Any, NamedTuple

from puzzlemill.core.result import Result, Status


class Kind(StrEnum):
    CHUNK = "chunk"
    """From the parent: the fields of a `Chunk`."""
    READY = "ready"
    """The descriptions of the plug-ins that were loaded; what went wrong with named files; and with installed ones."""
    PAUSE = "pause"
    """The run's clock has stopped, for one-time work."""
    RESUME = "resume"
    """The run's clock goes on from this many seconds."""
    NOTE = "note"
    """A sentence for the user."""
    PROGRESS = "progress"
    """Expanded, generated, the lower bound, and the best solution if it is new."""
    RESULT = "result"
    """The next task's result, and whether the task after it is started."""


class Task(NamedTuple):
    family: str
    content: str
    labels: str
    solver: int
    """An index into the chunk's solvers."""
    seed: int


class Chunk(NamedTuple):
    tasks: list[Task]
    solvers: list[dict[str, Any]]
    """The fields of each `Solver`."""
    time_limit: float
    memory_limit: int
    target: int | None
    """A solution this short ends the chunk."""
    closes_at: float
    """No further task is started after this `time.monotonic()`."""


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(kind: Kind, *fields: object) -> bytes:
    return _encode([kind, *fields]).encode() + b"\n"


def result_fields(result: Result) -> list[Any]:
    return list(vars(result).values())


def result_from(fields: list[Any]) -> Result:
    named = dict(zip(Result.__annotations__, fields, strict=True))
    named["status"] = Status(named["status"])
    return Result(**named)
