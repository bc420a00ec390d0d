"""Stages between a `TESTCASE` line and `END`: `[{(row,col): tile}, [cube, cube], {(row,col): [kind, targets]}]`.

`#` starts a comment. The stage looks like Python, but is only ever matched against this one grammar.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import MAX_LINE_LENGTH, Line, Text
from puzzlemill.puzzles.bloxorz.rules import MAX_SIDE, SPLIT, UPRIGHT_SPLIT, Bloxorz, Button, Cell, Target
from puzzlemill.puzzles.bloxorz.writer import write_testcase
from puzzlemill.reading.lines import given_up, quoted, without_comment

_NUMBER = r"\s*+([+-]?[0-9]{1,9})\s*+"
_CELL = re.compile(rf"[(\[]{_NUMBER},{_NUMBER}[)\]]")
_TILE = re.compile(rf"{_CELL.pattern}\s*+:{_NUMBER}(?=[,}}])")
_BUTTON = re.compile(rf"{_CELL.pattern}\s*+:\s*+[(\[]{_NUMBER},")
_QUOTE = r"""["'\u2018\u2019\u201c\u201d]"""
_TARGET = re.compile(rf"[(\[]{_NUMBER},{_NUMBER}(?:,\s*+{_QUOTE}(\w{{1,20}}){_QUOTE}\s*+)?[)\]]")
_BUTTON_END = re.compile(r",?\s*+[)\]]")
_OPENING = re.compile(r"\s*+(testcase(?![a-z]{1,2}\s+\w)[^\[]{0,200}+)", re.IGNORECASE)
_MOST_COLONS = 2 * MAX_SIDE**2
"""One for each tile and each button."""
_TOO_MANY_TILES = f"the stage has more rows or columns than the limit of {MAX_SIDE}x{MAX_SIDE}"
_VISIBLE = re.compile(r"\S")


@dataclass
class _Case:
    """The lines of one stage, without comments and keywords."""

    line: int
    name: str | None
    """None if the `TESTCASE` line is missing."""
    body: list[str] = field(default_factory=list)
    length: int = 0
    colons: int = 0
    ended: bool = False


def fit(head: Sequence[Line]) -> float:
    texts = [without_comment(line.text) for line in head]
    opened, tiled = any(map(_OPENING.match, texts)), bool(_TILE.search("".join(texts)))
    bracketed = any("[" in text for text in texts)
    return 1 if opened and tiled else 0.5 if tiled or (opened and bracketed) else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    for case in _cases(text.lines()):
        yield case if isinstance(case, Line) else attempt(case.line, _parse, case, options)


def _cases(lines: Iterable[Line]) -> Iterator[_Case | Line]:
    case = None
    for number, line in lines:
        text = without_comment(line).rstrip()
        if opening := _OPENING.match(text):
            if case:
                yield case
            case, text = _Case(number, opening[1].strip()), text[opening.end() :]
        elif not case and _TILE.search(text):
            case = _Case(number, None)
        if not case:
            yield Line(number, text)
            continue
        case.ended = text[-3:].upper() == "END" and not text[-4:-3].isalpha()
        case.body.append(text[:-3] if case.ended else text)
        case.length += len(text) + 1
        case.colons += text.count(":")
        if case.length > MAX_LINE_LENGTH:
            raise given_up(case.line, f"the stage's text is over the limit of {MAX_LINE_LENGTH >> 20} MB")
        if case.colons > _MOST_COLONS:
            raise given_up(case.line, _TOO_MANY_TILES)
        if case.ended:
            yield case
            case = None
    if case:
        yield case


def _parse(case: _Case, options: ReadOptions) -> Entry:
    if case.name is None:
        raise Refusal(case.line, "a TESTCASE line must come before the stage")
    if not case.ended:
        raise Refusal(case.line, f"{case.name} has no END line")
    stage = _StageParser(_Scanner("\n".join(case.body), case.line), options)
    return Entry(stage.parse(), case.name, tuple(stage.warnings))


class _Scanner:
    """A place in a text that starts at line `first_line` of its file. Spaces between the parts are passed over.

    Nothing is evaluated, and nothing recurses.
    """

    def __init__(self, text: str, first_line: int) -> None:
        self._text, self._first_line = text, first_line
        self._move_to(0)

    def accept(self, mark: str) -> bool:
        """Pass the mark if it comes next."""
        if found := self._text.startswith(mark, self.offset):
            self._move_to(self.offset + len(mark))
        return found

    def expect(self, mark: str) -> None:
        """Pass the mark, or refuse."""
        if not self.accept(mark):
            raise self._unexpected(repr(mark))

    def take(self, pattern: re.Pattern[str], description: str) -> re.Match[str]:
        """Pass a match of the pattern, or refuse."""
        if not (match := pattern.match(self._text, self.offset)):
            raise self._unexpected(description)
        self._move_to(match.end())
        return match

    def items(self, *brackets: str) -> Iterator[None]:
        """Stop before each item of a list in one of these pairs of brackets, for the caller to take it."""
        closing = next((closing for opening, closing in map(tuple, brackets) if self.accept(opening)), None)
        if closing is None:
            raise self._unexpected(repr(brackets[0][0]))
        while not self.accept(closing):
            yield
            if not self.accept(",") and not self._text.startswith(closing, self.offset):
                raise self._unexpected(f"',' or {closing!r}")

    def expect_end(self, description: str) -> None:
        """Refuse if anything is left."""
        if self.offset < len(self._text):
            raise self._unexpected(description)

    def line_at(self, offset: int) -> int:
        """The file's line at an offset into the text."""
        return self._first_line + self._text.count("\n", 0, offset)

    def _move_to(self, offset: int) -> None:
        visible = _VISIBLE.search(self._text, offset)
        self.offset = visible.start() if visible else len(self._text)

    def _unexpected(self, wanted: str) -> Refusal:
        found = self._text[self.offset : self.offset + 40].partition("\n")[0]
        return Refusal(
            self.line_at(self.offset), f"expected {wanted}, but found {quoted(found) if found else 'no more'}"
        )


class _StageParser:
    def __init__(self, scanner: _Scanner, options: ReadOptions) -> None:
        self._scanner = scanner
        self._kinds = {SPLIT: UPRIGHT_SPLIT} if options.split == "upright" else {}
        self._offsets: dict[object, int] = {}
        """Where each part that the rules may find fault with is written."""
        self.warnings: list[str] = []

    def parse(self) -> Bloxorz:
        scanner = self._scanner
        scanner.expect("[")
        tiles = self._tiles()
        scanner.expect(",")
        cubes = self._cubes()
        scanner.expect(",")
        buttons = self._buttons()
        scanner.accept(",")
        scanner.expect("]")
        scanner.expect_end("END")
        try:
            return Bloxorz.build(tiles, cubes, buttons)
        except InvalidPuzzleError as error:
            raise Refusal(scanner.line_at(self._offsets.get(error.part, 0)), str(error)) from None

    def _tiles(self) -> dict[Cell, int]:
        tiles: dict[Cell, int] = {}
        rows, cols = set(), set()
        for _ in self._scanner.items("{}"):
            match = self._scanner.take(_TILE, "a tile such as (0,1):2")
            cell, tile = (int(match[1]), int(match[2])), int(match[3])
            if tiles.get(cell, tile) != tile:
                self.warnings.append(f"the tile at {cell} is given twice; the later one counts")
            tiles[cell], self._offsets["tile", cell] = tile, match.start()
            if tile:
                rows.add(cell[0])
                cols.add(cell[1])
            if len(rows) > MAX_SIDE or len(cols) > MAX_SIDE or len(tiles) > _MOST_COLONS:
                raise InvalidPuzzleError(_TOO_MANY_TILES)
        return tiles

    def _cubes(self) -> tuple[Cell, Cell]:
        self._offsets["start"] = self._scanner.offset
        matches = [self._scanner.take(_CELL, "a cube such as (0,0)") for _ in self._scanner.items("[]", "()")]
        if len(matches) != 2:
            raise Refusal(self._scanner.line_at(self._offsets["start"]), "the start needs two cubes: [(0,0),(0,0)]")
        first, second = ((int(match[1]), int(match[2])) for match in matches)
        return first, second

    def _buttons(self) -> dict[Cell, Button]:
        buttons: dict[Cell, Button] = {}
        for _ in self._scanner.items("{}"):
            match = self._scanner.take(_BUTTON, "a button such as (0,1):[1,[(1,3)]]")
            cell, kind = (int(match[1]), int(match[2])), int(match[3])
            targets = tuple(self._target() for _ in self._scanner.items("[]", "()"))
            self._scanner.take(_BUTTON_END, "']' after the targets")
            button = Button(self._kinds.get(kind, kind), targets)
            if buttons.get(cell, button) != button:
                self.warnings.append(f"the button at {cell} is given twice; the later one counts")
            buttons[cell], self._offsets["button", cell] = button, match.start()
        return buttons

    def _target(self) -> Target:
        match = self._scanner.take(_TARGET, 'a target such as (1,3) or (1,3,"open")')
        return Target((int(match[1]), int(match[2])), (match[3] or "toggle").lower())


FORMAT = Format(name="testcase", fit=fit, read=read, write=write_testcase)
