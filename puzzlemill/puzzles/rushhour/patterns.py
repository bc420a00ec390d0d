"""A pattern database over a set of cars: the exact distances on the board without the others.

The set starts with the red car and grows by the cars that its own shortest solution would run into, for as long as
all the states of the smaller board can be listed. The estimate is the larger of this and `chains`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker, as_memory_allows
from puzzlemill.puzzles.rushhour import chains
from puzzlemill.puzzles.rushhour.chains import Chained
from puzzlemill.puzzles.rushhour.cluster import cluster_distances
from puzzlemill.puzzles.rushhour.kernel import lay_out, position
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, locate
from puzzlemill.search.space import DEAD_END, Array, moves_like_its_board

_MOST_STATES = 1_000_000
_MOST_CARS = 16
"""So that a state of the smaller board is one word."""
_CARS_A_STEP = 2


class Patterned(NamedTuple):
    words: int
    branching: int
    board: Chained
    cars: Array
    table: Nodes
    """Of the smaller board; a node's depth is its distance from the goal."""
    key: Array
    """Scratch: one word."""


def guided(puzzle: RushHour, tracker: Tracker) -> Space:
    chained, start, name_moves, *_ = chains.guided(puzzle)
    assert isinstance(chained, Chained)
    cars, table = [0], _distances(puzzle, [0], tracker)
    assert table is not None
    with as_memory_allows(tracker):
        while more := _cars_in_the_way(puzzle, cars, table)[: min(_CARS_A_STEP, _MOST_CARS - len(cars))]:
            if (larger := _distances(puzzle, cars + more, tracker)) is None:
                break
            cars, table = cars + more, larger
    board = Patterned(chained.words, chained.branching, chained, np.array(cars), table.nodes, np.empty(1, np.int64))
    return Space(board, start, name_moves)


def _without_others(puzzle: RushHour, cars: list[int]) -> RushHour:
    return replace(puzzle, cars=tuple(puzzle.cars[car] for car in cars))


def _distances(puzzle: RushHour, cars: list[int], tracker: Tracker) -> NodeStore | None:
    return cluster_distances(_without_others(puzzle, cars), tracker, _MOST_STATES)


def _cars_in_the_way(puzzle: RushHour, cars: list[int], table: NodeStore) -> list[int]:
    """The other cars whose starting cells the smaller board's shortest solution sweeps, from its last move back."""
    start = lay_out(_without_others(puzzle, cars))[1][0]
    nodes = np.flatnonzero(table.nodes.states[: len(table)] == start)
    found: list[int] = []
    for code in table.path_to(nodes[0]) if len(nodes) else ():
        row, col, length, horizontal = puzzle.cars[cars[code >> 8]]
        low, high = sorted((code >> 4 & 15, code & 15))
        for cell in range(low, high + length):
            other = puzzle.start[row * puzzle.cols + cell if horizontal else cell * puzzle.cols + col] - 1
            if other >= 0 and other not in cars and other not in found:
                found.append(other)
    return found


moves_like_its_board(Patterned)


@implements(space.is_goal, Patterned)
def is_goal(outer: Patterned, state: Ints) -> bool:
    return space.is_goal(outer.board, state)


@implements(space.estimate, Patterned)
def pattern_distance(outer: Patterned, state: Ints) -> int:
    word = 0
    for index in range(len(outer.cars)):
        word |= position(state, outer.cars[index]) << 4 * index
    key = at(outer.key, 0)
    key[0] = word
    node = locate(outer.table, key, 1, hash_state(key, 1))
    return max(int(outer.table.depths[node]), space.estimate(outer.board, state)) if node >= 0 else DEAD_END
