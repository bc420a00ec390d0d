"""Real Redis and PostgreSQL servers on free loopback ports, for tests and benchmarks: those of `cluster start`."""

import os
import secrets
import shutil
import signal
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import redis

from puzzlemill.models.db.schema import open_database
from puzzlemill.worker.cluster import servers
from puzzlemill.worker.cluster.servers import free_port

__all__ = ["MissingService", "PgBouncer", "PostgreSQL", "Redis", "free_port", "postgresql_program", "program", "until"]


class MissingService(Exception):
    """A program that a test needs is not installed."""


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        raise MissingService(f"{name} is not installed")
    return found


def postgresql_program(name):
    return program(name, *(each.resolve().parent for each in servers.find_programs("postgres")))


def until(condition, seconds=120, pause=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


class _Temporary:
    """A server in a folder that goes with it."""

    def __init__(self, *, password=None, arguments=(), **options):
        """`arguments` are added to the server's command line."""
        folder, self.arguments = Path(tempfile.mkdtemp(prefix="puzzlemill-"), "server"), list(map(str, arguments))
        super().__init__(folder=folder, password=password or secrets.token_hex(8), ends_with_thread=False, **options)

    def __exit__(self, *_):
        super().__exit__()
        shutil.rmtree(self.folder.parent)

    def command(self):
        return super().command() + self.arguments


class Redis(_Temporary, servers.Redis):
    def __init__(self, **options):
        super().__init__(forbidden=(), **options)

    @property
    def url(self):
        return f"redis://:{quote(self.password)}@127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url)


class PostgreSQL(_Temporary, servers.PostgreSQL):
    stop_signal = signal.SIGQUIT  # Without a last checkpoint, which can take seconds.

    def __init__(self, **options):
        """A test passes `durable=False`, so as not to wait for a busy disk. A benchmark should wait."""
        super().__init__(user="puzzlemill", settings={"max_connections": 200}, **options)

    def url(self, name):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(4)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def migrated_database(self):
        """A copy of one that has its tables, which is much quicker than running the migrations again."""
        name = f"test_{secrets.token_hex(4)}"
        with self.connect() as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'migrated'").fetchone():
                open_database(self.new_database("migrated")).close()
                connection.execute("ALTER DATABASE migrated IS_TEMPLATE true")
            connection.execute(f"CREATE DATABASE {name} TEMPLATE migrated")
        return self.url(name)

    def drop_databases(self):
        with self.connect() as connection:
            made = "SELECT datname FROM pg_database WHERE NOT datistemplate AND datname <> 'postgres'"
            for (name,) in connection.execute(made).fetchall():
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class PgBouncer(_Temporary, servers.PgBouncer):
    def __init__(self, postgresql):
        super().__init__(postgresql=postgresql, user=postgresql.user, password=postgresql.password)

    def url(self, name):
        return self.postgresql.url(name).replace(f":{self.postgresql.port}/", f":{self.port}/")
