"""Queries on a million stored runs, timed through the command: python -m benchmarks.queries [sqlite] [postgresql]"""

import json
import os
import subprocess
import time
from functools import partial
from statistics import median
from timeit import repeat
from typing import NamedTuple

from sqlalchemy import insert

from benchmarks.harness import cluster, local, main, report
from puzzlemill.models.clock import now
from puzzlemill.models.tables import BatchRow, SolverRow, WorkerRow
from puzzlemill.puzzles.tiles.rules import Tiles
from tests.support.mill import Mill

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
    times = dict.fromkeys(("created_at", "submitted_at", "finished_at"), now())
    batch = {"queue": "default", "priority": 0, "time_limit": 60, "version": "1", **times}
    worker = {"name": "w", "host": "h", "processor": "p", "version": "1", "slots": 1, "queues": [], "plugins": []}
    solver = {"family": "tiles", "version": "1", "randomised": True, "plugin": False}
    with mill.database.write() as connection:
        for runs in (RUNS - REUSED, REUSED):
            connection.execute(insert(BatchRow).values(**batch, runs=runs, sources=min(shape.puzzles, runs // 2)))
        connection.execute(insert(WorkerRow).values(**worker, started_at=now(), alive_until=now()))
        for number, name in enumerate(SOLVERS[: shape.solvers]):
            params = json.dumps({"width": 10**number})
            connection.execute(insert(SolverRow).values(**solver, digest=name, name=name, spec=name, params=params))
        cursor = connection.connection.cursor()
        for statement in _statements(shape):
            cursor.execute(statement)
    if not mill.database.is_sqlite:
        with mill.database.read() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")  # Or the server writes the new rows out while queries are timed.


COMMANDS = {
    "stats": 3,
    "stats --by batch --by solver": 3,
    "stats --by width": 3,
    "stats --by length --measure cpu": None,
    "compare astar beam": 3,
    "compare 1 2": 3,
    "best": None,
    "status": 1,
    "history --solver beam --status timeout --source 0.txt": 1,
}
"""With the seconds that each may take."""


def measure(name: str, mill: Mill, shape: Shape) -> None:
    for command, most in COMMANDS.items():
        seconds = median(repeat(partial(mill.run, *command.split()), number=1, repeat=3))
        target = (f"{most} s", seconds <= most) if most else ()
        report(f"{name}, {shape.name}", f"{command}: {seconds:.2f} s", *target)


def export(name: str, mill: Mill) -> None:
    began = time.perf_counter()
    command = [mill.command, "history", "--format", "jsonl"]
    with subprocess.Popen(command, env=mill.environment, stdout=subprocess.PIPE) as process:
        lines = sum(block.count(b"\n") for block in iter(lambda: process.stdout.read(1 << 20), b""))
        usage = os.wait4(process.pid, 0)[2]
    measured = f"{lines:,} records in {time.perf_counter() - began:.0f} s, peak memory {usage.ru_maxrss / 1024:.0f} MB"
    report(f"{name}, export as jsonl", measured)


def run(name: str, setting) -> None:
    for shape in SHAPES:
        with setting() as mill:
            fill(mill, shape)
            measure(name, mill, shape)
            if shape is SHAPES[0]:
                export(name, mill)


if __name__ == "__main__":
    main({"sqlite": lambda: run("SQLite", local), "postgresql": lambda: run("PostgreSQL", cluster)})
