"""The keeper: `python -m puzzlemill.worker.process SOCKET PARENT [entrants|numba]`.

It forks one solver process at a time, and runs no solver itself. So a fresh solver process costs no imports, and
there is always somebody to end what a solver has started, even when the worker was killed.
"""

import gc
import mmap
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from puzzlemill.core.system import process_tree
from puzzlemill.plugins.entrants.running import prepare
from puzzlemill.worker.process.server import serve

_LOOK_SECONDS = 0.25
_HEARD = (signal.SIGALRM, signal.SIGTERM)


class Keeper:
    def __init__(self, link: socket.socket, parent: int) -> None:
        self._link, self._parent = link, parent
        self._retired = mmap.mmap(-1, 1)  # Shared with the solver process, whose exit code is a plug-in's to choose.
        self._scratch_name = f"puzzlemill-{os.urandom(8).hex()}"
        self._suspended = False
        self._solver: int | None = None

    def keep(self) -> NoReturn:
        """Until a solver process ends without retiring. Then this one ends in the same way, for the parent to see."""
        process_tree.adopt_orphans()
        signal.signal(signal.SIGTERM, lambda *_: self._leave(-signal.SIGTERM))
        signal.signal(signal.SIGALRM, self._follow_parent)
        process_tree.signal_at_parents_death(signal.SIGALRM)
        signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)
        gc.freeze()
        while True:
            self._retired[0] = False
            code = os.waitstatus_to_exitcode(os.waitpid(self._fork(), 0)[1])
            self._solver = None
            if not self._retired[0]:
                self._leave(code)
            self._clear_up()

    def _fork(self) -> int:
        keeper = os.getpid()
        signal.pthread_sigmask(signal.SIG_BLOCK, _HEARD)  # Until the solver process has dropped these handlers.
        if not (pid := os.fork()):
            self._become_solver(keeper)
        self._solver = pid
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HEARD)
        return pid

    def _become_solver(self, keeper: int) -> NoReturn:
        try:
            for number in _HEARD:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGCONT])  # `RunningTime` looks for a pending one.
            process_tree.adopt_orphans()
            process_tree.signal_at_parents_death(signal.SIGKILL)
            if os.getppid() == keeper:
                os.register_at_fork(after_in_child=self._link.close)
                if sys.platform == "linux":
                    self._retired.madvise(mmap.MADV_DONTFORK)  # It is not for an entrant to write.
                serve(self._link, self._scratch_name)
                self._retired[0] = True
        except (EOFError, ConnectionError):
            pass
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _follow_parent(self, *_: object) -> None:
        """The solver ends with the parent, and is suspended with it: nobody would enforce its limits meanwhile."""
        if os.getppid() != self._parent:
            self._leave(1)
        if (stopped := process_tree.is_stopped(self._parent)) or self._suspended:
            self._suspended = stopped
            process_tree.signal_descendants(os.getpid(), signal.SIGSTOP if stopped else signal.SIGCONT)

    def _clear_up(self) -> None:
        process_tree.end_descendants()
        with suppress(OSError):
            scratch = Path(tempfile.gettempdir(), self._scratch_name)
            try:
                shutil.rmtree(scratch, ignore_errors=True)
            except RecursionError:  # An entrant has nested its folders very deep.
                subprocess.run(["rm", "-rf", scratch], check=False)

    def _leave(self, code: int) -> NoReturn:
        for number in _HEARD:
            signal.signal(number, lambda *_: None)
        if self._solver and sys.platform == "linux":
            # Its orphans come to this process. Most have none, which saves a look at all the machine's processes.
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(self._solver, signal.SIGKILL)
                os.waitpid(self._solver, 0)
        self._clear_up()
        if code < 0:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with suppress(OSError):
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(abs(code))


if __name__ == "__main__":
    link = socket.socket(fileno=int(sys.argv[1]))
    link.set_inheritable(False)
    if "entrants" in sys.argv:
        prepare()
    if "numba" in sys.argv:
        gc.disable()
        with suppress(Exception):  # A run then meets the error, and reports it.
            import_module("puzzlemill.search.nodes")
        gc.enable()
    Keeper(link, int(sys.argv[2])).keep()
