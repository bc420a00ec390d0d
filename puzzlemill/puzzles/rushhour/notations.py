"""Our moves, such as `A+2` or `A right 2`, and the course's table `car,move`.

In that table, plus is up if the board's y counts upward.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from puzzlemill.core.puzzle.formats import Notation, Step
from puzzlemill.core.puzzle.text import Line
from puzzlemill.core.safe_text import as_text
from puzzlemill.puzzles.rushhour.rules import RushHour, parse_move
from puzzlemill.reading.lines import SEPARATORS, is_decoration, is_remark, split_fields, whole_number, words_in
from puzzlemill.solutions.move_lists import (
    DIRECTION,
    UNIT,
    Grammar,
    check_other_lines,
    in_columns,
    listed_moves,
    states_figure,
)
from puzzlemill.solutions.notation import OUR_NOTATION

_SIGNS = "-+\N{MINUS SIGN}\N{EN DASH}"
_HEADER_LINES = 50
_OTHER_COLUMNS = {"direction", "dir", "way", "distance", "count", "amount"}
"""With one of these, the column `move` is not the whole move."""


class _Columns(NamedTuple):
    separator: str
    car: int = 0
    move: int = 1
    header_line: int = 0
    width: int = 2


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


def _distance(field: str) -> int | None:
    """Also with a typographic minus, an apostrophe in front, or an accountant's brackets."""
    return whole_number(re.sub(r"[(\u2212\u2013]", "-", field.strip("' )")))


def _write_moves(board: RushHour, moves: Sequence[str]) -> str:
    spellings = _spellings(board)
    return "".join(f"{spellings[name]}{distance:+d}\n" for name, distance in map(parse_move, moves))


def _grammar(board: RushHour) -> Grammar:
    """A car that the board doesn't have is read too, so that its move can be called illegal."""
    known = "|".join(map(re.escape, sorted(_names(board), key=len, reverse=True)))
    lettered = "|".join(re.escape(name) for name in board.names if name[:1].isalpha()) or "(?!)"
    car, gap, cells = rf"(?P<car>{known}|[A-Z]{{1,2}}[0-9]?)", r"""[ \t,;|'"]""", r"(?P<cells>[0-9]{1,9}+)"
    signed = rf"(?P<car>{known}|[^\W\d_]{{1,2}}[0-9]?) ?(?P<sign>[{_SIGNS}]){cells}"
    distance_first = rf"{car}{gap}++{cells}{UNIT}{gap}*+(?:to the )?{DIRECTION}\b(?![{_SIGNS}]|{gap}*+[0-9])"
    # Where y counts upward, `A 2` may be either notation.
    pair = "(?!)" if board.y_up else rf"(?P<car>{lettered}){gap}++(?P<sign>[{_SIGNS}]?){cells}\b"
    before_way, after_way = rf"(?:(?P<dash>-)|(?:{gap}|[:_(]|->|moves|to the)*+)", rf"(?(dash)-?)(?:{gap}|[:_(+]|by)*+"
    with_direction = f"{car}{before_way}{DIRECTION}{after_way}{cells}{UNIT}"
    return Grammar(
        forms=[re.compile(form) for form in (signed, distance_first, pair, with_direction)],
        trace=re.compile(
            rf"(?<!\w)(?:(?:{lettered})(?:\W{{0,4}}|[\s,;]+[^\W\d]+[\s,;]+)"
            rf"|[A-Z]{{1,2}}(?: ?[UDLR] ?|[ ,;]?[{_SIGNS}]))[0-9]{{1,2}}(?!\w|\.[0-9]{{2}})"
            rf"|(?<!\w)(?i:{lettered}) ?(?:\+|[{_SIGNS}][0-9])|^\W*(?:{lettered})\W*[,;\t].*[0-9]"
        ),
        example="moves such as A+2 or A right 2",
    )


def _read_moves(board: RushHour, lines: Sequence[Line]) -> Iterator[Step]:
    names, cars = _names(board), board.cars_in(board.start)
    rows = in_columns(lines, "car|vehicle|piece|id", "direction|dir|way", "distance|cells|steps|count|amount|moves?")
    for move, line in listed_moves(board, rows, _grammar(board)):
        name, way = names.get(move["car"], move["car"]), move.groupdict().get("way", "")[:1].upper()
        forward = way in "RD" if way else move["sign"] in ("", "+")
        across = way and name in cars and cars[name].horizontal != (way in "LR")
        fault = f"car {name} can only go {'up or down' if way in 'LR' else 'left or right'}" if across else None
        yield Step(f"{name}{'+' if forward else '-'}{int(move['cells'])}", move[0], line, fault)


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
    return columns and _rows(board, [line for line in filled if line.number != columns.header_line], columns)


def _header(lines: Sequence[Line]) -> _Columns | None:
    for line in lines:
        for separator in SEPARATORS + " ":
            names = [name.strip("'# ").removesuffix("s") for name in split_fields(line.text.lower(), separator)]
            if "car" in names and "move" in names and (separator != " " or len(names) <= 3):
                columns = _Columns(separator, names.index("car"), names.index("move"), line.number, len(names))
                return columns if _OTHER_COLUMNS.isdisjoint(names) else None
    return None


def _headless(lines: Sequence[Line], names: dict[str, str]) -> _Columns | None:
    """Rows such as `A,-1` are the course's even without their header."""
    others = sum(not (_is_aside(line.text) or words_in(line.text)) for line in lines)
    for separator in SEPARATORS:
        rows = (split_fields(line.text, separator) for line in lines)
        moves = sum(
            len(row) > 1 and row[0] in names and _distance(row[1]) is not None and not any(row[2:]) for row in rows
        )
        if moves and 2 * moves >= others:
            return _Columns(separator)
    return None


def _is_aside(text: str) -> bool:
    return is_remark(text) or states_figure(text)


def _rows(board: RushHour, lines: Sequence[Line], columns: _Columns) -> Iterator[Step]:
    names, steps = _names(board), []
    for number, text in lines:
        fields = split_fields(text, columns.separator)
        car, move = ("".join(fields[column : column + 1]) for column in (columns.car, columns.move))
        beyond = " ".join(fields[columns.width :]).strip()
        is_car = car in names or (car.isalnum() and not words_in(car.title()))
        if is_car and (distance := _distance(move)) is not None and (not beyond or is_remark(beyond)):
            name = names.get(car, car)
            steps.append(Step(f"{name}{distance * _course_sign(board, name):+d}", f"{car},{move}", number))
    moves = _grammar(board)
    rows = re.compile(rf"""{moves.trace.pattern}|^[ "]*(?:{"|".join(map(re.escape, names))})"?[,;|\t]""")
    grammar = replace(moves, trace=rows, example="a car and a whole number, such as A,-1")
    check_other_lines(board, lines, [step.line for step in steps], grammar)
    return iter(steps)


NOTATIONS = (
    Notation(name="course-csv", suffix=".csv", write=_write_table, read=_read_table),
    Notation(name=OUR_NOTATION, suffix=".txt", write=_write_moves, read=_read_moves),
)
