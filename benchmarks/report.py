"""The size of a report, and the time to write it: `python -m benchmarks.report [PART...]`."""

import time

from benchmarks.harness import local, main, report
from tests.support.mill import EXAMPLES
from tests.support.samples import easy_boards

MOST_BYTES = 5_000_000


def measure(work: str, mill) -> None:
    began = time.monotonic()
    mill.run("report", "last", "-o", "report.html")
    seconds, size = time.monotonic() - began, (mill.folder / "report.html").stat().st_size
    report(work, f"{size / 1e6:.2f} MB in {seconds:.1f} s", "under 5 MB", size < MOST_BYTES)


def restarts() -> None:
    with local() as mill:
        mill.run("submit", "--board", "4 1 2/5 0 3", "--solver", "random", "--restarts", 100_000, "--jobs", 1)
        assert mill.count("status = 'solved'") == 100_000
        measure("100,000 restarts of one puzzle", mill)


def puzzles() -> None:
    with local() as mill:
        solvers = ("--solver", "astar", "--solver", "ida", "--jobs", 1)
        mill.run("submit", EXAMPLES / "rushhour", mill.write("boards.txt", easy_boards(5000)), *solvers)
        measure("5,005 puzzles by 2 solvers", mill)


if __name__ == "__main__":
    main({"restarts": restarts, "puzzles": puzzles})
