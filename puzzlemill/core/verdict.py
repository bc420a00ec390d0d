"""Replays a solution by the plain rules."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from puzzlemill.core.errors import IllegalMoveError
from puzzlemill.core.rules import Puzzle


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What replaying a solution showed. It is true if the solution is right."""

    length: int
    """How many moves were legal."""
    state: Hashable
    """The state after those moves."""
    problem: str | None = None
    """The first illegal move, or that the goal is not reached."""

    def __bool__(self) -> bool:
        return self.problem is None


def verify(puzzle: Puzzle, moves: Iterable[str]) -> Verdict:
    """Whether every move is legal and the last one leaves the puzzle solved."""
    state, length = puzzle.start, 0
    for move in moves:
        try:
            state = puzzle.apply(state, move)
        except IllegalMoveError as error:
            return Verdict(length=length, state=state, problem=f"move {length + 1} ({move[:40]}) is illegal: {error}")
        length += 1
    if puzzle.is_goal(state):
        return Verdict(length=length, state=state)
    problem = f"the goal is not reached after {length} move{'' if length == 1 else 's'}"
    return Verdict(length=length, state=state, problem=problem)
