"""The parts of `Rules` that a user's family gets without writing them.

A puzzle is stored as the arguments that its class was called with, so these must be plain data.
"""

import inspect
import json
import reprlib
from collections.abc import Hashable
from functools import cached_property
from typing import Any, Self

from puzzlemill.core.errors import IllegalMoveError, PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Rules, sketch_cells
from puzzlemill.plugins.failures import described, file_of

_CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, bytes)}


class PlainRules(Rules[Any]):
    """The base that `@puzzlemill.family` puts under a user's class."""

    start: Any = None
    goal_name: str = "default"
    _content: str

    def sketch(self, state: Any) -> str:
        """A tuple is a row, and a tuple of tuples is a grid."""
        if not isinstance(state, tuple):
            return str(state)
        rows = state if all(isinstance(row, tuple) for row in state) else [state]
        return "\n".join(" ".join(map(str, row)) for row in rows)

    @cached_property
    def size(self) -> tuple[int, int]:
        rows = sketch_cells(self.sketch(self.start))
        return len(rows), max(map(len, rows))

    def check_move(self, state: Any, move: str) -> None:
        _check_spelling(self.family, move)
        if move not in self.legal_moves(state):
            raise IllegalMoveError("it is not among the legal moves")

    def encode(self) -> str:
        return self._content

    @classmethod
    def decode(cls, content: str, labels: str = "") -> Self:
        arguments, keywords = _unpacked(json.loads(content))
        try:
            return cls(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            cause = described(error, file_of(cls.apply))
            raise PuzzlemillError(f"the stored {cls.family} puzzle can't be made again: {cause}") from error


def initialise(puzzle: PlainRules, own_class: type[Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    """Note the arguments, call the user's `__init__`, and check what it has made."""
    call = inspect.signature(own_class.__init__).bind(puzzle, *arguments, **keywords)
    content = json.dumps(_packed([call.args[1:], call.kwargs]), separators=(",", ":"))
    own_class.__init__(puzzle, *arguments, **keywords)
    vars(puzzle)["_content"] = content  # This way works on a frozen dataclass too.
    if puzzle.start is None or callable(puzzle.start) or not _hashable(puzzle.start):
        raise UsageError(f"a {puzzle.family} puzzle needs `start`: an attribute with a hashable state, such as a tuple")
    if not (isinstance(puzzle.size, tuple) and [type(side) for side in puzzle.size] == [int, int]):
        raise UsageError(f"a {puzzle.family} puzzle's `size` must be (rows, columns); give yours another name")
    for move in puzzle.legal_moves(puzzle.start):
        _check_spelling(puzzle.family, move)


def _hashable(state: Hashable) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def _check_spelling(family: str, move: object) -> None:
    if not isinstance(move, str) or move.split() != [move] or not move.isprintable():
        raise IllegalMoveError(f"a {family} move must be a string without spaces, not {reprlib.repr(move)}")


def _packed(value: Any) -> Any:
    """For JSON: a container becomes a list, led by the name of its type. Databases hold this: never change it."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind not in _CONTAINERS.values():
        raise UsageError(
            f"a puzzle can't be stored with a {kind.__name__} among its arguments; "
            "use numbers, text, tuples, lists, sets and dicts"
        )
    items = [_packed(item) for item in (value.items() if kind is dict else value)]
    return [kind.__name__, *(sorted(items, key=json.dumps) if kind in (set, frozenset) else items)]


def _unpacked(value: Any) -> Any:
    return _CONTAINERS[value[0]](map(_unpacked, value[1:])) if isinstance(value, list) else value
