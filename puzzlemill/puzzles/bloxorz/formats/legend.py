"""A stage drawn with one character for each tile."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.puzzles.bloxorz.rules import GOAL, MAX_SIDE, Bloxorz, Cell, Position
from puzzlemill.reading.grids import Row, check_cells, fills_the_width
from puzzlemill.reading.lines import words_in


@dataclass(frozen=True, kw_only=True)
class Legend:
    """What the characters of one format mean."""

    tiles: Mapping[str, int]
    start: str
    description: str

    def resembles_row(self, cells: str, above: str, below: str) -> bool:
        """Whether the cells are mostly this format's, in whatever case. A word such as `Tools` is not."""
        known = _count(cells, self.tiles)
        if known < len(cells) and words_in(cells):
            floor = [symbol for symbol, tile in self.tiles.items() if tile != GOAL and symbol.upper() != self.start]
            return 2 * _count(cells, floor) > len(cells)
        rows_beside = (row if _count(row, self.tiles) == len(row) else "" for row in (above, below))
        return 2 * known >= len(cells) or fills_the_width(cells, *rows_beside)

    def stage(self, rows: Sequence[Row]) -> Bloxorz:
        """The stage, with (0, 0) at the top left. Two adjacent starts are a lying block."""
        if len(rows) > MAX_SIDE or any(len(row.cells) > MAX_SIDE for row in rows):
            raise Refusal(rows[0].line, f"the stage is larger than the limit of {MAX_SIDE}x{MAX_SIDE}")
        check_cells(rows, re.compile(f"[^{re.escape(''.join(self.tiles))}]"), self.description)
        symbols = {(down, across): symbol for down, row in enumerate(rows) for across, symbol in enumerate(row.cells)}
        starts = [cell for cell, symbol in symbols.items() if symbol == self.start]
        goals = [cell for cell, symbol in symbols.items() if self.tiles[symbol] == GOAL]
        if not (starts and goals):
            raise Refusal(rows[0].line, f"there is no {'goal' if starts else 'start'}; write {self.description}")
        if len(starts) > 2 or not Position(starts[0], starts[-1]).whole:
            raise _repeated("start", starts, rows)
        if len(goals) > 1:
            raise _repeated("goal", goals, rows)
        return Bloxorz.build({cell: self.tiles[symbol] for cell, symbol in symbols.items()}, (starts[0], starts[-1]))


def _count(cells: str, symbols: Iterable[str]) -> int:
    return sum(map(cells.upper().count, {symbol.upper() for symbol in symbols}))


def _repeated(part: str, cells: list[Cell], rows: Sequence[Row]) -> Refusal:
    return Refusal(rows[cells[-1][0]].line, f"there is more than one {part}; part stages with an empty line")
