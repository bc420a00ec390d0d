"""Shell completion. What a parameter offers follows from its name or its metavar, so commands need no code for it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Literal

import click
from click.shell_completion import CompletionItem

from puzzlemill.cli import options
from puzzlemill.client.services import stored_names
from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.solving.result import Status

_FILES = re.compile(r"FILE|FOLDER|PATH|PUZZLE|SOLUTION|SOURCE|GLOB")
_PLAIN_WORD = re.compile(r"[\w.+-]+")
"""Any other name would need quotes, and each shell adds those in its own way."""
Words = Callable[[click.Context], Iterable[str]]


def add_completion(command: click.Command) -> None:
    """To the command's parameters, and to those of its subcommands."""
    for parameter in command.params:
        kind = (parameter.metavar or parameter.human_readable_name).strip("[].")
        if complete := _completer(kind):
            vars(parameter)["shell_complete"] = complete
    for subcommand in getattr(command, "commands", {}).values():
        add_completion(subcommand)


def _completer(kind: str) -> Callable[[click.Context, str], list[CompletionItem]] | None:
    if kind in _WORDS:
        return partial(_matching, _WORDS[kind])
    if "|" in kind:
        return partial(_matching, lambda _: kind.split("|"))
    return (lambda _, typed: [CompletionItem(typed, type="file")]) if _FILES.search(kind) else None


def _matching(words: Words, context: click.Context, typed: str) -> list[CompletionItem]:
    fitting = (word for word in words(context) if word.startswith(typed) and _PLAIN_WORD.fullmatch(word))
    return [CompletionItem(word) for word in dict.fromkeys(fitting)]


def _solvers(context: click.Context) -> list[str]:
    """The built-in ones, and users' own that have run."""
    built_in = [name for family in registry.families() for name in family.algorithms]
    return built_in + _stored(context, "solvers")


def _batches(context: click.Context) -> list[str]:
    return ["last", *_stored(context, "batches")]


def _stored(context: click.Context, of: Literal["solvers", "batches"]) -> list[str]:
    """Pressing a key must not print an error, even about a wrong setting."""
    with suppress(PuzzlemillError), context.scope(cleanup=False):
        return stored_names(options.settings(), of)
    return []


def _sides(context: click.Context) -> list[str]:
    return _solvers(context) + _batches(context)


_WORDS: dict[str, Words] = {
    "SPEC": _solvers,
    "SOLVER": _solvers,
    "BATCH": _batches,
    "STATUS": lambda _: Status,
    "A": _sides,
    "B": _sides,
}
