"""Plug-ins that take their time or misbehave. Each is for `samples.ONE_MOVE`, whose solution is one move right."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import puzzlemill

SOLUTION = ["R"]
KEPT = []


def detour(moves):
    return ["U", "D"] * (moves // 2) + SOLUTION


@puzzlemill.solver(randomised=True)
def sleeper(puzzle, run, seconds=0.05, lucky=-1):
    """Sleeps, then answers in three moves; or in one, if the seed is the lucky one."""
    time.sleep(0 if run.seed == lucky else seconds)
    return SOLUTION if run.seed == lucky else detour(2)


@puzzlemill.solver(randomised=True)
def gated(puzzle, run, gate="gate", only=-1, then=""):
    """Answers once the file `gate` exists, leaving a file with its process id meanwhile. `only` picks one seed."""
    if only in (-1, run.seed):
        Path(f"waiting-{os.getpid()}").touch()
        while not Path(gate).exists():
            time.sleep(0.02)
    return misbehave(then) or SOLUTION


@puzzlemill.solver(randomised=True)
def improver(puzzle, run, then="sleep"):
    yield detour(4)
    yield detour(2)
    misbehave(then)


@puzzlemill.solver(randomised=True)
def rogue(puzzle, run, fault="crash", only=0):
    """Misbehaves on one seed."""
    return misbehave(fault) if run.seed == only else SOLUTION


@puzzlemill.solver()
def punctual(puzzle, run):
    return SOLUTION if run.seconds_left > 0 else None


@puzzlemill.solver()
def hoarder(puzzle, keep=False):
    """Needs a table of 30 MB in small pieces, which it may keep for the next run."""
    table = KEPT or [bytes(400) for _ in range(70_000)]
    KEPT[:] = table if keep else []
    return SOLUTION


@puzzlemill.solver()
def delegator(puzzle):
    """Has a subprocess take 150 MB and 0.3 s of CPU, and leaves another running, whose id is in the file `daemon`."""
    Path("daemon").write_text(str(subprocess.Popen(["sleep", "1000"], start_new_session=True).pid))
    work = "import time\nhoard = b'x' * (150 << 20)\nwhile time.process_time() < 0.3: pass"
    subprocess.run([sys.executable, "-S", "-c", work], check=True)
    return SOLUTION


def misbehave(fault):
    hoard = []
    match fault:
        case "sleep":
            time.sleep(1000)
        case "hang":
            sum(range(1 << 62))  # One call into C, which heeds no signal and keeps the interpreter's lock.
        case "crash":
            ctypes.string_at(0)
        case "exit":
            os._exit(3)
        case "eat":
            while len(hoard) < 200:
                hoard.append(b"x" * (10 << 20))
                time.sleep(0.005)
        case "flood":
            while True:
                print("\x1b[31m[bold]noise" * 100)
                print("more noise", file=sys.stderr)
        case "babble":
            os.write(int(sys.argv[1]), b'["result",7]\n')
        case "raise":
            raise ValueError("bad \0 \ud800 text")
        case "nonsense":
            return {"moves": 42}
        case "illegal":
            return ["U", "U", "U"]
    return None
