"""One cluster at a time in a folder. Two servers on the same data would destroy it.

On one host, `flock` decides. Some network file systems keep such locks to each host, so the holder also rewrites a
file every second, and another host takes the folder only if that file is gone or has stopped changing.
"""

import fcntl
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from puzzlemill.core.errors import UsageError
from puzzlemill.core.system import events
from puzzlemill.scheduler.outage import Periodic

SILENCE_SECONDS = 15.0


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Yields a descriptor. The folder stays locked on this host for as long as any process has it open."""
    holder, host = folder / "holder", socket.gethostname()
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _in_use(holder) from None
        if _host_in(holder) == host or (holder.exists() and _has_fallen_silent(holder)):
            holder.unlink(missing_ok=True)
        try:
            holder.touch(exist_ok=False)
        except FileExistsError:
            raise _in_use(holder) from None
        pulse = Periodic(lambda: _sign(holder, host), pause=1)
        pulse.start()
        try:
            yield lock.fileno()
        finally:
            pulse.stop()
            holder.unlink(missing_ok=True)


def _sign(holder: Path, host: str) -> None:
    """In place, because NFS shows other hosts a file's new content at once, but a new file only after a while."""
    with holder.open("r+") as file:
        file.write(f"{host} {time.time():.3f}")


def _has_fallen_silent(holder: Path) -> bool:
    """It compares no clocks, which need not agree."""
    events.notice(f"Looking whether the cluster still runs on {_host_in(holder)}, for up to {SILENCE_SECONDS:g} s.")
    first, deadline = _content(holder), time.monotonic() + SILENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.1)
        if _content(holder) != first:
            return False
    return True


def _content(holder: Path) -> str:
    with suppress(FileNotFoundError):
        return holder.read_text()
    return ""


def _host_in(holder: Path) -> str:
    return _content(holder).partition(" ")[0]


def _in_use(holder: Path) -> UsageError:
    host = _host_in(holder) or "some host"
    return UsageError(f"{holder.parents[1]} is in use by a cluster on {host}; stop that one, or name another folder")
