"""The picture that `show` and `verify` print: `B` the block, `G` the goal, `#` a tile and `=` a fragile one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.bloxorz.formats.legend import Legend
from puzzlemill.puzzles.bloxorz.rules import FRAGILE, GOAL, MAX_SIDE, NORMAL, VOID
from puzzlemill.reading.grids import Row
from puzzlemill.reading.lines import is_decoration, without_comment

_LEGEND = Legend(
    tiles={" ": VOID, "=": FRAGILE, "#": NORMAL, "B": NORMAL, "G": GOAL},
    start="B",
    description="# for a tile, = for a fragile one, B for the block and G for the goal",
)
_BUTTON = re.compile(r"[ox@.+][0-9,+]*|#[0-9]")
_ROW = re.compile(r"[ ,;\t]*+(?:[^ ,;\t][0-9]?(?:[ ,;\t]++|$))++")


def fit(head: Sequence[Line]) -> float:
    blocks = ("".join(line.text for line in lines) for is_row, lines in groupby(head, _is_row) if is_row)
    return float(any(_is_stage(cells) for cells in blocks))


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    for is_row, group in groupby(text.lines(), _is_row):
        if is_row:
            lines = list(islice(group, MAX_SIDE + 1))
            if not all(is_decoration(without_comment(line.text)) and len(line.text.strip()) < 2 for line in lines):
                yield attempt(lines[0].number, _parse, lines)
        else:
            yield from (Line(number, without_comment(line)) for number, line in group)


def _is_row(line: Line) -> bool:
    """Whether its cells are single marks or, in a damaged row, most of them are tiles."""
    cells = line.text.split()
    tiles = sum(cell in _LEGEND.tiles for cell in cells)
    return bool(_ROW.fullmatch(line.text) and re.search("[#=BGox@.]", line.text)) or (1 < tiles >= len(cells) / 2)


def _is_stage(cells: str) -> bool:
    return cells.count("G") == 1 and cells.count("B") in (1, 2) and "#" in cells and not re.search("[AC-FH-Z]", cells)


def _parse(lines: list[Line]) -> Entry:
    margin = min(len(line.text) - len(line.text.lstrip(" ")) for line in lines)
    rows = []
    for number, text in lines:
        if _BUTTON.search(text):
            raise Refusal(number, "a picture does not say what its buttons do; give the stage in the format testcase")
        if re.search("[,;\t]", text):
            cells = "".join(field.strip() or " " for field in re.split("[,;\t]", text))
        elif text[margin + 1 :: 2].strip():
            raise Refusal(number, "the row is not in line with the others; each cell is a mark and a space")
        else:
            cells = text[margin::2]
        rows.append(Row(number, text, cells.rstrip(), indent=0, gap=0))
    return Entry(_LEGEND.stage(rows))


FORMAT = Format(name="bloxorz-picture", fit=fit, read=read, titled=True)
