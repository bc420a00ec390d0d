"""What the families supply for reading.

A family's `formats` package has `FORMATS`, a tuple of `Format`. It may also have `SOLUTION`, a pattern that matches
the whole text of its solution files, and `check_options(options)`, which raises `UsageError`.
"""

from types import ModuleType

from puzzlemill.core.errors import UsageError
from puzzlemill.puzzles import FAMILIES, family_module
from puzzlemill.reading.format import Format
from puzzlemill.reading.source import ReadOptions


def all_formats(family: str | None = None) -> list[Format]:
    """The formats of one family, or of all."""
    return [format for package in _packages(family) for format in package.FORMATS]


def format_names() -> list[str]:
    """The names that `--input-format` takes."""
    return [format.name for format in all_formats()]


def allowed_formats(options: ReadOptions) -> list[Format]:
    """The formats that the options leave open. Raises `UsageError` if an option is wrong."""
    if options.size is not None and min(options.size) < 1:
        raise UsageError("--size needs at least one row and one column")
    for package in _packages():
        if hasattr(package, "check_options"):
            package.check_options(options)
    formats = all_formats(options.family)
    if options.input_format is None:
        return formats
    if chosen := [format for format in formats if format.name == options.input_format]:
        return chosen
    owner = f"the family {options.family}" if options.family else "this version"
    names = ", ".join(format.name for format in formats)
    raise UsageError(f"unknown input format {options.input_format!r}; {owner} knows {names}")


def is_solution(content: str) -> bool:
    """Whether the text is a list of moves of some family."""
    return any(package.SOLUTION.fullmatch(content) for package in _packages() if hasattr(package, "SOLUTION"))


def _packages(family: str | None = None) -> list[ModuleType]:
    return [family_module(name, "formats") for name in (FAMILIES if family is None else [family])]
