"""Who may use the page: the rules, their check on every request, and signing in. docs/dashboard.md has the reasons."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field

from flask import Blueprint, abort, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.web.context import client

routes = Blueprint("access", __name__)
_OPEN_TO_ALL = ("asset", "health", "access.sign_in")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="puzzlemill"'}
_SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Access:
    """Settings that would open the page to other machines without a token are refused."""

    address: str = "127.0.0.1"
    """Where the server listens."""
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()
    """More host names that visitors may use, such as a proxy's."""

    def __post_init__(self) -> None:
        remedy = "set PUZZLEMILL_TOKEN to a secret, such as the output of `openssl rand -hex 16`"
        if self.token is None and not _is_loopback(self.address):
            raise UsageError(f"--host {self.address} lets other machines in, so it needs a token: {remedy}")
        if self.token is None and self.names:
            raise UsageError(f"--allow-host lets other machines in, so it needs a token: {remedy}")
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise UsageError(f"the token needs at least {_SHORTEST_TOKEN} characters: {remedy}")
        if wrong := [name for name in self.names if _name_in(name) != name.lower()]:
            raise UsageError(f"--allow-host takes a bare name such as mill.example.org, not {wrong[0]!r}")

    def knows_host(self, header: str) -> bool:
        """A stranger's name is refused, because its owner could point it at this address and read the page."""
        name = _name_in(header)
        if name is None or _is_loopback(name):
            return name is not None
        own = {each.lower() for each in (self.address, socket.gethostname(), *self.names)}
        return self.token is not None and (name in own or _address(name) is not None)

    def accepts(self, token: str) -> bool:
        return self.token is not None and hmac.compare_digest(_digest(token), _digest(self.token))

    def cookie_key(self) -> bytes:
        """Signing in lasts across restarts, until the token changes."""
        return _digest(f"puzzlemill cookie {self.token}") if self.token else secrets.token_bytes(32)


def _is_cross_site(host: str, origin: str | None, fetch_site: str | None) -> bool:
    """Whether a browser says that another site made the request. Scripts send neither header."""
    own = (None, f"http://{host}".lower(), f"https://{host}".lower())
    return (origin and origin.lower()) not in own or fetch_site not in (None, "same-origin", "none")


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]) if match else None


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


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
    if access.token is None or request.endpoint in _OPEN_TO_ALL or _has_token() or _is_signed_in():
        return None
    return _sign_in_page(request.full_path.removesuffix("?") if reading else "/", wrong=False)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if _access().token is None:
        return redirect("/", 303)
    target = request.form.get("next", "/")
    if not _access().accepts(request.form.get("token", "").strip()):
        return _sign_in_page(target, wrong=request.method == "POST")
    _end_sign_in()
    session.permanent = True
    session["secret"] = client().sign_ins.sign_in(current_app.permanent_session_lifetime)
    return redirect(target if _OWN_PATH.fullmatch(target) else "/", 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_sign_in()
    return redirect(url_for(".sign_in"), 303)


def _access() -> Access:
    access: Access = current_app.config["ACCESS"]
    return access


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
