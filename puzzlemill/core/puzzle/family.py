"""What a puzzle family offers to the code that is written once for all of them.

The slow parts are behind functions that import them, so that naming a family loads no reader, picture or kernel.
"""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.formats import Format, Notation, ReadOptions
from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.scene import Scene
from puzzlemill.core.solving.solver import Algorithm
from puzzlemill.core.solving.space import Heuristic


@dataclass(frozen=True, kw_only=True)
class ReadingOption:
    """Something that the family's files may leave open: `--name` on the command line, and a field of `ReadOptions`."""

    name: str
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    """Empty if it takes any text."""
    check: Callable[[str], object] | None = None
    """Raises `UsageError` if the text is wrong."""
    is_rule: bool = False
    """Whether no format can say it, so that it simply sets the puzzle's field of the same name."""

    def validate(self, text: str) -> None:
        if self.choices and text not in self.choices:
            raise UsageError(f"--{self.name} is {reprlib.repr(text)}; it must be {' or '.join(self.choices)}")
        if self.check:
            self.check(text)


@dataclass(frozen=True, kw_only=True)
class ArrayForm:
    """One puzzle as compiled plug-ins see it: a `board` of numbers and arrays, and states that are rows of numbers."""

    fields: Mapping[str, Any]
    """Of the board, beside `rows` and `cols`. A list becomes an array."""
    methods: tuple[tuple[str, Callable[..., Any]], ...] = ()
    """Of the board, by name."""
    numbers_of: Callable[[Any], Iterable[int]] = iter
    state_of: Callable[[list[int]], Any]


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    rules: type[Puzzle]
    plugin: bool = False
    """Whether it is a user's own."""

    algorithms: Mapping[str, Algorithm]
    heuristics: tuple[Heuristic, ...]
    """Those that a solver's `heuristic` parameter can name. The first serves searches that have no such parameter."""
    blind: Heuristic
    """The quickest to prepare, for searches that never ask for an estimate."""
    ranking: Heuristic
    """What a beam ranks states by. It need not be admissible."""
    array_form: Callable[[Any], ArrayForm] | None
    """None for a user's family in plain Python."""
    codec: str = ""
    """`module:class` of a built-in family's way between its kernel's states and users' heuristics."""

    formats: Callable[[], Sequence[Format]]
    options: tuple[ReadingOption, ...] = ()
    notations: Callable[[], Sequence[Notation]]
    """The ways of writing a solution, with `moves` last."""
    solution_pattern: str | None = None
    """Matches the whole text of a solution file, so that one in a folder of puzzles is skipped."""

    scene: Callable[[Any], Scene] | None = None
    """Describes a puzzle's pictures. Without it they are made from the puzzle's `sketch`."""
    maker: Callable[[], type[Maker[Any]]] | None = None
    """For `generate`."""
    obstacle_test: str = "inspection"
    """What a run names as `proved_by` if its puzzle has an `obstacle`."""
    explain: Callable[[Any], str] | None = None
    """Says why a puzzle is solvable or not, if the family has a test for that."""
    build_table: Callable[[str, Callable[[float], None]], str] | None = None
    """For `tables build`: takes the size and a callback for progress, and returns the table's name."""
    unused_tables: Callable[[], Sequence[str]] = tuple
    """The tables that a run on this machine would not use now. A result whose details name one is not reused."""

    def rule_options(self, holder: ReadOptions | Puzzle) -> dict[str, str]:
        """The options that are rules, such as the metric, as the user gave them or as a puzzle has them."""
        return {each.name: value for each in self.options if each.is_rule and (value := getattr(holder, each.name))}


def with_rules(puzzle: Any, rule_options: Mapping[str, str]) -> Puzzle:
    changed: Puzzle = replace(puzzle, **rule_options) if rule_options else puzzle
    return changed
