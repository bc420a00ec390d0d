"""`db copy` of a million runs with real solutions: python -m benchmarks.db_copy [sqlite] [postgresql] [released]"""

import os
import random
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import cluster, local, main, report
from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import REVISION, migrate_to
from puzzlemill.puzzles.tiles.rules import Tiles
from tests.support.mill import Mill

RUNS = int(os.environ.get("PUZZLEMILL_BENCHMARK_RUNS", "1000000"))
REUSED = RUNS // 20
"""Of `RUNS`: the second batch, which reuses the start of the first."""
PUZZLES = (RUNS - REUSED) // 2
MOVES = 22
SECONDS, MEGABYTES = 120, 300
_BACK = {"U": "D", "D": "U", "L": "R", "R": "L"}
_TIME = "'2026-01-01 12:00:00.000000'"
_RESULT = "worker_id, finished_at, complete, length, optimal, expanded, generated, solve_seconds, cpu_seconds, moves"
_RUN = f"batch_id, position, source_id, puzzle_id, solver_id, seed, status, attempts, reused_from, {_RESULT}"
_STATEMENTS = (
    f"""INSERT INTO batches (queue, priority, time_limit, sources, runs, version, created_at, submitted_at, finished_at)
    VALUES ('default', 0, 60, {PUZZLES}, {2 * PUZZLES}, '1', {_TIME}, {_TIME}, {_TIME}),
        ('default', 0, 60, {REUSED // 2}, {REUSED}, '1', {_TIME}, {_TIME}, {_TIME})""",
    f"INSERT INTO workers VALUES (1, 'w', 'h', 'p', '1', 1, '[]', '[]', {_TIME}, {_TIME})",
    "INSERT INTO solvers VALUES (1, 'a', 'tiles', 'a', '{}', 'a', '1', 0, 0)",
    "INSERT INTO solvers VALUES (2, 'b', 'tiles', 'b', '{}', 'b', '1', 0, 0)",
    "INSERT INTO batch_solvers VALUES (1, 1), (1, 2), (2, 1), (2, 2)",
    "INSERT INTO puzzles SELECT rowid, digest, 'tiles', '5x5', 'blank-last', content FROM boards",
    """INSERT INTO sources (batch_id, puzzle_id, path, number, format, labels)
    SELECT 1, id, 'boards/' || (id / 1000) || '.txt', id % 1000 + 1, 'tile-lines', '' FROM puzzles ORDER BY id""",
    f"""INSERT INTO sources (batch_id, puzzle_id, path, number, format, labels)
    SELECT 2, puzzle_id, path, number, format, labels FROM sources WHERE id <= {REUSED // 2}""",
    f"""INSERT INTO runs ({_RUN})
    SELECT 1, 2 * boards.rowid + id - 3, boards.rowid, boards.rowid, id, 0, 'solved', 1, NULL,
        1, {_TIME}, 1, {MOVES}, 0, 1000, 3000, 0.01, 0.01, moves
    FROM boards CROSS JOIN solvers""",
    f"""INSERT INTO runs ({_RUN})
    SELECT 2, position, source_id + {PUZZLES}, puzzle_id, solver_id, seed, status, 0, id, {_RESULT}
    FROM runs WHERE id <= {REUSED}""",
)


def _boards() -> Iterator[tuple[str, str, str]]:
    """Distinct 24-puzzles, each with its digest and the way back along the random walk that made it."""
    goal, rng, seen = Tiles.build(5, 5, [*range(1, 25), 0]), random.Random(0), set()
    while len(seen) < PUZZLES:
        state, back = goal.start, [""]
        for _ in range(MOVES):
            move = rng.choice([move for move in goal.legal_moves(state) if move != back[-1]])
            state = goal.apply(state, move)
            back.append(_BACK[move])
        if (key := hash(state)) not in seen:
            seen.add(key)
            content = Tiles.build(5, 5, state).encode()
            yield digest_of("tiles", content), content, " ".join(reversed(back[1:]))


def fill(mill: Mill, revision: str) -> None:
    """Writes the first release's schema, and migrates that to the revision."""
    database = Database(mill.database_url)
    with database.write() as connection:
        migrate_to(connection, "0001")
        cursor = connection.connection.cursor()
        cursor.execute("CREATE TEMPORARY TABLE boards (digest, content, moves)")
        cursor.executemany("INSERT INTO boards VALUES (?, ?, ?)", _boards())
        for statement in _STATEMENTS:
            cursor.execute(statement)
        migrate_to(connection, revision)
    database.close()


def measure(name: str, source: Mill, target: Mill) -> None:
    began = time.perf_counter()
    copying = subprocess.Popen([target.command, "db", "copy", source.database_url], env=target.environment)
    usage = os.wait4(copying.pid, 0)[2]
    seconds, megabytes = time.perf_counter() - began, usage.ru_maxrss / 1024
    runs, linked = target.count("1 = 1"), target.count("reused_from > 0")
    assert (runs, linked) == (2 * PUZZLES + REUSED, REUSED)
    measured = f"{runs:,} runs in {seconds:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of CPU), {megabytes:.0f} MB"
    report(f"db copy, {name}", measured, f"{SECONDS} s, {MEGABYTES} MB", seconds <= SECONDS and megabytes <= MEGABYTES)


def between_files(name: str, revision: str) -> None:
    with local() as source, local() as target:
        fill(source, revision)
        measure(name, source, target)


def through_postgresql() -> None:
    with local() as source, cluster() as server, local() as target:
        fill(source, REVISION)
        measure("SQLite to PostgreSQL", source, server)
        measure("PostgreSQL to SQLite", server, target)


if __name__ == "__main__":
    main(
        {
            "sqlite": partial(between_files, "SQLite to SQLite", REVISION),
            "postgresql": through_postgresql,
            "released": partial(between_files, "the first release's SQLite to SQLite", "0001"),
        }
    )
