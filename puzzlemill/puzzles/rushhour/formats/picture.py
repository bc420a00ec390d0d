"""The picture that `show` and `verify` print: names with spaces between, `.` empty, `#` a wall, and an exit arrow."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import find_cars
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, Car, RushHour
from puzzlemill.reading.lines import MAX_ROW_LENGTH, without_comment, words_in

_EXITS = {">": "right", "<": "left", "v": "down", "^": "up"}
_CELL = re.compile(r'[^\s,;|"]+')


def fit(head: Sequence[Line]) -> float:
    if not any(re.search(r"[<>^]|\bv\b", line.text) for line in head):
        return 0
    blocks = (list(lines) for is_row, lines in groupby(head, _is_row) if is_row)
    return float(any(len(lines) > 2 and _arrow_line(lines) and _has_cars(lines) for lines in blocks))


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    for is_row, group in groupby(text.lines(), _is_row):
        if is_row:
            lines = list(islice(group, MAX_SIDE + 2))
            yield attempt(lines[0].number, _parse, lines, options.red)
        else:
            yield from (Line(number, without_comment(line)) for number, line in group)


def _cells(line: Line) -> list[str]:
    return _CELL.findall(line.text[:MAX_ROW_LENGTH])[: 2 * MAX_SIDE]


def _is_row(line: Line) -> bool:
    """Whether the line is a lone arrow, or has an empty cell, or has few words besides those that it repeats."""
    cells = _cells(line)
    names = sum(not words_in(cell) or cells.count(cell) > 1 for cell in cells)
    return cells in (["v"], ["^"]) or (len(cells) > 2 and ("." in cells or 4 * names > 3 * len(cells)))


def _has_cars(lines: list[Line]) -> bool:
    cells = [cell for line in lines[: MAX_SIDE + 2] for cell in _cells(line)]
    return 2 * sum(cell in ".#" or 1 < cells.count(cell) <= MAX_SIDE for cell in cells) > len(cells) and any(
        map(str.isalpha, "".join(cell for cell in cells if cell != "v"))
    )


def _arrow_line(lines: list[Line]) -> tuple[int, str] | None:
    """The place among the lines of the one with the exit, and its arrow."""
    for place, cells in enumerate(map(_cells, lines)):
        if cells[-1] == ">" or cells[0] == "<":
            return place, ">" if cells[-1] == ">" else "<"
        if (place, cells) in ((0, ["^"]), (len(lines) - 1, ["v"])):
            return place, cells[0]
    return None


def _parse(lines: list[Line], red: str | None) -> Entry:
    if not (found := _arrow_line(lines)):
        raise InvalidPuzzleError("the picture has no exit; write >, <, ^ or v outside it, in line with the red car")
    place, arrow = found
    rows = [(line, _cells(line)) for line in lines]
    rows[place][1].pop(0 if arrow == "<" else -1)
    rows = [(line, cells) for line, cells in rows if cells]
    cols = len(rows[0][1]) if rows else 0
    for line, cells in rows:
        if len(cells) != cols:
            raise Refusal(line.number, f"the row has {len(cells)} cells, but the first has {cols}")
    board = [cell for _, cells in rows for cell in cells]
    marks = {name: chr(number) for number, name in enumerate(dict.fromkeys([".", "#", *board]))}
    names = {mark: name for name, mark in marks.items()}
    try:
        cars = {
            names[mark]: car for mark, car in find_cars("".join(map(marks.__getitem__, board)), cols, "\0\1").items()
        }
    except InvalidPuzzleError as error:
        raise InvalidPuzzleError(f"the cells of car {names[str(error.part)]} are not one straight line") from None
    lane = place if arrow in "<>" else _column_under(lines[place], rows[0][0], arrow)
    red = _red_car(cars, lane, arrow in "<>", red)
    walls = [divmod(at, cols) for at, cell in enumerate(board) if cell == "#"]
    return Entry(RushHour.build(len(rows), cols, cars, red=red, walls=walls, exit=_EXITS[arrow]))


def _column_under(mark: Line, row: Line, arrow: str) -> int | None:
    """By its indent or, in a spreadsheet's row, by the empty fields before it."""
    indent = mark.text[: mark.text.index(arrow)]
    if fields := len(re.findall("[,;\t]", indent)):
        return fields
    return next((col for col, cell in enumerate(_CELL.finditer(row.text)) if cell.start() == len(indent)), None)


def _red_car(cars: dict[str, Car], lane: int | None, horizontal: bool, given: str | None) -> str:
    """The car that points at the exit. Of several, it is `X`."""
    aligned = [
        name
        for name, car in cars.items()
        if car.horizontal == horizontal and (car.row if horizontal else car.col) == lane
    ]
    if not aligned or (given and given not in aligned):
        raise InvalidPuzzleError(f"the exit is not in line with {f'the red car {given}' if given else 'any car'}")
    if not given and len(aligned) > 1 and "X" not in aligned:
        raise InvalidPuzzleError(f"the red car may be {' or '.join(aligned)}; give --red")
    return given or ("X" if "X" in aligned else aligned[0])


FORMAT = Format(name="rushhour-picture", fit=fit, read=read, titled=True)
