"""What happens to runs and workers, as log records. The front end decides how they look."""

import logging
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice

log = logging.getLogger("puzzlemill")
_LINES_A_RECORD = 20
"""Few enough that a pipe takes them in one piece, between other processes' lines."""


def info(event: str, **fields: object) -> None:
    """Routine: only a worker's log shows it."""
    log.info(event, extra={"lines": [fields]})


def info_each(event: str, lines: Iterable[Mapping[str, object]]) -> None:
    """The same event for many runs. A record for each would cost as much as solving an easy puzzle."""
    remaining = iter(lines)
    while log.isEnabledFor(logging.INFO) and (some := list(islice(remaining, _LINES_A_RECORD))):
        log.info(event, extra={"lines": some})


def notice(message: str, **fields: object) -> None:
    """A sentence that a waiting user should see too, such as what a wait is for."""
    log.warning(message, extra={"lines": [fields]})


@cache
def notice_once(message: str) -> None:
    notice(message)


def warning(message: str) -> None:
    """Something was assumed or left out, and the user may have meant otherwise."""
    log.warning(message, extra={"caution": True})


def error(message: str) -> None:
    """One item failed, and the rest goes on."""
    log.error(message)
