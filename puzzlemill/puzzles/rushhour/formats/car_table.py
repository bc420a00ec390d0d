"""Tables of cars: a header, then a row for each car. Another header starts another board. `# ` starts a comment.

In `course`, rows count from the top. In `course-xy`, y counts from the bottom and vertical cars extend upward. Real
files headed `car,orientation,row,col`, in that order, hold x and y too, so both formats fit those.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from puzzlemill.core.puzzle.formats import Advice, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.car_lists import MOST_CARS, TOO_MANY, judge_cars, lists_cars
from puzzlemill.puzzles.rushhour.formats.car_rows import CarRow, car_columns, parse_car, resembles_car
from puzzlemill.puzzles.rushhour.writer import write_course, write_course_xy
from puzzlemill.reading.lines import (
    HOPELESS_ROWS,
    MAX_ROW_LENGTH,
    SEPARATORS,
    given_up,
    is_decoration,
    is_remark,
    share_of_rows,
    split_fields,
)
from puzzlemill.reading.readings import until_refused

_HEADERS = 'car,orientation,col,row,length or car,orientation,"x,y",length'
_CAR_ROW = re.compile(r"\W*+[a-z]\w*+\W++[hv]\W++\d++\W++\d++\W++\d", re.IGNORECASE)
_MAY_BE_HEADER = re.compile(r"ori|dir|axis|align|vert|h\W?v", re.IGNORECASE)
_BOTH_AXES = re.compile(r"\W*[xy] ?, ?[xy]\W*", re.IGNORECASE)
_TITLE = re.compile(r"[^\W\d_]{3}|[^\W\0-\u024f]|^\W*[A-Za-z]\W?[0-9]{1,3}\W*$")
"""A word, in any script, or a label such as `A07`."""


@dataclass(frozen=True, kw_only=True)
class _Header:
    """The line that names the columns. A column `x,y` counts as two."""

    line: int
    separator: str
    columns: list[str]
    of_course: bool
    """Whether it uses the course's words, and so may follow the course in counting y from the bottom."""

    @classmethod
    def find(cls, line: Line) -> Self | None:
        text = line.text[:MAX_ROW_LENGTH].lower()
        for separator in SEPARATORS + " " if _MAY_BE_HEADER.search(text) and "{" not in text else "":
            fields = split_fields(text, separator)
            names = [
                name for field in fields for name in (field.split(",") if _BOTH_AXES.fullmatch(field) else [field])
            ]
            whole = not any(mark in name for name in names for mark in ",;|")
            if whole and (columns := car_columns(names)) and not _CAR_ROW.search(text):
                of_course = {"car", "orientation"} <= set(re.findall(r"\w+", text))
                return cls(line=line.number, separator=separator, columns=columns, of_course=of_course)
        return None

    def axes(self, y_up: bool) -> tuple[str, str] | None:
        """The columns that hold x and y."""
        if "col" in self.columns and "row" in self.columns and not y_up:
            return "col", "row"
        if "x" in self.columns and "y" in self.columns:
            return "x", "y"
        swapped = self.of_course and "row" in self.columns and "col" in self.columns[self.columns.index("row") :]
        return ("row", "col") if swapped else None

    def parse(self, line: Line, axes: tuple[str, str]) -> CarRow:
        fields = split_fields(line.text, self.separator)
        for place, column in enumerate(self.columns):
            if column in ("x", "y") and place < len(fields):
                fields[place : place + 1] = fields[place].split(",")
        if _CAR_ROW.match(",".join(fields[len(self.columns) :])):
            raise Refusal(line.number, "there are two cars on this line; give each a line of its own")
        return parse_car(line.number, dict(zip(self.columns, fields, strict=False)), axes)


def _fit(head: Sequence[Line], *, y_up: bool) -> float:
    """About 1 under this format's header. Under another, cars score enough for a message that says what it lacks."""
    header = next(filter(None, map(_Header.find, head)), None)
    if header and (axes := header.axes(y_up)):
        return 0.99 if axes == ("x", "y") and y_up != header.of_course else 1
    return share_of_rows(head, lambda text: bool(_CAR_ROW.match(text))) / 2


def _read(text: Text, options: ReadOptions, *, y_up: bool) -> Iterator[Item]:
    for part in _tables(text.lines()):
        yield from [part] if isinstance(part, Line) else until_refused(_board(*part, text.path, options, y_up))


def _board(header: _Header | None, lines: list[Line], path: str, options: ReadOptions, y_up: bool) -> Iterator[Item]:
    if not header:
        raise Refusal(lines[0].number, f"a header must come before the cars: {_HEADERS}")
    if not (axes := header.axes(y_up)):
        raise Refusal(header.line, f"the header lacks this format's position columns; headers are {_HEADERS}")
    if "length" not in header.columns:
        raise Refusal(header.line, f"the header lacks the column length; headers are {_HEADERS}")
    if not lines:
        raise Refusal(header.line, "no car follows the header")
    if len(lines) > MOST_CARS:
        raise Refusal(lines[MOST_CARS].number, TOO_MANY)
    guessed = axes == ("x", "y") and not (y_up or options.input_format)
    assumed = ("y is counted from the top; --input-format course-xy counts it from the bottom",) if guessed else ()
    cars = [header.parse(line, axes) for line in lines]
    yield from judge_cars(header.line, cars, path, options, y_up=y_up, assumed=assumed)


def _tables(lines: Iterable[Line]) -> Iterator[tuple[_Header | None, list[Line]] | Line]:
    """Each header with its rows, and the other lines. Under a header, every line is a row unless it is plain text."""
    header: _Header | None = None
    rows: list[Line] = []
    others: list[Line] = []
    for line in lines:
        text = line.text[:MAX_ROW_LENGTH]
        if next_header := _Header.find(line):
            if rows or (header and header.columns == next_header.columns):
                yield header, rows
            yield from others
            header, rows, others = next_header, [], []
        elif not (is_decoration(text) or is_remark(text)):
            is_row = resembles_car(text) or not _TITLE.search(text) if header else _CAR_ROW.search(text)
            (rows if is_row else others).append(Line(line.number, text))
            if len(rows) + len(others) > HOPELESS_ROWS:
                raise given_up(rows[min(MOST_CARS, len(rows) - 1)].number if rows else line.number, TOO_MANY)
    if header or rows:
        yield header, rows
    yield from others


COURSE = Format(
    name="course",
    fit=partial(_fit, y_up=False),
    read=partial(_read, y_up=False),
    titled=True,
    advice=Advice(lists_cars, "a Rush Hour board", "car,orientation,col,row,length\nX,H,1,3,2\nA,V,4,1,3"),
    write=write_course,
    ending=".csv",
)
COURSE_XY = Format(
    name="course-xy",
    fit=partial(_fit, y_up=True),
    read=partial(_read, y_up=True),
    titled=True,
    write=write_course_xy,
    ending=".csv",
)
