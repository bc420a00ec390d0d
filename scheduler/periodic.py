"""Background work that outlives its own failures."""

import threading
from collections.abc import Callable

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.scheduler import events


class Periodic:
    """Calls a function on a thread, with a pause between calls. An error is logged, but not twice in a row."""

    def __init__(self, function: Callable[[], None], *, pause: float) -> None:
        self._function, self._pause = function, pause
        self.stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _repeat(self) -> None:
        last_problem = None
        while not self.stopping.is_set():
            problem = None
            try:
                self._function()
            except Exception as error:
                problem = str(error) if isinstance(error, PuzzlemillError) else repr(error)
                if problem != last_problem:
                    events.notice(problem)
            last_problem = problem
            self.stopping.wait(self._pause)
