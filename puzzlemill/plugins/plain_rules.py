"""What a user's family gets without writing it: the rest of `Rules`, a format for its puzzles and one for its moves.

A puzzle is stored as the arguments that its class was called with, so these must be plain data.
"""

import inspect
import json
import reprlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from textwrap import fill
from typing import Any, Self

from puzzlemill.core.errors import IllegalMoveError, PuzzlemillError, UsageError
from puzzlemill.core.puzzle.formats import MIN_FIT, Entry, Format, Notation, Refusal, Step
from puzzlemill.core.puzzle.rules import Rules, sketch_cells
from puzzlemill.core.puzzle.text import Line
from puzzlemill.plugins.guards import described, file_of
from puzzlemill.solutions.notation import OUR_NOTATION

_CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, bytes)}
_FIT = MIN_FIT + 0.01
"""Of a text that the user's reader accepts. A lenient reader must not take files from the built-in formats."""
WORDS = Notation(
    name=OUR_NOTATION,
    suffix=".txt",
    write=lambda _, moves: fill(" ".join(moves), 100, break_long_words=False, break_on_hyphens=False) + "\n",
    read=lambda _, lines: (Step(word, word, number) for number, text in lines for word in text.split()),
)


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


def format_of(rules: type[PlainRules]) -> Format:
    """The family's one format. It has the family's name, which is also the ending of its files."""

    def fit(head: Sequence[Line]) -> float:
        return _FIT if isinstance(next(_entries(rules, head), None), Entry) else 0

    return Format(
        name=rules.family, suffix=f".{rules.family}", fit=fit, read=lambda text, _: _entries(rules, text.lines())
    )


def _entries(rules: Any, lines: Iterable[Line]) -> Iterator[Entry | Refusal]:
    text = "\n".join(line.text for line in lines)
    try:
        found = rules.read(text)
        for puzzle in found if isinstance(found, Iterable) and not isinstance(found, rules) else [found]:
            yield Entry(_checked(rules, puzzle))
    except ValueError as error:
        yield Refusal(None, str(error))
    except (Exception, SystemExit) as error:
        yield Refusal(None, described(error, file_of(rules.read)))


def _checked(rules: type[PlainRules], puzzle: object) -> PlainRules:
    """Workers make the puzzle again from its arguments, so whatever the reader sets afterwards would be lost."""
    if not isinstance(puzzle, rules):
        raise UsageError(f"read must give {rules.__name__} objects, not {type(puzzle).__name__}")
    again = rules.decode(puzzle.encode())
    for name, value in vars(puzzle).items():
        if isinstance(value, int | str | tuple | list | set | frozenset | dict) and value != getattr(again, name, None):
            raise UsageError(f"{rules.__name__}'s `{name}` must follow from the arguments of its __init__")
    return puzzle
