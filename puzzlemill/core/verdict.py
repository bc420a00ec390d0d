"""Replays a solution by the plain rules."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from puzzlemill.core.errors import IllegalMoveError, PuzzlemillError, UsageError
from puzzlemill.core.rules import Puzzle, require_puzzle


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
    require_puzzle(puzzle)
    if not isinstance(moves, Iterable):
        raise UsageError(f"moves must be a list of strings, not {type(moves).__name__}")
    state, length = puzzle.start, 0
    for move in moves:
        if not isinstance(move, str):
            raise UsageError(f"move {length + 1} must be a string, not {type(move).__name__}")
        try:
            puzzle.check_move(state, move)
            state = puzzle.apply(state, move)
        except IllegalMoveError as error:
            return Verdict(length=length, state=state, problem=f"move {length + 1} ({move[:40]}) is illegal: {error}")
        length += 1
    if puzzle.is_goal(state):
        return Verdict(length=length, state=state)
    problem = f"the goal is not reached after {length} move{'' if length == 1 else 's'}"
    return Verdict(length=length, state=state, problem=problem)


def fault_of(puzzle: Puzzle, moves: Iterable[str]) -> str | None:
    """The error to record for a solver that gave these moves, or None if they are a solution."""
    try:
        problem = verify(puzzle, moves).problem
    except PuzzlemillError as error:  # A user's rules have failed.
        return str(error)
    return problem and f"the solution is wrong: {problem}"
