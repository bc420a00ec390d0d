"""Ctrl-C, SIGTERM and SIGHUP, each of which stops a command within two seconds."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = 130
_GRACE_SECONDS, _GRACE_STEPS = 1.7, 8
_SHOW_CURSOR = b"\x1b[?25h\n"
_may_end = threading.Lock()
is_normal_end = threading.Event()
"""A command that runs until it is stopped sets this."""


def stop_on_signals() -> None:
    """A signal raises `KeyboardInterrupt`, so that the command can hand back its runs and say how to go on."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _interrupt)
    heard, tell = os.pipe()
    os.set_blocking(tell, False)
    signal.set_wakeup_fd(tell)
    threading.Thread(target=_end_if_late, args=[heard], daemon=True).start()


def exit_code() -> int:
    """Of a command that a signal has stopped."""
    return 0 if is_normal_end.is_set() else INTERRUPTED


@contextmanager
def without_deadline() -> Iterator[None]:
    """For printing results that are stored nowhere, which may take longer than a signal allows."""
    with _may_end:
        yield


def _interrupt(*_: object) -> None:
    """A second signal must not cut short the handing back of runs."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def _end_if_late(heard: int) -> None:
    """Python can't raise during a long query or a wait for a lock, so this thread ends the process instead.

    Nothing stored is lost: transactions roll back, and leases expire. A worker has its own handlers, and is exempt.
    """
    while signal.getsignal(os.read(heard, 1)[0]) is not _interrupt:
        pass
    for _ in range(_GRACE_STEPS):  # However long the machine stalls, that uses up only one.
        time.sleep(_GRACE_SECONDS / _GRACE_STEPS)
    with _may_end:
        with suppress(OSError):
            if os.isatty(2):
                os.write(2, _SHOW_CURSOR)  # A progress bar may have hidden it.
        os._exit(exit_code())
