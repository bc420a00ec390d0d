"""`auto` on tile boards that have no pattern databases.

Beams grow wider round by round, each after a share of work on the bound. Until a limit is near, the rounds are
measured in work, so a run that ends in one of them repeats. One wide beam is worth more than several narrow ones, so
the last round takes all the time or memory that is left. Under a node limit the clock plans nothing, so that the run is
the same on every machine.
"""

import math
from itertools import count, takewhile
from random import Random

from puzzlemill.core.solving.limits import MOST_NODES
from puzzlemill.core.solving.tracker import Tracker, as_memory_allows
from puzzlemill.puzzles.tiles.family import LINEAR_CONFLICT
from puzzlemill.puzzles.tiles.kernel import estimate_of
from puzzlemill.puzzles.tiles.learned_beam import Rest, learned_beam
from puzzlemill.puzzles.tiles.network import shipped_network
from puzzlemill.puzzles.tiles.network_beam import widest
from puzzlemill.puzzles.tiles.peeling import peel
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.bfs import any_within
from puzzlemill.search.ida import ida
from puzzlemill.search.space import prepare

_FIRST_WIDTH, _GROWTH, _MOST_WIDTH = 32, 4, 1 << 24
_ROUND_SHARE = 0.1
"""The most that a round before the last may take of the time that is left."""
_PROOF_NODES_A_WIDTH = 8
_PROVABLE_GAP = 12
"""When beams can grow no more, a solution this close to the bound is worth trying to prove."""


def solve_large(puzzle: Tiles, tracker: Tracker) -> None:
    """The tracker may already have a solution and a bound."""
    rounds = Rounds(puzzle, tracker)
    rounds.begin()
    with as_memory_allows(tracker):
        rounds.widen()
        for turn in takewhile(rounds.is_worthwhile, count()):
            rounds.shorten(turn)
    rounds.prove()


class Rounds:
    """The stages of the search. Another slot can go on from their `width` and `pace`."""

    def __init__(
        self, puzzle: Tiles, tracker: Tracker, width: int = _GROWTH * _FIRST_WIDTH, pace: float = 0, spare: float = 0
    ) -> None:
        """`spare` seconds of the tracker's time are left to other slots."""
        self._puzzle, self._tracker, self._spare = puzzle, tracker, spare
        self.width = width
        """Of the next round before the last."""
        self.pace = pace
        """The seconds that the latest of those took for a node, or 0."""

    def begin(self) -> None:
        """A first bound and a first solution."""
        puzzle, tracker = self._puzzle, self._tracker
        space, tracker.prover = prepare(puzzle, tracker), LINEAR_CONFLICT.name
        tracker.raise_bound(estimate_of(space.board, space.start))
        with as_memory_allows(tracker):
            learned_beam(puzzle, tracker, _FIRST_WIDTH, seed=0)
        if tracker.best is None:
            peel(puzzle, tracker)

    def widen(self, most_nodes: float = math.inf) -> None:
        """The rounds before the last, or those of them that have at most so many nodes."""
        puzzle, tracker = self._puzzle, self._tracker
        while not tracker.proved and self.width < self._affordable(tracker, self.pace / _ROUND_SHARE):
            if self.pace and self.width * len(tracker.best or ()) > most_nodes:
                return
            _raise_bound(puzzle, tracker, self.width)
            if not tracker.proved:
                cpu, wall, expanded = tracker.cpu_seconds, tracker.seconds, tracker.expanded
                learned_beam(puzzle, tracker, self.width, seed=self.width)
                spent = tracker.cpu_seconds - cpu if tracker.limits.clock == "cpu" else tracker.seconds - wall
                self.width, self.pace = self.width * _GROWTH, spent / max(1, tracker.expanded - expanded)

    def is_worthwhile(self, turn: int) -> bool:
        """After the last round, beams go on unless a proof is in sight."""
        gap = len(self._tracker.best or ()) - (self._tracker.lower_bound or 0)
        return not self._tracker.proved and (not turn or gap > _PROVABLE_GAP)

    def shorten(self, turn: int, lane: int = 0) -> None:
        """Turn 0 is the last round, and later ones start along the best solution. Lanes but 0 have biased beams."""
        tracker, seed = self._tracker, lane << 32 | turn
        tracker.reproducible = False
        if not seed:
            _raise_bound(self._puzzle, tracker, self._affordable(tracker, self.pace))
        if tracker.proved:
            return
        best = tracker.best or []
        cut = Random(seed).randrange(len(best) * 3 // 4 + 1) if turn else 0
        rest = Rest(self._puzzle, tracker, best[:cut], known=best[cut:])
        width = self._affordable(rest, 0.8 * self.pace)
        learned_beam(rest.puzzle, rest, width, seed, 0.98 * self._seconds, bias=lane > 0)

    def prove(self) -> None:
        if not self._tracker.proved:
            self._tracker.prover = "ida"
            ida(self._puzzle, self._tracker, heuristic=LINEAR_CONFLICT)

    @property
    def _seconds(self) -> float:
        """The time to plan for."""
        return self._tracker.seconds_left - self._spare if self._tracker.nodes_left == MOST_NODES else math.inf

    def _affordable(self, tracker: Tracker, pace: float) -> int:
        """The widest beam for the tracker's solution that fits the memory and, at `pace` seconds a node, the time."""
        moves = len(tracker.best or ())
        in_memory = widest(shipped_network(*self._puzzle.size), tracker.memory_limit - tracker.memory, moves)
        in_time = self._seconds / (pace * moves) if pace else math.inf
        return int(max(1, min(in_memory, in_time, _MOST_WIDTH)))


def _raise_bound(puzzle: Tiles, tracker: Tracker, width: int) -> None:
    """All solutions of a board have the same parity, so the bound goes up by two."""
    space, bound = prepare(puzzle, tracker), tracker.lower_bound or 0
    tracker.prover = "bfs"
    bound += (len(tracker.best or ()) - bound) % 2
    with as_memory_allows(tracker):
        while not tracker.proved and any_within(space, tracker, bound, _PROOF_NODES_A_WIDTH * width) is False:
            bound += 2
            tracker.raise_bound(bound)
