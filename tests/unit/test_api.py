import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import puzzlemill
from puzzlemill import InputError, UsageError, load, parse, solve, verify

(BOARD,) = parse("1 2 3/4 5 6/0 7 8".replace("/", "\n"))


def test_parse_reads_text_with_the_options_of_load():
    (board,) = parse("1 2 3 4 0 5", size="2x3", goal="blank-last")
    assert (board.size, solve(board, "bfs").moves) == ((2, 3), ["R"])
    with pytest.raises(InputError, match="<text>"):
        parse("no board here")


@pytest.mark.parametrize(
    "limits",
    [
        {"time_limit": "5s", "memory_limit": "1GB"},
        {"time_limit": None, "memory_limit": 0},
        {"time_limit": math.inf, "memory_limit": math.inf},
        {"time_limit": 1e12, "memory_limit": 1e9},
    ],
)
def test_limits_are_numbers_or_text(limits):
    assert solve(BOARD, "bfs", **limits).moves == ["R", "R"]


@pytest.mark.parametrize(
    ("limits", "status"), [({"time_limit": 0}, "timeout"), ({"memory_limit": "1KB"}, "out_of_memory")]
)
def test_limits_hold(limits, status):
    assert solve(BOARD, "bfs", **limits).status == status


@pytest.mark.parametrize(
    "call",
    [
        lambda: solve([BOARD]),
        lambda: solve(BOARD, 3),
        lambda: solve(BOARD, lambda puzzle: []),
        lambda: solve(BOARD, seed="1"),
        lambda: solve(BOARD, time_limit="soon"),
        lambda: solve(BOARD, time_limit=math.nan),
        lambda: solve(BOARD, memory_limit=-1),
        lambda: solve(BOARD, memory_limit=[1]),
        lambda: load(None),
        lambda: load("x", colour="red"),
        lambda: load("x", size=(0, 3)),
        lambda: load("x", goal=[1, 2, 3, 0]),
        lambda: load("x", split="sideways"),
        lambda: load("x", family="chess"),
        lambda: parse(Path("x")),
        lambda: verify("board", []),
        lambda: verify(BOARD, None),
        lambda: verify(BOARD, [1]),
        lambda: puzzlemill.solver(7)(lambda puzzle: []),
        lambda: puzzlemill.solver("a", families=7),
        lambda: puzzlemill.heuristic("a")(lambda state: 0),
        lambda: puzzlemill.heuristic("manhattan")(lambda puzzle, state: 0),
        lambda: puzzlemill.family("a")(lambda: 0),
    ],
)
def test_wrong_argument_is_a_usage_error(call):
    with pytest.raises(UsageError):
        call()


def test_solve_works_in_any_thread():
    own = puzzlemill.solver("own")(lambda puzzle: ["R", "R"])
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda solver: solve(BOARD, solver).moves, ["bfs", "astar", own] * 3)
    assert list(results) == [["R", "R"]] * 9


def test_import_loads_nothing_slow():
    code = "import sys, puzzlemill; print({'numba', 'numpy', 'sqlalchemy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"
