"""Between the kernel's states of Bloxorz and the ones that users' heuristics see."""

from typing import NamedTuple, Self

import numpy as np

from puzzlemill.puzzles.bloxorz.grid import CELL_BITS, CELL_MASK, MARGIN
from puzzlemill.puzzles.bloxorz.kernel import Stage
from puzzlemill.puzzles.bloxorz.rules import Bloxorz, Position
from puzzlemill.search.callback_space import unpack
from puzzlemill.search.jit import Ints, implements
from puzzlemill.search.space import Array


class StageCodec(NamedTuple):
    board: Stage
    bridges: int

    @classmethod
    def of(cls, puzzle: Bloxorz, board: Stage) -> Self:
        return cls(board, len(puzzle.bridges))

    def pack(self, puzzle: Bloxorz, state: Position) -> Array:
        """The bridges are left out, since no built-in heuristic looks at them."""
        (rows, cols), cubes = puzzle.extent, sorted([state.first, state.second])
        if not all(cell in puzzle.tiles or cell in puzzle.bridges for cell in cubes):
            raise ValueError("a cube has no tile under it")
        width, packed = self.board.grid.width, np.zeros(self.board.words, np.int64)
        first, second = ((rows.index(row) + MARGIN) * width + cols.index(col) + MARGIN for row, col in cubes)
        packed[0] = first | second << CELL_BITS
        return packed


@implements(unpack, StageCodec)
def _unpack(codec: StageCodec, state: Ints, numbers: Ints) -> None:
    for cube in range(2):
        row, col = divmod(state[0] >> cube * CELL_BITS & CELL_MASK, codec.board.grid.width)
        numbers[2 * cube], numbers[2 * cube + 1] = row - MARGIN, col - MARGIN
    for bridge in range(codec.bridges):
        bit = 2 * CELL_BITS + bridge
        numbers[4 + bridge] = state[bit >> 6] >> (bit & 63) & 1
