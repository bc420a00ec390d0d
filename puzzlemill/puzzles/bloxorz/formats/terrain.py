"""Terrain: `o` is a tile, `-` void, `S` the start and `T` the goal. Rows may end early. `# ` starts a comment."""

from collections.abc import Iterator, Sequence

from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.bloxorz.formats.legend import Legend
from puzzlemill.puzzles.bloxorz.rules import GOAL, MAX_SIDE, NORMAL, VOID
from puzzlemill.puzzles.bloxorz.writer import write_terrain
from puzzlemill.reading.grids import Grid, GridStyle

_LEGEND = Legend(
    tiles={"-": VOID, "o": NORMAL, "O": NORMAL, "S": NORMAL, "s": NORMAL, "T": GOAL, "t": GOAL},
    start="S",
    description="o for a tile, - for void, S for the start and T for the goal",
)


def fit(head: Sequence[Line]) -> float:
    cells = "".join(grid.cells for grid in _STYLE.first(head, 20)).upper()
    marks = cells.count("S") + cells.count("T")
    known = marks + cells.count("O") + cells.count("-")
    plain = "O" in cells and (marks or "-" in cells or len(cells) > 1000)
    enough = (0.7 if marks == 2 else 0.85) * len(cells)
    return _STYLE.share(head) * 0.95 if (plain or marks == known == 2) and known >= enough else 0


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    for grid in _STYLE.grids(text.lines(), text.head):
        if grid.cells.strip("-"):
            yield attempt(grid.line, _parse, grid)


def _parse(grid: Grid) -> Entry:
    rows = [row._replace(cells=row.cells.replace("s", "S")) for row in grid.rows]
    shifted = next((row for row in rows if row.indent != rows[0].indent), None)
    if shifted and not any("-" in row.cells for row in rows):
        raise Refusal(shifted.line, "the rows are indented differently; write void as -")
    return Entry(_LEGEND.stage(rows), grid.title, tuple(grid.warnings))


def _continues(grid: Grid, block: Grid) -> bool:
    """A stage has one start and one goal. Dashes alone underline a title."""
    later = block.cells.upper()
    drawn = bool(grid.cells.strip("-") and later.strip("-"))
    return drawn and not any(mark in later and mark in grid.cells.upper() for mark in "ST")


_STYLE = GridStyle(is_row=_LEGEND.resembles_row, continues=_continues, side=MAX_SIDE)
FORMAT = Format(name="terrain", fit=fit, read=read, write=write_terrain)
