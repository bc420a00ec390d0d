"""The file that `cluster start` writes. Each new connection reads it again, and so finds a cluster that has moved."""

import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from puzzlemill.core.errors import ServiceError, UsageError

FILE_NAME = "cluster.toml"
SERVERS_FOLDER = "servers"
"""Beside the file. It holds the servers' data, passwords and key."""
DATABASE_NAME = USER_NAME = "puzzlemill"


@dataclass(frozen=True, kw_only=True)
class ClusterAccess:
    hosts: list[str]
    """The names and addresses of the servers' host, to be tried in this order."""
    database_port: int
    database_password: str = field(repr=False)
    broker_port: int
    broker_password: str = field(repr=False)
    certificate: str = ""
    """The only one that is trusted, as PEM. Without it the servers are on loopback, and use no TLS."""

    def as_toml(self) -> str:
        import tomli_w

        warning = "# Keep this secret: whoever has it can submit, work, and read or change every result.\n"
        return warning + tomli_w.dumps(asdict(self), multiline_strings=True)


@dataclass(frozen=True)
class ClusterFile:
    """Stands in for the URL of the database, and for that of the broker."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def secrets(self) -> list[Path]:
        return [self.path.resolve(), self.path.resolve().with_name(SERVERS_FOLDER)]

    def read(self) -> ClusterAccess:
        try:
            return ClusterAccess(**tomllib.loads(self.path.read_text("utf-8-sig")))
        except (PermissionError, IsADirectoryError) as error:
            raise UsageError(f"can't read the cluster file {self}: {error.strerror}") from None
        except OSError as error:
            raise ServiceError(f"{error.strerror}; `puzzlemill cluster start` writes this file") from None
        except (ValueError, TypeError):
            raise UsageError(f"{self} is not a cluster file; name the {FILE_NAME} that `cluster start` wrote") from None


Address = str | ClusterFile
"""Where a service is: its URL, or the file that says so."""
