"""Bloxorz for the compiled searches. A move's code is its index in MOVES; `grid.lay_out` describes a state."""

from collections.abc import Iterable
from typing import NamedTuple

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.bloxorz.distances import Distances, entry, measure
from puzzlemill.puzzles.bloxorz.grid import (
    CELL_BITS,
    CELL_MASK,
    OPEN,
    TOGGLE,
    CellGrid,
    after_split,
    can_rest,
    is_whole,
    lay_out,
    roll,
    step_of,
)
from puzzlemill.puzzles.bloxorz.rules import GOAL, HEAVY, LIGHT, MOVES, Bloxorz
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline
from puzzlemill.search.machine import at, copy


class Stage(NamedTuple):
    words: int
    branching: int
    grid: CellGrid
    distances: Distances


def prepare(puzzle: Bloxorz, tracker: Tracker, estimated: bool) -> Space:
    grid, start = lay_out(puzzle)
    distances = measure(puzzle, grid, tracker, wanted=estimated)
    return Space(
        Stage(len(start), 8, grid, distances), start, _name_moves, reversible=not puzzle.buttons and puzzle.start.whole
    )


def _name_moves(codes: Iterable[int]) -> list[str]:
    return [MOVES[code] for code in codes]


@inline
def _cubes(state: Ints) -> tuple[int, int]:
    return state[0] & CELL_MASK, state[0] >> CELL_BITS & CELL_MASK


@inline
def _supported(grid: CellGrid, state: Ints, first: int, second: int) -> bool:
    for cell in (first, second):
        bit = grid.bridges[cell]
        if bit and not state[bit >> 6] >> (bit & 63) & 1:
            return False
    return can_rest(grid, first, second)


@inline
def _press(grid: CellGrid, state: Ints, cell: int, upright: bool) -> None:
    button = at(grid.wiring, grid.buttons[cell])
    if button[0] == LIGHT or (button[0] == HEAVY and upright):
        for target in range(2, 2 + button[1]):
            bit, action = grid.bridges[button[target] >> 2], button[target] & 3
            if action == TOGGLE or state[bit >> 6] >> (bit & 63) & 1 != (action == OPEN):
                state[bit >> 6] ^= 1 << (bit & 63)


@implements(space.successors, Stage)
def successors(stage: Stage, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    grid, count = stage.grid, 0
    first, second = _cubes(state)
    whole = is_whole(grid, first, second)
    for move in range(0 if whole else 4, 4 if whole else 12):
        step = step_of(grid, move & 3)
        if whole:
            mover, other = roll(first, second, step)
        else:
            mover, other = (first + step, second) if move < 8 else (second + step, first)
        if not _supported(grid, state, mover, other):
            continue
        child = at(children, count * stage.words)
        copy(state, child, stage.words)
        _press(grid, child, mover, mover == other)
        if whole:
            if other != mover:
                _press(grid, child, other, False)
            mover, other = after_split(grid, mover, other)
        if _supported(grid, child, mover, other):
            child[0] = child[0] & -1 << 2 * CELL_BITS | min(mover, other) | max(mover, other) << CELL_BITS
            moves[count] = move
            count += 1
    return count


@implements(space.is_goal, Stage)
def is_goal(stage: Stage, state: Ints) -> bool:
    first, second = _cubes(state)
    return first == second and bool(stage.grid.tiles[first] == GOAL)


@implements(space.estimate, Stage)
def relaxed_distance(stage: Stage, state: Ints) -> int:
    first, second = _cubes(state)
    return int(stage.distances.moves[entry(stage.grid, stage.distances, first, second)])


@implements(space.gap, Stage)
def gap(stage: Stage, state: Ints, other: Ints) -> int:
    """A split can put the cubes anywhere in one move."""
    return 0


@implements(space.niche, Stage)
def first_cube(stage: Stage, state: Ints) -> int:
    return _cubes(state)[0] & 255
