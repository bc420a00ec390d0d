"""The parent's end of a slot's solver processes: starts them, reads their messages and output, and kills them."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from puzzlemill.core.system import process_tree
from puzzlemill.core.system.environment import without_secrets
from puzzlemill.worker.process.output import Output
from puzzlemill.worker.process.protocol import Load, Order, Ready, Retire, pack_order

_SEND_SECONDS = 30
_CLEAR_UP_SECONDS = 6
_LONGEST_MESSAGE = 256 << 20


class ChildDied(Exception):
    """The process ended, or broke the protocol."""


class Child:
    """A `puzzlemill.worker.process`. It ends when this process does."""

    def __init__(self, *, for_entrants: bool = False, with_numba: bool = False) -> None:
        self.for_entrants = for_entrants
        """If so, it is for nothing else: it gets fewer variables, and what it prints is not shown."""
        self.load: Load | None = None
        """The code that the solver process was told to load; None while it waits to be told."""
        self.ready: Ready | None = None
        """Its answer to `load`. Whoever receives that sets it."""
        self.cpu_spent = 0.0
        """The CPU seconds that the solver process had used when it was last idle."""
        self._link, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)  # Room for the results of a moment.
        self._link.settimeout(_SEND_SECONDS)
        environment = without_secrets(for_entrants=for_entrants)
        # One hash seed keeps the order of a plug-in's sets the same on every worker.
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"}
        preload = ["entrants"] if for_entrants else ["numba"] if with_numba else []
        arguments = [str(theirs.fileno()), str(os.getpid()), *preload]
        with theirs:
            self._process = subprocess.Popen(
                # -P keeps the working folder's modules from shadowing those that are installed.
                [sys.executable, "-P", "-m", "puzzlemill.worker.process", *arguments],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                start_new_session=True,
            )
        assert self._process.stdout
        self._output = self._process.stdout
        self._poller = select.poll()
        for stream in (self._link, self._output):
            self._poller.register(stream, select.POLLIN)
        self._unread = bytearray()
        self.output = Output(self._output.fileno(), shown=not for_entrants)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def begin_loading(self, load: Load) -> None:
        """Have a fresh solver process load this code. The current one must be idle."""
        if self.load is not None:
            self.send(Retire())
        self.load, self.ready = load, None
        self.output.start_over()
        self.send(load)

    def note_retired(self) -> None:
        self.load = self.ready = None

    def send(self, order: Order) -> None:
        try:
            self._link.sendall(pack_order(order))
        except OSError:
            raise self._death() from None

    def receive(self, timeout: float) -> list[Any]:
        """The messages that have arrived, waiting at most `timeout` seconds for any sign of life."""
        ready = {descriptor for descriptor, _ in self._poller.poll(timeout * 1000)}
        if self._output.fileno() in ready and not self.output.read():
            self._poller.unregister(self._output)
        if self._link.fileno() not in ready:
            # A process that the solver started may keep the socket open.
            if not self.alive and not select.select([self._link], [], [], 0)[0]:
                raise self._death()
            return []
        try:
            data = self._link.recv(1 << 20)
            self._unread += data
            if not data or len(self._unread) > _LONGEST_MESSAGE:
                raise self._death()
            if b"\n" not in data:
                return []
            *lines, self._unread = self._unread.split(b"\n")
            messages: list[Any] = json.loads(b"[" + b",".join(lines) + b"]")
        except (OSError, ValueError):
            raise self._death() from None
        return messages

    def memory(self) -> int:
        """Of the solver process and all that it has started."""
        return process_tree.memory_of(process_tree.descendants(self._process.pid))

    def kill(self) -> None:
        """End the keeper, the solver process and whatever that has started."""
        if self._output.closed:
            return
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)
        try:
            self._process.wait(_CLEAR_UP_SECONDS)
        except subprocess.TimeoutExpired:
            process_tree.signal_descendants(self._process.pid, signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._link.close()
        self.output.stop()
        self._output.close()

    def _death(self) -> ChildDied:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        code = self._process.poll()
        self.kill()
        if code is None:
            return ChildDied("the solver process broke its link to the worker")
        cause = process_tree.ending_of(code)
        last_words = self.output.last_line
        return ChildDied(f"the solver process {cause}" + (f"; its last output: {last_words}" if last_words else ""))


MOST_CHILDREN = 3
_QUICK_LOAD_SECONDS = 0.1
"""A process that loaded in less CPU time than this is replaced, which is cheaper than starting another keeper."""


_started_early: list[Child] = []


@contextmanager
def early_children() -> Iterator[Callable[[int], None]]:
    """Yields a function that starts keepers up to a number. They load Numba now, and the block's pools take them."""

    def start(count: int) -> None:
        while len(_started_early) < count:
            _started_early.append(Child(with_numba=True))

    try:
        yield start
    finally:
        while _started_early:
            _started_early.pop().kill()


class Pool:
    """A slot's solver processes. Each is for one plug-in, or for the built-in solvers, and only a few are kept."""

    def __init__(self, *, for_entrants: bool) -> None:
        """The first keeper starts at once, for the kind of code that is likely to come first."""
        try:
            first = _started_early.pop(0)
        except IndexError:
            first = Child(for_entrants=for_entrants)
        self._children = [first]
        """The most recently used comes last."""
        self._compiled: set[Load] = set()
        self.wanted: set[Load] = set()
        """These take turns in the current batch. If there is room for all, their processes are not replaced."""

    def child_for(self, load: Load, *, compiled: bool) -> Child:
        """The process that has loaded this code, or else the one that is cheapest to replace.

        `compiled` says that its runs use kernels, which are slow to load again.
        """
        for dead in [child for child in self._children if not child.alive]:
            self._drop(dead)
        if compiled:
            self._compiled.add(load)
        child = next((each for each in self._children if each.load == load), None) or self._spare(load.is_entrant)
        self._children = [*(each for each in self._children if each is not child), child]
        return child

    def close(self) -> None:
        for child in self._children[:]:
            self._drop(child)

    def _spare(self, for_entrants: bool) -> Child:
        kept = self.wanted if len(self.wanted) <= MOST_CHILDREN else ()
        idle = [child for child in self._children if child.load not in kept]
        if cheap := [child for child in idle if child.for_entrants == for_entrants and self._is_cheap(child)]:
            return cheap[0]
        if len(self._children) >= MOST_CHILDREN:
            if for_entrants and idle[0].for_entrants:  # A class has many, and a keeper is slow to start.
                return idle[0]
            self._drop(idle[0])
        return Child(for_entrants=for_entrants)

    def _is_cheap(self, child: Child) -> bool:
        quick = child.ready is not None and child.ready.cpu_seconds < _QUICK_LOAD_SECONDS
        return child.load is None or (quick and child.load not in self._compiled)

    def _drop(self, child: Child) -> None:
        child.kill()
        self._children.remove(child)
