"""A folder of students' solvers."""

import re

import pytest

import puzzlemill
from puzzlemill.worker.process import plugin_probe
from tests.support.samples import ONE_MOVE

PLAIN = "from helpers import MOVES\ndef solve(puzzle, seen=None):\n    return MOVES\n"
CLASS = {
    "ann/solver.py": PLAIN,
    "ann/helpers.py": "MOVES = 'R'",
    "Bo O'Neil/week 2/solver.py": PLAIN,
    "Bo O'Neil/week 2/helpers.py": "MOVES = 'L R R'",
    "cy.py": "import puzzlemill\n@puzzlemill.solver()\ndef bfs(puzzle, run):\n    return 'U D U D R'",
    "typo/solver.py": "\ndef solve(puzzle)\n",
    "deep/solver.py": PLAIN,
    "deep/helpers.py": "\n\n1 / 0",
    "quits/solver.py": "import sys\nsys.exit(0)",
    "dies/solver.py": "import os\nos._exit(0)",
    "asks/solver.py": "input()",
    "nameless/solver.py": "def main(): pass",
    "empty/notes.txt": "",
    ".git/solver.py": PLAIN,
}
ERRORS = {
    "typo": "typo/solver.py:2: SyntaxError",
    "deep": "deep/helpers.py:3: ZeroDivisionError",
    "quits": "quits/solver.py:2: SystemExit",
    "dies": "dies/solver.py: the solver process exited with code 0",
    "asks": "asks/solver.py:1: EOFError",
    "nameless": "nameless/solver.py: there is no function `solve`",
    "empty": "empty: no Python file defines `solve`",
}


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_each_entrant_runs_apart_and_a_broken_one_costs_only_its_own_runs(where, request):
    mill = request.getfixturevalue(where)
    for name, code in CLASS.items():
        mill.write(f"class/{name}", code)
    if where == "cluster":
        mill.worker("--plugins-from", "class")
    records = mill.records("submit", "--board", ONE_MOVE, "--plugins-from", "class", "--clock", "cpu")
    runs = {record["solver"]: record for record in records}
    assert {name: runs.pop(name)["length"] for name in ("ann", "Bo-O-Neil", "cy")} == {
        "ann": 1,
        "Bo-O-Neil": 3,
        "cy": 5,
    }
    assert runs.keys() == ERRORS.keys()
    for name, error in ERRORS.items():
        assert runs[name]["error"].startswith(f"{mill.folder.resolve()}/class/{error}")


def test_an_entrant_that_hangs_while_it_loads_is_given_up_at_its_line(local, monkeypatch):
    monkeypatch.setattr(plugin_probe, "LOAD_SECONDS", 1.5)
    local.write("class/slow.py", "import time\ntry: time.sleep(1000)\nexcept Exception: time.sleep(1000)")
    named = f"mine={local.folder / local.write('solver.py', 'solve = lambda puzzle: [chr(82)]')}"
    with puzzlemill.connect(database=local.database_url) as mill:
        batch = mill.submit(puzzlemill.parse(ONE_MOVE), plugins_from=local.folder / "class", plugins=named)
        batch.wait(jobs=1)
        runs = {run.solver: run for run in batch.runs()}
    assert runs["mine"].moves == ["R"]
    assert "class/slow.py:2: it is still loading after 1.5 s" in runs["slow"].error


def test_a_traceback_is_printed_on_lines_of_its_own(local):
    local.write("class/ann.py", "def solve(puzzle):\n    print('one\\ntwo')\n    1 / 0")
    summary = local.run("submit", "--board", ONE_MOVE, "--plugins-from", "class", code=1).stderr
    assert "\n    ann.py:3 in solve: 1 / 0\n" in summary
    assert re.search(r"\n +ann.py:3 in solve: 1 / 0\nOutput +one\n +two\n", local.run("show", 1).stdout)


def test_two_entrants_of_one_name_are_refused(local):
    local.write("class/ann.py", PLAIN)
    local.write("class/ann/solver.py", PLAIN)
    with pytest.raises(puzzlemill.UsageError, match="are both named ann"):
        plugin_probe.catalogue_with(plugin_probe.Addons(plugins_from=(str(local.folder / "class"),)))
