"""The rules of Rush Hour."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple, Self

from puzzlemill.core.errors import IllegalMoveError, InvalidPuzzleError
from puzzlemill.core.puzzle.rules import Rules

MAX_SIDE = 16
EXITS = ("right", "left", "down", "up")
SLIDES, STEPS = METRICS = ("slides", "steps")
EMPTY, WALL = 0, 255

_LETTERS = [*ascii_uppercase, *map("".join, product(ascii_uppercase, repeat=2))]
CANONICAL_NAMES = ("X", *(name for name in _LETTERS if name != "X"))


class Car(NamedTuple):
    """A car by its top left cell, counted from 0."""

    row: int
    col: int
    length: int
    horizontal: bool


@lru_cache(maxsize=4096)
def parse_move(move: str) -> tuple[str, int]:
    """The car's name and the signed distance of a move such as `AB-1`."""
    match = re.fullmatch(r"(.+)([+-][0-9]{1,9})", move, re.DOTALL)
    if not match:
        raise IllegalMoveError("a move is a car and a signed distance, such as A+2")
    return match[1], int(match[2])


@dataclass(frozen=True, kw_only=True)
class RushHour(Rules[bytes]):
    """A board, made by `build`. A state has a byte for each cell, row by row: EMPTY, WALL, or a car's index + 1."""

    family = "rushhour"

    rows: int
    cols: int
    cars: tuple[Car, ...]
    """The red car, then the others in reading order."""
    walls: tuple[tuple[int, int], ...] = ()
    exit: str = "right"
    metric: str = SLIDES
    """What counts as one move: a slide of any distance, or a step of one cell."""
    names: tuple[str, ...] = field(compare=False)
    """A name for each of `cars`."""
    y_up: bool = field(default=False, compare=False)
    """Whether the source counts y from the bottom, so that plus means up in its solution files."""

    @classmethod
    def build(
        cls,
        rows: int,
        cols: int,
        cars: dict[str, Car],
        *,
        red: str,
        walls: Iterable[tuple[int, int]] = (),
        exit: str = "right",
        y_up: bool = False,
    ) -> Self:
        """A checked board. The `part` of an `InvalidPuzzleError` is the name of the car at fault."""
        if not (0 < rows <= MAX_SIDE and 0 < cols <= MAX_SIDE):
            raise InvalidPuzzleError(f"the board is {rows}x{cols}; the limit is {MAX_SIDE}x{MAX_SIDE}")
        if red not in cars:
            raise InvalidPuzzleError(f"there is no red car {red}")
        if cars[red].horizontal != (exit in ("right", "left")):
            axis = "horizontal" if cars[red].horizontal else "vertical"
            raise InvalidPuzzleError(f"the red car {red} is {axis}, so it can't reach the exit ({exit})", red)
        walls = tuple(sorted(set(walls)))
        _check_placement(rows, cols, cars, walls, y_up)
        others = sorted(cars, key=cars.__getitem__)
        others.remove(red)
        names = (red, *others)
        placed = tuple(map(cars.__getitem__, names))
        return cls(rows=rows, cols=cols, cars=placed, walls=walls, exit=exit, names=names, y_up=y_up)

    @cached_property
    def start(self) -> bytes:
        cells = bytearray(self.rows * self.cols)
        for row, col in self.walls:
            cells[row * self.cols + col] = WALL
        for mark, car in enumerate(self.cars, 1):
            for cell in _cells_of(car, self.rows, self.cols):
                cells[cell] = mark
        return bytes(cells)

    def cars_in(self, state: bytes) -> dict[str, Car]:
        """Where each car is in this state, by name; the red car comes first."""
        return {
            name: Car(*divmod(state.index(mark), self.cols), car.length, car.horizontal)
            for mark, (name, car) in enumerate(zip(self.names, self.cars, strict=True), 1)
        }

    def legal_moves(self, state: bytes) -> list[str]:
        moves = []
        for name, (row, col, length, horizontal) in self.cars_in(state).items():
            lane = state[row * self.cols : (row + 1) * self.cols] if horizontal else state[col :: self.cols]
            at = col if horizontal else row
            behind, ahead = lane[:at], lane[at + length :]
            back, forth = len(behind) - len(behind.rstrip(b"\0")), len(ahead) - len(ahead.lstrip(b"\0"))
            if self.metric == STEPS:
                back, forth = min(back, 1), min(forth, 1)
            moves += [f"{name}{distance:+d}" for distance in range(-back, forth + 1) if distance]
        return moves

    def apply(self, state: bytes, move: str) -> bytes:
        name, distance = parse_move(move)
        try:
            mark = self.names.index(name) + 1
        except ValueError:
            raise IllegalMoveError(f"there is no car {name}") from None
        if not distance:
            raise IllegalMoveError(f"car {name} does not move")
        _, _, length, horizontal = self.cars[mark - 1]
        first = state.index(mark)
        at, side, stride = (
            (first % self.cols, self.cols, 1) if horizontal else (first // self.cols, self.rows, self.cols)
        )
        if not 0 <= at + distance <= side - length:
            raise IllegalMoveError(f"car {name} would leave the board")
        if self.metric == STEPS and abs(distance) > 1:
            raise IllegalMoveError("in steps, a car moves one cell at a time")
        last = first + (length - 1) * stride
        head, tail, step = (last, first, stride) if distance > 0 else (first, last, -stride)
        cells = bytearray(state)
        for _ in range(abs(distance)):
            head += step
            if other := cells[head]:
                blocker = "a wall" if other == WALL else f"car {self.names[other - 1]}"
                raise IllegalMoveError(f"car {name} is blocked by {blocker}")
            cells[head], cells[tail] = mark, EMPTY
            tail += step
        return bytes(cells)

    def single_moves(self, moves: Iterable[str]) -> Iterable[str]:
        return moves if self.metric == SLIDES else (step for move in moves for step in _steps_of(move))

    def is_goal(self, state: bytes) -> bool:
        return state[_way_out(self.cars[0], self.exit, self.rows, self.cols)[-1]] == 1

    @property
    def exit_cell(self) -> tuple[int, int]:
        """The cell of the red car's lane that touches the exit."""
        return divmod(_way_out(self.cars[0], self.exit, self.rows, self.cols)[-1], self.cols)

    def sketch(self, state: bytes) -> str:
        words = {EMPTY: ".", WALL: "#", **dict(enumerate(self.names, 1))}
        grid = {divmod(cell, self.cols): words[mark] for cell, mark in enumerate(state)}
        row, col = self.exit_cell
        down, across, arrow = {"right": (0, 1, ">"), "left": (0, -1, "<"), "down": (1, 0, "v"), "up": (-1, 0, "^")}[
            self.exit
        ]
        grid[row + down, col + across] = arrow
        width = max(map(len, self.names))
        rows, cols = sorted({row for row, _ in grid}), sorted({col for _, col in grid})
        return "\n".join(" ".join(grid.get((row, col), "").ljust(width) for col in cols).rstrip() for row in rows)

    @property
    def size(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def goal_name(self) -> str:
        return f"exit {self.exit}" + " in steps" * (self.metric == STEPS)

    def encode(self) -> str:
        """`6x6 right CARS WALLS`: a car is hex row, column and length - 1, then h or v; a wall is row and column.

        The word `steps` follows if that is the metric.
        """
        cars = ",".join(map(_encode_car, self.cars))
        walls = ",".join([f"{row:x}{col:x}" for row, col in self.walls]) if self.walls else "-"
        return f"{self.rows}x{self.cols} {self.exit} {cars} {walls}" + f" {STEPS}" * (self.metric == STEPS)

    @classmethod
    def decode(cls, content: str, labels: str = "") -> Self:
        size, exit, cars, walls, *metric = content.split()
        rows, cols = size.split("x")
        placed = tuple(map(_decode_car, cars.split(",")))
        y_up, *names = json.loads(labels) if labels else (False,)
        cells = () if walls == "-" else tuple([divmod(int(wall, 16), 16) for wall in walls.split(",")])
        return cls(
            rows=int(rows),
            cols=int(cols),
            cars=placed,
            walls=cells,
            exit=exit,
            metric=STEPS if metric == [STEPS] else SLIDES,
            names=tuple(names) or CANONICAL_NAMES[: len(placed)],
            y_up=bool(y_up),
        )

    @property
    def labels(self) -> str:
        return _encode_labels(self.y_up, self.names)

    def to_canonical(self, moves: Sequence[str]) -> list[str]:
        return _rename(moves, self.names, CANONICAL_NAMES[: len(self.names)])

    def from_canonical(self, moves: Sequence[str]) -> list[str]:
        return _rename(moves, CANONICAL_NAMES[: len(self.names)], self.names)

    def obstacle(self) -> str | None:
        red, start = self.cars[0], self.start
        for cell in _way_out(red, self.exit, self.rows, self.cols):
            mark = start[cell]
            if mark == WALL:
                return "a wall stands between the red car and the exit"
            if mark > 1 and self.cars[mark - 1].horizontal == red.horizontal:
                return "another car of its lane stands between the red car and the exit"
        return None


def _steps_of(move: str) -> list[str]:
    """`A+3` is `A+1` three times. What can be no slide is left as it is, for `apply` to refuse."""
    with suppress(IllegalMoveError, TypeError):
        name, distance = parse_move(move)
        if 0 < abs(distance) < MAX_SIDE:
            return [name + ("+1" if distance > 0 else "-1")] * abs(distance)
    return [move]


@lru_cache(maxsize=8192)
def _cells_of(car: Car, rows: int, cols: int) -> tuple[int, ...]:
    """The cells that the car covers, numbered row by row; none if it does not fit on the board."""
    row, col, length, horizontal = car
    if not (0 <= row < rows and 0 <= col < cols) or (col + length > cols if horizontal else row + length > rows):
        return ()
    first, stride = row * cols + col, 1 if horizontal else cols
    return tuple(range(first, first + length * stride, stride))


@lru_cache(maxsize=1024)
def _way_out(red: Car, exit: str, rows: int, cols: int) -> tuple[int, ...]:
    """The cells from the red car's top left one to the exit."""
    lane = range(red.row * cols, (red.row + 1) * cols) if red.horizontal else range(red.col, rows * cols, cols)
    return tuple(lane[red.col if red.horizontal else red.row :: 1 if exit in ("right", "down") else -1])


def _check_placement(rows: int, cols: int, cars: dict[str, Car], walls: Iterable[tuple[int, int]], y_up: bool) -> None:
    owners: dict[int, str | None] = {row * cols + col: None for row, col in walls}
    for name, car in cars.items():
        if car.length < 2:
            raise InvalidPuzzleError(f"car {name} needs at least two cells", name)
        if not (cells := _cells_of(car, rows, cols)):
            raise InvalidPuzzleError(f"car {name} does not fit on the {rows}x{cols} board", name)
        for cell in cells:
            if cell in owners:
                other = "a wall" if owners[cell] is None else f"car {owners[cell]}"
                y, x = divmod(cell, cols)
                place = f"x {x + 1}, y {rows - y}" if y_up else f"column {x + 1}, row {y + 1}"
                raise InvalidPuzzleError(f"car {name} overlaps {other} at {place}", name)
            owners[cell] = name


@lru_cache(maxsize=1024)
def _encode_labels(y_up: bool, names: tuple[str, ...]) -> str:
    return json.dumps([int(y_up), *names], separators=(",", ":"))


@lru_cache(maxsize=8192)
def _encode_car(car: Car) -> str:
    return f"{car.row:x}{car.col:x}{car.length - 1:x}{'h' if car.horizontal else 'v'}"


@lru_cache(maxsize=8192)
def _decode_car(text: str) -> Car:
    return Car(int(text[0], 16), int(text[1], 16), int(text[2], 16) + 1, text[3] == "h")


def _rename(moves: Sequence[str], old: Sequence[str], new: Sequence[str]) -> list[str]:
    if old == new:
        return list(moves)
    names = dict(zip(old, new, strict=True))
    return [f"{names[name]}{distance:+d}" for name, distance in map(parse_move, moves)]
