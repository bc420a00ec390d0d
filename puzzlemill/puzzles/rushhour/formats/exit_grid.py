"""`rows cols`, a count of the cars, and a grid in which `P` is red; a `K` outside the grid marks the exit.

`# ` starts a comment.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import STYLE, board_of_rows, likeness
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE
from puzzlemill.puzzles.rushhour.writer import write_exit_grid
from puzzlemill.reading.grids import Grid, Row, check_shape
from puzzlemill.reading.readings import Reading


class _Exit(NamedTuple):
    side: str
    line: int
    lanes: set[int]
    """The row or column that the `K` is in. Between spaced cells, an indent can mean more than one."""
    rows: list[Row]
    """The grid without it."""


def fit(head: Sequence[Line]) -> float:
    return 0.95 if any(_has_exit_signs(grid) and likeness(grid) > 0.5 for grid in STYLE.first(head)) else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    return STYLE.read(text, partial(_readings, red=options.red or "P"))


def _has_exit_signs(grid: Grid) -> bool:
    counted = [len(figure.numbers) for figure in grid.figures[-2:]] == [2, 1]
    return counted or ("P" in grid.cells and grid.cells.count("K") == 1 and len({len(r.cells) for r in grid.rows}) == 2)


def _readings(grid: Grid, red: str) -> list[Reading]:
    """A car may be named K too, so each `K` that could be the exit is tried."""
    size_line = next((figure for figure in grid.figures if len(figure.numbers) == 2), None)
    exits = list(_exits(grid.rows, *size_line.numbers)) if size_line else []
    several = len({exit.line for exit in exits}) > 1
    tried: list[_Exit | None] = [*exits] or [None]
    return [Reading(partial(_parse, grid, size_line, exit, several, red), option="an indent") for exit in tried]


def _parse(grid: Grid, size_line: Row | None, exit: _Exit | None, several: bool, red: str) -> Entry:
    if not size_line:
        raise InvalidPuzzleError("a line with the rows and columns, such as 6 6, must come before the grid")
    if max(size_line.numbers) > MAX_SIDE:
        cause = "the board is {}x{}; the limit is {limit}x{limit}".format(*size_line.numbers, limit=MAX_SIDE)
        raise Refusal(size_line.line, cause)
    if exit and several:
        raise Refusal(exit.line, "there is more than one exit K")
    check_shape(exit.rows if exit else grid.rows, size_line)
    if not exit:
        raise Refusal(size_line.line, "there is no exit; write K outside the grid, in line with the red car")
    board = board_of_rows(exit.rows, red, exit=exit.side)
    car = board.cars[0]
    if (car.row if car.horizontal else car.col) not in exit.lanes:
        raise Refusal(exit.line, f"the exit K is not in line with the red car {red}")
    count, others = grid.figures[-1].numbers, len(board.cars) - 1
    miscounted = len(count) == 1 and count[0] not in (others, others + 1)
    return Entry(
        board, warnings=(f"the car count is {count[0]}, but the grid has {others} besides {red}",) * miscounted
    )


def _exits(rows: list[Row], height: int, width: int) -> Iterator[_Exit]:
    for side, end, inner in (("up", 0, rows[1:]), ("down", -1, rows[:-1])):
        if inner and rows[end].cells.strip(".") == "K" and (rows[end].cells == "K" or len(rows) > height):
            yield _Exit(side, rows[end].line, _columns_under(rows[end], inner[end]), inner)
    for place, row in enumerate(rows):
        indented = any(other.indent > row.indent for other in rows)
        if len(row.cells) > width and row.cells.startswith("K"):
            yield _Exit("left", row.line, {place}, [_cut(each, width, 0) for each in rows])
        if len(row.cells) > width and row.cells.endswith("K") and not (indented and row.cells.startswith("K")):
            yield _Exit("right", row.line, {place}, [_cut(each, width, -1) for each in rows])


def _cut(row: Row, width: int, end: int) -> Row:
    """The row without its extra cell at this end: the exit `K`, or a spreadsheet's empty cell in the exit's column."""
    if len(row.cells) <= width or row.cells[end] not in ("K." if row.in_sheet else "K"):
        return row
    return row._replace(cells=(row.cells[:-1] if end else row.cells[1:]).strip())


def _columns_under(mark: Row, neighbour: Row) -> set[int]:
    if mark.cells != "K":
        return {mark.cells.index("K")}
    stride = (len(neighbour.text) - 1) // max(len(neighbour.cells) - 1, 1)
    offsets = {mark.indent - neighbour.indent, mark.indent}
    return {offset // step for offset in offsets for step in {1, max(stride, 1)} if offset % step == 0}


FORMAT = Format(name="exit-grid", fit=fit, read=read, titled=True, write=write_exit_grid)
