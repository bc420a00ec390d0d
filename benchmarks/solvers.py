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
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.harness import baseline, corpus, main, report
from puzzlemill import Result, load, solve
from puzzlemill.core.errors import IllegalMoveError
from puzzlemill.puzzles.rushhour.rules import RushHour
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


def large_tiles() -> None:
    for file, seconds, best, slack in (("korf-felner-24", 5, 100.8, 0.05), ("deepcubea-48", 10, 243.9, 0.15)):
        length = mean(result.length for result in solved(f"tiles/{file}.txt", time_limit=seconds, memory_limit=4 * GB))
        measured = f"all solved, mean {length:.1f}: {length / best - 1:.1%} over {best}"
        report(f"{file}, {seconds} s each", measured, f"within {slack:.0%}", length <= best * (1 + slack))
    board = Tiles.build(16, 16, list(map(int, shuffled_line(0, 16).split())))
    for seconds in (0.5, 5):
        result = solve(board, time_limit=seconds)
        report(
            f"a random 16x16 board, {seconds} s",
            f"{result.status}, {result.length} moves",
            "solved",
            bool(result.length),
        )


def rush1000() -> None:
    file = "rushhour/rush1000.txt"
    for solver, target in (("bfs", 1.5), ("auto", 1.0)):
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
        parts = (fifteen, large_tiles, rush1000, course, board7, scrambled, bloxorz)
        main({part.__name__.replace("_", "-"): part for part in parts})
