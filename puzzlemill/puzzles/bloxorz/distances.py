"""The relaxed-board distance: exact, if every bridge were present and only the split buttons worked."""

from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.bloxorz.grid import (
    CELL_BITS,
    CELL_MASK,
    CellGrid,
    after_split,
    can_rest,
    is_whole,
    roll,
    step_of,
)
from puzzlemill.puzzles.bloxorz.rules import GOAL, SPLIT, Bloxorz
from puzzlemill.search.jit import inline, kernel
from puzzlemill.search.space import DEAD_END, Array, allocate

_MOST_PAIRED_TILES = 2000
"""On a larger stage, all positions of loose cubes count as one: weaker, but not quadratic."""


class Distances(NamedTuple):
    ranks: Array
    """For each cell that can be present, how many such cells come before it."""
    loose: int
    """Where the positions of loose cubes begin in `moves`. Before it are three positions of the block on each tile."""
    paired: bool
    """Whether each position of loose cubes has an entry of its own."""
    moves: Array


def measure(stage: Bloxorz, grid: CellGrid, tracker: Tracker, *, wanted: bool) -> Distances:
    """The distance from every position to the goal; 0 everywhere if it is not wanted."""
    ranks = (grid.tiles != 0).cumsum() - 1
    count = ranks.item(-1) + 1
    if not wanted:
        return Distances(ranks, 3 * count, False, allocate(tracker, 3 * count + 1, np.int32, zeroed=True))
    splits = not stage.start.whole or any(button.kind >= SPLIT for button in stage.buttons.values())
    paired = splits and count <= _MOST_PAIRED_TILES
    size = 3 * count + (count * (count - 1) // 2 if paired else 1)
    distances = Distances(ranks, 3 * count, paired, allocate(tracker, size, np.int32))
    distances.moves.fill(DEAD_END)
    scratch = allocate(tracker, 2 * size + 6 * len(ranks), zeroed=True)
    _search_back(grid, distances, scratch[:size], scratch[size : 2 * size], scratch[2 * size :])
    return distances


@inline
def entry(grid: CellGrid, distances: Distances, first: int, second: int) -> int:
    low = int(distances.ranks[first])
    if is_whole(grid, first, second):
        return 3 * low + min(second - first, 2)
    high = int(distances.ranks[second])
    return distances.loose + (high * (high - 1) // 2 + low if distances.paired else 0)


@kernel
def _search_back(grid: CellGrid, distances: Distances, queue: Array, arrivals: Array, links: Array) -> None:
    """Breadth-first search from the goals, against the direction of the moves."""
    _link_arrivals(grid, distances, arrivals, links)
    head = end = 0
    for cell in range(len(grid.tiles)):
        if grid.tiles[cell] == GOAL:
            end = _reach(grid, distances, queue, end, cell, cell, 0)
    while head < end:
        first, second = queue[head] & CELL_MASK, queue[head] >> CELL_BITS
        head += 1
        here = entry(grid, distances, first, second)
        moves, link = distances.moves[here] + 1, arrivals[here]
        while link:
            for direction in range(4):
                one, other = roll(links[link] & CELL_MASK, links[link] >> CELL_BITS, step_of(grid, direction))
                end = _reach(grid, distances, queue, end, one, other, moves)
            link = links[link + 1]
        for move in range(8):
            one = (first if move < 4 else second) + step_of(grid, move & 3)
            other = second if move < 4 else first
            if not is_whole(grid, min(one, other), max(one, other)):
                end = _reach(grid, distances, queue, end, min(one, other), max(one, other), moves)


@inline
def _link_arrivals(grid: CellGrid, distances: Distances, arrivals: Array, links: Array) -> None:
    """For each position, make a linked list of the places that the block rolls onto to end up there."""
    link = 2
    for first in range(len(grid.tiles) - grid.width):
        for second in (first, first + 1, first + grid.width):
            if can_rest(grid, first, second):
                one, other = after_split(grid, first, second)
                if can_rest(grid, one, other):
                    here = entry(grid, distances, one, other)
                    links[link], links[link + 1], arrivals[here] = first | second << CELL_BITS, arrivals[here], link
                    link += 2


@inline
def _reach(grid: CellGrid, distances: Distances, queue: Array, end: int, first: int, second: int, moves: int) -> int:
    if not can_rest(grid, first, second):
        return end
    here = entry(grid, distances, first, second)
    if distances.moves[here] != DEAD_END:
        return end
    distances.moves[here], queue[end] = moves, first | second << CELL_BITS
    return end + 1
