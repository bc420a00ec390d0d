"""How a busy slot learns, without asking the database, that its run may no longer be wanted."""

import mmap
from collections.abc import Callable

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
