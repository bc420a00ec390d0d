"""Grids with one character for each cell, typed close together, spaced out or saved from a spreadsheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

from puzzlemill.core.format import Refusal
from puzzlemill.core.text import Line
from puzzlemill.reading.lines import HOPELESS_ROWS, MAX_ROW_LENGTH, given_up, is_remark, quoted, words_in

_JUDGED_LINES = 600
_MARGIN = " \t,;|[]"
_UNDRAWN = {
    **dict.fromkeys(range(0x2500, 0x2580), "|"),
    **dict.fromkeys(map(ord, "\"'`")),
    ord("\N{HORIZONTAL ELLIPSIS}"): "...",  # What a word processor makes of three dots.
}
_RULE = re.compile(r"\+[-=+]*\+|={3,}")
_BETWEEN_CELLS = re.compile(r" *[,;|\t] *| +")
_PARTED = re.compile(r"[^ \t,;|](?:[ \t,;|]++[^ \t,;|])++")
_NUMBERS = re.compile(r"([0-9]{1,9})(?:\.0)?(?:[ \t,;|xX\u00d7]++([0-9]{1,9})(?:\.0)?)?")
_TITLE_OR_RULE = re.compile(r"([^\W\d_])(?!\1)[a-z]{2}|\s|[A-Z]\W?[0-9]+$|^[-=_*~#]+$")
_TRAILING_REMARK = re.compile(r"\s#+ +[^\W\d_]{2}")


class Row(NamedTuple):
    """A line that holds something."""

    line: int
    text: str
    """Without quotes, margins and a closing comment."""
    cells: str
    """Also without the separators, if they part single characters. An empty field is a space."""
    indent: int
    gap: int
    """How many empty lines, rules and comments come before it."""

    @property
    def numbers(self) -> tuple[int, ...]:
        """The one or two numbers of a line that holds nothing else, such as a size line."""
        match = _NUMBERS.fullmatch(self.text)
        return tuple(int(number) for number in match.groups() if number) if match else ()


@dataclass
class Grid:
    """The rows of one puzzle, and what stands above them."""

    title: str | None = None
    figures: list[Row] = field(default_factory=list)
    """The lines of numbers."""
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def line(self) -> int:
        return (self.figures or self.rows)[0].line

    @property
    def cells(self) -> str:
        return "".join(row.cells for row in self.rows)


@dataclass(frozen=True, kw_only=True)
class GridStyle:
    """How one format tells its rows from titles, and one grid from the next."""

    is_row: Callable[[str, str, str], bool]
    """Whether a line's cells resemble a row, whole or damaged, given the cells above and below."""
    continues: Callable[[Grid, Grid], bool]
    """Whether the rows after an empty line belong to the grid before it."""
    side: int
    """The family's limit."""

    def share(self, head: Sequence[Line]) -> float:
        """How much of the text is rows, from 0 to 1. A title counts a little against it."""
        rows, others = 0, 0.0
        for row, is_row in self._judged(head[:_JUDGED_LINES]):
            rows += is_row
            others += 0 if is_row or row.numbers else 1 / 4 if words_in(row.text) else 1
        return rows and rows / (rows + others)

    def grids(self, lines: Iterable[Line], head: Sequence[Line]) -> Iterator[Grid]:
        """Each grid. A line of numbers always starts a new one; a title or an empty line may."""
        grid = None
        for block in self._blocks(lines, self._spacing(head)):
            if grid and block.rows and not block.figures and self.continues(grid, block):
                grid.rows += block.rows
                grid.warnings[:] = [f"the rows from line {block.line} on are read as part of the grid above them"]
                self._check_height(grid)
                continue
            if grid:
                yield grid
            grid = block
        if grid:
            yield grid

    def first(self, head: Sequence[Line], count: int = 5) -> list[Grid]:
        """The first few grids of a head, to judge it by."""
        blocks = self._blocks(head[:_JUDGED_LINES], self._spacing(head))
        return list(islice(blocks, count))

    def _blocks(self, lines: Iterable[Line], spacing: int) -> Iterator[Grid]:
        block = Grid()
        for row, is_row in self._judged(lines):
            if block.rows and (not is_row or row.gap > spacing):
                yield block
                block = Grid()
            if is_row:
                block.rows.append(row)
                self._check_height(block)
            elif not row.numbers:
                block.title = row.text[:100] if row.text.strip("#") else block.title
            elif len(block.figures) < 3:
                block.figures.append(row)
            else:
                yield block
                block = Grid(figures=[row])
        if block.rows or block.figures:
            yield block

    def _spacing(self, head: Sequence[Line]) -> int:
        """The empty lines after every row, which a double-spaced file has."""
        pairs = pairwise(self._judged(head[:_JUDGED_LINES]))
        return min((below.gap for (_, is_row), (below, follows) in pairs if is_row and follows), default=0)

    def _judged(self, lines: Iterable[Line]) -> Iterator[tuple[Row, bool]]:
        rows, above = _rows(lines), ""
        row = next(rows, None)
        while row:
            below = next(rows, None)
            yield row, not row.numbers and self.is_row(row.cells, above, below.cells if below else "")
            above, row = row.cells, below

    def _check_height(self, grid: Grid) -> None:
        if len(grid.rows) > HOPELESS_ROWS:
            raise given_up(grid.line, f"the grid has more rows than the limit of {self.side}x{self.side}")


def fills_the_width(cells: str, above: str, below: str) -> bool:
    """Whether a line is as wide as its neighbour and is neither a title nor a rule: a row, however damaged."""
    return len(cells) in (len(above), len(below)) and not _TITLE_OR_RULE.search(cells)


def check_cells(rows: Iterable[Row], stranger: re.Pattern[str], legend: str) -> None:
    """Refuse the first cell that the pattern finds."""
    for row in rows:
        if found := stranger.search(row.cells):
            cell = "a gap or an empty field" if found[0].isspace() else quoted(found[0])
            raise Refusal(row.line, f"{cell} is not a cell; write {legend}")


def check_shape(rows: Sequence[Row], size: tuple[int, ...], size_line: int) -> None:
    """Refuse rows that don't have the size that a line states."""
    if len(rows) != size[0]:
        raise Refusal(size_line, f"the size line says {size[0]} rows, but the grid has {len(rows)}")
    for row in rows:
        if len(row.cells) != size[-1]:
            raise Refusal(row.line, f"the row has {len(row.cells)} cells, but the size line says {size[-1]}")


def _is_comment(text: str, parted: bool) -> bool:
    """Where `#` is a cell, a row can be all `#`, or `#` and dots with spaces between."""
    return is_remark(text) and bool(text.strip("#")) and not (parted and ("." in text or text.endswith("#")))


def _rows(lines: Iterable[Line]) -> Iterator[Row]:
    gap = 0
    for number, line in lines:
        whole = line[:MAX_ROW_LENGTH].translate(_UNDRAWN)
        if "#" in whole and (remark := _TRAILING_REMARK.search(whole)):
            whole = whole[: remark.start()]
        text = whole.strip(_MARGIN)
        parted = _PARTED.fullmatch(text)
        if not text or _RULE.fullmatch(text) or _is_comment(text, bool(parted)):
            gap += 1
            continue
        cells = "".join(cell or " " for cell in _BETWEEN_CELLS.split(text)) if parted else text
        yield Row(number, text, cells, len(whole) - len(whole.lstrip(_MARGIN)), gap)
        gap = 0
