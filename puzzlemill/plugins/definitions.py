"""What the three decorators share: the checks of their arguments, and the list of what they have defined."""

import inspect
from collections.abc import Collection, Iterable
from typing import NamedTuple

from puzzlemill.core import registry
from puzzlemill.core.addons import NAME
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError


class Definition(NamedTuple):
    """A user's heuristic or family that is in this process's registry."""

    description: Description
    code: object
    """The function or the class, as the decorator returned it."""
    file: str
    compiled: bool


defined: dict[tuple[str, str], Definition] = {}
"""By kind and name. A later one replaces an earlier, as when a notebook's cell is run again."""


def define(description: Description, code: object, file: str, *, compiled: bool) -> None:
    defined[description.kind, description.name] = Definition(description, code, file, compiled)


def require_brackets(kind: str, name: object) -> None:
    if callable(name):
        raise UsageError(f"write @puzzlemill.{kind}() with its brackets")


def checked_name(kind: str, name: object, code: object, taken: Collection[str]) -> str:
    """The given name, or else that of the function or class. `taken` has the names of the built-in ones."""
    if not (inspect.isclass(code) if kind == "family" else inspect.isfunction(inspect.unwrap(code))):  # type: ignore[arg-type]
        raise UsageError(f"@puzzlemill.{kind}() goes above a {'class' if kind == 'family' else 'function'}")
    name = name or getattr(code, "__name__", "")
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise UsageError(f"{name!r} is no name for a {kind}: use letters, digits, - and _")
    if name in taken:
        raise UsageError(f'{name} is a built-in {kind}; choose another name, as in @puzzlemill.{kind}("my-{name}")')
    return name


def known_families(kind: str, families: str | Iterable[str] | None) -> tuple[str, ...]:
    """The families that a solver or a heuristic is for; none stands for all."""
    if families is None:
        return ()
    names = (families,) if isinstance(families, str) or not isinstance(families, Iterable) else tuple(families)
    if not names or not all(name in registry.family_names() for name in names):
        raise UsageError(
            f"a {kind}'s families are among {', '.join(registry.family_names())}; define a family of your own first"
        )
    return names


def summary_of(code: object) -> str:
    """The first line of the docstring."""
    return (inspect.getdoc(code) or "A plug-in").partition("\n")[0].rstrip(".")
