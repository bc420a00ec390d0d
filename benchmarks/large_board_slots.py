"""What slots give `auto` on large tile boards: `python -m benchmarks.large_board_slots [SECONDS [BOARDS]]`.

Each board gets one slot for SECONDS of CPU (default 10), one slot for 8 times that, and 8 slots for the same sum. The
limits count CPU time, so the slots may share cores. There are so many BOARDS (default 12) of each size, and each takes
17 times SECONDS of CPU.
"""

import sys
import time
from statistics import mean

import puzzlemill
from benchmarks.harness import cluster, report
from tests.support.shuffled import shuffled

SLOTS, SIDES = 8, (10, 7)
LIMITS = {"clock": "cpu", "memory_limit": "2GB"}


def on_one_slot(client, puzzles: list, seconds: float) -> list:
    return list(client.submit(puzzles, time_limit=seconds, detach=False, **LIMITS).runs())


def on_all_slots(mill, client, puzzle, seconds: float) -> tuple:
    """The run, and the least CPU time that any of the slots spent on one part of it. That is 0 if a slot had none."""
    batch, spent = client.submit([puzzle], time_limit=seconds, slots=SLOTS, **LIMITS), {}
    while not batch.status().finished_at:
        spent |= mill.query(f"SELECT id, cpu_seconds FROM parts WHERE batch_id = {batch.id} AND cpu_seconds > 0")
        time.sleep(0.5)
    (run,) = batch.runs()
    return run, sorted([*spent.values(), *[0] * SLOTS])[-SLOTS]


def measure(mill, client, side: int, seconds: float, count: int) -> None:
    """The three ways take turns on two boards at a time, so that they meet the same load."""
    short, long, shared, least = [], [], [], []
    for first in range(0, count, 2):
        puzzles = [shuffled(seed, side, side) for seed in range(count)[first : first + 2]]
        short += on_one_slot(client, puzzles, seconds)
        long += on_one_slot(client, puzzles, SLOTS * seconds)
        for run, cpu in (on_all_slots(mill, client, puzzle, SLOTS * seconds) for puzzle in puzzles):
            shared.append(run)
            least.append(cpu)
            board = len(shared) - 1
            report(f"  board {board}", f"{short[board].length}, {long[board].length} and {run.length} moves")
    for name, runs in (("1 slot", short), (f"1 slot, {SLOTS} times as long", long), (f"{SLOTS} slots", shared)):
        length, cpu = mean(run.length for run in runs), mean(run.cpu_seconds for run in runs)
        report(f"{side}x{side}, {name}", f"mean {length:.1f} in {cpu:.1f} s of CPU")
    before, alone, together = (mean(run.length for run in runs) for runs in (short, long, shared))
    share = (before - together) / (before - alone) if alone < before else float("nan")
    report(f"{side}x{side}, gain", f"{share:.0%} of one slot's", "50%", share >= 0.5)
    busy = f"each of {SLOTS} beams had at least {min(least):.1f} s of CPU"
    report(f"{side}x{side}, slots at work", busy, "half a fair share", min(least) >= seconds / 2)


def main(seconds: float = 10, boards: float = 12) -> None:
    with cluster() as mill, puzzlemill.connect(mill.database_url, broker=mill.redis.url) as client:
        mill.worker("--concurrency", str(SLOTS))
        for side in SIDES:
            measure(mill, client, side, seconds, int(boards))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
