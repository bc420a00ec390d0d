"""Between the kernel's states of sliding tiles and the ones that users' heuristics see."""

from typing import NamedTuple, Self

import numpy as np

from puzzlemill.puzzles.tiles.kernel import Tray, pack_tiles, tile_at
from puzzlemill.puzzles.tiles.rules import Layout, Tiles
from puzzlemill.search.callback_space import unpack
from puzzlemill.search.jit import Ints, implements
from puzzlemill.search.machine import at
from puzzlemill.search.space import Array


class TileCodec(NamedTuple):
    board: Tray
    names: Array
    """What the puzzle calls the tile of each goal cell."""

    @classmethod
    def of(cls, puzzle: Tiles, board: Tray) -> Self:
        return cls(board, np.array(puzzle.goal, np.int64))

    def pack(self, puzzle: Tiles, state: Layout) -> Array:
        if sorted(state) != sorted(puzzle.goal):
            raise ValueError("it does not have each tile once")
        return pack_tiles(map(puzzle.goal.index, state), self.board.bits)


@implements(unpack, TileCodec)
def _unpack(codec: TileCodec, state: Ints, numbers: Ints) -> None:
    for cell in range(len(codec.names)):
        numbers[cell] = at(codec.names, 0)[tile_at(codec.board, state, cell)]
