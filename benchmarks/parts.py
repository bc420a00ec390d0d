"""One search on many slots: `python -m benchmarks.parts [PART...]`. Both parts build the 5x5 tables if need be.

`workers` gives a 24-puzzle to one Celery worker, whole, and then to two, in parts.

`slots` runs 64 real `Slot`s as threads, on PostgreSQL. Two cores can't search for them at full speed, so each does the
real search of its part, and then sleeps for as long as a far slower core would have taken.
"""

import logging
import multiprocessing
import subprocess
import threading
import time
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

from benchmarks.harness import cluster, corpus, main, report, span
from benchmarks.twenty_four import BOARDS
from puzzlemill import parse, solve
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.limits import UNLIMITED
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system import events
from puzzlemill.core.units import plural
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import open_database
from puzzlemill.puzzles.tiles.pattern_layouts import ready_layout
from puzzlemill.puzzles.tiles.pattern_search import PatternSearch
from puzzlemill.scheduler.running.run_spec import Outcome
from puzzlemill.worker.local_pool import LocalPool
from tests.support.mill import COMMAND
from tests.support.parts import do
from tests.support.scheduling import runs, store
from tests.support.services import PostgreSQL, until

WARM_UP_BOARD, LONG_BOARD = 44, 46
"""The beam finds the long one's optimum. If it didn't, the last iteration's nodes would depend on the parts' order."""
SHORT_BOARD, SHORT_OPTIMUM = 37, 100
SLOTS, PROCESSES = 64, 8
IDEAL_SECONDS = 200
"""The search is slowed until a perfect use of all slots would take this long."""


def board(number: int) -> str:
    subprocess.run([COMMAND, "tables", "build", "5x5"], check=True)
    return corpus(BOARDS).read_text().splitlines()[number - 1]


def workers() -> None:
    line, warm_up, records = board(LONG_BOARD), board(WARM_UP_BOARD), []
    options = ("--goal", "blank-first", "--time-limit", "1h")
    with cluster() as mill:
        for count in (1, 2):
            mill.worker()
            mill.records("submit", "--board", warm_up, "--repeat", 6, *options)  # Every worker loads the kernels.
            (run,) = mill.records("submit", "--board", line, "--slots", count, "--rerun", *options)
            effort = f"{run['cpu_seconds']:.1f} s of CPU, {run['generated']:,} nodes"
            parts = plural(run["details"].get("parts", 1), "part")
            report(f"board {LONG_BOARD}, {plural(count, 'worker')}", f"{span([run]):.1f} s, {effort}, {parts}")
            records.append(run)
    one, two = records
    assert (one["optimal"], two["optimal"], one["length"]) == (True, True, two["length"])
    sooner, more = span([one]) / span([two]), two["generated"] / one["generated"] - 1
    measured = f"{sooner:.2f} times sooner, {more:+.1%} nodes"
    report("two workers against one", measured, "1.85 times, +10%", sooner >= 1.85 and more <= 0.1)


class SlowSupervisor:
    """Stands in for a supervisor whose solver generates `rate` nodes a second."""

    cpu_seconds, awaits_best = 0.0, False

    def __init__(self, rate: float) -> None:
        self.rate, self.current = rate, None

    def begin(self, runs, *_, **__) -> None:
        (self.current,), began = runs, time.monotonic()
        result, parts = do(self.current, UNLIMITED)
        seconds = result.generated / self.rate
        self.outcome = Outcome(
            self.current, replace(result, solve_seconds=seconds, cpu_seconds=seconds), remaining_parts=parts
        )
        self.due = began + seconds

    def poll(self) -> list[Outcome]:
        time.sleep(max(0, min(0.5, self.due - time.monotonic())))
        if time.monotonic() < self.due:
            return []
        self.current = None
        return [self.outcome]

    def nothing(self, *_) -> None:
        """No part is stopped before the measurement is over."""

    news = cancel = kill = close = nothing


def serve(url: str, line: str, rate: float, ready: threading.Barrier) -> None:
    """One process's share of the slots, until the process is killed."""
    events.log.setLevel(logging.ERROR)
    database, explore = Database(url), PatternSearch.explore
    database.engine.pool._pool.maxsize = SLOTS  # The threads share an engine, but keep their connections open.
    solve(parse(line, goal="blank-first")[0], "ida", time_limit=0.1)  # The kernels get loaded.

    def explore_slowly(search, part, tracker, *, seconds=None, **terms):
        return explore(search, part, tracker, **terms | ({"nodes": seconds * rate} if seconds else {}))

    with (
        patch("puzzlemill.worker.slot.Supervisor", lambda _: SlowSupervisor(rate)),
        patch("puzzlemill.puzzles.tiles.parts.SOLO_NODES", rate),
        patch.object(PatternSearch, "explore", explore_slowly),
        LocalPool(database, ["default"], Catalogue(), slots=SLOTS // PROCESSES, lease_seconds=30) as pool,
    ):
        ready.wait()
        while True:
            pool.keep_alive()
            time.sleep(1)


def slots() -> None:
    """The time is that until the bound reaches the optimum. Up to there, the nodes don't depend on the parts' order."""
    line, tracker = board(SHORT_BOARD), Tracker()
    (puzzle,) = parse(line, goal="blank-first")
    search = PatternSearch(puzzle, ready_layout(puzzle))
    for bound in range(search.estimate, SHORT_OPTIMUM, 2):
        search.explore(search.iteration(bound), tracker)
    rate, context = tracker.generated / SLOTS / IDEAL_SECONDS, multiprocessing.get_context("spawn")
    with PostgreSQL() as postgresql, closing(open_database(url := postgresql.new_database())) as database:
        ready = context.Barrier(PROCESSES + 1)
        pools = [context.Process(target=serve, args=(url, line, rate, ready), daemon=True) for _ in range(PROCESSES)]
        for pool in pools:
            pool.start()
        ready.wait()
        began = time.monotonic()
        store(database, line, "ida", goal="blank-first", slots="all", time_limit="1h")
        until(lambda: runs(database)[0].lower_bound == SHORT_OPTIMUM, 10 * IDEAL_SECONDS, pause=0.25)
        took, (run,) = time.monotonic() - began, runs(database)
        for pool in pools:
            pool.kill()
            pool.join()
    assert run.generated >= tracker.generated
    measured = f"{IDEAL_SECONDS / took:.0%} efficient: {took:.0f} s for {IDEAL_SECONDS} s a slot"
    report(f"{SLOTS} slots", f"{measured}, {run.details['parts']:,} parts", "85%", IDEAL_SECONDS / took >= 0.85)


if __name__ == "__main__":
    main({"workers": workers, "slots": slots})
