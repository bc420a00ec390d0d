"""What a solver process and its parent say to each other.

The parent sends pickled records, each after its length. The child runs users' code, so it answers in JSON only: one
list a line, whose first item is a `Kind`.
"""

import json
import pickle
import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import fields
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

from puzzlemill.core.catalogue import Description, Origin
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.parts import Split
from puzzlemill.core.solving.result import Result, Status, StoppedBy
from puzzlemill.plugins.entrants.inside import Task
from puzzlemill.scheduler.running.run_spec import RunSpec

_LENGTH_BYTES = 8


class Load(NamedTuple):
    """The code that a solver process is for. It gets one of these, first; the empty one is the built-in solvers'."""

    families: tuple[Origin, ...] = ()
    main: Origin | None = None
    """Of the one solver or heuristic."""
    seconds: float = 60
    """How long loading may take."""
    batch: int = 0
    """An entrant is loaded again for each batch, so that nothing that it has written reaches a later one."""
    task: Task | None = None
    """What to do with an entrant's module, instead of taking its solver."""

    @property
    def is_entrant(self) -> bool:
        return self.main is not None and self.main.kind == "entrant"


class SolveRuns(NamedTuple):
    runs: Sequence[RunSpec]
    limits: Limits
    target: int | None
    """A solution this short ends the chunk."""
    closes_at: float
    """No further run is started after this `time.monotonic()`."""
    batch: int = 0
    in_bursts: bool = False
    """Whether the results of quick runs may be held back for a moment, and sent together as a `Burst`."""
    core: int | None = None
    """The one to begin on: the process that had the last turn has just left it."""

    def ends_with(self, moves: list[str] | None, stopped_by: StoppedBy | None = None) -> bool:
        """Whether no run is to follow one with this solution."""
        at_target = self.target is not None and moves is not None and len(moves) <= self.target
        return at_target or stopped_by == StoppedBy.CANCEL or time.monotonic() >= self.closes_at

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain tuples are pickled in a third of the time that named ones take."""
        return _unpickle_chunk, (list(map(tuple, self.runs)), *self[1:])


def _unpickle_chunk(runs: list[tuple[Any, ...]], *others: Any) -> SolveRuns:
    return SolveRuns(list(map(RunSpec._make, runs)), *others)


class Cancel(NamedTuple):
    run: int
    """It is stopped if it is under way. A later run is spared, but the process may then wait for new orders."""


class BestOfBatch(NamedTuple):
    """The answer to `Kind.ASK`."""

    run: int
    moves: list[str] | None


class Retire(NamedTuple):
    """Ends an idle solver process. Its keeper starts another, which waits for a `Load`."""


Order = Load | SolveRuns | Cancel | BestOfBatch | Retire


class Kind(StrEnum):
    READY = "ready"
    """The fields of `Ready`."""
    PAUSE = "pause"
    """The run's clock has stopped, for one-time work."""
    RESUME = "resume"
    """The run's clocks go on from these seconds and CPU seconds."""
    NOTE = "note"
    """A sentence for the user."""
    PROGRESS = "progress"
    """The fields of `RunProgress`."""
    ASK = "ask"
    """The run waits to be told its batch's best solution."""
    RESULT = "result"
    """The fields of `Ending`."""
    BURST = "burst"
    """The fields of `Burst`."""
    RETIRED = "retired"
    """The process has ended without starting its next run, and its successor waits for a `Load`."""


class Ready(NamedTuple):
    pid: int
    cpu_seconds: float
    """What loading took."""
    versions: dict[str, str]
    """By the origins' locations."""
    errors: dict[str, str]
    descriptions: list[dict[str, Any]]
    """Of the main origin's plug-ins."""
    places: list[str]
    answer: Any
    """The result of the task."""
    entrant_memory: int
    """What a Python entrant's own process holds."""

    def described(self, origin: Origin) -> list[Description]:
        known: dict[str, Any] = {"origin": origin, "version": self.versions[origin.location]}
        return [Description(**each | known) for each in self.descriptions]


class RunProgress(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_memory: int
    expanded: int
    generated: int
    lower_bound: int | None
    moves: list[str] | None
    """The best solution, if it is new."""
    improvements: Sequence[Any]
    """All so far, if any is new."""
    counters: dict[str, float]


class Ending(NamedTuple):
    result: Sequence[Any]
    """As `values_of` gives it."""
    improvements: Sequence[Any]
    worker_fault: bool
    going_on: bool
    """Whether the chunk's next run is started."""
    retiring: bool
    """Whether the process ends now, to make way for a fresh one."""
    cpu_spent: float
    """By the process, since it began."""
    remaining_parts: Split | None
    """The parts that take the place of the run, or of the part. It arrives as a list."""


class Burst(NamedTuple):
    """Quick runs of built-in solvers that have ended by themselves. The run after them has been started."""

    results: list[Sequence[Any]]
    cpu_spent: float


_STATUSES = {status.value: status for status in Status}
_RESULT_FIELDS = [field.name for field in fields(Result)]
values_of: Callable[[Result], Sequence[Any]] = attrgetter(*_RESULT_FIELDS)


def result_of(values: Sequence[Any]) -> Result:
    """The inverse of `values_of`, after JSON."""
    named = dict(zip(_RESULT_FIELDS, values, strict=True))
    named["status"] = _STATUSES[named["status"]]
    if named["stopped_by"]:
        named["stopped_by"] = StoppedBy(named["stopped_by"])
    return Result(**named)


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(kind: Kind, *fields: object) -> bytes:
    return _encode([kind, *fields]).encode() + b"\n"


def pack_order(order: Order) -> bytes:
    data = pickle.dumps(order)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def read_order(link: socket.socket) -> Order:
    """Reads nothing ahead, because the next order may be for this process's successor. Raises `EOFError`."""
    order: Order = pickle.loads(_read(link, int.from_bytes(_read(link, _LENGTH_BYTES))))
    return order


def _read(link: socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (piece := link.recv(size - len(data))):
            raise EOFError
        data += piece
    return data
