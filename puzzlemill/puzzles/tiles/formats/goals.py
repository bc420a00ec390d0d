"""Giving each board its goal: that of `--goal`, another board of the file, or the one that a comment names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple, cast

from puzzlemill.core.puzzle.formats import Entry, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.tiles.formats.boards import IN_FILE, parse_goal
from puzzlemill.puzzles.tiles.formats.goal_comments import GoalComments
from puzzlemill.puzzles.tiles.formats.rows import is_goal_label
from puzzlemill.puzzles.tiles.rules import Layout, Tiles, named_goals
from puzzlemill.reading.lines import is_decoration
from puzzlemill.reading.readings import until_refused

Read = Callable[[Text, ReadOptions], Iterator[Item]]

_LOOK_AHEAD = 64
_FAR = 8
"""A board whose tiles are in all nearer to the usual goal than this gets no hint at another."""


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
            yield from _one_by_one(text, first, boards, options.goal)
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


def _one_by_one(text: Text, first: list[_Board], others: Iterator[_Board], option: str | None) -> Iterator[Item]:
    """Each board is a puzzle. Its goal is that of `--goal`, or else that of the last comment that names one."""
    comments = GoalComments(
        text, [board.item.line or 0 for board in first], are_all=not option and len(first) < _LOOK_AHEAD
    )
    doubts = [] if option else [*_second_may_be_goal(first)]
    may_hint = not option
    for place, board in enumerate(chain(first, others)):
        comment = comments.for_board(board.item.line or 0)
        yield from (line for line in board.above if not (comment and comment.goal and line.number == comment.line))
        if option:
            yield _aimed(board.item, option, ["--goal replaces the goal in the file"] * bool(comment and comment.goal))
        elif comment and comment.goal:
            yield _aimed(board.item, comment.goal, doubts, f"the goal in line {comment.line}")
        elif comment and comment.is_damaged:
            yield Refusal(comment.line, "this goal does not have every tile once; mend it, or give --goal")
        else:
            if may_hint and (hint := comment.doubt if comment else place < _LOOK_AHEAD and _nearer_goal(board.tiles)):
                doubts, may_hint = [hint, *doubts], False
            yield _aimed(board.item, None, doubts)
        doubts = []


def _aimed(
    item: Entry | Refusal, option: str | None, warnings: Sequence[str], origin: str = "--goal"
) -> Entry | Refusal:
    """The board with a goal that is written as for `--goal`."""
    if isinstance(item, Refusal) or not option:
        return item.warned(*warnings) if warnings and isinstance(item, Entry) else item
    board, (layout, rows) = cast(Tiles, item.puzzle), parse_goal(option)
    layout = named_goals(*board.size)[layout] if isinstance(layout, str) else layout
    if len(layout) != len(board.tiles):
        return Refusal(item.line, f"the goal does not have the tiles of this {board.rows}x{board.cols} board")
    if rows not in (None, board.rows):
        return Refusal(item.line, f"the board has {board.rows} rows, but {origin} has {rows}")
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


def _nearer_goal(board: Tiles | None) -> str | None:
    """A hint, if the board can reach another named goal from which its tiles are at most a third as far."""
    if not board or (usual := _distance(board, board.goal)) < _FAR:
        return None
    for name, goal in named_goals(*board.size).items():
        if 3 * _distance(board, goal) <= usual and board.parity(goal).solvable:
            return f"blank-last is used, but the board is much nearer to the goal {name}; for that, give --goal {name}"
    return None


def _distance(board: Tiles, goal: Layout) -> int:
    """The sum of the tiles' Manhattan distances."""
    homes = {tile: divmod(cell, board.cols) for cell, tile in enumerate(goal)}
    places = ((divmod(cell, board.cols), homes[tile]) for cell, tile in enumerate(board.tiles) if tile)
    return sum(abs(row - home_row) + abs(col - home_col) for (row, col), (home_row, home_col) in places)
