"""Making solvable puzzles: draw one at random, then keep each small change that does not make it easier.

Every decision follows from the seed and from counts of work, never from the clock. A family supplies a subclass of
`Maker`.
"""

import random
from collections.abc import Callable, Iterator

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.maker import Lengths, Maker
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.units import plural
from puzzlemill.search.runner import run

_EFFORT = 60_000_000
"""For one puzzle, in states searched: some tens of seconds."""
_EFFORT_OF_A_TRY = 1500
_EFFORT_OF_A_CELL = 20
_PATIENCE = 1500
"""After so many changes without a gain, the climb starts again from another puzzle."""
_SEARCH_LIMITS = Limits(memory_bytes=32 * 2**20)
_REPEATS = 2000


def generate_text(
    family: str,
    *,
    count: int = 1,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    density: float | None = None,
    min_moves: int = 1,
    max_moves: int | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> str:
    """A file of distinct puzzles, each titled with its length. Raises `UsageError` if they can't be found."""
    if (maker_class := registry.family(family).maker) is None:
        raise UsageError(f"the family {family} has no generator; write its puzzles in a file")
    if max_moves is not None and max_moves < min_moves:
        raise UsageError(f"--max-moves is {max_moves}, but --min-moves is {min_moves}")
    maker: Maker[Puzzle] = maker_class()(size, density, Lengths(min_moves, max_moves), random.Random(str(seed)))
    solver = Catalogue().resolve(maker.solver)[family]
    made: dict[Puzzle, Lengths] = {}
    while len(made) < count:
        progress(len(made), count)
        puzzle, length = _next_puzzle(maker, solver, made)
        if length.most is None and maker.is_small:
            length = _searched(puzzle, solver)[0] or length
        made[puzzle] = length
    return maker.write(list(made), [f"Board {number}, {length}" for number, length in enumerate(made.values(), 1)])


def _next_puzzle(maker: Maker[Puzzle], solver: Solver, made: dict[Puzzle, Lengths]) -> tuple[Puzzle, Lengths]:
    hardest = repeats = 0
    for puzzle, length in _Climb(maker, solver):
        hard_enough = length.least >= maker.wanted.least
        if hard_enough and puzzle not in made:
            return puzzle, length
        hardest, repeats = max(hardest, length.least), repeats + hard_enough
        if repeats > _REPEATS:
            break
    kind = f"{maker.rows}x{maker.cols} at density {maker.density:g}"
    if made:
        found, advice = f"only {plural(len(made), 'such puzzle')} of {kind}", "lower --count, allow more lengths"
    elif hardest:
        found, advice = f"no puzzle of {kind} proved to need over {plural(hardest, 'move')}", "lower --min-moves"
    elif maker.wanted.most:
        found, advice = f"no puzzle of {kind} whose length it could prove to be in that range", "try other lengths"
    else:
        found, advice = f"no solvable puzzle of {kind}", "try another --density"
    raise UsageError(f"the search found {found}; {advice}, or change --size")


def _searched(puzzle: Puzzle, solver: Solver) -> tuple[Lengths | None, int]:
    """The puzzle's exact length, if the search proves one; and the states that it expanded."""
    result = run(puzzle, solver, 0, Tracker(_SEARCH_LIMITS))
    if result.status == Status.ERROR:
        raise RuntimeError(result.error)
    return Lengths(result.length, result.length) if result.optimal and result.length else None, result.expanded or 0


class _Climb:
    """Solvable puzzles that are not too long, with what is proved of their lengths, until the effort is spent."""

    def __init__(self, maker: Maker[Puzzle], solver: Solver) -> None:
        self._maker, self._solver, self._effort = maker, solver, 0

    def __iter__(self) -> Iterator[tuple[Puzzle, Lengths]]:
        current, level, stalled = None, 0, 0
        while self._effort < _EFFORT:
            self._effort += _EFFORT_OF_A_TRY + _EFFORT_OF_A_CELL * self._maker.rows * self._maker.cols
            puzzle = self._maker.change(current) if current else self._maker.draw()
            length = self._length(puzzle) if puzzle else None
            stalled = 0 if length and length.least > level else stalled + 1
            if puzzle and length and length.least >= level:
                current, level = puzzle, length.least
                yield puzzle, length
            if level >= self._maker.wanted.least or stalled > _PATIENCE:
                current, level, stalled = None, 0, 0

    def _length(self, puzzle: Puzzle) -> Lengths | None:
        """None unless the puzzle is proved to be solvable, not yet solved, and not too long."""
        most = self._maker.wanted.most
        if (known := self._maker.known_moves(puzzle)) is not None:
            if not known or known > (most or known):
                return None
            if not most:
                return Lengths(known)
        length, effort = _searched(puzzle, self._solver)
        self._effort += effort
        return length if length and length.least <= (most or length.least) else None
