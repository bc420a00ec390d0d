"""Plug-ins that take their time or misbehave. Each is for `samples.ONE_MOVE`, whose solution is one move right."""

import ctypes
import os
import sys
import time
from pathlib import Path

import puzzlemill

SOLUTION = ["R"]


def detour(moves):
    return ["U", "D"] * (moves // 2) + SOLUTION


@puzzlemill.solver(randomised=True)
def sleeper(puzzle, run, seconds=0.05, lucky=-1):
    """Sleeps, then answers in three moves; or in one, if the seed is the lucky one."""
    time.sleep(0 if run.seed == lucky else seconds)
    return SOLUTION if run.seed == lucky else detour(2)


@puzzlemill.solver(randomised=True)
def gated(puzzle, run, gate="gate", only=-1):
    """Answers once the file `gate` exists, leaving a file with its process id meanwhile. `only` picks one seed."""
    if only in (-1, run.seed):
        Path(f"waiting-{os.getpid()}").touch()
        while not Path(gate).exists():
            time.sleep(0.02)
    return SOLUTION


@puzzlemill.solver(randomised=True)
def improver(puzzle, run, then="sleep"):
    yield detour(4)
    yield detour(2)
    misbehave(then)


@puzzlemill.solver(randomised=True)
def rogue(puzzle, run, fault="crash", only=0):
    """Misbehaves on one seed."""
    return misbehave(fault) if run.seed == only else SOLUTION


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
