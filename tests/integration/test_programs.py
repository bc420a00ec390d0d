"""`--program`, with a real C program."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import puzzlemill
from puzzlemill.core.solving.limits import Limits
from puzzlemill.worker.process.supervisor import PluginChangedError
from tests.support.mill import EXAMPLES, ROOT, logged, signal_each
from tests.support.samples import ONE_MOVE
from tests.support.services import MissingService, until
from tests.support.supervised import bench_with

MB = 1 << 20
BREADTH_FIRST = """
import sys, puzzlemill
(puzzle,) = puzzlemill.load(sys.argv[1])
queue, paths = [puzzle.start], {puzzle.start: []}
for state in queue:
    if puzzle.is_goal(state):
        sys.exit(print(*paths[state]))
    for move in puzzle.legal_moves(state):
        if (after := puzzle.apply(state, move)) not in paths:
            paths[after] = [*paths[state], move]
            queue.append(after)
"""


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    if not shutil.which("cc"):
        raise MissingService("there is no C compiler")
    path = tmp_path_factory.mktemp("program") / "program"
    subprocess.run(["cc", "-w", "-o", path, ROOT / "tests/support/program.c"], check=True)
    return path


@pytest.fixture(autouse=True)
def here(tmp_path, compiled, monkeypatch):
    """The working folder has `program`, an empty file `ids`, and the folder for temporary files."""
    shutil.copy(compiled, tmp_path)
    (tmp_path / "ids").touch()
    (tmp_path / "temporary").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))


def result_of(command, **limits):
    with bench_with(programs=[f"mine={command}"]) as bench:
        return bench.results("mine", limits=Limits(**{"seconds": 60} | limits))[0]


def survivors():
    return [pid for pid in map(int, Path("ids").read_text().split()) if psutil.pid_exists(pid)]


def test_memory_and_cpu_are_those_of_the_program_whatever_ran_before():
    with bench_with(programs=["big=./program eat {seed} burn 0.6"]) as bench:
        large, small = bench.results(bench.spec("big", seed=300), bench.spec("big", seed=80))
    assert (large.status, large.moves, large.expanded, large.stopped_by) == ("solved", ["R"], 7, None)
    assert (large.peak_memory_bytes / MB, small.peak_memory_bytes / MB) == pytest.approx((300, 80), abs=5)
    assert small.cpu_seconds == pytest.approx(0.6, abs=0.1)
    assert 0.6 <= large.cpu_seconds <= large.solve_seconds + 0.02


@pytest.mark.parametrize("words", ["eat 300", "split eat 70 hang"])
def test_the_memory_limit_is_on_the_whole_tree(words):
    result = result_of(f"./program {words}", memory_bytes=100 * MB)
    assert (result.status, result.stopped_by, result.complete) == ("out_of_memory", "memory", False)
    assert result.peak_memory_bytes > 100 * MB


def test_the_cpu_clock_adds_up_the_tree_and_ignores_waiting():
    spent = result_of("./program split burn 0.25 hang", seconds=0.4, clock="cpu")
    assert (spent.status, spent.stopped_by) == ("timeout", "time")
    assert 0.39 <= spent.cpu_seconds < 0.6
    idle = result_of("sh -c 'sleep 0.5; echo R'", seconds=0.2, clock="cpu")
    assert (idle.status, idle.stopped_by) == ("solved", None)


@pytest.mark.parametrize(
    ("words", "status", "error"),
    [
        ("", "solved", None),
        ("hang", "timeout", None),
        ("say R hang", "solved", None),
        ("quit", "gave_up", None),
        ("flood", "error", "printed more than 32 MB"),
        ("crash", "error", "line 49998\nline 49999"),
        ("say D quit", "error", "move 1 (D) is illegal"),
    ],
)
def test_however_a_program_ends_it_leaves_nothing_behind(words, status, error):
    with bench_with(programs=[f"mine=./program escape ids {words}"]) as bench:
        (result,) = bench.results("mine", limits=Limits(seconds=4 if "hang" in words else 60))
        assert Path("ids").read_text()
        assert not survivors()
        assert not list(Path("temporary").glob("*/*"))
    assert result.status == status
    assert error in result.error if error else result.error is None
    assert not list(Path("temporary").iterdir())


def test_a_program_gets_its_placeholders_in_a_scratch_folder_and_no_shell():
    Path("tell.sh").write_text('ls >&2; cat "$1" - >&2; echo "$2 $3 $4" >&2; exit 3')
    with bench_with(programs=["mine=sh tell.sh {puzzle} s{seed} {time_limit} '$HOME;*'"]) as bench:
        (result,) = bench.results(bench.spec("mine", seed=12), limits=Limits(seconds=20))
    lead, _, told = result.error.partition("; its standard error ends: ")
    listing, *board, words = told.splitlines()
    assert (lead, listing, words) == ("the program exited with code 3", "puzzle.txt", "s12 20 $HOME;*")
    assert puzzlemill.parse("\n".join(board)) == puzzlemill.parse(ONE_MOVE) * 2


def test_a_programs_answer_is_read_in_the_terms_of_the_file_that_it_got():
    (puzzle,) = puzzlemill.load(EXAMPLES / "rushhour/market-day-6x6.csv")
    Path("solve.py").write_text(BREADTH_FIRST)
    with bench_with(programs=[f"mine={sys.executable} solve.py {{puzzle:rushhour-lines}}"]) as bench:
        assert list(bench.catalogue.resolve("mine")) == ["rushhour"]
        (result,) = bench.results(bench.spec("mine", puzzle))
    assert puzzlemill.verify(puzzle, puzzle.from_canonical(result.moves))


def test_the_named_files_are_in_the_version_but_not_their_place(tmp_path):
    def version(command):
        with bench_with(programs=[f"mine={command}"]) as bench:
            return bench.catalogue.resolve("mine")["tiles"].version

    shutil.copy("program", "moved")
    assert version("./program --table=ids") == (before := version("./moved --table=ids"))
    with bench_with(programs=["mine=./program --table=ids"]) as bench:
        assert bench.results("mine")[0].status == "solved"
        Path("ids").write_text("changed")
        with pytest.raises(PluginChangedError):
            bench.results("mine")
    assert version("./program --table=ids") != before


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("./program", "is not NAME='COMMAND'"),
        ("mine=program", "write ./program"),
        ("mine=./ids", "make it executable"),
        ("mine=./program < {puzzle}", "without a shell"),
        ("mine=./program {puzle}", "{puzle} is no placeholder"),
        ("mine=./program {puzzle:nope}", "there is no format 'nope'"),
        ("bfs=./program", "bfs is a built-in solver"),
    ],
)
def test_a_wrong_command_is_refused_with_advice(option, message):
    with pytest.raises(puzzlemill.UsageError, match=message), bench_with(programs=[option]):
        pass


def test_a_worker_runs_only_its_own_programs_and_takes_them_with_it_when_killed(cluster):
    known, unknown = ("--program", "known=./program escape ids hang"), ("--program", "unknown=./program")
    worker = cluster.worker(*known)
    cluster.detach("--board", ONE_MOVE, *unknown, *known)
    until(lambda: survivors() and logged(worker, "lacks version"))
    assert list(Path("temporary").glob("*/run-*"))
    assert cluster.count("status = 'queued' AND attempts = 0") == 1
    signal_each([psutil.Process(worker.pid), *psutil.Process(worker.pid).children()], signal.SIGKILL)
    until(lambda: not survivors() and not list(Path("temporary").glob("*/run-*")))


def test_memory_that_no_sample_has_seen_is_null_and_never_0(local):
    records = local.records("submit", "--board", ONE_MOVE, "--program", "tiny=true {seed}", "--restarts", 5, code=None)
    memory = [record["peak_memory_bytes"] for record in records]
    assert None in memory
    assert 0 not in memory
