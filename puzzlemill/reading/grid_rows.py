"""One line of a grid of characters: typed close together, spaced out, in brackets, or saved from a spreadsheet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import MAX_ROW_LENGTH, is_remark

_MARGIN = " \t,;|[]"
_UNDRAWN = {
    **dict.fromkeys(range(0x2500, 0x2580), "|"),
    **dict.fromkeys(map(ord, "\"'`")),
    ord("\N{HORIZONTAL ELLIPSIS}"): "...",  # What a word processor makes of three dots.
}
_RULE = re.compile(r"\+[-=+]*\+|={3,}")
_BETWEEN_CELLS = re.compile(r" *[,;|\t] *| +")
_BETWEEN_ROWS = re.compile(r"[)\]] *, *[(\[]")
_PARTED = re.compile(r"[^ \t,;|](?:[ \t,;|]++[^ \t,;|])++")
_FIELDS = re.compile(r"(?=.*[^\s,;0-9])(?: ?[^\s,;]? ?[,;\t])*+ ?[^\s,;]? ?")
_NUMBERS = re.compile(r"([0-9]{1,9})(?:\.0)?(?:[ \t,;|xX\u00d7]++([0-9]{1,9})(?:\.0)?)?")
_TRAILING_REMARK = re.compile(r"\s#+ +[^\W\d_]{2}")


class Row(NamedTuple):
    """A line that holds something."""

    line: int
    text: str
    """Without quotes, margins and a closing comment."""
    cells: str
    """Also without the separators, if they part single characters."""
    indent: int
    gap: int
    """How many empty lines, rules and comments come before it."""
    numbers: tuple[int, ...] = ()
    """The one or two numbers of a line that holds nothing else, such as a size line."""
    in_sheet: bool = False
    """Whether it is from a spreadsheet whose empty fields are empty cells."""


def rows_of(lines: Iterable[Line], sheet_width: int, empty: str) -> Iterator[Row]:
    """With a `sheet_width`, rows of fields are filled up to it with the mark `empty`."""
    gap = 0
    for number, whole in _undrawn(lines):
        text = whole.strip(_MARGIN)
        parted = _PARTED.fullmatch(text)
        if not text or _RULE.fullmatch(text) or _is_comment(text, bool(parted)):
            gap += 1
            continue
        if figures := _NUMBERS.fullmatch(text):
            yield Row(number, text, text, 0, gap, tuple(map(int, filter(None, figures.groups()))))
        elif sheet_width and (fields := _fields(whole)):
            yield Row(number, text, fields.ljust(sheet_width).replace(" ", empty), 0, gap, in_sheet=True)
        else:
            cells = "".join(cell or " " for cell in _BETWEEN_CELLS.split(text)) if parted else text
            yield Row(number, text, cells, len(whole) - len(whole.lstrip(_MARGIN)), gap)
        gap = 0


def sheet_width(head: Sequence[Line], empty_marks: str) -> int:
    """The width of a grid in a spreadsheet that has none of these marks; 0 for any other text."""
    rows = [fields for _, text in _undrawn(head) if len(fields := _fields(text)) > 1]
    return 0 if any(mark in row for row in rows for mark in empty_marks) else max(map(len, rows), default=0)


def with_empty_rows(rows: Sequence[Row], empty: str) -> list[Row]:
    """Rows of a spreadsheet, and the empty rows between them."""
    by_line = {row.line: row for row in rows}
    blank = rows[0]._replace(cells=empty * len(rows[0].cells))
    return [by_line.get(line, blank) for line in range(rows[0].line, rows[-1].line + 1)]


def _undrawn(lines: Iterable[Line]) -> Iterator[tuple[int, str]]:
    """Without quotes and closing comments. Nested tuples on one line give a text for each row."""
    for number, line in lines:
        text = line[:MAX_ROW_LENGTH].translate(_UNDRAWN)
        if "#" in text and (remark := _TRAILING_REMARK.search(text)):
            text = text[: remark.start()]
        if "," in text and len(parts := _BETWEEN_ROWS.split(text)) > 1:
            yield from ((number, re.split(r"[(\[]", part)[-1].strip(" ,;)]")) for part in parts)
        else:
            yield number, text


def _fields(text: str) -> str:
    """A character for each field, with a space for an empty one; nothing unless each field is that short."""
    if not _FIELDS.fullmatch(text):
        return ""
    return "".join(field.strip() or " " for field in re.split(r"[,;\t]", text)).rstrip()


def _is_comment(text: str, parted: bool) -> bool:
    """Where `#` is a cell, a row can be all `#`, or `#` and dots with spaces between."""
    return is_remark(text) and bool(text.strip("#")) and not (parted and ("." in text or text.endswith("#")))
