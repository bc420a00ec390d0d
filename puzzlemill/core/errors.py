"""The errors that Puzzlemill raises on purpose. Their messages are written for users."""

from collections.abc import Iterable
from difflib import get_close_matches


class PuzzlemillError(Exception):
    """The base of every error here."""


class UsageError(PuzzlemillError):
    """An option, a setting or a solver specification is wrong."""


class CacheError(UsageError):
    """The cache folder can't be used."""


class ServiceError(PuzzlemillError):
    """The database or the broker can't be used."""


class InvalidPuzzleError(PuzzlemillError):
    """A board breaks its family's rules."""

    def __init__(self, cause: str, part: object = None) -> None:
        super().__init__(cause)
        self.part = part
        """The car or cell at fault, by which a reader finds the line."""


class InputError(PuzzlemillError):
    """A file, or one puzzle in it, is refused."""

    def __init__(self, path: str, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.cause}" if self.line else f"{self.path}: {self.cause}"


class WrongSolutionError(PuzzlemillError):
    """A solution goes wrong after these legal moves."""

    def __init__(self, problem: str, moves: list[str] | None = None) -> None:
        super().__init__(problem)
        self.moves = moves or []


class IllegalMoveError(PuzzlemillError):
    """A move can't be made in the given state."""


def suggestion(word: str, names: Iterable[str]) -> str:
    """The end of an error message, `; did you mean astar?`, or nothing if no name is like the word."""
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(word.lower(), by_lower_case, 1)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""
