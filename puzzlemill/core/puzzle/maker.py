"""What a family supplies so that `generate` can make its puzzles."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.units import plural

Made = TypeVar("Made", bound=Puzzle)


class Lengths(NamedTuple):
    """The least and the most moves of a shortest solution."""

    least: int
    most: int | None = None

    def __str__(self) -> str:
        return plural(self.least, "move") if self.least == self.most else f"at least {plural(self.least, 'move')}"


class Maker(ABC, Generic[Made]):
    """Draws the puzzles of one family, at one size and density."""

    default_size: ClassVar[tuple[int, int]]
    default_density: ClassVar[float]
    sides: ClassVar[range]
    solver: ClassVar[str] = "bfs"
    """An optimal solver whose course does not depend on time."""

    def __init__(
        self, size: tuple[int, int] | None, density: float | None, wanted: Lengths, rng: random.Random
    ) -> None:
        self.wanted = wanted
        self.rows, self.cols = size or self.default_size
        self.density, self.rng = self.default_density if density is None else density, rng
        if self.rows not in self.sides or self.cols not in self.sides:
            raise UsageError(
                f"--size is {self.rows}x{self.cols}; each side must be {self.sides[0]} to {self.sides[-1]}"
            )
        if not 0 < self.density <= 1:
            raise UsageError("--density must be above 0 and at most 1")

    @abstractmethod
    def draw(self) -> Made | None:
        """A random puzzle, which should often be solvable; None if this try failed."""

    @abstractmethod
    def change(self, puzzle: Made) -> Made | None:
        """A puzzle much like this one; None if this try failed."""

    @abstractmethod
    def write(self, puzzles: Sequence[Made], names: Sequence[str]) -> str:
        """The text of a file in the family's main format."""

    @property
    def is_small(self) -> bool:
        """Whether a search finds the length of any such puzzle at little cost."""
        return True

    def known_moves(self, puzzle: Made) -> int | None:
        """For a puzzle known to be solvable, moves that it needs at least; None if a search should decide."""
        return None
