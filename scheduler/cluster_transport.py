"""kombu's Redis transport, which can also follow a cluster file: its path is the transport option `cluster`."""

import socket
import ssl
from pathlib import Path
from typing import Any

import redis
from kombu.transport import redis as kombu_redis

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.models.db.cluster_file import ClusterFile


class ClusterConnection(redis.Connection):
    cluster: ClusterFile

    def _connect(self) -> socket.socket:
        try:
            access = self.cluster.read()
        except PuzzlemillError as error:
            raise redis.ConnectionError(str(error)) from None
        self.port, self.password = access.broker_port, access.broker_password
        plain = self._reach_any(access.hosts)
        if not access.certificate:
            return plain
        # redis-py's own TLS would also trust the system's authorities.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.load_verify_locations(cadata=access.certificate)
        return context.wrap_socket(plain)

    def _reach_any(self, hosts: list[str]) -> socket.socket:
        self.host, *others = hosts
        try:
            reached: socket.socket = super()._connect()  # type: ignore[no-untyped-call]
        except OSError:
            if not others:
                raise
            return self._reach_any(others)
        return reached


class FollowingChannel(kombu_redis.Channel):  # type: ignore[misc]
    from_transport_options = (*kombu_redis.Channel.from_transport_options, "cluster")
    cluster: str | None = None

    @property
    def connection_class(self) -> Any:
        """kombu passes a connection only the arguments that it knows, so the file goes into a subclass."""
        if not self.cluster:
            return redis.Connection
        return type("Connection", (ClusterConnection,), {"cluster": ClusterFile(Path(self.cluster))})


class FollowingTransport(kombu_redis.Transport):  # type: ignore[misc]
    Channel = FollowingChannel
