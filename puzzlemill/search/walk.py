"""Random walks: the `random` solver, and the first solution of the solvers that shorten one."""

from typing import NamedTuple

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.chance import below, random_state
from puzzlemill.search.jit import inline, kernel
from puzzlemill.search.machine import at, copy
from puzzlemill.search.space import (
    DEAD_END,
    EXHAUSTED,
    FOUND,
    FULL,
    NO_MOVE,
    PAUSED,
    QUOTA,
    SPENT,
    Array,
    Step,
    allocate,
    enlarged,
    estimate,
    finish,
    is_goal,
    prepare,
    steps,
    successors,
)

_LONGEST_WALK = 1 << 23
"""A walk that gets this long starts over, so that its solution can still be verified and stored."""


class Walker(NamedTuple):
    state: Array
    children: Array
    moves: Array
    random_state: Array


def new_walker(space: Space, seed: int) -> Walker:
    board = space.board
    children, moves = np.empty(board.branching * board.words, np.int64), np.empty(board.branching, np.int64)
    return Walker(space.start.copy(), children, moves, random_state(seed))


def random(puzzle: Puzzle, tracker: Tracker, *, seed: int) -> None:
    space = prepare(puzzle, tracker)
    if (path := random_solution(space, tracker, new_walker(space, seed))) is not None:
        tracker.offer(space.name_moves(path.tolist()))


def first_solution(space: Space, tracker: Tracker, walker: Walker) -> Array | None:
    """A random solution, on offer already, and noted as the length that the solver started from."""
    path = random_solution(space, tracker, walker)
    if path is not None:
        tracker.details["start_length"] = len(path)
        tracker.offer(space.name_moves(path.tolist()))
    return path


def random_solution(space: Space, tracker: Tracker, walker: Walker, most_moves: float = np.inf) -> Array | None:
    """The move codes of a walk that reaches the goal. None if the start is a dead end, or after `most_moves` moves.

    Where moves can't be undone, the walk may enter a trap that no estimate sees. So it starts over at a dead end, and
    whenever it has used up an allowance, which then doubles.
    """
    path, length, walked = allocate(tracker, 1 << 14 if space.reversible else 256, np.int16), np.zeros(1, np.int64), 0
    walker.state[:], wary = space.start, not space.reversible
    for reason in steps(tracker, lambda most: _walk(space.board, walker, space.start, path, length, wary, most)):
        if reason == FOUND:
            return path[: length[0]]
        if reason == EXHAUSTED:
            tracker.unsolvable = True
            break
        space.forget(walker.state)
        if reason == FULL:
            walked += len(path)
            if walked >= most_moves:
                break
            if len(path) == _LONGEST_WALK or not space.reversible:
                walker.state[:], length[0] = space.start, 0
            path = enlarged(tracker, path, min(2 * len(path), _LONGEST_WALK))
    return None


def stroll(space: Space, tracker: Tracker, walker: Walker, state: Array, count: int) -> Array:
    """So many random moves from the state, or fewer if they reach the goal. The moves must be reversible."""
    path, length = np.empty(count, np.int16), np.zeros(1, np.int64)
    walker.state[:] = state
    finish(tracker, lambda most: _walk(space.board, walker, state, path, length, False, most))
    return path[: length[0]]


def states_along(space: Space, tracker: Tracker, walker: Walker, path: Array) -> Array:
    """The start and the state after each move, one to a row."""
    words = space.board.words
    states, done = allocate(tracker, (len(path) + 1) * words), np.zeros(1, np.int64)
    states[:words] = space.start
    finish(tracker, lambda _: _replay(space.board, walker, path, states, done))
    return states.reshape(-1, words)


@inline
def stumble(board: Board, walker: Walker) -> tuple[int, int]:
    """Make a random move. Returns its code, or NO_MOVE, and how many there were to choose from."""
    count = successors(board, at(walker.state, 0), NO_MOVE, at(walker.children, 0), at(walker.moves, 0))
    if not count:
        return NO_MOVE, 0
    choice = below(walker.random_state, count)
    copy(at(walker.children, choice * board.words), at(walker.state, 0), board.words)
    return walker.moves[choice], count


@kernel
def _walk(board: Board, walker: Walker, start: Array, path: Array, length: Array, wary: bool, most: int) -> Step:
    state, expanded, generated = at(walker.state, 0), 0, 0
    if wary and estimate(board, at(start, 0)) >= DEAD_END:
        return EXHAUSTED, 0, 0
    while generated + expanded < QUOTA:
        if length[0] == len(path):
            return FULL, expanded, generated
        if expanded == most:
            return SPENT, expanded, generated
        move, count = stumble(board, walker)
        expanded, generated = expanded + 1, generated + count
        if not count and not length[0]:
            return EXHAUSTED, expanded, generated
        path[length[0]] = move
        length[0] += 1
        if is_goal(board, state):
            return FOUND, expanded, generated
        if not count or (wary and estimate(board, state) >= DEAD_END):
            copy(at(start, 0), state, board.words)
            length[0] = 0
    return PAUSED, expanded, generated


@kernel
def _replay(board: Board, walker: Walker, path: Array, states: Array, done: Array) -> Step:
    end = min(len(path), done[0] + QUOTA)
    for index in range(done[0], end):
        state = at(states, index * board.words)
        for choice in range(successors(board, state, NO_MOVE, at(walker.children, 0), at(walker.moves, 0))):
            if walker.moves[choice] == path[index]:
                copy(at(walker.children, choice * board.words), at(state, board.words), board.words)
    done[0] = end
    return FOUND if end == len(path) else PAUSED, 0, 0
