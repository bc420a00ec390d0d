"""What every family's plain-Python rules provide, and the replay of a solution by them."""

import hashlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar

from puzzlemill.core.errors import IllegalMoveError, PuzzlemillError, UsageError

State = TypeVar("State", bound=Hashable)


class Rules(ABC, Generic[State]):
    """One puzzle and its rules. States are immutable and hashable; moves are strings.

    The rules verify every solution, so they share no code with the compiled kernels. Two puzzles are equal when
    their geometry, goal and rules are. What a source calls things are the puzzle's *labels*, and don't count.
    """

    family: ClassVar[str]

    @property
    @abstractmethod
    def start(self) -> State:
        """The state before the first move."""

    @abstractmethod
    def legal_moves(self, state: State) -> list[str]:
        """Every move that `apply` accepts in this state."""

    @abstractmethod
    def apply(self, state: State, move: str) -> State:
        """The state after the move. Raises `IllegalMoveError` with the reason."""

    @abstractmethod
    def is_goal(self, state: State) -> bool:
        """Whether the puzzle is solved in this state."""

    @abstractmethod
    def sketch(self, state: State) -> str:
        """The board as lines of plain text."""

    @property
    @abstractmethod
    def size(self) -> tuple[int, int]:
        """Rows and columns."""

    @property
    @abstractmethod
    def goal_name(self) -> str:
        """The goal in a word or two."""

    @abstractmethod
    def encode(self) -> str:
        """The canonical form. Databases hold it and its hash, so it must never change."""

    @classmethod
    @abstractmethod
    def decode(cls, content: str, labels: str = "") -> Self:
        """The puzzle with this `encode()` and, if given, these `labels`."""

    @property
    def labels(self) -> str:
        """The source's names and conventions, as text for `decode`."""
        return ""

    def to_canonical(self, moves: Sequence[str]) -> list[str]:
        """Legal moves, written for this puzzle without its labels."""
        return list(moves)

    def from_canonical(self, moves: Sequence[str]) -> list[str]:
        """The inverse of `to_canonical`."""
        return list(moves)

    def single_moves(self, moves: Iterable[str]) -> Iterable[str]:
        """The moves that these count as. A person may write several as one, such as `A+3` for three steps."""
        return moves

    def check_move(self, state: State, move: str) -> None:
        """Raise `IllegalMoveError` for a move that `apply` would wrongly accept. Verification calls this first."""

    def obstacle(self) -> str | None:
        """Why there is no solution, where that is plain without search."""
        return None

    def estimate(self, state: State, heuristic: str) -> float:
        """What one of the family's built-in heuristics says of the state; `math.inf` for a dead end."""
        left: float = _estimator()(self, state, heuristic)
        return left


@cache
def _estimator() -> Callable[..., Any]:
    function: Callable[..., Any] = pkgutil.resolve_name("puzzlemill.plugins.heuristics:built_in_estimate")
    return function


Puzzle = Rules[Any]
"""A puzzle of any family."""


def require_puzzle(value: object) -> None:
    if not isinstance(value, Rules):
        raise UsageError(f"expected one puzzle, such as puzzlemill.load(path)[0], but got {type(value).__name__}")


def sketch_cells(sketch: str) -> list[list[str]]:
    """A sketch as rows of cells: its words if every line has several, or else its characters. Never empty."""
    lines = [line for line in sketch.splitlines() if line.strip()] or [" "]
    return [line.split() for line in lines] if all(" " in line.strip() for line in lines) else list(map(list, lines))


def digest_of(family: str, content: str) -> str:
    """The hash by which a canonical form is known."""
    return hashlib.blake2b(f"{family}\n{content}".encode(), digest_size=16).hexdigest()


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
    return _replay(puzzle, puzzle.single_moves(moves))


def _replay(puzzle: Puzzle, moves: Iterable[str]) -> Verdict:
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
    """The error to record for a solver that gave these moves, or None if they are a solution, move by move."""
    try:
        problem = _replay(puzzle, moves).problem
    except PuzzlemillError as error:  # A user's rules have failed.
        return str(error)
    return problem and f"the solution is wrong: {problem}"
