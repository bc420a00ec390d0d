"""What happens to runs and workers, as log records. The front end decides how they look."""

import logging

log = logging.getLogger("puzzlemill")


def info(event: str, **fields: object) -> None:
    """Routine: only a worker's log shows it."""
    log.info(event, extra={"fields": fields})


def notice(message: str, **fields: object) -> None:
    """A sentence that a waiting user should see too."""
    log.warning(message, extra={"fields": fields})


def wanted() -> bool:
    """Whether anything shows routine events."""
    return log.isEnabledFor(logging.INFO)
