"""Our moves, such as `A+2`, and the course's table `car,move`, where plus is up if the board's y counts upward."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from puzzlemill.core.puzzle.formats import Notation, Refusal, Step
from puzzlemill.core.puzzle.text import Line
from puzzlemill.core.safe_text import as_text
from puzzlemill.puzzles.rushhour.rules import RushHour, parse_move
from puzzlemill.reading.lines import SEPARATORS, is_decoration, is_remark, quoted, split_fields, whole_number, words_in
from puzzlemill.solutions.move_lists import BOUNDARY, listed_steps, states_figure
from puzzlemill.solutions.notation import OUR_NOTATION

_SIGNS = "-+\N{MINUS SIGN}\N{EN DASH}"
_HEADER_LINES = 50


class _Columns(NamedTuple):
    separator: str
    car: int = 0
    move: int = 1
    header_line: int = 0


def _spellings(board: RushHour) -> dict[str, str]:
    """How each car's name is written so that a terminal or a spreadsheet shows it as text. No two are alike."""
    spellings, taken = {}, set(board.names)
    for name in board.names:
        spelling = as_text(name)
        while spelling != name and spelling in taken:
            spelling = "'" + spelling
        spellings[name] = spelling
        taken.add(spelling)
    return spellings


def _names(board: RushHour) -> dict[str, str]:
    """The car that each spelling means. Case counts only where it tells two cars apart."""
    recased = {other: name for name in board.names for other in (name.lower(), name.upper())}
    return recased | {spelling: name for name, spelling in _spellings(board).items()} | {n: n for n in board.names}


def _signed(sign: str, digits: str) -> int:
    return int(digits) if sign in ("", "+") else -int(digits)


def _distance(field: str) -> int | None:
    """Also with a typographic minus, an apostrophe in front, or an accountant's brackets."""
    return whole_number(re.sub(r"[(\u2212\u2013]", "-", field.strip("' )")))


def _write_moves(board: RushHour, moves: Sequence[str]) -> str:
    spellings = _spellings(board)
    return "".join(f"{spellings[name]}{distance:+d}\n" for name, distance in map(parse_move, moves))


def _read_moves(board: RushHour, lines: Sequence[Line]) -> Iterator[Step]:
    names = _names(board)
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    move = re.compile(rf"({known}|[^\W\d_]{{1,2}}[0-9]?) ?([{_SIGNS}])([0-9]{{1,9}}){BOUNDARY}")
    return listed_steps(lines, move, lambda it: f"{names.get(it[1], it[1])}{_signed(it[2], it[3]):+d}")


def _course_sign(board: RushHour, name: str) -> int:
    upward = board.y_up and name in board.names and not board.cars[board.names.index(name)].horizontal
    return -1 if upward else 1


def _write_table(board: RushHour, moves: Sequence[str]) -> str:
    """A name is quoted if it holds any separator, because a spreadsheet may split at another than the comma."""
    text, spellings = io.StringIO(), _spellings(board)
    plain = csv.writer(text, lineterminator="\n")
    guarded = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    plain.writerow(["car", "move"])
    for name, distance in map(parse_move, moves):
        (plain if name.isalnum() else guarded).writerow([spellings[name], distance * _course_sign(board, name)])
    return text.getvalue()


def _read_table(board: RushHour, lines: Sequence[Line]) -> Iterator[Step] | None:
    filled = [line for line in lines if not is_decoration(line.text)]
    columns = _header(filled[:_HEADER_LINES]) or _headless(filled[:_HEADER_LINES], _names(board))
    return columns and _rows(board, [line for line in filled if line.number > columns.header_line], columns)


def _header(lines: Sequence[Line]) -> _Columns | None:
    for line in lines:
        for separator in SEPARATORS + " ":
            names = [name.strip("'# ").removesuffix("s") for name in split_fields(line.text.lower(), separator)]
            if "car" in names and "move" in names and (separator != " " or len(names) <= 3):
                return _Columns(separator, names.index("car"), names.index("move"), line.number)
    return None


def _headless(lines: Sequence[Line], names: dict[str, str]) -> _Columns | None:
    """Rows such as `A,-1` are the course's even without their header."""
    others = sum(not (_is_aside(line.text) or words_in(line.text)) for line in lines)
    for separator in SEPARATORS:
        rows = (split_fields(line.text, separator) for line in lines)
        moves = sum(len(row) > 1 and row[0] in names and _distance(row[1]) is not None for row in rows)
        if moves and 2 * moves >= others:
            return _Columns(separator)
    return None


def _is_aside(text: str) -> bool:
    return is_remark(text) or states_figure(text)


def _rows(board: RushHour, lines: Sequence[Line], columns: _Columns) -> Iterator[Step]:
    names = _names(board)
    for number, text in lines:
        fields = dict(enumerate(split_fields(text, columns.separator)))
        car, move = fields.get(columns.car, ""), fields.get(columns.move, "")
        distance = _distance(move)
        if car not in names and (_is_aside(text) or words_in((car if distance else text).title())):
            continue
        if not car or distance is None:
            raise Refusal(number, f"expected a car and a whole number, such as A,-1, not {quoted(text)}")
        name = names.get(car, car)
        yield Step(f"{name}{distance * _course_sign(board, name):+d}", f"{car},{move}", number)


NOTATIONS = (
    Notation(name="course-csv", suffix=".csv", write=_write_table, read=_read_table),
    Notation(name=OUR_NOTATION, suffix=".txt", write=_write_moves, read=_read_moves),
)
