"""`cut`: a random solution is cut into parts, and random tries from the start of each part look for a short cut."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at, copy
from puzzlemill.search.nodes import Nodes, last_place, trail_of
from puzzlemill.search.space import EXHAUSTED, PAUSED, QUOTA, SPENT, Array, Step, allocate, finish, prepare
from puzzlemill.search.walk import Walker, first_solution, new_walker, states_along, stumble

_TRIES_LEFT, _WALKED, _BEST_LENGTH, _BEST_PLACE = range(4)


class _Tries(NamedTuple):
    moves: Array
    """Of the try at hand."""
    best: Array
    """The moves of the try that saved the most."""
    figures: Array


def cut(puzzle: Puzzle, tracker: Tracker, *, divider: int, attempts: int, seed: int) -> None:
    space = prepare(puzzle, tracker)
    walker = new_walker(space, seed)
    if (path := first_solution(space, tracker, walker)) is None:
        return
    states, parts = states_along(space, tracker, walker, path), min(divider, len(path))
    done: list[int] = []
    reached = 0
    try:
        for first, end in pairwise(len(path) * part // parts for part in range(parts + 1)):
            short_cut, place = _best_short_cut(space.board, tracker, walker, states[first : end + 1], attempts)
            done += short_cut.tolist() + path[first + place : end].tolist()
            reached = end
    finally:
        tracker.offer(space.name_moves(done + path[reached:].tolist()))


def _best_short_cut(board: Board, tracker: Tracker, walker: Walker, states: Array, attempts: int) -> tuple[Array, int]:
    """Moves from the first of the states, and the place among them that they lead to."""
    trail = trail_of(board, tracker, states)
    moves, best = (allocate(tracker, len(states), np.int16) for _ in range(2))
    tries = _Tries(moves, best, np.array([attempts, 0, 0, 0]))
    walker.state[:] = states[0]
    finish(tracker, lambda most: _try(board, walker, trail, tries, most))
    return best[: tries.figures[_BEST_LENGTH]], int(tries.figures[_BEST_PLACE])


@kernel
def _try(board: Board, walker: Walker, trail: Nodes, tries: _Tries, most: int) -> Step:
    """A try ends when even the part's end state would no longer make it the best."""
    figures, state, expanded, generated = tries.figures, at(walker.state, 0), 0, 0
    while figures[_TRIES_LEFT] and expanded + generated < QUOTA:
        if expanded == most:
            return SPENT, expanded, generated
        walked, place = figures[_WALKED], last_place(trail, state, board.words)
        if place - walked > figures[_BEST_PLACE] - figures[_BEST_LENGTH]:
            figures[_BEST_PLACE], figures[_BEST_LENGTH] = place, walked
            for index in range(walked):
                tries.best[index] = tries.moves[index]
        tries.moves[walked], count = stumble(board, walker)
        expanded, generated = expanded + 1, generated + count
        figures[_WALKED] += 1
        if not count or len(tries.moves) - 1 - figures[_WALKED] <= figures[_BEST_PLACE] - figures[_BEST_LENGTH]:
            copy(at(trail.states, 0), state, board.words)
            figures[_TRIES_LEFT], figures[_WALKED] = figures[_TRIES_LEFT] - 1, 0
    return PAUSED if figures[_TRIES_LEFT] else EXHAUSTED, expanded, generated
