"""Who may use the page. docs/dashboard.md gives the reasons for these rules."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field

from puzzlemill.core.errors import UsageError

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


def is_cross_site(host: str, origin: str | None, fetch_site: str | None) -> bool:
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
