"""Shuffled boards for the usual goal. The density is the share of the cells that are shuffled."""

from collections.abc import Sequence

from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.puzzles.tiles.rules import MAX_SIDE, Tiles, named_goals
from puzzlemill.puzzles.tiles.writer import write_grids

_SEARCHED_CELLS = 12
"""On a larger board, the tiles' distances are the only proof of difficulty unless a longest length is asked for."""
_LONGEST_WALK = 100
"""A search would not find the length of a board that is shuffled more."""


class TileMaker(Maker[Tiles]):
    default_size = (4, 4)
    default_density = 1.0
    sides = range(2, MAX_SIDE + 1)
    solver = "astar:heuristic=linear-conflict"

    def draw(self) -> Tiles | None:
        goal = named_goals(self.rows, self.cols)["blank-last"]
        if self.wanted.most:
            steps = self.rng.randint(self.wanted.least, max(self.wanted.least, min(self.wanted.most, _LONGEST_WALK)))
            return self._within_density(self._walked(Tiles.build(self.rows, self.cols, goal), steps))
        return self._shuffled(goal, self.rng.sample(range(len(goal)), self._shuffled_cells))

    def change(self, puzzle: Tiles) -> Tiles | None:
        if self.wanted.most:
            return self._within_density(self._walked(puzzle, self.rng.randint(1, 6)))
        return self._within_density(self._shuffled(puzzle.tiles, self.rng.sample(range(len(puzzle.tiles)), 3)))

    def write(self, puzzles: Sequence[Tiles], names: Sequence[str]) -> str:
        return write_grids(puzzles, names)

    @property
    def is_small(self) -> bool:
        return self.rows * self.cols <= 9

    def known_moves(self, puzzle: Tiles) -> int | None:
        distance = sum(
            abs(cell // self.cols - (tile - 1) // self.cols) + abs(cell % self.cols - (tile - 1) % self.cols)
            for cell, tile in enumerate(puzzle.tiles)
            if tile
        )
        return distance if distance >= self.wanted.least or len(puzzle.tiles) > _SEARCHED_CELLS else None

    @property
    def _shuffled_cells(self) -> int:
        return max(3, round(self.density * self.rows * self.cols))

    def _within_density(self, board: Tiles | None) -> Tiles | None:
        displaced = sum(tile != home for tile, home in zip(board.tiles, board.goal, strict=True)) if board else 0
        return board if displaced <= self._shuffled_cells else None

    def _walked(self, board: Tiles, steps: int) -> Tiles:
        """After random moves, none of which undoes the one before."""
        before = state = board.tiles
        for _ in range(steps):
            neighbours = (board.apply(state, move) for move in board.legal_moves(state))
            before, state = state, self.rng.choice([other for other in neighbours if other != before])
        return Tiles.build(self.rows, self.cols, state)

    def _shuffled(self, layout: Sequence[int], cells: list[int]) -> Tiles | None:
        tiles = list(layout)
        for cell, other in zip(sorted(cells), cells, strict=True):
            tiles[cell] = layout[other]
        board = Tiles.build(self.rows, self.cols, tiles)
        return board if board.parity().solvable else None
