"""The puzzle families. Each is a folder with the same modules, which are imported when first needed."""

from functools import cache
from importlib import import_module
from types import ModuleType

from puzzlemill.core.errors import UsageError
from puzzlemill.core.rules import Puzzle

FAMILIES = ("rushhour", "tiles", "bloxorz")


@cache
def family_module(family: str, module: str) -> ModuleType:
    """One of the modules that every family has; docs/architecture.md lists them."""
    if family not in FAMILIES:
        raise UsageError(f"unknown family {family!r}; this version knows {', '.join(FAMILIES)}")
    return import_module(f"{__name__}.{family}.{module}")


def decode(family: str, content: str, labels: str = "") -> Puzzle:
    """A puzzle from its stored form."""
    rules: type[Puzzle] = family_module(family, "rules").RULES
    return rules.decode(content, labels)
