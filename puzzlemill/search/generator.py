"""Making solvable puzzles: draw one at random, then keep each small change that does not make it easier.

Every decision follows from the seed and from counts of work, never from the clock. A family supplies a subclass of
`Maker`.
"""

import random
from collections.abc import Iterator

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.limits import Limits
from puzzlemill.core.maker import Maker
from puzzlemill.core.result import Status
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.solver import Solver
from puzzlemill.core.tracker import Tracker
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
) -> str:
    """A file of distinct puzzles that need at least `min_moves`. Raises `UsageError` if they can't be found."""
    if (maker_class := registry.family(family).maker) is None:
        raise UsageError(f"the family {family} has no generator; write its puzzles in a file")
    maker: Maker[Puzzle] = maker_class()(size, density, random.Random(str(seed)))
    solver = Catalogue().resolve(maker.solver)[family]
    made: dict[Puzzle, None] = {}
    while len(made) < count:
        made[_next_puzzle(maker, solver, min_moves, made)] = None
    return maker.write(list(made))


def _next_puzzle(maker: Maker[Puzzle], solver: Solver, min_moves: int, made: dict[Puzzle, None]) -> Puzzle:
    hardest = repeats = 0
    for puzzle, moves in _Climb(maker, solver, min_moves):
        if moves >= min_moves and puzzle not in made:
            return puzzle
        hardest, repeats = max(hardest, moves), repeats + (moves >= min_moves)
        if repeats > _REPEATS:
            break
    kind = f"{maker.rows}x{maker.cols} at density {maker.density:g}"
    if made:
        found, advice = f"only {plural(len(made), 'such puzzle')} of {kind}", "lower --count or --min-moves"
    elif hardest:
        found, advice = f"no puzzle of {kind} proved to need over {plural(hardest, 'move')}", "lower --min-moves"
    else:
        found, advice = f"no solvable puzzle of {kind}", "try another --density"
    raise UsageError(f"the search found {found}; {advice}, or change --size")


class _Climb:
    """Solvable puzzles with the moves that each is proved to need, until the effort is spent."""

    def __init__(self, maker: Maker[Puzzle], solver: Solver, wanted: int) -> None:
        self._maker, self._solver, self._wanted, self._effort = maker, solver, wanted, 0

    def __iter__(self) -> Iterator[tuple[Puzzle, int]]:
        current, level, stalled = None, 0, 0
        while self._effort < _EFFORT:
            self._effort += _EFFORT_OF_A_TRY + _EFFORT_OF_A_CELL * self._maker.rows * self._maker.cols
            puzzle = self._maker.change(current) if current else self._maker.draw()
            moves = self._moves(puzzle) if puzzle else 0
            stalled = 0 if moves > level else stalled + 1
            if puzzle and moves >= max(level, 1):
                current, level = puzzle, moves
                yield puzzle, moves
            if level >= self._wanted or stalled > _PATIENCE:
                current, level, stalled = None, 0, 0

    def _moves(self, puzzle: Puzzle) -> int:
        """0 unless the puzzle is proved solvable."""
        if (known := self._maker.known_moves(puzzle, self._wanted)) is not None:
            return known
        result = run(puzzle, self._solver, 0, Tracker(_SEARCH_LIMITS))
        if result.status == Status.ERROR:
            raise RuntimeError(result.error)
        self._effort += result.expanded
        return (result.length or 0) if result.optimal else 0
