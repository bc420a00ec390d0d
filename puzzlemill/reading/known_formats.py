"""The formats of the registered families, and which of them the options allow."""

import re

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.formats import Format, ReadOptions


def all_formats(family: str | None = None) -> list[Format]:
    """The formats of one family, or of all."""
    families = registry.families() if family is None else [registry.family(family)]
    return [format for each in families for format in each.formats()]


def format_names() -> list[str]:
    """The names that `--input-format` takes."""
    return [format.name for format in all_formats()]


def allowed_formats(options: ReadOptions) -> list[Format]:
    """The formats that the options leave open. Raises `UsageError` if an option is wrong."""
    for option in registry.reading_options():
        if (text := vars(options)[option.name]) is not None:
            option.validate(text)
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
    return any(re.fullmatch(each.solution_pattern, content) for each in registry.families() if each.solution_pattern)


def family_of(format: Format) -> str:
    return next(each.name for each in registry.families() if format.name in (own.name for own in each.formats()))
