"""Sliding tiles for the compiled searches.

A state has the tile of each cell: four bits each up to 16 cells, else eight. A tile is known by its goal cell, so
the goal is 0, 1, 2, ... whatever the puzzle calls them. A move's code is its index in DIRECTIONS.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Board, Space
from puzzlemill.puzzles.tiles.heuristics import Costs
from puzzlemill.puzzles.tiles.rules import Layout, Tiles
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline, kernel
from puzzlemill.search.machine import at, copy, count_bits, equal, lowest_bit, wrapping_add, wrapping_multiply
from puzzlemill.search.space import Array

DIRECTIONS = "UDLR"
"""A move's opposite is its code ^ 1."""


class Tray(NamedTuple):
    words: int
    branching: int
    rows: int
    cols: int
    bits: int
    blank: int
    """The blank's goal cell, and so its number."""
    conflict: int
    """What each linear conflict adds to the estimate."""
    goal: Array
    neighbours: Array
    """For each cell and direction, the cell there, or -1."""
    terms: Array
    """For each cell and tile, 16 bits each: what the tile adds there; if that is its goal row, the bit of its goal
    column; and if that is its goal column, the bit of its goal row."""
    scratch: Array
    """A word for each cell."""


def prepare(puzzle: Tiles, costs: Costs) -> Space:
    tray = _tray(puzzle.rows, puzzle.cols, puzzle.goal.index(0), costs)
    return Space(
        tray._replace(scratch=np.empty(len(puzzle.tiles), np.int64)),
        pack_tiles(by_goal_cell(puzzle), tray.bits),
        name_moves,
    )


def by_goal_cell(puzzle: Tiles) -> Layout:
    """The start, with each tile, and the blank, named by its goal cell."""
    homes = {tile: cell for cell, tile in enumerate(puzzle.goal)}
    return tuple([homes[tile] for tile in puzzle.tiles])


def name_moves(codes: Iterable[int]) -> list[str]:
    return [DIRECTIONS[code] for code in codes]


def neighbours_of(rows: int, cols: int) -> Array:
    cells = np.pad(np.arange(rows * cols).reshape(rows, cols), 1, constant_values=-1)
    return np.stack([cells[:-2, 1:-1], cells[2:, 1:-1], cells[1:-1, :-2], cells[1:-1, 2:]], axis=-1).ravel()


@lru_cache(maxsize=64)
def _tray(rows: int, cols: int, blank: int, costs: Costs) -> Tray:
    row, col = np.divmod(np.arange(rows * cols), cols)
    distances, conflict = abs(row[:, None] - row) + abs(col[:, None] - col), costs.conflict
    tile_costs = np.round(costs.scale * distances**costs.power).astype(np.int64) * (distances > 0)
    in_row, in_col = (row[:, None] == row).astype(np.int64), (col[:, None] == col).astype(np.int64)
    terms = tile_costs + conflict * (in_row + in_col) | in_row << 16 + col | in_col << 32 + row
    terms[:, blank] = 0
    bits = 4 if rows * cols <= 16 else 8
    goal = pack_tiles(range(rows * cols), bits)
    return Tray(len(goal), 4, rows, cols, bits, blank, conflict, goal, neighbours_of(rows, cols), terms.ravel(), goal)


def pack_tiles(tiles: Iterable[int], bits: int) -> Array:
    fields = [tile << bits * cell for cell, tile in enumerate(tiles)]
    size = (len(fields) * bits + 63) // 64 * 8
    return np.frombuffer(sum(fields).to_bytes(size, "little"), "<i8").astype(np.int64)


@inline
def tile_at(tray: Tray, state: Ints, cell: int) -> int:
    bit = cell * tray.bits
    return state[bit >> 6] >> (bit & 63) & (1 << tray.bits) - 1


@inline
def _flip(tray: Tray, state: Ints, cell: int, change: int) -> None:
    bit = cell * tray.bits
    state[bit >> 6] ^= change << (bit & 63)


@implements(space.niche, Tray)
def blank_cell(tray: Tray, state: Ints) -> int:
    """Finds the first field that is zero after an exclusive or with the blank's number in every field."""
    ones, word = 0x1111111111111111 if tray.bits == 4 else 0x0101010101010101, 0
    while True:
        others = state[word] ^ wrapping_multiply(ones, tray.blank)
        zeros = wrapping_add(others, -ones) & ~others & ones << tray.bits - 1
        if zeros:
            return 64 * word + lowest_bit(zeros) >> lowest_bit(tray.bits)
        word += 1


@implements(space.successors, Tray)
def successors(tray: Tray, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    blank, count = blank_cell(tray, state), 0
    for move in range(4):
        cell = at(tray.neighbours, 4 * blank)[move]
        if cell >= 0 and move != after ^ 1:
            child, change = at(children, count * tray.words), tile_at(tray, state, cell) ^ tray.blank
            copy(state, child, tray.words)
            _flip(tray, child, cell, change)
            _flip(tray, child, blank, change)
            moves[count] = move
            count += 1
    return count


@implements(space.is_goal, Tray)
def is_goal(tray: Tray, state: Ints) -> bool:
    return equal(state, at(tray.goal, 0), tray.words)


@implements(space.estimate, Tray)
def estimate(tray: Tray, state: Ints) -> int:
    """The tiles' costs, plus a conflict for each tile that must leave its goal row or column to let others pass.

    Every tile in a goal line is charged a conflict, and those of the longest run that is in order get it back.
    """
    cells, terms, tails = tray.rows * tray.cols, at(tray.terms, 0), at(tray.scratch, 0)
    total = in_order = cell = 0
    for col in range(tray.cols):
        tails[col] = 0
    for _ in range(tray.rows):
        row_tails = 0
        for col in range(tray.cols):
            term = terms[cell * cells + tile_at(tray, state, cell)]
            total, cell = total + (term & 0xFFFF), cell + 1
            row_tails, tails[col] = extend_run(row_tails, term & 0xFFFF0000), extend_run(tails[col], term & -1 << 32)
        in_order += count_bits(row_tails)
    for col in range(tray.cols):
        in_order += count_bits(tails[col])
    return total - tray.conflict * in_order


@kernel
def estimate_of(tray: Board, state: Array) -> int:
    """For Python to call."""
    return space.estimate(tray, at(state, 0))


@implements(space.gap, Tray)
def manhattan_between(tray: Tray, state: Ints, other: Ints) -> int:
    cells, total = tray.rows * tray.cols, 0
    for cell in range(cells):
        tray.scratch[tile_at(tray, other, cell)] = cell
    for cell in range(cells):
        tile = tile_at(tray, state, cell)
        if tile != tray.blank:
            there = tray.scratch[tile]
            total += abs(cell // tray.cols - there // tray.cols) + abs(cell % tray.cols - there % tray.cols)
    return total


@inline
def extend_run(tails: int, bit: int) -> int:
    """A step of patience sorting on a bit set, whose size is that of the longest increasing run. No bit, no step."""
    above = tails & -bit
    return tails ^ (above & -above) | bit
