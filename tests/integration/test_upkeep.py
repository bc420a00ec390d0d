"""Upgrading, pruning, logs and passwords."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import select, text

import puzzlemill
from puzzlemill.core.catalogue import Catalogue, Description
from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.models.db import schema
from puzzlemill.models.db.urls import check_url, mask
from puzzlemill.models.queries.batches import newest_batches
from puzzlemill.models.queries.history import warnings_of
from puzzlemill.models.tables import SolverRow
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.offers import stored_solver
from puzzlemill.scheduler.submitting.drafts import Draft
from puzzlemill.scheduler.submitting.request import Plan, Request
from puzzlemill.scheduler.submitting.submit import submit
from puzzlemill.scheduler.upkeep.prune import delete_batches
from puzzlemill.scheduler.upkeep.retry import request_of, retry
from tests.support.mill import logged
from tests.support.samples import ONE_MOVE, UNSOLVABLE, easy_boards
from tests.support.scheduling import store
from tests.support.services import free_port, until

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{}"

def upgrade():
    op.add_column("batches", sa.Column("colour", sa.Text()))
    {}
"""


def next_release(monkeypatch, tmp_path, last_step="pass"):
    shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (tmp_path / "migrations/versions/9000_next.py").write_text(NEXT_MIGRATION.format(schema.REVISION, last_step))
    monkeypatch.setattr(schema, "MIGRATIONS", tmp_path / "migrations")
    monkeypatch.setattr(schema, "REVISION", "9000")


def test_a_file_upgrades_itself_after_a_copy_and_a_server_when_asked(database, database_url, monkeypatch, tmp_path):
    store(database, easy_boards(3))
    before = schema.REVISION
    next_release(monkeypatch, tmp_path)
    if not database.is_sqlite:
        with pytest.raises(ServiceError, match="run: puzzlemill db upgrade"):
            schema.open_database(database_url)
    schema.open_database(database_url, upgrade=not database.is_sqlite).close()
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT runs, colour FROM batches").all() == [(3, None)]
    if database.is_sqlite:
        with closing(sqlite3.connect(tmp_path / f"runs.db.schema-{before}.bak")) as copy:
            assert copy.execute("SELECT version_num, runs FROM alembic_version, batches").fetchall() == [(before, 3)]


def test_a_failed_upgrade_changes_nothing(database, database_url, monkeypatch, tmp_path):
    store(database, easy_boards(3))
    with monkeypatch.context() as patch:
        next_release(patch, tmp_path, "1 / 0")
        with pytest.raises(ZeroDivisionError):
            schema.open_database(database_url, upgrade=True)
    schema.open_database(database_url).close()
    with database.read() as connection:
        assert "colour" not in connection.exec_driver_sql("SELECT * FROM batches").one()._fields
    assert [batch.runs for batch in newest_batches(database, None)] == [3]


def test_an_upgrade_tells_which_parts_of_old_solvers_are_a_users(database_url, monkeypatch, tmp_path):
    rules, guess, mine = "a" * 16, "b" * 16, "c" * 16
    catalogue = Catalogue(
        [
            Description(kind="family", name="flips", summary="", version=rules),
            Description(kind="heuristic", name="flips", summary="", version=guess),
            Description(kind="solver", name="mine", summary="", version=mine),
        ]
    )
    old = [
        ("tiles", "auto", "2"),
        ("tiles", "bfs", "1"),
        ("tiles", "mine", mine),
        ("tiles", "astar:heuristic=flips", f"1+flips@{guess}"),
        ("flips", "auto", f"1+flips@{rules}"),
        ("flips", "mine", f"{mine}+flips@{rules}"),
        ("flips", "astar:heuristic=flips", f"1+flips@{rules}+flips@{guess}"),
    ]
    today = [replace(catalogue.resolve(spec)[family], version=version) for family, spec, version in old]
    with monkeypatch.context() as patch:
        shutil.copytree(schema.MIGRATIONS, tmp_path / "old", ignore=shutil.ignore_patterns("000[3-9]*"))
        patch.setattr(schema, "MIGRATIONS", tmp_path / "old")
        patch.setattr(schema, "REVISION", "0002")
        with closing(schema.open_database(database_url)) as database, database.write() as connection:
            insert = text(
                "INSERT INTO solvers (id, digest, family, name, params, spec, version, randomised, plugin) "
                "VALUES (:id, :digest, :family, :name, :params, :spec, :version, false, :plugin)"
            )
            for id, ((family, _, version), solver) in enumerate(zip(old, today, strict=True)):
                row = {"id": id, "digest": str(id), "family": family, "plugin": len(version) > 1}
                connection.execute(insert, vars(solver) | row | {"params": json.dumps(solver.params)})
    with closing(schema.open_database(database_url, upgrade=True)) as database, database.read() as connection:
        assert [stored_solver(row) for row in connection.execute(select(SolverRow).order_by(SolverRow.id))] == today


def test_prune_deletes_only_what_it_is_told_to(mill):
    mill.run("submit", "--board", ONE_MOVE)
    reused = mill.records("submit", "--board", ONE_MOVE)
    waiting = store(mill.database, UNSOLVABLE, queue="nobody")
    assert "Deleted 0 runs" in mill.run("db", "prune").stderr
    assert "has not finished" in mill.run("db", "prune", "--batch", waiting, "--yes", code=2).stderr
    assert "would delete 2 runs of 2 batches" in mill.run("db", "prune", "--older-than", "1ms", "--dry-run").stderr
    mill.run("db", "prune", "--batch", 1, input="n\n", code=1)
    assert len(mill.records("status")) == 3
    mill.run("db", "prune", "--batch", 1, input="y\n")
    assert mill.records("history", "--status", "solved") == reused
    mill.run("db", "prune", "--older-than", "1ms", "--yes")
    assert [batch["batch"] for batch in mill.records("status")] == [waiting]
    assert mill.query("SELECT count(*) FROM sources") == [(1,)]


def test_prune_removes_an_abandoned_draft_but_not_one_being_written(local):
    for age in ("-2 days", "-1 minute"):
        batch = store(local.database, easy_boards(3))
        with local.database.write() as connection:
            connection.exec_driver_sql(
                f"UPDATE batches SET submitted_at = NULL, created_at = datetime('now', '{age}') WHERE id = {batch}"
            )
    assert "1 interrupted submission" in local.run("db", "prune").stderr
    assert local.query("SELECT DISTINCT batch_id FROM runs") == [(batch,)]


def test_a_retry_of_a_batch_that_is_pruned_meanwhile_publishes_nothing(database, monkeypatch):
    cancel(database, batch := store(database, easy_boards(6)))
    add_runs = Draft.add_runs
    monkeypatch.setattr("puzzlemill.scheduler.upkeep.retry.PAGE", 2)
    monkeypatch.setattr(Draft, "add_runs", lambda *given: (add_runs(*given), delete_batches(database, [batch])))
    with pytest.raises(UsageError, match="batch 1 has been deleted"):
        retry(database, batch, request_of(database, batch), Catalogue())
    assert newest_batches(database, None) == []


def test_a_submission_that_is_pruned_meanwhile_publishes_nothing(database, monkeypatch):
    add_runs = Draft.add_runs
    monkeypatch.setattr("puzzlemill.scheduler.upkeep.prune._ABANDONED_SECONDS", -60)
    monkeypatch.setattr(Draft, "add_runs", lambda *given: (add_runs(*given), delete_batches(database, [])))
    with pytest.raises(UsageError, match="submit it again"):
        store(database, easy_boards(2))
    assert newest_batches(database, None) == []


def test_a_handle_on_a_pruned_batch_says_so(tmp_path):
    with puzzlemill.connect(database=tmp_path / "runs.db") as mill:
        batch = mill.batch(store(mill.database, ONE_MOVE))
        batch.cancel()
        delete_batches(mill.database, [batch.id])
        for ask in (batch.wait, batch.status, batch.retry, lambda: list(batch.runs())):
            with pytest.raises(UsageError, match="batch 1 has been deleted"):
                ask()


def test_a_sources_warnings_are_kept_through_a_retry(database):
    (source,) = read_data(ONE_MOVE, "board", ReadOptions())
    batch = submit(database, [replace(source, warnings=("took line 1 as a title",))], Plan(Request(), Catalogue()))
    cancel(database, batch)
    retry(database, batch, request_of(database, batch), Catalogue())
    assert warnings_of(database, 1) == warnings_of(database, 2) == ["took line 1 as a title"]


def test_a_worker_logs_a_line_for_each_event_without_passwords(cluster, postgresql, redis):
    structured, plain = cluster.worker(), cluster.start("worker", "--concurrency", 1, "--queue", "plain")
    (first,) = cluster.records("submit", "--board", ONE_MOVE)
    cluster.run("submit", "--board", UNSOLVABLE, "--queue", "plain")
    (entry,) = until(lambda: logged(structured, "finished"))
    assert {
        "batch": first["batch"],
        "run": first["run"],
        "worker": first["worker"],
        "status": "solved",
    }.items() <= entry.items()
    until(lambda: "batch=2 run=2 status=unsolvable" in plain.log.read_text())
    status = cluster.run("status")
    seen = structured.log.read_text() + plain.log.read_text() + status.stdout + status.stderr
    assert f"puzzlemill:***@127.0.0.1:{postgresql.port}" in status.stderr
    assert postgresql.password not in seen + str(cluster.query("SELECT * FROM workers"))
    assert redis.password not in seen


@pytest.mark.parametrize("debug", [[], ["--debug"]])
@pytest.mark.parametrize(
    ("option", "url"),
    [
        ("--database", "postgresql://me:hunter%402@127.0.0.1:{}/x"),
        ("--database", "postgresql://me@127.0.0.1:{}/x?password=hunter2"),
        ("--database", "postgresql://me:hunter@2@127.0.0.1:{}/x"),
        ("--broker", "redis://:hunter2@127.0.0.1:{}/0"),
        ("--broker", "redis://:hunter/2@127.0.0.1:{}/0"),
    ],
)
def test_no_error_shows_a_password(local, option, url, debug):
    done = local.run(*debug, "submit", "--board", ONE_MOVE, option, url.format(free_port()), code=2)
    assert "hunter" not in done.stdout + done.stderr
    assert "can't use the" in done.stderr or "percent-encoded" in done.stderr


def test_a_known_password_is_masked_anywhere():
    check_url("redis://:s3cr%2Ft-word@127.0.0.1", "--broker", ("redis",))
    assert mask("failed with s3cr/t-word at redis://u:other@h") == "failed with *** at redis://u:***@h"
    with pytest.raises(UsageError):
        check_url("amqp://127.0.0.1", "--broker", ("redis",))
