"""Users' heuristics and families, beside ours and beside plain Python. Each figure is the median of turns, in CPU time.

python -m benchmarks.plugins [heuristic] [bfs] [memory]
"""

import gc
import multiprocessing
import runpy
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from typing import Any

import psutil

import puzzlemill
from benchmarks.harness import main, report
from tests.support.mill import EXAMPLES

TURNS = 5
FIFTEEN = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"
STOREROOM = """
#########
#   #   #
# $   $ #
## #.#  #
#  ..$  #
# $#.  ##
#  @   #
########
"""
"""It has 1.2 million states, and no solution."""
EXPANSIONS = 300_000
WAREHOUSE = """
############
#          #
# $ $  $ $ #
#  ##  ##  #
# $  @   $ #
#  ##  ##  #
#...    ...#
############
"""
"""`ida` does not solve it in a minute."""


@puzzlemill.heuristic("manhattan2", families="tiles", compiled=True)
def manhattan2(board: Any, state: Any, scale: int = 1) -> int:
    total = 0
    for cell in range(len(state)):
        if state[cell]:
            home = board.home[state[cell]]
            total += abs(home // board.cols - cell // board.cols) + abs(home % board.cols - cell % board.cols)
    return total * scale


@puzzlemill.heuristic("plain-manhattan", families="tiles")
def plain_manhattan(_: Any, state: tuple[int, ...]) -> int:
    return sum(abs(tile // 4 - cell // 4) + abs(tile % 4 - cell % 4) for cell, tile in enumerate(state) if tile)


def heuristic() -> None:
    (puzzle,) = puzzlemill.parse(FIFTEEN, goal="blank-first")
    nodes = {"manhattan": 2_000_000, "manhattan2": 2_000_000, "plain-manhattan": 100_000}
    rates = _rates({name: _search(puzzle, f"ida:heuristic={name}", nodes[name]) for name in nodes})
    ours, compiled = (
        puzzlemill.solve(puzzle, f"ida:heuristic={name}", node_limit=2_000_000) for name in list(nodes)[:2]
    )
    same, ratio = ours.generated == compiled.generated, rates["manhattan2"] / rates["manhattan"]
    report("ida, our Manhattan distance", f"{rates['manhattan']:,.0f} expansions/s")
    measured = f"{rates['manhattan2']:,.0f}/s, {ratio:.2f} of ours; {'the same' if same else 'OTHER'} nodes"
    report("ida, a user's, compiled", measured, "0.4", ratio >= 0.4 and same)
    report("ida, a user's, plain", f"{rates['plain-manhattan']:,.0f}/s")


def bfs() -> None:
    plain, compiled = _sokoban("sokoban", STOREROOM), _sokoban("fast-sokoban", STOREROOM)
    bare = type(plain).own_class(plain.lines)  # type: ignore[attr-defined]
    rates = _rates(
        {
            "python": lambda: _python_bfs(bare),
            "plain": _search(plain, "bfs", EXPANSIONS),
            "fast": _search(compiled, "bfs", EXPANSIONS),
        }
    )
    report("Sokoban, a Python bfs on the bare class", f"{rates['python']:,.0f} expansions/s")
    for name, key, target in (("plain", "plain", 1), ("compiled", "fast", 15)):
        ratio = rates[key] / rates["python"]
        report(f"Sokoban, our bfs, {name}", f"{rates[key]:,.0f}/s, {ratio:.2f} times", str(target), ratio >= target)


def memory() -> None:
    """Both at once, each in a fresh process."""
    families = ("sokoban", "fast-sokoban")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for family, (status, peaks) in zip(families, pool.map(_ida_for_a_minute, families), strict=True):
            measured = f"{status}; grown by {', '.join(f'{peak / 1e6:.0f}' for peak in peaks)} MB in each 10 s"
            level = peaks[-1] <= 1.1 * peaks[len(peaks) // 2 - 1] + 1e6
            report(f"{family}, a minute of ida", measured, "level in the second half", status == "timeout" and level)


def _ida_for_a_minute(family: str) -> tuple[str, list[int]]:
    puzzle, process, samples = _sokoban(family, WAREHOUSE), psutil.Process(), list[int]()
    puzzlemill.solve(puzzle, "ida", node_limit=10)
    before, done = process.memory_info().rss, threading.Event()

    def sample() -> None:
        while not done.wait(0.25):
            samples.append(process.memory_info().rss - before)

    threading.Thread(target=sample, daemon=True).start()
    result = puzzlemill.solve(puzzle, "ida", time_limit=60)
    done.set()
    sixth = len(samples) // 6 or 1
    return result.status, [max(samples[part * sixth :][:sixth], default=0) for part in range(6)]


def _sokoban(family: str, level: str) -> Any:
    sys.path.insert(0, str(EXAMPLES))
    runpy.run_path(str(EXAMPLES / ("sokoban.py" if family == "sokoban" else "sokoban_compiled.py")))
    return puzzlemill.parse(level, family=family)[0]


def _python_bfs(puzzle: Any) -> int:
    parents, queue, expanded = {puzzle.start: None}, deque([puzzle.start]), 0
    while queue and expanded < EXPANSIONS:
        state, expanded = queue.popleft(), expanded + 1
        for move in puzzle.legal_moves(state):
            if (child := puzzle.apply(state, move)) not in parents:
                parents[child] = state, move  # type: ignore[assignment]
                if puzzle.is_goal(child):
                    return expanded
                queue.append(child)
    return expanded


def _search(puzzle: Any, solver: str, nodes: int) -> Callable[[], int]:
    puzzlemill.solve(puzzle, solver, node_limit=20_000)  # It compiles.
    return lambda: puzzlemill.solve(puzzle, solver, node_limit=nodes).expanded or 0


def _rates(searches: dict[str, Callable[[], int]]) -> dict[str, float]:
    """Expansions a second. The time includes freeing the states."""
    rates: dict[str, list[float]] = {name: [] for name in searches}
    gc.freeze()  # Or the Python search would pay for collecting Numba's objects.
    for _ in range(TURNS):
        for name, search in searches.items():
            began = time.process_time()
            rates[name].append(search() / (time.process_time() - began))
    return {name: median(each) for name, each in rates.items()}


if __name__ == "__main__":
    main({"heuristic": heuristic, "bfs": bfs, "memory": memory})
