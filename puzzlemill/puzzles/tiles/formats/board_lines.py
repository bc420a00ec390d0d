"""One board a line: rows joined by `/`, or all tiles in a run, which is square unless a size is given.

A line may start with an index or with `name:`. The first line may be a size: `N` or `rows cols`. With
`--goal in-file`, a line may hold a start and its goal.
"""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import IN_FILE, board_of_rows, board_of_run, is_complete
from puzzlemill.puzzles.tiles.formats.goals import with_goals
from puzzlemill.puzzles.tiles.formats.json_lists import is_json
from puzzlemill.puzzles.tiles.formats.rows import (
    Cell,
    TileRow,
    cells_of,
    is_column_header,
    is_row,
    other_line,
    split_row,
    stated_size,
)
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.puzzles.tiles.writer import write_line
from puzzlemill.reading.lines import MAX_ROW_LENGTH, share_of_rows, without_comment

_LABEL = re.compile(r"\s*+(?:([^:\[\]{}]{1,100}):|([0-9]{1,9})[.)](?=\s++[0-9]++[\s,;]))")


def fit(head: Sequence[Line]) -> float:
    if is_json(head):
        return 0
    boards = [_split(line)[1] for line in head if _is_board(line.text)]
    scores = [1 if _start_and_goal(rows) else _likeness(rows) for rows in boards if not _size_line(rows)]
    return fmean(scores) * share_of_rows(head, _is_board) if scores else 0


@with_goals
def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    size, begun = options.size, False
    indexed = any(_is_plainly_indexed(_split(line)[1][0].filled) for line in text.head if _is_board(line.text))
    for line in text.lines():
        if not _is_board(line.text):
            yield other_line(line)
            continue
        name, rows = _split(line)
        if not begun and (stated := _size_line(rows)):
            size = stated
        elif isinstance(board := attempt(line.number, _parse, name, rows, size, indexed), Entry):
            yield board
        elif (pair := _start_and_goal(rows)) and options.goal == IN_FILE:
            yield from (attempt(line.number, _parse, name, half, size, False) for half in pair)
        elif pair:
            yield Refusal(line.number, f"the line holds two boards; for a start and its goal, give --goal {IN_FILE}")
        else:
            yield board
        begun = True


def _split(line: Line) -> tuple[str | None, list[TileRow]]:
    """The name and the rows of a line that resembles a board."""
    name, board = _split_label(line.text)
    parts = board.strip().strip("/").split("/", MAX_SIDE**2) if "/" in board else [board]
    return name, [split_row(Line(line.number, part)) for part in parts]


def _start_and_goal(rows: list[TileRow]) -> list[list[TileRow]]:
    """The rows of each board, if the line holds two. A side or an index may come first, and an arrow between."""
    fields = re.findall(r"[^\s,;|>\u2192()\[\]]+", " ".join(row.text for row in rows).replace("->", " "))
    cells = split_row(Line(0, " ".join(fields))).filled[len(fields) % 2 :]
    halves = cells[: len(cells) // 2], cells[len(cells) // 2 :]
    if len(cells) < 8 or not all(map(is_complete, halves)):
        return []
    width = len(cells) // 2 // ((len(rows) + 1) // 2) or 1
    return [[rows[0]._replace(cells=half[at : at + width]) for at in range(0, len(half), width)] for half in halves]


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


def _size_line(rows: list[TileRow]) -> tuple[int, int] | None:
    size = stated_size(rows[0]) if len(rows) == 1 else None
    return size if size and 2 <= min(size) <= max(size) <= MAX_SIDE else None


def _parse(name: str | None, rows: list[TileRow], size: tuple[int, int] | None, indexed: bool) -> Entry:
    first, *others = rows
    if not others:
        return board_of_run(name, first, size, indexed=indexed)
    cells = cells_of(rows)
    if not name and all(len(row.filled) == len(first.filled) - 1 for row in others) and is_complete(cells[1:]):
        name, first = str(cells[0]), first._replace(cells=first.filled[1:])
    return board_of_rows([first, *others])._replace(name=name)


def _is_plainly_indexed(cells: list[Cell]) -> bool:
    return is_complete(cells[1:]) and not is_complete(cells)


def _likeness(rows: list[TileRow]) -> float:
    """A whole board has each number up to its count of cells, whereas a row of a grid has higher ones."""
    cells = cells_of(rows)
    tiles = {cell for cell in cells if isinstance(cell, int)}
    strangers = sum(isinstance(cell, str) for cell in cells)
    nested = any("[" in row.text for row in rows)
    if nested or len(cells) < 3 or 4 * len(tiles) < len(cells) or 4 * strangers >= len(cells):
        return 0
    if len(cells) > MAX_SIDE**2 + 1:
        return 0.5
    return sum(tile <= len(cells) for tile in tiles) / len(cells)


FORMAT = Format(name="tile-lines", fit=fit, read=read, write=write_line)
