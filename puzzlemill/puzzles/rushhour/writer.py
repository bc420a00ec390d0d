"""Boards as text. Cars are named afresh."""

from collections.abc import Sequence
from string import ascii_uppercase

from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, EMPTY, WALL, RushHour

_SYMBOLS = {EMPTY: "o", WALL: "x", **dict(enumerate(ascii_uppercase, 1))}
_SMALLEST_LINE = 5
"""The line of a smaller board could be taken for a row of a grid."""


def write_boards(boards: Sequence[RushHour]) -> str:
    """Boards whose exit is on the right: one a line if they all fit that format, else course tables without walls."""
    fit = all(
        board.rows == board.cols >= _SMALLEST_LINE and len(board.cars) <= len(ascii_uppercase) for board in boards
    )
    return "".join(map(_line, boards)) if fit else "\n".join(map(_table, boards))


def _line(board: RushHour) -> str:
    return "".join(_SYMBOLS[mark] for mark in board.start) + "\n"


def _table(board: RushHour) -> str:
    rows = (
        f"{name},{'H' if car.horizontal else 'V'},{car.col + 1},{car.row + 1},{car.length},{board.rows}x{board.cols}\n"
        for name, car in zip(CANONICAL_NAMES, board.cars, strict=False)
    )
    return "car,orientation,col,row,length,size\n" + "".join(rows)
