"""Making puzzles by simulated annealing on the length of their shortest solution.

A *climb* draws a puzzle, and keeps each small change that makes it no easier, and a few that do. Each puzzle that is
harder than all before it in its climb is a *record*. A family supplies a subclass of `Maker`.

Without a budget of time, every decision follows from the seed and from counts of work.
"""

import math
import random
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.puzzle.maker import Lengths, Maker, Specimen
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, SubTracker, Tracker, current
from puzzlemill.core.system import events
from puzzlemill.search.runner import run

_EFFORT = 1_000_000_000
"""For one puzzle, if there is no budget, in states generated: about a minute."""
_EFFORT_OF_A_TRY, _EFFORT_OF_A_CELL = 5000, 200
_REPEATS = 2000
"""After so many puzzles that it has already, the search takes it that there are no others."""


@dataclass(frozen=True, kw_only=True)
class PuzzleRecipe:
    """The kind of puzzle to look for, and for how long."""

    family: str
    seed: int = 0
    size: tuple[int, int] | None = None
    density: float | None = None
    budget: float | None = None
    """In seconds, for all the puzzles."""


class _Effort(Tracker):
    """Ends the search at its budget or, without one, at a count of states."""

    most_generated = math.inf

    def check(self) -> None:
        super().check()
        if self.generated > self.most_generated:
            raise Stopped(Status.GAVE_UP)

    def announce(self, note: str) -> None:
        events.notice_once(note)


class _Proof(SubTracker):
    """Ends one puzzle's proof at a count of states. Compiling for it costs the whole search no time."""

    def __init__(self, effort: _Effort, most_generated: int) -> None:
        super().__init__(effort)
        self._most_generated = most_generated

    def check(self) -> None:
        if not self._pauses:
            super().check()
        if self.generated > self._most_generated:
            raise Stopped(Status.GAVE_UP)

    def announce(self, note: str) -> None:
        self._run.announce(note)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._run.paused(), super().paused():
            yield


class Annealer:
    """Finds distinct puzzles. `stream` names one of the seed's independent sequences."""

    def __init__(self, recipe: PuzzleRecipe, stream: str = "") -> None:
        if (maker_class := registry.family(recipe.family).maker) is None:
            raise UsageError(f"the family {recipe.family} has no generator; write its puzzles in a file")
        self._recipe, self._rng = recipe, random.Random(f"{recipe.seed}{stream}")
        self._effort = _Effort(Limits(seconds=recipe.budget or math.inf))
        self._resolve = cache(Catalogue().resolve)
        self._found: set[Puzzle] = set()
        self.maker: Maker[Puzzle] = maker_class()(recipe.size, recipe.density, self._rng, self._effort, self._prove)
        self.too_easy: dict[Puzzle, Specimen[Puzzle]] = {}
        """The records that `find` has passed over, while it searches or after it has run out of effort."""

    def find(self, wanted: Lengths) -> Specimen[Puzzle] | None:
        """A new solvable puzzle of such a length; None if the effort or the budget is spent first."""
        self.maker.wanted, repeats = wanted, 0
        self.too_easy.clear()
        enough = max(wanted.least, min(self.maker.usual_moves, wanted.most or math.inf))
        with self._searching():
            while repeats < _REPEATS:
                best = None
                for record in self._climb():
                    if record.puzzle in self._found:
                        repeats += record.least >= wanted.least
                    elif record.least < wanted.least:
                        self.too_easy[record.puzzle] = record
                    else:
                        best = record
                    if record.least >= enough:
                        break
                if best:
                    self._found.add(best.puzzle)
                    self.too_easy.clear()
                    return best
            self.too_easy.clear()
        return None

    def find_unsolvable(self) -> Specimen[Puzzle] | None:
        """A new puzzle that is proved to have no solution; None if the effort is spent first."""
        with self._searching():
            repeats = 0
            while repeats < _REPEATS:
                drawn = self._measure(self.maker.draw())
                if drawn and (spoilt := self.maker.spoil(drawn)) and not spoilt.solvable:
                    if spoilt.puzzle not in self._found:
                        self._found.add(spoilt.puzzle)
                        return spoilt
                    repeats += 1
        return None

    def records(self) -> Generator[Specimen[Puzzle], None, None]:
        """Of one climb after another, until the budget is spent."""
        with self._searching():
            while True:
                yield from self._climb()

    @contextmanager
    def _searching(self) -> Iterator[None]:
        """The block ends early when the effort or the budget is spent."""
        if not self._recipe.budget:
            self._effort.most_generated = self._effort.generated + _EFFORT
        token = current.set(self._effort)
        try:
            with suppress(Stopped):
                yield
        finally:
            current.reset(token)

    def _climb(self) -> Iterator[Specimen[Puzzle]]:
        """Its records. It has none if the puzzle that is drawn is of no use."""
        if not (held := self._measure(self.maker.draw())):
            return
        yield held
        record, stalled = held.least, 0
        while (stalled := stalled + 1) <= self.maker.patience:
            changed = self._measure(self.maker.change(held))
            if changed and held.least - changed.least <= self.maker.temperature * self._rng.expovariate(1):
                held = changed
            if held.least > record:
                record, stalled = held.least, 0
                yield held

    def _measure(self, puzzle: Puzzle | None) -> Specimen[Puzzle] | None:
        """None unless the puzzle is proved to be solvable, not yet solved, and not too long."""
        self._effort.count(0, _EFFORT_OF_A_TRY + _EFFORT_OF_A_CELL * self.maker.rows * self.maker.cols)
        self._effort.check()
        found, most = self.maker.measure(puzzle) if puzzle else None, self.maker.wanted.most
        if not found or not found.least or (most and (found.moves is None or found.least > most)):
            return None
        return found

    def _prove(self, puzzle: Puzzle, solver: str, most_generated: int) -> Specimen[Puzzle] | None:
        result = run(puzzle, self._resolve(solver)[puzzle.family], 0, _Proof(self._effort, most_generated))
        if result.status == Status.ERROR:
            raise PuzzlemillError(result.error)
        if result.status == Status.UNSOLVABLE:
            return Specimen(puzzle, solvable=False)
        return Specimen(puzzle, result.length or 0, result.moves) if result.optimal else None
