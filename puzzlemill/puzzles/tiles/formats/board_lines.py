"""One board a line: rows joined by `/`, or all tiles in a run, which is square unless a size is given.

A line may start with an index or with `name:`. The first line may be a size: `N` or `rows cols`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import board_of_rows, board_of_run, is_complete
from puzzlemill.puzzles.tiles.formats.json_lists import is_json
from puzzlemill.puzzles.tiles.formats.rows import Cell, Row, is_column_header, is_row, split_row, stated_size
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.puzzles.tiles.writer import write_line
from puzzlemill.reading.lines import MAX_ROW_LENGTH, share_of_rows, without_comment

_LABEL = re.compile(r"\s*+(?:([^:\[\]{}]{1,100}):|([0-9]{1,9})[.)](?=\s++[0-9]++[\s,;]))")


def fit(head: Sequence[Line]) -> float:
    if is_json(head):
        return 0
    scores = [_likeness(rows) for _, rows in _boards(head) if not _size_line(rows)]
    return fmean(scores) * share_of_rows(head, _is_board) if scores else 0


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    size = options.size
    indexed = any(_is_plainly_indexed(rows[0].filled) for _, rows in _boards(text.head))
    for place, (name, rows) in enumerate(_boards(text.lines())):
        if not place and (stated := _size_line(rows)):
            size = stated
        elif len(rows) > 1:
            yield attempt(rows[0].line, _parse_rows, name, rows, options.goal)
        else:
            yield attempt(rows[0].line, board_of_run, name, rows[0], size, options.goal, indexed=indexed)


def _boards(lines: Iterable[Line]) -> Iterator[tuple[str | None, list[Row]]]:
    """The name and the rows of each line that resembles a board."""
    for number, text in lines:
        if _is_board(text):
            name, board = _split_label(text)
            parts = board.strip().strip("/").split("/", MAX_SIDE**2) if "/" in board else [board]
            yield name, [split_row(Line(number, part)) for part in parts]


def _is_board(text: str) -> bool:
    name, board = _split_label(text)
    return (
        is_row(board)
        and not is_column_header(board)
        and (not name or len(re.findall(r"[0-9]+", board[:MAX_ROW_LENGTH])) > 3 or is_row(text))
    )


def _split_label(text: str) -> tuple[str | None, str]:
    text = without_comment(text)
    label = _LABEL.match(text)
    return ((label[1] or label[2]).strip(), text[label.end() :]) if label else (None, text)


def _size_line(rows: list[Row]) -> tuple[int, int] | None:
    size = stated_size(rows[0]) if len(rows) == 1 else None
    return size if size and 2 <= min(size) <= max(size) <= MAX_SIDE else None


def _parse_rows(name: str | None, rows: list[Row], goal: str | None) -> Entry:
    first, *others = rows
    cells = [cell for row in rows for cell in row.filled]
    if not name and all(len(row.filled) == len(first.filled) - 1 for row in others) and is_complete(cells[1:]):
        name, first = str(cells[0]), first._replace(cells=first.filled[1:])
    return board_of_rows([first, *others], goal)._replace(name=name)


def _is_plainly_indexed(cells: list[Cell]) -> bool:
    return is_complete(cells[1:]) and not is_complete(cells)


def _likeness(rows: list[Row]) -> float:
    """A whole board has each number up to its count of cells, whereas a row of a grid has higher ones."""
    cells = [cell for row in rows for cell in row.filled]
    tiles = {cell for cell in cells if isinstance(cell, int)}
    strangers = sum(isinstance(cell, str) for cell in cells)
    nested = any("[" in row.text for row in rows)
    if nested or len(cells) < 3 or 4 * len(tiles) < len(cells) or 4 * strangers >= len(cells):
        return 0
    if len(cells) > MAX_SIDE**2 + 1:
        return 0.5
    return sum(tile <= len(cells) for tile in tiles) / len(cells)


FORMAT = Format(name="tile-lines", fit=fit, read=read, write=write_line)
