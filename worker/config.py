"""What the slots of one worker share: its settings, its health, and the signals that tell them to stop a run."""

import mmap
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.system.resources import host_memory
from puzzlemill.scheduler.running.offers import Scope

_MOST_FAULTS = 3
REST_SECONDS = 60


class Health:
    """Counts a worker's own faults in a row, in memory that its threads and forked processes share.

    After a few it rests, so that the runs go to other workers. Then it tries again, in case the fault has been mended.
    """

    def __init__(self) -> None:
        self._shared = memoryview(mmap.mmap(-1, 16)).cast("d")
        """The count, and the time of the last fault."""

    @property
    def resting(self) -> bool:
        faults, last = self._shared
        return faults >= _MOST_FAULTS and time.monotonic() < last + REST_SECONDS

    def note_fault(self) -> None:
        self._shared[1] = time.monotonic()
        self._shared[0] += 1

    def note_success(self) -> None:
        self._shared[0] = 0


_COUNTERS = 1024


class StopSignals:
    """Counts the cancels and reached targets of each batch, in memory that threads and forked processes share.

    A signal is only a reason to look in the database. So batches may share a counter, and a false one stops nothing.
    """

    def __init__(self, broadcast: Callable[[int], None] | None = None) -> None:
        self._counts, self._broadcast = memoryview(mmap.mmap(-1, 4 * _COUNTERS)).cast("I"), broadcast

    def count(self, batch: int) -> int:
        return self._counts[batch % _COUNTERS]

    def note(self, batch: int) -> None:
        """Tell this worker's slots."""
        self._counts[batch % _COUNTERS] = (self.count(batch) + 1) % 2**32

    def send(self, batch: int) -> None:
        """Tell the slots of every worker."""
        self.note(batch)
        if self._broadcast:
            self._broadcast(batch)


@dataclass(frozen=True, kw_only=True)
class WorkerConfig:
    worker: int
    """The id of the worker's row."""
    scope: Scope
    catalogue: Catalogue
    lease_seconds: float
    memory_share: int
    """The memory limit of a run whose batch sets none, while no other worker is on this host."""
    host_memory: int = field(default_factory=host_memory)
    """What was available when the worker started. The slots of all the host's workers share it."""
    stopping: Callable[[], bool]
    stop_signals: StopSignals = field(default_factory=StopSignals)
    health: Health = field(default_factory=Health)
    announce_parts: Callable[[str], None] = lambda queue: None
    """Wakes the queue's idle slots. Those of a local pool look often enough by themselves."""
