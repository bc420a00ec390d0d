"""`db copy` adds another database's finished batches: whole, verified and once."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import insert, text, update

import puzzlemill
from puzzlemill.models.queries.history import improvements_of, warnings_of
from puzzlemill.models.tables import ImprovementRow, RunRow, SourceRow
from puzzlemill.scheduler.upkeep import copy
from puzzlemill.scheduler.upkeep.prune import delete_batches
from tests.support.files import contents_of
from tests.support.in_process import command
from tests.support.mill import EXAMPLES, ROOT
from tests.support.samples import ONE_MOVE, UNSOLVABLE, easy_boards
from tests.support.services import postgresql_program

RELEASE = ROOT / "tests/releases/0001"


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """A file with the batches `first`, `again`, which reuses its runs, and `open`, which has not run."""
    folder = tmp_path_factory.mktemp("solved")
    (folder / "boards.txt").write_text(easy_boards(3))
    with puzzlemill.connect(folder / "runs.db") as client:
        for name in ("first", "again"):
            paths = [folder / "boards.txt", EXAMPLES / "rushhour" / "market-day-6x6.csv"]
            client.submit(paths, boards=UNSOLVABLE, solvers="bfs", name=name).wait(jobs=1)
        client.submit(boards=ONE_MOVE, name="open")
        with client.database.write() as connection:
            connection.execute(insert(ImprovementRow).values(run_id=2, seconds=1e-9, length=99, lower_bound=1))
            connection.execute(update(SourceRow).where(SourceRow.id == 1).values(warnings='["assumed ü"]'))
    return folder / "runs.db"


@pytest.fixture
def theirs(solved, tmp_path):
    with puzzlemill.connect(shutil.copy(solved, tmp_path / "theirs.db")) as client:
        yield client


@pytest.fixture
def ours(database_url):
    """It has a batch already, so that every id differs."""
    with puzzlemill.connect(database_url) as client:
        client.submit(boards=["1 2 3/4 5 6/0 7 8", "1 2 3/4 5 0/7 8 6"], solvers="dfs", name="ours").cancel()
        yield client


def everything(client, name):
    """What users can learn about a batch's runs, without the ids."""
    runs = list(client.batch(name).runs())
    curves = improvements_of(client.database, [run.run for run in runs])
    return [
        {
            **run,
            "run": None,
            "batch": None,
            "curve": curves.get(run.run),
            "warnings": warnings_of(client.database, run.run),
        }
        for run in runs
    ]


def outcomes(merged):
    return {each.name: each.outcome for each in merged}


def count(client, rows):
    with client.database.read() as connection:
        return connection.scalar(text(f"SELECT count(*) FROM {rows}"))


def change(client, run, **values):
    with client.database.write() as connection:
        connection.execute(update(RunRow).where(RunRow.id == run).values(values))


def assert_again_reuses_first(client):
    assert count(client, "results a JOIN results b ON a.original = b.run AND a.puzzle = b.puzzle AND a.reused") == 5


def test_batches_go_there_and_back_whole_and_once(theirs, ours, database_url, tmp_path, monkeypatch):
    monkeypatch.setattr(copy, "_PAGE", 2)
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    ours.database.close()
    assert outcomes(ours.copy_from(theirs.database.file)) == {
        "first": "copied",
        "again": "copied",
        "open": "unfinished",
    }
    assert outcomes(ours.copy_from(theirs.database.file)) == {"first": "known", "again": "known", "open": "unfinished"}
    assert outcomes(theirs.copy_from(database_url)) == {"ours": "copied", "first": "known", "again": "known"}
    assert {each.outcome for each in ours.copy_from(database_url)} == {"known"}
    with puzzlemill.connect(tmp_path / "third.db") as third:
        third.copy_from(database_url)
        for name in ("first", "again", "ours"):
            assert everything(third, name) == everything(ours, name) == everything(theirs, name)
        assert_again_reuses_first(third)
    assert everything(ours, "again")[1]["curve"][0].length == 99
    assert everything(ours, "first")[0]["warnings"] == ["assumed ü"]
    assert ours.experiment("first").text.partition("paths")[2] == theirs.experiment("first").text.partition("paths")[2]
    assert count(ours, "workers") == 1


def test_an_interrupted_copy_shows_no_half_batch_and_is_finished_by_the_next(theirs, ours, monkeypatch):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(copy, "_PAGE", 2)
    with pytest.raises(KeyboardInterrupt):
        ours.copy_from(theirs.database.file, progress=interrupt)
    assert [batch.name for batch in ours.batches()] == ["first", "ours"]
    assert (count(ours, "results"), count(ours, "runs")) == (2 + 5, 2 + 5 + 2)
    assert outcomes(ours.copy_from(theirs.database.file))["again"] == "copied"
    assert count(ours, "runs") == count(ours, "results") == 2 + 5 + 5


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ({"moves": "U", "length": 1}, "run 2: the solution is wrong"),
        ({"length": 3}, "moves, not 3"),
        ({"moves": None}, "run 2: its solution is missing"),
        ({"lower_bound": 500, "optimal": False}, "run 2: its lower bound, 500, is above its length"),
        (
            {"status": "unsolvable", "moves": None, "length": None},
            "run 2: it is marked unsolvable, but its board passes",
        ),
        ({"status": "timeout"}, "run 2: it is marked optimal, but its status is timeout"),
    ],
)
def test_a_batch_with_a_false_result_is_refused_and_the_rest_is_copied(theirs, tmp_path, damage, problem):
    change(theirs, 2, **damage)
    done = command(f"sqlite:///{tmp_path}/ours.db", "db", "copy", theirs.database.file, code=1)
    assert "batch 1 is not copied" in done.stderr
    assert problem in done.stderr
    with puzzlemill.connect(tmp_path / "ours.db") as ours:
        assert [run.reused for run in ours.history()] == [True] * count(ours, "runs") == [True] * 5


def test_a_batch_with_a_refuted_proof_is_copied_without_the_proof(theirs, tmp_path):
    change(theirs, 2, source_id=1, status="gave_up", moves=None, length=None, optimal=False, lower_bound=500)
    done = command(f"sqlite:///{tmp_path}/ours.db", "db", "copy", theirs.database.file)
    assert "The proof of run 2 does not count" in done.stderr
    with puzzlemill.connect(tmp_path / "ours.db") as ours:
        assert [(run.run, run.status) for run in ours.history() if run.error] == [(2, "gave_up")]
        assert ours.stored_run(2).record.lower_bound is None


@pytest.mark.parametrize(
    ("table", "damage", "problem"),
    [
        ("runs", "details = '{'", "runs.details can't be '{'"),
        ("runs", "details = '[1]'", "runs.details"),
        ("runs", "expanded = 'many'", "runs.expanded can't be 'many'"),
        ("runs", "length = 'short'", "runs.length"),
        ("runs", "cpu_seconds = 9e999", "runs.cpu_seconds"),
        ("runs", "finished_at = 'Monday'", "runs.finished_at"),
        ("runs", "finished_at = 20240101", "runs.finished_at"),
        ("runs", "error = x'ff'", "runs.error"),
        ("runs", "optimal = 'false'", "not true or false"),
        ("runs", "solver_id = 99", "row 99 of solvers is missing"),
        ("runs", "source_id = 99", "its puzzle is missing"),
        ("sources", "warnings = '7'", "sources.warnings"),
        ("sources", "number = 'first'", "sources.number"),
        ("sources", "labels = '{'", "its puzzle is damaged"),
        ("improvements", "seconds = 'soon'", "improvements.seconds"),
        ("batches", "created_at = 'Monday'", "batches.created_at"),
        ("batches", "runs = 'five'", "batches.runs"),
        ("batches", "request = '{}'", "batches.request"),
        ("batches", "slots = 'few'", "batches.slots"),
        ("solvers", "params = ''", "solvers.params"),
        ("workers", "queues = '{'", "workers.queues"),
    ],
)
def test_a_batch_with_a_damaged_row_is_refused_by_name(theirs, tmp_path, table, damage, problem):
    with theirs.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE {table} SET {damage} WHERE id IN (1, 4)")
    with puzzlemill.connect(tmp_path / "ours.db") as ours:
        first, *_ = ours.copy_from(theirs.database.file)
        assert (first.name, first.outcome) == ("first", "refused")
        assert problem in first.problem
        assert len(list(ours.history())) == count(ours, "runs") <= 5


def test_a_reused_run_finds_its_original_when_that_is_copied_later(theirs, ours):
    change(theirs, 1, status="running")
    assert outcomes(ours.copy_from(theirs.database.file))["first"] == "unfinished"
    change(theirs, 1, status="solved")
    ours.copy_from(theirs.database.file)
    assert_again_reuses_first(ours)


def test_a_run_whose_original_was_pruned_stays_reused_and_points_at_no_other(theirs, ours):
    delete_batches(theirs.database, [1])
    ours.copy_from(theirs.database.file)
    assert all(run.reused for run in ours.batch("again").runs())
    assert count(ours, "runs WHERE reused_from IN (SELECT id FROM runs)") == 0


def test_a_released_database_is_copied_as_an_upgrade_would_leave_it_and_is_not_changed(database_url, tmp_path):
    (folder := tmp_path / "old").mkdir()
    if database_url.startswith("sqlite"):
        database_url = f"sqlite:///{shutil.copy(RELEASE / 'sqlite.db', folder)}"
    else:
        psql = [postgresql_program("psql"), "--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"]
        subprocess.run([*psql, "--file", RELEASE / "postgresql.sql", database_url], check=True)
    before = contents_of(folder)
    with puzzlemill.connect(tmp_path / "new.db") as new:
        merged = new.copy_from(database_url)
        assert contents_of(folder) == before
        if not before:
            assert "has schema 0001" in command(database_url, "status", code=2).stderr
        command(database_url, "db", "upgrade")
        with puzzlemill.connect(database_url) as upgraded:
            copied = [each for each in merged if each.outcome == "copied"]
            assert len(copied) == 5
            assert all(everything(new, each.batch) == everything(upgraded, each.source_batch) for each in copied)
        assert "copied" not in {each.outcome for each in new.copy_from(database_url)}


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_reading_a_file_leaves_no_trace(solved, tmp_path, journal):
    (folder := tmp_path / "a #1%").mkdir()
    with closing(sqlite3.connect(shutil.copy(solved, folder))) as connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
    before = contents_of(folder)
    done = command(f"sqlite:///{tmp_path}/new.db", "db", "copy", folder / "runs.db", "--format", "json")
    assert [each["batch"] for each in json.loads(done.stdout)] == [1, 2, None]
    assert contents_of(folder) == before


def test_two_copies_of_a_released_file_keep_their_own_later_batches(theirs, solved, tmp_path):
    """The migration names a batch by its database's token and its id, which such copies share."""
    with puzzlemill.connect(shutil.copy(solved, tmp_path / "ours.db")) as ours:
        for client, name in ((ours, "ours"), (theirs, "theirs")):
            client.submit(boards=ONE_MOVE, name=name).cancel()
            with client.database.write() as connection:
                connection.execute(text("UPDATE batches SET uid = 'token-4' WHERE id = 4"))
        assert outcomes(ours.copy_from(theirs.database.file))["theirs"] == "copied"
        merged = outcomes(theirs.copy_from(ours.database.file))
        assert (merged["ours"], merged["theirs"]) == ("copied", "known")


@pytest.mark.parametrize(
    ("content", "message"), [(None, "there is no file"), ("", "not a Puzzlemill"), ("text " * 50, "not a database")]
)
def test_a_source_that_is_no_database_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "other.db").write_text(content)
    assert message in command(f"sqlite:///{tmp_path}/new.db", "db", "copy", tmp_path / "other.db", code=2).stderr
    assert (tmp_path / "other.db").exists() == (content is not None)
