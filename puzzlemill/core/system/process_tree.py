"""The processes that a solver has started: finding, measuring and ending them."""

import ctypes
import os
import re
import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import psutil

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_FRESH_SECONDS, _STALE_SECONDS = 0.02, 1.0
_KILL_SECONDS = 5
_process = lru_cache(maxsize=1024)(psutil.Process)
"""For reading figures, which costs less than making one of these."""


class _ProcessTable:
    """Each process's parent. Asking about all of them is slow, so it asks only about new and orphaned ones."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self._children: dict[int, list[int]] = {}
        self._read_at, self._lock = 0.0, threading.RLock()

    def children(self, *, fresh: bool) -> dict[int, list[int]]:
        with self._lock:
            age = time.monotonic() - self._read_at
            if fresh or age > _FRESH_SECONDS:
                self._read({} if age > _STALE_SECONDS else self._parents)  # In a long gap, ids may be used again.
            return self._children

    def _read(self, known: dict[int, int]) -> None:
        alive, parents, children = {0, *psutil.pids()}, {}, defaultdict(list)
        for pid in alive - {0}:
            with suppress(psutil.Error):
                parents[pid] = known[pid] if known.get(pid) in alive else psutil.Process(pid).ppid()
                children[parents[pid]].append(pid)
        self._parents, self._children, self._read_at = parents, children, time.monotonic()


_table = _ProcessTable()
os.register_at_fork(after_in_child=lambda: _ProcessTable.__init__(_table))  # Another thread may have held its lock.


def descendants(root: int, *, fresh: bool = False) -> list[int]:
    """Unless they must be `fresh`, the answer may be a moment old, so that the slots of a pool share the work."""
    if not fresh and _is_childless(root):
        return []
    children, found = _table.children(fresh=fresh), [root]
    for pid in found:
        found += children.get(pid, ())
    return found[1:]


def _is_childless(pid: int) -> bool:
    """Linux lists each thread's children. Reading that is a hundred times as quick as asking about every process."""
    with suppress(OSError):
        return {path.read_bytes() for path in Path(f"/proc/{pid}/task").glob("*/children")} == {b""}
    return False


def session_members(leader: int) -> list[int]:
    """This is far quicker than `descendants`, and the same for a process that may not start another session."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                members.append(pid)
    return members


def has_children() -> bool:
    """Whether this process has any, alive or not yet waited for."""
    if sys.platform != "linux":
        return bool(descendants(os.getpid()))
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def private_memory(pid: int) -> int:
    """Resident bytes, without mapped files such as shared tables."""
    try:
        usage = _process(pid).memory_info()
    except psutil.Error:
        return 0
    return int(usage.rss - getattr(usage, "shared", 0))


def memory_of(pids: list[int]) -> int:
    """The bytes that they hold together. On Linux, a page that forked processes share counts once."""
    total = 0
    for pid in pids:
        shares = []
        with suppress(OSError):
            shares = re.findall(rb"Pss_(?:Anon|Shmem): *(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_bytes())
        total += 1024 * sum(map(int, shares)) if shares else private_memory(pid)
    return total


def cpu_seconds_of(pids: list[int]) -> float:
    """The CPU time of these processes, and of the children that they have waited for."""
    total = 0.0
    for pid in pids:
        with suppress(psutil.Error, OSError):
            times = _process(pid).cpu_times()
            # psutil counts in hundredths of a second. Linux has a clock for each process, with this id.
            own = time.clock_gettime(~pid << 3 | 2) if sys.platform == "linux" else times.user + times.system
            total += own + times.children_user + times.children_system
    return total


def is_stopped(pid: int) -> bool:
    """As by Ctrl-Z or SIGSTOP."""
    try:
        return _process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


def ending_of(code: int) -> str:
    """An exit code of `subprocess` in words, such as `exited with code 3`."""
    return f"was ended by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with code {code}"


def tells_of_sigterm(error: str) -> bool:
    """Whether the error quotes such an ending. Shells and Java turn the signal into an exit code."""
    return any(ending_of(code) in error for code in (-signal.SIGTERM, 128 + signal.SIGTERM))


def signal_descendants(root: int, number: int) -> None:
    for pid in descendants(root, fresh=True):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def end_descendants() -> None:
    """Kill all that this process has started, and wait for them, which adds them to its resource usage."""
    deadline = time.monotonic() + _KILL_SECONDS
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                signal_descendants(os.getpid(), signal.SIGKILL)
                time.sleep(0.002)


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent ends becomes this process's child, so that none gets out of sight."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def signal_at_parents_death(number: int) -> None:
    """On Linux only. There the parent is a thread: the one that started this process."""
    _prctl(_PR_SET_PDEATHSIG, number)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value))
