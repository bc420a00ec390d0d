"""Grids of numbers, each with an optional size line: `N` or `rows cols`.

An empty line may part two grids, or stand within one. So the rows are first cut into blocks wherever a grid might
end, and then a block is joined to the one before it unless it repeats that one's tiles.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from puzzlemill.core.puzzle.formats import Advice, Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import TOO_TALL, board_of_rows, board_of_run, is_complete
from puzzlemill.puzzles.tiles.formats.goals import with_goals
from puzzlemill.puzzles.tiles.formats.json_lists import is_json
from puzzlemill.puzzles.tiles.formats.rows import (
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
from puzzlemill.puzzles.tiles.writer import write_grid
from puzzlemill.reading.lines import HOPELESS_ROWS, MAX_ROW_LENGTH, given_up, quoted, share_of_rows

_LABELLED = re.compile(r"\s*+[^\W\d_][^:#]{0,40}+:(?=\W*+\w++\W++\w)")
"""A label on the line of the first row."""
_NO_TILE = 10**7
"""A number this long is more likely a whole 8-puzzle."""


@dataclass
class _Block:
    others: list[Line] = field(default_factory=list)
    """The lines before its rows, or between them."""
    rows: list[TileRow] = field(default_factory=list)


def fit(head: Sequence[Line]) -> float:
    if is_json(head):
        return 0
    share = share_of_rows(head, lambda text: is_row(text) and _is_numeric(split_row(Line(0, text))))
    bodies = [_body(grid.rows) for grid in _grids(head) if grid.rows] if share else []
    grids = [body for body in bodies if body and not _is_run(body) and not (len(body) == 1 and is_figure(body[0]))]
    return share * fmean([_likeness(body) for body in grids] or [0])


@with_goals
def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    board: Entry | Refusal | None = None
    since: list[Line] = []
    for grid in _grids(text.lines()):
        rows = grid.rows
        if not rows and len(since) < HOPELESS_ROWS:
            since += grid.others
            continue
        if rows and isinstance(board, Entry) and _begins_with_figure(rows):
            board, rows = board.warned(f"line {rows[0].line} is not read: {quoted(rows[0].text)}"), rows[1:]
        yield from [*([board] if board else []), *since, *grid.others]
        if rows and _is_hopeless(rows):
            raise given_up(rows[0].line, TOO_TALL)
        board, since = attempt(rows[0].line, _parse, rows) if rows else None, []
    yield from [*([board] if board else []), *since]


def _begins_with_figure(rows: list[TileRow]) -> bool:
    """Whether the first row is no size line, but a figure of the board above it, such as its length."""
    if not is_figure(rows[0]) or isinstance(attempt(0, _parse, rows), Entry):
        return False
    return len(rows) == 1 or isinstance(attempt(0, _parse, rows[1:]), Entry)


def _parse(grid: list[TileRow]) -> Entry:
    body = _body(grid)
    if not body:
        raise Refusal(grid[0].line, "no grid follows this size line")
    size = stated_size(grid[0]) if len(body) < len(grid) else None
    entry = board_of_run(None, body[0], size) if _is_run(body) else board_of_rows(body)
    if size and size != entry.puzzle.size:
        cause = "the size line says {}x{}, but the grid is {}x{}".format(*size, *entry.puzzle.size)
        raise Refusal(grid[0].line, cause)
    return entry


def _is_run(rows: list[TileRow]) -> bool:
    """Whether a whole board is on one line, as a goal under a grid may be."""
    return len(rows) == 1 and len(rows[0].filled) > 8 and is_complete(rows[0].filled)


def _body(grid: list[TileRow]) -> list[TileRow]:
    """The rows without any size line. `3 3` or `2 4` is a size, not a row, if its numbers come again as tiles."""
    size, rest = stated_size(grid[0]), grid[1:]
    if size is None:
        return grid
    lone = len(grid[0].filled) == 1 and (not rest or 0 in cells_of(rest) or len(rest[0].filled) > 2)
    return rest if lone or not set(size).isdisjoint(cells_of(rest)) else grid


def _grids(lines: Iterable[Line]) -> Iterator[_Block]:
    grid = _Block()
    for block in _blocks(lines):
        if not (grid.rows and block.rows) or _is_hopeless(grid.rows) or _starts_anew(grid.rows, block.rows):
            yield grid
            grid = _Block()
        grid.others += block.others
        grid.rows += block.rows
    yield grid


def _starts_anew(grid: list[TileRow], block: list[TileRow]) -> bool:
    """A new board repeats at least the tiles 1, 2 and 3, whereas a slip of the pen repeats one."""
    if len(grid) == 1 and stated_size(grid[0]):
        return False
    seen, cells = set(cells_of(_body(grid[: MAX_SIDE + 1]))), cells_of(block)
    if is_figure(block[0]) and len(cells_of(body := _body(grid))) == len(body) ** 2 > 4 and is_complete(cells_of(body)):
        return True
    stands_out = len(block) == 1 or len(block[1].filled) > 2
    if stands_out and (size := stated_size(block[0])) and _is_size_after(size, grid):
        return True
    return sum(cell in seen for cell in cells) >= min(3, len(cells)) or not any(map(_is_numeric, block))


def _is_size_after(size: tuple[int, int], grid: list[TileRow]) -> bool:
    """Whether the grid is whole, and these numbers could not be the tiles of one more row."""
    cells = cells_of(_body(grid[: MAX_SIDE + 1]))
    following = range(len(cells), len(cells) + len(grid[-1].filled) + 1)
    return len(cells) > 3 and is_complete(cells) and not all(number in following for number in size)


def _blocks(lines: Iterable[Line]) -> Iterator[_Block]:
    block = _Block()
    for line in _labels_apart(lines):
        is_tiles = is_row(line.text) and (block.rows or not is_column_header(line.text))
        row = split_row(line) if is_tiles or _has_missing_tiles(line, block.rows) else None
        if (block.rows and (row is None or _may_end(block.rows, row))) or len(block.others) > HOPELESS_ROWS:
            yield block
            block = _Block()
        if row:
            block.rows.append(row)
        elif not is_column_header(line.text):
            block.others.append(other_line(line))
    yield block


def _labels_apart(lines: Iterable[Line]) -> Iterator[Line]:
    for number, text in lines:
        if ":" in text and (label := _LABELLED.match(text)) and is_row(rest := text[label.end() :]):
            yield from (Line(number, label[0]), Line(number, " " * label.end() + rest))
        else:
            yield Line(number, text)


def _has_missing_tiles(line: Line, rows: list[TileRow]) -> bool:
    """Whether a line of text holds the tiles that would come next, and so is a damaged last row."""
    if not rows or len(rows) >= len(rows[0].filled) > 2 or "#" in line.text[:2]:
        return False
    count = len(cells_of(rows))
    numbers = {int(number) for number in re.findall(r"[0-9]{1,3}", line.text[:MAX_ROW_LENGTH])}
    return len(numbers & set(range(count, count + len(rows[-1].filled) + 1))) > 1


def _may_end(block: list[TileRow], following: TileRow) -> bool:
    """Whether the block is a square by now, or what follows may be a size line."""
    width = len(block[-1].filled)
    height = len(block) - bool(stated_size(block[0]))
    return 2 < width == height or _is_hopeless(block) or len(following.filled) < min(3, width)


def _is_hopeless(rows: list[TileRow]) -> bool:
    """Whether the grid is too large to look for its end. Wide rows are slow to split, so they count for more."""
    return len(rows) * max(len(rows[-1].cells), 2 * MAX_SIDE) > HOPELESS_ROWS * 2 * MAX_SIDE


def _likeness(rows: list[TileRow]) -> float:
    """In a grid no number comes twice. Squaring forgives one slip, but not a table of something else."""
    cells = cells_of(rows)
    if len(rows) < 2 or len(cells) < 3:
        return 0
    return (len({cell for cell in cells if isinstance(cell, int) and cell < _NO_TILE}) / len(cells)) ** 2


def _is_numeric(row: TileRow) -> bool:
    return 2 * sum(isinstance(cell, int) for cell in row.cells) > len(row.filled)


def _holds_tiles(head: Sequence[Line]) -> bool:
    """Whether the text's first numbers include 1 to 8, and few of them are too high to be tiles."""
    numbers = [int(number) for number in re.findall(r"[0-9]{1,9}", "\n".join(line.text for line in head))[:60]]
    most = len(set(numbers))
    return set(range(1, 9)) <= set(numbers) and 10 * sum(number > most for number in numbers) < len(numbers)


FORMAT = Format(
    name="tile-grid",
    fit=fit,
    read=read,
    titled=True,
    advice=Advice(_holds_tiles, "a sliding-tile board", "1 2 3\n4 0 6\n7 5 8"),
    write=write_grid,
)
