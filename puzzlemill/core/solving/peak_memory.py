"""The peak memory of code that doesn't account for its own. A plug-in's shortest runs pay for this, so it is lean."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from puzzlemill.core.solving.tracker import Tracker

_FRESH_SECONDS = 0.001


@contextmanager
def measured(tracker: Tracker, process: int | str = "self") -> Iterator[Callable[[], None]]:
    """On Linux, the growth of the process counts toward the peak.

    Yields a check that raises `Stopped` once that is over the limit.
    """
    before, checked_at = None, 0.0
    with suppress(OSError):
        _reset_high_water_mark(process)
        before = _high_water_mark(process) - tracker.memory

    def note_peak() -> None:
        if before is not None:
            with suppress(OSError, IndexError):  # Another process may have ended.
                tracker.peak_memory = max(tracker.peak_memory, _high_water_mark(process) - before)

    def check() -> None:
        nonlocal checked_at
        note_peak()
        checked_at = time.monotonic()
        tracker.check_memory()

    try:
        yield check
    finally:
        if time.monotonic() - checked_at > _FRESH_SECONDS:
            note_peak()


def _reset_high_water_mark(process: int | str) -> None:
    file = os.open(f"/proc/{process}/clear_refs", os.O_WRONLY)
    try:
        os.write(file, b"5")
    finally:
        os.close(file)


def _high_water_mark(process: int | str) -> int:
    file = os.open(f"/proc/{process}/status", os.O_RDONLY)
    try:
        return 1024 * int(os.read(file, 1 << 16).partition(b"VmHWM:")[2].split(maxsplit=1)[0])
    finally:
        os.close(file)
