"""A stage as arrays, and the geometry of the block on it.

Cells are numbered row by row, with a margin of two void cells so that no move leaves the arrays.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from puzzlemill.puzzles.bloxorz.rules import ACTIONS, FRAGILE, NORMAL, SPLIT, UPRIGHT_SPLIT, Bloxorz, Cell
from puzzlemill.search.jit import inline
from puzzlemill.search.space import Array

CELL_BITS = 18
CELL_MASK = (1 << CELL_BITS) - 1
MARGIN = 2
TOGGLE, OPEN, CLOSE = range(3)


class CellGrid(NamedTuple):
    width: int
    tiles: Array
    """What each cell is whenever it is present."""
    bridges: Array
    """For a cell that can come and go, the bit of a state that is set while it is present; else 0."""
    buttons: Array
    """For each cell, 0 or where its button is in `wiring`."""
    wiring: Array
    """For each button: its kind, how many targets, then each as cell << 2 | action."""


def lay_out(stage: Bloxorz) -> tuple[CellGrid, Array]:
    """The grid and the start. A state has the two cubes' cells, smaller first, then a bit for each bridge."""
    rows, cols = stage.extent
    width, cells = len(cols) + 2 * MARGIN, (len(rows) + 2 * MARGIN) * (len(cols) + 2 * MARGIN)
    origin = (MARGIN - rows.start) * width + MARGIN - cols.start

    def number(cell: Cell) -> int:
        return origin + cell[0] * width + cell[1]

    tiles, bridges, buttons = np.zeros(cells, np.int8), np.zeros(cells, np.int32), np.zeros(cells, np.int32)
    tiles[[origin + row * width + col for row, col in stage.tiles]] = list(stage.tiles.values())
    start = number(stage.cubes[0]) | number(stage.cubes[1]) << CELL_BITS
    for bit, cell in enumerate(sorted(stage.bridges), 2 * CELL_BITS):
        tiles[number(cell)], bridges[number(cell)] = stage.tiles.get(cell, NORMAL), bit
        start |= (cell in stage.tiles) << bit
    wiring = [0]
    for cell, (kind, targets) in stage.buttons.items():
        if targets:
            buttons[number(cell)] = len(wiring)
            wiring += chain((kind, len(targets)), (number(aim) << 2 | ACTIONS.index(act) for aim, act in targets))
    size = (2 * CELL_BITS + len(stage.bridges) + 63) // 64 * 8
    state = np.frombuffer(start.to_bytes(size, "little"), "<i8").astype(np.int64)
    return CellGrid(width, tiles, bridges, buttons, np.array(wiring)), state


@inline
def step_of(grid: CellGrid, direction: int) -> int:
    """Directions are up, down, left, right."""
    return (grid.width if direction < 2 else 1) * (1 if direction & 1 else -1)


@inline
def is_whole(grid: CellGrid, first: int, second: int) -> bool:
    return second - first <= 1 or second - first == grid.width


@inline
def roll(first: int, second: int, step: int) -> tuple[int, int]:
    if first == second:
        return (first + step, first + 2 * step) if step > 0 else (first + 2 * step, first + step)
    if second - first != abs(step):
        return first + step, second + step
    end = second + step if step > 0 else first + step
    return end, end


@inline
def can_rest(grid: CellGrid, first: int, second: int) -> bool:
    """Whether the cubes are supported when every bridge is present."""
    return bool(grid.tiles[first] and grid.tiles[second] and (first != second or grid.tiles[first] != FRAGILE))


@inline
def after_split(grid: CellGrid, first: int, second: int) -> tuple[int, int]:
    """Where the cubes are after the whole block has rolled onto these cells."""
    for cell in (first, second):
        button = grid.buttons[cell]
        kind = grid.wiring[button]
        if kind == SPLIT or (kind == UPRIGHT_SPLIT and first == second):
            one, other = grid.wiring[button + 2] >> 2, grid.wiring[button + 3] >> 2
            return min(one, other), max(one, other)
    return first, second
