"""The rules of sliding tiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

from puzzlemill.core.errors import IllegalMoveError, InvalidPuzzleError
from puzzlemill.core.puzzle.rules import Rules

MAX_SIDE = 16
STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

Layout = tuple[int, ...]
"""The tile in each cell, row by row; 0 is the blank."""


@cache
def named_goals(rows: int, cols: int) -> dict[str, Layout]:
    """The goals that have a name."""
    count = rows * cols
    spiral: list[int] = []
    rest = [list(range(row * cols, (row + 1) * cols)) for row in range(rows)]
    while rest:
        spiral += rest[0]
        rest = [list(column) for column in zip(*rest[1:], strict=True)][::-1]
    snail = tuple((spiral.index(cell) + 1) % count for cell in range(count))
    return {"blank-last": (*range(1, count), 0), "blank-first": tuple(range(count)), "snail": snail}


class Parity(NamedTuple):
    """The solvability test. Tiles are ranked by their goal cell, so for the usual goal the blank is the highest."""

    smaller_after: dict[int, int]
    """For each tile, in the goal's order, how many tiles of a lower rank come after it."""
    x: int
    """1 if the blank is an odd distance from its goal cell."""

    @property
    def solvable(self) -> bool:
        return (sum(self.smaller_after.values()) + self.x) % 2 == 0


@dataclass(frozen=True, kw_only=True)
class Tiles(Rules[Layout]):
    """A board and its goal, made by `build`. A move is the direction in which the blank goes."""

    family = "tiles"

    rows: int
    cols: int
    tiles: Layout
    goal: Layout

    @classmethod
    def build(cls, rows: int, cols: int, tiles: Sequence[int], goal: str | Sequence[int] = "blank-last") -> Self:
        """A checked board. The `part` of an `InvalidPuzzleError` is the index of the cell at fault."""
        if not (2 <= rows <= MAX_SIDE and 2 <= cols <= MAX_SIDE):
            raise InvalidPuzzleError(f"the board is {rows}x{cols}; boards go from 2x2 to {MAX_SIDE}x{MAX_SIDE}")
        _check_layout(tiles, rows, cols)
        if isinstance(goal, str):
            if goal not in named_goals(rows, cols):
                raise InvalidPuzzleError(f"no goal is named {goal}; use {', '.join(named_goals(rows, cols))}")
            goal = named_goals(rows, cols)[goal]
        elif sorted(goal) != sorted(tiles):
            raise InvalidPuzzleError(f"the goal does not have the tiles of this {rows}x{cols} board")
        return cls(rows=rows, cols=cols, tiles=tuple(tiles), goal=tuple(goal))

    @property
    def start(self) -> Layout:
        return self.tiles

    def legal_moves(self, state: Layout) -> list[str]:
        row, col = divmod(state.index(0), self.cols)
        return [move for move, (down, across) in STEPS.items() if self._has(row + down, col + across)]

    def apply(self, state: Layout, move: str) -> Layout:
        if move not in STEPS:
            raise IllegalMoveError("a move is U, D, L or R")
        down, across = STEPS[move]
        blank = state.index(0)
        if not self._has(blank // self.cols + down, blank % self.cols + across):
            raise IllegalMoveError("the blank would leave the board")
        cells, other = list(state), blank + down * self.cols + across
        cells[blank], cells[other] = cells[other], 0
        return tuple(cells)

    def is_goal(self, state: Layout) -> bool:
        return state == self.goal

    def parity(self, goal: Layout | None = None) -> Parity:
        """The solvability test for this puzzle's goal, or for another."""
        goal = goal or self.goal
        counts, later = {}, list(self.tiles)
        for tile in reversed(goal):
            place = later.index(tile)
            del later[place]
            counts[tile] = len(later) - place
        distance = sum(divmod(self.tiles.index(0), self.cols)) + sum(divmod(goal.index(0), self.cols))
        return Parity({tile: counts[tile] for tile in goal}, distance % 2)

    def obstacle(self) -> str | None:
        if self.parity().solvable:
            return None
        others = [name for name, goal in named_goals(self.rows, self.cols).items() if self.parity(goal).solvable]
        hint = "; it can reach " + " or ".join(f"--goal {name}" for name in others) if others else ""
        return f"unsolvable for the goal {self.goal_name}{hint}"

    def sketch(self, state: Layout) -> str:
        width = len(str(len(state) - 1))
        return "\n".join(" ".join(str(tile or ".").rjust(width) for tile in row) for row in self.rows_of(state))

    def rows_of(self, state: Layout) -> list[Layout]:
        """The state as a grid."""
        return [state[first : first + self.cols] for first in range(0, len(state), self.cols)]

    @property
    def size(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def goal_name(self) -> str:
        for name, goal in named_goals(self.rows, self.cols).items():
            if goal == self.goal:
                return name
        return "/".join(" ".join(map(str, row)) for row in self.rows_of(self.goal))

    def encode(self) -> str:
        """`4x4 TILES GOAL`, with two hex digits for a tile."""
        return f"{self.rows}x{self.cols} {bytes(self.tiles).hex()} {bytes(self.goal).hex()}"

    @classmethod
    def decode(cls, content: str, labels: str = "") -> Self:
        size, tiles, goal = content.split()
        rows, cols = size.split("x")
        return cls(rows=int(rows), cols=int(cols), tiles=tuple(bytes.fromhex(tiles)), goal=tuple(bytes.fromhex(goal)))

    def _has(self, row: int, col: int) -> bool:
        return 0 <= row < self.rows and 0 <= col < self.cols


def _check_layout(tiles: Sequence[int], rows: int, cols: int) -> None:
    count = rows * cols
    if len(tiles) != count:
        raise InvalidPuzzleError(f"a {rows}x{cols} board has {count} cells, not {len(tiles)}")
    seen = set()
    for cell, tile in enumerate(tiles):
        if not 0 <= tile < count:
            raise InvalidPuzzleError(f"tile {tile} is not one of 1 to {count - 1}", cell)
        if tile in seen:
            missing = min(set(range(count)) - set(tiles))
            twice, absent = (f"tile {number}" if number else "the blank" for number in (tile, missing))
            raise InvalidPuzzleError(f"{twice} appears twice, and {absent} is missing", cell)
        seen.add(tile)
