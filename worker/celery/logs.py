"""A worker's log: one line for each event, on standard error, without passwords."""

import json
import logging
from datetime import UTC, datetime

from puzzlemill.core.system import events
from puzzlemill.models.db.urls import mask
from puzzlemill.models.queries.record import timestamp


def configure(worker: str, *, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine(worker, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    events.log.handlers.clear()
    events.log.propagate = True
    events.log.setLevel(logging.INFO)


class _OneLine(logging.Formatter):
    def __init__(self, worker: str, as_json: bool) -> None:
        super().__init__()
        self._worker, self._as_json = worker, as_json

    def format(self, record: logging.LogRecord) -> str:
        moment, level = timestamp(datetime.fromtimestamp(record.created, UTC)), record.levelname.lower()
        event = mask(record.getMessage())
        failure = {"error": repr(record.exc_info[1])} if record.exc_info else {}
        lines = []
        for given in getattr(record, "lines", [{}]):
            fields = {
                "worker": self._worker,
                **{key: value for key, value in given.items() if value is not None},
                **failure,
            }
            if "error" in fields:
                fields["error"] = mask(fields["error"])
            if self._as_json:
                lines.append(json.dumps({"time": moment, "level": level, "event": event, **fields}))
            else:
                pairs = " ".join([f"{key}={_bare(value)}" for key, value in fields.items()])
                lines.append(f"{moment} {level:7} {event if event.isprintable() else json.dumps(event)}  {pairs}")
        return "\n".join(lines)


def _bare(value: object) -> str:
    text = str(value)
    return text if text.isprintable() and " " not in text else json.dumps(text)
