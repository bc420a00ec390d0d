"""kombu's Redis transport, made proof against malformed messages and a server that refuses commands.

Celery exits on an envelope that it can't parse, and may meet it again after a restart. All that a task says is which
batch to work on, so each is either written anew from that, or dropped.
"""

import json
from base64 import b64decode, b64encode
from queue import Empty
from typing import Any
from uuid import UUID, uuid4

from kombu.transport import redis
from redis import ResponseError

from puzzlemill.core.system import events
from puzzlemill.scheduler.broker import WORK_TASK, queue_name, try_writing
from puzzlemill.scheduler.cluster_transport import FollowingChannel

_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, RecursionError)


class Channel(FollowingChannel):
    def _brpop_read(self, **options: Any) -> Any:
        try:
            return super()._brpop_read(**options)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            events.notice("Dropped a message that is not JSON.")
            raise Empty from None


class Transport(redis.Transport):  # type: ignore[misc]
    """A server that has become a replica, or is out of memory, is waited for like one that is down."""

    Channel = Channel
    connection_errors = (*redis.Transport.connection_errors, ResponseError)

    def establish_connection(self) -> Any:
        connection = super().establish_connection()
        try_writing(self.channels[-1])
        return connection

    def _deliver(self, message: Any, queue: str) -> None:
        try:
            super()._deliver(_rewritten(message, queue) if queue.startswith(queue_name("")) else message, queue)
        except _MALFORMED:
            events.notice("Dropped a message that is not one of Puzzlemill's.")


def _rewritten(message: Any, queue: str) -> dict[str, Any]:
    """In version 2 of Celery's message protocol."""
    _, given, _ = json.loads(b64decode(message["body"]))
    headers, batch, name = message["headers"], given["batch"], given.get("name")
    if headers["task"] != WORK_TASK or type(batch) is not int or not 0 < batch < 2**63:
        raise ValueError("not a slice of a batch")
    keywords = {"batch": batch, "name": name if isinstance(name, str) else None}
    shown = {"argsrepr": "()", "kwargsrepr": repr(keywords)}
    return {
        "body": b64encode(json.dumps([[], keywords, {}]).encode()).decode(),
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {"lang": "py", "task": WORK_TASK, "id": str(UUID(headers["id"])), **shown},
        "properties": {
            "body_encoding": "base64",
            "delivery_tag": str(uuid4()),
            "delivery_info": {"exchange": "", "routing_key": queue},
        },
    }
