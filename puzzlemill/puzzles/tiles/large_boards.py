"""`auto` on tile boards that have no pattern databases.

Beams grow wider round by round, each after a share of work on the bound. Until a limit is near, the rounds are
measured in work, so a run that ends in one of them repeats. One wide beam is worth more than several narrow ones, so
the last round takes all the time or memory that is left. Under a node limit the clock plans nothing, so that the run is
the same on every machine.
"""

import math
from itertools import count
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
    space, tracker.prover = prepare(puzzle, tracker), LINEAR_CONFLICT.name
    tracker.raise_bound(estimate_of(space.board, space.start))
    with as_memory_allows(tracker):
        learned_beam(puzzle, tracker, _FIRST_WIDTH, seed=0)
    if tracker.best is None:
        peel(puzzle, tracker)
    with as_memory_allows(tracker):
        pace = _widen(puzzle, tracker)
        _shorten(puzzle, tracker, pace)
    if not tracker.proved:
        tracker.prover = "ida"
        ida(puzzle, tracker, heuristic=LINEAR_CONFLICT)


def _widen(puzzle: Tiles, tracker: Tracker) -> float:
    """The rounds before the last. Returns the seconds that the latest beam took for a node, or 0."""
    width, pace = _GROWTH * _FIRST_WIDTH, 0.0
    while not tracker.proved and width < _affordable(puzzle, tracker, pace / _ROUND_SHARE):
        _raise_bound(puzzle, tracker, width)
        if not tracker.proved:
            cpu, wall, expanded = tracker.cpu_seconds, tracker.seconds, tracker.expanded
            learned_beam(puzzle, tracker, width, seed=width)
            spent = tracker.cpu_seconds - cpu if tracker.limits.clock == "cpu" else tracker.seconds - wall
            width, pace = width * _GROWTH, spent / max(1, tracker.expanded - expanded)
    return pace


def _shorten(puzzle: Tiles, tracker: Tracker, pace: float) -> None:
    """The last round; then beams from places along the best solution, unless a proof is in sight."""
    if not tracker.proved:
        tracker.reproducible = False
        _raise_bound(puzzle, tracker, _affordable(puzzle, tracker, pace))
    for seed in count():
        best = tracker.best or []
        if tracker.proved or (seed and len(best) - (tracker.lower_bound or 0) <= _PROVABLE_GAP):
            return
        cut = Random(seed).randrange(len(best) * 3 // 4 + 1) if seed else 0
        rest = Rest(puzzle, tracker, best[:cut], known=best[cut:])
        learned_beam(rest.puzzle, rest, _affordable(puzzle, rest, 0.8 * pace), seed, 0.98 * _seconds_to_use(rest))


def _affordable(puzzle: Tiles, tracker: Tracker, pace: float) -> int:
    """The widest beam that fits the memory and, at `pace` seconds a node, the time."""
    moves = len(tracker.best or ())
    in_memory = widest(shipped_network(*puzzle.size), tracker.memory_limit - tracker.memory, moves)
    in_time = _seconds_to_use(tracker) / (pace * moves) if pace else math.inf
    return int(max(1, min(in_memory, in_time, _MOST_WIDTH)))


def _seconds_to_use(tracker: Tracker) -> float:
    return tracker.seconds_left if tracker.nodes_left == MOST_NODES else math.inf


def _raise_bound(puzzle: Tiles, tracker: Tracker, width: int) -> None:
    """All solutions of a board have the same parity, so the bound goes up by two."""
    space, bound = prepare(puzzle, tracker), tracker.lower_bound or 0
    tracker.prover = "bfs"
    bound += (len(tracker.best or ()) - bound) % 2
    with as_memory_allows(tracker):
        while not tracker.proved and any_within(space, tracker, bound, _PROOF_NODES_A_WIDTH * width) is False:
            bound += 2
            tracker.raise_bound(bound)
