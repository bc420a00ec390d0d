"""From rows of cells to a board with the usual goal, and the value of `--goal`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from puzzlemill.core.errors import InvalidPuzzleError, UsageError
from puzzlemill.core.puzzle.formats import Entry, Refusal
from puzzlemill.core.puzzle.text import Line
from puzzlemill.puzzles.tiles.formats.rows import Cell, TileRow, split_row
from puzzlemill.puzzles.tiles.rules import MAX_SIDE, Layout, Tiles, named_goals
from puzzlemill.reading.lines import quoted

IN_FILE = "in-file"
TOO_TALL = f"the grid has more rows than the limit of {MAX_SIDE}x{MAX_SIDE}"
Span = tuple[int, int]
"""Where a cell starts and ends in its row: in characters if the row is spaced, else in fields."""


class Goal(NamedTuple):
    layout: str | Layout
    """A name, or the tiles."""
    rows: int | None = None
    """Given if the tiles were written in rows."""


@lru_cache(maxsize=16)
def parse_goal(text: str) -> Goal:
    """The value of `--goal`. Raises `UsageError`."""
    if (name := text.strip().lower()) in named_goals(2, 2) or text == IN_FILE:
        return Goal(name)
    rows = [split_row(Line(1, part)).filled for part in "/".join(text.strip().splitlines()).split("/")]
    cells = [cell for row in rows for cell in row]
    if len(cells) < 4 or len(set(map(len, rows))) > 1 or not is_complete(cells):
        raise UsageError(
            f"--goal is {quoted(text)}; it must be {', '.join(named_goals(2, 2))}, {IN_FILE}, "
            'or a board with every tile once, such as "1 2 3/8 0 4/7 6 5"'
        )
    return Goal(tuple(_tiles(cells)), len(rows) if len(rows) > 1 else None)


def is_complete(cells: Sequence[Cell]) -> bool:
    """Whether the cells are the blank and every tile, once each."""
    return set(cells) in (set(range(len(cells))), set(range(1, len(cells) + 1)))


def board_of_rows(rows: Sequence[TileRow]) -> Entry:
    """The board with these rows. One of them may leave the blank open."""
    if len(rows) > 2 * MAX_SIDE:
        raise Refusal(rows[0].line, TOO_TALL)
    for row in rows:
        check_cells(row)
    grid = [row.filled for row in rows]
    widths = list(map(len, grid))
    width = max(widths, key=lambda width: (widths.count(width), width))
    odd = [place for place, cells in enumerate(grid) if len(cells) != width]
    warnings = []
    if odd:
        place, row = odd[0], rows[odd[0]]
        if len(odd) > 1 or widths[place] != width - 1 or any(0 in cells for cells in grid):
            raise Refusal(row.line, f"row {place + 1} has {widths[place]} cells, but others have {width}")
        gap = _find_gap(row, [*rows[:place], *rows[place + 1 :]])
        if gap is None and place < len(rows) - 1:
            raise Refusal(row.line, f"row {place + 1} is one cell short; if the blank is in it, write it as 0")
        if gap is None:
            gap = width - 1
            warnings.append("the last row is one cell short, so the blank is taken to be at its end")
        grid[place].insert(gap, 0)
    cells = [cell for row_cells in grid for cell in row_cells]
    if len(rows) != width and 0 not in cells:
        warnings.append(f"the board is read as {len(rows)}x{width}, with {len(cells)} as the blank")
    try:
        return Entry(Tiles.build(len(rows), width, _tiles(cells)), None, tuple(warnings), rows[0].line)
    except InvalidPuzzleError as error:
        raise Refusal(rows[error.part // width if isinstance(error.part, int) else 0].line, str(error)) from None


def board_of_run(name: str | None, row: TileRow, size: tuple[int, int] | None, *, indexed: bool = False) -> Entry:
    """The board with all its tiles in one row, perhaps after an index. `indexed` says that its neighbours have one."""
    check_cells(row)
    cells = _with_blank(row, size)
    rows, cols = size or (isqrt(len(cells)),) * 2
    if len(cells) == rows * cols + 1 and len(cells) > 4 and not name:
        if not (size or indexed) and is_complete(cells) and (other := _rectangle(len(cells))):
            raise InvalidPuzzleError(
                f"this may be a board of {len(cells)} cells, or a smaller one after an index; "
                f"decide with --size, such as {other} or {rows}x{cols}"
            )
        name, cells = str(cells[0]), cells[1:]
    if len(cells) != rows * cols or len(cells) < 4:
        wanted = f"a {rows}x{cols} board" if size else "a square board; for a rectangle, give --size"
        raise InvalidPuzzleError(f"the line has {len(cells)} cells, which do not make {wanted}")
    return Entry(Tiles.build(rows, cols, _tiles(cells)), name, (), row.line)


def check_cells(row: TileRow) -> None:
    """Refuse a row that is too long, or holds anything but tiles."""
    if len(row.filled) > MAX_SIDE**2 + 1:
        raise Refusal(row.line, f"the line has more tiles than the limit of {MAX_SIDE}x{MAX_SIDE}")
    for cell in row.cells:
        if cell and isinstance(cell, str):
            raise Refusal(row.line, f"{quoted(cell)} is not a tile; write a number, and 0 for the blank")


def _with_blank(row: TileRow, size: tuple[int, int] | None) -> list[Cell]:
    """The cells. An empty field is the blank if there is no other, and it lies between tiles or completes the board."""
    filled = row.filled
    if len(filled) == len(row.cells) or 0 in filled or not filled:
        return filled
    count = len(filled) + 1
    if len(row.cells) == count == (size[0] * size[1] if size else isqrt(count) ** 2):
        return [cell or 0 for cell in row.cells]
    places = [place for place, cell in enumerate(row.cells) if cell]
    return [cell or 0 for cell in row.cells[places[0] : places[-1] + 1]]


def _rectangle(cells: int) -> str | None:
    """A size with so many cells, if there is one."""
    shapes = (f"{rows}x{cells // rows}" for rows in range(2, MAX_SIDE + 1) if rows < cells and cells % rows == 0)
    return next(shapes, None)


def _tiles(cells: Sequence[Cell]) -> list[int]:
    """The tiles, with 0 for the blank. On a board with no blank, the highest number stands for it."""
    blank = 0 if 0 in cells else len(cells)
    return [0 if cell == blank else int(cell) for cell in cells]


def _find_gap(short: TileRow, others: Sequence[TileRow]) -> int | None:
    """The column of a blank that `short` writes as an empty field or a gap. The other rows have one cell more."""
    if any(row.spaced != short.spaced for row in others):
        return None
    spans = _spans(short)
    columns = [
        (min(start for start, _ in column), max(end for _, end in column))
        for column in zip(*map(_spans, others), strict=True)
    ]
    aligned = not short.spaced or all(left[1] < right[0] for left, right in pairwise(columns))
    gaps = [gap for gap in range(len(columns)) if aligned and _line_up(spans, columns[:gap] + columns[gap + 1 :])]
    if len(gaps) != 1:
        return _only_wide_space(short) if short.spaced else None
    # A row that merely ends early may as well have lost its gap anywhere.
    extent = len(short.text) if short.spaced else len(short.cells)
    return gaps[0] if extent > columns[gaps[0]][0] else None


def _spans(row: TileRow) -> list[Span]:
    if row.spaced:
        return [cell.span() for cell in re.finditer(r"\S+", row.text)]
    return [(place, place + 1) for place, cell in enumerate(row.cells) if cell != ""]


def _line_up(spans: list[Span], columns: list[Span]) -> bool:
    return all(start < right and left < end for (start, end), (left, right) in zip(spans, columns, strict=True))


def _only_wide_space(row: TileRow) -> int | None:
    spaces = re.split(r"\S+", f" {row.text} ")
    wide = [place for place, space in enumerate(spaces) if len(space) > 1]
    return wide[0] if len(wide) == 1 and len(spaces[wide[0]]) > 2 else None
