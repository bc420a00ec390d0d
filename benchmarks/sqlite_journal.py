"""What SQLite's rollback journal costs, against WAL mode: python -m benchmarks.sqlite_journal [throughput] [readers]"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import puzzlemill
from benchmarks.harness import local, main, report
from benchmarks.queries import SHAPES, fill
from puzzlemill.models.db import sqlite
from tests.support.samples import easy_boards

BOARDS, ROUNDS = 5000, 5
WAL = ("journal_mode = WAL", "synchronous = FULL", *sqlite._SETTINGS[2:])


def throughput() -> None:
    boards = easy_boards(BOARDS)
    seconds(boards, WAL)  # This compiles the solver.
    ratios = [seconds(boards, WAL) / seconds(boards, sqlite._SETTINGS) for _ in range(ROUNDS)]
    measured = f"{median(ratios):.2f} times that of WAL mode; from {min(ratios):.2f} to {max(ratios):.2f}"
    report(f"The rate on {BOARDS:,} easy boards", measured)


def seconds(boards: str, settings: tuple[str, ...]) -> float:
    with TemporaryDirectory() as folder, patch.object(sqlite, "_SETTINGS", settings):
        (file := Path(folder, "boards.txt")).write_text(boards)
        with puzzlemill.connect(Path(folder, "runs.db"), "") as client:
            began = time.monotonic()
            client.submit(file).wait()
            return time.monotonic() - began


def readers() -> None:
    """A writer commits ten times a second, until a query of a million runs has printed something."""
    with local() as mill:
        fill(mill, SHAPES[0])
        for command in ("status", "stats", "best", "history"):
            reader, longest = mill.start(command, "--format", "jsonl"), 0.0
            while reader.poll() is None and not reader.out.stat().st_size:
                began = time.monotonic()
                with mill.database.write() as connection:
                    connection.exec_driver_sql("UPDATE workers SET slots = slots + 1")
                longest = max(longest, time.monotonic() - began)
                time.sleep(0.1)
            reader.terminate()
            reader.wait()
            report(f"The longest commit during `{command}`", f"{longest:.2f} s")


if __name__ == "__main__":
    main({part.__name__: part for part in (throughput, readers)})
