"""Boards as text, in each format. Cars are named afresh."""

import json
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from string import ascii_letters, ascii_uppercase

from puzzlemill.core.errors import UsageError
from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, EMPTY, WALL, Car, RushHour

_SMALLEST_LINE = 5
"""The line of a smaller board could be taken for a row of a grid."""
_GRID_LETTERS = "".join(letter for letter in ascii_letters if letter not in "ox")


def write_boards(boards: Sequence[RushHour], names: Sequence[str] = ()) -> str:
    """Boards whose exit is on the right: one a line if they all fit that format, else course tables without walls."""
    named = list(zip_longest(boards, names))
    try:
        return "".join(write_line(board, name) for board, name in named)
    except UsageError:
        return "\n".join(write_course(board, name) for board, name in named)


def write_line(board: RushHour, name: str | None = None) -> str:
    """The name becomes a comment."""
    _check(board, walls=True)
    if not board.rows == board.cols >= _SMALLEST_LINE:
        raise UsageError(f"it holds only square boards of {_SMALLEST_LINE}x{_SMALLEST_LINE} or more")
    return "".join(_rows(board, ascii_uppercase, "o")) + (f"  # {name}\n" if name else "\n")


def write_course(board: RushHour, name: str | None = None) -> str:
    rows = [
        f"{car_name},{_axis(car)},{car.col + 1},{car.row + 1},{car.length},{board.rows}x{board.cols}"
        for car_name, car in _named_cars(board)
    ]
    return _text(name, "car,orientation,col,row,length,size", *rows)


def write_course_xy(board: RushHour, name: str | None = None) -> str:
    rows = []
    for car_name, car in _named_cars(board):
        y = board.rows - car.row - (0 if car.horizontal else car.length - 1)
        rows.append(f'{car_name}, {_axis(car)}, "{car.col + 1},{y}", {car.length}, {board.rows}x{board.cols}')
    return _text(name, 'car, orientation, "x,y", length, size', *rows)


def write_json(board: RushHour, name: str | None = None) -> str:
    cars = [
        {"car": car_name, "orientation": _axis(car), "col": car.col + 1, "row": car.row + 1, "length": car.length}
        for car_name, car in _named_cars(board)
    ]
    return json.dumps({**({"name": name} if name else {}), "size": f"{board.rows}x{board.cols}", "cars": cars}) + "\n"


def write_jam(board: RushHour, name: str | None = None) -> str:
    if board.rows != board.cols:
        raise UsageError("it holds only square boards")
    cars = [f"{car.col} {car.row} {_axis(car).lower()} {car.length}" for _, car in _named_cars(board)]
    return _text(name or "Jam-1", str(board.rows), *cars, ".")


def write_letter_grid(board: RushHour, name: str | None = None) -> str:
    """With walls, an empty cell is `o`, so that two walls side by side are not taken for a car."""
    _check(board, walls=True)
    return _text(name, *_rows(board, "X" + _GRID_LETTERS.replace("X", ""), "o" if board.walls else "."))


def write_exit_grid(board: RushHour, name: str | None = None) -> str:
    _check(board, any_exit=True)
    rows = _rows(board, "P" + _GRID_LETTERS.replace("P", "").replace("K", ""), ".")
    row, col = board.exit_cell
    if board.exit == "right":
        rows[row] += "K"
    elif board.exit == "left":
        rows = [("K" if place == row else " ") + cells for place, cells in enumerate(rows)]
    else:
        rows.insert(0 if board.exit == "up" else board.rows, " " * col + "K")
    return _text(name, f"{board.rows} {board.cols}", str(len(board.cars) - 1), *rows)


def _check(board: RushHour, *, walls: bool = False, any_exit: bool = False) -> None:
    """Refuse a board that has what the format lacks."""
    if board.walls and not walls:
        raise UsageError("it has no walls")
    if board.exit != "right" and not any_exit:
        raise UsageError("its exit is always on the right")


def _named_cars(board: RushHour) -> Iterator[tuple[str, Car]]:
    _check(board)
    return zip(CANONICAL_NAMES, board.cars, strict=False)


def _axis(car: Car) -> str:
    return "H" if car.horizontal else "V"


def _rows(board: RushHour, letters: str, empty: str) -> list[str]:
    if len(board.cars) > len(letters):
        raise UsageError(f"it has letters for only {len(letters)} cars")
    symbols = {EMPTY: empty, WALL: "x", **dict(enumerate(letters, 1))}
    cells = "".join(symbols[mark] for mark in board.start)
    return [cells[first : first + board.cols] for first in range(0, len(cells), board.cols)]


def _text(title: str | None, *lines: str) -> str:
    return "".join(f"{line}\n" for line in (title, *lines) if line)
