"""Rush Hour for the compiled searches.

A state has four bits for each car, sixteen cars to a word: the position of its top left cell along its lane.
Lanes 0 to 15 are the rows and 16 to 31 the columns. A move's code is car << 8 | from << 4 | to.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from puzzlemill.core.space import Space
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline, kernel
from puzzlemill.search.machine import at, bit_length, copy, count_bits, load_line, lowest_bit, store_line, xor_lines
from puzzlemill.search.space import Array

COLUMNS = 16
"""The lane of the first column."""
_DISTANCES = [f"{(code & 15) - (code >> 4):+d}" for code in range(256)]


class Lot(NamedTuple):
    words: int
    branching: int
    cars: int
    goal: int
    """The red car's position at the exit."""
    lanes: Array
    lengths: Array
    footprints: Array
    """For each car and position, 32 16-bit masks: the cells that the car takes in each lane."""
    fixed: Array
    """The same for the walls, and for what lies beyond the edges."""
    taken: Array
    """Scratch: the same for everything in the state at hand."""
    movers: Array
    """Scratch: for each car that can move, the bits of its targets << 16 | the code of its move to position 0."""


def prepare(puzzle: RushHour) -> Space:
    lot, start = lay_out(puzzle)
    return Space(lot, start, partial(name_moves, puzzle))


def lay_out(puzzle: RushHour) -> tuple[Lot, Array]:
    """The board and the start."""
    count = len(puzzle.cars)
    lot = Lot(
        words=(count + 15) // 16,
        branching=count * (max(puzzle.size) - 2) + 1,
        cars=count,
        goal=goal_position(puzzle),
        lanes=np.empty(count, np.int64),
        lengths=np.empty(count, np.int64),
        footprints=np.zeros(count * 16 * 32, np.uint16),
        fixed=np.empty(32, np.uint16),
        taken=np.empty(32, np.uint16),
        movers=np.empty(count, np.int64),
    )
    start = np.zeros(lot.words, np.int64)
    _fill(lot, start, *puzzle.size, np.fromiter(chain(*puzzle.cars, *puzzle.walls), np.int64))
    return lot, start


def goal_position(puzzle: RushHour) -> int:
    length = puzzle.cars[0].length
    return {"right": puzzle.cols - length, "down": puzzle.rows - length}.get(puzzle.exit, 0)


def name_moves(puzzle: RushHour, codes: Iterable[int]) -> list[str]:
    names = puzzle.names
    return [names[code >> 8] + _DISTANCES[code & 255] for code in codes]


@kernel
def _fill(lot: Lot, start: Array, rows: int, cols: int, numbers: Array) -> None:
    """`numbers` has the four fields of each `Car`, then the row and column of each wall."""
    for lane in range(32):
        lot.fixed[lane] = -1 << (cols if lane < COLUMNS else rows)
    for wall in range(4 * lot.cars, len(numbers), 2):
        _take(at(lot.fixed, 0), numbers[wall], numbers[wall + 1])
    for car in range(lot.cars):
        fields = at(numbers, 4 * car)
        row, col, length, horizontal = fields[0], fields[1], fields[2], fields[3]
        lot.lanes[car], lot.lengths[car] = row if horizontal else COLUMNS + col, length
        start[car >> 4] |= (col if horizontal else row) << 4 * (car & 15)
        for place in range((cols if horizontal else rows) - length + 1):
            for cell in range(place, place + length):
                _take(footprint(lot, car, place), lot.lanes[car], cell)


@inline
def _take(masks: Ints, lane: int, cell: int) -> None:
    masks[lane] |= 1 << cell
    masks[crossing(lane, cell)] |= 1 << (lane & 15)


@inline
def crossing(lane: int, cell: int) -> int:
    """The other lane through this cell of the lane."""
    return (lane & COLUMNS ^ COLUMNS) + cell


@inline
def position(state: Ints, car: int) -> int:
    return state[car >> 4] >> 4 * (car & 15) & 15


@inline
def footprint(lot: Lot, car: int, place: int) -> Ints:
    return at(lot.footprints, (car * 16 + place) * 32)


@inline
def survey(lot: Lot, state: Ints) -> Ints:
    """The taken cells of each lane."""
    taken = load_line(lot.fixed, 0)
    for car in range(lot.cars):
        taken = xor_lines(taken, load_line(footprint(lot, car, position(state, car)), 0))
    store_line(lot.taken, 0, taken)
    return at(lot.taken, 0)


@inline
def slide_range(taken: int, place: int, length: int) -> tuple[int, int]:
    """The lowest and highest position that a car can reach; bit i of `taken` is set if cell i of its lane is."""
    return bit_length(taken & (1 << place) - 1), place + lowest_bit((taken | 1 << 16) >> place + length)


@inline
def _reachable(taken: int, place: int, length: int) -> int:
    """The positions that a car can move to, as bits."""
    low, high = slide_range(taken, place, length)
    return (2 << high) - (1 << low) ^ 1 << place


@inline
def _note_movers(lot: Lot, state: Ints, after: int) -> int:
    """Fill `lot.movers` and return how many there are. No branch here depends on the board: it would be mispredicted.

    No car moves twice in a row, and of two moves whose sweeps don't touch, the lower car's comes first.
    """
    taken, lanes, lengths, movers = survey(lot, state), at(lot.lanes, 0), at(lot.lengths, 0), at(lot.movers, 0)
    last, count = after >> 8, 0
    if last > 0:
        came, went, last_lane = after >> 4 & 15, after & 15, lanes[last]
        crossed = (1 << max(came, went) + lengths[last]) - (1 << min(came, went)) << crossing(last_lane, 0)
        meeting = last_lane & 15
        for car in range(last):
            lane, place = lanes[car], position(state, car)
            across = (2 << meeting) - 1 & -(meeting < place) | -2 << meeting >> lengths[car] & -(meeting > place)
            touching = across & -(crossed >> lane & 1) | -(lane == last_lane)
            targets = _reachable(taken[lane], place, lengths[car]) & touching
            movers[count] = targets << 16 | car << 8 | place << 4
            count += targets != 0
    for car in range(last + 1, lot.cars):
        place = position(state, car)
        targets = _reachable(taken[lanes[car]], place, lengths[car])
        movers[count] = targets << 16 | car << 8 | place << 4
        count += targets != 0
    return count


@implements(space.successors, Lot)
def successors(lot: Lot, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    cars, movers, done, count = _note_movers(lot, state, after), at(lot.movers, 0), 0, 0
    while done < cars:
        mover = movers[done]
        move, child = mover & 0xFFFF | lowest_bit(mover >> 16), at(children, count * lot.words)
        copy(state, child, lot.words)
        child[move >> 12] ^= ((move ^ move >> 4) & 15) << 4 * (move >> 8 & 15)
        moves[count] = move
        count += 1
        movers[done] = mover ^ 1 << 16 + (move & 15)
        done += movers[done] >> 16 == 0
    return count


@implements(space.is_goal, Lot)
def is_goal(lot: Lot, state: Ints) -> bool:
    return state[0] & 15 == lot.goal


@implements(space.estimate, Lot)
def blocking_cars(lot: Lot, state: Ints) -> int:
    """One move for the red car, and one for each car between it and the exit."""
    place, lane = state[0] & 15, lot.lanes[0]
    if place == lot.goal:
        return 0
    taken = 0
    for car in range(1, lot.cars):
        taken |= footprint(lot, car, position(state, car))[lane]
    way_out = (1 << max(place, lot.goal) + lot.lengths[0]) - (1 << min(place, lot.goal))
    return 1 + count_bits(taken & way_out)


@implements(space.gap, Lot)
def displaced_cars(lot: Lot, state: Ints, other: Ints) -> int:
    count = 0
    for word in range(lot.words):
        differing = state[word] ^ other[word]
        differing |= differing >> 2
        count += count_bits((differing | differing >> 1) & 0x1111111111111111)
    return count


@implements(space.niche, Lot)
def red_position(lot: Lot, state: Ints) -> int:
    return state[0] & 15
