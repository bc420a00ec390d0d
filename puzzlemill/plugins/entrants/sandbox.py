"""An entrant's scratch folder, and the solver process's watch over what the confined processes write and start."""

import os
import select
import socket
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.system import process_tree

NO_SANDBOX = (
    "entrants can't be put in a sandbox here: that needs Linux 6.12 or later, with Landlock and libseccomp. "
    "To run them without one, with all your rights, add --trust-entrants"
)
MOST_BYTES = 512 << 20
"""That the scratch folder may hold, and that an entrant's processes may write while they live."""
MOST_STARTS = 256
"""Of processes and threads, in one run."""
_BLOCK = 4096
_MEASURE_SECONDS = 0.05
_ENTER_SECONDS = 30


class NoSandboxError(PuzzlemillError):
    def __init__(self) -> None:
        super().__init__(NO_SANDBOX)


class Sandbox:
    """For one process at a time, with all that it starts. That process calls `enter`, and its parent the rest."""

    def __init__(self, folder: Path, home: Path, hidden: Sequence[str] | None) -> None:
        """`home` is in the scratch `folder`. If `hidden` is None, the entrant is trusted and nothing is refused."""
        self._folder, self._home, self._hidden = folder, home, hidden
        self._ours, self._theirs = socket.socketpair()
        self._ours.settimeout(_ENTER_SECONDS)
        self._listeners: list[int] = []
        self._session, self._measure_at = 0, time.monotonic() + _MEASURE_SECONDS
        self._starts_left = MOST_STARTS
        self.overfull = False

    def enter(self, readable: Path) -> None:
        """Confine the calling process, which has just been forked. It may also read that one other folder."""
        listeners = []
        try:
            os.setsid()
            os.chdir(self._home)
            os.environ.update(HOME=str(self._home), TMPDIR=str(self._home))
            tempfile.tempdir = None
            if self._hidden is not None:
                from puzzlemill.plugins.entrants.confinement import confine

                listeners.append(confine(self._folder, readable, self._hidden, MOST_BYTES))
        finally:
            socket.send_fds(self._theirs, [b"."], listeners)
        for descriptor in (self._ours.detach(), self._theirs.detach(), *listeners):
            os.close(descriptor)

    def admit(self, pid: int) -> None:
        """Begin to watch the process that has called `enter`."""
        for listener in self._listeners:
            os.close(listener)
        self._session, self._starts_left = pid, MOST_STARTS
        self._listeners = socket.recv_fds(self._ours, 1, 1)[1]
        if self._hidden is not None and not self._listeners:
            raise NoSandboxError

    def renew_starts(self) -> None:
        """For another run in the same process."""
        self._starts_left = MOST_STARTS

    def wait(self, streams: Sequence[Any], seconds: float) -> list[Any]:
        """The streams that can be read, as `select` gives them. The entrant depends on this being called often."""
        ready, _, _ = select.select([*streams, *self._listeners], [], [], seconds)
        if self._listeners and self._listeners[0] in ready:
            self._answer(ready.pop(ready.index(self._listeners[0])))
        if self._hidden is not None and not self.overfull and (began := time.monotonic()) > self._measure_at:
            self.overfull = max(_size_of(self._folder), self._written()) > MOST_BYTES
            self._measure_at = time.monotonic() + max(_MEASURE_SECONDS, time.monotonic() - began)
            if self.overfull:
                raise PuzzlemillError(f"it has written more than the limit of {MOST_BYTES >> 20} MB")
        return ready

    def _answer(self, listener: int) -> None:
        from puzzlemill.plugins.entrants.confinement import answer

        poller = select.poll()
        poller.register(listener, select.POLLIN)
        events = sum(each for _, each in poller.poll(0))
        if events & select.POLLIN:
            with suppress(OSError):
                answer(listener, allow=self._starts_left > 0)
                self._starts_left -= 1
        elif events & select.POLLHUP:
            os.close(self._listeners.pop())

    def _written(self) -> int:
        """This covers files that were deleted, but are still open."""
        total = 0
        for pid in process_tree.session_members(self._session):
            with suppress(psutil.Error, AttributeError):  # A kernel may keep no such counts.
                counts = psutil.Process(pid).io_counters()
                total += max(counts.write_bytes, counts.write_chars)
        return total


def _size_of(folder: Path) -> int:
    """The bytes that it takes up, or some number over the limit. What lies too deep to be measured is too much."""
    total, folders = 0, [str(folder)]
    try:
        while folders and total <= MOST_BYTES:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    total += max(_BLOCK, 512 * entry.stat().st_blocks)
                    folders += [entry.path] if entry.is_dir() else []
    except OSError:
        return MOST_BYTES + 1
    return total
