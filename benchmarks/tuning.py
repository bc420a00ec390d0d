"""`tune` against the whole grid: `python -m benchmarks.tuning`.

The question is which A* finds the shortest solutions of 15-puzzles within a node limit. With too low a weight it finds
none, and with too high a one it finds long ones. The grid and each tuning have a new process and a new database, and
are charged all the CPU time of that process and of the solver processes that it starts.
"""

import multiprocessing
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import puzzlemill
from benchmarks.harness import report
from puzzlemill.core.system import process_tree
from tests.support.shuffled import shuffled

HEURISTICS, WEIGHTS = ("linear-conflict", "manhattan", "misplaced"), "1..5..0.01"
PUZZLES = [shuffled(seed, 4, 4) for seed in range(20)]
LIMITS = {"node_limit": 30_000, "jobs": 1}
SEARCH_SHARE = 0.09
"""Of the grid's CPU time. The rest of the tenth is for the step under way, and for ending."""
PENALTY = 10
"""As in `tune`, no solution counts as so many times the longest."""


class SearchOver(Exception):
    pass


def cpu_seconds() -> float:
    return process_tree.cpu_seconds_of([os.getpid(), *process_tree.descendants(os.getpid(), fresh=True)])


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def whole_grid(folder: str) -> tuple[dict[str, float], float]:
    """Each setting's geometric mean of the lengths, and the CPU time."""
    with puzzlemill.connect(f"sqlite:///{folder}/grid.db") as mill:
        for heuristic in HEURISTICS:
            mill.submit(PUZZLES, solvers=f"astar:heuristic={heuristic},weight={WEIGHTS}", **LIMITS).wait()
        cpu, runs, lengths = cpu_seconds(), list(mill.history()), defaultdict(list)
    failure = PENALTY * max(run.length or 0 for run in runs)
    for run in runs:
        lengths[run.spec].append(run.length or failure)
    return {spec: geometric_mean(own) for spec, own in lengths.items()}, cpu


def tuned(folder: str, seed: int, search_cpu: float) -> tuple[str, int, float, float]:
    """The winner, how many settings were tried, and the CPU time: all of it, and that of the runs.

    A budget counts wall time. So the search is interrupted at this CPU time, and goes on with its budget spent. Nothing
    is held out, so that it looks for the best on the same puzzles as the grid.
    """
    sweep = f"astar:heuristic={','.join(HEURISTICS)},weight={WEIGHTS}"
    asked = {"solvers": sweep, "measure": "length", "holdout": 0, "seed": seed, "name": "tuning", **LIMITS}

    def watch(_: str) -> None:
        if cpu_seconds() >= search_cpu:
            raise SearchOver

    with puzzlemill.connect(f"sqlite:///{folder}/{seed}.db") as mill:
        with suppress(SearchOver):
            mill.tune(PUZZLES, budget="1h", progress=watch, **asked)
        winner, cpu, runs = mill.tune(PUZZLES, budget="1ms", **asked).solver, cpu_seconds(), list(mill.history())
    return winner, len({run.spec for run in runs}), cpu, sum(run.cpu_seconds or 0 for run in runs)


def judge(folder: str, grid: dict[str, float], grid_cpu: float) -> None:
    best = min(grid, key=grid.get)
    near = sum(length <= 1.02 * grid[best] for length in grid.values())
    report(f"grid of {len(grid):,} settings", f"{grid_cpu:.0f} s; {best} is best, and {near} are within 2%")
    gaps, shares = [], []
    for seed in range(5):
        winner, tried, cpu, solving = in_new_process(tuned, folder, seed, SEARCH_SHARE * grid_cpu)
        gaps.append(grid[winner] / grid[best] - 1)
        shares.append(cpu / grid_cpu)
        cost = f"{tried} tried in {cpu:.1f} s, of which {solving:.1f} s solving"
        report(f"seed {seed}", f"{winner}: {gaps[-1]:.1%} above; {cost}")
    gap, share = median(gaps), median(shares)
    report("median", f"{gap:.1%} above, {share:.1%} of the CPU", "2% with a tenth", gap <= 0.02 and share <= 0.1)


def main() -> None:
    with TemporaryDirectory() as folder:
        with puzzlemill.connect(f"sqlite:///{folder}/compiling.db") as mill:
            mill.submit(PUZZLES[:1], solvers=f"astar:heuristic={','.join(HEURISTICS)}", **LIMITS).wait()
        judge(folder, *in_new_process(whole_grid, folder))


if __name__ == "__main__":
    main()
