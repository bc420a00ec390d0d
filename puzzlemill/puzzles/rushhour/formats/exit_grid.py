"""`rows cols`, a count of the cars, and a grid in which `P` is red; a `K` outside the grid marks the exit.

`# ` starts a comment.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import STYLE, board_of_rows, likeness
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE
from puzzlemill.puzzles.rushhour.writer import write_exit_grid
from puzzlemill.reading.grids import Grid, Row, check_shape


class _Exit(NamedTuple):
    side: str
    line: int
    lanes: set[int]
    """The row or column that the `K` is in. Between spaced cells, an indent can mean more than one."""


def fit(head: Sequence[Line]) -> float:
    return 0.95 if any(_has_exit_signs(grid) and likeness(grid) > 0.5 for grid in STYLE.first(head)) else 0


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    for grid in STYLE.grids(text.lines(), text.head):
        yield attempt(grid.line, _parse, grid, options.red or "P")


def _has_exit_signs(grid: Grid) -> bool:
    counted = [len(figure.numbers) for figure in grid.figures[-2:]] == [2, 1]
    return counted or ("P" in grid.cells and grid.cells.count("K") == 1 and len({len(r.cells) for r in grid.rows}) == 2)


def _parse(grid: Grid, red: str) -> Entry:
    size_line = next((figure for figure in grid.figures if len(figure.numbers) == 2), None)
    if not size_line:
        raise Refusal(grid.line, "a line with the rows and columns, such as 6 6, must come before the grid")
    height, width = size_line.numbers
    if max(height, width) > MAX_SIDE:
        raise Refusal(size_line.line, f"the board is {height}x{width}; the limit is {MAX_SIDE}x{MAX_SIDE}")
    rows, exits = _take_exits(grid.rows, height, width)
    check_shape(rows, size_line.numbers, size_line.line)
    if not rows or not exits:
        raise Refusal(size_line.line, "there is no exit; write K outside the grid, in line with the red car")
    exit = exits[-1]
    if len(exits) > 1:
        raise Refusal(exit.line, "there is more than one exit K")
    board = board_of_rows(rows, red, exit=exit.side)
    car = board.cars[0]
    if (car.row if car.horizontal else car.col) not in exit.lanes:
        raise Refusal(exit.line, f"the exit K is not in line with the red car {red}")
    count, others = grid.figures[-1].numbers, len(board.cars) - 1
    miscounted = len(count) == 1 and count[0] not in (others, others + 1)
    warnings = (f"the car count is {count[0]}, but the grid has {others} besides {red}",) if miscounted else ()
    return Entry(board, grid.title, warnings)


def _take_exits(drawn: list[Row], height: int, width: int) -> tuple[list[Row], list[_Exit]]:
    """The rows without the exit marks, and those."""
    rows, exits = list(drawn), []
    for edge, end in (("up", 0), ("down", -1)):
        if len(rows) > 1 and rows[end].cells.strip(".") == "K" and (rows[end].cells == "K" or len(rows) > height):
            mark = rows.pop(end)
            exits.append(_Exit(edge, mark.line, _columns_under(mark, rows[end])))
    for place, row in enumerate(rows):
        if len(row.cells) > width and (side := _side_of(row, rows)):
            inner = row.cells[1:].lstrip() if side == "left" else row.cells[:-1].rstrip()
            rows[place] = row._replace(cells=inner)
            exits.append(_Exit(side, row.line, {place}))
    return rows, exits


def _columns_under(mark: Row, neighbour: Row) -> set[int]:
    if mark.cells != "K":
        return {mark.cells.index("K")}
    stride = (len(neighbour.text) - 1) // max(len(neighbour.cells) - 1, 1)
    offsets = {mark.indent - neighbour.indent, mark.indent}
    return {offset // step for offset in offsets for step in {1, max(stride, 1)} if offset % step == 0}


def _side_of(row: Row, rows: list[Row]) -> str | None:
    """A car may be named K too. A mark on the left then shows by standing out from the other rows."""
    left, right = row.cells.startswith("K"), row.cells.endswith("K")
    if left and (not right or any(other.indent > row.indent for other in rows)):
        return "left"
    return "right" if right else None


FORMAT = Format(name="exit-grid", fit=fit, read=read, write=write_exit_grid)
