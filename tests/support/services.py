"""Real Redis and PostgreSQL servers on free loopback ports, for tests and benchmarks."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psycopg
import redis


class MissingService(Exception):
    """A program that a test needs is not installed."""


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        raise MissingService(f"{name} is not installed")
    return found


def postgresql_program(name):
    return program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=60, pause=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


class Server:
    stop_signal = signal.SIGTERM

    def __init__(self, *, password=None, command=()):
        """`command` replaces the program and its own arguments; the address and the folder are still added."""
        self.port, self.password, self.command = free_port(), password or secrets.token_hex(8), list(command)
        self.process, self.account = None, {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="puzzlemill-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.arguments(), cwd=self.folder, stdout=output, stderr=output, **self.account
            )
        until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self, how=None):
        if self.process:
            self.process.send_signal(how or self.stop_signal)
            self.process.wait()


class Redis(Server):
    @property
    def url(self):
        return f"redis://:{quote(self.password)}@127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url)

    def arguments(self):
        name, *own = self.command or ["redis-server", "--save", "", "--requirepass", self.password]
        return [program(name), *own, "--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder]

    def answers(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.RedisError:
            return False


class PostgreSQL(Server):
    stop_signal = signal.SIGQUIT  # Without a last checkpoint, which can take seconds.
    user = "puzzlemill"

    def __init__(self, *, durable=True, **options):
        """A test must not wait for a busy disk, but a benchmark should. Only a power cut shows the difference."""
        super().__init__(**options)
        self.durable = durable

    def url(self, name):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_databases(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            made = "SELECT datname FROM pg_database WHERE NOT datistemplate AND datname <> 'postgres'"
            for (name,) in connection.execute(made).fetchall():
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def prepare(self):
        initdb = postgresql_program("initdb")
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        settings = ["--username", self.user, "--pwfile", "password", "--auth", "scram-sha-256", "--no-sync"]
        command = [initdb, "data", "--encoding", "UTF8", "--locale", "C", *settings]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.account)

    def arguments(self):
        name, *own = self.command or ["postgres", "-c", "max_connections=200"]
        own += ["-c", f"fsync={self.durable}"]
        return [postgresql_program(name), *own, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
