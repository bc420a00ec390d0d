"""What a slot uses to solve runs. Their limits hold even while the slot waits for something else."""

import threading
import time
from collections.abc import Sequence
from copy import copy

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Findings
from puzzlemill.scheduler.running.run_spec import Checkpoint, Outcome, RunSpec
from puzzlemill.worker.process.driver import Driver, PluginChangedError
from puzzlemill.worker.process.protocol import BestOfBatch, SolveRuns
from puzzlemill.worker.process.watch import LOOK_SECONDS

__all__ = ["Outcome", "PluginChangedError", "Supervisor"]

_AWAY_SECONDS = 0.2
_LONGEST_NEWS = 100_000
"""A longer solution is verified only when its run ends: replaying it would hold up the slot for seconds."""


class Supervisor:
    """The slot's thread drives the solver processes in `poll`. While it is away, a stand-in thread does."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._driver, self._lock = Driver(catalogue), threading.Lock()
        self._ended: list[Outcome] = []
        self._failure: Exception | None = None
        self.current: RunSpec | None = None
        """The first run whose outcome `poll` has not returned; None when the chunk is over."""
        self._unwanted: RunSpec | None = None
        self._told: object = None
        self._busy, self._closed, self._polled_at = threading.Event(), False, 0.0
        threading.Thread(target=self._stand_in, name="supervisor", daemon=True).start()

    @property
    def seconds(self) -> float:
        """On the current run's clock."""
        return watch.seconds if (watch := self._driver.watch) else 0.0

    @property
    def cpu_seconds(self) -> float:
        """What the current run has used, when it was last heard of."""
        return watch.cpu_seconds if (watch := self._driver.watch) else 0.0

    @property
    def awaits_best(self) -> bool:
        """Whether the current run has read `run.best`, and waits for `tell_best`."""
        return bool((watch := self._driver.watch) and watch.awaits_best)

    def begin(
        self, runs: Sequence[RunSpec], limits: Limits, *, target: int | None, seconds: float, batch: int = 0
    ) -> None:
        """Start on the runs. After `seconds`, no further one is started."""
        with self._lock:
            self._driver.begin(SolveRuns(runs, limits, target, time.monotonic() + seconds, batch))
            self._unwanted = self._told = None
            self._take()

    def poll(self) -> list[Outcome]:
        """Wait a moment, and return the runs that have ended. Raises `PluginChangedError`."""
        with self._lock:
            if not (self._ended or self._failure):
                self._step(wait=True)
            if self._failure and not self._ended:
                failure, self._failure = self._failure, None
                self._take()
                raise failure
            outcomes = self._take()
        if outcomes and len(self._driver.runs) > 16 and self._driver.watch:
            time.sleep(0.008)  # Results that gather cost less than one wake-up each.
        return outcomes

    def news(self) -> Checkpoint | None:
        """What the current run has found, if that has changed since the last call. It is verified here."""
        with self._lock:
            if self._ended:
                run, result, improvements = self._ended[0].run, self._ended[0].result, self._ended[0].improvements
                found = result.moves is not None or result.lower_bound is not None
                return Checkpoint(run, Findings(result.moves, result.lower_bound), improvements) if found else None
            if not (self.current and self._driver.watch and self._driver.watch.account.improvements):
                return None
            run, watch = self.current, copy(self._driver.watch)
            watch.account = account = copy(watch.account)
        if (latest := (run.id, account.improvements[-1])) == self._told or len(account.best or ()) > _LONGEST_NEWS:
            return None
        self._told, result = latest, watch.result(run, None)
        found_so_far = Findings(result.moves, result.lower_bound)
        return None if result.error else Checkpoint(run, found_so_far, account.improvements)

    def tell_best(self, run: RunSpec, moves: list[str] | None) -> None:
        with self._lock:
            self._driver.answer(BestOfBatch(run.id, moves))

    def keep_only_current(self) -> None:
        """Drop the runs that come after it."""
        with self._lock:
            if self._ended:
                del self._ended[1:]
                self._driver.kill()
            while len(self._driver.runs) > 1:
                self._driver.runs.pop()

    def cancel(self, run: RunSpec) -> None:
        """Stop this run, unless it has ended. Any thread may call this."""
        self._unwanted = run

    def kill(self) -> None:
        """End the chunk, with no outcome for the run under way."""
        with self._lock:
            self._driver.kill()
            self._failure = None
            self._take()

    def close(self) -> None:
        self.kill()
        self._driver.close()
        self._closed = True
        self._busy.set()

    def _step(self, *, wait: bool) -> None:
        driver = self._driver
        try:
            if self._unwanted and driver.runs and driver.runs[0].id == self._unwanted.id:
                self._ended += driver.cancel()
            driver.step(self._ended, wait=wait)
        except Exception as failure:
            self._failure = failure

    def _take(self) -> list[Outcome]:
        """Bring the slot's view up to date."""
        ended, self._ended, self._polled_at = self._ended, [], time.monotonic()
        if not self._failure:
            self.current = self._driver.runs[0] if self._driver.runs else None
        if self.current:
            self._busy.set()
        else:
            self._busy.clear()
        return ended

    def _stand_in(self) -> None:
        while self._busy.wait() and not self._closed:
            away = time.monotonic() - self._polled_at > _AWAY_SECONDS
            if away and self._lock.acquire(blocking=False):
                try:
                    if not self._failure:
                        self._step(wait=False)
                finally:
                    self._lock.release()
            time.sleep(LOOK_SECONDS if away else _AWAY_SECONDS)
