"""`auto` on Rush Hour, in parts: the restarts and the two provers work side by side.

Each part is a name and its arguments. A prover's part is one turn, and what is left of it is the next turn.
"""

import time
from collections.abc import Sequence

from puzzlemill.core.solving.parts import Part, Split, Work
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.puzzles.rushhour import strategy
from puzzlemill.puzzles.rushhour.rules import RushHour

_RESTART_PARTS = 2


class RushHourSplitter:
    def __init__(self, puzzle: RushHour, tracker: Tracker) -> None:
        self._puzzle, self._tracker = puzzle, tracker

    def split(self, shared_tables: Sequence[str]) -> Split | None:
        strategy.search_briefly(self._puzzle, self._tracker)
        if self._tracker.proved:
            return None
        restarts = [("restarts", seed) for seed in range(_RESTART_PARTS)]
        return Split([("plan", None), ("search", 0)], extras=restarts)

    def do(self, part: Part) -> Sequence[Work]:
        name, argument = part.work
        if name == "plan":
            return self._plan(argument, part.seconds)
        return self._search(argument) if name == "search" else self._restart(argument)

    def combine(self, part: Part) -> Split:
        """Reached only if both provers gave up, which they do when memory runs out or `plan` can't be used."""
        raise Stopped(Status.OUT_OF_MEMORY)

    def _restart(self, seed: int) -> Sequence[Work]:
        strategy.find_short_solution(self._puzzle, self._tracker, seed)
        return []

    def _search(self, turn: int) -> Sequence[Work]:
        search = strategy.Search(self._puzzle, self._tracker)
        search.take_turn(turn)
        return [("search", turn + 1)] if search.bound >= 0 else []

    def _plan(self, moves: list[int] | None, seconds: float) -> Sequence[Work]:
        if not (module := strategy.planner_for(self._puzzle, self._tracker)):
            return []
        prover, deadline = module.Prover(self._puzzle, self._tracker), time.monotonic() + seconds
        prover.moves = moves or prover.moves
        while True:
            prover.solve_round()
            if self._tracker.proved or time.monotonic() > deadline:
                return [("plan", prover.moves)]
