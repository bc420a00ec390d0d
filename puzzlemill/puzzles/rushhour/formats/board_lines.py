"""One board a line: `[number] board [number]`, row by row; `o` or `.` is empty, `x` a wall and `A` the red car.

`#` starts a comment. Text beside a board that may change the rules refuses it.
"""

import re
from collections.abc import Iterator, Sequence
from math import isqrt

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import find_cars
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, RushHour
from puzzlemill.puzzles.rushhour.writer import write_line
from puzzlemill.reading.lines import (
    MAX_ROW_LENGTH,
    could_be_title,
    is_decoration,
    quoted,
    share_of_rows,
    without_comment,
    words_in,
)

_USUAL_LINE = re.compile(r"(?:[0-9]++ )?([A-Zox.]{25,256}+)(?: [0-9]++)?")
_FIELD = re.compile(r"""[^\s,;|"']{9,}""")
_STRANGER = re.compile(r"[^A-Za-z.]")
_REMAINS = re.compile(r"AA|ooo|([A-Z])\1[o.x]|[o.x]([A-Z])\2")
_FIGURE = re.compile(
    r"(?i)(?<![^\s,;|\"'(\[])(?:(?:moves|length|states|nodes|time|id) *[:=] *)?(?:-1|[0-9][0-9.]*+)"
    r"(?: ?(?:moves?|states|nodes|m?s))?(?![^\s,;|\"'):\]])"
)
_RULE = re.compile(
    r"(?i)=|(?<![a-z])(?:exit|goal|target|red|fuel|gas|limit|max|cost|wall|size|metric|step|left|right|top|bottom|up|down"
    r"|north|south|east|west)s?(?![a-z])"
)
_FAINT = 0.35
_NOT_CARS = "o.x"


def fit(head: Sequence[Line]) -> float:
    """Lines that mostly lack a car A are more likely the rows of a grid, though `--red` may name another car."""
    boards = [board for line in head for board in _boards_in(line.text)]
    share = share_of_rows(head, lambda text: bool(_boards_in(text)))
    reds = sum("AA" in board for board in boards)
    narrow = all(len(board) <= MAX_SIDE + 1 for board in boards)
    return share if 2 * reds > len(boards) or (reds and not narrow) else min(share, _FAINT)


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    for number, line in text.lines():
        boards = [usual[1]] if (usual := _USUAL_LINE.fullmatch(line)) else _boards_in(line)
        if usual:
            yield attempt(number, _parse, boards[0], options)
        elif len(boards) == 1:
            yield attempt(number, _parse_with_text, boards[0], without_comment(line), options)
        elif boards or not _is_aside(without_comment(line)):
            yield Refusal(number, f"expected one board, such as ooooAABoooBooooo, not {quoted(line)}")
        else:
            yield Line(number, without_comment(line))


def _boards_in(line: str) -> list[str]:
    """The fields that resemble a board, whole or damaged."""
    return [field for field in _FIELD.findall(without_comment(line[:MAX_ROW_LENGTH])) if _resembles_board(field)]


def _resembles_board(field: str) -> bool:
    if len(_STRANGER.findall(field)) > len(field) / 10:
        return False
    if "AA" in field and _USUAL_LINE.fullmatch(field):
        return True
    doubled = len(re.findall(r"(.)\1", field))
    has_gaps = any(gap in field for gap in _NOT_CARS)
    return doubled >= max(2, len(field) / 8) and (len(field) >= 25 or "AA" in field or (has_gaps and doubled >= 4))


def _is_aside(line: str) -> bool:
    """Whether a line without a board is decoration or a title, rather than the remains of a board."""
    return is_decoration(line) or (could_be_title(line) and not _REMAINS.search(line))


def _parse_with_text(board: str, line: str, options: ReadOptions) -> Entry:
    """Figures beside the board are passed over. Text before it is its name, and plain words after it give a warning."""
    entry = _parse(board, options)
    sides = line[:MAX_ROW_LENGTH].split(board, 1)
    before, after = (_FIGURE.sub("", side).strip(" \t,;|\"'()[]:-") for side in sides)
    codes_before = len(re.findall(r"\b[A-Za-z][0-9]+\b", before)) > 1
    only_words = not re.search(r"[^\w\s,;|\"'()!.-]|[0-9]", after) and len(words_in(after.title())) > 0
    if codes_before or _RULE.search(before) or (after and (_RULE.search(after) or not only_words)):
        text = after if after and not (codes_before or _RULE.search(before)) else before
        raise InvalidPuzzleError(
            f"{quoted(text)} beside the board may change the rules, which is not supported; "
            "if it does not, delete it or put it after a #"
        )
    name = sides[0].strip(" \t,;|\"':")[:100] if could_be_title(before) else None
    return entry._replace(name=name).warned(*[f"what follows the board is not read: {quoted(after)}"] * bool(after))


def _parse(board: str, options: ReadOptions) -> Entry:
    rows, cols = _shape(len(board), options.size)
    if stranger := _STRANGER.search(board):
        raise InvalidPuzzleError(f"{quoted(stranger[0])} is not a car's letter, o or . (empty) or x (a wall)")
    cars = find_cars(board, cols, _NOT_CARS)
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


FORMAT = Format(name="rushhour-lines", fit=fit, read=read, write=write_line)
