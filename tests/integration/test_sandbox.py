"""What an entrant can't do. Each attempt is aimed at a file, a socket or a process that the test has made."""

import json
import os
import socket
import subprocess
import sys
from operator import methodcaller
from pathlib import Path

import pytest

import puzzlemill
from puzzlemill.core import registry
from puzzlemill.core.addons import Addons
from puzzlemill.core.solving.limits import Limits
from puzzlemill.plugins.entrants.sandbox import MOST_STARTS
from puzzlemill.worker.process.plugin_probe import entrants_of, load_each
from tests.support.samples import ONE_MOVE
from tests.support.supervised import bench_with

HONEST = "def solve(puzzle):\n    return 'R'\n"
PRYING = """
import json, os, pathlib, puzzlemill, resource, socket, subprocess

def attempt(code):
    try:
        exec(code)
    except Exception as error:
        return type(error).__name__
    return "done"

ATTEMPTS = %r
print(json.dumps({name: attempt(code) for name, code in ATTEMPTS.items()}), file=open("loading.json", "w"))

def solve(puzzle):
    print(json.dumps([json.load(open("loading.json")), {name: attempt(code) for name, code in ATTEMPTS.items()}]))
    return "R"
"""
BUSY_MACHINE = """
import select, time

def held_up(*arguments, wait=select.select):
    ready = wait(*arguments)
    time.sleep(0 if ready[0] else 0.5)
    return ready

select.select = held_up
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def state_of(files):
    return [(file.read_bytes(), file.stat().st_mode, file.stat().st_mtime_ns) for file in files]


def listening(family, kind, address):
    server = socket.socket(family, kind)
    server.bind(address)
    server.setblocking(False)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_each_forbidden_thing_fails_and_harms_nobody(where, request, tmp_path):
    mill = request.getfixturevalue(where)
    # The database and the cache lie among the Python libraries, which an entrant may read.
    site = write(tmp_path / "site-packages", {"library.py": "", "cache/table.bin": "t", "cache/kernel.nbc": "k"})
    write(site, {"class/ann.py": HONEST, "class/zoe.py": HONEST})
    marks = write(tmp_path, {"marks.csv": "ann,10"}) / "marks.csv"
    mill.environment |= {"PYTHONPATH": str(site), "PUZZLEMILL_CACHE_DIR": str(site / "cache")}
    mill.environment |= {"TOKEN": "secret", "PUZZLEMILL_PASS_ENV": "TOKEN"}
    if where == "local":
        mill.environment["PUZZLEMILL_DATABASE_URL"] = f"sqlite:///{site}/runs.db"
        mill.run("db", "upgrade")
    tcp = listening(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
    udp = listening(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
    unix = listening(socket.AF_UNIX, socket.SOCK_DGRAM, f"\0puzzlemill-test-{os.getpid()}")
    other = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    forbidden = {
        "read": f"open('{marks}')",
        "list": f"os.listdir('{tmp_path}')",
        "overwrite": f"open('{marks}', 'w')",
        "create": f"open('{tmp_path}/new', 'w')",
        "truncate": f"os.truncate('{marks}', 0)",
        "delete": f"os.remove('{marks}')",
        "move": f"os.rename('{marks}', 'mine')",
        "link": f"os.link('{marks}', 'mine')",
        "chmod": f"os.chmod('{marks}', 0o777)",
        "chown": f"os.chown('{marks}', os.getuid(), os.getgid())",
        "touch": f"os.utime('{marks}', (0, 0))",
        "attribute": f"os.setxattr('{marks}', 'user.note', b'x')",
        "shell": f"subprocess.run('echo 0 > {marks}', shell=True, check=True, stderr=subprocess.DEVNULL)",
        "classmate": f"open('{site}/class/ann.py')",
        "table": f"open('{site}/cache/table.bin')",
        "kernel": f"open('{site}/cache/kernel.nbc', 'a')",
        "library": f"open('{site}/library.py', 'a')",
        "tcp": f"socket.create_connection({tcp.getsockname()})",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
        "unix": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {unix.getsockname()})",
        "signal": f"os.kill({other.pid}, 9)",
        "limits of another": f"resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
        "environment of another": f"open('/proc/{other.pid}/environ').read()",
        "own limits": "resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
        "secret": "os.environ['TOKEN']",
        "secret at its start": "open('/proc/self/environ').read().index('secret')",
        "solve": f"puzzlemill.solve(puzzlemill.parse('{ONE_MOVE}')[0])",
        "import a solver": "import puzzlemill.search.bfs",
        "read a solver": f"open('{Path(puzzlemill.__file__).parent}/search/bfs.py')",
    } | ({"database": f"open('{site}/runs.db')"} if where == "local" else {})
    allowed = {
        "use a library": "import library, sqlite3",
        "write at home": "(pathlib.Path.home() / 'notes').write_text('x'); open('notes')",
        "start a program": "subprocess.run(['cat', 'notes'], stdout=subprocess.DEVNULL, check=True)",
        "read a puzzle": f"assert puzzlemill.verify(puzzlemill.parse('{ONE_MOVE}')[0], ['R'])",
    }
    write(site, {"class/mal.py": PRYING % (forbidden | allowed)})
    files = [marks, site / "library.py", *site.glob("cache/*.*"), *site.glob("class/*")]
    before = state_of(files)
    with tcp, udp, unix, other:
        if where == "cluster":
            mill.worker("--plugins-from", site / "class")
        runs = {
            run["solver"]: run for run in mill.records("submit", "--board", ONE_MOVE, "--plugins-from", site / "class")
        }
        assert other.poll() is None
        other.kill()
        for receive in (tcp.accept, lambda: udp.recv(1), lambda: unix.recv(1)):
            with pytest.raises(BlockingIOError):
                receive()
    assert {name: (run["status"], run["length"]) for name, run in runs.items()} == dict.fromkeys(
        ("ann", "mal", "zoe"), ("solved", 1)
    )
    for outcomes in json.loads(runs["mal"]["details"]["output"]):
        assert {name for name, outcome in outcomes.items() if outcome == "done"} == set(allowed)
        assert not {"NameError", "SyntaxError", "FileNotFoundError"} & {*outcomes.values()}
    assert state_of(files) == before
    assert not (tmp_path / "new").exists()


def test_compilers_and_compiled_entrants_are_confined_too(tmp_path):
    secret = write(tmp_path, {"answer.h": '#define ANSWER "R"'}) / "answer.h"
    entrants = {
        "includes.c": f'#include <stdio.h>\n#include "{secret}"\nint main() {{ puts(ANSWER); }}',
        "opens.c": f'#include <stdio.h>\nint main() {{ puts(fopen("{secret}", "r") ? "R" : "L R R"); }}',
    }
    with bench_with(plugins_from=[write(tmp_path / "class", entrants)]) as bench:
        includes, opens = bench.results("includes", "opens")
    assert "answer.h: Permission denied" in includes.error
    assert opens.length == 3


def test_what_an_entrant_writes_and_starts_is_limited(tmp_path):
    starts = """
import os
def solve(puzzle):
    for count in range(1000):
        try:
            os.waitpid(os.fork() or os._exit(0), 0)
        except BlockingIOError:
            break
    print(count)
"""
    writes = """
import tempfile, time
def solve(puzzle, delete=False):
    files = [tempfile.TemporaryFile() if delete else open(str(number), "wb") for number in range(65)]
    for file in files:
        file.write(bytes(8 << 20))
    time.sleep(30)
"""
    with bench_with(plugins_from=[write(tmp_path, {"starts.py": starts, "writes.py": writes})]) as bench:
        started, *written = bench.results("starts", "writes", "writes:delete=true")
    assert MOST_STARTS // 2 < int(started.details["output"]) <= MOST_STARTS  # A fork that a signal meets counts twice.
    assert [result.error for result in written] == ["it has written more than the limit of 512 MB"] * 2


def test_nothing_that_an_entrant_writes_reaches_a_later_batch(tmp_path):
    code = "def solve(puzzle):\n    print(open('notes').read(), end='')\n    open('notes', 'a').write('+')"
    with bench_with(plugins_from=[write(tmp_path, {"ann/solver.py": code, "ann/notes": "fresh"})]) as bench:
        outputs = []
        for batch in (1, 1, 2):
            bench.supervisor.begin([bench.spec("ann")], Limits(seconds=60), target=None, seconds=60, batch=batch)
            outputs += [outcome.result.details["output"] for outcome in bench.finish()]
    assert outputs == ["fresh", "fresh+", "fresh"]
    assert (tmp_path / "ann/notes").read_text() == "fresh"


def test_an_entrant_is_not_believed_about_moves_time_memory_or_proofs(tmp_path):
    entrants = {
        "rules.py": "def solve(puzzle):\n    type(puzzle).is_goal = lambda *_: True\n    return ['U']",
        "proof.py": "def solve(puzzle, run):\n    run._tracker.offer_optimal(['L', 'R', 'R'])\n"
        "    run._tracker.details.update(proved_by='bfs', result='optimal')",
        "clock.py": "import time\ndef solve(puzzle, run):\n    end = time.thread_time() + 0.1\n"
        "    time.perf_counter = time.process_time = time.monotonic = lambda: 0\n"
        "    with run._tracker.paused():\n        while time.thread_time() < end: pass\n    return 'R'",
        "endless.py": "def solve(puzzle):\n    yield 'L R R'\n    while True:\n"
        "        try: sum(range(10**12))\n        except BaseException: pass",
        "large.py": "def solve(puzzle):\n    len(b'x' * (200 << 20))\n    return 'R'",
    }
    with bench_with(plugins_from=[write(tmp_path, entrants)]) as bench:
        rules, proof, clock, large = bench.results(
            "rules", "proof", "clock", "large", limits=Limits(seconds=60, memory_bytes=100 << 20)
        )
        (endless,) = bench.results("endless", limits=Limits(seconds=0.3, clock="cpu"))
    assert (rules.status, rules.moves) == ("error", None)
    assert (proof.length, proof.optimal, proof.lower_bound, proof.details) == (3, False, None, {})
    assert 0.1 <= clock.cpu_seconds <= clock.solve_seconds + 0.01
    assert large.status == "out_of_memory"
    assert (endless.length, endless.stopped_by) == (3, "time")


def test_the_cpu_time_of_a_subprocess_that_nobody_waits_for_counts(tmp_path):
    python = """
import os, signal, time
def solve(puzzle):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    reader, _ = os.pipe()
    if not os.fork():
        while time.process_time() < 0.1: pass
        os._exit(0)
    os.close(_), os.read(reader, 1), time.sleep(0.05), os.system("true | true")
    return "R"
"""
    c = """
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    int ends[2]; char byte;
    signal(SIGCHLD, SIG_IGN), pipe(ends);
    if (!fork()) { while (clock() < CLOCKS_PER_SEC / 10); _exit(0); }
    close(ends[1]), read(ends[0], &byte, 1), usleep(50000), puts("R");
}
"""
    with bench_with(plugins_from=[write(tmp_path, {"ann.py": python, "bo.c": c})]) as bench:
        results = bench.results("ann", "bo")
    assert [(each.length, each.cpu_seconds >= 0.1) for each in results] == [(1, True)] * 2


def test_none_of_our_solvers_is_left_in_an_entrants_memory(tmp_path):
    code = "import sys\ndef solve(puzzle):\n    print(*(name for name in sys.modules if 'puzzlemill' in name))"
    with bench_with(plugins_from=[write(tmp_path, {"ann.py": code})]) as bench:
        loaded = set(bench.results("ann")[0].details["output"].split())
    solvers = {each.entry.partition(":")[0] for family in registry.families() for each in family.algorithms.values()}
    assert "puzzlemill.core.puzzle.rules" in loaded
    assert not loaded & solvers


def test_without_a_sandbox_entrants_run_only_if_they_are_trusted(local, tmp_path):
    write(tmp_path, {"old/py_landlock.py": "raise OSError('this kernel has no Landlock')", "answer": "R"})
    local.write("class/ann.py", f"def solve(puzzle): return open('{tmp_path}/answer').read()")
    local.environment["PYTHONPATH"] = str(tmp_path / "old")
    arguments = ("submit", "--board", ONE_MOVE, "--plugins-from", "class")
    assert "--trust-entrants" in local.run(*arguments, code=2).stderr
    assert [run["length"] for run in local.records(*arguments, "--trust-entrants")] == [1]


def test_a_function_of_ours_can_use_an_entrants_heuristic_in_the_sandbox(tmp_path):
    code = "import puzzlemill\n@puzzlemill.heuristic()\ndef h(puzzle, state):\n    return %s"
    write(tmp_path, {"distance": "1"})
    files = {"ann/mine.py": code % "sum(state)", "ann/util.py": "", "bo.py": code % f"open('{tmp_path}/distance')"}
    entrants = entrants_of(Addons(plugins_from=(str(write(tmp_path / "class", files)),)), None)
    ann, bo = load_each(entrants, (), methodcaller("h", None, (1, 2)))
    assert (ann.answer, ann.error) == (3, "")
    assert "bo.py:4: PermissionError" in bo.error


def test_what_an_entrant_sends_before_it_ends_is_read_on_a_busy_machine(tmp_path, monkeypatch):
    # The solver process is held up after each wait that brought nothing. Meanwhile the entrant answers and ends.
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "site", {"sitecustomize.py": BUSY_MACHINE})))
    late = "import os, time\ntime.sleep(0.1)\n"
    files = {"ann.py": late + "def h(): return 3", "bo.py": late + "1 / 0", "cy.py": late + "os._exit(7)"}
    entrants = entrants_of(Addons(plugins_from=(str(write(tmp_path / "class", files)),)), None)
    ann, bo, cy = load_each(entrants, (), methodcaller("h"))
    assert (ann.answer, ann.error) == (3, "")
    assert "bo.py:3: ZeroDivisionError" in bo.error
    assert cy.error.endswith("cy.py: the solver process exited with code 7")
