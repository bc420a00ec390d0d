"""Shuffled boards for the usual goal. The density is the share of the cells that are shuffled."""

from collections.abc import Sequence

from puzzlemill.core.maker import Maker
from puzzlemill.puzzles.tiles.rules import MAX_SIDE, Tiles, named_goals
from puzzlemill.puzzles.tiles.writer import write_grids

_SEARCHED_CELLS = 12
"""On a larger board the tiles' distances are the only proof of difficulty."""


class TileMaker(Maker[Tiles]):
    default_size = (4, 4)
    default_density = 1.0
    sides = range(2, MAX_SIDE + 1)
    solver = "astar:heuristic=manhattan"

    def draw(self) -> Tiles | None:
        goal = named_goals(self.rows, self.cols)["blank-last"]
        return self._shuffled(goal, self.rng.sample(range(len(goal)), self._shuffled_cells))

    def change(self, puzzle: Tiles) -> Tiles | None:
        board = self._shuffled(puzzle.tiles, self.rng.sample(range(len(puzzle.tiles)), 3))
        displaced = sum(tile != home for tile, home in zip(board.tiles, board.goal, strict=True)) if board else 0
        return board if displaced <= self._shuffled_cells else None

    def write(self, puzzles: Sequence[Tiles]) -> str:
        return write_grids(puzzles)

    def known_moves(self, puzzle: Tiles, wanted: int) -> int | None:
        distance = sum(
            abs(cell // self.cols - (tile - 1) // self.cols) + abs(cell % self.cols - (tile - 1) % self.cols)
            for cell, tile in enumerate(puzzle.tiles)
            if tile
        )
        return distance if distance >= wanted or len(puzzle.tiles) > _SEARCHED_CELLS else None

    @property
    def _shuffled_cells(self) -> int:
        return max(3, round(self.density * self.rows * self.cols))

    def _shuffled(self, layout: Sequence[int], cells: list[int]) -> Tiles | None:
        tiles = list(layout)
        for cell, other in zip(sorted(cells), cells, strict=True):
            tiles[cell] = layout[other]
        board = Tiles.build(self.rows, self.cols, tiles)
        return board if board.parity().solvable else None
