"""Stepping through bracketed text by a fixed grammar. Nothing is evaluated, and nothing recurses."""

import re
from collections.abc import Iterator

from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.reading.lines import quoted

_VISIBLE = re.compile(r"\S")


class Scanner:
    """A place in a text that starts at line `first_line` of its file. Spaces between the parts are passed over."""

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
