"""A user's program, written against the release e0486de. Every later release must pass it as it stands.

Run it in an empty folder, with the Python that Puzzlemill is installed in. It writes its files and database there.
"""

import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import puzzlemill

COMMAND = Path(sys.executable).with_name("puzzlemill")
EXAMPLES = Path(__file__).resolve().with_name("examples")
EASY, UNSOLVABLE = "1 2 3/4 5 6/0 7 8", "2 1 3/4 5 6/7 8 0"
HARD = "14 13 15 7/11 12 9 5/6 0 2 1/4 8 3 10"

# Each record's fields in the order of its CSV columns. A later release may add fields after them.
COUNTS = "queued running solved unsolvable timeout out_of_memory gave_up cancelled error"
RUN = """batch:int run:int source:str index:int name:str family:str size:str goal:str solver:str params:dict spec:str
    solver_version:str seed:int status:str length:int optimal:bool lower_bound:int moves:list expanded:int generated:int
    solve_seconds:float cpu_seconds:float peak_memory_bytes:int worker:str attempts:int reused:bool version:str
    submitted_at:str finished_at:str error:str details:dict"""
STATUS = f"batch name state queue priority puzzles runs done submitted_at finished_at {COUNTS}"
BEST = "source index name family size goal status length lower_bound proved run batch solver seed worker finished_at"
STATS = f"""runs {COUNTS} optimal median_seconds p90_seconds median_expanded p90_expanded peak_memory_bytes mean_length
    mean_gap at_best"""
COMPARISON = (
    "a b puzzles only_a only_b wins losses ties both_solved timed a_faster b_faster speedup caveats differences"
)
DIFFERENCE = "source index name winner a_status b_status a_length b_length a_seconds b_seconds"
PREVIEW = "source index name family format size goal runs warnings"
SOLVER = "name family summary optimal randomised version plugin parameters"
WORKER = "name host processor version slots queues plugins started_at busy batches runs runs_per_second"
GRADE = "student solution notation source index name status length legal_moves line problem"
VIEW = """run batch batch_name source source_index name puzzle family size goal solver params spec solver_version seed
    status length optimal lower_bound expanded generated solve_seconds cpu_seconds peak_memory_bytes worker host
    processor version attempts reused original submitted_at finished_at error"""

FILTERS = "--batch --family --solver --status --source --since --format"
READING = "--family --input-format --size --red --goal --split --format"
LIMITS = "--time-limit --memory-limit --budget --jobs --plugin"
SOLVING = f"--board --solver --restarts --seed --repeat --target {LIMITS} {READING}"
FLAGS = {
    "submit": f"{SOLVING} --name --priority --queue --rerun --detach --dry-run",
    "solve": f"{SOLVING} --explain",
    "retry": f"{LIMITS} --priority --queue --detach --format",
    "wait": "--jobs --plugin --format",
    "status": "--limit --format",
    "history": f"{FILTERS} --sort --limit",
    "best": f"{FILTERS} --limit",
    "stats": f"{FILTERS} --by",
    "compare": f"{FILTERS} --limit",
    "show": "--as --play --speed --explain --output --force --format",
    "verify": f"{READING} --index",
    "export": "--as --force",
    "generate": "--count --seed --size --density --min-moves --output --force",
    "report": "--output --force --plots --plot-format --scatter",
    "serve": "--host --port --token --allow-host --queue --jobs --plugin",
    "solvers": "--family --plugin --format",
    "worker": "--concurrency --autoscale --queue --plugin --log-format",
    "workers": "--check --format",
    "db prune": "--batch --older-than --dry-run --yes",
    "tables list": "--format",
    "tables build": "small large",
    "tables clear": "--help",
}
PLUGIN = """import puzzlemill

@puzzlemill.solver("detour", families="tiles", randomised=True)
def detour(puzzle, run, loops=1):
    run.expanded += 5
    yield ["U", "D"] * (loops + 1) + ["R", "R"]
    yield ["U", "D"] * loops + ["R", "R"]
"""


def run(*arguments, code=0, stdin=None):
    done = subprocess.run([COMMAND, *map(str, arguments)], input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == code, (arguments, done.returncode, done.stderr)
    return done.stdout


def records(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl", **options).splitlines()]


def table(fields, *arguments):
    """The rows of a command's CSV, whose first columns must be these fields."""
    rows = csv.DictReader(run(*arguments, "--format", "csv").splitlines())
    expected = [field.partition(":")[0] for field in fields.split()]
    assert rows.fieldnames[: len(expected)] == expected, (arguments, rows.fieldnames)
    return list(rows)


def holds(record, **expected):
    assert {name: record[name] for name in expected} == expected, record


@contextmanager
def raises(kind):
    try:
        yield
    except kind:
        return
    raise AssertionError(f"no {kind.__name__}")


def check_flags():
    assert puzzlemill.__version__ in run("--version")
    for command, flags in FLAGS.items():
        missing = set(flags.split()) - set(re.findall(r"[\w-]+", run(*command.split(), "--help")))
        assert not missing, (command, missing)


def check_batches():
    """Makes the batches 1 to 5, which the later checks read."""
    solvers = ("--solver", "bfs", "--solver", "astar:weight=2")
    first = records("submit", EXAMPLES / "rushhour", EXAMPLES / "bloxorz", *solvers, "--name", "first", "--jobs", 1)
    assert [record["length"] for record in first if record["solver"] == "bfs"] == [11, 10, 17, 18, 21, 40, 28]
    for record in first:
        for name, kind in (field.split(":") for field in RUN.split()):
            assert record[name] is None or type(record[name]).__name__ == kind, (name, record[name])
        assert datetime.fromisoformat(record["finished_at"]).utcoffset() == timedelta(0)
    holds(first[0], batch=1, run=1, index=1, family="rushhour", size="6x6", goal="exit right", spec="bfs", seed=None)
    holds(first[0], status="solved", optimal=True, lower_bound=11, attempts=1, reused=False, error=None)
    assert (first[1]["spec"], first[1]["params"]["weight"]) == ("astar:weight=2.0", 2)

    (again,) = table(RUN, "submit", EXAMPLES / "rushhour" / "market-day-6x6.csv", "--solver", "bfs")
    holds(again, batch="2", name="", reused="true", optimal="true", length="21", moves=" ".join(first[8]["moves"]))

    Path("detour.py").write_text(PLUGIN)
    plugin = ("--board", EASY, "--plugin", "detour.py", "--solver", "detour:loops=2", "--restarts", 2, "--seed", 7)
    assert run("submit", *plugin, "--detach", "--priority", 3) == "3\n"
    holds(records("status", "last")[0], batch=3, state="queued", priority=3, runs=2, queued=2, finished_at=None)
    for seed, record in zip((7, 8), records("wait", 3, "--plugin", "detour.py", "--jobs", 1), strict=True):
        holds(record, seed=seed, length=6, optimal=False, expanded=5, params={"loops": 2}, spec="detour:loops=2")

    assert run("submit", "--board", EASY, "--solver", "bfs", "--detach") == "4\n"
    run("cancel", 4)
    holds(records("wait", 4, code=1)[0], status="cancelled", moves=None)
    (retried,) = json.loads(run("retry", 4, "--time-limit", "5s", "--format", "json"))
    holds(retried, batch=5, status="solved", moves=["R", "R"], goal="blank-last")


def check_exit_codes():
    boards = f"{UNSOLVABLE}\n{HARD}\n"
    unsolvable, stopped = records("solve", "-", "--solver", "bfs", "--memory-limit", "5MB", stdin=boards, code=1)
    holds(unsolvable, batch=None, run=None, status="unsolvable", length=None)
    holds(stopped, status="out_of_memory", moves=None)
    run("solve", "--board", EASY, "--solver", "no-such-solver", code=2)
    run("submit", "--no-such-flag", code=2)
    run("--database", "sqlite:///other.db", "--lease", 5, "show", 1, code=2)
    run("workers", "--check", code=1)


def check_listings():
    newest = table(RUN, "history", "--family", "rushhour", "--solver", "bfs", "--status", "solved", "--since", "1h")
    assert [row["run"] for row in newest] == ["15", "9", "7", "5", "3", "1"]
    holds(records("history", "--source", "*/stages.txt", "--sort", "length", "--limit", 1)[0], name="TESTCASE2")
    holds(table(STATUS, "status")[-1], batch="1", name="first", state="finished", puzzles="7", done="14", solved="14")
    holds(table(BEST, "best", "--family", "tiles")[0], status="solved", length="2", proved="true", batch="5")
    (stats,) = table(f"solver family {STATS}", "stats", "--by", "solver", "--by", "family", "--batch", 3)
    holds(stats, solver="detour:loops=2", family="tiles", runs="2", mean_length="6.0", mean_gap="2.0", at_best="0")
    (comparison,) = records("compare", "bfs", "detour")
    assert set(COMPARISON.split()) <= set(comparison)
    holds(comparison, puzzles=1, only_a=7, only_b=0, wins=1, losses=0, ties=0, both_solved=1)
    holds(table(DIFFERENCE, "compare", 5, 3)[0], a_length="2", b_length="6")
    holds(table(PREVIEW, "submit", EXAMPLES / "tiles", "--dry-run")[0], name="warm-up", format="tile-lines", runs="1")
    names = {row["name"] for row in table(SOLVER, "solvers")}
    assert names >= {"auto", "bfs", "dfs", "astar", "ida", "beam", "cut", "shorten", "plan"}, names
    table(WORKER, "workers")
    with closing(sqlite3.connect("runs.db")) as database:
        database.row_factory = sqlite3.Row
        (row,) = database.execute("SELECT * FROM results WHERE batch = 2")
    assert row.keys()[: len(VIEW.split())] == VIEW.split()
    holds(row, run=15, original=9, reused=1, source_index=1, spec="bfs", params="{}", length=21, optimal=1)


def check_files():
    assert "explanation" in records("show", 19, "--explain")[0]
    assert run("show", 19, "--as", "moves").split() == ["R", "R"]
    assert run("show", 9, "--as", "course-csv").startswith("car,move\n")
    assert len(json.loads(run("show", 11, "--as", "path").replace("(", "[").replace(")", "]"))) > 40
    run("show", 19, "--as", "gif", "-o", "replay.gif")
    assert Path("replay.gif").read_bytes().startswith(b"GIF8")
    run("show", 19, "--as", "svg", "-o", "replay.gif", code=2)
    run("export", 1, "answers")
    grades = records("verify", EXAMPLES, "answers")
    assert set(GRADE.split()) <= set(grades[0])
    assert sorted(grade["status"] for grade in grades) == ["correct"] * 7 + ["missing"] * 3
    Path("easy.txt").write_text(EASY)
    holds(records("verify", "easy.txt", "-", stdin="R D", code=1)[0], status="wrong", legal_moves=1)
    run("generate", "tiles", "--size", "2x3", "--count", 3, "--seed", 1, "-o", "made.txt")
    assert [puzzle.size for puzzle in puzzlemill.load("made.txt")] == [(2, 3)] * 3
    run("report", 1, "-o", "report.html", "--plots", "plots", "--plot-format", "svg")
    assert "market-day-6x6.csv" in Path("report.html").read_text()
    assert {"cactus.svg", "scatter.svg"} <= {path.name for path in Path("plots").iterdir()}
    run("db", "upgrade")
    run("db", "prune", "--batch", 4, "--yes")
    run("status", 4, code=2)


def check_routes():
    token = "a-token-of-enough-letters"

    def request(method, path, signed=True, **form):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            signature = {"Authorization": f"Bearer {token}"} if signed else {}
            connection.request(method, path, urlencode(form), headers | signature)
            return connection.getresponse().status

    pages = """/batches /batches?before=3 /batches/1?page=1 /batches/1/progress /batches/1/report.html
        /batches/1/plots/cactus.png /batches/1/plots/scatter.svg?x=bfs&y=astar:weight=2.0 /runs/1 /workers /solve?side=4
        /runs?batch=1&family=rushhour&solver=bfs&status=solved&source=*.csv&sort=length&since=1h&page=1"""
    command = [COMMAND, "serve", "--port", "0", "--jobs", "1", "--token", token]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line)))
            for path in pages.split():
                assert request("GET", path) == 200, path
            assert request("GET", "/") in (302, 303)
            assert request("GET", "/runs/999") == 404
            assert request("GET", "/runs/1", signed=False) == request("GET", "/sign-in", signed=False) == 401
            assert request("GET", "/health", signed=False) == 200
            assert request("POST", "/sign-in", signed=False, token=token) == 303
            assert request("POST", "/solve", text=EASY, solver="bfs", time_limit=5, goal="blank-last") == 303
            assert request("POST", "/solve", text="1 1/2 0", solver="bfs") == 400
            assert request("POST", "/batches/6/cancel") == request("POST", "/sign-out") == 303
        finally:
            server.terminate()
    assert server.returncode == 0


def check_loading():
    options = {"family": "tiles", "input_format": "tile-lines", "size": (3, 3), "red": None, "split": None}
    (tiles,) = puzzlemill.load(path=Path("easy.txt"), goal="blank-last", **options)
    assert (tiles.family, tiles.size, tiles.rows, tiles.cols) == ("tiles", (3, 3), 3, 3)
    assert tiles.start == (1, 2, 3, 4, 5, 6, 0, 7, 8)
    assert sorted(tiles.legal_moves(tiles.start)) == ["R", "U"]
    assert tiles.apply(tiles.apply(tiles.start, "R"), "R") == tiles.goal
    assert tiles.is_goal(tiles.goal)
    assert list(tiles.rows_of(tiles.start)[2]) == [0, 7, 8]
    assert "7 8" in tiles.sketch(tiles.start)
    with raises(puzzlemill.IllegalMoveError):
        tiles.apply(tiles.start, "D")

    (cars,) = puzzlemill.load(str(EXAMPLES / "rushhour" / "market-day-6x6.csv"), red="X")
    name, red = next(iter(cars.cars_in(cars.start).items()))
    assert (name, red.row, red.length, red.horizontal, cars.exit, len(cars.walls)) == ("X", 2, 2, True, "right", 0)
    stage, _ = puzzlemill.load(EXAMPLES / "bloxorz", split="upright")
    assert (stage.start.first, stage.start.second) == tuple(stage.cubes)
    assert stage.tile_at(stage.start, stage.start.first) == stage.tiles[stage.start.first]
    assert all(button.kind and button.targets for button in stage.buttons.values())

    Path("bad6x6.csv").write_text("car,orientation,col,row,length\nX,H,2,3,2\nK,V,3,2,3\n")
    refusal = None
    try:
        puzzlemill.load("bad6x6.csv")
    except puzzlemill.InputError as error:
        refusal = (error.path, error.line, "overlaps" in error.cause)
    assert refusal == ("bad6x6.csv", 3, True)
    for kind in (puzzlemill.InputError, puzzlemill.UsageError, puzzlemill.IllegalMoveError):
        assert issubclass(kind, puzzlemill.PuzzlemillError)


def check_solving():
    @puzzlemill.solver(name="mine", families=["tiles"], randomised=True)
    def mine(puzzle: puzzlemill.Puzzle, run: puzzlemill.Run, move="R"):
        assert (run.seed, 0 < run.seconds_left <= 5, run.random.choice([move])) == (3, True, move)
        run.generated += 2
        return [move, move]

    @puzzlemill.solver()
    def quitter(puzzle):
        return None

    (puzzle,) = puzzlemill.load("easy.txt")
    result = puzzlemill.solve(puzzle=puzzle, solver="bfs", seed=0, time_limit=None, memory_limit=100 << 20)
    assert isinstance(result, puzzlemill.Result)
    assert result.status is puzzlemill.Status.SOLVED
    assert (result.moves, result.length, result.lower_bound, result.optimal) == (["R", "R"], 2, 2, True)
    assert (result.complete, result.error, type(result.details)) == (True, None, dict)
    assert min(result.expanded, result.generated, result.solve_seconds, result.peak_memory_bytes) > 0
    assert result.cpu_seconds >= 0
    assert puzzlemill.Result(status=puzzlemill.Status("gave_up")).length is None
    assert [puzzlemill.Status[name.upper()] for name in COUNTS.split()] == COUNTS.split()
    assert puzzlemill.solve(puzzle).length == 2
    own = puzzlemill.solve(puzzle, mine, seed=3, time_limit=5)
    assert (own.status, own.length, own.optimal, own.generated) == ("solved", 2, False, 2), own
    assert puzzlemill.solve(puzzle, quitter).status == "gave_up"
    with raises(puzzlemill.UsageError):
        puzzlemill.solve(puzzle, "no-such-solver")

    right, wrong = puzzlemill.verify(puzzle, iter(result.moves)), puzzlemill.verify(puzzle=puzzle, moves=["R", "D"])
    assert isinstance(right, puzzlemill.Verdict)
    assert (bool(right), right.length, right.state, right.problem) == (True, 2, puzzle.goal, None)
    assert (bool(wrong), wrong.length, "move 2" in wrong.problem) == (False, 1, True)


if __name__ == "__main__":
    os.environ.update(PUZZLEMILL_DATABASE_URL="sqlite:///runs.db", PUZZLEMILL_BROKER_URL="")
    check_flags()
    check_batches()
    check_exit_codes()
    check_listings()
    check_files()
    check_routes()
    check_loading()
    check_solving()
