"""The SQLite file: whole by itself, private, and writable whatever its readers do."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import puzzlemill
from puzzlemill.core.errors import ServiceError
from puzzlemill.models.db import database, sqlite
from puzzlemill.models.db.schema import open_database
from tests.support.in_process import command
from tests.support.mill import ROOT
from tests.support.samples import ONE_MOVE, easy_boards

RELEASED = ROOT / "tests/releases/0002/sqlite.db"


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 2)
    with puzzlemill.connect(tmp_path / "runs.db") as client:
        yield client


@pytest.fixture
def old_file(tmp_path):
    with closing(sqlite3.connect(shutil.copy(RELEASED, tmp_path / "old.db"))) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return tmp_path / "old.db"


def test_a_copy_of_the_open_file_has_every_finished_batch_and_nothing_needs_shared_memory(client, tmp_path):
    for _ in range(3):
        client.submit(boards=ONE_MOVE).cancel()
    assert [path.name for path in tmp_path.iterdir()] == ["runs.db"]
    with puzzlemill.connect(shutil.copy(tmp_path / "runs.db", tmp_path / "copy.db")) as copy:
        assert [batch.state for batch in copy.batches()] == ["finished"] * 3


def test_a_file_leaves_wal_mode_however_many_open_it_at_once(old_file):
    with ThreadPoolExecutor(6) as pool:
        for opened in list(pool.map(open_database, [f"sqlite:///{old_file}"] * 6)):
            opened.close()
    with closing(sqlite3.connect(old_file)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_file_that_another_program_keeps_in_wal_mode_is_not_written(old_file, monkeypatch):
    monkeypatch.setattr(database, "_SWITCH_SECONDS", 0.1)
    with closing(sqlite3.connect(old_file)) as notebook:
        notebook.execute("SELECT * FROM batches").fetchall()
        with pytest.raises(ServiceError, match="another program holds it"):
            puzzlemill.connect(old_file)


@pytest.mark.parametrize("listing", ["history", "best"])
def test_a_half_read_listing_keeps_nobody_from_writing(client, tmp_path, listing):
    (tmp_path / "boards.txt").write_text(easy_boards(1200))
    client.submit(tmp_path / "boards.txt").cancel()
    whole, rows = [each.index for each in getattr(client, listing)()], iter(getattr(client, listing)())
    first = next(rows)
    assert client.submit(boards=ONE_MOVE).id == 2
    assert [each.index for each in (first, *rows)] == whole
    assert len(whole) > 600


@pytest.mark.parametrize("discarded", [False, True])
def test_a_query_that_an_interrupt_broke_off_keeps_nobody_from_writing(client, tmp_path, discarded):
    with client.database.read() as connection:
        half_read = connection.exec_driver_sql("SELECT name FROM sqlite_master")
        half_read.fetchone()
        if discarded:  # SQLAlchemy does this when the interrupt comes during one of its calls.
            connection.invalidate()
    with closing(sqlite3.connect(tmp_path / "runs.db", timeout=0, isolation_level=None)) as other:
        assert other.execute("INSERT INTO identity VALUES ('other')").rowcount == 1


def test_a_file_can_be_written_while_db_copy_reads_it(client, tmp_path):
    client.submit(boards=ONE_MOVE).cancel()
    with puzzlemill.connect(tmp_path / "ours.db") as ours:
        ours.copy_from(tmp_path / "runs.db", progress=lambda *_: client.submit(boards=ONE_MOVE))
    assert len(list(client.batches())) > 1


def test_a_damaged_file_is_called_damaged(client, tmp_path):
    content = (file := tmp_path / "runs.db").read_bytes()
    file.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    message = command(f"sqlite:///{file}", "history", code=2).stderr
    assert "the file is damaged" in message
    assert "space" not in message


def test_a_full_database_is_named(client):
    with pytest.raises(ServiceError, match=r"runs\.db: .*free some space"), client.database.write() as connection:  # noqa: PT012
        connection.exec_driver_sql("PRAGMA max_page_count = 1").close()
        connection.exec_driver_sql("INSERT INTO identity VALUES (hex(randomblob(99999)))")


def test_a_new_file_is_its_owners_alone_until_that_owner_shares_it(client, tmp_path):
    file = tmp_path / "runs.db"
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o660)
    puzzlemill.connect(file).close()
    assert file.stat().st_mode & 0o777 == 0o660


@pytest.mark.parametrize("existing", [False, True])
def test_the_data_folder_with_its_database_and_backups_is_private(tmp_path, monkeypatch, existing):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    folder = database.data_folder()
    if existing:
        folder.mkdir(0o755)
        for name in ("puzzlemill.db", "puzzlemill.db.schema-0001.bak"):
            shutil.copy(RELEASED, folder / name).chmod(0o644)
    puzzlemill.connect().close()
    assert folder.stat().st_mode & 0o777 == 0o700
    assert [path.stat().st_mode & 0o777 for path in folder.iterdir()] == [0o600] * (3 if existing else 1)
