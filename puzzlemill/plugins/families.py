"""`@puzzlemill.family`: a user's class of plain rules as a puzzle family."""

import inspect
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import Family
from puzzlemill.core.solving.algorithms import USERS_FAMILY_ALGORITHMS
from puzzlemill.plugins.definitions import checked_name, define, require_brackets, summary_of
from puzzlemill.plugins.guards import file_of, guarded
from puzzlemill.plugins.heuristics import ZERO
from puzzlemill.plugins.plain_rules import NOTATION, PlainRules, format_of, initialise

Class = TypeVar("Class", bound=type)

_PLAIN_METHODS = ("legal_moves", "apply", "is_goal")
_COMPILED_METHODS = ("play", "is_goal")
_RESERVED = ("family", "encode", "decode", "labels", "check_move", "obstacle", "to_canonical", "from_canonical")
_ANSWERS: dict[str, tuple[Any, ...]] = {
    "legal_moves": (Iterable, "a list of moves"),
    "apply": (Hashable, "a hashable state, such as a tuple"),
    "is_goal": (),
    **dict.fromkeys(("sketch", "write", "write_moves"), (str, "text")),
}
"""What the user's methods must return."""


def family(name: str | None = None, *, compiled: bool = False) -> Callable[[Class], Class]:
    """Make a family of a class with `start`, `legal_moves(state)`, `apply(state, move)` and `is_goal(state)`.

    Its class method `read(text)` returns or yields the puzzles of a file, and raises `ValueError` if the text is wrong.
    A `compiled` one has `moves` and `play(state, move)` in place of `legal_moves` and `apply`.
    """
    require_brackets("family", name)

    def decorate(own_class: Class) -> Class:
        taken = [each.name for each in registry.families() if not each.plugin]
        own_name = checked_name("family", name, own_class, taken)
        _check_members(own_class, compiled)
        rules = _as_rules(own_class, own_name, compiled)
        registry.register(_family_of(rules, compiled))
        description = Description(kind="family", name=own_name, summary=summary_of(own_class))
        define(description, rules, file_of(rules.own_class.play if compiled else rules.apply), compiled=compiled)
        return cast(Class, rules)

    return decorate


def _check_members(own_class: type, compiled: bool) -> None:
    title, methods = own_class.__name__, _COMPILED_METHODS if compiled else _PLAIN_METHODS
    if missing := [name for name in (*methods, "read") if not callable(getattr(own_class, name, None))]:
        raise UsageError(f"{title} needs the method {' and '.join(missing)}")
    if not isinstance(inspect.getattr_static(own_class, "read"), classmethod | staticmethod):
        raise UsageError(f"{title}.read must be a @classmethod that takes a file's text")
    supplied = [*_RESERVED, *(name for name in _PLAIN_METHODS if name not in methods)]
    if clashing := [name for name in supplied if name in vars(own_class)]:
        raise UsageError(f"Puzzlemill supplies {title}.{clashing[0]}; give yours another name")


def _as_rules(own_class: type[Any], name: str, compiled: bool) -> type[PlainRules]:
    """A subclass of the user's class that is also a `Rules`."""

    def __init__(self: PlainRules, *arguments: Any, **keywords: Any) -> None:
        initialise(self, own_class.__init__, arguments, keywords)

    base = PlainRules
    members = {
        "family": name,
        "own_class": own_class,
        "__init__": __init__,
        "__eq__": lambda self, other: (
            isinstance(other, PlainRules) and (name, self.encode()) == (other.family, other.encode())
        ),
        "__hash__": lambda self: hash(self.encode()),
        "__module__": own_class.__module__,
        "__doc__": own_class.__doc__,
    }
    for method, answer in _ANSWERS.items():
        if inspect.isfunction(function := inspect.getattr_static(own_class, method, None)):
            members[method] = guarded(function, *answer)
    if compiled:
        from puzzlemill.plugins.compiled_rules import CompiledRules  # It loads NumPy.

        base, members["is_goal"] = CompiledRules, CompiledRules.is_goal
    return type(own_class.__name__, (own_class,) if issubclass(own_class, base) else (own_class, base), members)


def _family_of(rules: type[Any], compiled: bool) -> Family:
    plain_bfs = replace(USERS_FAMILY_ALGORITHMS["bfs"], entry="puzzlemill.plugins.plain_space:bfs")
    return Family(
        name=rules.family,
        rules=rules,
        plugin=True,
        algorithms=USERS_FAMILY_ALGORITHMS | ({} if compiled else {"bfs": plain_bfs}),
        heuristics=(ZERO,),
        blind=ZERO,
        ranking=ZERO,
        array_form=rules.array_form if compiled else None,
        formats=lambda: (format_of(rules),),
        notations=lambda: (NOTATION,),
    )
