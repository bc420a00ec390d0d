"""Reading the fields of a form or a query string. What is wrong with one is raised as `UsageError`."""

import re
from collections.abc import Collection
from urllib.parse import quote, urlencode

from flask import request

from puzzlemill.core.errors import UsageError

_FIELDS = {
    "batch": "Batch",
    "compare": "Compare",
    "family": "Family",
    "goal": "Goal",
    "input-format": "Input format",
    "measure": "Measure",
    "metric": "Metric",
    "puzzle": "Puzzle",
    "red": "Red car",
    "size": "Size",
    "solver": "Solver",
    "split": "Split",
    "status": "Status",
}
_WITH_VALUE = re.compile(r"(?<!\S)--(input-format|measure|metric|goal(?= (?:blank-|snail|in-file))) ([\w-]+)")
_OPTION = re.compile(rf"(?<!\S)(?:`report )?--({'|'.join(_FIELDS)})\b(?: A B)?`?")
_LONGEST = 2000
LARGEST_NUMBER = 10**15


def text(name: str) -> str | None:
    value = request.values.get(name, "").strip()
    if len(value) > _LONGEST or "\0" in value:
        raise UsageError(f"{name} must be plain text of at most {_LONGEST:,} characters")
    return value or None


def number(name: str, least: int = 1, most: int = LARGEST_NUMBER) -> int | None:
    value = text(name)
    if value is not None and not (re.fullmatch(r"-?[0-9]{1,18}", value) and least <= int(value) <= most):
        raise UsageError(f"{name.replace('_', ' ')} must be a whole number from {least:,} to {most:,}")
    return None if value is None else int(value)


def choice(name: str, choices: Collection[str]) -> str | None:
    value = text(name)
    if value is not None and value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}")
    return value


def url_with(path: str | None = None, **changes: object) -> str:
    """This page, or `path`, with the request's query and these changes. None drops a parameter."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if value and name not in changes]
    query = urlencode(kept + [(name, value) for name, value in changes.items() if value is not None])
    return (path or quote(request.path)) + (query and f"?{query}")


def with_field_names(text: str) -> str:
    """The library's messages name options of the command line. On the page they name its fields.

    `give --size` becomes `give the field “Size”`, and `--goal snail` becomes `the goal snail`.
    """

    def article(match: re.Match[str]) -> str:
        return "The" if not match.start() or match.string[: match.start()].endswith(". ") else "the"

    text = _WITH_VALUE.sub(lambda match: f"{article(match)} {_FIELDS[match[1]].lower()} {match[2]}", text)
    return _OPTION.sub(lambda match: f"{article(match)} field “{_FIELDS[match[1]]}”", text)
