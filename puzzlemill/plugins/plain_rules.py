"""What a user's family gets without writing it: the rest of `Rules`, a format for its puzzles and one for its moves.

A puzzle is stored as the arguments that its class was called with, so these must be plain data.
"""

import inspect
import json
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from textwrap import fill
from typing import Any, ClassVar, Self

from puzzlemill.core.errors import IllegalMoveError, PuzzlemillError, UsageError
from puzzlemill.core.puzzle.formats import MIN_FIT, Entry, Format, Notation, Refusal, Step
from puzzlemill.core.puzzle.rules import Rules, sketch_cells
from puzzlemill.core.puzzle.text import Line
from puzzlemill.plugins.guards import PluginError, described, file_of, mistake_in, raise_with_line
from puzzlemill.solutions.notation import OUR_NOTATION

MAX_BRANCHING = 1024
"""The most legal moves that one state may have."""
MAX_ESTIMATE = 1_000_000

_CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, bytes)}
_COMPARED = (int, str, *_CONTAINERS.values())
_FIT = MIN_FIT + 0.01
"""Of a text that the user's reader accepts. A lenient reader must not take files from the built-in formats."""


class PlainRules(Rules[Any]):
    """The base that `@puzzlemill.family` puts under a user's class."""

    own_class: ClassVar[Any]
    start: Any = None
    goal_name: str = "default"
    _content: str

    def sketch(self, state: Any) -> str:
        """A tuple is a row, and a tuple of tuples is a grid."""
        if not isinstance(state, tuple | bytes):
            return str(state)
        rows: Any = state if all(isinstance(row, tuple) for row in state) else [state]
        return "\n".join(" ".join(map(str, row)) for row in rows)

    @cached_property
    def size(self) -> tuple[int, int]:
        rows = sketch_cells(self.sketch(self.start))
        return len(rows), max(map(len, rows))

    def write(self) -> str:
        """The puzzle as a program gets it: a JSON object of the arguments of `__init__`."""
        arguments, keywords = _unpacked(json.loads(self._content))
        _, *named = inspect.signature(self.own_class.__init__).bind(self, *arguments, **keywords).arguments.items()
        return json.dumps(_as_json(dict(named))) + "\n"

    def read_moves(self, lines: Iterable[str]) -> Iterable[str]:
        return (word for line in lines for word in line.split())

    def write_moves(self, moves: Sequence[str]) -> str:
        return fill(" ".join(moves), 100, break_long_words=False, break_on_hyphens=False)

    def check_move(self, state: Any, move: str) -> None:
        if not _is_word(move):
            raise IllegalMoveError(f"a {self.family} move must be a string without spaces, not {reprlib.repr(move)}")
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
            cause = error if isinstance(error, PluginError) else described(error, file_of(cls.own_class.read))
            raise PuzzlemillError(f"the stored {cls.family} puzzle can't be made again: {cause}") from error

    def check_start(self) -> None:
        if self.start is None or callable(self.start) or not is_hashable(self.start):
            raise mistake_in(self.own_class.__init__, "must set `start` to a hashable state, such as a tuple")


def initialise(puzzle: PlainRules, own_init: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    """Note the arguments, call the user's `__init__`, and check what it has made."""
    call = inspect.signature(own_init).bind(puzzle, *arguments, **keywords)
    content = json.dumps(_packed([call.args[1:], call.kwargs]), separators=(",", ":"))
    own_init(puzzle, *arguments, **keywords)
    vars(puzzle)["_content"] = content  # This way works on a frozen dataclass too.
    puzzle.check_start()
    if not (isinstance(puzzle.size, tuple) and [type(side) for side in puzzle.size] == [int, int]):
        raise mistake_in(own_init, "or its class has a `size`; `size` must be (rows, columns), so rename yours")
    if not isinstance(puzzle.goal_name, str):
        raise mistake_in(own_init, "or its class has a `goal_name` that is not text")
    for move in puzzle.legal_moves(puzzle.start):
        check_spelling(puzzle.legal_moves, move)


def is_hashable(state: object) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def check_spelling(function: Callable[..., Any], move: Any) -> Any:
    """Returns the move, which this function of the user's has given."""
    if not _is_word(move):
        raise mistake_in(function, f"gives the move {reprlib.repr(move)}; a move must be a string without spaces")
    return move


def _is_word(move: object) -> bool:
    return isinstance(move, str) and move.split() == [move] and move.isprintable()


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


def _as_json(value: Any) -> Any:
    """Every container becomes a list, but for a dict whose keys are text. Another dict is a list of pairs."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    if type(value) not in _CONTAINERS.values():
        return value
    items = list(map(_as_json, value.items() if isinstance(value, dict) else value))
    return sorted(items, key=json.dumps) if isinstance(value, set | frozenset) else items


def _steps(puzzle: PlainRules, lines: Sequence[Line]) -> Iterator[Step]:
    """A move is on the line that `read_moves` has taken last."""
    number = 1

    def texts() -> Iterator[str]:
        nonlocal number
        for number, text in lines:  # noqa: B007 - the steps read it
            yield text

    try:
        for move in puzzle.read_moves(texts()):
            yield Step(check_spelling(puzzle.read_moves, move), move, number)
    except ValueError as error:
        raise Refusal(number, str(error)) from None
    except (Exception, SystemExit) as error:
        raise_with_line(error, puzzle.read_moves)


NOTATION = Notation(
    name=OUR_NOTATION, suffix=".txt", write=lambda puzzle, moves: puzzle.write_moves(moves) + "\n", read=_steps
)


class _Mistake(Refusal):
    """The reader took the text for its own, and then another of the family's functions failed."""


def format_of(rules: type[PlainRules]) -> Format:
    """The family's one format. It has the family's name, which is also the ending of its files."""

    def fit(head: Sequence[Line]) -> float:
        return _FIT if any(isinstance(each, Entry | _Mistake) for each in _entries(rules, head)) else 0

    return Format(
        name=rules.family,
        suffix=f".{rules.family}",
        fit=fit,
        read=lambda text, _: _entries(rules, text.lines()),
        write=lambda puzzle, _: puzzle.write(),
    )


def _entries(rules: Any, lines: Iterable[Line]) -> Iterator[Entry | Refusal]:
    text = "\n".join(line.text for line in lines)
    try:
        found = rules.read(text)
        for puzzle in found if isinstance(found, Iterable) and not isinstance(found, rules) else [found]:
            yield Refusal(None, str(puzzle)) if isinstance(puzzle, ValueError) else Entry(_checked(rules, puzzle))
    except ValueError as error:
        yield Refusal(None, str(error))
    except PluginError as error:
        yield _Mistake(None, str(error))
    except (Exception, SystemExit) as error:
        yield Refusal(None, described(error, file_of(rules.read)))


def _checked(rules: Any, puzzle: object) -> PlainRules:
    """Workers make the puzzle again from its arguments, so whatever the reader sets afterwards would be lost."""
    if not (isinstance(puzzle, PlainRules) and isinstance(puzzle, rules)):
        raise UsageError(f"read must give {rules.__name__} objects, not {type(puzzle).__name__}")
    again = rules.decode(puzzle.encode())
    for name, value in vars(puzzle).items():
        if name != "as_board" and isinstance(value, _COMPARED) and value != getattr(again, name, None):
            raise mistake_in(rules.read, f"has set `{name}`, which must follow from the arguments of __init__")
    return puzzle
