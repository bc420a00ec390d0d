"""Grids of numbers, each with an optional size line: `N` or `rows cols`.

An empty line may part two grids, or stand within one. So the rows are first cut into blocks wherever a grid might
end, and then a block is joined to the one before it unless it repeats that one's tiles.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import TOO_TALL, board_of_rows, is_complete
from puzzlemill.puzzles.tiles.formats.json_lists import is_json
from puzzlemill.puzzles.tiles.formats.rows import Cell, Row, is_column_header, is_row, split_row, stated_size
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.puzzles.tiles.writer import write_grid
from puzzlemill.reading.lines import HOPELESS_ROWS, given_up, share_of_rows

_GOAL_TITLE = re.compile(r"\W*+(?:goal|target|final)(?: (?:state|board|position))?\W*+", re.IGNORECASE)


def fit(head: Sequence[Line]) -> float:
    if is_json(head):
        return 0
    share = share_of_rows(head, lambda text: is_row(text) and _is_numeric(split_row(Line(0, text))))
    return share and share * fmean(_likeness(_body(grid)) for grid in _grids(head))


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    goal_titles: list[int] = []
    previous = None
    for grid in _grids(_noting_goal_titles(text.lines(), goal_titles)):
        if _is_hopeless(grid):
            raise given_up(grid[0].line, TOO_TALL)
        if previous and any(previous < line < grid[0].line for line in goal_titles):
            yield Refusal(grid[0].line, "this is a goal, which is not read from a file; remove it and give --goal")
        else:
            yield attempt(grid[0].line, _parse, grid, options.goal)
        previous = grid[-1].line


def _noting_goal_titles(lines: Iterable[Line], latest: list[int]) -> Iterator[Line]:
    for line in lines:
        if _GOAL_TITLE.fullmatch(line.text):
            latest[:] = [*latest[-2:], line.number]
        yield line


def _parse(grid: list[Row], goal: str | None) -> Entry:
    body = _body(grid)
    if not body:
        raise Refusal(grid[0].line, "no grid follows this size line")
    entry = board_of_rows(body, goal)
    if len(body) < len(grid) and (size := stated_size(grid[0])) and size != entry.puzzle.size:
        cause = "the size line says {}x{}, but the grid is {}x{}".format(*size, *entry.puzzle.size)
        raise Refusal(grid[0].line, cause)
    return entry


def _body(grid: list[Row]) -> list[Row]:
    """The rows after the size line. Unlike the first row of a grid, that has numbers which come again as tiles."""
    size, rest = stated_size(grid[0]), grid[1:]
    if size is None:
        return grid
    lone = len(grid[0].filled) == 1 and (not rest or 0 in _cells(rest) or len(rest[0].filled) > 2)
    return rest if lone or not set(size).isdisjoint(_cells(rest)) else grid


def _grids(lines: Iterable[Line]) -> Iterator[list[Row]]:
    grid: list[Row] = []
    for block in _blocks(lines):
        if grid and (_is_hopeless(grid) or _starts_anew(grid, block)):
            yield grid
            grid = []
        grid += block
    if grid:
        yield grid


def _starts_anew(grid: list[Row], block: list[Row]) -> bool:
    """A new board repeats at least the tiles 1, 2 and 3, whereas a slip of the pen repeats one."""
    if len(grid) == 1 and stated_size(grid[0]):
        return False
    seen, cells = set(_cells(_body(grid[: MAX_SIDE + 1]))), _cells(block)
    stands_out = len(block) == 1 or len(block[1].filled) > 2
    if stands_out and (size := stated_size(block[0])) and _is_size_after(size, grid):
        return True
    return sum(cell in seen for cell in cells) >= min(3, len(cells)) or not any(map(_is_numeric, block))


def _is_size_after(size: tuple[int, int], grid: list[Row]) -> bool:
    """Whether the grid is whole, and these numbers could not be the tiles of one more row."""
    cells = _cells(_body(grid[: MAX_SIDE + 1]))
    following = range(len(cells), len(cells) + len(grid[-1].filled) + 1)
    return len(cells) > 3 and is_complete(cells) and not all(number in following for number in size)


def _blocks(lines: Iterable[Line]) -> Iterator[list[Row]]:
    block: list[Row] = []
    for line in lines:
        row = split_row(line) if is_row(line.text) and (block or not is_column_header(line.text)) else None
        if block and (row is None or _may_end(block, row)):
            yield block
            block = []
        if row:
            block.append(row)
    if block:
        yield block


def _may_end(block: list[Row], following: Row) -> bool:
    """Whether the block is a square by now, or what follows may be a size line."""
    width = len(block[-1].filled)
    height = len(block) - bool(stated_size(block[0]))
    return 2 < width == height or _is_hopeless(block) or len(following.filled) < min(3, width)


def _is_hopeless(rows: list[Row]) -> bool:
    """Wide rows are slow to split, so fewer of them are followed."""
    return len(rows) * max(len(rows[-1].cells), 2 * MAX_SIDE) > HOPELESS_ROWS * 2 * MAX_SIDE


def _likeness(rows: list[Row]) -> float:
    """In a grid no number comes twice. Squaring forgives one slip, but not a table of something else."""
    cells = _cells(rows)
    if len(rows) < 2 or len(cells) < 3:
        return 0
    return (len({cell for cell in cells if isinstance(cell, int)}) / len(cells)) ** 2


def _is_numeric(row: Row) -> bool:
    return 2 * sum(isinstance(cell, int) for cell in row.cells) > len(row.filled)


def _cells(rows: Iterable[Row]) -> list[Cell]:
    return [cell for row in rows for cell in row.cells if cell != ""]


FORMAT = Format(name="tile-grid", fit=fit, read=read, write=write_grid)
