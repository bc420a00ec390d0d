"""Running the page behind waitress."""

import logging
import signal
import socket
from collections.abc import Callable

from waitress.server import create_server

from puzzlemill.client.queue_runner import QueueRunner
from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.web.access import Access
from puzzlemill.dashboard.web.app import create_app
from puzzlemill.dashboard.web.solve_form import MOST_BYTES

_THREADS = 8


def serve(runner: QueueRunner, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the page's URL once it can be reached."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listen(access.address, port) as listener, runner.running():
        server = create_server(
            create_app(runner, access),
            sockets=[listener],
            threads=_THREADS,
            ident="puzzlemill",
            # Up to here, the page itself explains that an upload is too large.
            max_request_body_size=8 * MOST_BYTES,
        )
        host = f"[{access.address}]" if ":" in access.address else access.address
        announce(f"http://{host}:{listener.getsockname()[1]}/")
        server.run()  # Returns on KeyboardInterrupt.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # No second signal may cut short the handing back of runs.


def _listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(f"can't listen on {address} port {port}: {cause}; choose another --port or --host") from None
