"""Korf and Felner's 24-puzzles, solved optimally: `python -m benchmarks.twenty_four [PART...]`.

`build` makes the tables anew, in a folder that it removes. The other parts use the usual cache, and build them there
if they are missing.
"""

import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import corpus, local, main, report, span
from tests.support.corpus import expected
from tests.support.mill import COMMAND

BOARDS = "tiles/korf-felner-24.txt"
GB = 1 << 30
EFFORT = {
    38: 3, 40: 8, 44: 27, 25: 37, 1: 54, 32: 58, 37: 107, 30: 154, 28: 168,
    5: 177, 36: 239, 22: 242, 29: 266, 16: 296, 13: 320, 4: 617, 26: 1_228, 46: 1_496,
    27: 1_873, 47: 2_365, 3: 2_418, 6: 3_025, 41: 3_376, 31: 4_051, 35: 4_718, 43: 5_137, 49: 5_564,
    23: 5_855, 8: 6_135, 45: 7_360, 7: 8_088, 39: 9_492, 20: 10_285, 15: 11_437, 2: 12_889, 19: 15_218,
    17: 15_640, 34: 15_672, 24: 20_359, 42: 22_680, 21: 26_683, 11: 52_615, 48: 54_137, 10: 76_580, 12: 78_270,
    14: 89_544, 33: 108_729, 18: 131_574, 9: 139_258, 50: 224_259,
}  # fmt: skip
"""For each board, easiest first, the millions of nodes that Robert Clausecker's 24puzzle expands, by its own logs."""


def build() -> None:
    with TemporaryDirectory() as folder:
        began = time.monotonic()
        process = subprocess.Popen(
            [COMMAND, "tables", "build", "5x5"], env=os.environ | {"PUZZLEMILL_CACHE_DIR": folder}
        )
        _, status, usage = os.wait4(process.pid, 0)
        took, memory = time.monotonic() - began, usage.ru_maxrss * 1024 / GB
        disk = sum(path.stat().st_size for path in Path(folder, "tables").iterdir()) / GB
    report(
        "building the 5x5 tables",
        f"{took:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {memory:.2f} GB, {disk:.2f} GB on disk",
        "900 s, 6 GB, 2 GB",
        not status and took <= 900 and memory <= 6 and disk <= 2,
    )


def prove(count: int, slots: int, seconds: int) -> None:
    """Submit the easiest boards to `auto`, the hardest of them first, so that the slots finish together."""
    lines = corpus(BOARDS).read_text().splitlines()
    optima = [int(row["moves"]) for row in expected() if row["file"] == BOARDS]
    chosen = list(EFFORT)[:count][::-1]
    subprocess.run([COMMAND, "tables", "build", "5x5"], check=True)
    with local() as mill:
        mill.write("boards.txt", "".join(f"{lines[number - 1]}\n" for number in chosen))
        options = ("--goal", "blank-first", "--jobs", slots, "--time-limit", f"{seconds}s")
        mill.write("warm-up.txt", lines[chosen[-1] - 1])
        mill.records("solve", "warm-up.txt", *options)  # Compiles the kernels; nothing is stored.
        records = sorted(mill.records("submit", "boards.txt", *options), key=lambda each: each["index"])
    proved = {number: record for number, record in zip(chosen, records, strict=True) if record["optimal"]}
    assert all(record["length"] == optima[number - 1] for number, record in proved.items())
    for number, record in proved.items():
        report(f"  board {number}", f"{record['cpu_seconds']:.1f} s of CPU, {record['expanded']:,} nodes expanded")
    took, cpu = span(records), sum(record["cpu_seconds"] for record in proved.values())
    report(
        f"the {count} easiest, --jobs {slots}",
        f"{len(proved)} proved in {took:.0f} s, {cpu:.0f} s of CPU",
        f"all in {seconds} s",
        len(proved) == count and took <= seconds,
    )
    if all(number in proved for number in list(EFFORT)[:6]):
        six = sum(proved[number]["cpu_seconds"] for number in list(EFFORT)[:6])
        report("  the 6 easiest", f"{six:.1f} s of CPU", "a fifth of what 24puzzle takes on this machine")
    if proved:
        hours = cpu * sum(EFFORT.values()) / sum(EFFORT[number] for number in proved) / 3600
        report("  all 50, in proportion to their effort", f"{hours:.0f} core-hours")


if __name__ == "__main__":
    main({"build": build, "ten": lambda: prove(10, 1, 120), "twenty-five": lambda: prove(25, 2, 1800)})
