"""The job system's own speed: `python -m benchmarks.throughput [PART...]`."""

import random
import subprocess
import sys
import time
from statistics import median

from celery import Celery

from benchmarks.harness import cluster, local, main, report, span
from tests.support.mill import ROOT, Mill, family_of
from tests.support.samples import ONE_MOVE
from tests.support.services import until

BOARDS, ROUNDS = 50_000, 3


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


def timed_submit(mill: Mill, *arguments: object) -> tuple[float, int]:
    """The whole command's seconds, and its own peak memory without the solver processes'."""
    began, client, peak = time.monotonic(), mill.start("submit", *arguments), 0
    own = family_of(client)[0]
    while client.poll() is None:
        peak = max(peak, own.memory_info().rss)
        time.sleep(0.05)
    assert client.returncode == 0, client.log.read_text()
    return time.monotonic() - began, peak


def rate(mill: Mill) -> float:
    """Over the whole command: starting, reading, storing, solving and printing."""
    boards = easy_boards(BOARDS + 3000, 0)
    mill.run("submit", mill.write("warm.txt", "\n".join(boards[BOARDS:])))
    seconds, _ = timed_submit(mill, mill.write("boards.txt", "\n".join(boards[:BOARDS])))
    assert mill.count("batch_id = 2 AND status = 'solved' AND reused_from IS NULL") == BOARDS
    return BOARDS / seconds


def sqlite() -> None:
    rates = []
    for _ in range(ROUNDS):
        with local() as mill:
            rates.append(rate(mill))
    report("50,000 easy boards on SQLite", f"{median(rates):,.0f} runs/s", "3,000 runs/s", median(rates) >= 3000)


def celery() -> None:
    ours, plain = map(median, zip(*(both_rates() for _ in range(ROUNDS)), strict=True))
    measured = f"{ours:,.0f} runs/s, one task and commit each {plain:,.0f} runs/s: {ours / plain:.1f} times"
    report("50,000 easy boards on Celery and PostgreSQL", measured, "10 times", ours >= 10 * plain)


def both_rates() -> tuple[float, float]:
    with cluster() as mill:
        workers = [mill.worker(), mill.worker()]
        ours = rate(mill)
        for worker in workers:
            worker.terminate()
            worker.wait()
        return ours, plain_rate(mill)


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
    boards, figures = easy_boards(1_000_000, 1), []
    for count in (100_000, 1_000_000):
        with local() as mill:
            figures.append(timed_submit(mill, mill.write("boards.txt", "\n".join(boards[:count]))))
    (short, small), (long, large) = figures
    report(
        "1,000,000 runs against 100,000: time",
        f"{long:.1f} s, {short:.1f} s: {long / short:.1f} times",
        "12 times",
        long <= 12 * short,
    )
    measured = f"{large >> 20} MB, {small >> 20} MB: {large / small:.2f} times"
    report("1,000,000 runs against 100,000: client memory", measured, "2 times", large <= 2 * small)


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
    main({part.__name__: part for part in (sqlite, celery, million, latency)})
