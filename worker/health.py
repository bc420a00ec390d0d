"""Whether a worker is fit to claim runs."""

import mmap
import time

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
