"""A stronger blocker estimate: it follows the blockers of blockers.

A car that must leave a cell and has only one way to go makes every car on that way move too. If it has two ways, and
each holds a car that nothing else has counted, one more car must move. In steps, each car that must move
counts the cells of its shorter way.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.puzzles.rushhour import kernel as rush
from puzzlemill.puzzles.rushhour.kernel import COLUMNS, Lot, lay_out, moves_between, name_moves, position, slide_range
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline
from puzzlemill.search.machine import at, copy, lowest_bit
from puzzlemill.search.space import DEAD_END, Array, moves_like_its_board
from puzzlemill.search.vectors import nibble_bits, nonzero

_FORCED, _CHOSEN = 1, 2


class Chained(NamedTuple):
    words: int
    branching: int
    board: Lot
    owners: Array
    """The car on each row << 4 | column, or -1, in the state that is `noted`."""
    noted: Array
    """The state that was estimated last. The next is likely to differ in a car or two."""
    marks: Array
    """Scratch: whether each car has been counted, and why."""
    queue: Array
    """Scratch: the cars that must move, each as car << 16 | 1 + its target on each side, a byte each."""


def guided(puzzle: RushHour) -> Space:
    lot, start = lay_out(puzzle)
    owners, marks, queue = np.full((16, 16), -1), np.empty(lot.cars, np.int8), np.empty(lot.cars, np.int64)
    for car, (row, col, length, horizontal) in enumerate(puzzle.cars):
        owners[row : row + (1 if horizontal else length), col : col + (length if horizontal else 1)] = car
    board = Chained(lot.words, lot.branching, lot, owners.ravel(), start.copy(), marks, queue)
    return Space(board, start, partial(name_moves, puzzle))


moves_like_its_board(Chained)


@implements(space.is_goal, Chained)
def is_goal(outer: Chained, state: Ints) -> bool:
    return rush.is_goal(outer.board, state)


@implements(space.estimate, Chained)
def chained_blockers(outer: Chained, state: Ints) -> int:
    lot = outer.board
    if rush.is_goal(lot, state):
        return 0
    _note_owners(outer, state)
    for car in range(lot.cars):
        outer.marks[car] = 0
    outer.marks[0] = _FORCED
    end = _force(outer, state, 0, lot.goal, 0)
    head, moves = 0, moves_between(lot, position(state, 0), lot.goal)
    while head < end:
        car, low, high = _ways_out(outer, state, head)
        head += 1
        if low < 0 and high < 0:
            return DEAD_END
        if low < 0 or high < 0:
            end = _force(outer, state, car, max(low, high), end)
    for index in range(end):
        car, low, high = _ways_out(outer, state, index)
        place = position(state, car)
        nearer = low if high < 0 or (low >= 0 and place - low < high - place) else high
        moves += moves_between(lot, place, nearer)
        if min(low, high) >= 0 and _fresh(outer, state, car, low, False) and _fresh(outer, state, car, high, False):
            _fresh(outer, state, car, low, True)
            _fresh(outer, state, car, high, True)
            moves += 1
    return moves


@inline
def _cell(lane: int, place: int) -> int:
    return lane << 4 | place if lane < COLUMNS else place << 4 | lane & 15


@inline
def _note_owners(outer: Chained, state: Ints) -> None:
    """All cars that have moved are lifted before any is put down."""
    lot, noted = outer.board, at(outer.noted, 0)
    for lifting in (True, False):
        for word in range(lot.words):
            moved = nonzero(nibble_bits(state[word]) ^ nibble_bits(noted[word]))
            while moved:
                car, moved = 16 * word + lowest_bit(moved), moved & moved - 1
                first = position(noted if lifting else state, car)
                for place in range(first, first + lot.lengths[car]):
                    outer.owners[_cell(lot.lanes[car], place)] = -1 if lifting else car
    copy(state, noted, lot.words)


@inline
def _way(lot: Lot, state: Ints, car: int, target: int) -> range:
    """The cells of its lane that the car enters on its way to the target."""
    place, length = position(state, car), lot.lengths[car]
    return range(target, place) if target < place else range(place + length, target + length)


@inline
def _force(outer: Chained, state: Ints, car: int, target: int, end: int) -> int:
    """Queue the uncounted cars on this car's way, and return the queue's new length."""
    lot = outer.board
    for cell in _way(lot, state, car, target):
        other = outer.owners[_cell(lot.lanes[car], cell)]
        if other >= 0 and not outer.marks[other]:
            if lot.lanes[other] != lot.lanes[car]:
                low, high = (lot.lanes[car] & 15) - lot.lengths[other], (lot.lanes[car] & 15) + 1
            elif target < position(state, car):
                low, high = target - lot.lengths[other], -1
            else:
                low, high = -1, target + lot.lengths[car]
            outer.marks[other], outer.queue[end] = _FORCED, other << 16 | max(low, -1) + 1 << 8 | high + 1
            end += 1
    return end


@inline
def _ways_out(outer: Chained, state: Ints, index: int) -> tuple[int, int, int]:
    """A queued car and its two targets; -1 for one that an edge or a wall rules out."""
    lot, entry = outer.board, outer.queue[index]
    car, low, high = entry >> 16, (entry >> 8 & 255) - 1, (entry & 255) - 1
    lowest, highest = slide_range(lot.fixed[car], position(state, car), lot.lengths[car])
    return car, low if low >= lowest else -1, high if high <= highest else -1


@inline
def _fresh(outer: Chained, state: Ints, car: int, target: int, claim: bool) -> bool:
    """Whether the way needs a car that no other count could rest on. With `claim`, its cars are then spoken for."""
    found = False
    for cell in _way(outer.board, state, car, target):
        other = outer.owners[_cell(outer.board.lanes[car], cell)]
        if other >= 0 and not outer.marks[other]:
            found, outer.marks[other] = True, _CHOSEN * claim
    return found
