"""One line of tiles, freed from its separators, quotes, brackets and borders. `#` starts a comment."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import NamedTuple

from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import (
    MAX_ROW_LENGTH,
    SEPARATORS,
    SHEET_ERROR,
    could_be_title,
    is_decoration,
    whole_number,
    without_comment,
)

Cell = int | str
"""A tile, with 0 for any spelling of the blank; or "" for an empty field; or the text of what is neither."""

_BLANKS = ("-", "--", "_", "__", "x", "X", "xx", "XX", ".", "\N{EN DASH}", "\N{EM DASH}", "null", "None")
_COMMON_CELLS: dict[str, Cell] = {**dict.fromkeys(_BLANKS, 0), **{str(tile): tile for tile in range(257)}}
_TOKEN = re.compile(r"""[^\s,;|/"'\[\](){}]+""")
_UNDRAWN = str.maketrans(dict.fromkeys("│┃║", "|") | dict.fromkeys("\"'", " "))
_BRACKETED_CELL = re.compile(r"\[( *[^\s,;\[\]]* *)\]")
_HEADER_START = re.compile(r"\W*+[A-Za-z]")
_PLAIN_ROW = re.compile(r" *+(?:[0-9]{1,3}+(?: ++|$)){1,300}+")
_GOAL_LABEL = re.compile(
    r"\W*+(?:the )?(?:(?:goal|target|final|solved|desired|end(?=.*[:a-z])|finish)"
    r"(?:[ _-]?(?:state|board|position|grid|puzzle|config|configuration|matrix|layout))?"
    r"|(?:estado )?(?:final|objetivo|meta)|ziel\w*|doel\w*|but|tujuan)(?: ?#?[0-9]+| is)?\W*+",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\s*+[\[({][\[({\s]*+")


class TileRow(NamedTuple):
    line: int
    cells: list[Cell]
    text: str
    """The text that `cells` were split from, in its original columns."""
    spaced: bool
    """Whether nothing but spaces separates the cells."""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


def cells_of(rows: Iterable[TileRow]) -> list[Cell]:
    """The filled cells, row after row."""
    return [cell for row in rows for cell in row.cells if cell != ""]


def is_row(text: str) -> bool:
    """Whether the line resembles a row of tiles, or at least can't be dropped as a title or decoration."""
    if _PLAIN_ROW.fullmatch(text):
        return True
    text = without_comment(text)
    if is_decoration(text):
        return False
    tokens = _TOKEN.findall(text[:MAX_ROW_LENGTH])
    mostly_tiles = 2 * sum(isinstance(_cell(token), int) for token in tokens) > len(tokens)
    all_short = len(tokens) > 1 and all(len(token) <= 2 for token in tokens)
    return mostly_tiles or all_short or not could_be_title(text) or bool(SHEET_ERROR.search(text))


def is_goal_label(text: str) -> bool:
    """Whether the text says that a goal follows, as `Goal state:` does."""
    return len(text) < 100 and bool(_GOAL_LABEL.fullmatch(text))


def other_line(line: Line) -> Line:
    """A line that is no row, without its comment, unless the comment labels a goal."""
    return line if is_goal_label(line.text) else Line(line.number, without_comment(line.text))


def is_column_header(text: str) -> bool:
    """Whether the line names columns in order: `A,B,C`, or `c1,c2,c3`."""
    names = [name.upper() for name in _TOKEN.findall(text[:MAX_ROW_LENGTH])] if _HEADER_START.match(text) else []
    if len(names) < 2:
        return False
    letter, first = names[0][0], int(names[0][1:] == "1")
    return names in (list(ascii_uppercase[: len(names)]), [f"{letter}{first + at}" for at in range(len(names))])


def split_row(line: Line) -> TileRow:
    """The cells of a line. A very long line is cut first, and is still too long to be a row."""
    if _PLAIN_ROW.fullmatch(line.text):
        return TileRow(line.number, [_cell(field) for field in line.text.split()], line.text, spaced=True)
    text = without_comment(line.text)
    if len(text) > MAX_ROW_LENGTH:
        text = text.strip(" " + SEPARATORS)[:MAX_ROW_LENGTH]
    text = _without_frame(text.translate(_UNDRAWN))
    separator = next((mark for mark in ",;|" if mark in text), None)
    if not separator and "\t" in text and not re.search(r"\S +\S", text):
        separator = "\t"
    return TileRow(line.number, [_cell(field.strip()) for field in text.split(separator)], text, not separator)


def stated_size(row: TileRow) -> tuple[int, int] | None:
    """The rows and columns, if this can be a size line: `N` or `rows cols`."""
    match row.filled:
        case [int(side)]:
            return side, side
        case [int(rows), int(cols)]:
            return rows, cols
    return None


def is_figure(row: TileRow) -> bool:
    """Whether the row is one small number, as the length of a solution is."""
    return len(row.filled) == 1 and bool(re.fullmatch(r"-1|[0-9]{1,4}", str(row.filled[0])))


def _cell(field: str) -> Cell:
    if field in _COMMON_CELLS:
        return _COMMON_CELLS[field]
    number = whole_number(field)
    return field if number is None or field[0] in "+-" else number


def _without_frame(text: str) -> str:
    """Brackets between groups of tiles stay, and spoil the row: to drop them would lose the board's shape."""
    if text.count("[") > 1:
        text = _BRACKETED_CELL.sub(lambda cell: f" {cell[1] if cell[1].strip() else '_'} ", text)
    if opening := _OPENING.match(text):
        text = " " * opening.end() + text[opening.end() :]
    if (closed := text.rstrip(" \t,;")).endswith(("]", ")", "}")):
        text = closed.rstrip("])} ")
    if (inner := text.strip()).startswith("|") and inner.endswith("|"):
        text = inner[1:-1]
    return text
