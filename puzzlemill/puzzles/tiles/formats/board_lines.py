"""One board a line: rows joined by `/`, or all tiles in a run, which is square unless a size is given.

A line may start with an index or with `name:`, and figures may follow its board. The first line may be a size: `N` or
`rows cols`. With `--goal in-file`, a line may hold a start and its goal. An 8-puzzle needs no spaces: `413726058`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import isqrt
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
    is_figure,
    is_row,
    other_line,
    split_row,
    stated_size,
)
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.puzzles.tiles.writer import write_line
from puzzlemill.reading.lines import MAX_ROW_LENGTH, share_of_rows, without_comment

_LABEL = re.compile(r"\s*+(?:([^:\[\]{}]{1,100}):|([0-9]{1,9})[.)](?=\s++[0-9]++[\s,;]))")
_DIGITS = re.compile(r"(?<![\w.-])([0-9_xX-]{9}|[0-9_xX]{3}([ /])[0-9_xX]{3}\2[0-9_xX]{3})(?:\.0)?(?![\w.-])")
_FIGURE = re.compile(r"-1|[0-9][0-9.e+-]*+(?:m?s)?")
_MOST_FIGURES = 4


def fit(head: Sequence[Line]) -> float:
    if is_json(head):
        return 0
    boards = [_split(line)[1] for line in head if _is_board(line.text)]
    scores = [1 if _start_and_goal(rows) else _likeness(rows) for rows in boards if not _is_number(rows)]
    return fmean(scores) * share_of_rows(head, _is_board) if scores else 0


@with_goals
def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    size, begun = options.size, False
    runs = [rows[0].filled for line in text.head if _is_board(line.text) and len(rows := _split(line)[1]) == 1]
    indexed = any(map(_is_plainly_indexed, runs))
    start = _start_before_figures(runs, size)
    for line in text.lines():
        if not _is_board(line.text):
            yield other_line(line)
            continue
        name, rows = _split(line)
        if not begun and (stated := _size_line(rows)):
            size = stated
        elif begun and len(rows) == 1 and is_figure(rows[0]):
            yield other_line(line)
        elif start is not None and len(rows) == 1 and (end := _end_before_figures(rows[0].filled, start, size)):
            yield attempt(line.number, _parse_before_figures, name, rows[0], size, slice(start, end))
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
    """The rows of each board, if the line holds two. An arrow may part them, and a number come first or last."""
    fields = re.findall(r"[^\s,;|>\u2192()\[\]]+", " ".join(row.text for row in rows).replace("->", " "))
    cells = split_row(Line(0, " ".join(fields))).filled
    count = len(cells) // 2
    pairs = ((cells[at : at + count], cells[at + count : at + 2 * count]) for at in (len(cells) % 2, 0))
    halves = next((pair for pair in pairs if all(map(is_complete, pair))), None)
    if count < 4 or not halves:
        return []
    width = count // ((len(rows) + 1) // 2) or 1
    return [[rows[0]._replace(cells=half[at : at + width]) for at in range(0, len(half), width)] for half in halves]


def _is_board(text: str) -> bool:
    name, board = _split_label(text)
    return (
        is_row(board)
        and not is_column_header(board)
        and (not name or len(re.findall(r"[0-9]+", board[:MAX_ROW_LENGTH])) > 3 or is_row(text))
    )


@lru_cache(maxsize=1)
def _split_label(text: str) -> tuple[str | None, str]:
    text = without_comment(text)
    label = _LABEL.match(text)
    return ((label[1] or label[2]).strip(), _spaced(text[label.end() :])) if label else (None, _spaced(text))


def _spaced(text: str) -> str:
    """With the tiles of `413726058` or `413/726/058` apart. After a longer board, nine digits are a figure."""
    if len(text) > 80 or not (found := _DIGITS.search(text)) or len(set(found[1])) < 7:
        return text
    fields = re.findall(r"""[^\s,;|"']+""", text)
    return _DIGITS.sub(lambda run: " ".join(re.sub("[ /]", "", run[1])), " ".join(fields)) if len(fields) < 9 else text


def _is_number(rows: list[TileRow]) -> bool:
    return bool(_size_line(rows)) or (len(rows) == 1 and is_figure(rows[0]))


def _start_before_figures(runs: list[list[Cell]], size: tuple[int, int] | None) -> int | None:
    """If most lines have figures after their boards, where the boards start: at 0, or at 1 after an index.

    A line that is a board as it stands, with or without an index, is no evidence.
    """
    boards = [cells for cells in runs if len(cells) >= 9]
    odd = [cells for cells in boards if not (is_complete(cells) or is_complete(cells[1:]))]
    counts = {start: sum(bool(_end_before_figures(cells, start, size)) for cells in boards) for start in (0, 1)}
    start = max(counts, key=counts.__getitem__)
    is_clear = counts[start] > max(counts[1 - start], len(boards) / 2)
    return start if is_clear and any(_end_before_figures(cells, start, size) for cells in odd) else None


def _end_before_figures(cells: list[Cell], start: int, size: tuple[int, int] | None) -> int | None:
    """Where the board that begins at `start` ends, if it is whole and a few numbers follow it."""
    count = size[0] * size[1] if size else isqrt(max(len(cells) - start - 1, 0)) ** 2
    figures = cells[start + count :]
    plain = 0 < len(figures) <= _MOST_FIGURES and all(_FIGURE.fullmatch(str(figure)) for figure in figures)
    return start + count if plain and (size or count >= 9) and is_complete(cells[start : start + count]) else None


def _parse_before_figures(name: str | None, row: TileRow, size: tuple[int, int] | None, board: slice) -> Entry:
    cells = row.filled
    entry = board_of_run(name or (str(cells[0]) if board.start else None), row._replace(cells=cells[board]), size)
    return entry.warned(f"what follows the board is not read: {' '.join(map(str, cells[board.stop :]))}")


def _size_line(rows: list[TileRow]) -> tuple[int, int] | None:
    size = stated_size(rows[0]) if len(rows) == 1 else None
    return size if size and 2 <= min(size) <= max(size) <= MAX_SIDE else None


def _parse(name: str | None, rows: list[TileRow], size: tuple[int, int] | None, indexed: bool) -> Entry:
    first, *others = rows
    if not others:
        entry, cells = board_of_run(name, first, size, indexed=indexed), first.filled
        if not (indexed or name) and entry.name and is_complete(cells[:-1]):
            return entry.warned(f"the first {cells[0]} is read as an index; if the last is a figure, delete it")
        return entry
    cells = cells_of(rows)
    if not name and all(len(row.filled) == len(first.filled) - 1 for row in others) and is_complete(cells[1:]):
        name, first = str(cells[0]), first._replace(cells=first.filled[1:])
    return board_of_rows([first, *others])._replace(name=name)


def _is_plainly_indexed(cells: list[Cell]) -> bool:
    return is_complete(cells[1:]) and not (is_complete(cells) or is_complete(cells[:-1]))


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
