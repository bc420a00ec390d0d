"""What a request works with: the client, and queries that may outlast the request.

Those queries run in a thread, and a page that lacks an answer asks again.
"""

import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from flask import current_app, g

from puzzlemill.client.connection import Client
from puzzlemill.client.queue_runner import QueueRunner

Answer = TypeVar("Answer")

PATIENCE_SECONDS = 2.0
"""How long after its request a page stops waiting for queries: the application's setting `PATIENCE`."""
_KEPT_BY_COST = 100
"""While the history is unchanged, an answer is kept for this many times as long as it took."""
_COLLECTION_SECONDS = 30
"""An answer that came too late for its page is kept this long in any case."""
_THREADS = ThreadPoolExecutor(4, "query")


def runner() -> QueueRunner:
    found: QueueRunner = current_app.config["RUNNER"]
    return found


def client() -> Client:
    return runner().client


def start_clock() -> None:
    g.due = time.monotonic() + current_app.config["PATIENCE"]


class _Query(Generic[Answer]):
    def __init__(self, work: Callable[[], Answer], mark: object) -> None:
        self.late, self._mark, self._began, self._ended = False, mark, time.monotonic(), math.inf
        self.future = _THREADS.submit(self._timed, work)

    def is_current(self, mark: object) -> bool:
        if not self.future.done():
            return True
        age, unchanged = time.monotonic() - self._ended, mark is not None and mark == self._mark
        return (self.late and age < _COLLECTION_SECONDS) or (
            unchanged and age < _KEPT_BY_COST * (self._ended - self._began)
        )

    def _timed(self, work: Callable[[], Answer]) -> Answer:
        try:
            return work()
        finally:
            self._ended = time.monotonic()


class Background(Generic[Answer]):
    """The latest answers of one kind. `work` runs outside the request, and equal keys must mean equal work."""

    def __init__(self, most: int = 8) -> None:
        self._most, self._lock = most, threading.Lock()
        self._queries: dict[Hashable, _Query[Answer]] = {}

    def soon(self, key: Hashable, work: Callable[[], Answer]) -> Answer | None:
        """None if the page should not wait for it any longer."""
        query = self._query(key, work)
        if wait([query.future], max(0, g.due - time.monotonic())).not_done:
            query.late = True
            return None
        return self._answer(query)

    def eventually(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        return self._answer(self._query(key, work))

    def _query(self, key: Hashable, work: Callable[[], Answer]) -> _Query[Answer]:
        mill = client()
        mark = mill.mark()
        with self._lock:
            query = self._queries.pop((mill, key), None)
            self._queries[mill, key] = query = query if query and query.is_current(mark) else _Query(work, mark)
            if len(self._queries) > self._most:
                del self._queries[next(iter(self._queries))]
        return query

    def _answer(self, query: _Query[Answer]) -> Answer:
        """A failure is told once, and the next request tries again."""
        if query.future.exception():
            with self._lock:
                self._queries = {key: other for key, other in self._queries.items() if other is not query}
        return query.future.result()
