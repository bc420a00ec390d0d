"""What slots give `auto` on large tile boards: `python -m benchmarks.large_board_slots [SECONDS [BOARDS]]`.

Each board gets one slot for SECONDS of CPU (default 10), one slot for 8 times that, and 8 slots for the same sum. The
limits count CPU time, so the slots may share cores. There are so many BOARDS (default 4) of each size, and each takes
17 times SECONDS of CPU.
"""

import sys
import time
from statistics import mean

import puzzlemill
from benchmarks.harness import cluster, report
from tests.support.shuffled import shuffled

SLOTS, SIDES = 8, (7, 10)
LIMITS = {"clock": "cpu", "memory_limit": "2GB"}


def on_one_slot(client, puzzles: list, seconds: float) -> list:
    batch = client.submit(puzzles, time_limit=seconds, **LIMITS)
    batch.wait()
    return list(batch.runs())


def on_all_slots(mill, client, puzzle, seconds: float) -> tuple:
    """The run, and the least CPU time that any of the slots spent on one part of it. That is 0 if a slot had none."""
    batch, spent = client.submit([puzzle], time_limit=seconds, slots=SLOTS, **LIMITS), {}
    while not batch.status().finished_at:
        spent |= mill.query(f"SELECT id, cpu_seconds FROM parts WHERE batch_id = {batch.id} AND cpu_seconds > 0")
        time.sleep(0.5)
    (run,) = batch.runs()
    return run, sorted([*spent.values(), *[0] * SLOTS])[-SLOTS]


def measure(mill, client, side: int, seconds: float, count: int) -> None:
    puzzles = [shuffled(seed, side, side) for seed in range(count)]
    short, long = on_one_slot(client, puzzles, seconds), on_one_slot(client, puzzles, SLOTS * seconds)
    shared, least = zip(*(on_all_slots(mill, client, puzzle, SLOTS * seconds) for puzzle in puzzles), strict=True)
    for name, runs in (("1 slot", short), (f"1 slot, {SLOTS} times as long", long), (f"{SLOTS} slots", shared)):
        lengths, cpu = [run.length for run in runs], mean(run.cpu_seconds for run in runs)
        report(f"{side}x{side}, {name}", f"mean {mean(lengths):.1f} in {cpu:.1f} s of CPU: {lengths}")
    before, alone, together = (mean(run.length for run in runs) for runs in (short, long, shared))
    share = (before - together) / (before - alone) if alone < before else float("nan")
    report(f"{side}x{side}, gain", f"{share:.0%} of one slot's", "50%", share >= 0.5)
    busy = f"each of {SLOTS} beams had at least {min(least):.1f} s of CPU"
    report(f"{side}x{side}, slots at work", busy, "half a fair share", min(least) >= seconds / 2)


def main(seconds: float = 10, boards: float = 4) -> None:
    with cluster() as mill, puzzlemill.connect(mill.database_url, broker=mill.redis.url) as client:
        mill.worker("--concurrency", str(SLOTS))
        for side in SIDES:
            measure(mill, client, side, seconds, int(boards))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
