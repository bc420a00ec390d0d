"""What the processes that one run starts have used, as the solver process sees it."""

import os
import resource
import sys
import time

from puzzlemill.core.system import process_tree

_SAMPLE_SECONDS = 0.02
_SAMPLE_COST = 0.02
"""The share of a core that measuring memory may take."""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Subprocesses:
    def __init__(self, baseline: int, *, alone: bool) -> None:
        """`baseline` is this process's memory between runs. A program is `alone`: this process adds nothing to it."""
        self._baseline, self._alone = baseline, alone
        self._before = _ended()
        self._sample_at = time.monotonic() + _SAMPLE_SECONDS

    @property
    def left_traces(self) -> bool:
        """Whether the next run needs a fresh process: the system never lowers its figure for the largest child."""
        return process_tree.has_children() or (self._largest() > 0 if self._alone else _ended() != self._before)

    def cpu_clock(self) -> float:
        living = process_tree.cpu_seconds_of(_living(fresh=True))
        return living + cpu_spent() - (time.process_time() if self._alone else 0)

    def memory(self, *, final: bool = False) -> int:
        """No more than the run's peak so far; 0 if it is too soon to look again, or there is nothing to look at."""
        if (began := time.monotonic()) < self._sample_at and not final:
            return 0
        if not (living := _living(fresh=final)):
            return self._largest()
        cpu_began, held = time.thread_time(), process_tree.memory_of(living)
        if not self._alone:
            held += process_tree.memory_of([os.getpid()]) - self._baseline
        self._sample_at = began + max(_SAMPLE_SECONDS, (time.thread_time() - cpu_began) / _SAMPLE_COST)
        return max(held, self._largest())

    def _largest(self) -> int:
        """The peak of the largest child that has ended, which catches what falls between two samples.

        A child begins as a copy of this process, so a figure up to this one's own says nothing.
        """
        if not (largest := _ended().ru_maxrss):
            return 0
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        if largest * _MAXRSS_UNIT <= own * _MAXRSS_UNIT + (1 << 20):
            return 0
        return _MAXRSS_UNIT * (largest if self._alone else largest - own)


def cpu_spent() -> float:
    """By this process, and the children that it has waited for."""
    ended = _ended()
    return time.process_time() + ended.ru_utime + ended.ru_stime


def _ended() -> resource.struct_rusage:
    return resource.getrusage(resource.RUSAGE_CHILDREN)


def _living(*, fresh: bool) -> list[int]:
    return process_tree.descendants(os.getpid(), fresh=fresh) if process_tree.has_children() else []
