"""Queries on a million stored runs, timed through the command.

    python -m benchmarks.queries [sqlite] [postgresql] [--against OTHER/bin/puzzlemill] [--rounds N]

With `--against`, that copy of Puzzlemill gets the same runs in a database of its own schema, and the two take turns.
"""

import argparse
import json
import os
import subprocess
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import NamedTuple

from sqlalchemy import MetaData, insert

from benchmarks.harness import cluster, local, report
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.puzzles.tiles.rules import Tiles
from tests.support.mill import COMMAND, Mill

RUNS = 1_000_000
REUSED = 50_000
"""Of `RUNS`: the second batch, which copies the start of the first."""
SOLVERS = ("astar", "beam", "dfs", "random")


class Shape(NamedTuple):
    name: str
    puzzles: int
    solvers: int


SHAPES = (Shape("475,000 puzzles", (RUNS - REUSED) // 2, 2), Shape("restarts on 10", 10, 4))
_RUN_COLUMNS = """batch_id, position, source_id, puzzle_id, solver_id, seed, status, attempts, worker_id, finished_at,
    reused_from, complete, length, optimal, lower_bound, expanded, generated, solve_seconds, cpu_seconds,
    peak_memory_bytes, moves"""


def _series(count: int) -> str:
    """Starts a statement in which `numbers` has `n` from 0."""
    more = f"SELECT n + 1 FROM numbers WHERE n < {count - 1}"
    return f"WITH RECURSIVE numbers(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL {more})"


def _statements(shape: Shape) -> list[str]:
    content, solvers = Tiles.build(3, 3, [1, 2, 3, 4, 5, 6, 7, 0, 8]).encode(), shape.solvers
    puzzle, noise = f"n / {solvers} % {shape.puzzles} + 1", "(n * 2654435761 % 1000003)"
    solved = f"{noise} % 50 > 0"
    return [
        f"""{_series(shape.puzzles)} INSERT INTO puzzles (id, digest, family, size, goal, content)
        SELECT n + 1, 'digest ' || n, 'tiles', '3x3', 'blank-last', '{content}' FROM numbers""",
        """INSERT INTO sources (id, batch_id, puzzle_id, path, number, format, labels)
        SELECT id, 1, id, 'boards/' || (id / 1000) || '.txt', id % 1000 + 1, 'lines', '' FROM puzzles""",
        f"""INSERT INTO sources (id, batch_id, puzzle_id, path, number, format, labels)
        SELECT id + {shape.puzzles}, 2, puzzle_id, path, number, format, labels FROM sources
        WHERE id <= {REUSED // solvers}""",
        f"""{_series(RUNS - REUSED)} INSERT INTO runs ({_RUN_COLUMNS})
        SELECT 1, n, {puzzle}, {puzzle}, n % {solvers} + 1, n / {solvers * shape.puzzles},
            CASE WHEN {solved} THEN 'solved' ELSE 'timeout' END, 1, 1, (SELECT created_at FROM batches WHERE id = 1),
            NULL, {solved}, CASE WHEN {solved} THEN 20 + n % {solvers} * ({noise} % 7) END,
            {solved} AND n % {solvers} = 0, 20, {noise}, 3 * {noise}, ({noise} + 1) / 7e6, ({noise} + 1) / 7e6,
            4096 * ({noise} % 5000), CASE WHEN {solved} THEN '{" ".join("ULDR" * 5)}' END
        FROM numbers""",
        f"""INSERT INTO runs ({_RUN_COLUMNS})
        SELECT 2, position, source_id + {shape.puzzles}, puzzle_id, solver_id, seed, status, 0, worker_id, finished_at,
            id, complete, length, optimal, lower_bound, expanded, generated, solve_seconds, cpu_seconds,
            peak_memory_bytes, moves
        FROM runs WHERE id <= {REUSED}""",
    ]


def fill(mill: Mill, shape: Shape) -> None:
    """The mill's own command makes the tables, and the columns that this doesn't name keep their defaults."""
    mill.run("status")
    database, schema = Database(mill.database_url), MetaData()
    times = dict.fromkeys(("created_at", "submitted_at", "finished_at"), now())
    batch = {"queue": "default", "priority": 0, "time_limit": 60, "version": "1", **times}
    batch["request"] = {"options": {}, "folder": ""}
    worker = {"name": "w", "host": "h", "processor": "p", "version": "1", "slots": 1, "queues": [], "plugins": []}
    solver = {"family": "tiles", "version": "1", "randomised": True, "plugin": False}
    with database.write() as connection:
        schema.reflect(connection)
        batches, workers, solvers = (schema.tables[name] for name in ("batches", "workers", "solvers"))
        if "takes_turns" in batches.c:  # Without it, `compare` would have no times to test.
            batch["takes_turns"] = True
        for runs in (RUNS - REUSED, REUSED):
            connection.execute(insert(batches).values(**batch, runs=runs, sources=min(shape.puzzles, runs // 2)))
        connection.execute(insert(workers).values(**worker, started_at=now(), alive_until=now()))
        for number, name in enumerate(SOLVERS[: shape.solvers]):
            params = json.dumps({"width": 10**number})
            connection.execute(insert(solvers).values(**solver, digest=name, name=name, spec=name, params=params))
        cursor = connection.connection.cursor()
        for statement in _statements(shape):
            cursor.execute(statement)
    if not database.is_sqlite:
        with database.read() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")  # Or the server writes the new rows out while queries are timed.
    database.close()


COMMANDS = (
    "status",
    "history --solver beam --status timeout --source 0.txt",
    "best",
    "stats",
    "stats --by batch --by solver",
    "stats --by width",
    "stats --by length --measure cpu",
    "compare astar beam",
    "compare 1 2",
)


def measure(name: str, mills: list[Mill], rounds: int) -> None:
    for command in COMMANDS:
        turns = [[timeit(partial(mill.run, *command.split()), number=1) for mill in mills] for _ in range(rounds)]
        ours, *others = map(median, zip(*turns, strict=True))
        against = "".join(f" against {theirs:.2f} s, or {ours / theirs:.2f} of its time" for theirs in others)
        report(name, f"{command}: {ours:.2f} s{against}")


def export(name: str, mill: Mill) -> None:
    began = time.perf_counter()
    command = [mill.command, "history", "--format", "jsonl"]
    with subprocess.Popen(command, env=mill.environment, stdout=subprocess.PIPE) as process:
        lines = sum(block.count(b"\n") for block in iter(lambda: process.stdout.read(1 << 20), b""))
        usage = os.wait4(process.pid, 0)[2]
    measured = f"{lines:,} records in {time.perf_counter() - began:.0f} s, peak memory {usage.ru_maxrss / 1024:.0f} MB"
    report(f"{name}, export as jsonl", measured)


def run(name: str, setting, commands: list[Path], rounds: int) -> None:
    for shape in SHAPES:
        with ExitStack() as stack:
            mills = [stack.enter_context(setting()) for _ in commands]
            for mill, command in zip(mills, commands, strict=True):
                mill.command = command
                fill(mill, shape)
            measure(f"{name}, {shape.name}", mills, rounds)
            if shape is SHAPES[0]:
                export(name, mills[0])


if __name__ == "__main__":
    settings = {"sqlite": ("SQLite", local), "postgresql": ("PostgreSQL", cluster)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="sqlite|postgresql")
    parser.add_argument("--against", type=lambda path: Path(path).absolute(), help="another copy's `puzzlemill`")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(settings):
        parser.error(f"no part is named {', '.join(unknown)}")
    for part in asked.parts or settings:
        run(*settings[part], [COMMAND, *filter(None, [asked.against])], asked.rounds)
