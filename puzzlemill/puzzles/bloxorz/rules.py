"""The rules of Bloxorz."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from puzzlemill.core.errors import IllegalMoveError, InvalidPuzzleError
from puzzlemill.core.puzzle.rules import Rules

MAX_SIDE = 500
VOID, FRAGILE, NORMAL, GOAL = range(4)
LIGHT, HEAVY, SPLIT, UPRIGHT_SPLIT = range(1, 5)
ACTIONS = ("toggle", "open", "close")
STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
MOVES = (*STEPS, *(cube + step for cube in "12" for step in STEPS))

Cell = tuple[int, int]
"""Row and column, as the source numbers them."""


class Target(NamedTuple):
    cell: Cell
    action: str = "toggle"


class Button(NamedTuple):
    kind: int
    targets: tuple[Target, ...]


class Position(NamedTuple):
    """The two cubes, smaller cell first, and the cells that are present or absent contrary to the start."""

    first: Cell
    second: Cell
    flipped: frozenset[Cell] = frozenset()

    @property
    def upright(self) -> bool:
        return self.first == self.second

    @property
    def whole(self) -> bool:
        return abs(self.first[0] - self.second[0]) + abs(self.first[1] - self.second[1]) <= 1


@dataclass(frozen=True, kw_only=True)
class Bloxorz(Rules[Position]):
    """A stage, made by `build`."""

    family = "bloxorz"

    tiles: Mapping[Cell, int]
    """The cells that are not void at the start."""
    cubes: tuple[Cell, Cell]
    buttons: Mapping[Cell, Button]

    def __hash__(self) -> int:
        return hash(self.encode())

    @classmethod
    def build(
        cls, tiles: Mapping[Cell, int], cubes: tuple[Cell, Cell], buttons: Mapping[Cell, Button] | None = None
    ) -> Self:
        """A checked stage. The `part` of an `InvalidPuzzleError` is ("tile", cell), ("button", cell) or "start"."""
        for cell, tile in tiles.items():
            if tile not in (VOID, FRAGILE, NORMAL, GOAL):
                raise InvalidPuzzleError(f"the tile at {cell} is {tile}; tiles go from 0 to 3", ("tile", cell))
        for cell, button in (buttons or {}).items():
            _check_button(cell, button)
        stage = cls(
            tiles={cell: tile for cell, tile in sorted(tiles.items()) if tile},
            cubes=(min(cubes), max(cubes)),
            buttons=dict(sorted((buttons or {}).items())),
        )
        if GOAL not in stage.tiles.values():
            raise InvalidPuzzleError("there is no goal tile")
        if max(stage.size) > MAX_SIDE:
            raise InvalidPuzzleError(
                "the stage is {}x{}; the limit is {limit}x{limit}".format(*stage.size, limit=MAX_SIDE)
            )
        try:
            stage._check_support(stage.start)
        except IllegalMoveError as error:
            raise InvalidPuzzleError(f"at the start, {error}", "start") from None
        return stage

    @property
    def start(self) -> Position:
        return Position(*self.cubes)

    def tile_at(self, state: Position, cell: Cell) -> int:
        """What the cell is in this state."""
        tile = self.tiles.get(cell, VOID)
        if cell in state.flipped:
            return VOID if tile else NORMAL
        return tile

    def legal_moves(self, state: Position) -> list[str]:
        moves = []
        for move in MOVES[:4] if state.whole else MOVES[4:]:
            with suppress(IllegalMoveError):
                self.apply(state, move)
                moves.append(move)
        return moves

    def apply(self, state: Position, move: str) -> Position:
        return self.phases(state, move)[-1]

    def phases(self, state: Position, move: str) -> list[Position]:
        """Where the cubes arrive and, if a split button fires, where it puts them."""
        if move not in MOVES:
            raise IllegalMoveError("a move is U, D, L or R, with 1 or 2 in front for a loose cube")
        if state.whole != (move in STEPS):
            raise IllegalMoveError("the block is whole" if state.whole else "the block is split: name cube 1 or 2")
        moved, arrivals = arrival(state, move)
        self._check_support(moved)

        pressed = [self.buttons[cell] for cell in arrivals if cell in self.buttons]
        if not pressed:
            return [moved]
        for kind, targets in pressed:
            if kind == LIGHT or (kind == HEAVY and moved.upright):
                moved = self._switch(moved, targets)
        phases = [moved]
        for kind, targets in pressed:
            if state.whole and targets and (kind == SPLIT or (kind == UPRIGHT_SPLIT and moved.upright)):
                first, second = sorted(target.cell for target in targets)
                phases.append(Position(first, second, moved.flipped))
                break
        self._check_support(phases[-1])
        return phases

    def is_goal(self, state: Position) -> bool:
        return state.upright and self.tile_at(state, state.first) == GOAL

    def sketch(self, state: Position) -> str:
        """`B` block, `G` goal, `#` tile, `=` fragile, `.` absent bridge; buttons: `o` light, `x` heavy, `@` split."""
        bridges = self.bridges

        def symbol(cell: Cell) -> str:
            tile = self.tile_at(state, cell)
            if cell in (state.first, state.second):
                return "B"
            if tile in (FRAGILE, NORMAL) and cell in self.buttons:
                return " ox@@"[self.buttons[cell].kind]
            return "." if not tile and cell in bridges else " =#G"[tile]

        rows, cols = self.extent
        return "\n".join(" ".join(symbol((row, col)) for col in cols).rstrip() for row in rows)

    @cached_property
    def bridges(self) -> frozenset[Cell]:
        """The cells that a button can open or close."""
        switches = (button for button in self.buttons.values() if button.kind in (LIGHT, HEAVY))
        return frozenset(target.cell for button in switches for target in button.targets)

    @cached_property
    def extent(self) -> tuple[range, range]:
        """The rows and the columns that anything on the stage names."""
        rows, cols = zip(*self._named_cells(), strict=True)
        return range(min(rows), max(rows) + 1), range(min(cols), max(cols) + 1)

    @property
    def size(self) -> tuple[int, int]:
        rows, cols = self.extent
        return rows.stop - rows.start, cols.stop - cols.start

    @property
    def goal_name(self) -> str:
        return "upright on goal"

    def encode(self) -> str:
        """JSON: tiles as flat row, column, tile; the cubes; buttons as row, column, kind, targets."""
        tiles = [number for cell, tile in self.tiles.items() for number in (*cell, tile)]
        buttons = [[*cell, *button] for cell, button in self.buttons.items()]
        return json.dumps([tiles, self.cubes, buttons], separators=(",", ":"))

    @classmethod
    def decode(cls, content: str, labels: str = "") -> Self:
        tiles, (first, second), buttons = json.loads(content)
        return cls(
            tiles=dict(zip(zip(tiles[::3], tiles[1::3], strict=True), tiles[2::3], strict=True)),
            cubes=(tuple(first), tuple(second)),
            buttons={
                (row, col): Button(kind, tuple(Target(tuple(cell), action) for cell, action in targets))
                for row, col, kind, targets in buttons
            },
        )

    def _named_cells(self) -> Iterator[Cell]:
        yield from self.tiles
        for cell, button in self.buttons.items():
            yield cell
            yield from (target.cell for target in button.targets)

    def _switch(self, state: Position, targets: tuple[Target, ...]) -> Position:
        flipped = set(state.flipped)
        for cell, action in targets:
            present = (cell in self.tiles) != (cell in flipped)
            if action == "toggle" or present != (action == "open"):
                flipped ^= {cell}
        return Position(state.first, state.second, frozenset(flipped))

    def _check_support(self, state: Position) -> None:
        for cell in (state.first, state.second):
            tile = self.tile_at(state, cell)
            if tile == VOID:
                raise IllegalMoveError(f"a cube has no tile under it at {cell}")
            if tile == FRAGILE and state.upright:
                raise IllegalMoveError(f"the block stands upright on the fragile tile at {cell}")


def arrival(state: Position, move: str) -> tuple[Position, list[Cell]]:
    """Where the move puts the cubes, whatever is there, and the cells on which one arrives."""
    if state.whole:
        moved = Position(*_roll(state, *STEPS[move]), state.flipped)
        return moved, [moved.first] if moved.upright else [moved.first, moved.second]
    (row, col), resting = (state.first, state.second) if move[0] == "1" else (state.second, state.first)
    down, across = STEPS[move[1]]
    cell = (row + down, col + across)
    return Position(min(cell, resting), max(cell, resting), state.flipped), [cell]


def _roll(state: Position, down: int, across: int) -> tuple[Cell, Cell]:
    """The cells of the block after it tips over its leading edge."""
    (top, left), (bottom, right) = state.first, state.second
    if not state.upright and (top == bottom) == (across == 0):
        return (top + down, left + across), (bottom + down, right + across)
    row, col = state.second if down + across > 0 else state.first
    near = (row + down, col + across)
    far = (row + 2 * down, col + 2 * across) if state.upright else near
    return min(near, far), max(near, far)


def _check_button(cell: Cell, button: Button) -> None:
    cause = None
    if button.kind not in (LIGHT, HEAVY, SPLIT, UPRIGHT_SPLIT):
        cause = f"is of kind {button.kind}; kinds go from 1 to 4"
    elif any(target.action not in ACTIONS for target in button.targets):
        cause = 'has a target whose action is not "open" or "close"'
    elif button.kind in (SPLIT, UPRIGHT_SPLIT) and len(button.targets) not in (0, 2):
        cause = f"splits the block, so it needs two targets, not {len(button.targets)}"
    if cause:
        raise InvalidPuzzleError(f"the button at {cell} {cause}", ("button", cell))
