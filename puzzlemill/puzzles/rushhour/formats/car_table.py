"""What the course CSVs share: a header, then a row for each car. Another header starts another board.

A line that starts with `# ` is a comment. So is any other line of text that does not resemble a car.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.format import Entry, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.car_rows import CarRow, Header, resembles_car
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, Car, RushHour
from puzzlemill.reading.lines import HOPELESS_ROWS, could_be_title, given_up, is_decoration, is_remark, share_of_rows

_MAX_ROWS = MAX_SIDE**2
_TOO_MANY = f"there are more cars than fit the limit of {MAX_SIDE}x{MAX_SIDE}"
_HEADERS = 'car,orientation,col,row,length or car,orientation,"x,y",length'
_CAR_ROW = re.compile(r"\W*+[a-z]\w*+\W++[hv]\W++\d++\W++\d++\W++\d", re.IGNORECASE)
_SIZE_IN_NAME = re.compile(r"(?<![0-9])([1-9][0-9]?)x([1-9][0-9]?)(?![0-9])", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class CarTable:
    """One convention for the position of a car."""

    axes: Callable[[list[str]], tuple[str, str] | None]
    """Which of a header's columns are x and y; None if the header is not of this convention."""
    y_up: bool

    def fit(self, head: Sequence[Line]) -> float:
        """Full with a header of this convention. Cars under any other header fit enough to be told what it lacks."""
        header = next(filter(None, map(Header.find, head)), None)
        if header and self.axes(header.columns):
            return 1
        return share_of_rows(head, lambda text: bool(_CAR_ROW.match(text))) / 2

    def read(self, text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
        for header, lines in _tables(text.lines()):
            if header:
                yield attempt(header.line, self._parse, header, lines, text.path, options)
            else:
                yield Refusal(lines[0].number, f"a header must come before the cars: {_HEADERS}")

    def _parse(self, header: Header, lines: list[Line], path: str, options: ReadOptions) -> Entry:
        axes = self.axes(header.columns)
        if not axes:
            raise Refusal(header.line, f"the header lacks this format's position columns; headers are {_HEADERS}")
        if "length" not in header.columns:
            raise Refusal(header.line, f"the header lacks the column length; headers are {_HEADERS}")
        if not lines:
            raise Refusal(header.line, "no car follows the header")
        if len(lines) > _MAX_ROWS:
            raise Refusal(lines[_MAX_ROWS].number, _TOO_MANY)
        listed = [header.parse(line, axes) for line in lines]
        names = {row.name for row in listed}
        red = options.red or ("x" if "x" in names and "X" not in names else "X")
        if red not in names:
            raise Refusal(header.line, f"there is no red car {red}; if it has another name, give that with --red")
        warnings: list[str] = []
        cars = _distinct_cars(listed, red, warnings)
        rows, cols = options.size or _stated_size(listed) or _guessed_size(listed, path, warnings)
        placed = {name: self._place(row, rows) for name, row in cars.items()}
        try:
            return Entry(RushHour.build(rows, cols, placed, red=red, y_up=self.y_up), warnings=tuple(warnings))
        except InvalidPuzzleError as error:
            line = next((row.line for name, row in cars.items() if name == error.part), header.line)
            raise Refusal(line, str(error)) from None

    def _place(self, row: CarRow, board_rows: int) -> Car:
        top = board_rows - _reach(row)[1] if self.y_up else row.y - 1
        return Car(top, row.x - 1, row.length, row.horizontal)


def _tables(lines: Iterable[Line]) -> Iterator[tuple[Header | None, list[Line]]]:
    header: Header | None = None
    rows: list[Line] = []
    for line in lines:
        if next_header := Header.find(line):
            if rows or (header and header.columns == next_header.columns):
                yield header, rows
            header, rows = next_header, []
        elif _is_row(line.text) if header else _CAR_ROW.match(line.text) and not is_remark(line.text):
            rows.append(line)
            if len(rows) > HOPELESS_ROWS:
                raise given_up(rows[_MAX_ROWS].number, _TOO_MANY)
    if header or rows:
        yield header, rows


def _is_row(text: str) -> bool:
    return resembles_car(text) or not (is_decoration(text) or is_remark(text) or could_be_title(text))


def _distinct_cars(listed: list[CarRow], red: str, warnings: list[str]) -> dict[str, CarRow]:
    """The cars by name: one that is listed twice counts once, and one whose name is taken gets another."""
    by_place: dict[tuple[bool, int, int, int], CarRow] = {}
    for row in listed:
        place = (row.horizontal, row.x, row.y, row.length)
        if (twin := by_place.setdefault(place, row)) is not row:
            warnings.append(f"car {row.name} on line {row.line} repeats car {twin.name}; it is read once")
            if row.name == red:
                by_place[place] = row
    cars: dict[str, CarRow] = {}
    taken = {row.name for row in listed}
    for row in by_place.values():
        name = row.name
        if name == red and name in cars:
            raise Refusal(row.line, f"two cars have the red car's name {red}; rename one")
        if name in cars:
            name = next(new for number in range(2, _MAX_ROWS + 2) if (new := f"{row.name}{number}") not in taken)
            taken.add(name)
            warnings.append(f"two cars are named {row.name}; the one on line {row.line} is renamed {name}")
        if name.startswith("#"):
            warnings.append(f"line {row.line} is read as car {name}; a comment starts with '# '")
        cars[name] = row
    return cars


def _stated_size(listed: list[CarRow]) -> tuple[int, int] | None:
    stating = [row for row in listed if row.size]
    for row in stating:
        if row.size != stating[0].size:
            raise Refusal(row.line, f"the size differs from that on line {stating[0].line}; decide with --size")
    return stating[0].size if stating else None


def _guessed_size(listed: list[CarRow], path: str, warnings: list[str]) -> tuple[int, int]:
    if match := _SIZE_IN_NAME.search(PurePath(path).name):
        rows, cols = int(match[1]), int(match[2])
        if rows != cols:
            warnings.append(f"{match[0]} in the file name is read as rows x columns; --size sets another size")
        return rows, cols
    side = max(max(_reach(row)) for row in listed)
    warnings.append(f"no size is given, so the board is {side}x{side}, the smallest that fits; --size sets another")
    return side, side


def _reach(row: CarRow) -> tuple[int, int]:
    """The highest x and y that the car covers."""
    return (row.x + row.length - 1, row.y) if row.horizontal else (row.x, row.y + row.length - 1)
