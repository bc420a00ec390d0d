"""Shuffled boards for the usual goal. The density is the share of the cells that are shuffled."""

from collections.abc import Sequence

from puzzlemill.core.puzzle.maker import Maker, Specimen
from puzzlemill.puzzles.tiles.rules import MAX_SIDE, Tiles, named_goals
from puzzlemill.puzzles.tiles.writer import write_grids

_TABLED_CELLS, _TABLED_STATES = 16, 300_000_000
"""Boards of up to so many cells have pattern databases, with which so many states take some seconds."""
_SEARCHED_DISTANCE, _SEARCHED_STATES = 40, 300_000
_LONGEST_WALK = 100
"""A search would not find the length of a board that is shuffled more."""


class TileMaker(Maker[Tiles]):
    default_size = (4, 4)
    default_density = 1.0
    sides = range(2, MAX_SIDE + 1)

    def draw(self) -> Tiles | None:
        goal = named_goals(self.rows, self.cols)["blank-last"]
        if self.wanted.most:
            steps = self.rng.randint(self.wanted.least, max(self.wanted.least, min(self.wanted.most, _LONGEST_WALK)))
            return self._within_density(self._walked(Tiles.build(self.rows, self.cols, goal), steps))
        return self._shuffled(goal, self.rng.sample(range(len(goal)), self._shuffled_cells))

    def change(self, specimen: Specimen[Tiles]) -> Tiles | None:
        puzzle = specimen.puzzle
        if self.wanted.most:
            return self._within_density(self._walked(puzzle, self.rng.randint(1, 6)))
        return self._within_density(self._shuffled(puzzle.tiles, self.rng.sample(range(len(puzzle.tiles)), 3)))

    def write(self, puzzles: Sequence[Tiles], names: Sequence[str]) -> str:
        return write_grids(puzzles, names)

    def measure(self, puzzle: Tiles) -> Specimen[Tiles] | None:
        """Where no search ends quickly, the tiles' distances from their goal cells are a bound."""
        distance = sum(
            abs(cell // self.cols - (tile - 1) // self.cols) + abs(cell % self.cols - (tile - 1) % self.cols)
            for cell, tile in enumerate(puzzle.tiles)
            if tile
        )
        bounded = Specimen(puzzle, distance)
        if distance > (self.wanted.most or distance):
            return bounded
        if len(puzzle.tiles) <= _TABLED_CELLS:
            return self.prove(puzzle, "ida", _TABLED_STATES) or bounded
        if self.wanted.most or distance <= _SEARCHED_DISTANCE:
            return self.prove(puzzle, "astar:heuristic=linear-conflict", _SEARCHED_STATES) or bounded
        return bounded

    def spoil(self, specimen: Specimen[Tiles]) -> Specimen[Tiles] | None:
        """Swapping two tiles changes the parity."""
        one, other = self.rng.sample(range(1, self.rows * self.cols), 2)
        tiles = [{one: other, other: one}.get(tile, tile) for tile in specimen.puzzle.tiles]
        return Specimen(Tiles.build(self.rows, self.cols, tiles), solvable=False)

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
