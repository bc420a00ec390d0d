"""A made-up history whose every figure is known."""

import json
import random
from collections import defaultdict
from types import SimpleNamespace

from sqlalchemy import bindparam, insert, select, update

from puzzlemill.models.clock import now
from puzzlemill.models.db.bulk import insert_row
from puzzlemill.models.tables import BatchRow, RunRow, SolverRow, SourceRow, WorkerRow
from tests.support.samples import easy_boards
from tests.support.scheduling import store

RESULT = ("status", "length", "optimal", "lower_bound", "expanded", "solve_seconds", "peak_memory_bytes", "worker_id")
CARS = "ooBoooooBoooAABooooooooooooooooooooo\n"
DRAFT = 5
TIMEOUT = {"status": "timeout", "solve_seconds": 0.001, "expanded": 1}
"""A run that seems quick, but has no answer."""


def add_worker(database, host, version="1.0"):
    row = {"name": f"{host}-1", "host": host, "processor": "cpu", "version": version, "slots": 1}
    times = {"started_at": now(), "alive_until": now()}
    with database.write() as connection:
        return insert_row(connection, insert(WorkerRow).values(**row, **times, queues=[], plugins=[]))


def set_result(database, run, **values):
    with database.write() as connection:
        connection.execute(update(RunRow).where(RunRow.id == run).values(**values))


def solved(length, seconds=1.0, **more):
    return {"status": "solved", "length": length, "solve_seconds": seconds, "expanded": 100, **more}


def give_results(database, batch, result_of):
    """`result_of` turns a run's `id`, `spec`, `params`, `seed` and puzzle `number` into its columns."""
    query = select(RunRow.id, RunRow.seed, SolverRow.spec, SolverRow.params, SourceRow.number).where(
        RunRow.batch_id == batch
    )
    query = query.join(SolverRow, SolverRow.id == RunRow.solver_id).join(SourceRow, SourceRow.id == RunRow.source_id)
    alike = defaultdict(list)
    with database.write() as connection:
        for run in connection.execute(query).all():
            values = result_of(SimpleNamespace(**run._asdict() | {"params": json.loads(run.params)}))
            alike[tuple(values)].append({"run": run.id, **values})
        for rows in alike.values():
            connection.execute(update(RunRow).where(RunRow.id == bindparam("run")), rows)


def grouped(runs, *names):
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(getattr(run, name) for name in names)].append(run)
    return groups


def made_up(database):
    """Returns the published runs as plain objects.

    Batches 3 and 4 repeat much of 1 and 2, so they hold copies; 3 holds some twice. Batch 5 is never published.
    """
    rng = random.Random(7)
    workers = [add_worker(database, host) for host in ("ash", "elm")]
    store(database, easy_boards(9), "bfs", "dfs", "astar", "astar:weight=1.5", restarts=3, path="a.txt")
    store(database, CARS, "bfs", "dfs", restarts=2, path="cars.txt")
    store(database, easy_boards(12) + easy_boards(2), "bfs", "dfs", restarts=4, path="b.txt")
    store(database, easy_boards(3), "bfs", path="c.txt")
    store(database, easy_boards(9), "bfs", path="draft.txt")
    query = (
        select(RunRow.id, RunRow.batch_id.label("batch"), RunRow.puzzle_id.label("puzzle"), RunRow.seed)
        .add_columns(SolverRow.spec.label("solver"), SolverRow.family, SourceRow.path.label("source"), SourceRow.number)
        .join(SolverRow, SolverRow.id == RunRow.solver_id)
        .join(SourceRow, SourceRow.id == RunRow.source_id)
    )
    runs, done = [], {}
    with database.write() as connection:
        for row in connection.execute(query.order_by(RunRow.id)).all():
            original = done.get((row.puzzle, row.solver, row.seed))
            if row.batch == DRAFT:
                values = {**_result(rng, workers), "status": "solved", "length": 1, "reused_from": None}
            elif original and original.batch < row.batch:
                values = {**{name: getattr(original, name) for name in RESULT}, "reused_from": original.id}
            else:
                values = {**_result(rng, workers), "reused_from": None}
            connection.execute(update(RunRow).where(RunRow.id == row.id).values(**values))
            runs.append(run := SimpleNamespace(**row._asdict(), **values, work=values["reused_from"] or row.id))
            done.setdefault((row.puzzle, row.solver, row.seed), run)
        connection.execute(update(BatchRow).values(finished_at=now()))
        connection.execute(update(BatchRow).where(BatchRow.id == DRAFT).values(submitted_at=None))
    return [run for run in runs if run.batch != DRAFT]


def _result(rng, workers):
    status = rng.choice(["solved"] * 6 + ["timeout", "timeout", "gave_up", "cancelled"])
    if status == "cancelled":
        return {**dict.fromkeys(RESULT), "status": status}
    length = rng.randint(10, 14) if status == "solved" else None
    return {
        "status": status,
        "length": length,
        "optimal": length == 10 and rng.random() < 0.3,
        "lower_bound": rng.choice([None, 5, 8, 9, 10]),
        "expanded": rng.randrange(10**10),
        "solve_seconds": rng.expovariate(1),
        "peak_memory_bytes": rng.randrange(10**9),
        "worker_id": rng.choice(workers),
    }
