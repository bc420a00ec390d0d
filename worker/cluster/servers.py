"""PostgreSQL, Redis and PgBouncer as child processes, each with its settings and data in a folder of its own."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, ClassVar, Self

import psycopg
from psycopg import sql

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.system.process_tree import signal_at_parents_death

LOOPBACK = "127.0.0.1"
_OFF_THE_PATH = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin", "usr/sbin")


class MissingProgramError(ServiceError):
    def __init__(self, package: str) -> None:
        super().__init__(
            f"{package} is not installed. Get it from your system (sudo apt install {package}) or, without root, "
            f"from conda-forge (conda install -c conda-forge {package})"
        )


def find_programs(*names: str) -> list[Path]:
    """Those on the PATH come first, then those beside Python, and then those where systems' packages put them."""
    elsewhere = [folder for pattern in _OFF_THE_PATH for folder in sorted(Path("/").glob(pattern), reverse=True)]
    folders = [*map(Path, os.get_exec_path()), Path(sys.executable).parent, *elsewhere]
    return [Path(found).absolute() for each in folders for name in names if (found := shutil.which(name, path=each))]


def required_program(package: str, *names: str) -> Path:
    if not (found := find_programs(*names)):
        raise MissingProgramError(package)
    return found[0]


def free_port(address: str = LOOPBACK, preferred: int = 0) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with suppress(OSError), socket.create_server((address, preferred), family=family) as probe:
        return int(probe.getsockname()[1])
    with socket.create_server((address, 0), family=family) as probe:
        return int(probe.getsockname()[1])


def write_secret(path: Path, text: str, owner: int = -1) -> None:
    """The file appears whole, and only its owner can ever read it."""
    with NamedTemporaryFile("w", dir=path.parent, prefix=".", delete=False) as draft:
        os.fchown(draft.fileno(), owner, -1)
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def kept_password(path: Path) -> str:
    """The password in this file, which is made if there is none."""
    if not path.exists():
        write_secret(path, secrets.token_hex(16))
    return path.read_text()


@dataclass(frozen=True)
class Certificate:
    public: str
    key: str = field(repr=False)

    @classmethod
    def kept_in(cls, folder: Path) -> Self:
        """It is self-signed and names no host, because clients trust this one alone, wherever it is shown."""
        if not (path := folder / "certificate.pem").exists():
            request = "req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=puzzlemill -keyout key.pem"
            command = [str(required_program("openssl", "openssl")), *request.split()]
            made = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, umask=0o077)
            if made.returncode:
                raise ServiceError(f"openssl can't make a certificate: {made.stderr.strip()}")
            write_secret(path, made.stdout)
        return cls(path.read_text(), (folder / "key.pem").read_text())


@dataclass(kw_only=True)
class Daemon:
    """A process that runs until it is stopped."""

    folder: Path
    """Its name is the process's name, and the log stands beside it."""
    held: Sequence[int] = ()
    """Descriptors that the process keeps open, such as a lock's."""
    ends_with_thread: bool = True
    """On Linux it is stopped when the thread that started it ends, even by `kill -9`."""
    process: "subprocess.Popen[bytes] | None" = None
    stop_signal: ClassVar[int] = signal.SIGTERM

    @property
    def log(self) -> Path:
        return self.folder.with_suffix(".log")

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def command(self) -> list[str]:
        raise NotImplementedError

    def start(self) -> None:
        self.process = self._spawn(self.command())

    def ask_to_stop(self, number: int | None = None) -> None:
        if self.process:
            self.process.send_signal(number or self.stop_signal)

    def wait(self) -> None:
        if self.process:
            self.process.wait()

    def stop(self, number: int | None = None) -> None:
        self.ask_to_stop(number)
        self.wait()

    def failure(self) -> ServiceError:
        last_lines = " ".join(" ".join(self.log.read_text(errors="replace").splitlines()[-4:]).split())
        return ServiceError(f"{self.folder.name} can't start. The end of {self.log} says: {last_lines}")

    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
        """In a session of its own, so that Ctrl-C reaches only us, and we can stop the processes in order."""
        if self.ends_with_thread:
            options["preexec_fn"] = partial(signal_at_parents_death, self.stop_signal)
        with self.log.open("a") as log:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(command, start_new_session=True, pass_fds=self.held, **streams, **options)


@dataclass(kw_only=True)
class Server(Daemon):
    """Runs within a `with` block. If we are root, it runs as the owner of its folder, or else as `nobody`."""

    password: str = field(repr=False)
    address: str = LOOPBACK
    port: int = field(default_factory=free_port)
    certificate: Certificate | None = None
    """With one, the server refuses connections without TLS."""

    def __enter__(self) -> Self:
        self.folder.mkdir(0o700, exist_ok=True)
        self._descriptor = os.open(self.folder, os.O_RDONLY)
        self._inside = str(self.folder.absolute())
        self.account: dict[str, Any] = {}
        try:
            if os.geteuid() == 0:
                self._give_up_root()
            if self.certificate:
                self._write("certificate.pem", self.certificate.public)
                self._write("key.pem", self.certificate.key)
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        os.close(self._descriptor)

    def prepare(self) -> None:
        """Write the settings."""

    def answers(self) -> bool:
        with suppress(OSError), socket.create_connection((self.local_address, self.port), timeout=5):
            return True
        return False

    @property
    def local_address(self) -> str:
        return {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.address, self.address)

    def start(self) -> None:
        """Returns when it answers."""
        super().start()
        while self.is_running and not self.answers():
            time.sleep(0.02)
        if not self.is_running:
            raise self.failure()

    def _give_up_root(self) -> None:
        owner, nobody = self.folder.stat(), pwd.getpwnam("nobody")
        user, group = (owner.st_uid, owner.st_gid) if owner.st_uid else (nobody.pw_uid, nobody.pw_gid)
        os.fchown(self._descriptor, user, group)
        self.account = {"user": user, "group": group, "extra_groups": []}
        if sys.platform == "linux":  # That user may not pass through the folders above, such as /root.
            self.held, self._inside = [*self.held, self._descriptor], f"/proc/self/fd/{self._descriptor}"

    def _write(self, name: str, *lines: str) -> None:
        write_secret(self.folder / name, "\n".join(lines) + "\n", self.account.get("user", -1))

    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
        return super()._spawn(command, **{"cwd": self.folder, **self.account, **options})


@dataclass(kw_only=True)
class Redis(Server):
    """Or Valkey. It stores nothing."""

    forbidden: Sequence[str] = ("CONFIG", "DEBUG", "MODULE", "REPLICAOF", "SLAVEOF", "SHUTDOWN")
    """With these commands, whoever has the password could write files or run code as the server's user."""

    @staticmethod
    def program() -> Path:
        return required_program("redis-server", "redis-server", "valkey-server")

    def prepare(self) -> None:
        tls = ["port 0", "tls-cert-file certificate.pem", "tls-key-file key.pem", "tls-auth-clients no"]
        self._write(
            "redis.conf",
            *(f"bind {self.address}", f'requirepass "{self.password}"', 'save ""', "tcp-backlog 4096"),
            *([f"tls-port {self.port}", *tls] if self.certificate else [f"port {self.port}"]),
            *(f'rename-command {name} ""' for name in self.forbidden),
        )

    def command(self) -> list[str]:
        return [str(self.program()), f"{self._inside}/redis.conf"]


@dataclass(kw_only=True)
class PostgreSQL(Server):
    """`user` and `password` are the superuser's."""

    user: str = "postgres"
    settings: dict[str, object] = field(default_factory=dict)
    durable: bool = True
    """False saves waiting for the disk, and a power cut then loses the data."""
    stop_signal: ClassVar[int] = signal.SIGINT  # SIGTERM would wait for the clients to leave.

    def program(self) -> Path:
        """Only the major version that made the data can read it."""
        newest = required_program("postgresql", "postgres")
        if not (made_by := self.folder / "data" / "PG_VERSION").exists():
            return newest
        version = made_by.read_text().strip()
        for each in find_programs("postgres"):
            if f"(PostgreSQL) {version}." in subprocess.check_output([each, "--version"], text=True):
                return each
        raise ServiceError(
            f"the data in {self.folder} needs PostgreSQL {version}: conda install -c conda-forge postgresql={version}"
        )

    def prepare(self) -> None:
        self._postgres = self.program().resolve()
        if not (self.folder / "data").exists():
            self._initialise()
        # It may name a process of another host. Whoever starts this server knows that no other uses the folder.
        (self.folder / "data" / "postmaster.pid").unlink(missing_ok=True)
        self._write("data/pg_hba.conf", f"{'hostssl' if self.certificate else 'host'} all all all scram-sha-256")

    def command(self) -> list[str]:
        settings = {"listen_addresses": self.address, "port": self.port, "unix_socket_directories": ""}
        settings |= {"fsync": self.durable, "password_encryption": "scram-sha-256", **self.settings}
        if self.certificate:
            settings |= {"ssl": "on", "ssl_cert_file": "../certificate.pem", "ssl_key_file": "../key.pem"}
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [str(self._postgres), "-D", f"{self._inside}/data", *options]

    def answers(self) -> bool:
        """Raises if it is up but refuses us, which waiting would not mend."""
        try:
            self.connect().close()
        except psycopg.OperationalError as error:
            if "authentication failed" in str(error):
                raise ServiceError(f"the data in {self.folder} has another password than the folder keeps") from None
            return False
        return True

    def connect(self) -> psycopg.Connection[Any]:
        login: dict[str, Any] = {"user": self.user, "password": self.password, "dbname": "postgres"}
        login |= {"sslmode": "require" if self.certificate else "disable", "sslrootcert": self.folder / "none"}
        return psycopg.connect(host=self.local_address, port=self.port, connect_timeout=5, autocommit=True, **login)

    def provide(self, database: str, user: str, password: str) -> None:
        """Make sure of a database, and of a user who owns it and has no other rights."""
        names = {"database": sql.Identifier(database), "user": sql.Identifier(user), "password": sql.Literal(password)}
        with self.connect() as connection:
            if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [user]).rowcount:
                connection.execute(sql.SQL("CREATE ROLE {user} LOGIN").format(**names))
            connection.execute(sql.SQL("ALTER ROLE {user} PASSWORD {password}").format(**names))
            if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [database]).rowcount:
                connection.execute(sql.SQL("CREATE DATABASE {database} OWNER {user}").format(**names))

    def _initialise(self) -> None:
        """The data is made under another name, so that an interrupted start leaves no half of it."""
        shutil.rmtree(self.folder / "draft", ignore_errors=True)
        self._write("password", self.password)
        command = [str(self._postgres.with_name("initdb")), f"{self._inside}/draft", "--username", self.user]
        command += ["--pwfile", f"{self._inside}/password", "--auth", "scram-sha-256", "--encoding", "UTF8"]
        if self._spawn([*command, "--locale", "C", *([] if self.durable else ["--no-sync"])]).wait():
            raise self.failure()
        (self.folder / "draft").rename(self.folder / "data")

    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
        return super()._spawn(command, cwd="/")  # It must be able to reach its working folder by name.


@dataclass(kw_only=True)
class PgBouncer(Server):
    """Lets thousands of clients share a few of PostgreSQL's connections, as `user` with `password`."""

    postgresql: PostgreSQL
    user: str

    def prepare(self) -> None:
        tls = ["sslmode = require", "cert_file = certificate.pem", "key_file = key.pem"] if self.certificate else []
        self._write("users", f'"{self.user}" "{self.password}"')
        self._write(
            "pgbouncer.ini",
            *("[databases]", f"* = host={self.postgresql.local_address} port={self.postgresql.port}", "[pgbouncer]"),
            *(f"listen_addr = {self.address}", f"listen_port = {self.port}", "listen_backlog = 4096"),
            *("unix_socket_dir =", "auth_type = scram-sha-256", "auth_file = users", "server_tls_sslmode = prefer"),
            *("pool_mode = transaction", "default_pool_size = 20", "max_client_conn = 10000"),
            *("server_login_retry = 1", "log_connections = 0", "log_disconnections = 0", "log_stats = 0"),
            *(f"client_tls_{line}" for line in tls),
        )

    def command(self) -> list[str]:
        return [str(required_program("pgbouncer", "pgbouncer")), "pgbouncer.ini"]
