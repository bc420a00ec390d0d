"""Checking the arguments that name things in the history: batches, and the filters of every query."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from puzzlemill.client import options
from puzzlemill.client.batch import Batch
from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError, suggestion
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import find_batch
from puzzlemill.models.queries.filters import Filters, batch_names, misspelling, stored_families

BatchReference = int | str | Batch
"""An id, a name, `last`, or a handle."""


def reference_text(reference: object) -> str:
    if isinstance(reference, Batch):
        return str(reference.id)
    if isinstance(reference, str):
        return options.text(reference)
    try:
        return str(options.whole(0)(reference))
    except UsageError:
        raise UsageError(f"a batch is an id, a name or `last`, not {reference!r}") from None


def batch_id(database: Database, reference: object) -> int:
    text = reference_text(reference)
    try:
        return find_batch(database, text)
    except UsageError as error:
        names = [] if text.isdecimal() or text == "last" else ["last", *batch_names(database)]
        raise UsageError(f"{error}{suggestion(text, names)}") from None


def family_names(database: Database) -> list[str]:
    return list(dict.fromkeys([*registry.family_names(), *stored_families(database)]))


def checked_filters(database: Database, given: Mapping[str, Any]) -> Filters:
    parsers: dict[str, tuple[str, options.Parser[Any]]] = {
        "batch": ("batches", options.one_or_many(partial(batch_id, database))),
        "family": ("families", options.one_or_many(options.one_of(family_names(database)))),
        "solver": ("solvers", options.one_or_many(partial(_solver, database))),
        "status": ("statuses", options.one_or_many(options.one_of(list(Status)))),
        "source": ("sources", options.one_or_many(lambda glob: options.text(options.path(glob)))),
        "since": ("since", options.moment),
        "puzzle_hash": ("puzzles", options.one_or_many(options.text)),
        "search": ("search", options.text),
    }
    options.refuse_unknown(given, parsers)
    return Filters(
        **{
            field: options.checked(name, parse, given[name])
            for name, (field, parse) in parsers.items()
            if given.get(name) is not None
        }
    )


def _solver(database: Database, value: Any) -> str:
    """A solver that never ran matches nothing. That is no error, but a misspelling is pointed out."""
    spec = options.text(value)
    if doubt := misspelling(database, spec):
        events.warning(doubt)
    return spec
