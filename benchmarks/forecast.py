"""Forecasts against real batches with fresh seeds: `python -m benchmarks.forecast [PART...]`.

The pilot batches take turns with the real ones, so that both meet the same load.
"""

import os
from collections import defaultdict
from dataclasses import replace
from functools import partial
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
BATCHES = HITS = 100
SLEEPER = """
import time
import puzzlemill

@puzzlemill.solver(randomised=True)
def sleeper(puzzle, run):
    time.sleep(run.random.uniform(1, 2))
    return ["R"] if run.random.random() < 1 / 40 else ["L", "R", "R"]
"""


def measure(mill: Mill, slots: list[int], target: int, restarts: int, **asked: object) -> None:
    """A worker of each size serves the queue of that name. A batch of `restarts` is nearly sure to reach the target."""
    plan, seeds = prepare(asked | {"restarts": restarts})[0], count(0, restarts)
    pilots, hits, loads, walls, cpus = [], 0, [], defaultdict(list), defaultdict(list)
    with puzzlemill.connect(mill.database_url, mill.redis.url) as client:

        def run(size: int, **changes: object) -> list:
            request = replace(plan.request, queue=str(size), seed=next(seeds), **changes)
            batch = client.start(Plan(request, plan.catalogue), Intake(request))
            batch.wait()
            return [each for each in batch.runs() if each.solve_seconds is not None]

        for size in slots:
            run(size, restarts=2 * size)  # Starts the solver processes.
        for done in range(1, BATCHES + 1):
            while hits < HITS * done / BATCHES:
                runs = run(slots[len(pilots) % len(slots)], restarts=max(restarts // 10, *slots))
                pilots.append(runs[0].batch)
                hits += sum((each.length or target + 1) <= target for each in runs)
            for size in slots:
                runs = run(size, target=target)
                reached = min(each.finished_at for each in runs if (each.length or target + 1) <= target)
                walls[size].append((reached - runs[0].submitted_at).total_seconds())
                cpus[size].append(sum(each.cpu_seconds or 0 for each in runs))
            loads.append(os.getloadavg()[0])
        (found,) = client.forecast(batch=pilots, target=target, slots=slots)
    report(f"{found.solver} to {target} moves", f"{found.hits} hits in {found.restarts:,}; load {mean(loads):.1f}")
    for size in slots:
        foretold, real, error = found.seconds_by_slots[size], mean(walls[size]), stdev(walls[size]) / BATCHES**0.5
        measured = f"forecast {foretold:.2f} s, real {real:.2f} ± {error:.2f} s: {foretold / real:.2f} times"
        report(f"  wall time, slots: {size}", measured, "within 30%", abs(foretold / real - 1) <= 0.3)
        if "plugins" not in asked:
            foretold, real = found.expected_cpu_seconds, mean(cpus[size])
            report(
                f"  CPU time, slots: {size}",
                f"forecast {foretold:.2f} s, real {real:.2f} s: {foretold / real:.2f} times",
            )


def board(target: int, restarts: int) -> None:
    with cluster() as mill:
        for size in "12":
            mill.worker("--concurrency", size, "--queue", size)
        measure(mill, [1, 2], target, restarts, paths=BOARD, solvers="shorten")


def sleepers() -> None:
    with cluster() as mill:
        plugin = mill.folder / mill.write("sleeper.py", SLEEPER)
        for worker in [
            mill.worker("--concurrency", 16, "--queue", 64, "--plugin", plugin, wait=False) for _ in range(4)
        ]:
            ready(worker)
        measure(mill, [64], 1, 640, boards=ONE_MOVE, plugins=plugin, solvers="sleeper")


if __name__ == "__main__":
    main({"board": partial(board, 13, 600), "rare-target": partial(board, 12, 4000), "sleepers": sleepers})
