"""`auto` beside the C++ baselines: `python -m benchmarks.solvers [PART...]`.

It builds its tables anew, in a cache folder of its own. Solving times leave out one-time set-up.
"""

import os
import random
import subprocess
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.harness import baseline, corpus, main, report
from puzzlemill import Result, load, solve
from puzzlemill.core.errors import IllegalMoveError
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.puzzles.tiles.heuristics import manhattan_distance
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.table_cache import clear_tables
from tests.support.corpus import expected
from tests.support.mill import COMMAND
from tests.support.samples import shuffled_line

GB = 1 << 30


def solved(file: str, solver: str = "auto", **limits: float) -> list[Result]:
    """The results for a corpus file. Every one must be a solution, and every claimed optimum the known one."""
    rows = [row for row in expected() if row["file"] == file and "split" not in row["options"]]
    puzzles = load(corpus(file), goal=rows[0]["options"].partition("--goal ")[2] or None)
    results = [solve(puzzle, solver, **{"memory_limit": GB, **limits}) for puzzle in puzzles]
    for row, result in zip(rows, results, strict=True):
        assert result.status == "solved", result
        assert not result.optimal or result.length == int(row["moves"])
    return results


def optimal_cpu(file: str, solver: str = "auto") -> float:
    results = solved(file, solver)
    assert all(result.optimal for result in results)
    return sum(result.cpu_seconds for result in results)


def race(work: str, ours: Callable[[], float], theirs: Callable[[], float], target: float, rounds: int) -> None:
    own, other = map(median, zip(*((ours(), theirs()) for _ in range(rounds)), strict=True))
    measured = f"{own:.3f} s of CPU, baseline {other:.3f} s: {own / other:.2f} times"
    report(work, measured, f"at most {target} times", own / other <= target)


def build(size: str, seconds: int) -> None:
    began = time.monotonic()
    process = subprocess.Popen([COMMAND, "tables", "build", size], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    took, memory = time.monotonic() - began, usage.ru_maxrss * 1024 / GB
    report(
        f"building the {size} tables",
        f"{took:.1f} s, {memory:.2f} GB",
        f"{seconds} s, 4 GB",
        not status and took <= seconds and memory <= 4,
    )


def fifteen() -> None:
    korf = "tiles/korf100.txt"
    clear_tables()
    for size, seconds, target in (("small", 10, 1.0), ("large", 180, 0.3)):
        build(size, seconds)
        race(
            f"korf100, {size} tables",
            lambda: optimal_cpu(korf),
            lambda: baseline("tiles_ida", corpus(korf).read_text())[1],
            target,
            3,
        )
    seconds = optimal_cpu("tiles/fifteen-80.txt")
    report("fifteen-80, large tables", f"all optimal in {seconds:.1f} s", "under 21 s", seconds < 21)


def mean_length(file: str, seconds: float, target: float) -> None:
    """Without the 5x5 tables."""
    clear_tables()
    results = solved(f"tiles/{file}.txt", time_limit=seconds, memory_limit=4 * GB)
    length, memory = mean(each.length for each in results), max(each.peak_memory_bytes for each in results)
    measured = f"all solved, mean {length:.2f}, {memory / GB:.1f} GB"
    report(f"{file}, {seconds} s each", measured, f"at most {target}", length <= target)


def shuffled_boards(side: int, count: int) -> list[Tiles]:
    return [Tiles.build(side, side, list(map(int, shuffled_line(seed, side).split()))) for seed in range(count)]


def random_10x10() -> None:
    length = mean(solve(board, time_limit=10, memory_limit=4 * GB).length for board in shuffled_boards(10, 6))
    report("6 random 10x10 boards, 10 s each", f"mean {length:.0f}", "at most 950", length <= 950)


def random_16x16() -> None:
    boards = shuffled_boards(16, 3)
    distance = sum(map(manhattan_distance, boards))
    for seconds, target in ((1, None), (20, 2.3)):
        results = [solve(board, time_limit=seconds, memory_limit=4 * GB) for board in boards]
        assert all(result.length and result.lower_bound for result in results), results
        ratio = sum(result.length for result in results) / distance
        report(
            f"3 random 16x16 boards, {seconds} s each",
            f"all solved, in {ratio:.2f} times the Manhattan distance",
            *((f"at most {target} times", ratio <= target) if target else ()),
        )


LARGE_TILES = {
    "24-puzzle-2s": partial(mean_length, "korf-felner-24", 2, 101.4),
    "48-puzzle-0.5s": partial(mean_length, "deepcubea-48", 0.5, 257),
    "48-puzzle-10s": partial(mean_length, "deepcubea-48", 10, 246),
    "48-puzzle-60s": partial(mean_length, "deepcubea-48", 60, 243.8),
    "random-10x10": random_10x10,
    "random-16x16": random_16x16,
}


def rush1000() -> None:
    file = "rushhour/rush1000.txt"
    for solver, target in (("bfs", 1.5), ("auto", 0.6)):
        race(
            f"rush1000, {solver}",
            lambda name=solver: optimal_cpu(file, name),
            lambda: baseline("rush_bfs", corpus(file).read_text())[1],
            target,
            5,
        )


def course() -> None:
    _, theirs = baseline("rush_bfs", corpus("rushhour/course-9x9-lines.txt").read_text().splitlines()[2])
    for name in ("6x6_1", "6x6_2", "6x6_3", "9x9_4", "9x9_5", "9x9_6"):
        results = [solved(f"rushhour/course/Rushhour{name}.csv")[0] for _ in range(3)]
        seconds, memory = median(each.cpu_seconds for each in results), max(each.peak_memory_bytes for each in results)
        measured = f"{seconds:.3f} s, {memory >> 20} MB; the baseline's board 6 takes {theirs:.1f} s"
        report(
            f"course board {name[-1]}, proved", measured, "a sixth, 1 GB", results[0].optimal and seconds <= theirs / 6
        )


def board7() -> None:
    (quick,) = solved("rushhour/course/Rushhour12x12_7.csv", time_limit=2)
    report("course board 7, 2 s", f"{quick.length} moves", "25 moves", quick.length <= 25)
    for folder in ("course", "course-xy"):
        (result,) = solved(f"rushhour/{folder}/Rushhour12x12_7.csv", time_limit=600)
        measured = f"{result.length} moves, lower bound {result.lower_bound}, after {result.solve_seconds:.1f} s"
        report(f"{folder} board 7, proved", measured, "20 s", result.optimal and result.solve_seconds <= 20)


def scramble(board: RushHour, seed: int) -> RushHour:
    """After 4,000 random tries at a step of one cell."""
    rng, state = random.Random(seed), board.start
    for _ in range(4000):
        with suppress(IllegalMoveError):
            state = board.apply(state, rng.choice(board.names) + rng.choice(["+1", "-1"]))
    return RushHour.build(*board.size, board.cars_in(state), red=board.names[0])


def scrambled() -> None:
    proved = 0
    for name in ("9x9_5", "9x9_6", "12x12_7"):
        (board,) = load(corpus(f"rushhour/course/Rushhour{name}.csv"))
        results = [solve(scramble(board, seed), time_limit=20, memory_limit=GB) for seed in range(4)]
        proved += sum(result.optimal for result in results)
        figures = (f"{each.lower_bound}-{each.length} in {each.solve_seconds:.1f} s" for each in results)
        report(f"course board {name[-1]}, scrambled", ", ".join(figures))
    report("scrambled boards, 20 s each", f"{proved} of 12 proved", "10", proved >= 10)


def bloxorz() -> None:
    for file, target in (("original33", 0.03), ("Input", None)):
        seconds = median(optimal_cpu(f"bloxorz/{file}.txt") for _ in range(5))
        report(
            f"{file}.txt",
            f"all optimal in {seconds * 1000:.1f} ms of CPU",
            *(("30 ms", seconds <= target) if target else ()),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as cache:
        os.environ["PUZZLEMILL_CACHE_DIR"] = cache
        parts = (fifteen, rush1000, course, board7, scrambled, bloxorz)
        main({part.__name__: part for part in parts} | LARGE_TILES)
