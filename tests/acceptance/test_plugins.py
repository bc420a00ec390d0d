import pytest

import puzzlemill
from puzzlemill.puzzles.bloxorz.rules import Bloxorz, Button, Target
from tests.support.mill import EXAMPLES, logged
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until

PANCAKES, STACKS = ("--plugin", EXAMPLES / "pancakes.py"), EXAMPLES / "pancakes.txt"
SOKOBAN = ("--plugin", EXAMPLES / "sokoban_compiled.py")
ANSWERER = ("--program", "answerer=sh -c 'grep -q @ && echo uurrDu2l2drR'")
OWN = """
import puzzlemill
from models import MOVES

@puzzlemill.solver("mine", families="tiles")
def mine(puzzle, loud=False):
    print("thinking" if loud else "")
    return MOVES
"""


def test_the_example_solves_every_family_with_seeded_restarts(local):
    boards = [EXAMPLES / "rushhour/market-day-6x6.csv", EXAMPLES / "bloxorz", "--board", ONE_MOVE]
    arguments = (
        "solve",
        *boards,
        "--plugin",
        EXAMPLES / "my_solver.py",
        "--solver",
        "explorer:tries=1",
        "--restarts",
        2,
    )
    first, again = local.records(*arguments), local.records(*arguments)
    assert {record["status"] for record in first} == {"solved"}
    assert all(record["expanded"] > 0 and not record["optimal"] for record in first)
    assert [record["moves"] for record in first] == [record["moves"] for record in again]


def test_a_change_to_what_a_plugin_imports_gives_it_another_version(local):
    arguments = ("submit", "--board", ONE_MOVE, "--plugin", local.write("own/worker.py", OWN), "--solver", "mine")
    versions = []
    for moves in ("R", "R", "L R R"):
        local.write("own/models.py", f"MOVES = {moves!r}")
        (record,) = local.records(*arguments)
        assert (record["moves"], record["reused"], record["seed"]) == (moves.split(), False, None)
        versions.append(record["solver_version"])
    assert versions[0] == versions[1] != versions[2]
    assert "solver: thinking" in local.run(*arguments[:-1], "mine:loud=true").stderr


def test_an_installed_plugin_is_found_and_a_broken_one_only_noted(local):
    local.write("site/course.py", OWN.replace("from models import MOVES", "MOVES = ['R']"))
    local.write("site/course-1.dist-info/METADATA", "Name: course\nVersion: 1\n")
    local.write("site/course-1.dist-info/entry_points.txt", "[puzzlemill.plugins]\nmine = course:mine\nbad = gone:x\n")
    local.environment["PYTHONPATH"] = str(local.folder / "site")
    done = local.run("solve", "--board", ONE_MOVE, "--solver", "mine")
    assert "solved" in done.stdout
    assert "gone:x is left out" in done.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import puzzlemill\n1 / 0", "own.py:2: ZeroDivisionError"),
        ("x = 1", "no function here has @puzzlemill.solver()"),
        ("import puzzlemill\n@puzzlemill.solver()\ndef bfs(puzzle): pass", "bfs is a built-in solver"),
        ("import os\nos._exit(9)", "exited with code 9"),
    ],
)
def test_a_file_that_is_no_plugin_is_refused(local, code, message):
    assert message in local.run("solvers", "--plugin", local.write("own.py", code), code=2).stderr


def test_a_wrong_answer_is_an_error_with_the_first_illegal_move(local):
    done = local.run("submit", *WITH_PLUGINS, "--solver", "rogue:fault=illegal", code=1)
    assert "move 3 (U) is illegal: the blank would leave the board" in done.stderr
    assert [(record["status"], record["moves"]) for record in local.records("history")] == [("error", None)]


@pytest.mark.parametrize("then", ["sleep", "hang", "crash", "raise"])
def test_a_stopped_plugin_keeps_its_best_answer(local, then):
    (record,) = local.records("submit", *WITH_PLUGINS, "--solver", f"improver:then={then}", "--time-limit", "1s")
    assert (record["status"], record["length"], local.count("complete")) == ("solved", 3, 0)


def test_a_worker_claims_only_the_runs_that_it_can_do(cluster):
    plain = cluster.worker()
    batch = cluster.detach(*WITH_PLUGINS, "--solver", "sleeper", "--solver", "bfs", "--restarts", 3)
    until(lambda: cluster.count("status = 'solved'") and logged(plain, "lacks version"))
    assert cluster.count("status = 'queued' AND attempts = 0") == 3
    equipped = cluster.worker(*PLUGINS)
    doers = {record["solver"]: record["worker"] for record in cluster.records("wait", batch)}
    assert doers == {"bfs": plain.name, "sleeper": equipped.name}


def test_wait_names_the_plugin_that_it_lacks(local):
    batch = local.detach(*WITH_PLUGINS, "--solver", "sleeper")
    assert "with --plugin" in local.run("wait", batch, code=2).stderr
    assert [record["attempts"] for record in local.records("wait", batch, *PLUGINS)] == [1]


@pytest.mark.parametrize(
    ("after_button", "outcome"),
    [
        ([[(0, 6), (0, 4)], [(0, 5), (0, 6)], [(0, 7), (0, 7)]], ["R", "1R", "R"]),
        ([[(0, 5), (0, 6)]], "move 1 (to [(0, 1), (0, 2)]) is illegal: it splits the block"),
        ([[(0, 4), (0, 6)], [(0, 3), (0, 6)]], "move 2 (to [(0, 3), (0, 6)]) is illegal: a cube has no tile"),
    ],
)
def test_a_bloxorz_solver_may_answer_with_a_path(after_button, outcome):
    floor = {(0, col): 2 for col in (0, 1, 2, 4, 5, 6)} | {(0, 7): 3}
    stage = Bloxorz.build(floor, ((0, 0), (0, 0)), {(0, 1): Button(3, (Target((0, 4)), Target((0, 6))))})
    path = [[(0, 0), (0, 0)], [(0, 1), (0, 2)], *after_button]
    result = puzzlemill.solve(stage, puzzlemill.solver("path")(lambda puzzle: path))
    assert result.moves == outcome or outcome in result.error


def test_own_family_is_solved_on_a_worker_and_listed_without_its_plugin(cluster):
    cluster.worker(*PANCAKES, *SOKOBAN, *ANSWERER)
    specs = ["bfs", "astar:heuristic=gap", "beam:heuristic=gap"]
    records = cluster.records("submit", STACKS, *PANCAKES, *(f"--solver={spec}" for spec in specs))
    assert len(records) == 6
    for record in records:
        proved = record["solver"] == "bfs"
        assert (record["status"], record["length"]) == ("solved", {1: 5, 2: 7}[record["index"]])
        assert (record["optimal"], record["lower_bound"]) == (proved, record["length"] if proved else None)
    assert {tuple(record["moves"]) for record in cluster.records("history")} == {tuple(r["moves"]) for r in records}
    assert sorted(record["length"] for record in cluster.records("best")) == [5, 7]
    assert sum(row["runs"] for row in cluster.records("stats")) == 6
    assert "pancakes, 1x5" in cluster.run("show", records[0]["run"]).stdout
    assert "3 1 5 2 4" in cluster.run("show", records[0]["run"], *PANCAKES).stdout
    solvers = ("--solver", "astar:heuristic=fast-pushes", "--solver", "answerer")
    level = cluster.write("level.txt", (EXAMPLES / "sokoban.txt").read_text().split("\n\n")[1])
    records = cluster.records("submit", level, *SOKOBAN, *ANSWERER, *solvers)
    assert [(record["status"], record["length"]) for record in records] == [("solved", 12)] * 2


def test_a_heuristic_that_hangs_is_killed_and_leaves_no_bound(local):
    code = (
        "import itertools, time, puzzlemill\ncalls = itertools.count()\n@puzzlemill.heuristic()\n"
        "def slow(puzzle, state):\n    time.sleep(0.03 if next(calls) < 12 else 1000)\n    return 5"
    )
    options = "--plugin", local.write("slow.py", code), "--solver", "ida:heuristic=slow", "--time-limit", "500ms"
    (record,) = local.records("solve", "--board", "8 6 7 2 5 4 3 0 1", *options, code=None)
    assert (record["status"], record["lower_bound"]) == ("timeout", None)


def test_an_installed_family_needs_no_option(local):
    local.write("site/flips.py", (EXAMPLES / "pancakes.py").read_text())
    local.write("site/flips-1.dist-info/METADATA", "Name: flips\nVersion: 1\n")
    local.write("site/flips-1.dist-info/entry_points.txt", "[puzzlemill.plugins]\nflips = flips\n")
    local.environment["PYTHONPATH"] = str(local.folder / "site")
    assert [record["length"] for record in local.records("solve", STACKS, "--solver", "ida:heuristic=gap")] == [5, 7]
