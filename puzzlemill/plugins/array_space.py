"""The search space of a family with compiled rules, built in or a user's, with a user's heuristic or with none."""

import math
import pkgutil
import reprlib
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import Tracker, current, one_time
from puzzlemill.plugins.arrays import array_form, board_of
from puzzlemill.plugins.compiled_rules import CompiledRules
from puzzlemill.plugins.compiling import heuristic_closure, padded, rules_closure
from puzzlemill.plugins.guards import mistake_in
from puzzlemill.search.callback_space import NO_CLOSURE, Callbacks, built_in_rules
from puzzlemill.search.space import DEAD_END, Array
from puzzlemill.search.state_graph import rate_states

_last_estimated = threading.local()
"""For each built-in heuristic, what it was last prepared for. A board has scratch space, so threads share none."""


def array_space(
    puzzle: Puzzle,
    tracker: Tracker,
    estimate: Callable[[Any], int | float] | None,
    compiled: tuple[Callable[..., Any], Sequence[Any]] | None = None,
) -> Space:
    """`estimate` is the heuristic in plain Python. `compiled` is the function to compile, with its parameters."""
    form = array_form(puzzle)
    numbers = padded(len(list(form.numbers_of(puzzle.start))))
    name_moves: Callable[[Iterable[int]], list[str]]
    if isinstance(puzzle, CompiledRules):
        rules = rules_closure(puzzle.as_board, len(puzzle.moves), numbers)
        start = np.frombuffer(puzzle.start + bytes(-len(puzzle.start) % 8), "<i8").astype(np.int64)
        branching, name_moves = len(puzzle.moves), puzzle.name_moves
    else:
        own = registry.family(puzzle.family).blind.prepare(puzzle, tracker)
        rules = built_in_rules(_codec_of(puzzle, own.board), numbers)
        start, branching, name_moves = own.start, own.board.branching, own.name_moves
    heuristic = heuristic_closure(*compiled, board_of(puzzle, form), numbers) if compiled else NO_CLOSURE
    callbacks = _Unpacked(tracker, branching, puzzle, numbers, form.state_of, estimate)
    board = callbacks.board(len(start), rules, heuristic, estimated=estimate is not None)
    return Space(board, start, name_moves, reversible=False)


class _Unpacked(Callbacks):
    """Answers about the state that is in `numbers`. It keeps no state."""

    def __init__(
        self,
        tracker: Tracker,
        branching: int,
        puzzle: Any,
        numbers: Array,
        state_of: Callable[[list[int]], Any],
        estimate: Any,
    ) -> None:
        super().__init__(tracker, branching)
        self._puzzle, self._numbers, self._state_of, self._estimate = puzzle, numbers, state_of, estimate

    def expand(self, number: int) -> list[int]:
        """The compiled rules have failed, and the plain ones will say where."""
        state = self._state_of(self._numbers.tolist())
        self._puzzle.is_goal(state)
        self._puzzle.legal_moves(state)
        cause = f"or is_goal fails when it is compiled, but not as plain Python, on the state {list(state)}"
        raise mistake_in(self._puzzle.own_class.play, cause)

    def estimate(self, _: int) -> list[int]:
        self.check_if_slow()
        left: int = self._estimate(self._state_of(self._numbers.tolist()))
        return [DEAD_END if left == math.inf else left]


def built_in_estimate(puzzle: Puzzle, state: Any, name: str) -> float:
    """`puzzle.estimate`. The heuristic is prepared once in each run."""
    served, run, codec, board = vars(_last_estimated).get(name, (None,) * 4)
    if served is not puzzle or run is not current.get():
        codec, board = _prepared(puzzle, name, current.get() or Tracker())
        vars(_last_estimated)[name] = puzzle, current.get(), codec, board
    try:
        packed = codec.pack(puzzle, state)
    except (TypeError, ValueError, AttributeError):
        raise UsageError(f"puzzle.estimate takes a state of this puzzle, not {reprlib.repr(state)}") from None
    left: int = rate_states(board, packed)[0].item()
    return math.inf if left >= DEAD_END else left


def _prepared(puzzle: Puzzle, name: str, tracker: Tracker) -> tuple[Any, Board]:
    family = registry.family(puzzle.family)
    if family.plugin:
        raise UsageError(f"puzzle.estimate needs a built-in family, not {family.name}")
    if name not in (names := family.algorithms["astar"].parameters["heuristic"].choices):
        raise UsageError(f"puzzle.estimate takes {' or '.join(names)} on {family.name}, not {name!r}")
    codec = _codec_of(puzzle, family.blind.prepare(puzzle, tracker).board)
    return codec, registry.heuristic(family.name, name).prepare(puzzle, tracker).board


def _codec_of(puzzle: Puzzle, board: Board) -> Any:
    return _codec_class(registry.family(puzzle.family).codec).of(puzzle, board)


@cache
def _codec_class(entry: str) -> Any:
    with one_time():
        return pkgutil.resolve_name(entry)
