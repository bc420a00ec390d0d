"""Short commands, by turns with another installed copy: `python -m benchmarks.start_up OTHER/bin/puzzlemill [cold]`.

With `cold`, it times a first `solve examples`, which compiles its kernels and builds its tables.
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import report
from tests.support.mill import COMMAND, EXAMPLES, Mill

ROUNDS = 15
BOARD, SOLUTION = "ooooooooooooAAoBoooooBoooooooooooooo", "B+2 A+4"
COMMANDS = {
    ("verify", "board.txt", "solution.txt"): 0.5,
    ("solve", "board.txt"): 0.7,
    ("status",): 0.8,
}
"""Each with the most that it should take, as a share of its time in 04b184f."""


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Its seconds, and the CPU seconds of the processes that it started."""
    began, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    action()
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def compare(mills: list[Mill], rounds: int, measure: Callable[[Mill], tuple[float, float]]) -> tuple[float, str]:
    """The median ratio of the first's time to the second's, and a line about it. They take turns to go first."""
    times: list[list[tuple[float, float]]] = [[], []]
    for turn in range(rounds):
        for side in (turn % 2, 1 - turn % 2):
            times[side].append(measure(mills[side]))
    ours, theirs = (median(seconds for seconds, _ in side) for side in times)
    ratio, cpu_ratio = (median(a[clock] / b[clock] for a, b in zip(*times, strict=True)) for clock in (0, 1))
    return ratio, f"{ours:.2f} s against {theirs:.2f} s: {ratio:.2f} times the time, {cpu_ratio:.2f} times the CPU"


def warm(mills: list[Mill]) -> None:
    for mill in mills:
        mill.write("board.txt", BOARD)
        mill.write("solution.txt", SOLUTION)
        mill.run("submit", "board.txt")
        for command in COMMANDS:
            mill.run(*command)
    for command, most in COMMANDS.items():
        ratio, line = compare(mills, ROUNDS, lambda mill, command=command: timed(lambda: mill.run(*command)))
        report(" ".join(command), line, f"at most {most}", ratio <= most)


def first_solve(mill: Mill) -> tuple[float, float]:
    with TemporaryDirectory() as cache:
        mill.environment["PUZZLEMILL_CACHE_DIR"] = cache
        return timed(lambda: mill.run("solve", EXAMPLES))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["cold"]):
        sys.exit(__doc__)
    with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        both = [Mill(ours, command=COMMAND), Mill(theirs, command=Path(sys.argv[1]).absolute())]
        if sys.argv[2:]:
            report("solve examples, with an empty cache", compare(both, 3, first_solve)[1])
        else:
            warm(both)
