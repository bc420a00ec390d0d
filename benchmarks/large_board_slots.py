"""What slots give `auto` on large tile boards: `python -m benchmarks.large_board_slots [SECONDS [BOARDS]]`.

Each board gets one slot for SECONDS of CPU (default 10), one slot for 8 times that, and 8 slots for the same sum. The
limits count CPU time, so the slots may share cores. There are so many BOARDS (default 5) of each size, and each takes
17 times SECONDS of CPU.
"""

import sys
from statistics import mean

import puzzlemill
from benchmarks.harness import cluster, report
from tests.support.shuffled import shuffled

SLOTS, SIDES = 8, (7, 10)


def measure(client, side: int, seconds: float, count: int) -> None:
    def submit(puzzles: list, limit: float, slots: int):
        return client.submit(puzzles, time_limit=limit, clock="cpu", slots=slots, memory_limit="2GB")

    def finished(*batches) -> list:
        for batch in batches:
            batch.wait()
        return [run for batch in batches for run in batch.runs()]

    puzzles = [shuffled(seed, side, side) for seed in range(count)]
    short, long = finished(submit(puzzles, seconds, 1)), finished(submit(puzzles, SLOTS * seconds, 1))
    # One board at a time, so that each has all the slots.
    shared = [run for puzzle in puzzles for run in finished(submit([puzzle], SLOTS * seconds, SLOTS))]
    for name, runs in (("1 slot", short), (f"1 slot, {SLOTS} times as long", long), (f"{SLOTS} slots", shared)):
        lengths, cpu = [run.length for run in runs], mean(run.cpu_seconds for run in runs)
        report(f"{side}x{side}, {name}", f"mean {mean(lengths):.1f} in {cpu:.1f} s of CPU: {lengths}")
    before, alone, together = (mean(run.length for run in runs) for runs in (short, long, shared))
    share = (before - together) / (before - alone) if alone < before else float("nan")
    parts = min(run.details.get("parts", 0) for run in shared)
    report(f"{side}x{side}", f"{share:.0%} of one slot's gain, in {parts} parts or more", "50%", share >= 0.5)


def main(seconds: float = 10, boards: float = 5) -> None:
    with cluster() as mill, puzzlemill.connect(mill.database_url, broker=mill.redis.url) as client:
        mill.worker("--concurrency", str(SLOTS))
        for side in SIDES:
            measure(client, side, seconds, int(boards))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
