"""Service URLs, and keeping their passwords out of sight."""

import re
from urllib.parse import unquote

from puzzlemill.core.errors import UsageError

_PASSWORD = re.compile(r"(://[^\s:/@]*:|\bpassword=)((?<=:)\S*(?=@)|(?<==)[^\s&]+)", re.IGNORECASE)
_SHORTEST_SECRET = 4
"""A shorter password is hidden only inside a URL, because it would match ordinary words."""
_secrets: set[str] = set()


def check_url(url: str, option: str, schemes: tuple[str, ...]) -> None:
    """Refuse a URL that a driver would misread, and note its password for `mask`."""
    scheme, separator, rest = url.partition("://")
    if not separator or scheme.partition("+")[0] not in schemes:
        raise UsageError(f"{option} must be a URL that begins with {' or '.join(f'{name}://' for name in schemes)}")
    if not rest.startswith("/") and re.search(r"[@/?#\s]", rest.rpartition("@")[0]):
        raise UsageError(f"the password in {option} must be percent-encoded: %40 for @, %2F for /, %23 for #")
    for _, password in _PASSWORD.findall(url):
        _secrets.update(form for form in (password, unquote(password)) if len(form) >= _SHORTEST_SECRET)


def mask(text: str) -> str:
    """The text without the passwords of any URL in it, or of any URL that was checked."""
    text = _PASSWORD.sub(r"\1***", text)
    for secret in _secrets:
        # A password that is also the user's or the product's name would otherwise be given away by its stars.
        if secret not in ("puzzlemill", "postgres", "redis"):
            text = text.replace(secret, "***")
    return text
