"""What the scheduler asks of the database: `python -m benchmarks.scheduling [PART...]`."""

import re
import time
from collections import Counter
from datetime import datetime
from tempfile import TemporaryDirectory

from benchmarks.harness import cluster, local, main, report
from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.schema import open_database
from puzzlemill.models.queries.batches import progress_of
from puzzlemill.scheduler.outage import Periodic
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.worker.slot import Slot
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.scheduling import config_for, store
from tests.support.services import PostgreSQL, until

FEW, MANY, DRAINED = 100, 4000, 300
RESTARTS, BUDGET = 10_000_000, 5
WATCHED_SECONDS = 30


def drain() -> None:
    with TemporaryDirectory() as folder, PostgreSQL() as postgresql:
        for name, few_url, many_url in (
            ("SQLite", f"sqlite:///{folder}/few.db", f"sqlite:///{folder}/many.db"),
            ("PostgreSQL", postgresql.new_database(), postgresql.new_database()),
        ):
            few, many = seconds_a_batch(few_url, FEW), seconds_a_batch(many_url, MANY)
            measured = (
                f"{many * 1000:.1f} ms with {MANY:,} queued, {few * 1000:.1f} ms with {FEW}: {many / few:.2f} times"
            )
            report(f"a batch of one run on {name}", measured, "1.3 times", many <= 1.3 * few)


def seconds_a_batch(url: str, queued: int) -> float:
    """One slot and its sweeper. A new batch, which is not timed, replaces each one that is done."""
    database = open_database(url)
    for _ in range(queued):
        store(database, ONE_MOVE, rerun=True)
    slot, sweeper = Slot(database, config_for(["default"])), Periodic(lambda: sweep(database), pause=1)
    slot.work_once()
    sweeper.start()
    seconds = 0.0
    for _ in range(DRAINED):
        store(database, ONE_MOVE, rerun=True)
        began = time.perf_counter()
        assert slot.work_once()
        seconds += time.perf_counter() - began
    sweeper.stop()
    slot.close()
    database.close()
    return seconds / DRAINED


def huge_batch() -> None:
    restarts = ("submit", "--board", ONE_MOVE, "--solver", "dfs", "--restarts")
    for name, setting in (("SQLite", local), ("Celery and PostgreSQL", cluster)):
        with setting() as mill:
            if setting is cluster:
                mill.worker("--concurrency", "2")
            mill.run(*restarts, 10, "--seed", -10)
            began = time.time()
            mill.run(*restarts, RESTARTS, "--budget", BUDGET)
            seconds, progress = time.time() - began, progress_of(mill.database, 2)
            first = mill.records("history", "--batch", 2, "--sort", "oldest", "--limit", 1)[0]["finished_at"]
        start = datetime.fromisoformat(first).timestamp() - began
        measured = (
            f"first result after {start:.1f} s, ended after {seconds:.1f} s; {progress.counts[Status.SOLVED]:,} solved"
        )
        met = start <= 2 and seconds <= 10 and progress.done == RESTARTS
        report(f"{RESTARTS:,} restarts, {BUDGET} s, {name}", measured, "2 s and 10 s", met)


def long_run() -> None:
    """Counts what PostgreSQL logs, so BEGIN, SET and pings count too."""
    with cluster() as mill:
        with mill.database.single() as connection:
            connection.exec_driver_sql("ALTER SYSTEM SET log_statement = 'all'")
            connection.exec_driver_sql("SELECT pg_reload_conf()")
        mill.worker(*PLUGINS)
        mill.detach(*WITH_PLUGINS, "--solver", "improver", "--time-limit", "10m")
        until(lambda: mill.count("status = 'running' AND length = 3"))
        log = mill.postgresql.log
        skipped = len(log.read_text())
        time.sleep(WATCHED_SECONDS)
        lines = re.findall(r"\[(\d+)\] LOG: +(?:statement|execute)(.*)", log.read_text()[skipped:])
    sent = Counter(backend for backend, _ in lines)
    (slot,) = {backend for backend, statement in lines if "SET lease_expires_at" in statement}
    measured = f"{sent[slot]} statements in {WATCHED_SECONDS} s; its worker's housekeeping {sent.total() - sent[slot]}"
    report("a slot on a long run", measured, "under one in 3 s", sent[slot] < WATCHED_SECONDS / 3)


if __name__ == "__main__":
    main({"drain": drain, "huge-batch": huge_batch, "long-run": long_run})
