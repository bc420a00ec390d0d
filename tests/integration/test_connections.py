"""Connections to the database and the broker: their deadlines, their errors and their URLs."""

import os
import signal
from contextlib import closing

import pytest

from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.models.db import postgresql as watched
from puzzlemill.models.db.database import Database, QueryError
from puzzlemill.models.db.urls import check_url, mask
from puzzlemill.scheduler.broker import Broker
from puzzlemill.scheduler.outage import retry_during_outage
from tests.support.proxy import Proxy
from tests.support.services import Redis, until


@pytest.fixture
def server(postgresql, monkeypatch):
    """A database behind its `proxy`, with little patience."""
    monkeypatch.setattr(watched, "SILENCE_SECONDS", 1.2)
    with Proxy(postgresql) as proxy, closing(Database(proxy.url(postgresql.new_database()))) as database:
        database.proxy = proxy
        yield database


def ask(database, sql):
    with database.write() as connection:
        return connection.exec_driver_sql(sql).scalar()


def test_a_silent_connection_is_given_up_and_replaced(server):
    with pytest.raises(ServiceError, match="gone silent"), server.read() as connection:  # noqa: PT012
        server.proxy.silence()
        connection.exec_driver_sql("SELECT 1")
    assert ask(server, "SELECT 2") == 2
    server.proxy.silence()
    assert ask(server, "SELECT 3") == 3


def test_a_frozen_server_process_is_given_up(server):
    frozen = ask(server, "SELECT pg_backend_pid()")
    os.kill(frozen, signal.SIGSTOP)
    try:
        assert ask(server, "SELECT pg_backend_pid()") != frozen
    finally:
        os.kill(frozen, signal.SIGCONT)


def test_a_long_query_is_waited_for_unless_calls_are_limited(server):
    assert ask(server, "SELECT 7 FROM pg_sleep(3)") == 7
    server.longest_call = 1
    with pytest.raises(ServiceError, match="no answer"):
        ask(server, "SELECT 7 FROM pg_sleep(1000)")


def test_a_locked_table_is_named_as_the_cause_and_no_statement_stays_behind(server):
    with server.write() as connection:
        connection.exec_driver_sql("CREATE TABLE busy (id INT)")
    with server.read() as holder:
        holder.exec_driver_sql("LOCK TABLE busy")
        with pytest.raises(ServiceError, match="another session holds a lock"):
            ask(server, "SELECT * FROM busy")
        until(lambda: not ask(server, "SELECT count(*) FROM pg_locks WHERE NOT granted"))


@pytest.mark.parametrize("sql", ["SELEKT 1", "SELECT nothing FROM runs", "SELECT abs(-9223372036854775807 - 1)"])
def test_a_faulty_statement_is_not_waited_out_as_an_outage(database, sql):
    with pytest.raises(QueryError, match="refused a statement"):
        retry_during_outage(database, lambda: ask(database, sql))


@pytest.mark.parametrize(
    ("password", "text", "masked"),
    [
        ("test", "tests/latest.csv and test/test.csv: a test", None),
        ("week2026", "boards/week2026/a.csv, week2026.csv", None),
        ("1234", "Batch 1234: 12345 runs", None),
        ("test", "redis://:test@host, password 'test'", "redis://:***@host, password '***'"),
        ("week2026", "refused week2026.", "refused ***."),
        ("0f3a9c1b7e5d2468", "x0f3a9c1b7e5d2468/y", "x***/y"),
    ],
)
def test_a_password_is_hidden_without_spoiling_other_text(password, text, masked):
    check_url(f"redis://:{password}@127.0.0.1", "--broker", ("redis",))
    assert mask(text) == (masked or text)


def test_the_broker_takes_redis_py_s_url_options_and_odd_passwords():
    with Redis(password="a;b[%41") as redis:
        url = f"redis://:a;b%5B%2541@127.0.0.1:{redis.port}?db=3&socket_timeout=7&client_name=mine&retry_on_timeout=yes"
        with closing(Broker(url)) as broker:
            assert not broker.is_away()
            assert "3" in {client["db"] for client in redis.client().client_list() if client["name"] == "mine"}
        with pytest.raises(UsageError, match="can't use protocol in --broker"):
            Broker(f"{url}&protocol=3")
        with pytest.raises(UsageError, match="%5B for"):
            Broker(url.replace("%5B", "["))


def test_a_redis_user_without_channel_rights_is_refused_with_the_remedy(redis):
    url, rights = f"redis://ann:secret@127.0.0.1:{redis.port}", "ACL SETUSER ann on >secret resetchannels"
    redis.client().execute_command(*f"{rights} ~* +@all".split())
    with pytest.raises(ServiceError, match=r"give this Redis user the rights (.*)") as refusal:
        Broker(url).check()
    redis.client().execute_command(*f"{rights} {str(refusal.value).partition('the rights')[2]}".split())
    with closing(Broker(url)) as broker:
        broker.check()
