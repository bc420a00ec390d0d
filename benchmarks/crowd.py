"""A thousand slots through PgBouncer: `python -m benchmarks.crowd [10s] [3s] [1s]`.

Each slot is a thread that runs the real `Slot`, with its claims, renewals and records. A sleep stands in for its solver
process, since a thousand of those don't fit one machine. Results are stored a chunk at a time, so each says when its
sleep ended, and the benchmark counts the stored ones that ended within the measured time.
"""

import ctypes
import json
import logging
import multiprocessing
import resource
import threading
import time
from contextlib import suppress
from functools import partial
from unittest.mock import patch

import psutil
from sqlalchemy import select

from benchmarks.harness import main, report
from puzzlemill import Result, Status
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import ServiceError
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import open_database
from puzzlemill.models.queries.batches import progress_of
from puzzlemill.models.tables import RunRow
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.run_spec import Outcome
from puzzlemill.worker.slot import Slot
from tests.support.samples import ONE_MOVE
from tests.support.scheduling import config_for, store
from tests.support.services import PgBouncer, PostgreSQL, until

SLOTS, PROCESSES = 1000, 4
RUN_SECONDS = (10, 3, 1)
SETTLING_SECONDS, MEASURED_SECONDS, STORING_SECONDS = 10, 30, 20
SMALL_BATCH = 20


class Sleeper:
    """Stands in for a supervisor: every run takes the same time and is solved."""

    cpu_seconds, seconds, awaits_best = 0.0, 0.0, False

    def __init__(self, seconds: float) -> None:
        self.run_seconds, self.runs, self.due, self.closes_at = seconds, [], 0.0, 0.0

    @property
    def current(self):
        return self.runs[0] if self.runs else None

    def begin(self, runs, *_, seconds: float, **__) -> None:
        self.runs, self.due = list(runs), time.monotonic() + self.run_seconds
        self.closes_at = time.monotonic() + seconds

    def poll(self) -> list[Outcome]:
        time.sleep(max(0, min(1, self.due - time.monotonic())))
        if time.monotonic() < self.due:
            return []
        self.due = time.monotonic() + self.run_seconds
        if time.monotonic() >= self.closes_at:
            self.keep_only_current()
        result = Result(status=Status.SOLVED, moves=["R"], complete=True, details={"ended": time.time_ns()})
        return [Outcome(self.runs.pop(0), result)]

    def keep_only_current(self) -> None:
        del self.runs[1:]

    def news(self) -> None:
        return None

    def kill(self, *_) -> None:
        self.runs = []

    cancel = close = kill


def serve(url: str, slots: int, seconds: float, failures: ctypes.c_int) -> None:
    """One process's share of the slots, until the process is killed. They start spread over the time of one run."""
    events.log.setLevel(logging.ERROR)
    database = Database(url)
    heartbeat = Heartbeat(database, Catalogue(), slots)
    config = config_for(["default"], worker=heartbeat.id)
    database.engine.pool._pool.maxsize = slots  # The threads share an engine, but keep their connections open.

    def slot_of(run_seconds: float) -> Slot:
        with patch("puzzlemill.worker.slot.Supervisor", lambda _: Sleeper(run_seconds)):
            return Slot(database, config)

    def work(slot: Slot) -> None:
        while True:
            try:
                slot.work_once() or time.sleep(0.2)
            except ServiceError:
                failures.value += 1

    slot_of(0).work_once()  # Or every thread would compile the same statements.
    for _ in range(slots):
        threading.Thread(target=work, args=[slot_of(seconds)]).start()
        time.sleep(seconds / slots)
    while True:
        heartbeat.keep_alive()
        time.sleep(1)


def cpu_seconds(*processes: int) -> float:
    total = 0.0
    for process in map(psutil.Process, processes):
        for member in (process, *process.children()):
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
    return total


def measure(postgresql: PostgreSQL, bouncer: PgBouncer, seconds: float) -> None:
    name = postgresql.new_database().rpartition("/")[2]
    database = open_database(postgresql.url(name))
    batch = store(database, ONE_MOVE, "dfs", restarts=round(SLOTS * (3 + 4 * MEASURED_SECONDS / seconds)))
    context = multiprocessing.get_context("spawn")
    failures = context.RawValue(ctypes.c_int)
    terms = (bouncer.url(name), SLOTS // PROCESSES, seconds, failures)
    processes = [context.Process(target=serve, args=terms, daemon=True) for _ in range(PROCESSES)]

    def solved(batch: int) -> int:
        return progress_of(database, batch).counts[Status.SOLVED]

    def figures() -> list[float]:
        used = ([postgresql.process.pid], [bouncer.process.pid], [process.pid for process in processes])
        return [time.time(), *(cpu_seconds(*pids) for pids in used)]

    for process in processes:
        process.start()
    until(lambda: sum(psutil.Process(process.pid).num_threads() for process in processes) > SLOTS, 300, pause=0.5)
    until(lambda: solved(batch) > SLOTS, 300, pause=0.5)
    time.sleep(SETTLING_SECONDS)  # A slot's first chunks are smaller.
    before = figures()
    time.sleep(MEASURED_SECONDS)
    elapsed, *cpu = (after - first for after, first in zip(figures(), before, strict=True))
    small, submitted = store(database, ONE_MOVE, "dfs", restarts=SMALL_BATCH, rerun=True), time.monotonic()
    until(lambda: solved(small) == SMALL_BATCH, pause=0.2)
    small_seconds = time.monotonic() - submitted
    time.sleep(max(0, STORING_SECONDS - small_seconds))
    for process in processes:
        process.kill()
        process.join()
    stored = database.scalars(select(RunRow.details).where(RunRow.status == Status.SOLVED))
    runs = sum(0 <= json.loads(details)["ended"] / 1e9 - before[0] < elapsed for details in stored)
    database.close()
    costs = "PostgreSQL {:.2f}, PgBouncer {:.2f}, slot {:.2f}".format(*(1000 * used / runs for used in cpu))
    measured = f"{runs * seconds / elapsed / SLOTS:.0%} efficient, {runs / elapsed:.0f} runs/s; CPU ms a run: {costs}"
    report(f"{SLOTS:,} slots, runs of {seconds} s", f"{measured}; {failures.value} failed calls")
    report(f"a batch of {SMALL_BATCH} such runs beside them", f"done after {small_seconds:.1f} s")


def crowd(seconds: float) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8 * SLOTS), most_files))
    with PostgreSQL() as postgresql, PgBouncer(postgresql) as bouncer:
        measure(postgresql, bouncer, seconds)


if __name__ == "__main__":
    main({f"{seconds}s": partial(crowd, seconds) for seconds in RUN_SECONDS})
