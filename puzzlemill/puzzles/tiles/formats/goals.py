"""Giving each board its goal: that of `--goal`, or another board of the file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple, cast

from puzzlemill.core.puzzle.formats import Entry, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import IN_FILE, parse_goal
from puzzlemill.puzzles.tiles.formats.rows import is_goal_label
from puzzlemill.puzzles.tiles.rules import Tiles, named_goals
from puzzlemill.reading.lines import is_decoration, quoted
from puzzlemill.reading.readings import until_refused

Read = Callable[[Text, ReadOptions], Iterator[Item]]

_LOOK_AHEAD = 64
_SPEAKS_OF_GOAL = re.compile(
    r"snail|spiral|blank[- ]first|\b(?:goal|target)\b[^:=]{0,12}(?:[:=]|\bis\b)\W*+(\w.*)", re.IGNORECASE
)
_USUAL_GOAL = re.compile(r"blank[- ]last|standard|default|usual|[0-9]+ (?:moves|steps)", re.IGNORECASE)


class _Board(NamedTuple):
    above: Sequence[Line]
    """The lines since the last board."""
    item: Entry | Refusal

    @property
    def label(self) -> str:
        own = self.item.name if isinstance(self.item, Entry) else None
        return own or (self.above[-1].text if self.above else "")

    @property
    def tiles(self) -> Tiles | None:
        return cast(Tiles, self.item.puzzle) if isinstance(self.item, Entry) else None


def with_goals(read: Read) -> Read:
    """Wrap a format's reader, which gives every board the usual goal, so that goals in the file or `--goal` apply."""

    def read_with_goals(text: Text, options: ReadOptions) -> Iterator[Item]:
        closing: list[Line] = []
        boards = _boards(until_refused(read(text, options)), closing)
        first = list(islice(boards, _LOOK_AHEAD))
        labelled = [is_goal_label(board.label) for board in first]
        if any(labelled) and not all(labelled):
            yield from _by_labels(chain(first, boards), options.goal, goal_first=labelled[0])
        elif options.goal == IN_FILE:
            yield from _in_pairs(chain(first, boards))
        elif not options.goal and _alternate_with_known_goals(first):
            yield from _in_pairs(chain(first, boards), "the board after it is read as its goal; --goal sets another")
        else:
            doubts = () if options.goal else (*_goal_in_comment(text.head, first), *_second_may_be_goal(first))
            for board in chain(first, boards):
                yield from board.above
                yield _aimed(board.item, options.goal, doubts)
                doubts = ()
        yield from closing

    return read_with_goals


def _boards(items: Iterable[Item], closing: list[Line]) -> Iterator[_Board]:
    """Each board. `closing` is left with the lines after the last."""
    for item in items:
        if not isinstance(item, Line):
            yield _Board(tuple(closing), item)
            closing.clear()
        elif not is_decoration(item.text):
            closing[_LOOK_AHEAD:] = [item]


def _aimed(item: Entry | Refusal, option: str | None, warnings: Sequence[str]) -> Entry | Refusal:
    """The board with the goal that `--goal` gives."""
    if isinstance(item, Refusal) or not option:
        return item.warned(*warnings) if warnings and isinstance(item, Entry) else item
    board, (layout, rows) = cast(Tiles, item.puzzle), parse_goal(option)
    layout = named_goals(*board.size)[layout] if isinstance(layout, str) else layout
    if len(layout) != len(board.tiles):
        return Refusal(item.line, f"the goal does not have the tiles of this {board.rows}x{board.cols} board")
    if rows not in (None, board.rows):
        return Refusal(item.line, f"the board has {board.rows} rows, but --goal has {rows}")
    return item._replace(puzzle=replace(board, goal=layout)).warned(*warnings)


def _paired(start: _Board, goal: _Board | None, *warnings: str) -> Entry | Refusal:
    if isinstance(start.item, Refusal) or not start.tiles:
        return start.item
    if not goal:
        return Refusal(
            start.item.line, "no goal follows this board, though the file has goals; add one, or give --goal"
        )
    if isinstance(goal.item, Refusal) or not goal.tiles:
        return goal.item
    if goal.tiles.size != start.tiles.size:
        return Refusal(
            goal.item.line, "the goal is {}x{}, but its start is {}x{}".format(*goal.tiles.size, *start.tiles.size)
        )
    return start.item._replace(puzzle=replace(start.tiles, goal=goal.tiles.tiles)).warned(
        *goal.item.warnings, *warnings
    )


def _in_pairs(boards: Iterator[_Board], *warnings: str) -> Iterator[Item]:
    for start, goal in zip_longest(boards, boards):
        yield from start.above
        yield _paired(start, goal, *warnings)


def _by_labels(boards: Iterable[_Board], option: str | None, *, goal_first: bool) -> Iterator[Item]:
    """A labelled goal is for the boards above it or, if the file begins with a goal, for the boards below it."""

    def served(starts: list[_Board], goal: _Board | None) -> Iterator[Item]:
        for start in starts:
            yield from start.above
            if option in (None, IN_FILE):
                yield _paired(start, goal)
            else:
                yield _aimed(start.item, option, ["--goal replaces the goal in the file"])

    starts: list[_Board] = []
    goal = None
    for board in boards:
        if is_goal_label(board.label):
            goal = board
            yield from (line for line in board.above if not is_goal_label(line.text))
        else:
            starts.append(board)
        if goal_first or goal is board:
            yield from served(starts, goal)
            starts = []
    yield from served(starts, None)


def _is_known_goal(board: _Board) -> bool:
    return bool(board.tiles and board.tiles.tiles in named_goals(*board.tiles.size).values())


def _alternate_with_known_goals(boards: list[_Board]) -> bool:
    """Whether every second board is untitled and is a standard goal, such as `blank-first`."""
    pairs = list(zip(boards[::2], boards[1::2], strict=False))
    alike = all(start.tiles.size == goal.tiles.size for start, goal in pairs if start.tiles and goal.tiles)
    return alike and len(boards) % 2 == 0 and all(_is_known_goal(goal) and not goal.label for _, goal in pairs)


def _second_may_be_goal(boards: list[_Board]) -> Iterator[str]:
    match boards:
        case [one, other] if one.tiles and other.tiles and one.tiles.size == other.tiles.size:
            named = other.label and not (_is_known_goal(other) and not re.search("[0-9]", other.label))
            if not named:
                yield f"the two boards are read as two puzzles; if the second is the goal, give --goal {IN_FILE}"


def _goal_in_comment(head: Sequence[Line], boards: list[_Board]) -> Iterator[str]:
    """A warning if a comment or a title speaks of a goal that may not be the usual one."""
    usual = next((list(map(str, board.tiles.goal[:-1])) for board in boards if board.tiles), [])
    for number, text in head:
        found = None if _USUAL_GOAL.search(text[:500]) else _SPEAKS_OF_GOAL.search(text[:500])
        if found and re.findall(r"\w+", found[1] or "")[: len(usual)] != usual:
            yield f"line {number} speaks of a goal ({quoted(text)}), but blank-last is used; --goal sets another"
            return
