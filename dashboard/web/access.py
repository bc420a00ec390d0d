"""Who may use the page: the rules, their check on every request, and signing in. docs/dashboard.md has the reasons."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field

import platformdirs
from flask import Blueprint, Flask, abort, current_app, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.web.context import client
from puzzlemill.dashboard.web.fields import url_with

routes = Blueprint("access", __name__)
_OPEN_TO_ALL = ("asset", "health", "access.sign_in")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="puzzlemill"'}
_SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Access:
    """Who is let in, and under which host names."""

    token: str = field(repr=False)
    address: str = "127.0.0.1"
    """Where the server listens."""
    names: tuple[str, ...] = ()
    """More host names that visitors may use, such as a proxy's."""

    def __post_init__(self) -> None:
        if len(self.token) < _SHORTEST_TOKEN:
            remedy = "set PUZZLEMILL_TOKEN to the output of `openssl rand -hex 16`, or give none and have one made"
            raise UsageError(f"the token needs at least {_SHORTEST_TOKEN} characters: {remedy}")
        if wrong := [name for name in self.names if _name_in(name) != name.lower()]:
            raise UsageError(f"--allow-host takes a bare name such as mill.example.org, not {wrong[0]!r}")

    def knows_host(self, header: str) -> bool:
        """A stranger's name is refused, because its owner could point it at this address and read the page."""
        name = _name_in(header)
        own = {each.lower() for each in ("localhost", self.address, socket.gethostname(), *self.names)}
        return name is not None and (name in own or _is_address(name))

    def accepts(self, token: str) -> bool:
        return hmac.compare_digest(_digest(token), _digest(self.token))

    def cookie_key(self) -> bytes:
        """Signing in lasts across restarts, until the token changes."""
        return _digest(f"puzzlemill cookie {self.token}")


class SessionCookie(SecureCookieSessionInterface):
    def get_cookie_name(self, app: Flask) -> str:
        """Browsers keep cookies by host and not by port, so two servers on one host need two names."""
        port = request.host.rpartition(":")[2]
        return f"puzzlemill-{port}" if port.isdecimal() else "puzzlemill"

    def get_cookie_secure(self, app: Flask) -> bool:
        return bool(session.get("tls"))


def kept_token() -> str:
    """This user's token, made on first use. Servers that start together all take the file's first line."""
    path = platformdirs.user_data_path("puzzlemill") / "token"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        path.chmod(0o600)
        if not path.read_bytes().strip():
            with path.open("a") as file:
                print(secrets.token_hex(24), file=file)
        return path.read_text(errors="replace").split()[0]
    except OSError as error:
        raise UsageError(f"can't keep a token in {path}: {error.strerror}; set one in PUZZLEMILL_TOKEN") from None


def _is_cross_site(host: str, origin: str | None, fetch_site: str | None) -> bool:
    """Whether a browser says that another site made the request. Scripts send neither header."""
    own = (None, f"http://{host}".lower(), f"https://{host}".lower())
    return (origin and origin.lower()) not in own or fetch_site not in (None, "same-origin", "none")


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]) if match else None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


@routes.before_app_request
def check() -> ResponseReturnValue | None:
    access, host = _access(), request.headers.get("Host", "")
    if not access.knows_host(host):
        message = "This server does not answer to that host name. Start it with --allow-host NAME to add one.\n"
        return message, 400, {"Content-Type": "text/plain"}
    reading = request.method in ("GET", "HEAD")
    if not reading and _is_cross_site(host, request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")):
        abort(403, "This request came from another site, so nothing was done.")
    if request.endpoint in _OPEN_TO_ALL or _has_token():
        return None
    if reading and "token" in request.args:
        return _sign_in_with(request.args["token"], url_with(token=None))
    if _is_signed_in():
        return None
    return _sign_in_page(request.full_path.removesuffix("?") if reading else "/", wrong=False)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return _sign_in_page("/", wrong=False)
    return _sign_in_with(request.form.get("token", ""), request.form.get("next", "/"))


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_sign_in()
    return redirect(url_for(".sign_in"), 303)


def _access() -> Access:
    access: Access = current_app.config["ACCESS"]
    return access


def _sign_in_with(token: str, target: str) -> ResponseReturnValue:
    if not _access().accepts(token.strip()):
        return _sign_in_page(target, wrong=True)
    _end_sign_in()
    session.permanent = True
    session["secret"] = client().sign_ins.sign_in(current_app.permanent_session_lifetime)
    # Whoever forges these headers only keeps their own cookie from plain HTTP.
    session["tls"] = any(request.headers.get(name, "").startswith("https") for name in ("X-Forwarded-Proto", "Origin"))
    return redirect(target if _OWN_PATH.fullmatch(target) else "/", 303)


def _is_signed_in() -> bool:
    return "secret" in session and client().sign_ins.is_signed_in(session["secret"])


def _end_sign_in() -> None:
    if "secret" in session:
        client().sign_ins.sign_out(session["secret"])
    session.clear()


def _has_token() -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _access().accepts(token.strip())


def _sign_in_page(target: str, *, wrong: bool) -> ResponseReturnValue:
    return render_template("sign_in.html", target=target, wrong=wrong), 401, _CHALLENGE
