"""`run`, the second argument of a user's solver."""

import random
from numbers import Real
from typing import Any

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker


class Run:
    """What a solver may use of its run. Add to `expanded` and `generated` to have your effort recorded."""

    expanded = 0
    generated = 0
    _out_of_nodes = False

    def __init__(self, puzzle: Puzzle, tracker: Tracker, seed: int) -> None:
        self._puzzle, self._tracker = puzzle, tracker
        self.seed = seed
        self.random = random.Random(str(seed) if seed < 0 else seed)  # Python would take -1 for 1.

    @property
    def seconds_left(self) -> float:
        return self._tracker.seconds_left

    @property
    def best(self) -> list[str] | None:
        """The moves of the batch's shortest solution of this puzzle so far. The details note that it was read."""
        stored = self._tracker.best_of_batch()
        known = [stored and self._puzzle.from_canonical(stored), self._tracker.best]
        return min((list(moves) for moves in known if moves is not None), key=len, default=None)

    def count(self, name: str, n: float = 1) -> None:
        """Add to a counter of your own, which is stored in the run's details."""
        self._tracker.add_to_counter(name, n)


class NodeLimitedRun(Run):
    """Ends the run when `expanded` would pass the node limit. Runs without one are spared the cost of looking."""

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        if name == "expanded" and isinstance(value, (int, Real)):  # An int is a Real too, but far quicker to test for.
            most: Any = self._tracker.limits.nodes
            if self._out_of_nodes or value > most:
                own.update(expanded=most, _out_of_nodes=True)
                raise Stopped(Status.GAVE_UP)
        own[name] = value


def report_counts(run: Run, tracker: Tracker) -> None:
    """Raises `Stopped` again if the solver has caught the end of its nodes."""
    for counter in ("expanded", "generated"):
        if counter in vars(run):  # Until the solver sets it, it is the class's.
            tracker.take_count(counter, getattr(run, counter))
    if run._out_of_nodes:
        raise Stopped(Status.GAVE_UP)
