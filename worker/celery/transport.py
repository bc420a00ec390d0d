"""kombu's Redis transport, made proof against malformed messages.

Celery exits on an envelope that it can't parse, and may meet it again after a restart. All that a message to a work
queue means is "look in this database", so each is either written anew from that, or dropped.
"""

import json
from base64 import b64decode, b64encode
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import redis
from puzzlemill.scheduler import events
from puzzlemill.scheduler.broker import WORK_TASK, queue_name


class Channel(redis.Channel):  # type: ignore[misc]
    def _brpop_read(self, **options: Any) -> Any:
        try:
            return super()._brpop_read(**options)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            events.notice("Dropped a message that is not JSON.")
            raise Empty from None


class Transport(redis.Transport):  # type: ignore[misc]
    Channel = Channel

    def _deliver(self, message: Any, queue: str) -> None:
        if not queue.startswith(queue_name("")):
            super()._deliver(message, queue)
        elif (identity := _identity_in(message)) is None:
            events.notice("Dropped a message that is not one of Puzzlemill's.")
        else:
            super()._deliver(_wake_up(identity, queue), queue)


def _identity_in(message: Any) -> str | None:
    try:
        (identity,), _, _ = json.loads(b64decode(message["body"]))
        return identity if message["headers"]["task"] == WORK_TASK and isinstance(identity, str) else None
    except (TypeError, ValueError, LookupError, RecursionError):
        return None


def _wake_up(identity: str, queue: str) -> dict[str, Any]:
    """In version 2 of Celery's message protocol."""
    tag = str(uuid4())
    return {
        "body": b64encode(json.dumps([[identity], {}, {}]).encode()).decode(),
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {"lang": "py", "task": WORK_TASK, "id": tag},
        "properties": {
            "body_encoding": "base64",
            "delivery_tag": tag,
            "delivery_info": {"exchange": "", "routing_key": queue},
        },
    }
