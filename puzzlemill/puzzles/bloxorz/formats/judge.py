"""The online judges' form: `rows cols`, then `#` void, `.` normal, `E` fragile, `X` start and `O` goal.

`0 0` ends the file. A line that starts with `# ` is a comment, unless it is a row with spaces between its cells.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.bloxorz.formats.legend import Legend
from puzzlemill.puzzles.bloxorz.rules import FRAGILE, GOAL, MAX_SIDE, NORMAL, VOID
from puzzlemill.puzzles.bloxorz.writer import write_judge
from puzzlemill.reading.grids import Grid, GridStyle, check_shape
from puzzlemill.reading.readings import Reading

_LEGEND = Legend(
    tiles={"#": VOID, ".": NORMAL, "E": FRAGILE, "X": NORMAL, "O": GOAL},
    start="X",
    description="# for void, . for a tile, E for a fragile one, X for the start and O for the goal",
)
_END = (0, 0)


def fit(head: Sequence[Line]) -> float:
    grids = _STYLE.first(head, 20)
    cells = "".join(grid.cells for grid in grids).upper()
    if not grids or sum(map(cells.count, _LEGEND.tiles)) < 0.9 * len(cells):
        return 0
    if not grids[0].figures:
        return 0.5 if "#" in cells and "X" in cells and "O" in cells else 0
    return 1 if "#" in cells or grids[0].cells.upper().count("O") == 1 else 0.4


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    ended = False

    def propose(grid: Grid) -> list[Reading]:
        nonlocal ended
        ended = ended or any(figure.numbers == _END for figure in grid.figures)
        if ended and grid.rows:
            raise Refusal(grid.rows[0].line, "a stage follows the line 0 0, which ends the file; remove that line")
        return [] if ended else [Reading(partial(_parse, grid))]

    return _STYLE.read(text, propose)


def _parse(grid: Grid) -> Entry:
    if not grid.figures or len((size_line := grid.figures[-1]).numbers) != 2:
        raise Refusal(grid.line, "a line with the rows and columns, such as 7 7, must come before the stage")
    if max(size_line.numbers) > MAX_SIDE:
        cause = "the stage is {}x{}; the limit is {limit}x{limit}".format(*size_line.numbers, limit=MAX_SIDE)
        raise Refusal(size_line.line, cause)
    if not grid.rows:
        raise Refusal(size_line.line, "no stage follows this size line; the file ends with 0 0")
    check_shape(grid.rows, size_line)
    return Entry(_LEGEND.stage([row._replace(cells=row.cells.upper()) for row in grid.rows]))


def _continues(grid: Grid, _block: Grid) -> bool:
    return bool(grid.figures) and len(grid.rows) < grid.figures[-1].numbers[0]


_STYLE = GridStyle(resembles_row=_LEGEND.resembles_row, continues=_continues, empty="#", side=MAX_SIDE)
FORMAT = Format(name="judge", fit=fit, read=read, titled=True, write=write_judge)
