"""What a family supplies so that `generate` can make its puzzles."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.tracker import Tracker

Made = TypeVar("Made", bound=Puzzle)


class Lengths(NamedTuple):
    """The least and the most moves that a shortest solution may have."""

    least: int = 1
    most: int | None = None


@dataclass(frozen=True)
class Specimen(Generic[Made]):
    """A puzzle, and what is proved of it."""

    puzzle: Made
    least: int = 0
    """No solution is shorter."""
    moves: Sequence[str] | None = None
    """A shortest solution, if one is known."""
    solvable: bool = True


Prove = Callable[[Made, str, int], Specimen[Made] | None]
"""Runs an exact solver on a puzzle. None if it has no proof after generating so many states."""


class Maker(ABC, Generic[Made]):
    """Draws, changes and measures the puzzles of one family, at one size and density."""

    default_size: ClassVar[tuple[int, int]]
    default_density: ClassVar[float]
    sides: ClassVar[range]
    fewest_moves: ClassVar[int] = 1
    """Of any puzzle that it can make."""
    usual_moves = 1
    """A climb goes on to this length, if it can, even when the user would take an easier puzzle."""
    temperature = 0.3
    """A climb accepts a change that loses n moves with the chance exp(-n / temperature)."""
    patience = 1500
    """A climb ends after so many changes without a new record."""

    def __init__(
        self,
        size: tuple[int, int] | None,
        density: float | None,
        rng: random.Random,
        tracker: Tracker,
        prove: Prove[Made],
    ) -> None:
        self.rows, self.cols = size or self.default_size
        self.density, self.keeps_density = self.default_density if density is None else density, density is not None
        self.rng, self.tracker, self.prove = rng, tracker, prove
        self.wanted = Lengths()
        """Of the puzzle that is being looked for."""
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
    def change(self, specimen: Specimen[Made]) -> Made | None:
        """A puzzle much like this one; None if this try failed."""

    @abstractmethod
    def write(self, puzzles: Sequence[Made], names: Sequence[str]) -> str:
        """The text of a file in the family's main format."""

    def measure(self, puzzle: Made) -> Specimen[Made] | None:
        """What can quickly be proved of the puzzle, or of a better start for the same pieces; None if nothing."""
        return self.prove(puzzle, "bfs", 10_000_000)

    def spoil(self, specimen: Specimen[Made]) -> Specimen[Made] | None:
        """A puzzle that looks like this one, and that should often be unsolvable."""
        changed = self.change(specimen)
        return self.measure(changed) if changed else None
