"""Grids with one character for each cell: finding them in a text, and proposing which lines are their rows.

A row may be typed close together, spaced out, in brackets, or saved from a spreadsheet.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product
from typing import NamedTuple

from puzzlemill.core.puzzle.formats import Item, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.reading.lines import HOPELESS_ROWS, MAX_ROW_LENGTH, given_up, is_decoration, is_remark, quoted, words_in
from puzzlemill.reading.readings import Reading, judge

_MARGIN = " \t,;|[]"
_UNDRAWN = {
    **dict.fromkeys(range(0x2500, 0x2580), "|"),
    **dict.fromkeys(map(ord, "\"'`")),
    ord("\N{HORIZONTAL ELLIPSIS}"): "...",  # What a word processor makes of three dots.
}
_RULE = re.compile(r"\+[-=+]*\+|={3,}")
_BETWEEN_CELLS = re.compile(r" *[,;|\t] *| +")
_BETWEEN_ROWS = re.compile(r"[)\]] *, *[(\[]")
_PARTED = re.compile(r"[^ \t,;|](?:[ \t,;|]++[^ \t,;|])++")
_FIELDS = re.compile(r"(?=.*[^\s,;0-9])(?: ?[^\s,;]? ?[,;\t])*+ ?[^\s,;]? ?")
_NUMBERS = re.compile(r"([0-9]{1,9})(?:\.0)?(?:[ \t,;|xX\u00d7]++([0-9]{1,9})(?:\.0)?)?")
_TRAILING_REMARK = re.compile(r"\s#+ +[^\W\d_]{2}")
_JUDGED_LINES = 600
_MOST_TITLES = 50
_TITLE_OR_RULE = re.compile(r"([^\W\d_])(?!\1)[a-z]{2}|\s|[A-Z]\W?[0-9]+$|^[-=_*~#]+$")
_LABEL = re.compile(r"[A-Z]{4,}|#[0-9]+")


class Row(NamedTuple):
    """A line that holds something."""

    line: int
    text: str
    """Without quotes, margins and a closing comment."""
    cells: str
    """Also without the separators, if they part single characters."""
    indent: int
    gap: int
    """How many empty lines, rules and comments come before it."""
    numbers: tuple[int, ...] = ()
    """The one or two numbers of a line that holds nothing else, such as a size line."""
    in_sheet: bool = False
    """Whether it is from a spreadsheet whose empty fields are empty cells."""


def rows_of(lines: Iterable[Line], sheet_width: int, empty: str) -> Iterator[Row]:
    """With a `sheet_width`, rows of fields are filled up to it with the mark `empty`."""
    gap = 0
    for number, whole in _undrawn(lines):
        text = whole.strip(_MARGIN)
        parted = _PARTED.fullmatch(text)
        if not text or _RULE.fullmatch(text) or _is_comment(text, bool(parted)):
            gap += 1
            continue
        if figures := _NUMBERS.fullmatch(text):
            yield Row(number, text, text, 0, gap, tuple(map(int, filter(None, figures.groups()))))
        elif sheet_width and (fields := _fields(whole)):
            yield Row(number, text, fields.ljust(sheet_width).replace(" ", empty), 0, gap, in_sheet=True)
        else:
            cells = "".join(cell or " " for cell in _BETWEEN_CELLS.split(text)) if parted else text
            yield Row(number, text, cells, len(whole) - len(whole.lstrip(_MARGIN)), gap)
        gap = 0


def sheet_width(head: Sequence[Line], empty_marks: str) -> int:
    """The grid's width, if it is from a spreadsheet that leaves empty cells blank instead of marking them; else 0."""
    rows = [fields for _, text in _undrawn(head) if len(fields := _fields(text)) > 1]
    return 0 if any(mark in row for row in rows for mark in empty_marks) else max(map(len, rows), default=0)


def with_empty_rows(rows: Sequence[Row], empty: str) -> list[Row]:
    """Rows of a spreadsheet, and the empty rows between them."""
    by_line = {row.line: row for row in rows}
    blank = rows[0]._replace(cells=empty * len(rows[0].cells))
    return [by_line.get(line, blank) for line in range(rows[0].line, rows[-1].line + 1)]


def _undrawn(lines: Iterable[Line]) -> Iterator[tuple[int, str]]:
    """Without quotes and closing comments. Nested tuples on one line give a text for each row."""
    for number, line in lines:
        text = line[:MAX_ROW_LENGTH].translate(_UNDRAWN)
        if "#" in text and (remark := _TRAILING_REMARK.search(text)):
            text = text[: remark.start()]
        if "," in text and len(parts := _BETWEEN_ROWS.split(text)) > 1:
            yield from ((number, re.split(r"[(\[]", part)[-1].strip(" ,;)]")) for part in parts)
        else:
            yield number, text


def _fields(text: str) -> str:
    """A character for each field, with a space for an empty one; nothing unless each field is that short."""
    if not _FIELDS.fullmatch(text):
        return ""
    return "".join(field.strip() or " " for field in re.split(r"[,;\t]", text)).rstrip()


def _is_comment(text: str, parted: bool) -> bool:
    """Where `#` is a cell, a row can be all `#`, or `#` and dots with spaces between."""
    return is_remark(text) and bool(text.strip("#")) and not (parted and ("." in text or text.endswith("#")))


@dataclass
class Grid:
    """The rows of one puzzle, and what stands above them."""

    titles: list[Row] = field(default_factory=list)
    """The lines since the last grid that don't resemble rows."""
    figures: list[Row] = field(default_factory=list)
    """The lines of numbers."""
    rows: list[Row] = field(default_factory=list)
    warnings: tuple[str, ...] = ()

    @property
    def line(self) -> int:
        return (self.figures or self.rows)[0].line

    @property
    def cells(self) -> str:
        return "".join(row.cells for row in self.rows)


@dataclass(frozen=True, kw_only=True)
class GridStyle:
    """How one format finds its grids."""

    resembles_row: Callable[[str, str, str], bool]
    """Whether cells may be a row, whole or damaged, given those above and below. Such a line is never dropped."""
    continues: Callable[[Grid, Grid], bool]
    """Whether the rows after an empty line or a title belong to the grid before it."""
    empty: str
    """The marks for an empty cell. In a spreadsheet that has none of them, an empty field is the first."""
    side: int
    """The family's limit."""

    def read(self, text: Text, propose: Callable[[Grid], Iterable[Reading]]) -> Iterator[Item]:
        """Judge what the format proposes for each grid: with the lines that touch it as rows, and then without."""
        used = 0
        for grid, following in pairwise(self._grids(text)):
            if _is_square_under_a_label(grid.rows):
                grid.titles.append(grid.rows.pop(0))
            titles = [Line(row.line, row.text) for row in grid.titles if row.line > used]
            if not grid.figures and is_decoration(grid.cells):
                yield from titles
                continue
            above = grid.titles[-1:] if titles and grid.rows and grid.titles[-1].line == grid.rows[0].line - 1 else []
            below = [row for row in following.titles[:1] if grid.rows and row.line == grid.rows[-1].line + 1]
            yield from titles[: len(titles) - len(above)]
            yield from judge(grid.line, _readings(grid, above, below, propose))
            used = below[0].line if below else 0

    def share(self, head: Sequence[Line]) -> float:
        """How much of the text is rows, from 0 to 1. A title counts a little against it."""
        rows, others = 0, 0.0
        for row, is_row in self._classified(head[:_JUDGED_LINES], head):
            rows += is_row
            others += 0 if is_row or row.numbers else 1 / 4 if words_in(row.text) else 1
        return rows and rows / (rows + others)

    def first(self, head: Sequence[Line], count: int = 5) -> list[Grid]:
        """The first few grids of a head, to judge it by."""
        return list(islice((each for each in self._blocks(head[:_JUDGED_LINES], head) if each.rows), count))

    def _grids(self, text: Text) -> Iterator[Grid]:
        """Each grid, and last an empty one. A line of numbers always starts a new one; a title or an empty line may."""
        grid = None
        for block in self._blocks(text.lines(), text.head):
            if grid and block.rows and not block.figures and self.continues(grid, block):
                grid.rows += [*(row for row in block.titles if not is_decoration(row.text)), *block.rows]
                grid.warnings = (f"the rows from line {block.line} on are read as part of the grid above them",)
                self._check_height(grid)
                continue
            if grid:
                yield grid
            grid = block
        yield from [grid, Grid()] if grid else []

    def _blocks(self, lines: Iterable[Line], head: Sequence[Line]) -> Iterator[Grid]:
        pairs = pairwise(self._classified(head[:_JUDGED_LINES], head))
        spacing = min((below.gap for (_, is_row), (below, follows) in pairs if is_row and follows), default=0)
        block = Grid()
        for row, is_row in self._classified(lines, head):
            ended = block.rows and (not is_row or row.gap > spacing)
            if ended or len(block.titles) > _MOST_TITLES or (row.numbers and len(block.figures) == 3):
                yield block
                block = Grid()
            (block.rows if is_row else block.figures if row.numbers else block.titles).append(row)
            self._check_height(block)
        yield block

    def _classified(self, lines: Iterable[Line], head: Sequence[Line]) -> Iterator[tuple[Row, bool]]:
        """Each line that holds something, and whether it resembles a row."""
        rows = rows_of(lines, sheet_width(head[:_JUDGED_LINES], self.empty), self.empty[0])
        above, row = None, next(rows, None)
        while row:
            below = next(rows, None)
            yield row, not row.numbers and self.resembles_row(row.cells, *_neighbours(above, row, below))
            above, row = row, below

    def _check_height(self, grid: Grid) -> None:
        if len(grid.rows) > HOPELESS_ROWS:
            raise given_up(grid.line, f"the grid has more rows than the limit of {self.side}x{self.side}")


def _is_square_under_a_label(rows: Sequence[Row]) -> bool:
    """A title such as EXPERT is as wide as a 6x6 board, and only the shape tells it from a damaged row."""
    if len(rows) < 5 or len(rows) - 1 != len(rows[1].cells) or not _LABEL.fullmatch(label := rows[0].text):
        return False
    return label.startswith("#") or len(set(label)) >= len(label) - 1


def _neighbours(above: Row | None, row: Row, below: Row | None) -> tuple[str, str]:
    """The cells around a line. Numbers don't count, nor a row of another width if the other side's is nearer."""
    upper, lower = (each.cells if each and not each.numbers else "" for each in (above, below))
    if below and row.gap > below.gap and len(upper) != len(row.cells):
        upper = ""
    if above and below and below.gap > row.gap and len(lower) != len(row.cells):
        lower = ""
    return upper, lower


def _readings(
    grid: Grid, above: list[Row], below: list[Row], propose: Callable[[Grid], Iterable[Reading]]
) -> Iterator[Reading]:
    for top, bottom in product(range(len(above) + 1), range(len(below) + 1)):
        dropped = [Line(row.line, row.text) for row in (*above[top:], *below[bottom:])]
        for reading in propose(replace(grid, rows=[*above[:top], *grid.rows, *below[:bottom]])):
            yield reading._replace(dropped=dropped)


def fills_the_width(cells: str, above: str, below: str) -> bool:
    """Whether a line is as wide as its neighbour and is neither a title nor a rule: a row, however damaged."""
    return len(cells) in (len(above), len(below)) and not _TITLE_OR_RULE.search(cells)


def check_cells(rows: Iterable[Row], stranger: re.Pattern[str], legend: str) -> None:
    """Refuse the first cell that the pattern finds."""
    for row in rows:
        if found := stranger.search(row.cells):
            cell = "a gap or an empty field" if found[0].isspace() else quoted(found[0])
            raise Refusal(row.line, f"{cell} is not a cell; write {legend}")


def check_shape(rows: Sequence[Row], size_line: Row) -> None:
    """Refuse rows that don't have the size that a line states."""
    height, width = size_line.numbers[0], size_line.numbers[-1]
    if len(rows) != height:
        raise Refusal(size_line.line, f"the size line says {height} rows, but the grid has {len(rows)}")
    for row in rows:
        if len(row.cells) != width:
            raise Refusal(row.line, f"the row has {len(row.cells)} cells, but the size line says {width}")
