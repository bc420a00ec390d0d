"""Stages with fragile tiles and a few bridges. The density is the share of the cells that have a tile."""

from collections.abc import Sequence

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.maker import Maker, Specimen
from puzzlemill.puzzles.bloxorz.rules import (
    FRAGILE,
    GOAL,
    HEAVY,
    LIGHT,
    MAX_SIDE,
    NORMAL,
    STEPS,
    Bloxorz,
    Button,
    Cell,
    Position,
    Target,
    arrival,
)
from puzzlemill.puzzles.bloxorz.writer import write_testcases

_FRAGILE_SHARE = 0.15
_MOST_BRIDGES = 2
_ROLLS_A_CELL = 30


class StageMaker(Maker[Bloxorz]):
    default_size = (6, 10)
    default_density = 0.6
    sides = range(3, MAX_SIDE + 1)
    fewest_moves = 2

    def draw(self) -> Bloxorz | None:
        """The cells that a block rolls over, with the goal on one where it stood."""
        start = self._any_cell()
        floor, stood = self._roll_from(start)
        if not (goals := sorted(stood - {start})):
            return None
        tiles = {cell: FRAGILE if self.rng.random() < _FRAGILE_SHARE else NORMAL for cell in sorted(floor - stood)}
        tiles |= dict.fromkeys(stood, NORMAL) | {self.rng.choice(goals): GOAL}
        self._reach_the_edges(tiles)
        plain = sorted(cell for cell, tile in tiles.items() if tile == NORMAL and cell != start)
        buttons = {}
        for _ in range(min(self.rng.randint(0, _MOST_BRIDGES), len(plain) // 8)):
            button, bridge = (plain.pop(self.rng.randrange(len(plain))) for _ in range(2))
            buttons[button] = Button(self.rng.choice([LIGHT, HEAVY]), (Target(bridge),))
            del tiles[bridge]
        return self._stage(tiles, start, buttons)

    def change(self, specimen: Specimen[Bloxorz]) -> Bloxorz | None:
        """Move the start, or swap what two cells hold."""
        puzzle = specimen.puzzle
        tiles, start = dict(puzzle.tiles), puzzle.cubes[0]
        one, other = self.rng.choice(list(tiles)), self._any_cell()
        if self.rng.random() < 0.1:
            start = one
        elif {one, other} & {*puzzle.buttons, *puzzle.bridges}:
            return None
        else:
            tiles[one], tiles[other] = tiles.get(other, 0), tiles[one]
        return self._stage(tiles, start, dict(puzzle.buttons))

    def write(self, puzzles: Sequence[Bloxorz], names: Sequence[str]) -> str:
        return write_testcases(puzzles, names)

    def _any_cell(self) -> Cell:
        return self.rng.randrange(self.rows), self.rng.randrange(self.cols)

    def _roll_from(self, start: Cell) -> tuple[set[Cell], set[Cell]]:
        """The cells touched, and those stood on. Each roll goes on from the last, or now and then an earlier one."""
        floor, stood, states = {start}, {start}, [Position(start, start)]
        for _ in range(_ROLLS_A_CELL * self.rows * self.cols):
            if len(floor) >= self.density * self.rows * self.cols:
                break
            state = self.rng.choice(states) if self.rng.random() < 0.02 else states[-1]
            moved, cells = arrival(state, self.rng.choice(list(STEPS)))
            if all(0 <= row < self.rows and 0 <= col < self.cols for row, col in cells):
                floor.update(cells)
                stood.update(cells if moved.upright else ())
                states.append(moved)
        return floor, stood

    def _reach_the_edges(self, tiles: dict[Cell, int]) -> None:
        """Lay a straight run of tiles to each edge that none touches, so that the stage has its full size."""
        for down, across in STEPS.values():
            row, col = max(sorted(tiles), key=lambda cell: cell[0] * down + cell[1] * across)
            while 0 <= (row := row + down) < self.rows and 0 <= (col := col + across) < self.cols:
                tiles[row, col] = NORMAL

    def _stage(self, tiles: dict[Cell, int], start: Cell, buttons: dict[Cell, Button]) -> Bloxorz | None:
        try:
            stage = Bloxorz.build(tiles, (start, start), buttons)
        except InvalidPuzzleError:
            return None
        return stage if stage.size == (self.rows, self.cols) else None
