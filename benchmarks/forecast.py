"""Forecasts against real batches with fresh seeds: `python -m benchmarks.forecast [PART...]`.

A batch is timed from its submission until its last run has ended. The pilot batches take turns with the real ones, so
that both meet the same load.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from statistics import mean, stdev

import puzzlemill
from benchmarks.harness import cluster, main, report
from puzzlemill.client.connection import prepare
from puzzlemill.client.intake import Intake
from puzzlemill.scheduler.submitting.request import Plan
from tests.support.mill import EXAMPLES, Mill, ready
from tests.support.samples import ONE_MOVE

BOARD = EXAMPLES / "gridlock-12x12.csv"
"""From `puzzlemill generate rushhour --size 12`. Its shortest solution has 12 moves."""
BATCHES, HITS = 100, 300
"""The real mean is then known to about 10%, and the forecast to 6%."""
SLEEPER = """
import time
import puzzlemill

@puzzlemill.solver(randomised=True)
def sleeper(puzzle, run):
    time.sleep(run.random.uniform(1.5, 3))
    return ["R"] if run.random.random() < 1 / 25 else ["L", "R", "R"]
"""


def measure(mill: Mill, slots: list[int], target: int, restarts: int, pilot_restarts: int, **asked: object) -> None:
    """Workers of each size serve the queue of that name, and the largest also does the pilot batches.

    A batch of `restarts` is nearly sure to reach the target.
    """
    plan, seeds = prepare(asked | {"restarts": restarts})[0], count(0, restarts)
    pilots, hits, walls = [], 0, defaultdict(list)
    with puzzlemill.connect(mill.database_url, mill.redis.url) as client:

        def run(size: int, **changes: object) -> tuple[int, int, float]:
            """The batch, its hits and its wall time."""
            request = replace(plan.request, queue=str(size), seed=next(seeds), **changes)
            batch = client.start(Plan(request, plan.catalogue), Intake(request))
            submitted = batch.wait().submitted_at
            figures = f"count(*) FILTER (WHERE length <= {target}), max(finished_at)"
            ((found, ended),) = mill.query(f"SELECT {figures} FROM runs WHERE batch_id = {batch.id}")
            return batch.id, found, (ended - submitted).total_seconds()

        for size in slots:
            run(size, restarts=2 * size)  # Starts the solver processes.
        for done in range(1, BATCHES + 1):
            while hits < HITS * done / BATCHES:
                batch, found, _ = run(max(slots), restarts=pilot_restarts)
                pilots.append(batch)
                hits += found
            for size in slots:
                _, found, seconds = run(size, target=target)
                assert found, "a batch ran out of restarts"
                walls[size].append(seconds)
        (forecast,) = client.forecast(batch=pilots, target=target, slots=slots)
    beyond = f"{forecast.start_seconds or 0:.2f} s to start, {forecast.overhead_seconds:.4f} s of overhead a restart"
    report(f"{forecast.solver} to {target} moves", f"{forecast.hits} hits in {forecast.restarts:,}; {beyond}")
    for size in slots:
        foretold, real, error = forecast.seconds_by_slots[size], mean(walls[size]), stdev(walls[size]) / BATCHES**0.5
        measured = f"forecast {foretold:.2f} s, real {real:.2f} ± {error:.2f} s: {foretold / real:.2f} times"
        report(f"  slots: {size}", measured, "within 30%", abs(foretold / real - 1) <= 0.3)


def board() -> None:
    with cluster() as mill:
        for worker in [mill.worker("--concurrency", size, "--queue", size, wait=False) for size in "12"]:
            ready(worker)
        measure(mill, [1, 2], 12, 3000, 600, paths=BOARD, solvers="shorten")


def sleepers() -> None:
    with cluster() as mill:
        plugin = mill.folder / mill.write("sleeper.py", SLEEPER)
        for worker in [
            mill.worker("--concurrency", 16, "--queue", 64, "--plugin", plugin, wait=False) for _ in range(4)
        ]:
            ready(worker)
        measure(mill, [64], 1, 640, 640, boards=ONE_MOVE, plugins=plugin, solvers="sleeper")


if __name__ == "__main__":
    main({"board": board, "sleepers": sleepers})
