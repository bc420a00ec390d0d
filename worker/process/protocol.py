"""What a solver process and its parent say to each other.

The parent sends pickled `Chunk`s. The child runs users' code, so it answers in JSON only: one list a line, whose first
item is a `Kind`.
"""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from puzzlemill.scheduler.run_spec import RunSpec

from puzzlemill.core.limits import Limits
from puzzlemill.core.result import Result, Status


class Kind(StrEnum):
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
    """The fields of the next run's result, and whether the run after it is started."""


class Chunk(NamedTuple):
    runs: Sequence[RunSpec]
    limits: Limits
    target: int | None
    """A solution this short ends the chunk."""
    closes_at: float
    """No further run is started after this `time.monotonic()`."""


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(kind: Kind, *fields: object) -> bytes:
    return _encode([kind, *fields]).encode() + b"\n"


def result_from(fields: dict[str, Any]) -> Result:
    named: dict[str, Any] = {**fields, "status": Status(fields["status"])}
    return Result(**named)
