"""Rush Hour for the compiled searches.

A state has four bits for each car, sixteen cars to a word: the position of its top left cell along its lane.
Lanes 0 to 15 are the rows and 16 to 31 the columns. A move's code is car << 8 | from << 4 | to.

A *view* is a set of cells as each car sees it: for each, a 16-bit mask of its lane. So the moves of a word's sixteen
cars are worked out at once, in one vector.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.puzzles.rushhour.rules import STEPS, RushHour, parse_move
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline, kernel
from puzzlemill.search.machine import at, bit_length, copy, count_bits, lowest_bit
from puzzlemill.search.space import NO_MOVE, Array
from puzzlemill.search.vectors import Vector, loader, nibble_bits, nonzero, store

COLUMNS = 16
"""The lane of the first column."""
_DISTANCES = [f"{(code & 15) - (code >> 4):+d}" for code in range(256)]

load_view = loader(16)
"""The part of a view that belongs to one word."""


class Lot(NamedTuple):
    words: int
    branching: int
    cars: int
    goal: int
    """The red car's position at the exit."""
    stepwise: bool
    """Whether a move is one cell."""
    lanes: Array
    lengths: Array
    footprints: Array
    """For each car and position, a view of the car's cells. No car sees itself."""
    behind: Array
    """For each car and position, a view of the cells of its lane before that position."""
    yielding: Array
    """For each car, a view that is full for the lower cars of other lanes and, if it slides, for itself."""
    fixed: Array
    """A view of the walls, and of what lies beyond the edges."""
    taken: Array
    """Scratch: a view."""


def prepare(puzzle: RushHour) -> Space:
    lot, start = lay_out(puzzle)
    return Space(lot, start, partial(name_moves, puzzle))


def lay_out(puzzle: RushHour) -> tuple[Lot, Array]:
    """The board and the start."""
    count = len(puzzle.cars)
    words = (count + 15) // 16
    lot = Lot(
        words=words,
        branching=count * (max(puzzle.size) - 2) + 1,
        cars=count,
        goal=goal_position(puzzle),
        stepwise=puzzle.metric == STEPS,
        lanes=np.empty(count, np.int64),
        lengths=np.zeros(16 * words, np.int16),
        footprints=np.zeros(16**3 * words**2, np.uint16),
        behind=np.zeros(16**3 * words**2, np.uint16),
        yielding=np.zeros(count * 16 * words, np.uint16),
        fixed=np.empty(16 * words, np.uint16),
        taken=np.empty(16 * words, np.uint16),
    )
    start = np.zeros(words, np.int64)
    _fill(lot, start, *puzzle.size, np.frombuffer(bytes(chain(*puzzle.cars, *puzzle.walls)), np.int8))
    return lot, start


def goal_position(puzzle: RushHour) -> int:
    length = puzzle.cars[0].length
    return {"right": puzzle.cols - length, "down": puzzle.rows - length}.get(puzzle.exit, 0)


def name_moves(puzzle: RushHour, codes: Iterable[int]) -> list[str]:
    names = puzzle.names
    return [names[code >> 8] + _DISTANCES[code & 255] for code in codes]


def move_codes(puzzle: RushHour, moves: Iterable[str]) -> Array:
    """Of moves from the start."""
    places, codes = [car.col if car.horizontal else car.row for car in puzzle.cars], []
    for name, distance in map(parse_move, moves):
        car = puzzle.names.index(name)
        codes.append(car << 8 | places[car] << 4 | places[car] + distance)
        places[car] += distance
    return np.array(codes, np.int16)


def undoing(codes: Array) -> Array:
    """The way back."""
    return (codes & ~255 | (codes & 15) << 4 | codes >> 4 & 15)[::-1]


@kernel
def _fill(lot: Lot, start: Array, rows: int, cols: int, numbers: Array) -> None:
    """`numbers` has the four fields of each `Car`, then the row and column of each wall."""
    for car in range(len(lot.fixed)):
        lot.fixed[car] = -1
    for car in range(lot.cars):
        fields = at(numbers, 4 * car)
        row, col, length, horizontal = fields[0], fields[1], fields[2], fields[3]
        lot.lanes[car], lot.lengths[car] = row if horizontal else COLUMNS + col, length
        start[car >> 4] |= (col if horizontal else row) << 4 * (car & 15)
        lot.fixed[car] = -1 << (cols if horizontal else rows)
        for wall in range(4 * lot.cars, len(numbers), 2):
            lot.fixed[car] |= _seen_from(lot.lanes[car], numbers[wall], 1 << numbers[wall + 1])
    for car in range(lot.cars):
        lane, length = lot.lanes[car], lot.lengths[car]
        for other in range(lot.cars):
            theirs = lot.lanes[other]
            yields = not lot.stepwise if other == car else other < car and theirs != lane
            lot.yielding[car * 16 * lot.words + other] = -yields
            if other == car or not _seen_from(theirs, lane, 0xFFFF):
                continue
            for place in range((cols if lane < COLUMNS else rows) - length + 1):
                entry = _entry(lot, other >> 4, car, place) + (other & 15)
                lot.footprints[entry] = _seen_from(theirs, lane, (1 << length) - 1 << place)
                lot.behind[entry] = _seen_from(theirs, lane, (1 << place) - 1)


@inline
def _seen_from(viewer: int, lane: int, cells: int) -> int:
    """These cells of a lane, as bits of the viewer's lane."""
    if (viewer ^ lane) & COLUMNS:
        return (cells >> (viewer & 15) & 1) << (lane & 15)
    return cells if viewer == lane else 0


@inline
def position(state: Ints, car: int) -> int:
    return state[car >> 4] >> 4 * (car & 15) & 15


@inline
def moves_between(lot: Lot, place: int, target: int) -> int:
    """How many moves a car needs at least from one position to another."""
    return abs(target - place) if lot.stepwise else 1


@inline
def _entry(lot: Lot, word: int, car: int, place: int) -> int:
    """In a table of views by car and position, where the part for a word's cars begins."""
    return ((word * lot.words * 16 + car) * 16 + place) * 16


@inline
def footprint(lot: Lot, word: int, car: int, place: int) -> Vector:
    return load_view(at(lot.footprints, _entry(lot, word, car, place)))


@inline
def survey(lot: Lot, state: Ints, word: int) -> Vector:
    """All that is taken, as this word's cars see it."""
    taken = load_view(at(lot.fixed, 16 * word))
    for others in range(lot.words):
        footprints = at(lot.footprints, _entry(lot, word, 16 * others, 0))
        for car in range(16):
            taken = taken ^ load_view(at(at(footprints, 256 * car), 16 * (state[others] >> 4 * car & 15)))
    return taken


@inline
def slide_range(taken: int, place: int, length: int) -> tuple[int, int]:
    """The lowest and highest position that a car can reach; bit i of `taken` is set if cell i of its lane is."""
    return bit_length(taken & (1 << place) - 1), place + lowest_bit((taken | 1 << 16) >> place + length)


@inline
def _reachable(taken: Vector, here: Vector, lengths: Vector) -> Vector:
    """The positions that each car can move to, as bits."""
    ahead, blocked = (taken ^ -1) >> (lengths - 1 & 15), taken & here - 1
    blocked = blocked | blocked >> 1
    blocked = blocked | blocked >> 2
    blocked = blocked | blocked >> 4
    blocked = blocked | blocked >> 8
    return here - 1 ^ blocked | ahead & (ahead + here + here ^ -1)


@inline
def _targets(lot: Lot, state: Ints, after: int, word: int) -> Vector:
    """Where this word's cars may go.

    No car slides twice in a row. Of two moves in different lanes whose sweeps don't touch, the lower car's is first.
    """
    taken, here = survey(lot, state, word), nibble_bits(state[word])
    lengths = load_view(at(lot.lengths, 16 * word))
    targets = _reachable(taken, here, lengths)
    if after == NO_MOVE:
        return targets
    last, low, high = after >> 8, min(after >> 4 & 15, after & 15), max(after >> 4 & 15, after & 15)
    behind = at(lot.behind, _entry(lot, word, last, 0))
    swept = load_view(at(behind, 16 * high)) ^ load_view(at(behind, 16 * low)) | footprint(lot, word, last, high)
    yielding = load_view(at(lot.yielding, (last * lot.words + word) * 16))
    return targets ^ _reachable(taken | swept, here, lengths) & yielding


@implements(space.successors, Lot)
def successors(lot: Lot, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    left, count = at(lot.taken, 0), 0
    for word in range(lot.words):
        targets = _targets(lot, state, after, word)
        if lot.stepwise:
            here = nibble_bits(state[word])
            targets = targets & (here + here | here >> 1)
        store(left, targets)
        movers = nonzero(targets)
        while movers:
            car, child = lowest_bit(movers), at(children, count * lot.words)
            place, target = state[word] >> 4 * car & 15, lowest_bit(left[car])
            copy(state, child, lot.words)
            child[word] = state[word] ^ (place ^ target) << 4 * car
            moves[count] = 16 * word + car << 8 | place << 4 | target
            count += 1
            left[car] ^= 1 << target
            movers ^= (left[car] == 0) << car
    return count


@implements(space.is_goal, Lot)
def is_goal(lot: Lot, state: Ints) -> bool:
    return state[0] & 15 == lot.goal


@implements(space.estimate, Lot)
def blocking_cars(lot: Lot, state: Ints) -> int:
    """The red car's own moves, and one for each car between it and the exit."""
    place = state[0] & 15
    if place == lot.goal:
        return 0
    taken = 0
    for car in range(1, lot.cars):
        taken |= at(lot.footprints, _entry(lot, 0, car, position(state, car)))[0]
    way_out = (1 << max(place, lot.goal) + lot.lengths[0]) - (1 << min(place, lot.goal))
    return moves_between(lot, place, lot.goal) + count_bits(taken & way_out)


@implements(space.gap, Lot)
def displaced_cars(lot: Lot, state: Ints, other: Ints) -> int:
    count = 0
    if lot.stepwise:
        for car in range(lot.cars):
            count += abs(position(state, car) - position(other, car))
        return count
    for word in range(lot.words):
        differing = state[word] ^ other[word]
        differing |= differing >> 2
        count += count_bits((differing | differing >> 1) & 0x1111111111111111)
    return count


@implements(space.niche, Lot)
def red_position(lot: Lot, state: Ints) -> int:
    return state[0] & 15
