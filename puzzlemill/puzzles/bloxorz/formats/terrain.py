"""Terrain: `o` is a tile, `.` a fragile one, `-` void, `S` the start and `T` the goal.

Rows may end early. `# ` starts a comment.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Advice, Entry, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.bloxorz.formats.legend import Legend
from puzzlemill.puzzles.bloxorz.rules import FRAGILE, GOAL, MAX_SIDE, NORMAL, VOID
from puzzlemill.puzzles.bloxorz.writer import write_terrain
from puzzlemill.reading.grids import Grid, GridStyle, Row, with_empty_rows
from puzzlemill.reading.lines import content_of, holds_objects, words_in
from puzzlemill.reading.readings import Reading

_LONG_DASH = "\N{EM DASH}"
_DASHES = "-\u2010\u2011\u2012\u2013\u2015\u2212" + _LONG_DASH
_LEGEND = Legend(
    tiles={**dict.fromkeys(_DASHES, VOID), ".": FRAGILE, **dict.fromkeys("oOSs", NORMAL), "T": GOAL, "t": GOAL},
    start="S",
    description="o for a tile, . for a fragile one, - for void, S for the start and T for the goal",
)
_WORDS = re.compile(r"bloxorz|switch|bridge|fragile|teleport", re.IGNORECASE)
_CELL = re.compile(r"[^\s,;|\[\](){}\"']+")


def fit(head: Sequence[Line]) -> float:
    grids = _STYLE.first(head, 20)
    cells = re.sub(f"[{_DASHES}]", "-", "".join(grid.cells for grid in grids).upper())
    marks = cells.count("S") + cells.count("T")
    known = marks + cells.count("O") + cells.count("-")
    if marks and not re.search("X|AA|PP|TT", cells):  # Else the dots are a Rush Hour board's.
        known += cells.count(".")
    plain = ("O" in cells and (marks or "-" in cells or len(cells) > 1000)) or (marks == 2 and known == len(cells))
    enough = (0.7 if marks == 2 else 0.85) * len(cells)
    return _STYLE.share(head) * 0.95 if plain and known >= enough else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    return _STYLE.read(text, _readings)


def _readings(grid: Grid) -> Iterator[Reading]:
    """A word processor makes one long dash of two hyphens. That shows if the rows only line up when it is undone."""
    rows = [row._replace(cells=row.cells.replace("s", "S")) for row in grid.rows]
    assumed = grid.warnings
    if rows and rows[0].in_sheet:
        rows = with_empty_rows(rows, "-")
    if "." in grid.cells and set(_DASHES).isdisjoint(grid.cells):
        assumed += (". is read as a fragile tile; write void as -",)
    if _LONG_DASH in grid.cells and not _line_up(rows):
        undone = [row._replace(cells=row.cells.replace(_LONG_DASH, "--")) for row in rows]
        doubled = _line_up(undone) or "-" in grid.cells
        rows = undone if doubled else rows
        assumed += (f"a long dash is read as {'two cells' if doubled else 'one cell'}; write void as - to be sure",)
    yield Reading(partial(_parse, rows), assumed=assumed)


def _line_up(rows: list[Row]) -> bool:
    return len({len(row.cells) for row in rows}) == 1


def _parse(rows: list[Row]) -> Entry:
    if not rows:
        raise InvalidPuzzleError("no stage follows this number")
    shifted = next((row for row in rows if row.indent != rows[0].indent), None)
    if shifted and not any(dash in row.cells for row in rows for dash in _DASHES):
        raise Refusal(shifted.line, "the rows are indented differently; write void as -")
    return Entry(_LEGEND.stage(rows))


def _continues(grid: Grid, block: Grid) -> bool:
    """A stage has one start and one goal. Dashes alone underline a title."""
    drawn = bool(grid.cells.strip(_DASHES) and block.cells.strip(_DASHES))
    return drawn and not any(mark in block.cells.upper() and mark in grid.cells.upper() for mark in "ST")


def _draws_stage(head: Sequence[Line]) -> bool:
    """Whether two marks fill most of a grid, as floor and void do, and a rare one could be the goal."""
    if holds_objects(head) and _WORDS.search(content_of(head)):
        return True
    lines = [_CELL.findall(line.text) for line in head if not words_in(line.text)]
    rows = [cells if len(cells) > 3 else list("".join(cells)) for cells in lines]
    rows = [row for row in rows if len(row) > 4]
    counts = Counter(cell for row in rows for cell in row)
    is_sokoban = {"@", "$"} <= {mark for cells in lines for cell in cells for mark in cell}
    if len(rows) < 3 or not 3 <= len(counts) <= 16 or is_sokoban:
        return False
    common = sum(count for _, count in counts.most_common(2))
    rare = sum(count in (2, 3) for count in counts.values()) < 4 and min(counts.values()) <= len(rows) / 3
    return rare and common > 0.7 * counts.total()


_STYLE = GridStyle(resembles_row=_LEGEND.resembles_row, continues=_continues, empty=_DASHES, side=MAX_SIDE)
FORMAT = Format(
    name="terrain",
    fit=fit,
    read=read,
    titled=True,
    advice=Advice(_draws_stage, "a Bloxorz stage", "ooo---\noSoooo\n--ooTo"),
    write=write_terrain,
)
