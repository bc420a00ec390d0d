"""A loopback proxy whose connections can go silent, for tests and benchmarks."""

import socket
import threading
from contextlib import suppress


class Proxy:
    """A silent connection still acknowledges whatever it is sent, but passes nothing on."""

    def __init__(self, server):
        self._server, self._listener = server, socket.create_server(("127.0.0.1", 0))
        self._open, self._silent, self._silence_new = set(), set(), False

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for end in (self._listener, *self._open):
            _hang_up(end)

    def url(self, direct):
        return direct.replace(f":{self._server.port}/", f":{self._listener.getsockname()[1]}/")

    def silence(self, *, new_ones_too=False):
        """Silence the connections that are open, for good."""
        self._silence_new = new_ones_too
        self._silent |= self._open

    def _accept(self):
        with suppress(OSError):
            while True:
                self._connect(self._listener.accept()[0])

    def _connect(self, near):
        try:
            far = socket.create_connection(("127.0.0.1", self._server.port))
        except OSError:
            near.close()
            return
        for source, target in ((near, far), (far, near)):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._open.add(source)
            if self._silence_new:
                self._silent.add(source)
            threading.Thread(target=self._pass_on, args=[source, target], daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self._silent:
                    target.sendall(data)
        for end in (source,) if source in self._silent else (source, target):
            self._open.discard(end)
            _hang_up(end)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
