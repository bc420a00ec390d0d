"""Holds plain Python code to its limits, by a timer signal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CHECK_SECONDS = 0.05
_FIRST_CHECK_SECONDS = 0.2
"""Most runs end sooner, and are then never interrupted."""


@contextmanager
def interrupted_by(check: Callable[[], None], seconds_left: float) -> Iterator[None]:
    """Call `check` now and then in the middle of the block. Python allows that on the main thread only."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_alarm(*_: object) -> None:
        check()
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)  # Only now, so that checks never nest.

    handler = signal.signal(signal.SIGALRM, on_alarm)
    timer = signal.setitimer(signal.ITIMER_REAL, min(max(seconds_left, _CHECK_SECONDS), _FIRST_CHECK_SECONDS))
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
