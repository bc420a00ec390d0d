"""JSON lists: a board is a list of rows, or one flat list, and a file may hold a list of boards or one after another.

The text is only split at its brackets, so a file of any length streams, and lists that Python or NumPy printed are
read too, and nested tuples. An object is read only if it has a goal, such as `{"start": ..., "goal": ...}`. `#` starts
a comment.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import TOO_TALL, board_of_rows, board_of_run, is_complete
from puzzlemill.puzzles.tiles.formats.goals import with_goals
from puzzlemill.puzzles.tiles.formats.rows import TileRow, cells_of, is_row, other_line, split_row
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.puzzles.tiles.writer import write_json
from puzzlemill.reading.lines import (
    HOPELESS_ROWS,
    MAX_NESTING,
    TOO_DEEP,
    content_of,
    could_be_title,
    given_up,
    holds_objects,
    quoted,
)

_PART = re.compile(r"[\[\]]|[^\[\]]+")
_NESTED = re.compile(r"\[\s*+\[\s*+(?:[^\[\]\s,(){}]*+[\s,]++[^\[\]\s({]|[0-9]++\],|\[|$)")
_ONE_TILE_A_LINE = re.compile(r'\[ *\n\s*+"?\w*"?, *\n')
_TUPLES = re.compile(r"[(\[]\s*+\(\s*+[\w'\"-]++\s*+,")
_AS_LISTS = str.maketrans("()", "[]")
_GOAL_KEY = re.compile(r"""["'](?:goal|target|final)\w*["']\s*+:\s*+[(\[]""", re.IGNORECASE)
_LONGEST_LIST = 2**16


def is_json(head: Sequence[Line]) -> bool:
    """Whether the head has nested lists or objects, of which a reader of lines would lose the shape."""
    content = content_of(head)
    return bool(any(each.search(content) for each in (_NESTED, _TUPLES, _ONE_TILE_A_LINE)) or holds_objects(head))


def fit(head: Sequence[Line]) -> float:
    content = content_of(head)
    if not is_json(head) or ("{" in content and not _GOAL_KEY.search(content)) or not re.search("[0-9]", content):
        return 0
    try:
        boards = [board for board in islice(_boards(head, head), 20) if isinstance(board, list)][:3]
    except Refusal:
        return 1
    cells = [cells_of(board) for board in boards]
    is_path = len(cells) > 1 and all(len(each) == 4 and not is_complete(each) for each in cells)
    numbers = sum(isinstance(cell, int) for each in cells for cell in each)
    return 0 if is_path or 2 * numbers < sum(map(len, cells)) else 1


@with_goals
def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    for board in _boards(text.lines(cut_after="[]"), text.head):
        yield attempt(board[0].line, _parse, board, options) if isinstance(board, list) else board


def _parse(rows: list[TileRow], options: ReadOptions) -> Entry:
    return board_of_run(None, rows[0], options.size) if len(rows) == 1 else board_of_rows(rows)


def _boards(lines: Iterable[Line], head: Sequence[Line]) -> Iterator[list[TileRow] | Refusal | Line]:
    lists, tuples = _Lists(), _TUPLES.search(content_of(head))
    for number, text in map(other_line, lines):
        has_tuples = tuples and ("," in text or not could_be_title(text))
        yield from lists.feed(Line(number, text.translate(_AS_LISTS) if has_tuples else text))
    if lists.depth:
        yield Refusal(lists.rows[0].line if lists.rows else lists.began, "the file ends inside a list; a ] is missing")


@dataclass
class _Lists:
    """The lists that are open. Only the innermost two matter: they are a row and its board."""

    depth: int = 0
    began: int = 0
    """The line of the outermost."""
    tiles: Line | None = None
    """The text of the innermost list so far, unless it holds lists."""
    rows: list[TileRow] = field(default_factory=list)
    flat: bool = False
    """Whether the innermost lists have turned out to be whole boards."""
    spoiled: int = 0
    """A line whose rest is passed over."""

    def feed(self, line: Line) -> Iterator[list[TileRow] | Refusal | Line]:
        if line.number == self.spoiled:
            return
        for part in _PART.finditer(line.text):
            try:
                if part[0] == "[":
                    yield from self._open(line.number)
                elif part[0] == "]":
                    yield from self._close(line.number)
                else:
                    yield from self._add(Line(line.number, part[0]))
            except Refusal as refusal:
                if self.depth and self.began != line.number:
                    raise given_up(line.number, refusal.cause) from None
                self.depth, self.tiles, self.rows, self.spoiled = 0, None, [], line.number
                yield refusal
                return

    def _open(self, line: int) -> Iterator[Refusal]:
        if self.tiles and self.tiles.text.strip():
            raise Refusal(line, f"a ] is missing after {quoted(self.tiles.text)}")
        if self.tiles and self.rows:
            yield Refusal(self.rows[0].line, "the board's list is not closed; a ] is missing")
            self.rows, self.depth = [], self.depth - 1
            self.began = line if self.depth == 1 else self.began
        if not self.depth:
            self.began, self.flat = line, False
        self.depth, self.tiles = self.depth + 1, Line(line, "")
        if self.depth > MAX_NESTING:
            raise Refusal(line, TOO_DEEP)

    def _close(self, line: int) -> Iterator[list[TileRow]]:
        if not self.depth:
            raise Refusal(line, "this ] closes no list")
        if self.tiles:
            self.rows.append(split_row(self.tiles))
            self.flat = self.flat or (len(self.rows) == 2 and _are_boards(*self.rows))
        if len(self.rows) > HOPELESS_ROWS:
            raise Refusal(line, TOO_TALL)
        if self.rows and (self.flat or not self.tiles or self.depth == 1):
            yield from [[row] for row in self.rows] if self.flat else [self.rows]
            self.rows = []
        self.flat = self.flat and bool(self.tiles)
        self.depth, self.tiles = self.depth - 1, None

    def _add(self, text: Line) -> Iterator[Line]:
        if self.tiles:
            self.tiles = Line(self.tiles.number, f"{self.tiles.text} {text.text.strip()}")
            if len(self.tiles.text) > _LONGEST_LIST:
                raise Refusal(text.number, f"the list has more tiles than the limit of {MAX_SIDE}x{MAX_SIDE}")
        elif not self.depth:
            if is_row(text.text) and len(split_row(text).filled) > 2:
                raise Refusal(text.number, "these tiles are outside the lists; write every board of a file in one way")
            yield Line(text.number, text.text.strip(" \t,;:=\"'(){}"))
        elif text.text.strip(" \t,;\"'"):
            raise Refusal(text.number, f"expected a list, not {quoted(text.text)}")


def _are_boards(first: TileRow, second: TileRow) -> bool:
    """Two boards share the tiles 1, 2 and 3 at least, whereas two rows share none."""
    return len(first.filled) > 3 and len(set(first.filled) & set(second.filled)) >= 3


FORMAT = Format(name="tile-json", fit=fit, read=read, titled=True, write=write_json, ending=".json")
