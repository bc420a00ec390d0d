"""The header and the rows of a course CSV."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from puzzlemill.core.format import Refusal
from puzzlemill.core.text import Line
from puzzlemill.reading.lines import MAX_ROW_LENGTH, SEPARATORS, is_remark, quoted, split_fields, whole_number

_SYNONYMS = {"column": "col", "n": "size"}
_HORIZONTAL = {"h": True, "horizontal": True, "v": False, "vertical": False}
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


@dataclass(frozen=True, kw_only=True)
class Header:
    """The line that names the columns. A column `x,y` counts as two."""

    line: int
    separator: str
    columns: list[str]

    @classmethod
    def find(cls, line: Line) -> Self | None:
        """The header that this line is, if it is one."""
        text = line.text[:MAX_ROW_LENGTH].lower()
        if "orientation" not in text:
            return None
        for separator in SEPARATORS + " ":
            names = [name.strip(_PADDING + "#") for field in split_fields(text, separator) for name in _parts(field)]
            if {"car", "orientation"} <= set(names) and not {"length", "row", "col", "x"}.isdisjoint(names):
                return cls(line=line.number, separator=separator, columns=[_SYNONYMS.get(name, name) for name in names])
        return None

    def parse(self, line: Line, axes: tuple[str, str]) -> CarRow:
        """The car in a row; `axes` are the columns of its x and y."""
        fields = self._fields(line)

        def value(column: str) -> str:
            if not fields.get(column):
                raise Refusal(line.number, f"the row has nothing in the column {column}")
            return fields[column]

        def number(column: str) -> int:
            if (found := whole_number(value(column).strip(_PADDING))) is None:
                raise Refusal(line.number, f"{column} is {quoted(value(column))}; it must be a whole number")
            return found

        horizontal = _HORIZONTAL.get(value("orientation").strip(_PADDING).lower())
        if horizontal is None:
            raise Refusal(line.number, f"the orientation is {quoted(value('orientation'))}; it must be H or V")
        size = _size(line, fields["size"]) if fields.get("size") else None
        return CarRow(line.number, value("car"), horizontal, number(axes[0]), number(axes[1]), number("length"), size)

    def _fields(self, line: Line) -> dict[str, str]:
        fields = split_fields(line.text, self.separator)
        for place, column in enumerate(self.columns):
            if column in ("x", "y") and place < len(fields):
                fields[place : place + 1] = fields[place].split(",")
        return dict(zip(self.columns, fields, strict=False))


def resembles_car(text: str) -> bool:
    """Whether the line has a car's three numbers, or an orientation, or little but numbers."""
    tokens = re.findall(r"[^\s,;|\"'()]+", text[:MAX_ROW_LENGTH].lower())
    numbers = sum(1 for token in tokens if whole_number(token) is not None)
    oriented = not _HORIZONTAL.keys().isdisjoint(tokens)
    return not is_remark(text) and (numbers >= 3 or (oriented and len(tokens) <= 5) or 0 < len(tokens) < 2 * numbers)


def _parts(field: str) -> list[str]:
    return field.split(",") if re.fullmatch(r"[xy] ?, ?[xy]", field.strip(_PADDING)) else [field]


def _size(line: Line, field: str) -> tuple[int, int]:
    if not (match := _SIZE.fullmatch(field.lower())):
        raise Refusal(line.number, f"the size is {quoted(field)}; write it like 6 or 6x6")
    return int(match[1]), int(match[2] or match[1])
