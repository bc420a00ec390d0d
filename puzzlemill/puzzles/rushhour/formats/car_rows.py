"""The columns of a table of cars, and the car in one row."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.reading.lines import quoted, whole_number

_NAMES = {
    "car": "car|id|name|label|letter|symbol|char|vehicle|piece|block|auto",
    "orientation": "orientation|orient|ori|direction|dir|axis|alignment|hv",
    "horizontal": "horizontal|horiz",
    "vertical": "vertical|vert",
    "length": "length|len",
    "col": "col|column",
    "row": "row",
    "x": "x",
    "y": "y",
    "size": "size|n|(?:board|grid)size|dimensions?|dim",
}
_COLUMN = re.compile(
    "(?:car|vehicle|start|pos|position|is)??(?:{})(?:pos|position|coord|coordinate|start|index)?".format(
        "|".join(f"(?P<{column}>{names})" for column, names in _NAMES.items())
    )
)
_AXES = {"h": True, "horizontal": True, "hor": True, "v": False, "vertical": False, "ver": False, "vert": False}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_HORIZONTAL = {
    "orientation": _AXES,
    "horizontal": _TRUTHS,
    "vertical": {word: not is_so for word, is_so in _TRUTHS.items()},
}
_PADDING = " \"'()\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
_SIZE = re.compile(r"([0-9]{1,9})(?:\.0+| ?x ?([0-9]{1,9}))?")


class CarRow(NamedTuple):
    """A car as the file gives it."""

    line: int
    name: str
    horizontal: bool
    x: int
    y: int
    length: int
    size: tuple[int, int] | None
    """Of the board, if the row fills a size column."""

    @property
    def reach(self) -> tuple[int, int]:
        """The highest x and y that the car covers."""
        return (self.x + self.length - 1, self.y) if self.horizontal else (self.x, self.y + self.length - 1)


def column_of(name: str) -> str:
    """Our name for a column such as `Car ID` or `start_x`; empty for one that is not read."""
    match = _COLUMN.fullmatch(re.sub(r"[\W_]", "", name.lower()))
    return (match and match.lastgroup) or ""


def car_columns(names: Sequence[str]) -> list[str] | None:
    """Our names for the columns; None unless they describe cars. Given both `car` and `id`, we read `car`."""
    plain = [name.strip(_PADDING + "#").lower() for name in names]
    columns = [column_of(name) for name in plain]
    columns = ["" if ours != name and ours in plain else ours for name, ours in zip(plain, columns, strict=True)]
    columns = ["" if ours in columns[:place] else ours for place, ours in enumerate(columns)]
    if "length" not in columns:
        columns = ["length" if name == "size" else ours for name, ours in zip(plain, columns, strict=True)]
    is_oriented = not _HORIZONTAL.keys().isdisjoint(columns)
    return columns if "car" in columns and is_oriented and {"length", "row", "col", "x"} & set(columns) else None


def parse_car(line: int, fields: Mapping[str, str], axes: tuple[str, str]) -> CarRow:
    """The car with these fields; `axes` are the columns of its x and y."""

    def value(column: str) -> str:
        if not fields.get(column):
            raise Refusal(line, f"the row has nothing in the column {column}")
        return fields[column]

    def number(column: str) -> int:
        if (found := whole_number(value(column).strip(_PADDING))) is None:
            raise Refusal(line, f"{column} is {quoted(value(column))}; it must be a whole number")
        return found

    column = next((column for column in _HORIZONTAL if column in fields), "orientation")
    if (horizontal := _HORIZONTAL[column].get(value(column).strip(_PADDING).lower())) is None:
        wanted = "H or V" if column == "orientation" else "true or false"
        raise Refusal(line, f"the orientation is {quoted(value(column))}; it must be {wanted}")
    size = parse_board_size(line, fields["size"]) if fields.get("size") else None
    return CarRow(line, value("car"), horizontal, number(axes[0]), number(axes[1]), number("length"), size)


def parse_board_size(line: int, field: str) -> tuple[int, int]:
    if not (match := _SIZE.fullmatch(field.lower())):
        raise Refusal(line, f"the size is {quoted(field)}; write it like 6 or 6x6")
    return int(match[1]), int(match[2] or match[1])


def resembles_car(text: str) -> bool:
    """Whether the line has a car's three numbers, or two among four fields, or an orientation, or little else."""
    tokens = re.findall(r"[^\s,;|\"'()]+", text.lower())
    numbers = sum(1 for token in tokens if whole_number(token) is not None)
    oriented = not _AXES.keys().isdisjoint(tokens)
    fields = len(re.findall(r"[^,;|\t]+", text))
    return numbers >= (2 if fields >= 4 else 3) or (oriented and len(tokens) <= 5) or 0 < len(tokens) < 2 * numbers
