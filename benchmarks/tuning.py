"""`tune` against the whole grid: `python -m benchmarks.tuning`."""

import time
from collections import defaultdict
from contextlib import suppress
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import puzzlemill
from benchmarks.harness import report

HEURISTICS, WEIGHTS = ("blocking", "chains", "patterns"), "1..5..0.01"
SEARCH_SHARE = 0.08
"""Of the grid's CPU time. It leaves a fifth of the tenth for the test, as a budget does."""


class SearchOver(Exception):
    pass


def cpu_seconds(mill) -> float:
    with mill.database.read() as connection:
        return connection.exec_driver_sql("SELECT total(cpu_seconds) FROM results").scalar()


def whole_grid(folder: str, puzzles: list) -> tuple[dict[str, float], float]:
    """Each setting's geometric mean of the nodes that it expanded, and the CPU time of all the runs."""
    with puzzlemill.connect(f"sqlite:///{folder}/grid.db") as mill:
        for heuristic in HEURISTICS:
            mill.submit(puzzles, solvers=f"astar:heuristic={heuristic},weight={WEIGHTS}", detach=False)
        nodes = defaultdict(list)
        for run in mill.history():
            nodes[run.spec].append(run.expanded)
        return {spec: geometric_mean(counts) for spec, counts in nodes.items()}, cpu_seconds(mill)


def tuned(folder: str, puzzles: list, seed: int, search_cpu: float) -> tuple[str, float]:
    """A budget counts wall time. So the search is interrupted at this CPU time, and goes on with its budget spent."""
    sweep = f"astar:heuristic={','.join(HEURISTICS)},weight={WEIGHTS}"
    asked = {"solvers": sweep, "measure": "expanded", "seed": seed, "name": "tuning"}
    with puzzlemill.connect(f"sqlite:///{folder}/{seed}.db") as mill:

        def watch(_: str) -> None:
            if cpu_seconds(mill) >= search_cpu:
                raise SearchOver

        with suppress(SearchOver):
            mill.tune(puzzles, budget="1h", progress=watch, **asked)
        return mill.tune(puzzles, budget="1ms", **asked).solver, cpu_seconds(mill)


def main() -> None:
    with TemporaryDirectory() as folder:
        with puzzlemill.connect(f"sqlite:///{folder}/grid.db") as mill:
            puzzles = mill.generate("rushhour", count=20, moves="8..15").puzzles
        grid, grid_cpu = whole_grid(folder, puzzles)
        best = min(grid, key=grid.get)
        near = sum(nodes <= 1.02 * grid[best] for nodes in grid.values())
        report(f"grid of {len(grid):,} settings", f"{grid_cpu:.1f} s; {best} is best, and {near} are within 2%")
        report(
            "against the best",
            f"defaults {grid['astar'] / grid[best]:.2f}, median {median(grid.values()) / grid[best]:.2f}",
        )
        gaps, shares = [], []
        for seed in range(5):
            began = time.process_time()
            winner, cpu = tuned(folder, puzzles, seed, SEARCH_SHARE * grid_cpu)
            gaps.append(grid[winner] / grid[best] - 1)
            shares.append(cpu / grid_cpu)
            client = f"{time.process_time() - began:.1f} s in the client"
            report(f"seed {seed}", f"{winner}: {gaps[-1]:.1%} above, {shares[-1]:.1%} of the CPU, {client}")
    gap, share = median(gaps), median(shares)
    report("median", f"{gap:.1%} above, {share:.1%} of the CPU", "2% with a tenth", gap <= 0.02 and share <= 0.1)


if __name__ == "__main__":
    main()
