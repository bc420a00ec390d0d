"""`@puzzlemill.family`: a user's class of plain rules as a puzzle family."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import Family
from puzzlemill.core.solving.algorithms import common_algorithms
from puzzlemill.plugins.definitions import checked_name, define, require_brackets, summary_of
from puzzlemill.plugins.guards import file_of, guarded
from puzzlemill.plugins.heuristics import ZERO
from puzzlemill.plugins.plain_rules import WORDS, PlainRules, format_of, initialise

Class = TypeVar("Class", bound=type)

_METHODS = ("legal_moves", "apply", "is_goal")
_RESERVED = ("family", "encode", "decode", "labels", "check_move", "obstacle", "to_canonical", "from_canonical")


def family(name: str | None = None) -> Callable[[Class], Class]:
    """Make a family of a class with `start`, `legal_moves(state)`, `apply(state, move)` and `is_goal(state)`.

    Its class method `read(text)` returns or yields the puzzles of a file, and raises `ValueError` if the text is wrong.
    """
    require_brackets("family", name)

    def decorate(own_class: Class) -> Class:
        taken = [each.name for each in registry.families() if not each.plugin]
        own_name = checked_name("family", name, own_class, taken)
        _check_members(own_class)
        rules = _as_rules(own_class, own_name)
        registry.register(_family_of(rules))
        define(Description(kind="family", name=own_name, summary=summary_of(own_class)), rules, file_of(rules.apply))
        return cast(Class, rules)

    return decorate


def _check_members(own_class: type) -> None:
    title = own_class.__name__
    if missing := [name for name in (*_METHODS, "read") if not callable(getattr(own_class, name, None))]:
        raise UsageError(f"{title} needs the method {' and '.join(missing)}")
    if not isinstance(inspect.getattr_static(own_class, "read"), classmethod | staticmethod):
        raise UsageError(f"{title}.read must be a @classmethod that takes a file's text")
    if clashing := [name for name in _RESERVED if name in vars(own_class)]:
        raise UsageError(f"Puzzlemill supplies {title}.{clashing[0]}; give yours another name")


def _as_rules(own_class: type[Any], name: str) -> type[PlainRules]:
    """A subclass of the user's class that is also a `Rules`."""

    def __init__(self: PlainRules, *arguments: Any, **keywords: Any) -> None:
        initialise(self, own_class, arguments, keywords)

    members = {
        "family": name,
        "__init__": __init__,
        "__eq__": lambda self, other: (
            isinstance(other, PlainRules) and (name, self.encode()) == (other.family, other.encode())
        ),
        "__hash__": lambda self: hash(self.encode()),
        "__module__": own_class.__module__,
        "__doc__": own_class.__doc__,
    }
    for method in (*_METHODS, "sketch"):
        if inspect.isfunction(function := inspect.getattr_static(own_class, method, None)):
            members[method] = guarded(function)
    bases = (own_class,) if issubclass(own_class, PlainRules) else (own_class, PlainRules)
    return type(own_class.__name__, bases, members)


def _family_of(rules: type[PlainRules]) -> Family:
    return Family(
        name=rules.family,
        rules=rules,
        plugin=True,
        algorithms=common_algorithms(ZERO.name),
        heuristics=(ZERO,),
        blind=ZERO,
        ranking=ZERO,
        formats=lambda: (format_of(rules),),
        notations=lambda: (WORDS,),
    )
