"""The families and heuristics that this process knows. The built-in ones register here as users' own do."""

from dataclasses import replace
from functools import partial
from typing import Any

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import Family, ReadingOption
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.solving.space import Heuristic

_families: dict[str, Family] = {}
_heuristics: dict[tuple[str | None, str], Heuristic] = {}


def register(new: Family) -> None:
    """Add a family and its heuristics, in place of any family of that name."""
    _families[new.name] = new
    for each in new.heuristics:
        register_heuristic(each, new.name)


def register_heuristic(new: Heuristic, family_name: str | None = None) -> None:
    """Add a heuristic that is part of a family or, with None, one that stands alone."""
    _heuristics[family_name, new.name] = new


def knows(name: str) -> bool:
    return name in _families


def family(name: str) -> Family:
    if name not in _families:
        raise UsageError(
            f"unknown family {name!r}; choose from {', '.join(_families)}, or name the file that defines it as --plugin"
        )
    return _families[name]


def families() -> list[Family]:
    return list(_families.values())


def family_names() -> list[str]:
    return list(_families)


def heuristic(family_name: str, name: str) -> Heuristic:
    """The heuristic that a resolved solver names."""
    return _heuristics.get((family_name, name)) or _heuristics[None, name]


def search_arguments(family_name: str, solver: Solver) -> dict[str, Any]:
    """A built-in solver's parameters as its function takes them. A heuristic's own are set in the `Heuristic`."""
    arguments: dict[str, Any] = {**solver.params}
    if "heuristic" in arguments:
        own = {"heuristic", *family(family_name).algorithms[solver.name].parameters}
        settings = {key: arguments.pop(key) for key in solver.params if key not in own}
        named = heuristic(family_name, arguments["heuristic"])
        arguments["heuristic"] = replace(named, prepare=partial(named.prepare, **settings)) if settings else named
    return arguments


def reading_options() -> list[ReadingOption]:
    return [option for each in families() for option in each.options]


def decode(family_name: str, content: str, labels: str = "") -> Puzzle:
    """A puzzle from its stored form."""
    return family(family_name).rules.decode(content, labels)


def is_solvable(puzzle: Puzzle) -> bool | None:
    """None if only a search can tell."""
    if puzzle.obstacle():
        return False
    return True if family(puzzle.family).explain else None


def explain(puzzle: Puzzle) -> str:
    """Why the puzzle can or can't be solved, in lines of plain text."""
    if own := family(puzzle.family).explain:
        return own(puzzle)
    if obstacle := puzzle.obstacle():
        return f"Unsolvable: {obstacle}."
    return "Only a search can tell whether this puzzle is solvable."
