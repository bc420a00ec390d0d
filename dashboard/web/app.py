"""The Flask application: its routes, its headers, what it shows when something fails, and its server."""

import logging
import socket
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge
from werkzeug.routing import IntegerConverter

from puzzlemill.analysis.measures import MEASURES
from puzzlemill.client.queue_runner import QueueRunner
from puzzlemill.client.records import PrunedError
from puzzlemill.client.services import mask
from puzzlemill.core.errors import PuzzlemillError, ServiceError, UsageError
from puzzlemill.core.system import events
from puzzlemill.core.units import bytes_text
from puzzlemill.dashboard import markup
from puzzlemill.dashboard.web import access as access_pages
from puzzlemill.dashboard.web import batch_pages, history_pages, run_pages, solve_pages
from puzzlemill.dashboard.web.access import Access, SessionCookie
from puzzlemill.dashboard.web.context import PATIENCE_SECONDS, start_clock
from puzzlemill.dashboard.web.fields import url_with, with_field_names
from puzzlemill.dashboard.web.solve_form import MOST_BYTES

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_THREADS = 8
_FIELD_BYTES = 64 << 10


class _Id(IntegerConverter):
    """A number that fits a database's column."""

    regex = "[1-9][0-9]{0,17}"


def create_app(runner: QueueRunner, access: Access) -> Flask:
    app = Flask("puzzlemill.dashboard", static_folder=None)
    app.config.update(
        RUNNER=runner,
        ACCESS=access,
        PATIENCE=PATIENCE_SECONDS,
        SECRET_KEY=access.cookie_key(),
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        MAX_CONTENT_LENGTH=MOST_BYTES + _FIELD_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_BYTES + _FIELD_BYTES,
    )
    app.session_interface = SessionCookie()
    markup.equip(app.jinja_env)
    app.jinja_env.filters["advice"] = with_field_names
    app.jinja_env.globals.update(url_with=url_with, measures={name: each.noun for name, each in MEASURES.items()})
    app.before_request(start_clock)
    app.url_map.converters["id"] = _Id
    for module in (access_pages, batch_pages, history_pages, run_pages, solve_pages):
        app.register_blueprint(module.routes)
    app.register_error_handler(Exception, _error_page)
    app.after_request(_add_headers)
    assets = {
        "page.css": (markup.stylesheet(), "text/css"),
        "page.js": (markup.script("live.js", "solve.js"), "text/javascript"),
        "icon.svg": (markup.asset("icon.svg"), "image/svg+xml"),
    }

    @app.get("/assets/<name>")
    def asset(name: str) -> ResponseReturnValue:
        if name not in assets:
            raise NotFound
        content, media_type = assets[name]
        response = Response(content, mimetype=media_type, headers={"Cache-Control": "no-cache"})
        response.add_etag()
        return response.make_conditional(request)

    @app.get("/health")
    def health() -> ResponseReturnValue:
        try:
            runner.client.check_database()
        except ServiceError:
            return Response("the database is away\n", 503, mimetype="text/plain")
        return Response("ok\n", mimetype="text/plain")

    return app


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _error_page(error: Exception) -> ResponseReturnValue:
    headers = []
    if isinstance(error, RequestEntityTooLarge):
        code, title = 413, "That is too large"
        message = f"The page takes up to {bytes_text(MOST_BYTES)}. Give larger files to `puzzlemill submit`."
    elif isinstance(error, HTTPException):
        code, title, message = error.code or 500, error.name.capitalize(), error.description or ""
        headers = error.get_headers()
    elif isinstance(error, ServiceError):
        code, title, message = 503, "The database is away", f"{error}. Reload this page when it is back."
    elif isinstance(error, PrunedError):
        code, title, message = 404, "This batch is gone", f"{error}."
    elif isinstance(error, PuzzlemillError):
        code, title, message = 400, "Bad request", f"{error}."
    else:
        events.notice(f"{request.method} {request.path} failed: {error!r}")
        code, title = 500, "Something went wrong"
        message = "This is a fault in Puzzlemill. The server's log names it."
    return render_template("error.html", title=title, message=mask(message)), code, headers


def serve(runner: QueueRunner, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Serve until a `KeyboardInterrupt`. `announce` is given the page's URL once it can be reached."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    with _listen(access.address, port) as listener:
        server = create_server(
            create_app(runner, access),
            map=channels,
            sockets=[listener],
            threads=_THREADS,
            ident="puzzlemill",
            clear_untrusted_proxy_headers=False,  # Signing in reads X-Forwarded-Proto.
            # Up to here, the page itself explains that an upload is too large.
            max_request_body_size=8 * MOST_BYTES,
        )
        host = socket.gethostname() if access.address in ("", "0.0.0.0", "::") else access.address
        host = f"[{host}]" if ":" in host else host
        try:
            with runner.running():
                announce(f"http://{host}:{listener.getsockname()[1]}/")
                # `server.run` would wait for slow requests before the runs are handed back.
                wasyncore.loop(timeout=1, map=channels)
        finally:
            server.task_dispatcher.shutdown()


def _listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(f"can't listen on {address} port {port}: {cause}; choose another --port or --host") from None
