"""Comments and titles that name a goal, such as `# goal: snail`, and the boards that each is for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import parse_goal
from puzzlemill.reading.lines import quoted

_LONGEST = 2000
_NAMES = {
    "snail": r"snail|spiral",
    "blank-first": r"(?:blank|zero|empty|0)[-_ ](?:first|(?:\w+ ){0,4}(?:top|upper)[- ]left)",
    "blank-last": r"(?:blank|zero|empty|0)[-_ ](?:last|(?:\w+ ){0,4}(?:bottom|lower)[- ]right)",
}
_USUAL = re.compile(r"standard|default|usual|normal|classic")
_MENTION = re.compile(r"goal|target|snail|spiral|first|last|final[ _]state|end[ _]state")
"""For text in lower case. Every line is searched, which a group or ignoring case would make many times slower."""
_SPEAKS = re.compile(r"(?:goal|target|(?:final|end)[ _]state)[^:=]{0,12}?(?:[:=]|\bis\b|(?= +[0-9]+\W+[0-9]))(.*)")
_ASKS = re.compile(r"goal|target|(?:final|end)[ _]state|solved? (?:it )?(?:to|for|into)")
_DENIES = re.compile(r"\b(?:not?|never|unsolvable|instead|unlike|if|also|or)\b|n't")
_FIGURE = re.compile(r"[0-9]+ (?:moves|steps)")
_COMMENTED_ROW = re.compile(r"[\s\"]*#[^A-Za-z]*[0-9][^A-Za-z]*")


class GoalComment(NamedTuple):
    line: int
    text: str
    goal: str | None = None
    """As `--goal` takes it; None if the comment only speaks of one."""
    is_damaged: bool = False
    """Whether it lists tiles that are no board."""

    @property
    def doubt(self) -> str:
        return f"line {self.line} speaks of a goal ({quoted(self.text)}), but blank-last is used; --goal sets another"


class GoalComments:
    """A comment is for the boards below it, up to the next such comment; or for the board of its own line.

    The only board of a file may have it below.
    """

    def __init__(self, text: Text, board_lines: Sequence[int], *, are_all: bool) -> None:
        self._lines = text.lines()
        self._current: GoalComment | None = None
        self._read = 0
        last = board_lines[-1] if board_lines and are_all else None
        self._closing = next((each for each in _comments(text.head) if last and each.line > last), None)
        self._is_alone = len(board_lines) == 1

    def for_board(self, line: int) -> GoalComment | None:
        """Ask in the order of the file. Raises `Refusal` if the comments may be for the boards above them."""
        if self._closing and self._closing.goal and not self._is_alone:
            raise Refusal(self._closing.line, "write this goal above the boards that it is for, or give --goal")
        own = None
        for comment in _comments(self._lines_up_to(line)):
            if comment.line == line:
                own = comment
            elif comment.goal or not (self._current and self._current.goal):
                self._current = comment
        return own or self._current or self._closing

    def _lines_up_to(self, number: int) -> Iterator[Line]:
        while self._read < number and (line := next(self._lines, None)):
            self._read = line.number
            yield line


def _comments(lines: Iterable[Line]) -> Iterator[GoalComment]:
    """A goal's rows may follow its comment, as comments of their own."""
    held: list[Line] = []
    for line in lines:
        if 0 < len(held) < 20 and _COMMENTED_ROW.fullmatch(line.text[:_LONGEST]):
            held.append(line)
            continue
        if held and (comment := _comment(held)):
            yield comment
        held = [line] if _MENTION.search(line.text[:_LONGEST].lower()) else []
    if held and (comment := _comment(held)):
        yield comment


def _comment(lines: list[Line]) -> GoalComment | None:
    number, whole = lines[0]
    before, mark, after = whole[:_LONGEST].lower().partition("#")
    text = after if mark and not _MENTION.search(before) else before
    found = GoalComment(number, whole)
    names = [name for name, pattern in _NAMES.items() if re.search(pattern, text)]
    alone = any(re.fullmatch(rf"\W*(?:{pattern})\W*", text) for pattern in _NAMES.values()) and mark
    if len(names) == 1 and (alone or _ASKS.search(text)) and not _DENIES.search(text):
        return found._replace(goal=names[0])
    speaks = _SPEAKS.search(text)
    rest = " ".join([speaks[1], *(line.text for line in lines[1:])]) if speaks else ""
    spaced = re.sub("[0-9]{9}", lambda run: " ".join(run[0]), _FIGURE.sub("", rest))
    if mark and len(tiles := re.findall(r"\b(?:[0-9]+|[_x])\b|(?<!\S)[-.](?!\S)", spaced)) >= 4:
        try:
            parse_goal(" ".join(tiles))
        except UsageError:
            return found._replace(is_damaged=not re.search("[a-z]{3}", rest))
        return found._replace(goal=" ".join(tiles))
    if speaks and _USUAL.search(rest) and not (names or _DENIES.search(text)):
        return found._replace(goal="blank-last")
    unclear = set(names) - {"blank-last"} or (
        re.search("[a-z]|[0-9]{3}", rest) and not names and not _FIGURE.search(rest)
    )
    return found if unclear else None
