"""Finding a blank that is written as nothing: an empty field, or a gap between spaces."""

import re
from collections.abc import Sequence
from itertools import pairwise

from puzzlemill.puzzles.tiles.formats.rows import TileRow

Span = tuple[int, int]
"""Where a cell starts and ends in its row: in characters if the row is spaced, else in fields."""


def find_gap(short: TileRow, others: Sequence[TileRow]) -> int | None:
    """The column that `short` leaves open, if its layout shows that; the other rows have one cell more."""
    if any(row.spaced != short.spaced for row in others):
        return None
    spans = _spans(short)
    columns = [
        (min(start for start, _ in column), max(end for _, end in column))
        for column in zip(*map(_spans, others), strict=True)
    ]
    aligned = not short.spaced or all(left[1] < right[0] for left, right in pairwise(columns))
    gaps = [gap for gap in range(len(columns)) if aligned and _line_up(spans, columns[:gap] + columns[gap + 1 :])]
    if len(gaps) != 1:
        return _only_wide_space(short) if short.spaced else None
    # A row that merely ends early may as well have lost its gap anywhere.
    extent = len(short.text) if short.spaced else len(short.cells)
    return gaps[0] if extent > columns[gaps[0]][0] else None


def _spans(row: TileRow) -> list[Span]:
    if row.spaced:
        return [cell.span() for cell in re.finditer(r"\S+", row.text)]
    return [(place, place + 1) for place, cell in enumerate(row.cells) if cell != ""]


def _line_up(spans: list[Span], columns: list[Span]) -> bool:
    return all(start < right and left < end for (start, end), (left, right) in zip(spans, columns, strict=True))


def _only_wide_space(row: TileRow) -> int | None:
    spaces = re.split(r"\S+", f" {row.text} ")
    wide = [place for place, space in enumerate(spaces) if len(space) > 1]
    return wide[0] if len(wide) == 1 and len(spaces[wide[0]]) > 2 else None
