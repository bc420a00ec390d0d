"""The job system's own speed: `python -m benchmarks.throughput [PART...]`.

If PUZZLEMILL_BASELINE is the path of another installed `puzzlemill` command, such as the first release's, each rate is
measured by turns with that one's.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from celery import Celery
from sqlalchemy import func, select

from benchmarks.harness import cluster, local, main, report, span
from puzzlemill.core.solving.result import ANSWERS
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import RunRow
from puzzlemill.puzzles.tiles.rules import Tiles
from tests.support.mill import COMMAND, ROOT, Mill, family_of
from tests.support.samples import ONE_MOVE
from tests.support.services import until

BOARDS, WARMING, ROUNDS = 50_000, 3000, 3
BASELINE = os.environ.get("PUZZLEMILL_BASELINE")
_ANSWERED_ANEW = (RunRow.batch_id == 2, RunRow.status.in_(ANSWERS), RunRow.reused_from.is_(None))


def easy_boards(count: int, seed: int) -> list[str]:
    """Distinct 6x6 Rush Hour boards, each one to three moves from solved."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        cells = ["o"] * 36
        cells[12:14] = "AA"
        for name in "BCDEFGHIJK":
            row, col, step = rng.randrange(6), rng.randrange(5), 1
            if rng.random() < 0.4:
                row, col, step = rng.randrange(5), rng.randrange(6), 6
            first = row * 6 + col
            if cells[first] == cells[first + step] == "o" and (step == 6 or row != 2):
                cells[first] = cells[first + step] = name
        way = [cell for cell in range(14, 18) if cells[cell] != "o"]
        free = (cells[cell - 12] == "o" if cells[cell - 6] == cells[cell] else cells[cell + 12] == "o" for cell in way)
        if len(way) <= 2 and all(free):
            names = list(dict.fromkeys(["A", *(cell for cell in cells if cell != "o")]))
            found["".join(cell if cell == "o" else chr(65 + names.index(cell)) for cell in cells)] = None
    return list(found)


def easy_tiles(count: int) -> list[str]:
    """Distinct 15-puzzles, each 10 to 30 random moves from solved."""
    rng, found, solved = random.Random(0), {}, Tiles.build(4, 4, [*range(1, 16), 0])
    while len(found) < count:
        state = solved.start
        for _ in range(rng.randint(10, 30)):
            state = solved.apply(state, rng.choice(solved.legal_moves(state)))
        found[" ".join(map(str, state))] = None
    return list(found)


def easy_stages(count: int) -> list[str]:
    """Distinct 6x8 Bloxorz stages with a few holes, in the online judges' form. Some have no solution."""
    rng, found = random.Random(0), {}
    while len(found) < count:
        cells = rng.choices(".#", [8, 1], k=48)
        start, goal = rng.sample(range(48), 2)
        cells[start], cells[goal] = "XO"
        found["\n".join(["6 8", *("".join(cells[first : first + 8]) for first in range(0, 48, 8))])] = None
    return list(found)


def timed_submit(mill: Mill, *arguments: object) -> tuple[float, int]:
    """The whole command's seconds, and its own peak memory without the solver processes'."""
    began, client, peak = time.monotonic(), mill.start("submit", *arguments), 0
    own = family_of(client)[0]
    while client.poll() is None:
        peak = max(peak, own.memory_info().rss)
        time.sleep(0.05)
    assert client.returncode == 0, client.log.read_text()
    return time.monotonic() - began, peak


def rate(mill: Mill, boards: list[str]) -> float:
    """Over the whole command: starting, reading, storing, solving and printing. The first boards warm the caches."""
    mill.run("submit", mill.write("warm.txt", "\n".join(boards[:WARMING])))
    seconds, _ = timed_submit(mill, mill.write("boards.txt", "\n".join(boards[WARMING:])))
    # `mill.count` would upgrade the baseline's database.
    with closing(Database(mill.database_url)) as database:
        answered = database.scalar(select(func.count()).where(*_ANSWERED_ANEW))
    assert answered == len(boards) - WARMING
    return answered / seconds


def local_rate(boards: list[str], command: Path) -> float:
    with local() as mill:
        mill.command = command
        return rate(mill, boards)


def celery_rate(boards: list[str], command: Path) -> float:
    with cluster() as mill:
        mill.command = command
        mill.worker()
        mill.worker()
        return rate(mill, boards)


def by_turns(work: str, measure: Callable[[Path], float], least: float | None = None) -> float:
    """Report this copy's median rate, and return it. It should be at `least` this many times the baseline's."""
    commands = [COMMAND, Path(BASELINE)] if BASELINE else [COMMAND]
    rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    ours, *others = map(median, zip(*rounds, strict=True))
    if others:
        measured = f"{ours:,.0f} runs/s, the baseline {others[0]:,.0f} runs/s: {ours / others[0]:.2f} times"
        report(work, measured, *([f"{least} times", ours >= least * others[0]] if least else []))
    else:
        report(work, f"{ours:,.0f} runs/s")
    return ours


def sqlite() -> None:
    by_turns("50,000 easy boards on SQLite", partial(local_rate, easy_boards(WARMING + BOARDS, 0)), 1.7)


def celery() -> None:
    boards = easy_boards(WARMING + BOARDS, 0)
    ours = by_turns("50,000 easy boards on Celery and PostgreSQL", partial(celery_rate, boards), 1.7)
    with cluster() as mill:
        plain = plain_rate(mill)
    report(
        "one task and commit each",
        f"{plain:,.0f} runs/s: ours is {ours / plain:.1f} times",
        "12 times",
        ours >= 12 * plain,
    )


def families() -> None:
    by_turns("20,000 easy 15-puzzles on SQLite", partial(local_rate, easy_tiles(WARMING + 20_000)))
    by_turns("10,000 small Bloxorz stages on SQLite", partial(local_rate, easy_stages(WARMING + 10_000)))


def plain_rate(mill: Mill) -> float:
    with mill.database.write() as connection:
        connection.exec_driver_sql(
            "CREATE TABLE plain (board TEXT PRIMARY KEY, status TEXT, moves TEXT, seconds FLOAT)"
        )
    command = [sys.executable, "-m", "celery", "-A", "benchmarks.plain_celery", "worker", "--concurrency", "2"]
    mill.started.append(
        subprocess.Popen(command, cwd=ROOT, env=mill.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    )
    boards = easy_boards(11_000, 0)
    with Celery(broker=mill.redis.url) as app:
        for first, end in ((0, 1000), (1000, len(boards))):
            began = time.monotonic()
            for board in boards[first:end]:
                app.send_task("solve", [board])
            until(lambda end=end: mill.query("SELECT count(*) FROM plain")[0][0] == end, 600, 0.1)
    return (end - first) / (time.monotonic() - began)


def million() -> None:
    boards = easy_boards(1_000_000, 1)

    def submit(count: int, command: Path) -> tuple[float, int]:
        with local() as mill:
            mill.command = command
            return timed_submit(mill, mill.write("boards.txt", "\n".join(boards[:count])))

    (short, small), (long, large) = submit(100_000, COMMAND), submit(1_000_000, COMMAND)
    report(
        "1,000,000 runs against 100,000: time",
        f"{long:.1f} s, {short:.1f} s: {long / short:.1f} times",
        "12 times",
        long <= 12 * short,
    )
    measured = f"{large >> 20} MB, {small >> 20} MB: {large / small:.2f} times"
    report("1,000,000 runs against 100,000: client memory", measured, "2 times", large <= 2 * small)
    if BASELINE:
        _, theirs = submit(1_000_000, Path(BASELINE))
        measured = f"{large >> 20} MB, the baseline {theirs >> 20} MB"
        report("1,000,000 runs: client memory", measured, "no more", large <= theirs)


def latency() -> None:
    with cluster() as mill:
        worker = mill.worker("--concurrency", "2")
        mill.run("submit", "--board", ONE_MOVE, "--repeat", 5000)
        delays = [span(mill.records("submit", "--board", ONE_MOVE, "--rerun")) for _ in range(15)]
        measured = f"median {median(delays) * 1000:.0f} ms, worst of 15 {max(delays) * 1000:.0f} ms"
        report("one puzzle on a warm worker", measured, "100 ms", median(delays) <= 0.1)
        time.sleep(2)
        before = sum(sum(process.cpu_times()[:2]) for process in family_of(worker))
        time.sleep(20)
        share = (sum(sum(process.cpu_times()[:2]) for process in family_of(worker)) - before) / 20
        report("an idle worker of two slots", f"{share:.2%} of a core", "under 1%", share < 0.01)


if __name__ == "__main__":
    main({part.__name__: part for part in (sqlite, celery, families, million, latency)})
