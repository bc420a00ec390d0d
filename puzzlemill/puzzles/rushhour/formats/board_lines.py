"""One board a line: `[number] board [number]`, row by row; `o` or `.` is empty, `x` a wall and `A` the red car.

`#` starts a comment.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import isqrt

from puzzlemill.errors import InvalidPuzzleError
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, Car, RushHour
from puzzlemill.reading.format import Entry, Format, Refusal, attempt
from puzzlemill.reading.lines import (
    MAX_ROW_LENGTH,
    could_be_title,
    is_decoration,
    quoted,
    share_of_rows,
    without_comment,
)
from puzzlemill.reading.source import ReadOptions
from puzzlemill.reading.text import Line, Text

_USUAL_LINE = re.compile(r"(?:[0-9]++ )?([A-Zox.]{25,256}+)(?: [0-9]++)?")
_FIELD = re.compile(r"""[^\s,;|"']{9,}""")
_STRANGER = re.compile(r"[^A-Za-z.]")
_REMAINS = re.compile(r"AA|ooo|([A-Z])\1[o.x]|[o.x]([A-Z])\2")
_NOT_CARS = frozenset("o.x")


def fit(head: Sequence[Line]) -> float:
    boards = [board for line in head for board in _boards_in(line.text)]
    narrow = all(len(board) <= MAX_SIDE + 1 for board in boards)
    if narrow and len(boards) > 1 and sum("AA" in board for board in boards) < 2:
        return 0  # These are the rows of one grid of letters, not many tiny boards.
    return share_of_rows(head, lambda text: bool(_boards_in(text)))


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    for number, line in text.lines():
        boards = [usual[1]] if (usual := _USUAL_LINE.fullmatch(line)) else _boards_in(line)
        if len(boards) == 1:
            yield attempt(number, _parse, boards[0], options)
        elif boards or not _is_aside(without_comment(line)):
            yield Refusal(number, f"expected one board, such as ooooAABoooBooooo, not {quoted(line)}")


def _boards_in(line: str) -> list[str]:
    """The fields that resemble a board, whole or damaged."""
    return [field for field in _FIELD.findall(without_comment(line[:MAX_ROW_LENGTH])) if _resembles_board(field)]


def _resembles_board(field: str) -> bool:
    if len(_STRANGER.findall(field)) > len(field) / 10:
        return False
    doubled = len(re.findall(r"(.)\1", field))
    has_gaps = not _NOT_CARS.isdisjoint(field)
    return doubled >= max(2, len(field) / 8) and (len(field) >= 25 or "AA" in field or (has_gaps and doubled >= 4))


def _is_aside(line: str) -> bool:
    """Whether a line without a board is decoration or a title, rather than the remains of a board."""
    return is_decoration(line) or (could_be_title(line) and not _REMAINS.search(line))


def _parse(board: str, options: ReadOptions) -> Entry:
    rows, cols = _shape(len(board), options.size)
    if stranger := _STRANGER.search(board):
        raise InvalidPuzzleError(f"{quoted(stranger[0])} is not a car's letter, o or . (empty) or x (a wall)")
    cars = {}
    for name in dict.fromkeys(board):
        if name not in _NOT_CARS:
            first, last = board.find(name), board.rfind(name)
            car = _car_between(first, last, cols)
            cells = board[first : last + 1 : 1 if car.horizontal else cols]
            if not car.length == cells.count(name) == board.count(name):
                raise InvalidPuzzleError(f"the cells of car {name} are not one straight line")
            cars[name] = car
    walls = [divmod(wall.start(), cols) for wall in re.finditer("x", board)] if "x" in board else ()
    return Entry(RushHour.build(rows, cols, cars, red=options.red or "A", walls=walls))


def _shape(cells: int, size: tuple[int, int] | None) -> tuple[int, int]:
    if cells > MAX_SIDE**2:
        raise InvalidPuzzleError(f"the board has more cells than the limit of {MAX_SIDE}x{MAX_SIDE}")
    if size and size[0] * size[1] == cells:
        return size
    side = isqrt(cells)
    if side * side != cells:
        raise InvalidPuzzleError(f"the board has {cells} cells, which is no square; for a rectangle, give --size")
    return side, side


@lru_cache(maxsize=4096)
def _car_between(first: int, last: int, cols: int) -> Car:
    (top, left), (bottom, right) = divmod(first, cols), divmod(last, cols)
    return Car(top, left, right - left + 1, True) if top == bottom else Car(top, left, bottom - top + 1, False)


FORMAT = Format(name="rushhour-lines", fit=fit, read=read)
