"""The baseline for throughput: one task and one commit for each run, with the same solver in the worker's process."""

import os
from functools import cache

import psycopg
from celery import Celery

from puzzlemill import solve
from puzzlemill.reading import ReadOptions, read_data

app = Celery("plain", broker=os.environ["PUZZLEMILL_BROKER_URL"])
app.conf.update(task_acks_late=True, task_ignore_result=True)


@cache
def connection() -> psycopg.Connection:
    return psycopg.connect(os.environ["PUZZLEMILL_DATABASE_URL"], autocommit=True)


@app.task(name="solve")
def solve_one(line: str) -> None:
    (source,) = read_data(line, "line", ReadOptions(input_format="rushhour-lines"))
    result = solve(source.puzzle, memory_limit=1 << 30)
    row = (line, result.status.value, " ".join(result.moves or ()), result.solve_seconds)
    connection().execute("INSERT INTO plain VALUES (%s, %s, %s, %s)", row)
