"""`check` tests heuristics against true distances."""

import csv
import json
import re

import pytest

import puzzlemill
from tests.support.in_process import command
from tests.support.mill import EXAMPLES

EIGHT, SMALL = "0 6 3/1 7 4/5 2 8", "4 5 0/1 2 3"
FIFTEEN = "5 1 3 4/9 2 7 8/13 6 10 11/0 14 15 12"
HEAD = """
import math, puzzlemill
def manhattan(puzzle, state, blank=False):
    ways = [(cell, puzzle.goal.index(tile)) for cell, tile in enumerate(state) if tile or blank]
    return sum(abs(a // puzzle.cols - b // puzzle.cols) + abs(a % puzzle.cols - b % puzzle.cols) for a, b in ways)
"""
COMPILED = """
import puzzlemill
@puzzlemill.heuristic(compiled=True)
def h(board, state, scale=1): return scale * ((state != board.goal) & (state > 0)).sum()
"""


def code(**heuristics):
    marked = (f"@puzzlemill.heuristic()\ndef {name}(puzzle, state): return {h}\n" for name, h in heuristics.items())
    return HEAD + "".join(marked)


def check(mill, puzzles=(), **options):
    with puzzlemill.connect(mill.database_url) as client:
        return {row.heuristic: row for row in client.check(puzzles, **options)}


def test_an_overestimate_planted_on_one_state_of_the_8_puzzle_is_found(local):
    hardest = (8, 6, 7, 2, 5, 4, 3, 0, 1)
    local.write("mine.py", code(planted=f"32 if state == {hardest} else 0"))
    done = local.run("check", "--board", EIGHT, "--plugin", "mine.py", "--format", "csv", code=1)
    [row] = csv.DictReader(done.stdout.splitlines())
    assert (row["states"], row["exhaustive"], row["admissible"]) == ("181440", "true", "false")
    found = json.loads(row["counterexample"])
    assert (found["estimate"], found["distance"]) == (32, 31)
    assert puzzlemill.verify(puzzlemill.parse(EIGHT)[0], found["moves"]).state == hardest


@pytest.mark.parametrize(
    ("puzzles", "names"),
    [
        (lambda: puzzlemill.parse(EIGHT), {"misplaced", "manhattan", "linear-conflict"}),
        (lambda: puzzlemill.load(EXAMPLES / "rushhour/car-parks.txt"), {"blocking", "chains", "patterns"}),
        (lambda: puzzlemill.load(EXAMPLES / "bloxorz/stages.txt"), {"relaxed"}),
    ],
)
def test_every_built_in_heuristic_passes(local, puzzles, names):
    with puzzlemill.connect(local.database_url) as client:
        rows = list(client.check(puzzles()))
    assert {row.heuristic for row in rows} == names
    assert all(row.exhaustive and row.admissible and 0 < row.mean_ratio <= 1 for row in rows)


def test_a_sample_of_a_large_space_has_true_distances_and_shows_the_simplest_mistake(local):
    local.write("mine.py", code(blank="manhattan(puzzle, state, True)", far="100 * (manhattan(puzzle, state) > 12)"))
    rows = check(local, boards=FIFTEEN, plugins=local.folder / "mine.py")
    blank, far = rows["blank"].counterexample, rows["far"].counterexample
    assert (blank.estimate, blank.distance, rows["blank"].exhaustive) == (2, 1, False)
    [puzzle], state = puzzlemill.parse(FIFTEEN), puzzlemill.verify(puzzlemill.parse(FIFTEEN)[0], far.moves).state
    assert puzzlemill.solve(puzzle.build(4, 4, state), "astar").length == far.distance > 12


def test_a_whole_class_is_checked_in_the_sandbox_although_all_use_one_name(local):
    secret = local.folder / local.write("key.txt", "0")
    hand_ins = {
        "ann": "manhattan(puzzle, state)",
        "bo": "manhattan(puzzle, state, True)",
        "cy": "manhattan(puzzle, state) * (state[0] % 2)",
        "di": "math.inf if state == puzzle.start else 0",
        "ed": "None",
        "flo": f"int(open({str(secret)!r}).read())",
        "gus": "next(n for n in iter(int, 1) if n)",
    }
    for name, estimate in hand_ins.items():
        local.write(f"class/{name}.py", code(h=estimate))
    local.write("class/ivy.py", COMPILED)
    local.write("class/jo.py", code(h="puzzle.estimate(state, 'manhattan')"))
    local.write("class/hal.py", "def solve(puzzle): pass")
    rows = check(local, boards=SMALL, plugins_from=local.folder / "class", time_limit=3)
    verdicts = {name: (row.admissible, row.consistent) for name, row in rows.items() if not row.error}
    assert verdicts.pop("ivy/h") == (True, True)
    assert verdicts == {"ann/h": (True, True), "bo/h": (False, False), "cy/h": (True, False), "di/h": (False, False)}
    assert rows["cy/h"].mean_ratio < rows["ann/h"].mean_ratio < rows["bo/h"].mean_ratio
    errors = {
        "ed/h": "returned None",
        "flo/h": "flo.py:7: PermissionError",
        "gus/h": "time limit",
        "hal": "no function",
        "jo/h": "can't be called from an entrant",
    }
    assert all(re.search(text, rows[name].error) for name, text in errors.items()), rows


def test_a_file_without_a_heuristic_passes_no_check(local):
    local.write("mine.py", "import puzzlemill\n@puzzlemill.solver()\ndef mine(puzzle): pass")
    done = command(local.database_url, "check", "--board", SMALL, "--plugin", local.folder / "mine.py", code=2)
    assert "no function with @puzzlemill.heuristic()" in done.stderr
